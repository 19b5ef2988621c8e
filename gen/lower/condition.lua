-- Lowers `when`, `since` and `before` to terms.
local Report = require("gen.report")
local scalars = require("gen.scalars")
local shape = require("gen.lower.shape")
local terms = require("gen.terms")

local condition = {}

-- Each test, and whether it takes several values.
local TESTS = { is = true, isnt = true, has = true, lacks = true, atleast = false, below = false }

-- Whether a node is a test with as many values as that takes.
---@param node Node
---@return boolean
function condition.is_test(node)
  local takes_several = TESTS[node.name]
  return node.kind == "call"
    and takes_several ~= nil
    and (#node.args == 2 or takes_several and #node.args > 2)
end

-- The number that a value of a field stands for, and its name if it has one.
---@param report Report
---@param subject Field
---@param node Node
---@return integer?, string?
function condition.value(report, subject, node)
  local enum = subject.enum
  if node.kind == "string" and enum then
    if not enum.values[node.value] then
      return report:add(
        node.at,
        ('"%s" has no value "%s"'):format(enum.name, node.value),
        Report.suggest(node.value, enum.values)
      )
    end
    return enum.values[node.value], node.value
  elseif node.kind == "boolean" then
    return node.value and 1 or 0
  end
  local value = shape.value(report, node, "integer", ('a value of "%s"'):format(subject.name))
  if value and math.ult(scalars.capacity(subject), value) then
    return report:add(node.at, ('"%s" can never be %d'):format(subject.name, value))
  end
  return value
end

-- The earlier unsigned field or the param that a node names.
---@param scope Scope
---@param node Node
---@return Field?
function condition.subject(scope, node)
  local report = scope.spec.report
  local name = shape.value(report, node, "name", "a reference to a field")
  local field = name and (scope.fields[name] or scope.spec.params[name])
  if name and not field and not scope.failed[name] then
    local known = shape.schema(scope.fields, scope.spec.params)
    report:no_such(node.at, "earlier field or param", name, known)
  elseif
    field
    and (field.kind ~= "number" or field.scalar.class == "signed" or field.scalar.class == "float")
  then
    return report:add(node.at, ('"%s" is not an unsigned number'):format(name))
  end
  return field
end

---@param scope Scope
---@param node Node
---@return Term?
local function lower_test(scope, node)
  local report = scope.spec.report
  if node.kind ~= "call" or TESTS[node.name] == nil then
    return report:add(
      node.at,
      'expected a test such as is("field", 1)',
      Report.suggest(node.name or "", TESTS)
    )
  elseif not condition.is_test(node) then
    return report:add(
      node.at,
      ("%s takes a field's name and %s"):format(
        node.name,
        TESTS[node.name] and "values" or "one value"
      )
    )
  end
  local subject = condition.subject(scope, node.args[1])
  if not subject then
    return nil
  end
  local values, names = {}, {}
  for i = 2, #node.args do
    values[i - 1], names[i - 1] = condition.value(report, subject, node.args[i])
    if not values[i - 1] then
      return nil
    end
  end
  return terms.new(node.name, subject, values, names)
end

-- Adds tests to the terms that already hold. Gives nil if a constant rules them out.
---@param scope Scope
---@param outer Term[]
---@param tests Node[]
---@return Term[]?
function condition.add(scope, outer, tests)
  local all = outer
  for _, node in ipairs(tests) do
    local term = lower_test(scope, node)
    local subject = term and term.subject
    if not term or not subject then
      scope.is_broken = true
    elseif subject.constant then
      if not terms.passes(term, subject.constant) then
        return nil
      end
    elseif not terms.include(all, subject.terms) then
      scope.spec.report:add(
        node.at,
        ('"%s" may be absent here'):format(subject.name),
        "nest this inside the same `when` as that field"
      )
    elseif terms.exclusive(all, { term }) then
      scope.spec.report:add(node.at, "this test contradicts one around it")
    else
      all = terms.join(all, { term })
    end
  end
  return all
end

-- The options that say when a field or a record is present.
condition.OPTIONS = { when = "node", since = "integer", before = "integer" }

-- Adds the terms of those options.
---@param scope Scope
---@param outer Term[]
---@param options table<string, any>
---@param at Place
---@return Term[]?
function condition.of_options(scope, outer, options, at)
  local spec, all = scope.spec, outer
  for _, pair in ipairs({ { "since", "atleast" }, { "before", "below" } }) do
    local version = options[pair[1]]
    if version and not spec.has_version[version] then
      spec.report:add(
        at,
        ("%s = %d is not a version of the format"):format(pair[1], version),
        "add it to the format's `versions`"
      )
    elseif version then
      all = terms.join(all, { terms.new(pair[2], spec.params.version, { version }) })
    end
  end
  if terms.exclusive(all, all) or options.before and options.before == spec.format.versions[1] then
    spec.report:add(
      at,
      "no version has this",
      "`since` is the first version with it, and `before` the first without"
    )
  end
  local when = options.when
  return condition.add(
    scope,
    all,
    when and when.kind == "table" and shape.items(spec.report, when, "when") or { when }
  )
end

return condition
