-- Lowers one equation of a row: `member = source`.
local arrays = require("gen.arrays")
local shape = require("gen.lower.shape")
local terms = require("gen.terms")
local types = require("gen.kinds.types")
local words = require("gen.words")

local equation = {}

-- The runtime's TML_MAX_ATTRIBUTES.
local MAX_ATTRIBUTES = 4

-- The state of lowering a row.
---@class RowScope
---@field report Report
---@field kinds Kinds
---@field record Variant
---@field fields table<string, Field> Those that the record's struct stores.
---@field used table<Field, boolean>

-- What a wire field or a fact holds, in the words of a type's `carries`.
---@param kinds Kinds
---@param source Field|Member
---@return string
function equation.sort_of(kinds, source)
  if source.index and source.index == kinds.strings then
    return "string"
  elseif source.index and source.index == kinds.stacks then
    return "stack"
  elseif source.kind ~= "number" then
    return source.kind or source.type
  end
  local scalar = assert(source.scalar)
  return scalar.class == "float" and scalar.width == 64 and "double" or scalar.class
end

-- A wire field that an equation or `where` may use. In a version that lacks it, it has its default.
---@param scope RowScope
---@param node Node
---@return Field?
function equation.wire_field(scope, node)
  local f = shape.find(scope.report, node, scope.fields, "field of " .. scope.record.name)
  if f and not terms.include(scope.record.terms, terms.beyond_version(f.terms)) then
    return scope.report:add(
      node.at,
      ('"%s" has a `when` of its own, so it cannot carry part of an event'):format(f.name),
      "list it in `fill`"
    )
  elseif f then
    scope.used[f] = true
  end
  return f
end

-- Joins a choice to a wire enum by their names.
---@param report Report
---@param at Place
---@param choice Choice
---@param enum Enum?
---@return table<string, Option>?
local function match_names(report, at, choice, enum)
  if not enum or enum.is_flags then
    return report:add(at, "only a field with an enum can carry a choice")
  end
  local known, options = shape.schema(choice.named), {}
  for _, option in ipairs(choice.options) do
    for _, name in ipairs(enum.values[option.name] and option.also or {}) do
      known[name] = option
    end
  end
  for _, name in ipairs(enum.names) do
    options[name] = known[name]
    if not known[name] then
      return report:add(
        at,
        ('the enum "%s" has %s, and the choice "%s" does not'):format(enum.name, name, choice.name),
        "add it as an option, or to the `also` of an option that the enum has"
      )
    end
  end
  return options
end

---@param scope RowScope
---@param m Member
---@param node Node
---@return Equation?
local function lower_wire(scope, m, node)
  local f = equation.wire_field(scope, node.args[1])
  if not f then
    return nil
  elseif not types[m.type].carries[equation.sort_of(scope.kinds, f)] then
    return scope.report:add(
      node.at,
      ('the field "%s" cannot carry "%s", which is of type %s'):format(f.name, m.name, m.type),
      f.index and "`events` names the tables that hold its `strings` and its `stacks`"
    )
  elseif node.name == "nonzero" and m.type ~= "id" then
    return scope.report:add(node.at, "`nonzero` is for an id")
  end
  local options = m.choice and match_names(scope.report, node.at, m.choice, f.enum)
  if
    options
    and not terms.include(scope.record.terms, f.terms)
    and not options[words.default(f)]
  then
    return scope.report:add(
      node.at,
      ('in a version that lacks it, "%s" reads as %s, which is no option'):format(
        f.name,
        words.default(f)
      ),
      "give it a `default`"
    )
  end
  return (options or not m.choice)
      and { member = m, how = node.name, source = f, options = options }
    or nil
end

---@param scope RowScope
---@param m Member
---@param node Node
---@return Equation?
local function lower_remembered(scope, m, node)
  local is_memo, kinds = node.name == "memo", scope.kinds
  local known = arrays.by_name(is_memo and kinds.facts or kinds.context)
  local what = is_memo and "fact" or "context member"
  local source = shape.find(scope.report, node.args[1], known, what)
  if not source then
    return nil
  end
  local fits = source.index and types[m.type].carries[equation.sort_of(kinds, source)]
    or not source.index and source.type == m.type and m.type ~= "attributes"
  if not fits or m.is_given then
    return scope.report:add(
      node.at,
      ('the %s "%s" cannot stand for "%s"'):format(what, source.name, m.name)
    )
  end
  return { member = m, how = node.name, source = source }
end

---@param scope RowScope
---@param m Member
---@param node Node
---@return Equation?
local function lower_attributes(scope, m, node)
  local report, items = scope.report, {}
  local options = shape.value(report, node, "table", ('"%s"'):format(m.name))
    and shape.options(report, node, { optional = "boolean" }, "a list of attributes")
  for i, item in ipairs(node.items) do
    local is_pair = item.kind == "table" and #item.items == 2 and #item.keys == 0
    local wire = is_pair and item.items[2] or item
    if i > MAX_ATTRIBUTES then
      return report:add(item.at, ("this passes the limit of %d attributes"):format(MAX_ATTRIBUTES))
    elseif not shape.is_call(wire, "wire") or #wire.args ~= 1 then
      return report:add(item.at, 'an attribute is wire "field", or { "name", wire "field" }')
    end
    local value = { name = m.name, at = m.at, type = "value", detail = m.detail }
    items[i] = lower_wire(scope, value, wire)
    if not items[i] then
      return nil
    end
    items[i].name = is_pair and shape.value(report, item.items[1], "line", "an attribute's name")
      or items[i].source.name
  end
  return #items > 0
      and { member = m, how = "attributes", items = items, optional = options.optional }
    or nil
end

-- A number, or the name of one in an enum.
---@param report Report
---@param node Node
---@param enum Enum?
---@return integer?, string?
function equation.number(report, node, enum)
  if enum and node.kind == "string" then
    return shape.find(report, node, enum.values, "value of " .. enum.name), node.value
  end
  return shape.value(report, node, "integer", "this constant")
end

---@param report Report
---@param m Member
---@param node Node
---@return Equation?
local function lower_constant(report, m, node)
  local value, name
  if m.choice then
    value = shape.find(report, node, m.choice.named, "option of " .. m.choice.name)
  elseif m.type == "bool" then
    value = shape.value(report, node, "boolean", ('"%s"'):format(m.name))
  elseif m.type == "u64" then
    value, name = equation.number(report, node, m.enum)
  else
    report:add(
      node.at,
      ('"%s" cannot be a constant: only a choice, a bool or a u64 can'):format(m.name)
    )
  end
  return value ~= nil and { member = m, how = "constant", value = value, name = name } or nil
end

local SOURCES =
  { wire = lower_wire, nonzero = lower_wire, memo = lower_remembered, ctx = lower_remembered }

---@param scope RowScope
---@param m Member
---@param node Node
---@return Equation?
function equation.lower(scope, m, node)
  if m.type == "attributes" then
    return lower_attributes(scope, m, node)
  elseif node.kind ~= "call" and node.kind ~= "name" then
    return lower_constant(scope.report, m, node)
  elseif not SOURCES[node.name] or #node.args ~= 1 then
    return scope.report:add(
      node.at,
      "expected a source",
      'write wire "field", nonzero "field", memo "fact", ctx "member", or a constant'
    )
  end
  return SOURCES[node.name](scope, m, node)
end

return equation
