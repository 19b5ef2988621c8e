-- Lowers what lets a field outlive a change of version: a type for each version, and a default.
--
-- A name that a record declares several times, for versions that do not overlap, is one field with
-- several *forms*. Each step holds a form, which says how the value is spelt on the wire. The
-- variant's `fields` hold the one field, whose type is wide enough for all its forms.
local condition = require("gen.lower.condition")
local scalars = require("gen.scalars")
local shape = require("gen.lower.shape")
local terms = require("gen.terms")

local evolution = {}

-- What all the forms of a field must have in common, by the option that says it.
local SHARED = {
  { "kind", "sort of type" },
  { "constant", "`is`" },
  { "enum", "`enum` or `flags`" },
  { "index", "`index`" },
  { "delta", "`delta`" },
  { "sets", "`sets`" },
  { "wraps", "`wraps`" },
  { "means", "`means`" },
  { "holds", "`holds`" },
  { "optional", "`optional`" },
}

-- The narrowest type that holds all the values of two others, if there is one.
---@param a Scalar
---@param b Scalar
---@return Scalar?
local function wider(a, b)
  local width = math.max(a.width, b.width)
  if a.class == b.class then
    return { name = a.class, class = a.class, width = width }
  elseif a.class == "float" or b.class == "float" then
    return nil
  end
  width = math.max(width, (a.class == "unsigned" and a or b).width + 1)
  return width <= 64 and { name = "signed", class = "signed", width = width } or nil
end

-- Why two declarations cannot be forms of one field, if they cannot.
---@param a Field
---@param b Field
---@return string?
function evolution.conflict(a, b)
  for _, option in ipairs(SHARED) do
    if a[option[1]] ~= b[option[1]] then
      return "they differ in their " .. option[2]
    end
  end
  local one, other = a.scalar or (a.unit or {}).scalar, b.scalar or (b.unit or {}).scalar
  if a.is_tag or a.either or b.either or a.variant.span == a then
    return "a tag, `or_shortest` and `spans` have one type for all versions"
  elseif a.wraps and a.scalar.width ~= b.scalar.width then
    return "a field that wraps has one width"
  elseif one and other then
    return not wider(one, other) and "no C type holds the values of both" or nil
  end
  return a.unit ~= b.unit and "they are different groups or frames" or nil
end

-- The terms that hold in exactly the versions that have one of these forms.
---@param format Format
---@param forms Field[]
---@return Term[]
local function version_terms(format, forms)
  local version, present, first, last = format.params[1], {}, nil, 0
  for i, number in ipairs(format.versions) do
    if terms.form_in(forms, number) then
      present[#present + 1], first, last = number, first or i, i
    end
  end
  if not first or last - first >= #present then
    return { terms.new("is", version, present) }
  end
  local list = { first > 1 and terms.new("atleast", version, { present[1] }) or nil }
  list[#list + 1] = format.versions[last + 1]
    and terms.new("below", version, { format.versions[last + 1] })
  return list
end

-- Puts a field that stands for all forms in the place of the first.
---@param scope Scope
---@param first Field
---@return Field
local function start_forms(scope, first)
  local f = shape.schema(first, { forms = { first } })
  f.word, f.offset, f.padded, f.measures, first.member = nil, nil, nil, nil, f
  for i, other in ipairs(scope.variant.fields) do
    scope.variant.fields[i] = other == first and f or other
  end
  scope.fields[f.name] = f
  return f
end

-- Makes a declaration one more form of the earlier field of its name.
---@param scope Scope
---@param form Field
function evolution.add_form(scope, form)
  local report, format, f = scope.spec.report, scope.spec.format, scope.fields[form.name]
  local forms, overlaps = f.forms or { f }, #format.versions == 0
  for _, version in ipairs(format.versions) do
    overlaps = overlaps or terms.form_in(forms, version) ~= nil and terms.allow(form.terms, version)
  end
  local open, own = terms.beyond_version(f.terms), terms.beyond_version(form.terms)
  local conflict = evolution.conflict(forms[1], form)
    or not (terms.include(open, own) and terms.include(own, open)) and "they differ in their `when`"
    or f.default
      and form.default
      and f.default ~= form.default
      and "they differ in their `default`"
  if overlaps or conflict then
    scope.is_broken = true
    return report:add(
      form.at,
      ('there is already a field "%s", on line %d'):format(f.name, f.at.line)
        .. (overlaps and "" or ", and the two cannot be one member: " .. conflict),
      overlaps and "for a type that changes, part the two with `before` and `since`"
        or "give this one another name"
    )
  end
  f = f.forms and f or start_forms(scope, f)
  table.insert(f.forms, form)
  form.member, f.default = f, f.default or form.default
  f.terms = terms.join(open, version_terms(format, f.forms))
  if f.scalar then
    local max = math.ult(scalars.max(f), scalars.max(form)) and scalars.max(form) or scalars.max(f)
    f.scalar = wider(f.scalar, form.scalar)
    f.max = f.scalar.class == "unsigned" and max ~= scalars.capacity(f) and max or nil
  end
end

-- The form of a field that is present whenever these terms hold; or else the field itself.
---@param f Field?
---@param present Term[]
---@return Field?
function evolution.form_under(f, present)
  for _, form in ipairs(f and f.forms or {}) do
    if terms.include(present, form.terms) then
      return form
    end
  end
  return f
end

-- Whether what a length measures is present, and has that length, wherever the length is.
---@param length Field
---@return boolean
function evolution.always_measures(length)
  local f = length.measures.member or length.measures --[[@as Field]]
  for _, form in ipairs(f.forms or {}) do
    local own = form.length and form.length.field or {}
    if own.name ~= length.name and not terms.exclusive(form.terms, length.terms) then
      return false
    end
  end
  return terms.include(length.terms, f.terms)
    or f.forms ~= nil and terms.include(length.terms, length.measures.terms)
end

-- The item of a list of numbers whose type changes: itself a field with a form for each type.
---@param spec Spec
---@param list Field
---@return Unit
local function item_of_forms(spec, list)
  local runs, words, scalar = {}, {}, assert(list.forms[1].unit.scalar)
  for _, version in ipairs(spec.format.versions) do
    local form = terms.form_in(list.forms, version)
    if form and form.unit.scalar ~= (runs[#runs] or {}).scalar then
      table.insert(runs, { scalar = form.unit.scalar, since = version })
      table.insert(words, ("%s_v%d"):format(form.unit.scalar.name, version))
      scalar = assert(wider(scalar, form.unit.scalar))
    end
  end
  if #runs == 1 then
    return list.unit
  end
  scalar.name = table.concat(words, "_")
  local unit, version = spec.scalar_unit(scalar, list.at), spec.params.version
  local variant = unit.variants[1]
  local item = variant.fields[1]
  item.forms = {}
  for i, run in ipairs(runs) do
    local present = { i > 1 and terms.new("atleast", version, { run.since }) or nil }
    present[#present + 1] = runs[i + 1] and terms.new("below", version, { runs[i + 1].since })
    item.forms[i] = setmetatable(
      { scalar = run.scalar, terms = present, member = item },
      { __index = item }
    )
    variant.steps[i] = { op = "field", terms = present, field = item.forms[i] }
  end
  return unit
end

-- A later entry may have made a length of the field, or of one form. Now all of them learn of it.
-- The field itself takes the extent of its longest form.
---@param scope Scope
---@param f Field
local function settle_forms(scope, f)
  local first, unit = f.forms[1], f.unit and f.unit.scalar and item_of_forms(scope.spec, f)
  for _, form in ipairs(f.forms) do
    form.measures, form.region = form.measures or f.measures, f.region
    form.home = (form.measures or form.region) and "local" or form.home
    if form.home ~= first.home then
      scope.spec.report:add(
        form.at,
        ('"%s" is common, or a length, in some versions only'):format(f.name),
        "give this one another name"
      )
    end
    if unit then
      form.item, form.unit, f.unit = form.unit, unit, unit
    end
    if f.kind ~= "number" and math.ult(scalars.max_length(f), scalars.max_length(form)) then
      f.length, f.nul, f.align = form.length, form.nul, form.align
    end
  end
  f.home, f.measures = first.home, first.measures
end

-- Completes the fields of a variant whose entries are all lowered.
---@param scope Scope
function evolution.finish(scope)
  for _, f in ipairs(scope.is_broken and {} or scope.variant.fields) do
    if f.forms then
      settle_forms(scope, f)
    end
    if f.default and f.home == "local" then
      scope.spec.report:add(f.at, "a length or a constant is not stored, so it has no default")
    end
  end
end

-- Drops the lists of numbers that only the forms of a list asked for, which would be dead code.
---@param format Format
function evolution.drop_unused_items(format)
  local counted, fills_rest, kept = {}, {}, {}
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(unit.variants) do
      for _, step in ipairs(variant.steps) do
        local f = step.field
        if f and f.kind == "list" and f.length then
          (f.length.how == "rest" and fills_rest or counted)[f.unit] = true
        end
      end
    end
  end
  for _, unit in ipairs(format.units) do
    if unit.scalar then
      unit.counted, unit.fills_rest = counted[unit], fills_rest[unit]
    end
    kept[#kept + 1] = (not unit.scalar or counted[unit] or fills_rest[unit]) and unit or nil
  end
  format.units = kept
end

---@param f Field
---@param value integer
---@return boolean
local function fits(f, value)
  local max = scalars.max(f)
  if f.scalar.class == "float" then
    return f.scalar.width == 64 or string.unpack("f", string.pack("f", value)) == value
  elseif f.scalar.class == "signed" then
    return value <= max and value >= -max - 1
  end
  return not math.ult(max, value)
end

-- Lowers `default`: a number, the name of one in the field's enum, or for bytes a string.
---@param report Report
---@param f Field
---@param node Node
function evolution.lower_default(report, f, node)
  if f.index or f.delta or f.sets or f.wraps then
    return report:add(node.at, "an id in a table, or a change in a running value, has no default")
  elseif f.kind == "bytes" then
    f.default = shape.value(report, node, "string", '"default"')
  elseif f.enum and node.kind == "string" then
    f.default = condition.value(report, f, node)
  else
    f.default = shape.value(report, node, "integer", '"default"')
  end
  local value = f.default
  if type(value) == "string" then
    local is_exact = f.length and f.length.how == "fixed" and not f.nul
    if
      math.ult(scalars.max_length(f), #value)
      or is_exact and #value ~= f.length.value
      or f.nul and value:find("\0")
    then
      report:add(node.at, ('the default does not fit in "%s"'):format(f.name))
    end
  elseif value and not fits(f, value) then
    report:add(node.at, ('%d does not fit in "%s"'):format(value, f.name))
  end
end

return evolution
