-- Emits `lower`, which reads each equation from its member to its source.
--
-- Each row gives a function. It returns false at once for an event that is not its business, then
-- refuses with a fault whatever its record could not give back, and only then fills the record.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local c = require("gen.kinds.c")
local equation = require("gen.kinds.equation")
local member = require("gen.kinds.member")
local names = require("gen.names")
local scalars = require("gen.scalars")
local steps = require("gen.emit.steps")
local terms = require("gen.terms")
local types = require("gen.kinds.types")

-- The parts of a row's function, as they are gathered.
---@class Lowering
---@field format Format
---@field code Code
---@field defined table<string, boolean> The conversions that `code` has.
---@field row Row
---@field locals string[]
---@field misses string[] Tests that the event is some other row's.
---@field refusals string[]
---@field stores string[]
---@field references string[]
---@field first table<Field|Member, { member: Member, path: string }|{}> What each source first stood for.

---@param l Lowering
---@param test string
---@param field string?
---@param cause string
---@param value string?
local function refuse(l, test, field, cause, value)
  table.insert(
    l.refusals,
    ('if (%s)\nreturn tml_refuse(fault, "%s", %s, "%s", %s);'):format(
      test,
      l.row.record.name,
      field and ('"%s"'):format(field) or "NULL",
      cause,
      value or 0
    )
  )
end

local CONVERSION = [[
  static bool ${name}(${type} option, uint64_t *value) {
    switch (option) {
    ${cases}
    default:
      return false;
    }
  }
]]

-- Converts a choice to its wire enum by name, into a local variable. Gives that variable's name.
---@param l Lowering
---@param one Equation
---@param path string
---@return string
local function choice_to_wire(l, one, path)
  local kinds, choice = assert(l.format.kinds), assert(one.member.choice)
  local enum, variable, arms = assert(one.source.enum), "wire_" .. one.source.name, {}
  local name = ("%s_from_%s"):format(names.snake(enum.name), names.snake(choice.name))
  for _, option in ipairs(choice.options) do
    arms[#arms + 1] = enum.values[option.name]
      and ("case %s:\n*value = %s;\nreturn true;"):format(
        c.option(kinds, choice, option),
        names.constant(l.format, enum.name, option.name)
      )
  end
  if not l.defined[name] then
    local type = c.public(kinds, choice.name)
    l.code:paragraph(CONVERSION, { name = name, type = type, cases = table.concat(arms, "\n") })
  end
  l.defined[name] = true
  table.insert(l.locals, ("uint64_t %s = 0;"):format(variable))
  table.insert(l.misses, ("!%s(%s, &%s)"):format(name, path, variable))
  return variable
end

-- Refuses what a version that lacks the field would not give back.
---@param l Lowering
---@param f Field
---@param name string
---@param differs string? The test that the value is not the field's default. Nil if it never is.
local function refuse_where_absent(l, f, name, differs)
  if not terms.include(l.row.record.terms, f.terms) then
    local lacks = steps.negation(l.format, f.terms)
    local test = differs and ((#f.terms > 1 and "(%s)" or "%s") .. " && %s"):format(lacks, differs)
    refuse(l, test or lacks, name, "version # has no field for it", "params->version")
  end
end

-- Refuses a number that a field, or one form of it, cannot hold.
---@param l Lowering
---@param m Member
---@param f Field
---@param value string
local function refuse_out_of_range(l, m, f, value)
  local max, only_if = scalars.max(f), f.member and steps.condition(l.format, f.terms) .. " && "
  if f.scalar.class == "signed" and f.scalar.width < 64 then
    local test = ("%s > %d || %s < %d"):format(value, max, value, -max - 1)
    test = only_if and ("%s(%s)"):format(only_if, test) or test
    refuse(l, test, m.name, "it does not fit in # bits", tostring(f.scalar.width))
  elseif f.scalar.class == "float" and f.scalar.width < 64 then
    local test = ("%s(double)(float)%s != %s"):format(only_if, value, value)
    refuse(l, test, m.name, "it does not fit in # bits", "32")
  elseif f.scalar.class == "unsigned" and max ~= -1 and m.type ~= "bool" then
    local cast, limit = m.type == "i64" and "(uint64_t)" or "", Code.number(max)
    local test = ("%s%s%s > %s"):format(only_if or "", cast, value, limit)
    if not m.choice or f.member then
      refuse(l, test, m.name, "it is not from 0 to #", limit)
    end
  end
end

-- The value for a wire field that is no table id, after refusing what it cannot hold.
---@param l Lowering
---@param one Equation
---@param path string
---@return string
local function to_wire(l, one, path)
  local m, f = one.member, one.source --[[@as Field]]
  local value = m.type == "id" and ("tml_id_number(%s)"):format(path) or path
  if m.type == "value" then
    local type = f.kind == "bytes" and "text" or "number"
    local cause = "it must be " .. (type == "text" and "text" or "a number")
    refuse(l, ("%s.type != TML_VALUE_%s"):format(path, type:upper()), m.name, cause)
    value = path .. "." .. type
  elseif one.how == "nonzero" then
    refuse(l, value .. " == 0", m.name, "it cannot be number 0")
    value = ("(tml_id_is_none(%s) ? 0 : %s)"):format(path, value)
  elseif m.choice then
    value = choice_to_wire(l, one, path)
  end
  if f.kind == "bytes" then
    value = m.type == "string" and path .. ".text" or value
    refuse_where_absent(l, f, m.name, ("!tml_bytes_equal(%s, %s)"):format(value, steps.default(f)))
    return value
  end
  local cast = m.type == "i64" and f.scalar.class == "unsigned" and "(uint64_t)" or ""
  refuse_where_absent(l, f, m.name, ("%s%s != %s"):format(cast, value, steps.default(f)))
  for _, form in ipairs(f.forms or { f }) do
    refuse_out_of_range(l, m, form, value)
  end
  local type = names.scalar_type(f.scalar)
  local needs_cast = type
    ~= (m.type == "i64" and "int64_t" or m.type == "f64" and "double" or "uint64_t")
  return (needs_cast and ("(%s)"):format(type) or "") .. value
end

-- Two members that share a source must be equal.
---@param l Lowering
---@param one Equation
---@param path string
local function repeat_source(l, one, path)
  local m, first = one.member, l.first[one.source]
  local differ = c.differ(m, path, first.path)
  if m.choice then
    table.insert(l.misses, differ)
  else
    local whose = first.member.detail and "its" or "the event's"
    refuse(l, differ, m.name, ("it must be the same as %s %s"):format(whose, first.member.name))
  end
end

---@param l Lowering
---@param one Equation
---@param path string
local function store(l, one, path)
  local source, kinds = assert(one.source), assert(l.format.kinds)
  local target = one.how == "memo" and "facts." .. names.member(source.name)
    or "record." .. names.path(source --[[@as Field]])
  local sort = source.index and equation.sort_of(kinds, source)
  l.first[source] = { member = one.member, path = path }
  if sort == "string" or sort == "stack" then
    local slot = ("TML_SLOT(%s, %s)"):format(c.public(kinds, "lowered"), target)
    if one.how ~= "memo" then
      local is_set = types[one.member.type].is_set:format(path)
      refuse_where_absent(l, source --[[@as Field]], one.member.name, is_set)
    end
    table.insert(l.references, (".slot = %s, .%s = &%s"):format(slot, sort, path))
  else
    local value = one.how == "memo" and path or to_wire(l, one, path)
    table.insert(l.stores, ("out->%s = %s;"):format(target, value))
  end
end

---@type fun(l: Lowering, one: Equation, path: string)
local lower_equation

---@param l Lowering
---@param one Equation
---@param path string
local function lower_attributes(l, one, path)
  local quoted, plain, refusals, stores = {}, {}, l.refusals, l.stores
  l.refusals, l.stores = {}, {}
  for i, item in ipairs(one.items) do
    quoted[i], plain[i] = Code.string(item.name), item.name:gsub("#", "")
  end
  local list = table.concat(quoted, ", ")
  local test = ("!tml_attributes_named(%s, (const char *const[]){%s, NULL})"):format(path, list)
  local cause = Code.string("they must be: " .. table.concat(plain, ", "))
  refuse(l, test, one.member.name, cause:sub(2, -2))
  for i, item in ipairs(one.items) do
    lower_equation(l, item, ("%s[%d].value"):format(path, i - 1))
  end
  local if_given = one.optional and path .. "[0].name" or ""
  l.refusals = arrays.concat(refusals, steps.guard(if_given, l.refusals))
  l.stores = arrays.concat(stores, steps.guard(if_given, l.stores))
end

function lower_equation(l, one, path)
  local m = one.member
  if one.how == "constant" then
    table.insert(l.misses, ("%s != %s"):format(path, c.value(l.format, one)))
  elseif one.how == "ctx" then
    local name = one.source.name
    local differ = c.differ(m, path, "e->" .. names.member(name))
    refuse(l, differ, m.name, ("it must be the %s of the event's context"):format(name))
  elseif one.how == "attributes" then
    lower_attributes(l, one, path)
  elseif l.first[one.source] then
    repeat_source(l, one, path)
  else
    store(l, one, path)
  end
end

---@param l Lowering
---@param m Member
local function lower_member(l, m)
  local one, path = l.row.bound[m], (m.detail and "d->" or "e->") .. names.member(m.name)
  if not one and not m.is_given then
    refuse(l, types[m.type].is_set:format(path), m.name, "the record has no field for it")
  elseif one then
    if m.type == "id" and not m.is_given then
      refuse(l, ("tml_id_is_none(%s)"):format(path), m.name, "it must be given")
    elseif m.max then
      local limit = Code.number(m.max)
      refuse(l, path .. " > " .. limit, m.name, "it is above the limit of #", limit)
    end
    lower_equation(l, one, path)
  end
end

---@param code Code
---@param format Format
---@param row Row
---@param defined table<string, boolean>
---@return string[]
local function row_body(code, format, row, defined)
  local kinds, record = assert(format.kinds), row.record
  local l = { format = format, code = code, defined = defined, row = row }
  l.locals, l.refusals, l.stores, l.references, l.first = {}, {}, {}, {}, {}
  local detail = row.kind.detail
  if detail then
    local type = c.public(kinds, detail.name)
    l.locals[1] = ("const %s *d = &e->%s;"):format(type, names.member(detail.name))
  end
  l.misses = { "e->kind != " .. c.constant(kinds, row.kind.name) }
  if #record.terms > 0 then
    local test = steps.negation(format, record.terms)
    refuse(l, test, nil, "it is not in version #", "params->version")
  end
  for _, m in ipairs(member.of_kind(kinds, row.kind)) do
    lower_member(l, m)
  end
  for _, test in ipairs(row.given) do
    local name = names.member(test.fact.name)
    l.stores[#l.stores + 1] = test.value and ("out->facts.%s = true;"):format(name) or nil
  end
  for _, test in ipairs(row.where) do
    local value = c.number(format, test.field.enum, test)
    table.insert(l.stores, ("out->record.%s = %s;"):format(names.path(test.field), value))
    l.first[test.field] = {}
    if test.value ~= (test.field.default or 0) then
      refuse_where_absent(l, test.field, test.field.name)
    end
  end
  for _, f in ipairs(record.fields) do
    l.stores[#l.stores + 1] = f.default
        and not l.first[f]
        and ("out->record.%s = %s;"):format(names.path(f), steps.default(f))
      or nil
  end
  for _, reference in ipairs(l.references) do
    table.insert(
      l.stores,
      "out->references[out->reference_count++] = (tml_reference){\n" .. reference .. ",\n};"
    )
  end
  return arrays.concat(
    l.locals,
    { ("if (%s)\nreturn false;"):format(table.concat(l.misses, " || ")) },
    l.refusals,
    { ("out->record.which = %s;"):format(names.constant(format, record.name)) },
    l.stores,
    { "return true;" }
  )
end

-- Adds the case of a switch that tries these rows in order.
---@param arms string[]
---@param constant string
---@param rows Row[]
---@param calls table<Row, string>
local function add_arm(arms, constant, rows, calls)
  local tries = {}
  for i, row in ipairs(rows) do
    tries[i] = calls[row]
  end
  if #tries > 0 then
    table.insert(arms, ("case %s:\nreturn %s;"):format(constant, table.concat(tries, " || ")))
  end
end

---@param code Code
---@param format Format
local function emit_lower(code, format)
  local kinds, holes, calls, by_origin, by_kind = assert(format.kinds), c.holes(format), {}, {}, {}
  local parameters = {
    ("const %s *e"):format(holes.event),
    ("const %s *params"):format(holes.params),
    holes.lowered .. " *out",
    "tml_fault *fault",
  }
  local defined = {}
  for _, row in ipairs(kinds.rows) do
    local head = "bool lower_" .. c.row_name(kinds, row)
    calls[row] = c.define(code, head, parameters, row_body(code, format, row, defined))
  end
  for _, record in ipairs(kinds.frame.variants) do
    add_arm(by_origin, names.constant(format, record.name), kinds.rows_of[record] or {}, calls)
  end
  for _, kind in ipairs(kinds.kinds) do
    local rows = {}
    for _, row in ipairs(kind.rows) do
      rows[#rows + 1] = not row.is_alias and row or nil
    end
    add_arm(by_kind, c.constant(kinds, kind.name), rows, calls)
  end
  for _, way in ipairs({ { "origin", by_origin }, { "kind", by_kind } }) do
    local lines = arrays.concat(
      { ("switch (e->%s) {"):format(way[1]) },
      way[2],
      { "default:\nreturn false;\n}" }
    )
    holes[way[1]] = c.define(code, "bool try_rows_of_" .. way[1], parameters, lines)
  end
  holes.parameters = table.concat(parameters, ", ")
  holes.unused = holes.origin:find("params") and "" or "(void)params;\n"
  code:paragraph(
    [[
    tml_status ${lower}(${parameters}) {
      ${unused}memset(&out->record, 0, sizeof out->record);
      memset(&out->facts, 0, sizeof out->facts);
      out->reference_count = 0;
      if (${origin})
        return TML_OK;
      *fault = (tml_fault){TML_INVALID, NULL, NULL, "no record can say this", 0};
      return ${kind} ? TML_OK : TML_INVALID;
    }
  ]],
    holes
  )
end

return emit_lower
