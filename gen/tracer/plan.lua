-- What a tracer's callers see of a format: values in place of ids, and totals in place of deltas.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local lower = require("gen.tracer.lower")
local names = require("gen.names")
local scalars = require("gen.scalars")
local steps = require("gen.emit.steps")
local terms = require("gen.terms")

local plan = {}

-- A list entry is gathered in the tracer, so it has this many items at most.
local MAX_ITEMS = 256
local MAX_VARINT = 10

-- No table gives out more: its count of slots would pass 32 bits.
plan.MANY_IDS = 1 << 30

---@class Plan
---@field format Format
---@field frame Unit
---@field records Variant[] Those with an emit call: all but the tables' own.
---@field tables table<string, TracedTable>
---@field totals string[] The running values.
---@field topics string[] In the order of their bits.
---@field named string[] The records and fields that faults name, as far as the calls are emitted.
---@field clock string? The running value that is the time.
---@field hooked_clock boolean? The clock hook gives it.

---@class TracedTable
---@field source Table
---@field position integer Among the runtime's tables, from 0.
---@field max_id integer The greatest that every field for it can hold.
---@field is_used boolean?
---@field list Field? Its value, if that is a list.
---@field max_items integer?
---@field item_type string? What callers see of a list's item.
---@field item_fields Field[]? If that is a struct of its own, because the item holds ids.

-- The fields that a record or a group keeps in its struct, in wire order.
---@param variant Variant
---@return Field[]
function plan.stored(variant)
  local stored, seen = {}, {}
  for _, step in ipairs(variant.steps) do
    local f = step.field and (step.field.member or step.field)
    if f and not seen[f] and (f.home == "variant" or f.home == "frame") then
      stored[#stored + 1], seen[f] = f, true
    end
  end
  return stored
end

---@param format Format
---@param source Table
---@param position integer
---@return TracedTable
local function traced_table(format, source, position)
  local traced, value =
    { source = source, position = position, max_id = plan.MANY_IDS }, source.value
  if value and value.kind == "list" then
    local count = value.length.field and scalars.max(value.length.field) or value.length.value or -1
    traced.list, traced.max_items =
      value, math.ult(count, MAX_ITEMS) and math.max(count, 1) or MAX_ITEMS
    traced.item_type = names.unit_type(format, value.unit)
    local fields = plan.stored(value.unit.variants[1])
    for _, f in ipairs(fields) do
      if f.index then
        traced.item_type, traced.item_fields = names.public(format, source.name .. "_item"), fields
      end
    end
  end
  return traced
end

---@param traced TracedTable
---@param f Field
local function limit_ids(traced, f)
  traced.max_id = math.ult(scalars.max(f), traced.max_id) and scalars.max(f) or traced.max_id
end

---@param self Plan
---@param fields Field[]
local function note_ids(self, fields)
  for _, f in ipairs(fields) do
    local traced = f.kind == "number" and self.tables[f.index]
    if traced then
      limit_ids(traced, f)
    end
    if traced and not traced.is_used then
      traced.is_used = true
      limit_ids(traced, traced.source.key)
      note_ids(self, traced.item_fields or {})
    end
  end
end

---@param format Format
---@return Plan
function plan.of(format)
  local self = {
    format = format,
    frame = assert(format.file),
    records = {},
    tables = {},
    topics = {},
    named = {},
  }
  for i, source in ipairs(format.tables) do
    self.tables[source.name] = traced_table(format, source, i - 1)
  end
  local has_topic, clock = {}, format.timeline and format.timeline.clock
  for _, variant in ipairs(self.frame.variants) do
    if not variant.is_unknown and not variant.defines and variant ~= format.packet then
      table.insert(self.records, variant)
      note_ids(self, variant.fields)
    end
    if variant.topic and not has_topic[variant.topic] then
      has_topic[variant.topic], self.topics[#self.topics + 1] = true, variant.topic
    end
  end
  self.totals, self.hooked_clock = lower.running_values(format), format.tracer.clock_hook
  for _, total in ipairs(self.totals) do
    self.clock = total == (clock and clock.ticks.name or "time") and total or self.clock
  end
  return self
end

-- Whether a tracer has a copy of a record's encoder. What needs a place among bits, a byte order or
-- a choice among records is left to the codec, which brings its decoders and reflection with it.
---@param self Plan
---@param variant Variant
---@return boolean
function plan.has_own_encoder(self, variant)
  local region = variant.region
  if self.format.order or variant.aligns or region and (region.used or region.counts_bits) then
    return false
  end
  for _, step in ipairs(variant.steps) do
    local f = step.field or {}
    local inner = f.unit
    if
      f.is_packed
      or step.skips_bits
      or step.op == "align"
      or inner
        and (inner.kind == "frame" or inner.depth or not plan.has_own_encoder(
          self,
          inner.variants[1]
        ))
    then
      return false
    end
  end
  return true
end

-- What stands for the struct that an emit call fills: with its own encoder, one for that record alone.
---@param self Plan
---@param variant Variant
---@return Unit
function plan.filled_unit(self, variant)
  local is_own = variant.unit == self.frame and plan.has_own_encoder(self, variant)
  return is_own
      and setmetatable(
        { name = "tracer_with_" .. names.snake(variant.name) },
        { __index = self.frame }
      )
    or variant.unit
end

-- The tml_encoder of a record, or of the header's fields.
---@param self Plan
---@param variant Variant
---@return string
function plan.encoder(self, variant)
  return plan.has_own_encoder(self, variant) and "write_" .. names.snake(variant.name)
    or names.public(self.format, variant.unit.name) .. "_type.encode"
end

-- Whether bytes or an array of numbers follow their length as they are.
---@param f Field
---@return boolean
local function is_counted(f)
  local length, item =
    f.length and f.length.how == "field" and f.length.field, f.unit and f.unit.scalar
  return (length and length.measures == f and #length.terms == #f.terms or false)
    and not (f.nul or f.align or f.index)
    and (
      f.kind == "bytes"
      or item ~= nil and item.size ~= nil and not f.unit.variants[1].fields[1].max
    )
end

-- Whether a record can be written with no encoder: see gen/tracer/direct.lua.
---@param self Plan
---@param variant Variant
---@return boolean
function plan.is_direct(self, variant)
  for _, step in ipairs(variant.steps) do
    local f = step.field
    if not f or not terms.on_params(f.terms) or f.member or f.padded or f.escape or f.repeats then
      return false
    elseif f.kind == "number" and f.max and (f.scalar.class ~= "unsigned" or f.max >> 32 ~= 0) then
      return false
    elseif f.kind ~= "number" and not is_counted(f) then
      return false
    end
  end
  return variant.unit == self.frame and #variant.fields > 0 and plan.has_own_encoder(self, variant)
end

-- The most bytes that a record takes, if it is only numbers that cannot fail to encode.
---@param self Plan
---@param variant Variant
---@return integer?
function plan.plain_size(self, variant)
  local size = 0
  for _, f in ipairs(variant.fields) do
    if f.kind ~= "number" or f.max and not self.tables[f.index] then
      return nil
    end
    size = size + (f.scalar.size or MAX_VARINT)
  end
  return plan.is_direct(self, variant) and size or nil
end

---@param f Field One that wraps.
---@return string
function plan.wrap_mask(f)
  return Code.number(scalars.mask(f.scalar.width))
end

-- The statements that give `owner` the running values that do not start at 0.
---@param self Plan
---@param owner string
---@return string[]
function plan.initial_totals(self, owner)
  local lines = {}
  for _, running in ipairs(self.format.timeline and self.format.timeline.running or {}) do
    lines[#lines + 1] = running.initial
      and ("%s->%s = %s;"):format(owner, names.member(running.name), Code.number(running.initial))
  end
  return lines
end

-- The tables that some field uses: those of bytes first, since lists may hold their ids.
---@param self Plan
---@return TracedTable[]
function plan.used_tables(self)
  local used = {}
  for _, wants_lists in ipairs({ false, true }) do
    for _, source in ipairs(self.format.tables) do
      local traced = self.tables[source.name]
      used[#used + 1] = traced.is_used and (traced.list ~= nil) == wants_lists and traced or nil
    end
  end
  return used
end

-- What emit calls name their own variables.
local OWN_WORDS = arrays.set_of_words(
  "in_ring magic open_tracer options record setup short_cut start_packet status to tracer"
)

---@param name string
---@return string
local function parameter_named(name)
  name = names.snake(name)
  local is_taken = OWN_WORDS[name]
  for _, start in ipairs({ "^intern_", "^write_", "^id_of_", "^name_of_", "^start_with_" }) do
    is_taken = is_taken or name:find(start) ~= nil
  end
  return is_taken and name .. "_" or names.variable(name)
end

-- The name of a field's parameter.
---@param f Field
---@return string
function plan.parameter(f)
  return parameter_named(f.delta or f.wraps or f.name)
end

---@param f Field
---@return string
function plan.header_parameter(f)
  return parameter_named(f.name)
end

---@param self Plan
---@param f Field
---@return boolean
function plan.is_from_clock(self, f)
  return self.hooked_clock == true and self.clock ~= nil and lower.running_of(f) == self.clock
end

-- A field as callers see it: one C declaration, or a pointer and a count for a list's id.
---@param self Plan
---@param f Field
---@param name string
---@return string[]
function plan.declarations(self, f, name)
  local traced = self.tables[f.index]
  if traced and traced.list then
    return {
      ("const %s *%s"):format(traced.item_type, name),
      ("size_t %s_count"):format(names.snake(f.name)),
    }
  end
  local type = traced and "tml_bytes"
    or (f.delta or f.wraps) and "uint64_t"
    or names.field_type(self.format, f)
  return { type .. " " .. name }
end

-- The version that added a field with a default. Nil for any other field, and for one that its
-- record had from the start and has lost: old programs pass that one.
---@param self Plan
---@param f Field
---@return integer?
local function added_in(self, f)
  local record_since, since, is_lost
  for _, version in ipairs(self.format.versions) do
    if terms.allow(f.variant.terms, version) then
      local has_it = terms.allow(f.terms, version)
      record_since, since = record_since or version, since or has_it and version or nil
      is_lost = is_lost or not has_it and since == record_since
    end
  end
  return f.default and not is_lost and (since or 0) or nil
end

-- A record's stored fields in the order of their parameters, and how many of them its first call
-- takes. Added ones come last, the oldest first, so that no later version changes a call.
---@param self Plan
---@param variant Variant
---@return Field[], integer
function plan.given(self, variant)
  local fields, added = {}, {}
  for _, f in ipairs(plan.stored(variant)) do
    local list = added_in(self, f) and added or fields
    local place = #list + 1
    while list == added and place > 1 and added_in(self, list[place - 1]) > added_in(self, f) do
      place = place - 1
    end
    table.insert(list, place, f)
  end
  local count = #fields
  return table.move(added, 1, #added, count + 1, fields), count
end

---@class EmitCall
---@field name string
---@field taken integer How many of the given fields it takes.
---@field parameters string[]
---@field defaults string What it passes for the rest, each after a comma.

-- A record's emit call, and a further one for each added field. The last takes all, and does the work.
---@param self Plan
---@param variant Variant
---@return EmitCall[]
function plan.calls(self, variant)
  local fields, least = plan.given(self, variant)
  local calls, name = {}, names.public(self.format, "emit_" .. names.snake(variant.name))
  for taken = least, #fields do
    local list, defaults = { names.public(self.format, "tracer") .. " *tracer" }, ""
    for i, f in ipairs(fields) do
      if i > taken then
        defaults = defaults .. ", " .. steps.default(f)
      elseif not plan.is_from_clock(self, f) then
        table.move(plan.declarations(self, f, plan.parameter(f)), 1, 2, #list + 1, list)
      end
    end
    local ending = taken > least and "_with_" .. names.snake(fields[taken].name) or ""
    table.insert(
      calls,
      { name = name .. ending, taken = taken, parameters = list, defaults = defaults }
    )
  end
  return calls
end

-- The parameters of the emit call that takes all of a record's fields.
---@param self Plan
---@param variant Variant
---@return string[]
function plan.parameters(self, variant)
  return table.remove(plan.calls(self, variant)).parameters
end

-- The name of that call.
---@param self Plan
---@param variant Variant
---@return string
function plan.call(self, variant)
  return table.remove(plan.calls(self, variant)).name
end

-- The common fields that a resolved record has beside its union, as the codec's struct does. One
-- is left out if records see it in different ways, or if another member has its name.
---@param self Plan
---@return Field[]|table<string, true> Also a set of their names.
function plan.common(self)
  local seen_as, found, is_taken = {}, {}, { which = true, stream = self.format.packet ~= nil }
  for _, total in ipairs(self.totals) do
    is_taken[names.member(total)] = true
  end
  for _, variant in ipairs(self.records) do
    is_taken[names.variant_member(variant)] = true
    for _, f in ipairs(plan.stored(variant)) do
      local name = names.member(f.name)
      local declared = f.home == "frame" and table.concat(plan.declarations(self, f, name), ";")
      if declared then
        found[#found + 1] = not seen_as[name] and f or nil
        seen_as[name] = seen_as[name] or declared
        is_taken[name] = is_taken[name] or seen_as[name] ~= declared or (f.delta or f.wraps) ~= nil
      end
    end
  end
  local common = {}
  for _, f in ipairs(found) do
    local has_count = #plan.declarations(self, f, f.name) > 1
    local count = names.snake(f.name) .. "_count"
    if
      not is_taken[names.member(f.name)] and not (has_count and (is_taken[count] or seen_as[count]))
    then
      common[#common + 1], common[f.name] = f, true
    end
  end
  return common
end

-- The parameters of `_open`, which takes the header's fields too.
---@param self Plan
---@param has_options boolean?
---@return string
function plan.open_parameters(self, has_options)
  local format, header = self.format, self.format.header.unit
  local list = { names.public(format, "tracer") .. " *tracer", "const tml_tracer_setup *setup" }
  list[3] = has_options and "const tml_tracer_options *options" or nil
  for _, f in ipairs(header and plan.stored(header.variants[1]) or {}) do
    table.insert(list, names.field_type(format, f) .. " " .. plan.header_parameter(f))
  end
  return table.concat(list, ", ")
end

-- The arguments that pass these parameters on.
---@param parameters string
---@return string
function plan.arguments(parameters)
  return (parameters:gsub("[%w_ *]-([%w_]+)%f[,%z]", " %1"):sub(2))
end

-- The array that holds a record's or a field's name. A literal would be shared with the codec, and
-- bring all the texts of some decoder into the program.
---@param self Plan
---@param named Variant|Field
---@return string
function plan.name_of(self, named)
  local is_new = true
  for _, name in ipairs(self.named) do
    is_new = is_new and name ~= named.name
  end
  self.named[#self.named + 1] = is_new and named.name or nil
  return "name_of_" .. named.name
end

-- The names that fragments of C need.
---@param self Plan
---@return table<string, any>
function plan.holes(self)
  local holes = { name = self.format.name, record = names.unit_type(self.format, self.frame) }
  for _, word in ipairs({ "tracer", "reader", "resolved", "params", "format" }) do
    holes[word] = names.public(self.format, word)
  end
  return holes
end

return plan
