-- Lowers the members of events, details and facts: `{ "name", type, option = ... }`.
local Report = require("gen.report")
local shape = require("gen.lower.shape")
local types = require("gen.kinds.types")

local member = {}

---@param spec Spec
---@param m Member
---@param node Node
---@param choices table<string, Choice>
---@return boolean?
local function lower_type(spec, m, node, choices)
  local report = spec.report
  if node.kind == "string" then
    m.type, m.choice = "choice", choices[node.value]
    return m.choice ~= nil
      or report:add(
        node.at,
        ('no choice is called "%s"'):format(node.value),
        types[node.value] and "a built-in type takes no quotes"
          or Report.suggest(node.value, choices)
      )
  elseif shape.is_call(node, "list") and #node.args == 1 and m.detail then
    m.type = "list"
    return shape.value(report, node.args[1], "name", "a list's detail") ~= nil
  elseif node.kind == "name" and types[node.name] and types[node.name].c then
    m.type = node.name
    return true
  end
  return report:add(
    node.at,
    "expected the type of a member",
    "choose from bool, u64, i64, f64, id, string, bytes, calls, value, attributes, "
      .. 'a choice\'s name in quotes, or in a detail list "name"'
  )
end

---@param spec Spec
---@param m Member
---@param options table<string, any>
local function apply_options(spec, m, options)
  m.doc, m.aside, m.max, m.index = options.doc, options.aside, options.max, options.index
  m.enum = spec.enums[options.enum]
  if options.enum and not m.enum then
    spec.report:no_such(m.at, "enum", options.enum, spec.enums)
  elseif (m.enum or m.max or m.index) and m.type ~= "u64" then
    spec.report:add(m.at, '"enum", "max" and "index" are for a u64')
  end
end

---@class MemberScope
---@field choices table<string, Choice>
---@field schema table<string, Kind> The options that members have here.
---@field taken table<string, any> Names that are in use. New ones are added.
---@field detail Detail?

-- Gives the members that have no fault, and for each list the node that names its detail.
---@param spec Spec
---@param nodes Node[]
---@param scope MemberScope
---@return Member[], table<Member, Node>
function member.lower_all(spec, nodes, scope)
  local report, members, lists = spec.report, {}, {}
  for _, node in ipairs(nodes) do
    local is_member = node.kind == "table" and #node.items >= 2
      or report:add(node.at, "expected a member", 'a member is written { "name", type }')
    local name = is_member and shape.value(report, node.items[1], "name", "a member's name")
    local m = { name = name, at = node.at, type = "", detail = scope.detail }
    if name and name:find("%u") then
      report:add(node.at, ('the member name "%s" is not in lower case'):format(name))
    elseif name and scope.taken[name] then
      report:add(node.at, ('the name "%s" is already in use here'):format(name))
    elseif name and lower_type(spec, m, node.items[2], scope.choices) then
      shape.no_more_items(report, node, 2)
      apply_options(spec, m, shape.options(report, node, scope.schema, "this member"))
      scope.taken[name], lists[m] = true, m.type == "list" and node.items[2].args[1] or nil
      table.insert(members, m)
    end
  end
  return members, lists
end

-- All the members that an event of this kind has.
---@param kinds Kinds
---@param kind EventKind
---@return Member[]
function member.of_kind(kinds, kind)
  local all = {}
  for _, list in ipairs({ kinds.shared, kind.detail and kind.detail.members }) do
    for _, m in ipairs(list) do
      all[#all + 1] = not m.aside and m or nil
    end
  end
  return all
end

return member
