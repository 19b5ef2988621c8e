-- Lays out packets and the headers of events, and gives their fields the meanings that CTF ties to
-- their names.
local Sheet = require("gen.import.ctf.layout")
local fault = require("gen.import.ctf.fault")
local names = require("gen.import.ctf.names")
local position = require("gen.import.ctf.position")

local framing = {}

local MAGIC = 0xc1fc1fc1
-- The start of a packet is a multiple of any alignment.
local PACKET_START = position.new(1 << 16)

-- What a stream's packets and events have around their own fields.
---@class CtfFraming
---@field stream CtfStream
---@field packet CtfSheet
---@field sizes string The options of the packet's region.
---@field event CtfSheet
---@field context table<string, CtfSlot> The fields that all of the stream's events have.
---@field tag string?
---@field clocks table<string, true> Those that its times name. "" is that of a time that names none.
---@field running table<string, boolean> The running values that its fields set.

---@param entry CtfEntry?
---@param options table<string, any>
---@return CtfEntry?
local function mark(entry, options)
  for key, value in pairs(entry and options or {}) do
    Sheet.unsigned(assert(entry))[key] = value
    entry.enum, entry.show, entry.max = nil, nil, nil
  end
  return entry
end

-- The frame of all packets. Gives its tag too, if it has one.
---@param library CtfLibrary
---@return CtfSheet, string?
function framing.packet_header(library)
  local trace, sheet = library.trace, Sheet.new(library, PACKET_START)
  local slots = sheet:scope(trace.block, "packet.header")
  local magic, slot = Sheet.find(slots, "magic")
  mark(slot and slot.type.size == 32 and magic or nil, { is = MAGIC })
  -- Readers compare it with the metadata's, so redaction must keep it.
  local uuid = slots.uuid and slots.uuid.entry
  if uuid and uuid.type == "array(u8)" and uuid.count then
    uuid.type, uuid.len, uuid.count = "bytes", uuid.count, nil
    uuid.holds, uuid.show, uuid.enum = "label", nil, nil
  end
  -- LTTng may spread one stream over several files.
  local instance = mark(Sheet.find(slots, "stream_instance_id"), { sets = "stream" })
  library.names_streams = instance ~= nil
  local tag = mark(Sheet.find(slots, "stream_id"), { tag = true })
  if trace.streams[2] and not tag then
    fault(trace.block.line, 'with several streams, "packet.header" needs a "stream_id"')
  end
  return sheet, tag and tag.name
end

-- A time of fewer than 64 bits is the low bits of the clock.
---@param made CtfFraming
---@param slot CtfSlot?
local function mark_time(made, slot)
  if slot then
    mark(slot.entry, { [slot.type.size == 64 and "sets" or "wraps"] = "time" })
    made.clocks[slot.type.clock or ""] = true
  end
end

local RUNNING = { cpu_id = "cpu", packet_seq_num = "sequence", events_discarded = "dropped" }

---@param made CtfFraming
local function lay_packet_context(made)
  local slots = made.packet:scope(made.stream.block, "packet.context")
  mark_time(made, select(2, Sheet.find(slots, "timestamp_begin")))
  mark(Sheet.find(slots, "timestamp_end"), { means = "time" })
  mark(Sheet.find(slots, "compression_scheme"), { is = 0 })
  mark(Sheet.find(slots, "encryption_scheme"), { is = 0 })
  for name, running in pairs(RUNNING) do
    made.running[running] = mark(Sheet.find(slots, name), { sets = running }) and true
  end
  local size = mark(Sheet.find(slots, "packet_size"), { hidden = false })
  local used = mark(Sheet.find(slots, "content_size"), { hidden = false })
  made.sizes = size
      and used
      and ('len = "%s", used = "%s", unit = bit'):format(size.name, used.name)
    or (size or used) and ('len = "%s", unit = bit'):format((size or used).name)
    or "len = rest"
end

-- LTTng's header has a short id, of which one value says that a long one follows.
---@param made CtfFraming
---@param id CtfSlot
---@param variant CtfSlot
local function mark_escape(made, id, variant)
  local tag, options = assert(id.entry), assert(variant.options)
  for i, option in ipairs(options) do
    local long, label = Sheet.find(option.slot.inner, "id"), option.labels[1]
    if long and (#options ~= 2 or option.labels[2] or label.low ~= label.high or tag.escape) then
      fault(long.line, 'a second "id" is supported in one of two options, which one value chooses')
    elseif long then
      local flag = names.field(made.event.taken, tag.name .. "_escaped")
      mark(tag, { escape = label.low })
      mark(long, { repeats = tag.name })
      option.when.tests = ('is("%s", 1)'):format(flag)
      options[3 - i].when.tests = ('is("%s", 0)'):format(flag)
    end
  end
end

---@param made CtfFraming
local function lay_event_header(made)
  local sheet, stream = made.event, made.stream
  local tag, id = Sheet.find(sheet:scope(stream.block, "event.header"), "id")
  if stream.events[2] and not tag then
    fault(stream.block.line, 'with several events, "event.header" needs an "id"')
  end
  made.tag = tag and mark(tag, { tag = true }).name
  for _, slot in ipairs(sheet.slots) do
    if slot.type.kind == "integer" and (slot.type.clock or slot.name == "timestamp") then
      mark_time(made, slot)
    elseif id and slot.tag == id then
      mark_escape(made, id, slot)
    end
    if slot.entry then
      slot.entry.shown_as = nil
      slot.entry.hidden = slot.name ~= "id" and not (slot.entry.sets or slot.entry.wraps)
    end
  end
end

---@param header CtfSheet
---@param stream CtfStream
---@return CtfFraming
function framing.of_stream(header, stream)
  local library = header.library
  local made = { stream = stream, clocks = {}, running = { stream = library.names_streams } }
  made.packet = Sheet.new(library, header.at, header, true)
  lay_packet_context(made)
  made.event = Sheet.new(library, position.new(1), made.packet)
  lay_event_header(made)
  made.context = made.event:scope(stream.block, "event.context")
  return made
end

return framing
