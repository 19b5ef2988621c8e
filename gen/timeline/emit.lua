-- Emits what a format's records mean: the tables that runtime/timeline/meaning.h describes.
-- They follow the reflection in its file, and point into it.
local Code = require("gen.emit.code")
local leaves = require("gen.timeline.leaves")
local names = require("gen.names")
local targets = require("gen.timeline.targets")
local terms = require("gen.terms")
local unpack = require("gen.emit.unpack")

-- The length of a name that neither JSON nor a terminal needs escaped, or else 0.
---@param name string
---@return integer
local function plain_size(name)
  return name:find('[%c"\\\128-\255]') and 0 or #name
end

-- What the emitter of reflection lends.
---@class Reflected
---@field field fun(leaf: Leaf): string A pointer to its tml_field.
---@field condition fun(unit: Unit, list: Term[]): string? A pointer to their tml_condition.

---@class MeaningEmitter
---@field format Format
---@field timeline Timeline
---@field code Code
---@field reflected Reflected
---@field defined table<string, string> The name of each operand so far, by its text.
---@field taken table<string, boolean> Those names.
---@field arrays table<Unit, string> The name of each unit's meanings, once they are begun.
---@field is_open table<Unit, boolean> They are begun, and not yet defined.

-- In the order of tml_row, as C++ asks.
local MEMBERS = "name category thread process id value cpu weight start stop duration stack scope "
  .. "priority outgoing outgoing_priority outgoing_state address file line"

-- An initialiser from pairs of a name and a value. A value that is false or nil is left out.
---@param list any[][]
---@return string
local function struct(list)
  local parts = {}
  for _, pair in ipairs(list) do
    parts[#parts + 1] = pair[2] and (".%s = %s"):format(pair[1], pair[2]) or nil
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- Defines an array, unless it would be empty.
---@param self MeaningEmitter
---@param type string
---@param name string
---@param items string[]
---@return integer|false count, string|false name
local function array(self, type, name, items)
  if #items > 0 then
    self.code:paragraph(
      ("static const %s %s[] = {\n%s,\n};"):format(type, name, table.concat(items, ",\n"))
    )
  end
  return #items > 0 and #items, #items > 0 and name
end

---@param kind "running"|"table"
---@param named (Running|TableUse)?
---@return string|false
local function number_of(kind, named)
  return named ~= nil and ("%s_%s"):format(kind:upper(), named.name)
end

---@param value integer
---@return string
local function signed_number(value)
  return value < 0 and value >= -0x80000000 and ("(uint64_t)INT64_C(%d)"):format(value)
    or Code.number(value)
end

---@type fun(self: MeaningEmitter, unit: Unit): string
local meanings_of

---@type fun(self: MeaningEmitter, unit: Unit?, source: Source?, name: string): string|false
local pointer_to

-- The initialiser of a source's first operand. It defines the others.
---@param self MeaningEmitter
---@param unit Unit? That of the record, which the operands' terms test.
---@param source Source
---@param name string For the C names of what it defines.
---@return string
local function operand_of(self, unit, source, name)
  local operand = source[1]
  local leaf, entry = operand.leaf, operand.of_entry
  local items = leaf and leaves.items(leaf.field)
  local number = operand.running and number_of("running", operand.running)
    or operand.number
      and signed_number(operand.number) .. (operand.text and " " .. Code.comment(operand.text) or "")
  return struct({
    { "from", "TML_FROM_" .. operand.from:upper() },
    { "table", number_of("table", operand.table) },
    { "as", operand.as and "TML_AS_" .. operand.as:upper() },
    { "field", leaf and self.reflected.field(leaf) .. " " .. Code.comment(leaf.name) },
    { "number", number },
    { "text", not number and operand.text and Code.string(operand.text) },
    {
      "of_entry",
      entry and pointer_to(self, operand.table.source.record.unit, { entry }, name .. "_of_entry"),
    },
    { "items", items and meanings_of(self, items) },
    { "when", self.reflected.condition(assert(unit or self.format.file), operand.terms) },
    { "otherwise", source[2] and pointer_to(self, unit, { table.unpack(source, 2) }, name) },
  })
end

-- Defines an operand, once.
function pointer_to(self, unit, source, name)
  if not source then
    return false
  end
  local text = operand_of(self, unit, source, name)
  if not self.defined[text] then
    local unique, count = "operand_" .. name, 1
    while self.taken[unique] do
      count = count + 1
      unique = ("operand_%s_%d"):format(name, count)
    end
    self.defined[text], self.taken[unique] = unique, true
    self.code:add(("static const tml_operand %s = %s;"):format(unique, text))
  end
  return "&" .. self.defined[text]
end

---@param self MeaningEmitter
---@param variant Variant
---@param list Named[]
---@param name string
---@return integer|false count, string|false name
local function members_of(self, variant, list, name)
  local items = {}
  for i, named in ipairs(list) do
    items[i] = ("{%s, %d, %s}"):format(
      Code.string(named.name),
      plain_size(named.name),
      operand_of(self, variant.unit, named.source, name)
    )
  end
  local text = table.concat(items, "\n")
  if self.defined[text] then
    return #items, self.defined[text]
  end
  self.defined[text] = #items > 0 and name or nil
  return array(self, "tml_member", name, items)
end

---@param self MeaningEmitter
---@param variant Variant
---@param row TimelineRow
---@param number integer
---@return string
local function row_of(self, variant, row, number)
  -- The engine need not try rows that cannot apply as well.
  local rows = self.timeline.meanings[variant].rows
  local is_last = number < #rows
  for later = number + 1, #rows do
    is_last = is_last and terms.exclusive(row.where, rows[later].where)
  end
  local id, given = names.snake(variant.name), {}
  for _, member in ipairs(row.members) do
    given[member.name] = member.source
  end
  local list = {
    { "kind", targets.c_kind(row.target) },
    { "where", self.reflected.condition(variant.unit, row.where) },
    { "is_final", row.is_final or is_last },
  }
  for member in MEMBERS:gmatch("%S+") do
    table.insert(list, {
      targets.c_member(member),
      pointer_to(self, variant.unit, given[member], id .. "_" .. member),
    })
  end
  local count, args = members_of(self, variant, row.args, ("args_%d_of_%s"):format(number, id))
  table.insert(list, { "arg_count", count })
  table.insert(list, { "args", args })
  return struct(list)
end

-- Whether a field is an id, or an array whose items hold any.
---@param f Field
---@param seen table<Unit, boolean>
---@return boolean
local function holds_ids(f, seen)
  local unit = leaves.items(f)
  if unit and not seen[unit] then
    seen[unit] = true
    for _, variant in ipairs(unit.variants) do
      for _, leaf in ipairs(leaves.of(variant)) do
        if holds_ids(leaf.field, seen) then
          return true
        end
      end
    end
  end
  return f.index ~= nil and not (f.variant.defines and f.variant.defines.key == f)
end

---@param self MeaningEmitter
---@param leaf Leaf
---@return Source
local function source_of(self, leaf)
  local operand = { from = "field", leaf = leaf, terms = {} }
  for _, entries in ipairs(self.timeline.tables) do
    operand.table = entries.name == leaf.field.index and entries or operand.table
  end
  return { operand }
end

---@param self MeaningEmitter
---@param meaning RecordMeaning
---@return integer|false count, string|false name
local function effects_of(self, meaning)
  local items = {}
  for _, effect in ipairs(meaning.effects) do
    local text = ("{%s %s, %s, %s}"):format(
      self.reflected.field(effect.leaf),
      Code.comment(effect.leaf.name),
      number_of("running", effect.running),
      targets.C_CHANGES[effect.how]
    )
    table.insert(items, effect.running.role == "scope" and 1 or #items + 1, text)
  end
  return array(self, "tml_effect", "effects_of_" .. names.snake(meaning.variant.name), items)
end

-- The rows of a record that defines a frame of stacks say what that is, and make no event.
---@param self MeaningEmitter
---@param meaning RecordMeaning
---@return boolean
local function only_defines(self, meaning)
  local clock, row = self.timeline.clock, meaning.rows[1]
  for _, effect in ipairs(meaning.effects) do
    if not clock or effect.running ~= clock.ticks then
      return false
    end
  end
  return meaning.variant.defines ~= nil and (not row or row.target == "Frame")
end

local EXTENTS = { start = true, stop = true, duration = true }

---@param meaning RecordMeaning
---@return boolean
local function has_extents(meaning)
  for _, row in ipairs(meaning.rows) do
    for _, member in ipairs(row.members) do
      if EXTENTS[member.name] then
        return true
      end
    end
  end
  return false
end

-- The index of the effect on the clock, if the record is a plain event: see `tick` in meaning.h.
---@param self MeaningEmitter
---@param meaning RecordMeaning
---@return integer?
local function tick_of(self, meaning)
  local variant, clock, found = meaning.variant, self.timeline.clock, nil
  local does_more = meaning.inner or variant.defines or variant.resets or variant.span
  if not clock or does_more or variant.is_filler or variant.is_unknown or has_extents(meaning) then
    return nil
  end
  for i, effect in ipairs(meaning.effects) do
    local f, is_tick = effect.leaf.field, effect.running == clock.ticks
    if effect.running.role or is_tick and (found or #f.terms > 0 or f.variant ~= variant) then
      return nil
    end
    found = is_tick and i - 1 or found
  end
  return found
end

-- Defines the parts of a record's meaning, and returns its initialiser.
---@param self MeaningEmitter
---@param variant Variant
---@return string
local function meaning_of(self, variant)
  if variant.is_rejected then
    return "{.name = NULL}"
  end
  local meaning, unit, id = self.timeline.meanings[variant], variant.unit, names.snake(variant.name)
  local uses, rows, entry, defined = {}, {}, variant.defines, {}
  for _, leaf in ipairs(meaning.leaves) do
    local is_use = leaf ~= meaning.inner and holds_ids(leaf.field, {})
    uses[#uses + 1] = is_use and operand_of(self, unit, source_of(self, leaf), id) or nil
    defined.key = entry and leaf.field == entry.key and leaf or defined.key
    defined.value = entry and leaf.field == entry.value and source_of(self, leaf) or defined.value
  end
  for _, entries in ipairs(self.timeline.tables) do
    defined.table = entry and entries.source == entry and entries or defined.table
  end
  for i, row in ipairs(meaning.rows) do
    rows[i] = row_of(self, variant, row, i)
  end
  local value = pointer_to(self, unit, defined.value, id .. "_entry")
  local inner =
    pointer_to(self, unit, meaning.inner and source_of(self, meaning.inner), id .. "_inner")
  self.code:add("")
  local effect_count, effects = effects_of(self, meaning)
  local tick = tick_of(self, meaning)
  local use_count, use_array = array(self, "tml_operand", "uses_of_" .. id, uses)
  local field_count, fields = members_of(self, variant, meaning.shown, "shown_of_" .. id)
  local row_count, row_array = array(self, "tml_row", "rows_of_" .. id, rows)
  return struct({
    { "name", not variant.is_unknown and Code.string(variant.shown_as or variant.name) or "NULL" },
    { "plain_size", not variant.is_unknown and plain_size(variant.shown_as or variant.name) },
    { "effect_count", effect_count },
    { "effects", effects },
    { "use_count", use_count },
    { "uses", use_array },
    { "field_count", field_count },
    { "fields", fields },
    { "row_count", row_count },
    { "rows", row_array },
    { "defines", number_of("table", defined.table) },
    { "key", defined.key and self.reflected.field(defined.key) },
    { "value", value },
    { "inner", inner },
    { "resets", variant.resets },
    { "continues", variant.continues },
    { "is_filler", variant.is_filler },
    { "only_defines", only_defines(self, meaning) },
    { "has_extents", has_extents(meaning) },
    { "tick", tick and ("&%s[%d]"):format(effects, tick) },
  })
end

-- Defines the meanings of a unit's records, once. C++ can declare an array that holds itself only
-- if it is not static.
function meanings_of(self, unit)
  local own, shared =
    "meanings_of_" .. names.snake(unit.name), names.public(self.format, unit.name) .. "_meanings"
  if self.is_open[unit] and self.arrays[unit] == own then
    self.arrays[unit] = shared
    self.code:paragraph(("extern const tml_record_meaning %s[%d];"):format(shared, #unit.variants))
  elseif not self.arrays[unit] then
    local items = {}
    self.arrays[unit], self.is_open[unit] = own, true
    for i, variant in ipairs(unit.variants) do
      items[i] = meaning_of(self, variant)
    end
    self.is_open[unit] = nil
    self.code:paragraph(
      ("%sconst tml_record_meaning %s[] = {\n%s,\n};"):format(
        self.arrays[unit] == own and "static " or "",
        self.arrays[unit],
        table.concat(items, ",\n")
      )
    )
  end
  return self.arrays[unit]
end

---@param self MeaningEmitter
local function emit_numbers(self)
  for kind, list in ipairs({ self.timeline.running, self.timeline.tables }) do
    local constants = {}
    for i, named in ipairs(list) do
      constants[i] = ("%s = %d"):format(number_of(kind == 1 and "running" or "table", named), i)
    end
    if #constants > 0 then
      self.code:paragraph(("enum { %s };"):format(table.concat(constants, ", ")))
    end
  end
end

---@param self MeaningEmitter
---@return string|false
local function clock_of(self)
  local clock = self.timeline.clock
  return clock ~= nil
    and struct({
      { "ticks", number_of("running", clock.ticks) },
      { "rate", pointer_to(self, nil, clock.rate, "clock_rate") },
      { "per", pointer_to(self, nil, clock.per, "clock_per") },
      { "seconds", pointer_to(self, nil, clock.seconds, "clock_seconds") },
      { "offset", pointer_to(self, nil, clock.offset, "clock_offset") },
    })
end

---@param code Code
---@param format Format
---@param reflected Reflected
local function emit_meaning(code, format, reflected)
  local timeline, running, tables = assert(format.timeline), {}, {}
  local self = { format = format, timeline = timeline, code = code, reflected = reflected }
  self.defined, self.taken, self.arrays, self.is_open = {}, {}, {}, {}
  code:paragraph("\n#if __STDC_HOSTED__\n/* What the records mean. */")
  emit_numbers(self)
  local header = format.header.unit and meanings_of(self, format.header.unit)
  local records, clock = meanings_of(self, assert(format.file)), clock_of(self)
  for i, value in ipairs(timeline.running) do
    local is_signed = false
    for _, leaf in ipairs(value.changed_by) do
      is_signed = is_signed or leaf.field.scalar.class == "signed"
    end
    running[i] = ("{%s, %s, %s, %s, %s}"):format(
      Code.string(value.name),
      signed_number(value.initial or 0),
      value.is_scoped or false,
      is_signed,
      value.shown_as ~= nil
    )
  end
  for i, entries in ipairs(timeline.tables) do
    tables[i] = struct({
      { "name", Code.string(entries.name) },
      { "is_scoped", entries.is_scoped },
      { "is_external", not entries.source },
      { "skips_zero", entries.skips_zero },
    })
  end
  code:add("")
  local running_count, running_array = array(self, "tml_running_meaning", "running_values", running)
  local table_count, table_array = array(self, "tml_table_meaning", "tables_of_ids", tables)
  local meaning = struct({
    { "format", "&" .. names.public(format, "format") },
    { "header_meaning", header },
    { "records", records },
    { "running_count", running_count },
    { "table_count", table_count },
    { "running", running_array },
    { "tables", table_array },
    { "clock", clock },
    { "scope", number_of("running", timeline.roles.scope) },
    { "stream", number_of("running", timeline.roles.stream) },
    { "sequence", number_of("running", timeline.roles.sequence) },
    { "dropped", number_of("running", timeline.roles.dropped) },
    { "has_rows", timeline.has_rows },
    { "unpack", unpack.name(format) },
  })
  code:add(("const tml_meaning %s = %s;\n#endif"):format(names.public(format, "meaning"), meaning))
end

return emit_meaning
