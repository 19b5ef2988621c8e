-- What a tracer's callers see of a format: values in place of ids, and totals in place of deltas.
local names = require("gen.names")
local scalars = require("gen.scalars")

local plan = {}

-- A list entry is gathered on the C stack, so it has this many items at most.
local MAX_ITEMS = 256

---@class Plan
---@field format Format
---@field frame Unit
---@field records Variant[] Those with an emit call: all but the tables' own.
---@field tables table<string, TracedTable>
---@field totals string[] The running values that deltas add up to.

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
  local stored = {}
  for _, step in ipairs(variant.steps) do
    local f = step.field
    stored[#stored + 1] = f and (f.home == "variant" or f.home == "frame") and f or nil
  end
  return stored
end

---@param format Format
---@param source Table
---@param position integer
---@return TracedTable
local function traced_table(format, source, position)
  local traced, value = { source = source, position = position, max_id = 1 << 30 }, source.value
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
  local self =
    { format = format, frame = assert(format.file), records = {}, tables = {}, totals = {} }
  for i, source in ipairs(format.tables) do
    self.tables[source.name] = traced_table(format, source, i - 1)
  end
  local has_total = {}
  for _, variant in ipairs(self.frame.variants) do
    if not variant.is_unknown and not variant.defines then
      table.insert(self.records, variant)
      note_ids(self, variant.fields)
      for _, f in ipairs(variant.fields) do
        if f.delta and not has_total[f.delta] then
          has_total[f.delta], self.totals[#self.totals + 1] = true, f.delta
        end
      end
    end
  end
  return self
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
local OWN_WORDS = { tracer = true, record = true, status = true, to = true }

-- The name of a field's parameter.
---@param f Field
---@return string
function plan.parameter(f)
  local name = names.snake(f.delta or f.name)
  return (OWN_WORDS[name] or name:find("^intern_") or name:find("^carefully_")) and name .. "_"
    or names.variable(name)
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
  local type = traced and "tml_bytes" or f.delta and "uint64_t" or names.field_type(self.format, f)
  return { type .. " " .. name }
end

-- The parameters of a record's emit call.
---@param self Plan
---@param variant Variant
---@return string[]
function plan.parameters(self, variant)
  local list = { names.public(self.format, "tracer") .. " *tracer" }
  for _, f in ipairs(plan.stored(variant)) do
    table.move(plan.declarations(self, f, plan.parameter(f)), 1, 2, #list + 1, list)
  end
  return list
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
