-- Lowers how far bytes and arrays reach: `len`, `count`, `nul` and `align`.
local condition = require("gen.lower.condition")
local evolution = require("gen.lower.evolution")
local shape = require("gen.lower.shape")
local terms = require("gen.terms")

local extent = {}

---@param report Report
---@param f Field
---@param length Field
---@return nil
function extent.refuse_length(report, f, length)
  return report:add(
    f.at,
    ('"%s" and its length "%s" are not present together'):format(f.name, length.name),
    "give both the same `when`, `since` and `before`"
  )
end

-- The field that a node names as a length, if it can be one.
---@param scope Scope
---@param node Node
---@return Field?
function extent.claim_length(scope, node)
  local length = condition.subject(scope, node)
  if
    length
    and (
      length.home == "param"
      or length.is_tag
      or length.constant
      or length.repeats
      or length.index
      or length == scope.variant.span
      or length == scope.variant.extensions
    )
  then
    return scope.spec.report:add(
      node.at,
      ('"%s" cannot be a length'):format(length.name),
      "a length is a plain earlier field, which the encoder derives"
    )
  end
  return length
end

-- Lowers `len` or `count`. The first field that a length measures is the one it is derived from.
---@param scope Scope
---@param f Field
---@param node Node
---@return Length?
local function lower_length(scope, f, node)
  local report = scope.spec.report
  if node.kind == "integer" then
    return { how = "fixed", value = shape.value(report, node, "count", "a fixed length") or 1 }
  elseif shape.is_word(node, "rest") then
    scope.take_rest(node.at)
    return { how = "rest" }
  elseif shape.is_call(node, "popcount") and #node.args == 1 and f.kind == "list" then
    local mask = condition.subject(scope, node.args[1])
    return mask and { how = "popcount", field = mask }
  elseif node.kind ~= "string" then
    return report:add(
      node.at,
      "expected a length",
      'give a field\'s name, a number, rest, or for an array popcount "mask"'
    )
  end
  local length = evolution.form_under(extent.claim_length(scope, node), f.terms)
  if not length then
    return nil
  end
  local first = length.measures or f
  local is_alike = first.name == f.name and first.nul == f.nul and first.align == f.align
  if length.region or ((first.nul or f.nul) and not is_alike) then
    return report:add(node.at, ('"%s" is already the length of something else'):format(length.name))
  elseif not terms.include(f.terms, length.terms) then
    return extent.refuse_length(report, f, length)
  end
  length.measures, length.home = first, "local"
  return { how = "field", field = length }
end

---@param scope Scope
---@param f Field
---@param options table<string, any>
function extent.lower(scope, f, options)
  local key = f.kind == "list" and "count" or "len"
  f.nul, f.align = options.nul, options.align
  if options[key] then
    f.length = lower_length(scope, f, options[key])
    scope.is_broken = scope.is_broken or not f.length
  elseif not f.nul then
    scope.spec.report:add(
      f.at,
      ('"%s" needs a "%s"'):format(f.name, key),
      f.kind == "bytes" and "or nul = true, if a NUL ends it" or nil
    )
    scope.is_broken = true
  end
  local how = f.length and f.length.how
  if f.align and (how == "fixed" and f.nul or how == "rest" and not f.nul) then
    scope.spec.report:add(f.at, '"align" has no meaning with this length')
  elseif f.kind == "list" then
    f.unit[how == "rest" and "fills_rest" or "counted"] = true
  end
end

return extent
