-- A spec as one of its versions sees it.
local arrays = require("gen.arrays")
local scalars = require("gen.scalars")
local terms = require("gen.terms")
local words = require("gen.words")

local view = {}

-- The fields on the wire, in order.
---@param variant Variant
---@param version integer
---@return Field[]
function view.fields(variant, version)
  local fields = {}
  for _, step in ipairs(variant.steps) do
    fields[#fields + 1] = terms.allow(step.terms, version) and step.field or nil
  end
  return fields
end

---@param frame Unit
---@param version integer
---@return Variant[]
function view.records(frame, version)
  local records = {}
  for _, variant in ipairs(frame.variants) do
    records[#records + 1] = not variant.is_unknown
        and terms.allow(variant.terms, version)
        and variant
      or nil
  end
  return records
end

-- The types of the words, in order. Bits that no field takes still take room. A word that one field
-- fills is only that field.
---@param variant Variant
---@param version integer
---@return string[]
function view.words(variant, version)
  local found = {}
  for _, step in ipairs(variant.steps) do
    found[#found + 1] = step.op == "word"
        and not (#step.word.bits == 1 and step.word.bits[1].scalar.width == step.word.scalar.width)
        and terms.allow(step.terms, version)
        and step.word.scalar.name
      or nil
  end
  return found
end

-- The alignment that comes before each field, and under the variant itself that after the last.
---@param variant Variant
---@param version integer
---@return table<Field|Variant, string>
function view.alignments(variant, version)
  local found, pending = {}, {}
  for _, step in ipairs(variant.steps) do
    local is_there = terms.allow(step.terms, version)
    if is_there and step.op == "align" and (step.number > 1 or step.skips_bits) then
      local open = terms.beyond_version(step.terms)
      local condition = #open > 0 and " " .. view.condition(open) or ""
      table.insert(pending, words.alignment(step) .. condition)
    elseif is_there and step.field and pending[1] then
      found[step.field], pending = words.list(pending), {}
    end
  end
  found[variant] = pending[1] and words.list(pending)
  return found
end

-- Values to try two conditions with: each that a term names, its neighbours, and single bits.
-- Conditions that differ at all differ on one of these.
---@param list Term[]
---@return integer[]
local function telling_values(list)
  local values = { 0, -1 }
  for bit = 0, 63 do
    arrays.append(values, { 1 << bit, ~(1 << bit) })
  end
  for _, term in ipairs(list) do
    for _, value in ipairs(term.values) do
      arrays.append(values, { value - 1, value, value + 1 })
    end
  end
  return values
end

---@param list Term[]
---@param like Term Only the terms that test what this one does count.
---@param value integer
---@param subject_of fun(f: Field): any
---@return boolean
local function all_pass(list, like, value, subject_of)
  for _, term in ipairs(list) do
    local is_alike = subject_of(term.subject) == subject_of(like.subject)
      and terms.groups_of(term) == terms.groups_of(like)
    if is_alike and not terms.passes(term, value) then
      return false
    end
  end
  return true
end

-- Whether two conditions hold for the same values, however they are worded, the version aside.
---@param old Term[]
---@param new Term[]
---@param subject_of fun(f: Field): any Gives the same for a field of either spec.
---@return boolean
function view.same_condition(old, new, subject_of)
  old, new = terms.beyond_version(old), terms.beyond_version(new)
  local both = arrays.concat(old, new)
  for _, term in ipairs(both) do
    local max = scalars.max(term.subject)
    max = term.subject.scalar.class == "signed" and -1 or max
    for _, value in ipairs(telling_values(both)) do
      value = math.ult(max, value) and max or value
      if all_pass(old, term, value, subject_of) ~= all_pass(new, term, value, subject_of) then
        return false
      end
    end
  end
  return true
end

-- "always", or "if kind is A".
---@param list Term[]
---@return string
function view.condition(list)
  local text = words.terms(terms.beyond_version(list))
  return text == "" and "always" or "if " .. text
end

return view
