-- Turns TSDL's structs into the entries of a spec.
--
-- Structs and variants are laid out in line, so that a length or a tag is always an earlier field
-- of the same record. Only the item of an array needs a group.
local choice = require("gen.import.ctf.choice")
local fault = require("gen.import.ctf.fault")
local names = require("gen.import.ctf.names")
local position = require("gen.import.ctf.position")

local MAX_ALIGN = 512
-- A type that has a name can be used many times over, so the metadata's size does not bound these.
local MAX_FIELDS, MAX_LABELS = 100000, 100000

-- A field, an `align` or a `when`. Further members are the field's options.
---@class CtfEntry
---@field line integer
---@field name string?
---@field type string?
---@field align integer?
---@field tests string?
---@field entries CtfEntry[]?
---@field [string] any

-- A field of the metadata, and what it became.
---@class CtfSlot
---@field type CtfType
---@field name string Without its leading underscore.
---@field sheet CtfSheet
---@field among CtfEntry[] The entries of the sheet, or of the option, that it lies in.
---@field entry CtfEntry?
---@field inner table<string, CtfSlot> Of a struct or a variant.
---@field options { when: CtfEntry, labels: CtfLabel[], slot: CtfSlot }[]? Of a variant.
---@field tag CtfSlot?

-- What all the sheets of a trace share.
---@class CtfLibrary
---@field trace CtfTrace
---@field groups { name: string, line: integer, entries: CtfEntry[] }[]
---@field enums { name: string, line: integer, values: string[] }[]
---@field known_enums table<string, string> By their text.
---@field field_count integer
---@field label_count integer
---@field names_streams boolean? Each packet says which stream it belongs to.
---@field needs_packets boolean? Something counts from the start of a packet.

-- One frame, record or group, while it is laid out.
---@class CtfSheet
---@field library CtfLibrary
---@field frame CtfSheet? What surrounds it, whose fields it may refer to.
---@field entries CtfEntry[]
---@field slots CtfSlot[]
---@field taken table<string, integer>
---@field at CtfPosition
---@field scopes table<string, table<string, CtfSlot>> By their paths, such as "event.fields".
---@field open table<string, CtfSlot>[] Where a relative path is looked for, the last first.
local Sheet = {}
Sheet.__index = Sheet

---@param library CtfLibrary
---@param at CtfPosition
---@param outer CtfSheet? Its fields can be named, though only those of a frame can be used.
---@param is_in_frame boolean?
---@return CtfSheet
function Sheet.new(library, at, outer, is_in_frame)
  local self = { library = library, at = at, entries = {}, slots = {} }
  self.frame = is_in_frame and outer or nil
  self.taken = setmetatable({}, { __index = self.frame and self.frame.taken })
  self.scopes = setmetatable({}, { __index = outer and outer.scopes })
  self.open = { table.unpack(outer and outer.open or {}) }
  return setmetatable(self, Sheet)
end

---@param entry CtfEntry
---@return CtfEntry
function Sheet:add(entry)
  table.insert(self.entries, entry)
  return entry
end

-- Adds a field, which `events` shows under its own name.
---@param path string
---@param line integer
---@param type string
---@return CtfEntry
function Sheet:add_field(path, line, type)
  local name = names.field(self.taken, path)
  return self:add({ name = name, type = type, line = line, shown_as = name ~= path and path or nil })
end

---@param type CtfType
---@return string
function Sheet:number_type(type)
  local letter = type.kind == "float" and "f" or type.is_signed and "i" or "u"
  local is_one_byte = type.size == 8 and position.gap(self.at, 8) == 0
  local is_big = (type.order or self.library.trace.order) == "be" and not is_one_byte
  return letter .. type.size .. (is_big and "be" or "")
end

---@param bits integer
---@param line integer
function Sheet:align(bits, line)
  local gap = position.gap(self.at, bits)
  if gap == 0 then
    return
  elseif bits > MAX_ALIGN then
    fault(line, "an alignment of %d bits is above the limit of %d", bits, MAX_ALIGN)
  elseif bits >= 8 then
    self:add({ align = bits // 8, line = line })
    self.library.needs_packets = self.library.needs_packets or bits > 8
  elseif gap then
    local type = self:number_type({ kind = "integer", size = gap, align = 1, depth = 1 })
    self:add_field("gap", line, type).means = "reserved"
  else
    fault(line, "an alignment of %d bits is supported only at a known place in a byte", bits)
  end
  self.at = gap and position.after(self.at, gap) or position.new(bits)
end

-- Takes out a first `align(1)`, if all that comes before it turned out to end with a byte.
---@param ends CtfPosition
function Sheet:drop_idle_align(ends)
  if position.gap(ends, 8) ~= 0 then
    self.library.needs_packets = true
  elseif self.entries[1] and self.entries[1].align == 1 then
    table.remove(self.entries, 1)
  end
end

---@param slots table<string, CtfSlot>?
---@param path string
---@return CtfSlot?
local function follow(slots, path)
  local slot
  for name in path:gmatch("[^.]+") do
    slot = slots and (slots[name] or slots["_" .. name])
    slots = slot and slot.inner
  end
  return slot
end

-- The integer that is a length or a tag.
---@param path string
---@param line integer
---@return CtfSlot
function Sheet:resolve(path, line)
  local scope, rest = path:match("^(%a+%.%a+%.%a+)%.(.*)")
  if not self.scopes[scope] then
    scope, rest = path:match("^(%a+%.%a+)%.(.*)")
  end
  local slot = follow(self.scopes[scope], rest or "")
  for i = #self.open, 1, -1 do
    slot = slot or follow(self.open[i], path)
  end
  if not slot then
    fault(line, 'no earlier field is called "%s"', path)
  elseif slot.type.kind ~= "integer" then
    fault(line, '"%s" is no integer', path)
  elseif slot.sheet ~= self and slot.sheet ~= self.frame then
    fault(
      line,
      '"%s" lies outside this event, or this item of an array: that is not supported',
      path
    )
  end
  return assert(slot)
end

-- A length, a tag and a time are read as unsigned. A negative one would mean nothing.
---@param entry CtfEntry
---@return CtfEntry
function Sheet.unsigned(entry)
  entry.type, entry.holds = entry.type:gsub("^i", "u"), nil
  return entry
end

-- Declares the enum of an integer's labels. A label for a range of values has no place in it.
---@param type CtfType
---@param path string
---@param line integer
---@return string?
function Sheet:enum(type, path, line)
  local library, values, taken, named = self.library, {}, {}, {}
  library.label_count = library.label_count + #(type.labels or {})
  if library.label_count > MAX_LABELS then
    fault(line, "the fields have more labels than the limit of %d", MAX_LABELS)
  end
  for _, label in ipairs(type.labels or {}) do
    if label.low == label.high and label.low >> type.size == 0 and not named[label.low] then
      named[label.low] = true
      table.insert(
        values,
        ("%s = %s"):format(names.value(taken, label.name), names.number(label.low))
      )
    end
  end
  local text = table.concat(values, ",")
  if values[1] and not library.known_enums[text] then
    local name = names.declared("values", #library.enums + 1, type.name or path)
    library.known_enums[text] = name
    table.insert(library.enums, { name = name, line = line, values = values })
  end
  return library.known_enums[text]
end

-- What a number, or each number of an array, looks like and reveals.
---@param entry CtfEntry
---@param type CtfType
---@param path string
function Sheet:describe_number(entry, type, path)
  if type.kind ~= "integer" or type.is_signed then
    return
  end
  local is_address = type.size == 64 or type.size == 32 and (path:find("addr") or path:find("ip$"))
  entry.enum = self:enum(type, path, entry.line)
  entry.show = type.is_hex and not entry.enum and "hex" or nil
  entry.holds = entry.show and is_address and "address" or nil
end

-- CTF does not say what a string is, so all are private. The name only chooses the pseudonym's kind.
---@param path string
---@return string
local function text_holds(path)
  return (path:find("comm$") or path:find("procname$")) and "command"
    or (path:find("path") or path:find("filename")) and "path"
    or "user"
end

-- Each lays out one kind of type, once it is aligned.
---@type table<string, fun(sheet: CtfSheet, slot: CtfSlot, path: string, line: integer)>
local KINDS = {}

function KINDS.integer(sheet, slot, path, line)
  slot.entry = sheet:add_field(path, line, sheet:number_type(slot.type))
  sheet:describe_number(slot.entry, slot.type, path)
  sheet.at = position.after(sheet.at, slot.type.size)
end

KINDS.float = KINDS.integer

function KINDS.string(sheet, slot, path, line)
  slot.entry = sheet:add_field(path, line, "bytes")
  slot.entry.nul, slot.entry.holds = true, text_holds(path)
  sheet.at = position.after_any(sheet.at, 8)
end

---@param path string
---@param name string
---@return string
local function within(path, name)
  return path == "" and name or path .. "." .. name
end

-- A field keeps its underscore if it would otherwise be called as another is.
function KINDS.struct(sheet, slot, path)
  local declared = {}
  for _, field in ipairs(slot.type.fields) do
    declared[field.name] = true
  end
  table.insert(sheet.open, slot.inner)
  for _, field in ipairs(slot.type.fields) do
    local name = declared[names.plain(field.name)] and field.name or names.plain(field.name)
    slot.inner[field.name] = sheet:lay(field.type, within(path, name), field.line)
  end
  table.remove(sheet.open)
end

function KINDS.variant(sheet, slot, path, line)
  local tag = sheet:resolve(slot.type.tag or fault(line, "this variant has no <tag>"), line)
  local by_name, entries, start, ends = {}, sheet.entries, sheet.at, nil
  local entry = Sheet.unsigned(assert(tag.entry))
  entry.enum = sheet:enum(tag.type, tag.name, line)
  for _, label in ipairs(tag.type.labels or fault(line, '"%s" is no enum', slot.type.tag)) do
    by_name[label.name] = by_name[label.name] or {}
    table.insert(by_name[label.name], label)
  end
  local most = 0
  slot.tag, slot.options = tag, {}
  for _, field in ipairs(slot.type.fields) do
    local plain = names.plain(field.name)
    local labels = by_name[field.name] or by_name[plain] or by_name["_" .. field.name] or {}
    local when = { entries = {}, line = field.line }
    sheet:count_field(field.line)
    if labels[1] then
      most = math.max(most, choice.highest(tag.type.size, labels))
      sheet.entries, sheet.at = when.entries, start
      slot.inner[field.name] = sheet:lay(field.type, within(path, plain), field.line)
      table.insert(slot.options, { when = when, labels = labels, slot = slot.inner[field.name] })
      when.tests = when.entries[1]
        and choice.tests(assert(entry.name), tag.type.size, labels, field.line)
      entries[#entries + 1] = when.tests and when or nil
      ends = position.either(ends or sheet.at, sheet.at)
    end
  end
  sheet.entries, sheet.at = entries, ends or start
  -- Nothing says how to go on after a tag that is past all the options.
  if tag.among == entries and tag.type.size < 63 and most + 1 < 1 << tag.type.size then
    entry.max = math.min(entry.max or most, most)
  end
end

-- A number, or the name of the field that holds it.
---@param count integer|string
---@param line integer
---@return integer|string
function Sheet:length(count, line)
  local constant = type(count) == "string" and self.library.trace.env[count:match("^env%.(.*)")]
  if type(count) ~= "string" or math.type(constant) then
    return constant or count
  end
  local slot = self:resolve(count, line)
  local entry = Sheet.unsigned(assert(slot.entry))
  -- Tracers give an underscore to a length that is their own, and not the program's.
  entry.show = not slot.name:find("^_") and "number" or nil
  return assert(entry.name)
end

-- Declares a group for the items of an array, unless they hold nothing.
---@param item CtfType
---@param path string
---@param line integer
---@return string?
function Sheet:group(item, path, line)
  local sheet, groups = Sheet.new(self.library, position.new(1), self), self.library.groups
  if item.align > 1 and item.align < 8 then
    fault(line, "items that are aligned to %d bits are not supported", item.align)
  end
  local slot = sheet:lay(item, item.kind == "struct" and "" or "value", line)
  if slot.entry then
    slot.entry.shown_as = "[]"
  end
  sheet:drop_idle_align(sheet.at)
  if not next(sheet.taken) then
    return nil
  end
  self.at = position.either(self.at, sheet.at)
  local name = names.declared("item", #groups + 1, path)
  table.insert(groups, { name = name, line = line, entries = sheet.entries })
  return name
end

function KINDS.array(sheet, slot, path, line)
  local item, count = assert(slot.type.item), sheet:length(assert(slot.type.count), line)
  if count == 0 then
    return
  elseif not item.size or item.size % item.align ~= 0 then
    local group = sheet:group(item, path, line)
    slot.entry = group and sheet:add_field(path, line, ('array "%s"'):format(group))
  elseif item.is_text and position.gap(sheet.at, 8) == 0 then
    slot.entry = sheet:add_field(path, line, "bytes")
    slot.entry.means, slot.entry.holds = "text", text_holds(path)
  else
    slot.entry = sheet:add_field(path, line, ("array(%s)"):format(sheet:number_type(item)))
    sheet:describe_number(slot.entry, item, path)
    -- Bytes may be anything, and the parts of a network's address are too small for a pseudonym.
    local is_private = item.size == 8 or not slot.entry.holds and path:find("addr")
    slot.entry.holds = is_private and "payload" or slot.entry.holds
  end
  if slot.entry then
    slot.entry[slot.entry.type == "bytes" and "len" or "count"] = count
  end
  if item.size and item.size % item.align == 0 then
    sheet.at = type(count) == "string" and position.after_any(sheet.at, item.size)
      or position.after(sheet.at, count * item.size)
  end
end

---@param line integer
function Sheet:count_field(line)
  self.library.field_count = self.library.field_count + 1
  if self.library.field_count > MAX_FIELDS then
    fault(line, "the events have more fields than the limit of %d", MAX_FIELDS)
  end
end

---@param type CtfType
---@param path string What `events` calls it.
---@param line integer
---@param inner table<string, CtfSlot>?
---@return CtfSlot
function Sheet:lay(type, path, line, inner)
  local slot = { type = type, name = path:match("[^.]*$"), sheet = self, inner = inner or {} }
  slot.among = self.entries
  self:count_field(line)
  self:align(type.align, line)
  KINDS[type.kind](self, slot, path, line)
  table.insert(self.slots, slot)
  return slot
end

-- Lays out one of the structs that a block may have, such as a stream's "packet.context".
-- Gives its fields, which `find` looks in.
---@param block CtfBlock
---@param key string
---@return table<string, CtfSlot>
function Sheet:scope(block, key)
  local type, slots = block.types[key], {}
  if type and type.kind ~= "struct" then
    fault(block.line, '"%s" must be a struct', key)
  elseif type then
    self.scopes[block.kind .. "." .. key] = slots
    self:lay(type, "", block.line, slots)
    table.insert(self.open, slots)
  end
  return slots
end

-- The entry of a scope's field that has one of these names, if it is an integer.
---@param slots table<string, CtfSlot>?
---@param ... string
---@return CtfEntry?, CtfSlot?
function Sheet.find(slots, ...)
  for _, name in ipairs({ ... }) do
    local slot = follow(slots, name)
    if slot and slot.type.kind == "integer" then
      return slot.entry, slot
    end
  end
  return nil
end

-- The same for a field of text.
---@param slots table<string, CtfSlot>?
---@param name string
---@return CtfEntry?
function Sheet.find_text(slots, name)
  local slot = follow(slots, name)
  return slot and slot.entry and slot.entry.type == "bytes" and slot.entry or nil
end

return Sheet
