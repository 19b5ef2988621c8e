-- Lowers where a value comes from: `wire "field"`, `running "name"`, a constant, and the like.
local Report = require("gen.report")
local arrays = require("gen.arrays")
local leaves = require("gen.timeline.leaves")
local lower_tests = require("gen.timeline.where")
local shape = require("gen.lower.shape")
local terms = require("gen.terms")

local source = {}

local SOURCE_WORDS =
  { wire = "a field", header = "the header's field", running = "a running value" }

-- The state of lowering a row, or the clock.
---@class SourceScope
---@field spec Spec
---@field running table<string, Running>
---@field tables table<string, TableUse>
---@field variant Variant? The row's record. The clock has none.
---@field taken table<string|Running, boolean> What members take. A field goes by its leaf's name.

-- A hint for text, or a name, that may have been meant as a field.
---@param scope SourceScope
---@param name string?
---@return string?
function source.field_hint(scope, name)
  local header = scope.spec.format.header.unit
  local call = leaves.by_name(scope.variant)[name] and "wire"
    or leaves.by_name(header and header.variants[1])[name] and "header"
    or scope.running[name] and "running"
  return call and ('%s is written %s "%s"'):format(SOURCE_WORDS[call], call, name) or nil
end

---@param scope SourceScope
---@param leaf Leaf
---@param from "field"|"header"?
---@return Operand
function source.of_leaf(scope, leaf, from)
  local f = leaf.field
  if f.constant then
    return { from = "number", number = f.constant, terms = f.terms }
  end
  local is_key = leaf.owner.defines and leaf.owner.defines.key == f
  local entries = not is_key and scope.tables[f.index] or nil
  return { from = from or "field", leaf = leaf, terms = {}, table = entries }
end

-- A running value is shown as one of the fields that change it is: the first that sets it, or
-- else a signed one that adds to it.
---@param scope SourceScope
---@param running Running
---@return Operand
function source.of_running(scope, running)
  local operand = { from = "running", running = running, terms = {} }
  for _, leaf in ipairs(running.changed_by) do
    -- Not one with a condition, which the engine would test on the row's own record.
    local f = #leaf.field.terms == 0 and leaf.name == leaf.field.name and leaf.field
    if f and f.sets and not (operand.leaf and operand.leaf.field.sets) then
      operand.leaf = leaf
    elseif f and f.scalar.class == "signed" then
      operand.leaf = operand.leaf or leaf
    end
    operand.table = operand.table or scope.tables[leaf.field.index]
  end
  return operand
end

-- A field of `variant`. With a dot after an id, it is a field of the record that defined that id.
---@param scope SourceScope
---@param variant Variant
---@param node Node
---@param from "field"|"header"
---@return Source?
local function lower_field(scope, variant, node, from)
  local known = leaves.by_name(variant)
  for name, leaf in pairs(leaves.by_name(variant)) do
    local entries = leaf.field.kind == "number" and scope.tables[leaf.field.index]
    for part, inner in
      pairs(leaves.by_name(entries and entries.source and entries.source.record or nil))
    do
      known[name .. "." .. part] = node.value:find(".", 1, true) and { id = leaf, part = inner }
        or nil
    end
  end
  local found = known[node.value] --[[@as table]]
  if not found then
    return scope.spec.report:add(
      node.at,
      ('%s has no field "%s"'):format(from == "header" and "the header" or variant.name, node.value),
      source.field_hint(scope, node.value) or Report.suggest(node.value, known)
    )
  end
  local operand = source.of_leaf(scope, found.id or found, from)
  operand.of_entry = found.part and source.of_leaf(scope, found.part)
  local operands = { operand }
  -- An id that is shown under this field's name stands in for it.
  for _, leaf in ipairs(leaves.of(variant)) do
    if leaf.field.index and leaf.field.shown_as == node.value and leaf.name ~= node.value then
      table.insert(operands, 1, source.of_leaf(scope, leaf, from))
    end
  end
  for _, taken in ipairs(from == "field" and operands or {}) do
    scope.taken[taken.leaf and taken.leaf.name or node.value] = true
  end
  return operands
end

-- What each call gives, from its one argument.
---@type table<string, fun(scope: SourceScope, node: Node): Source?>
local CALLS = {}

function CALLS.wire(scope, node)
  if not scope.variant then
    return scope.spec.report:add(
      node.at,
      "a clock belongs to no record, so it has no `wire`",
      'give the field `sets = "NAME"`, and write running "NAME" here'
    )
  end
  return lower_field(scope, scope.variant, node, "field")
end

function CALLS.header(scope, node)
  local group = scope.spec.format.header.unit
  if not group then
    return scope.spec.report:add(
      node.at,
      "the header has no fields",
      ('add one: header = { ..., { "%s", u64 } }'):format(node.value)
    )
  end
  return lower_field(scope, group.variants[1], node, "header")
end

function CALLS.running(scope, node)
  local running = scope.running[node.value]
  if not running then
    return scope.spec.report:add(
      node.at,
      ('no field changes a running value called "%s"'):format(node.value),
      source.field_hint(scope, node.value) or Report.suggest(node.value, scope.running)
    )
  end
  for _, leaf in ipairs(running.changed_by) do
    scope.taken[leaf.name] = scope.taken[leaf.name] or leaf.owner == scope.variant
  end
  scope.taken[running] = true
  return { source.of_running(scope, running) }
end

function CALLS.argument(scope, node)
  if not scope.variant then
    return scope.spec.report:add(node.at, "only a row has arguments")
  end
  return { { from = "argument", text = node.value, terms = {} } }
end

-- first { source, when(TEST, ...) { source }, ... }
---@param scope SourceScope
---@param node Node
---@return Source?
local function lower_first(scope, node)
  local report, all, is_whole = scope.spec.report, {}, true
  for _, item in ipairs(shape.items(report, node, "what `first` takes")) do
    local operands = source.lower(scope, item)
    is_whole = is_whole and operands ~= nil
    arrays.append(all, operands or {})
  end
  return is_whole and all or nil
end

---@param scope SourceScope
---@param node Node
---@return Source?
local function lower_when(scope, node)
  local present = lower_tests(scope, {}, { table.unpack(node.args, 1, #node.args - 1) })
  local operands = lower_first(scope, node.args[#node.args])
  for _, operand in ipairs(present and operands or {}) do
    operand.terms = terms.join(assert(present), operand.terms)
  end
  return present and operands or operands and {}
end

---@param scope SourceScope
---@param node Node
---@return Source?
local function lower_as(scope, node)
  local operands = source.lower(scope, node.args[1])
  for _, operand in ipairs(operands or {}) do
    operand.as = node.name
    if source.sort_of(operand) ~= "integer" then
      return scope.spec.report:add(node.at, ("`%s` takes an integer"):format(node.name))
    end
  end
  return operands
end

-- Gives nil after a fault.
---@param scope SourceScope
---@param node Node
---@return Source?
function source.lower(scope, node)
  local report, count = scope.spec.report, node.kind == "call" and #node.args or 0
  if node.kind == "string" then
    return shape.value(report, node, "line", "a name")
      and { { from = "text", text = node.value, terms = {} } }
  elseif node.kind == "integer" then
    return { { from = "number", number = node.value, terms = {} } }
  elseif node.kind == "boolean" then
    return { { from = "number", number = node.value and 1 or 0, as = "bool", terms = {} } }
  elseif count == 1 and CALLS[node.name] then
    local what = ("what `%s` takes"):format(node.name)
    return shape.value(report, node.args[1], "line", what) and CALLS[node.name](scope, node.args[1])
  elseif count == 1 and node.name == "first" then
    return lower_first(scope, node.args[1])
  elseif count == 1 and (node.name == "bool" or node.name == "koid") then
    return lower_as(scope, node)
  elseif count > 1 and node.name == "when" then
    return lower_when(scope, node)
  end
  return report:add(
    node.at,
    "expected where a value comes from",
    'write wire "field", running "name", header "field", a number, or text in quotes'
  )
end

-- The field that an operand's value is in the end, after any tables.
---@param operand Operand
---@return Field?
function source.field_of(operand)
  if operand.of_entry then
    return source.field_of(operand.of_entry)
  elseif operand.table then
    return operand.table.source and operand.table.source.value
  end
  return operand.leaf and operand.leaf.field
end

---@param operand Operand
---@return "integer"|"float"|"text"|"list"|"entry"|"any"
function source.sort_of(operand)
  local f = source.field_of(operand)
  if operand.leaf and operand.leaf.field.kind == "list" or f and f.kind == "list" then
    return "list"
  elseif f then
    return f.kind == "group" and "entry"
      or f.kind == "bytes" and "text"
      or f.scalar.class == "float" and "float"
      or "integer"
  elseif operand.table and not operand.of_entry then
    return operand.table.source and "entry" or "text"
  end
  return operand.from == "text" and "text" or operand.from == "argument" and "any" or "integer"
end

return source
