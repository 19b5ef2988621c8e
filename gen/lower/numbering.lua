-- Lowers `numbering`, which fixes the values of the C constants of a frame's records or of kinds.
local Report = require("gen.report")
local shape = require("gen.lower.shape")

local numbering = {}

-- Puts the declarations that `numbering "name"` lists first, in its order. The others follow in the
-- spec's order, so that adding one anywhere leaves the listed ones their numbers.
---@param spec Spec
---@param name string
---@param declarations Declaration[]
---@return Declaration[]
function numbering.sort(spec, name, declarations)
  local report, list = spec.report, spec.declared.numbering[name]
  local sorted, unlisted = {}, {}
  for _, declaration in ipairs(declarations) do
    unlisted[declaration.name] = declaration
  end
  for _, node in ipairs(shape.items(report, list and list.body, "a numbering")) do
    local item = shape.value(report, node, "name", "an entry of a numbering")
    if unlisted[item] then
      table.insert(sorted, unlisted[item])
      unlisted[item] = nil
    elseif item then
      report:add(
        node.at,
        ('"%s" is listed twice, or is not declared for "%s"'):format(item, name),
        Report.suggest(item, unlisted)
      )
    end
  end
  for _, declaration in ipairs(declarations) do
    sorted[#sorted + 1] = unlisted[declaration.name]
  end
  return sorted
end

-- Faults each numbering that names neither a frame nor the events.
---@param spec Spec
function numbering.check_names(spec)
  local known = shape.schema(spec.declared.frame, spec.declared.events)
  for _, list in ipairs(spec.listed.numbering) do
    if not known[list.name] then
      spec.report:no_such(list.at, "frame or `events`", list.name, known)
    end
  end
end

return numbering
