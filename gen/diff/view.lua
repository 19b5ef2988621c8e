-- A spec as one of its versions sees it.
local terms = require("gen.terms")

local view = {}

---@param term Term
---@return boolean
local function is_on_version(term)
  return term.subject.home == "param" and term.subject.name == "version"
end

-- Whether the version leaves these terms able to hold.
---@param list Term[]
---@param version integer
---@return boolean
function view.allows(list, version)
  for _, term in ipairs(list) do
    if is_on_version(term) and not terms.passes(term, version) then
      return false
    end
  end
  return true
end

-- The terms that a version does not decide.
---@param list Term[]
---@return Term[]
function view.open_terms(list)
  local open = {}
  for _, term in ipairs(list) do
    open[#open + 1] = not is_on_version(term) and term or nil
  end
  return open
end

-- The fields on the wire, in order.
---@param variant Variant
---@param version integer
---@return Field[]
function view.fields(variant, version)
  local fields = {}
  for _, step in ipairs(variant.steps) do
    fields[#fields + 1] = view.allows(step.terms, version) and step.field or nil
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
        and view.allows(variant.terms, version)
        and variant
      or nil
  end
  return records
end

-- The types of the words, in order. Bits that no field takes still take room.
---@param variant Variant
---@param version integer
---@return string[]
function view.words(variant, version)
  local found = {}
  for _, step in ipairs(variant.steps) do
    found[#found + 1] = step.op == "word"
        and view.allows(step.terms, version)
        and step.word.scalar.name
      or nil
  end
  return found
end

---@param list { name: string }[]
---@return table<string, any>
function view.by_name(list)
  local named = {}
  for _, item in ipairs(list) do
    named[item.name] = item
  end
  return named
end

return view
