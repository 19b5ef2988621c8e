-- Lowers the tests of a row. They say more than a field's `when` can, since no codec makes them:
-- a row may test a signed field, a field of a group, and one that may be absent.
local condition = require("gen.lower.condition")
local leaves = require("gen.timeline.leaves")
local names = require("gen.names")
local scalars = require("gen.scalars")
local shape = require("gen.lower.shape")
local terms = require("gen.terms")

local NO_RANGE = "on a signed field, `atleast` takes 0 or more, and `below` 0 or less"

-- A condition compares a member's bits, where the negative numbers lie above the others.
---@param report Report
---@param subject Field
---@param test Node
---@return Term[]?
local function signed_terms(report, subject, test)
  local sign = 1 << math.tointeger(names.scalar_type(subject.scalar):match("%d+")) - 1
  local bits = {}
  for i, node in ipairs({ table.unpack(test.args, 2) }) do
    local value = node.kind == "integer" and node.value
    if not value or math.ult(scalars.max(subject), value < 0 and ~value or value) then
      local text = tostring(node.value or node.name)
      return report:add(node.at, ('"%s" can never be %s'):format(subject.name, text))
    end
    bits[i] = value & (sign | sign - 1)
  end
  local term, bound = terms.new(test.name, subject, bits), test.args[2].value
  if test.name == "atleast" and bound >= 0 then
    return { term, terms.new("below", subject, { sign }) }
  elseif test.name == "below" and bound <= 0 then
    return { terms.new("atleast", subject, { sign }), bound < 0 and term or nil }
  elseif test.name == "atleast" or test.name == "below" then
    return report:add(test.at, NO_RANGE, "write a row for each side of 0")
  end
  return { term }
end

-- Terms of a group's fields, as tests of the record that holds the group.
---@param list Term[]
---@param holders Field[]
---@return Term[]
local function within(list, holders)
  local moved = {}
  for i, term in ipairs(list) do
    local is_own = holders[1] and term.subject.home ~= "param"
    moved[i] = is_own and terms.new(term.test, term.subject, term.values, term.names, holders)
      or term
  end
  return moved
end

-- The groups that a leaf lies in, outermost first, and the terms on which they are all present.
---@param leaf Leaf?
---@return Field[], Term[]
local function holders_of(leaf)
  local holders, present = {}, {}
  for i, f in ipairs(leaf and leaf.holders or {}) do
    present = terms.join(present, within(f.terms, { table.unpack(holders) }))
    holders[i] = f
  end
  return holders, present
end

---@param scope SourceScope
---@param outer Term[]
---@param test Node
---@return Term[]?
local function add_test(scope, outer, test)
  local report, known = scope.spec.report, leaves.by_name(scope.variant)
  local named = condition.is_test(test) and test.args[1]
  local leaf = named and known[named.value] or nil
  local subject = leaf and leaf.field or named and scope.spec.params[named.value]
  ---@type table Of a layout's scope, conditions need only these.
  local inner = { spec = scope.spec, fields = {}, failed = {} }
  if not named or not subject then
    -- The test is faulty, and a layout's condition has the words for that.
    for name, other in pairs(known) do
      inner.fields[name] = other.field
    end
    return condition.add(inner, outer, { test })
  elseif subject.kind ~= "number" or subject.scalar.class == "float" then
    report:add(test.at, ('"%s" is no integer, so it cannot be tested'):format(named.value))
    return outer
  end
  local holders, present = holders_of(leaf)
  local own
  if subject.scalar.class == "signed" then
    own = signed_terms(report, subject, test) or {}
  else
    inner.fields[subject.name] = subject
    local plain = shape.call(test.name, subject.name, test.at, table.unpack(test.args, 2))
    own = condition.add(inner, subject.terms, { plain })
    own = own and { table.unpack(own, #subject.terms + 1) }
  end
  -- A field that has a default is tested for that, where it is absent.
  own = own and terms.join(subject.default and {} or subject.terms, own)
  own = own and terms.join(present, within(own, holders))
  if own and terms.exclusive(outer, own) then
    report:add(test.at, "this test contradicts one around it")
  end
  return own and terms.join(outer, own)
end

-- Adds tests of the record and the header. A test of a field that is absent fails.
-- Gives nil if the record's constants rule them out.
---@param scope SourceScope
---@param outer Term[]
---@param tests Node[]
---@return Term[]?
local function lower_tests(scope, outer, tests)
  ---@type Term[]?
  local all = outer
  for _, test in ipairs(tests) do
    all = all and add_test(scope, all, test)
  end
  return all
end

return lower_tests
