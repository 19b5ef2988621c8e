-- Lowers `timeline "Record" { where = ..., Target { member = source, ... }, ... }`.
local Report = require("gen.report")
local arrays = require("gen.arrays")
local leaves = require("gen.timeline.leaves")
local lower_tests = require("gen.timeline.where")
local shape = require("gen.lower.shape")
local source = require("gen.timeline.source")
local targets = require("gen.timeline.targets")
local terms = require("gen.terms")

local row = {}

local SORT_WORDS = {
  integer = "an integer",
  float = "a float",
  text = "text",
  list = "an array",
  entry = "a record",
}
local ANY_VALUE = { integer = true, float = true, text = true }
local NAMERS = { thread = "ThreadName", process = "ProcessName" }

-- `{ field = value, field = { value, ... }, TEST, ... }`, or one test.
---@param scope SourceScope
---@param outer Term[]
---@param node Node?
---@return Term[]
local function lower_where(scope, outer, node)
  if not node then
    return outer
  end
  local report, is_table = scope.spec.report, node.kind == "table"
  local tests = is_table and { table.unpack(node.items) } or { node }
  for _, key in ipairs(is_table and node.keys or {}) do
    local value = node.fields[key]
    local values = value.kind == "table" and shape.items(report, value, "a list of values")
      or { value }
    table.insert(tests, shape.call("is", key, value.at, table.unpack(values)))
  end
  return lower_tests(scope, outer, tests)
    or report:add(node.at, "this never holds: the record's constants rule it out")
    or {}
end

-- A field with an enum says what each of its values is by name, whatever its numbers are.
---@param scope SourceScope
---@param operand Operand
---@param member string
---@param at Place
---@return Source
local function by_enum(scope, operand, member, at)
  local f, choices, operands = operand.leaf.field, targets.CHOICES[member], {}
  for i, name in ipairs(f.enum.names) do
    local value = f.enum.values[name]
    if not choices[name] then
      scope.spec.report:add(
        at,
        ('"%s" cannot be "%s", which is a value of "%s"'):format(member, name, f.name),
        ('say what each value is: first { when(is("%s", "%s")) { "..." }, ... }; %s'):format(
          f.name,
          name,
          Report.suggest("", choices)
        )
      )
    end
    local present = terms.join(operand.terms, f.default and {} or f.terms)
    present = terms.join(present, { terms.new("is", f, { value }, { name }) })
    operands[i] = { from = "number", number = choices[name], text = name, terms = present }
  end
  return operands
end

-- Fits an operand to its member: a name becomes its number, and an id stays one if a number is due.
---@param scope SourceScope
---@param operand Operand
---@param member string
---@param sorts table<string, boolean>
---@param at Place
---@return Source
local function fit(scope, operand, member, sorts, at)
  local report, choices, leaf = scope.spec.report, targets.CHOICES[member], operand.leaf
  if choices and operand.from == "text" then
    operand.from = "number"
    operand.number = choices[operand.text]
      or report:add(
        at,
        ('"%s" cannot be "%s"'):format(member, operand.text),
        Report.suggest(operand.text, choices)
      )
  elseif
    choices
    and not choices.Idle
    and operand.from == "field"
    and leaf
    and leaf.field.enum
    and leaf.name == leaf.field.name
  then
    return by_enum(scope, operand, member, at)
  elseif sorts.integer and not sorts[source.sort_of(operand)] and not operand.of_entry then
    operand.table = nil
  end
  local sort = source.sort_of(operand)
  if sort ~= "any" and not sorts[sort] then
    local wanted = sorts.list and "an array"
      or sorts.text and "text or an integer"
      or sorts.float and "a number"
      or "an integer"
    local namer = sort == "text" and NAMERS[member]
    report:add(
      at,
      ('"%s" takes %s, and this is %s'):format(member, wanted, SORT_WORDS[sort]),
      source.field_hint(scope, operand.text)
        or namer and "give it a number, and name that with " .. namer
        or nil
    )
  end
  return { operand }
end

-- The source of one member of a row, or of the clock.
---@param scope SourceScope
---@param member string
---@param node Node
---@param sorts table<string, boolean>?
---@return Source?
function row.member(scope, member, node, sorts)
  local fitted = {}
  for _, operand in ipairs(source.lower(scope, node) or {}) do
    local operands =
      fit(scope, operand, member, sorts or targets.SORTS[member] or { integer = true }, node.at)
    arrays.append(fitted, operands)
  end
  return fitted[1] and fitted or nil
end

-- `wire "group"` stands for each of the group's fields, and any other source for itself.
---@param scope SourceScope
---@param node Node
---@return Node[]
local function each_field(scope, node)
  local name, parts = shape.is_call(node, "wire") and node.args[1] and node.args[1].value, {}
  for _, leaf in ipairs(type(name) == "string" and leaves.of(scope.variant) or {}) do
    if leaf.name:sub(1, #name + 1) == name .. "." and leaves.is_telling(leaf.field) then
      table.insert(parts, shape.call("wire", leaf.name, node.at))
    end
  end
  return parts[1] and parts or { node }
end

-- `{ wire "field", name = source, { "any name", source } }`, in the order of the spec's lines.
---@param scope SourceScope
---@param node Node
---@return Named[]
local function lower_args(scope, node)
  local report, args = scope.spec.report, {}
  ---@param name string?
  ---@param value Node
  local function add(name, value)
    local operands = source.lower(scope, value)
    local first = operands and operands[1]
    if not first then
      return
    end
    name = name
      or first.running and first.running.name
      or first.leaf and (first.leaf.field.shown_as or value.args[1].value)
    if type(name) ~= "string" then
      local hint = source.field_hint(scope, first.text) or "write name = ..."
      return report:add(value.at, "this argument needs a name", hint)
    end
    for _, earlier in ipairs(args) do
      if earlier.name == name then
        report:add(value.at, ('two arguments are called "%s"'):format(name))
      end
    end
    table.insert(args, { name = name, source = operands })
  end
  for _, item in ipairs(node.items) do
    local is_pair = item.kind == "table" and #shape.items(report, item, "an argument") == 2
    local name = is_pair and shape.value(report, item.items[1], "line", "an argument's name") or nil
    for _, value in ipairs(is_pair and { item.items[2] } or each_field(scope, item)) do
      add(name, value)
    end
  end
  for _, key in ipairs(node.keys) do
    add(key, node.fields[key])
  end
  return args
end

---@param scope SourceScope
---@param meaning RecordMeaning
---@return Named[]
local function fields_left(scope, meaning)
  local args = {}
  for _, named in ipairs(meaning.shown) do
    args[#args + 1] = not scope.taken[named.beside or named.source[1].leaf.name] and named or nil
  end
  return args
end

---@param report Report
---@param made TimelineRow
---@param nodes table<string, Node>
local function check_members(report, made, nodes)
  for _, need in ipairs(targets.named[made.target].needs) do
    local is_met = false
    for member in need:gmatch("%S+") do
      is_met = is_met or nodes[member] ~= nil
    end
    if not is_met then
      report:add(made.at, ('%s needs "%s"'):format(made.target, (need:gsub(" ", '" or "'))))
    end
  end
  if nodes.start and nodes.stop and nodes.duration then
    report:add(made.at, 'a span takes two of "start", "stop" and "duration" at most')
  elseif made.target == "Counter" and not nodes.value and #made.args == 0 then
    report:add(made.at, 'Counter needs "value", or arguments')
  end
end

---@param target Target
---@return table<string, Kind>
local function schema_of(target)
  local schema = { where = "node", final = "boolean", args = not target.is_item and "table" or nil }
  for _, member in ipairs(target.members) do
    schema[member] = "node"
  end
  return schema
end

-- The members that an event takes from a table. One that is among `others` is no fault.
---@param report Report
---@param node Node
---@param name string The event's.
---@param others table<string, Kind>
---@return table<string, any>
local function members_in(report, node, name, others)
  local schema, members = schema_of(targets.named[name]), {}
  for _, key in ipairs(node.keys) do
    local value = node.fields[key]
    if schema[key] then
      members[key] = shape.value(report, value, schema[key], ('"%s"'):format(key))
    elseif not others[key] then
      local hint = targets.HINTS[key] or Report.suggest(key, schema)
      report:add(value.at, ('%s has no option "%s"'):format(name, key), hint)
    end
  end
  return members
end

---@param scope SourceScope
---@param meaning RecordMeaning
---@param call Node
---@param shared Node The declaration's body, whose members hold for each event that has them.
---@return TimelineRow?
local function lower_target(scope, meaning, call, shared)
  local report, target = scope.spec.report, targets.named[call.name]
  local body = call.kind == "call" and #call.args == 1 and call.args[1]
  if call.name and not target then
    local hint = targets.HINTS[call.name] or Report.suggest(call.name, targets.named)
    return report:add(call.at, ('a timeline has no "%s"'):format(call.name), hint)
  elseif not body or body.kind ~= "table" then
    local hint = 'for example: Instant { name = wire "text" }'
    return report:add(call.at, "expected an event and its members", hint)
  end
  local of_any = {}
  for _, sibling in ipairs(shared.items) do
    of_any = shape.schema(of_any, schema_of(targets.named[sibling.name] or target))
  end
  shape.no_more_items(report, body, 0)
  local outer, own =
    members_in(report, shared, call.name, of_any), members_in(report, body, call.name, {})
  local nodes = shape.schema(outer, own)
  local where = lower_where(scope, lower_where(scope, {}, outer.where), own.where)
  local made = { at = call.at, target = call.name, where = where, members = {} }
  scope.taken = {}
  for _, member in ipairs(target.members) do
    local sorts = call.name == "Argument" and member == "value" and ANY_VALUE or nil
    local operands = nodes[member] and row.member(scope, member, nodes[member], sorts)
    made.members[#made.members + 1] = operands and { name = member, source = operands } or nil
  end
  made.args = nodes.args and lower_args(scope, nodes.args)
    or (target.is_item or target.is_timeless) and {}
    or fields_left(scope, meaning)
  made.is_final = own.final or outer.final and call == shared.items[#shared.items]
  check_members(report, made, nodes)
  return made
end

-- Adds a declaration's rows to its record's.
---@param scope SourceScope
---@param meaning RecordMeaning
---@param declaration Declaration
function row.lower(scope, meaning, declaration)
  if #declaration.body.items == 0 then
    scope.spec.report:add(
      declaration.at,
      "a row needs an event",
      'write timeline "Record" { Instant { name = ... } }'
    )
  end
  for _, call in ipairs(declaration.body.items) do
    meaning.rows[#meaning.rows + 1] = lower_target(scope, meaning, call, declaration.body)
  end
end

return row
