-- Lowers a row: `map "Record" { Kind { member = source, ... }, option = ... }`.
local arrays = require("gen.arrays")
local equation = require("gen.kinds.equation")
local scalars = require("gen.scalars")
local shape = require("gen.lower.shape")

local OPTIONS = {
  needs = "table",
  fill = "table",
  given = "table",
  where = "table",
  stateless = "boolean",
  quick = "boolean",
  yields_to = "node",
  alias_of = "node",
}

-- The options that are equations, for these members.
---@param members Member[]
---@return table<string, Kind>
local function schema_of(members)
  local schema = {}
  for _, m in ipairs(members) do
    schema[m.name] = not m.aside and "node" or nil
  end
  return schema
end

---@param scope RowScope
---@param row Row
---@param members Member[]
---@param nodes table<string, Node>
local function lower_equations(scope, row, members, nodes)
  for _, m in ipairs(members) do
    row.bound[m] = nodes[m.name] and equation.lower(scope, m, nodes[m.name])
    row.equations[#row.equations + 1] = row.bound[m]
    if m.choice and not m.aside and not nodes[m.name] then
      scope.report:add(row.at, ('this row does not say what "%s" is'):format(m.name))
    end
  end
end

-- `given` tests yes-or-no facts, and `where` tests wire fields.
---@param scope RowScope
---@param row Row
---@param given Node?
---@param where Node?
local function lower_tests(scope, row, given, where)
  local report, facts = scope.report, {}
  for _, fact in ipairs(scope.kinds.facts) do
    facts[fact.name] = fact.type == "bool" and fact or nil
  end
  for _, node in pairs({ given, where }) do
    shape.no_more_items(report, node, 0)
  end
  for _, key in ipairs(given and given.keys or {}) do
    local node = assert(given).fields[key]
    local fact = shape.find(report, shape.quoted(key, node.at), facts, "yes-or-no fact")
    local value = shape.value(report, node, "boolean", ('"%s"'):format(key))
    table.insert(row.given, { fact = fact, value = value })
  end
  for _, key in ipairs(where and where.keys or {}) do
    local node, was_used = assert(where).fields[key], scope.used[scope.fields[key]]
    local f = equation.wire_field(scope, shape.quoted(key, node.at))
    local value, name = equation.number(report, node, f and f.enum)
    if f and (was_used or equation.sort_of(scope.kinds, f) ~= "unsigned") then
      report:add(node.at, "`where` tests an unsigned field that no equation uses")
    elseif f and value and math.ult(scalars.max(f), value) then
      report:add(node.at, ('%d does not fit in "%s"'):format(value, f.name))
    end
    table.insert(row.where, { field = f, value = value, name = name })
  end
end

-- A row must use each field of its record, or list it under `fill`, unless it has a default or is
-- a member of the frame.
---@param scope RowScope
---@param row Row
---@param fill Node?
local function account_for_fields(scope, row, fill)
  local report = scope.report
  for _, node in ipairs(shape.items(report, fill, '"fill"')) do
    local f = shape.find(report, node, scope.fields, "field of " .. row.record.name)
    if scope.used[f] then
      report:add(node.at, ('"%s" is already accounted for'):format(node.value))
    elseif f then
      scope.used[f] = true
    end
  end
  for _, f in ipairs(row.record.members) do
    if not scope.used[f] and not f.default then
      report:add(
        row.at,
        ('this row says nothing of the field "%s" of %s'):format(f.name, row.record.name),
        "use it in an equation, or list it in `fill` if the writer supplies it"
      )
    end
  end
end

---@param scope RowScope
---@param row Row
---@param options table<string, any>
local function lower_options(scope, row, options)
  local report, context = scope.report, arrays.by_name(scope.kinds.context)
  for _, node in ipairs(shape.items(report, options.needs, '"needs"')) do
    row.needs[#row.needs + 1] = shape.find(report, node, context, "context member")
  end
  row.stateless, row.quick = options.stateless, options.quick
  row.is_alias = options.alias_of ~= nil
  if options.alias_of and options.yields_to then
    report:add(row.at, "an alias yields to every other row already")
  end
  local rivals = options.alias_of or options.yields_to
  for _, node in ipairs(rivals and (rivals.kind == "table" and rivals.items or { rivals }) or {}) do
    row.yields_to[#row.yields_to + 1] = shape.value(report, node, "name", "a record's name")
  end
end

---@param report Report
---@param kinds Kinds
---@param declaration Declaration
---@return Variant?, EventKind?
local function both_ends(report, kinds, declaration)
  local at, call = declaration.at, declaration.body.items[1]
  local records = arrays.by_name({ table.unpack(kinds.frame.variants, 2) })
  local record = shape.find(report, shape.quoted(declaration.name, at), records, "record")
  if not call or call.kind ~= "call" or #call.args ~= 1 or call.args[1].kind ~= "table" then
    return report:add(at, "a row needs a kind", 'write map "Record" { Kind { member = ... } }')
  end
  shape.no_more_items(report, declaration.body, 1)
  shape.no_more_items(report, call.args[1], 0)
  local name = shape.quoted(call.name, call.at)
  return record, shape.find(report, name, arrays.by_name(kinds.kinds), "kind")
end

---@param report Report
---@param kinds Kinds
---@param declaration Declaration
---@return Row?
local function lower_row(report, kinds, declaration)
  local record, kind = both_ends(report, kinds, declaration)
  if not record or not kind then
    return nil
  end
  local row = { at = declaration.at, record = record, kind = kind }
  row.equations, row.bound, row.given, row.where, row.needs, row.yields_to = {}, {}, {}, {}, {}, {}
  local scope = { report = report, kinds = kinds, record = record, fields = {}, used = {} }
  for _, f in ipairs(record.fields) do
    scope.fields[f.name] = f.home ~= "local" and f or nil
  end

  local body, own, faults =
    declaration.body, kind.detail and kind.detail.members or {}, #report.faults
  local options =
    shape.options(report, body, shape.schema(OPTIONS, schema_of(kinds.shared)), "a row")
  lower_equations(scope, row, kinds.shared, options)
  lower_equations(
    scope,
    row,
    own,
    shape.options(report, body.items[1].args[1], schema_of(own), kind.name)
  )
  lower_tests(scope, row, options.given, options.where)
  lower_options(scope, row, options)
  row.wire_fields = {}
  for _, f in ipairs(record.fields) do
    row.wire_fields[#row.wire_fields + 1] = scope.used[f] and f or nil
  end
  if #report.faults == faults then
    account_for_fields(scope, row, options.fill)
  end
  return row
end

return lower_row
