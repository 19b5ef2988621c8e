-- Expands `use "group"`, and `use "group" { parameter = value, ... }`, to the group's entries.
local shape = require("gen.lower.shape")

local use = {}

local MAX_BITS = 500

-- A copy of a node, with each parameter's value for its bare name, and for "{name}" within a string.
---@param node Node
---@param values table<string, Node>
---@return Node
local function substitute(node, values)
  if node.kind == "name" then
    return values[node.name] or node
  end
  ---@type table
  local copy = setmetatable({}, { __index = node })
  if node.kind == "string" then
    copy.value = node.value:gsub("{([%w_]+)}", function(name)
      return values[name] and values[name].value ~= nil and tostring(values[name].value)
    end)
  end
  for _, part in ipairs({ "args", "items", "fields" }) do
    copy[part] = node[part] and {}
    for key, child in pairs(node[part] or {}) do
      copy[part][key] = substitute(child, values)
    end
  end
  return copy
end

-- The group's entries, and the value of `offset` if the use may have one.
---@param spec Spec
---@param node Node
---@param group Declaration
---@param is_bits boolean
---@return Node[], integer
local function expand(spec, node, group, is_bits)
  local report, schema = spec.report, { offset = is_bits and "integer" or nil }
  local given = node.args[2] or { kind = "table", at = node.at, items = {}, keys = {}, fields = {} }
  if not shape.value(report, given, "table", "what follows a group's name") then
    return {}, 0
  end
  for _, parameter in ipairs(shape.items(report, group.body.fields.takes, '"takes"')) do
    local name = shape.value(report, parameter, "name", "a parameter")
    if name and not given.fields[name] then
      report:add(
        node.at,
        ('the group "%s" takes "%s"'):format(group.name, name),
        ('write use "%s" { %s = ... }'):format(group.name, name)
      )
      return {}, 0
    end
    schema[name or ""] = name and "node"
  end
  shape.no_more_items(report, given, 0)
  local values = shape.options(report, given, schema, ('the group "%s"'):format(group.name))
  local offset = schema.offset == "integer" and values.offset or 0
  values.offset = schema.offset == "node" and values.offset or nil
  return (next(values) and substitute(group.body, values) or group.body).items, offset
end

-- Calls `lower` with the entries that a `use` stands for.
---@param scope Scope
---@param node Node
---@param lower fun(entries: Node[], offset: integer)
---@param is_bits boolean?
function use.splice(scope, node, lower, is_bits)
  local report, groups = scope.spec.report, scope.spec.declared.group
  local name =
    shape.value(report, #node.args <= 2 and node.args[1] or node, "name", "what `use` takes")
  if name and not groups[name] then
    report:no_such(node.at, "group", name, groups)
  elseif scope.using[name] then
    report:add(node.at, ('"%s" uses itself'):format(name))
  elseif name then
    scope.using[name], groups[name].is_used = true, true
    lower(expand(scope.spec, node, groups[name], is_bits or false))
    scope.using[name] = nil
  end
end

---@param scope Scope
---@param nodes Node[]
---@param offset integer
---@param found Node[]
local function gather_bits(scope, nodes, offset, found)
  for _, node in ipairs(nodes) do
    local place = node.kind == "table" and node.items[2]
    scope.uses_of_bits = (scope.uses_of_bits or 0) + (node.kind == "call" and 1 or 0)
    if scope.uses_of_bits > MAX_BITS then
      return scope.spec.report:add(
        scope.variant.at,
        ("%s uses more than the limit of %d groups of bits"):format(scope.variant.name, MAX_BITS)
      )
    elseif shape.is_call(node, "use") then
      use.splice(scope, node, function(entries, further)
        gather_bits(scope, entries, offset + further, found)
      end, true)
    elseif offset ~= 0 and place and place.kind == "integer" then
      local items = { table.unpack(node.items) }
      items[2] = setmetatable({ value = place.value + offset }, { __index = place })
      table.insert(found, (setmetatable({ items = items }, { __index = node })))
    else
      table.insert(found, node)
    end
  end
end

-- The bits of a word, with those of each `use` among them moved up by its `offset`.
---@param scope Scope
---@param node Node?
---@param what string
---@return Node[]
function use.bits(scope, node, what)
  local found = {}
  gather_bits(scope, shape.items(scope.spec.report, node, what), 0, found)
  return found
end

return use
