-- Writes the spec of a trace's streams.
local Page = require("gen.import.ctf.page")
local Sheet = require("gen.import.ctf.layout")
local fault = require("gen.import.ctf.fault")
local framing = require("gen.import.ctf.framing")
local names = require("gen.import.ctf.names")
local position = require("gen.import.ctf.position")
local rows = require("gen.import.ctf.rows")
local types = require("gen.import.ctf.types")

local NANOSECONDS = 1000000000
local RUNNING = {
  { "cpu", 'shown_as = "cpu_id"' },
  { "stream", 'role = "stream"' },
  { "sequence", 'role = "sequence"' },
  { "dropped", 'role = "dropped"' },
}

---@class CtfRecord
---@field event CtfEvent
---@field name string
---@field sheet CtfSheet
---@field fields table<string, CtfSlot>

---@class CtfPlan
---@field framing CtfFraming
---@field suffix string Tells its declarations from those of other streams.
---@field records CtfRecord[]

-- A field of the context gives way to one of the same name in any event's own fields.
---@param plan CtfPlan
local function rename_context(plan)
  local own = {}
  for _, record in ipairs(plan.records) do
    for _, slot in pairs(record.fields) do
      own[slot.name] = true
    end
  end
  for _, slot in pairs(plan.framing.context) do
    if slot.entry and own[slot.name] then
      slot.entry.shown_as = "context." .. slot.name
    end
  end
end

---@param around CtfFraming
---@param taken table<string, integer> The names of all records, and of the fields beside them.
---@return CtfRecord[]
local function lay_events(around, taken)
  local frame, records, ends = around.event, {}, around.packet.at
  for i, event in ipairs(around.stream.events) do
    local sheet = Sheet.new(frame.library, frame.at, frame, true)
    sheet:scope(event.block, "context")
    local fields = sheet:scope(event.block, "fields")
    rows.follow_thread(around, event.name, fields)
    records[i] =
      { event = event, name = names.record(taken, event.name), sheet = sheet, fields = fields }
    ends = position.either(ends, sheet.at)
  end
  frame:drop_idle_align(ends)
  for _, record in ipairs(frame.entries[1] and {} or records) do
    record.sheet:drop_idle_align(ends)
  end
  return records
end

---@param header CtfSheet
---@return CtfPlan[]
local function lay_streams(header)
  local streams, plans, taken = header.library.trace.streams, {}, {}
  for i, stream in ipairs(streams) do
    plans[i] =
      { framing = framing.of_stream(header, stream), suffix = streams[2] and tostring(i - 1) or "" }
    for name in pairs(plans[i].framing.event.taken) do
      taken[name] = 2
    end
  end
  for _, plan in ipairs(plans) do
    plan.records = lay_events(plan.framing, taken)
    rename_context(plan)
  end
  return plans
end

-- The options of the spec's clock, from a `clock` block.
---@param block CtfBlock
---@return string
local function clock_options(block)
  local rate, offset =
    types.number(block, "freq") or NANOSECONDS, types.number(block, "offset") or 0
  if rate <= 0 then
    fault(block.line, 'a clock\'s "freq" is 1 or more, and below 2^63')
  end
  local seconds = (types.number(block, "offset_s") or 0) + offset // rate
  return ("rate = %d"):format(rate)
    .. (seconds ~= 0 and (", seconds = %d"):format(seconds) or "")
    .. (offset % rate ~= 0 and (", offset = %d"):format(offset % rate) or "")
end

-- A time that names no clock is of the only one, or else counts nanoseconds.
---@param trace CtfTrace
---@param plan CtfPlan
---@param name string
---@return CtfBlock
local function find_clock(trace, plan, name)
  for _, block in ipairs(trace.clocks) do
    if tostring(block.values.name) == name or name == "" and not trace.clocks[2] then
      return block
    end
  end
  local line = plan.framing.stream.block.line
  return (name ~= "" or trace.clocks[1]) and fault(line, 'no clock is called "%s"', name)
    or { kind = "clock", line = line, values = {}, types = {} }
end

-- Returns whether there is one.
---@param page CtfPage
---@param trace CtfTrace
---@param plans CtfPlan[]
---@return boolean
local function write_clock(page, trace, plans)
  local first
  for _, plan in ipairs(plans) do
    for name in pairs(plan.framing.clocks) do
      local block = find_clock(trace, plan, name)
      first = first or block
      if clock_options(block) ~= clock_options(first) then
        fault(
          math.max(block.line, first.line),
          "clocks that differ in rate or offset are not supported"
        )
      end
    end
  end
  if first then
    page:paragraph(first.line, 'clock "time" { %s }', clock_options(first))
  end
  return first ~= nil
end

---@param page CtfPage
---@param plans CtfPlan[]
local function write_running(page, plans)
  for _, running in ipairs(RUNNING) do
    for _, plan in ipairs(plans) do
      if plan.framing.running[running[1]] then
        page:line(plan.framing.stream.block.line, 'running "%s" { %s }', table.unpack(running))
        break
      end
    end
  end
end

---@param page CtfPage
---@param header CtfSheet
---@param tag string?
---@param plans CtfPlan[]
local function write_packets(page, header, tag, plans)
  local line = header.library.trace.block.line
  page:paragraph(line, 'frame "record" {')
  page:line(line, "  region { %s,", plans[1].framing.sizes)
  page:entries(header.entries, "    ")
  page:line(line, "    body,")
  page:line(line, "  },")
  page:line(line, "}")
  for _, plan in ipairs(plans) do
    local packet, stream = plan.framing.packet, plan.framing.stream
    line = stream.block.line
    if plan.framing.sizes ~= plans[1].framing.sizes then
      fault(line, "all streams must have the same sizes in their packets, or all none")
    elseif plan.records[1] then
      local events = packet:add_field("events", line, ('array "event%s"'):format(plan.suffix))
      events.count, events.records = "", true
    end
    local number = tag and (" %s = %s,"):format(tag, names.number(stream.id)) or ""
    page:paragraph(line, 'record "Packet%s" { frame = "record",%s', plan.suffix, number)
    page:line(line, '  doc = "A packet of the stream on line %d of the metadata.",', line)
    page:entries(packet.entries, "  ")
    page:line(line, "}")
  end
end

---@param page CtfPage
---@param plan CtfPlan
---@param has_clock boolean
local function write_events(page, plan, has_clock)
  local around, line = plan.framing, plan.framing.stream.block.line
  page:paragraph(line, 'frame "event%s" {', plan.suffix)
  page:entries(around.event.entries, "  ")
  page:line(line, "  body,")
  page:line(line, "}")
  for _, record in ipairs(plan.records) do
    local event = record.event
    local number = around.tag and (" %s = %s,"):format(around.tag, names.number(event.id)) or ""
    local start = 'record "%s" { frame = "event%s",%s shown_as = %s,'
    line = event.block.line
    page:paragraph(line, start, record.name, plan.suffix, number, names.quote(event.name))
    page:line(line, '  doc = "The event on line %d of the metadata.",', line)
    page:entries(record.sheet.entries, "  ")
    page:line(line, "}")
    for _, row in ipairs(has_clock and rows.of(around, event.name, record.fields) or {}) do
      page:line(line, 'timeline "%s" { %s }', record.name, row)
    end
  end
end

---@param page CtfPage
---@param library CtfLibrary
local function write_types(page, library)
  for _, group in ipairs(library.groups) do
    page:paragraph(group.line, 'group "%s" {', group.name)
    page:entries(group.entries, "  ")
    page:line(group.line, "}")
  end
  for _, enum in ipairs(library.enums) do
    page:paragraph(enum.line, 'enum "%s" {', enum.name)
    for _, value in ipairs(enum.values) do
      page:line(enum.line, "  %s,", value)
    end
    page:line(enum.line, "}")
  end
end

---@param trace CtfTrace
---@return CtfPage
local function write_spec(trace)
  local library =
    { trace = trace, groups = {}, enums = {}, known_enums = {}, field_count = 0, label_count = 0 }
  local header, tag = framing.packet_header(library)
  local plans, page, line = lay_streams(header), Page.new(), trace.block.line
  -- Bare events can be read one at a time, where a packet is read whole.
  local is_bare = not (
      header.entries[1]
      or plans[1].framing.packet.entries[1]
      or library.needs_packets
    ) and plans[1].records[1] ~= nil

  page:line(
    line,
    "-- Imported by tracemill-gen from CTF metadata. Each stream of the trace is one such file."
  )
  page:line(line, 'format "ctf" { language = 1, file = "%s" }', is_bare and "event" or "record")
  local has_clock = write_clock(page, trace, plans)
  write_running(page, plans)
  if not is_bare then
    write_packets(page, header, tag, plans)
  end
  for _, plan in ipairs(plans) do
    if plan.records[1] then
      write_events(page, plan, has_clock)
    end
  end
  write_types(page, library)
  return page
end

return write_spec
