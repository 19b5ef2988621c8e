-- Emits the Check tests of a format's events. Each lowers an event, and expects to lift the same.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local c = require("gen.kinds.c")
local cases = require("gen.kinds.cases")
local member = require("gen.kinds.member")
local names = require("gen.names")
local program = require("gen.kinds.test_program")
local scalars = require("gen.scalars")
local terms = require("gen.terms")

local PURPOSE = "Check tests. In each version, events are lowered, encoded, decoded and lifted: a "
  .. "sample of each row, that sample with each member changed and at its limits, and every "
  .. "combination of each kind's choices. Each must read back the same, or be refused."

-- Fills any wire field's length, if that is fixed or limited.
---@param m Member
---@param n integer
---@param f Field?
---@return string
local function sample_text(m, n, f)
  local text = ("%d %s"):format(n, m.name)
  if f and f.kind == "bytes" then
    local max, is_fixed = scalars.least_max(f), f.length and f.length.how == "fixed"
    text = text:rep(is_fixed and max or 1)
    text = math.ult(max, #text) and text:sub(1, max) or text
  end
  return Code.string(text)
end

-- A member's value, which differs for each `n`, and fits in the wire field that carries it.
---@param kinds Kinds
---@param m Member
---@param n integer
---@param source Field|Member|nil
---@return string
local function sample_value(kinds, m, n, source)
  local f = source and source.kind and source or nil --[[@as Field?]]
  local max = f and f.scalar and scalars.least_max(f) or -1
  max = m.max and math.ult(m.max, max) and m.max or max
  local number, text = math.ult(max, n) and max or n, sample_text(m, n, f)
  local samples = {
    bool = "true",
    f64 = n .. ".5",
    id = ("TML_ID(%d)"):format(number),
    string = ("TML_STRING(%s)"):format(text),
    bytes = ("{(const uint8_t *)%s, sizeof %s - 1}"):format(text, text),
    calls = ("{kind_test_calls + %d, 2, 0}"):format(n % 3),
    value = f and f.kind == "bytes" and ("TML_TEXT_VALUE(%s)"):format(text)
      or ("TML_NUMBER_VALUE(%d)"):format(number),
    attributes = ('{{"other", TML_NUMBER_VALUE(%d)}}'):format(n),
    choice = m.choice and ("(%s)%d"):format(c.type(kinds, m), #m.choice.options + 1),
    list = "{1, NULL}",
  }
  return samples[m.type] or tostring(number)
end

-- The members of an event that a row can encode, apart from its choices.
---@param format Format
---@param row Row
---@param of_source table<Field|Member, string> Values that are already chosen. It gains the others.
---@return table<Member, string>
local function sample_members(format, row, of_source)
  local kinds, values, count = assert(format.kinds), {}, 0
  ---@param m Member
  ---@param source Field|Member
  local function fresh(m, source)
    count = count + 1
    of_source[source] = of_source[source] or sample_value(kinds, m, count, source)
    return of_source[source]
  end
  for _, m in ipairs(member.of_kind(kinds, row.kind)) do
    local one = row.bound[m] or m.is_given and { source = m } or {}
    if one.items then
      local items = {}
      for i, item in ipairs(one.items) do
        items[i] = ("{%s, %s}"):format(Code.string(item.name), fresh(item.member, item.source))
      end
      values[m] = "{" .. table.concat(items, ", ") .. "}"
    elseif not m.choice then
      values[m] = one.how == "constant" and c.value(format, one)
        or one.how == "ctx" and values[one.source]
        or one.source and fresh(m, one.source)
    end
  end
  return values
end

---@param kinds Kinds
---@param kind EventKind
---@param values table<Member, string>
---@param case Case
---@return string
local function initialiser(kinds, kind, values, case)
  local shared, own = { ".kind = " .. c.constant(kinds, kind.name) }, {}
  for _, m in ipairs(member.of_kind(kinds, kind)) do
    local value = case[m] and c.option(kinds, m.choice, case[m]) or values[m]
    if value then
      table.insert(m.detail and own or shared, (".%s = %s"):format(names.member(m.name), value))
    end
  end
  if #own > 0 then
    local name = names.member(kind.detail.name)
    table.insert(shared, (".%s = {%s}"):format(name, table.concat(own, ", ")))
  end
  return "{" .. table.concat(shared, ", ") .. "}"
end

-- The first of these rows that can encode a case, alias or not.
---@param rows Row[]
---@param case Case
---@return Row?
local function row_for(rows, case)
  for _, row in ipairs(rows) do
    if cases.fits(row, case) then
      return row
    end
  end
  return nil
end

-- By version, whether a row must take an event: see `taken` in gen/kinds/test_program.lua.
---@param format Format
---@param row Row?
---@param fits (fun(version: integer): boolean)? Whether the one value that is in doubt does.
---@return string
local function taken_in(format, row, fits)
  local letters = {}
  for i, version in ipairs(format.read_versions) do
    local has_record = not row or terms.allow(row.record.terms, version)
    letters[i] = has_record and (not fits or fits(version)) and "y" or "n"
    for _, f in ipairs(row and letters[i] == "y" and row.wire_fields or {}) do
      letters[i] = terms.allow(f.terms, version) and letters[i] or "?"
    end
    -- The tests leave all other params at 0.
    for _, term in ipairs(row and terms.beyond_version(row.record.terms) or {}) do
      letters[i] = terms.passes(term, 0) and letters[i] or "n"
    end
  end
  return '"' .. table.concat(letters) .. '"'
end

-- Whether a number is within the limits of a wire field's form, and of the members that it carries.
---@param row Row
---@param f Field
---@param number integer
---@param version integer
---@return boolean
local function is_in_range(row, f, number, version)
  for _, one in ipairs(row.equations) do
    if one.source == f and one.member.max and math.ult(one.member.max, number) then
      return false
    end
  end
  local form = terms.form_in(f.forms or { f }, version)
  if not form then
    return number == (f.default or 0)
  end
  local max = scalars.max(form)
  return form.scalar.class == "signed" and number <= max and number >= -max - 1
    or form.scalar.class == "unsigned" and not math.ult(max, number)
end

-- Values of a member at the limits of its row, each with the test of whether a version takes it.
---@param row Row
---@param one Equation
---@return { value: string, fits: fun(version: integer): boolean }[]
local function edges_of(row, one)
  local m, edges = one.member, {}
  local f = one.source --[[@as Field]]
  ---@return boolean
  local function never()
    return false
  end
  if m.type == "id" and not m.is_given then
    table.insert(edges, { value = "{0}", fits = never })
  end
  if one.how == "nonzero" then
    table.insert(edges, { value = "TML_ID(0)", fits = never })
  end
  local limits = { m.max }
  for _, form in ipairs(f.forms or { f }) do
    local max = form.scalar and not f.index and form.scalar.width < 64 and scalars.max(form)
      or f.max
    limits[#limits + 1] = max
    limits[#limits + 1] = max and form.scalar.class == "signed" and -max - 2 or nil
  end
  local pattern = ({ u64 = "%s", i64 = "%s", id = "TML_ID(%s)" })[m.type]
  for _, limit in ipairs(pattern and limits or {}) do
    for _, number in ipairs({ limit, limit + 1 }) do
      table.insert(edges, {
        value = pattern:format(m.type == "i64" and tostring(number) or Code.number(number)),
        fits = function(version)
          return is_in_range(row, f, number, version)
        end,
      })
    end
  end
  return edges
end

-- Whether every row of this record and kind binds the member as this one does, and so has its limits.
---@param row Row
---@param one Equation
---@return boolean
local function decides_alone(row, one)
  for _, other in ipairs(row.kind.rows) do
    local same = other.bound[one.member] or {}
    if other.record == row.record and (same.source ~= one.source or same.how ~= one.how) then
      return false
    end
  end
  return true
end

-- The lines of `row_samples`, as they are gathered.
---@class RowSamples
---@field plain string[]
---@field edges string[]

---@param format Format
---@param row Row
---@param case Case
---@param samples RowSamples
local function add_row_samples(format, row, case, samples)
  local kinds, which = assert(format.kinds), names.constant(format, row.record.name)
  local event = initialiser(kinds, row.kind, sample_members(format, row, {}), case)
  table.insert(
    samples.plain,
    ("{{%s, %s, %s},\n&%s_changes},"):format(
      which,
      taken_in(format, row),
      event,
      names.snake(row.kind.name)
    )
  )
  for _, one in ipairs(row.equations) do
    local is_on_wire = (one.how == "wire" or one.how == "nonzero") and decides_alone(row, one)
    for _, edge in ipairs(is_on_wire and edges_of(row, one) or {}) do
      local values = sample_members(format, row, { [one.source] = edge.value })
      event = initialiser(kinds, row.kind, values, case)
      table.insert(
        samples.edges,
        ("{{%s, %s, %s}, NULL},"):format(which, taken_in(format, row, edge.fits), event)
      )
    end
  end
end

-- Emits a kind's combinations, each with the record that must take it.
---@param code Code
---@param format Format
---@param kind EventKind
---@param samples RowSamples Gains those of each of its rows.
local function emit_cases(code, format, kind, samples)
  local kinds, lines, is_sampled = assert(format.kinds), {}, {}
  for i, case in ipairs(assert(cases.of_kind(kinds, kind))) do
    local best = row_for(kind.rows, case)
    lines[i] = ("{%s, %s, %s},"):format(
      best and names.constant(format, best.record.name) or 0,
      taken_in(format, best),
      initialiser(kinds, kind, sample_members(format, best or kind.rows[1], {}), case)
    )
    for _, row in ipairs(kind.rows) do
      if not is_sampled[row] and cases.fits(row, case) then
        is_sampled[row] = true
        add_row_samples(format, row, case, samples)
      end
    end
  end
  code:paragraph(
    [[
    static const kind_case ${name}_cases[] = {
      ${cases}
    };

    START_TEST(each_${name}_reads_back_or_is_refused) {
      try_case(&${name}_cases[_i]);
    }
    END_TEST
  ]],
    { name = names.snake(kind.name), cases = table.concat(lines, "\n") }
  )
end

-- Emits where a kind's members lie, and another value for each.
---@param code Code
---@param format Format
---@param kind EventKind
local function emit_changes(code, format, kind)
  local kinds, other, slots = assert(format.kinds), {}, {}
  for i, m in ipairs(member.of_kind(kinds, kind)) do
    other[m] = sample_value(kinds, m, 101 + 3 * i)
    slots[i] = ("TML_SLOT(%s, %s)"):format(c.public(kinds, "event"), c.path(m))
  end
  code:paragraph(
    [[
    static const tml_slot ${name}_slots[] = {
      ${slots},
    };

    static const kind_changes ${name}_changes = {
      ${name}_slots, TML_COUNT(${name}_slots),
      ${other},
    };
  ]],
    {
      name = names.snake(kind.name),
      slots = table.concat(slots, ",\n"),
      other = initialiser(kinds, kind, other, {}),
    }
  )
end

---@param code Code
---@param kinds Kinds
local function emit_choice_check(code, kinds)
  code:add(
    ("static bool has_valid_choices(const %s *e) {\nswitch (e->kind) {"):format(
      c.public(kinds, "event")
    )
  )
  for _, kind in ipairs(kinds.kinds) do
    local tests = {}
    for _, m in ipairs(member.of_kind(kinds, kind)) do
      tests[#tests + 1] = m.choice
        and ("%s_label(e->%s) != NULL"):format(c.type(kinds, m), c.path(m))
    end
    code:add(
      ("case %s:\nreturn %s;"):format(
        c.constant(kinds, kind.name),
        #tests > 0 and table.concat(tests, " && ") or "true"
      )
    )
  end
  code:paragraph("}\nreturn false;\n}")
end

---@param kinds Kinds
---@return string
local function label_tests(kinds)
  local lines = {}
  for _, choice in ipairs({ c.kind_choice(kinds), table.unpack(kinds.choices) }) do
    local type = c.public(kinds, choice.name)
    for _, option in ipairs(choice.options) do
      table.insert(
        lines,
        ("ck_assert_str_eq(%s_label(%s), %s);"):format(
          type,
          c.option(kinds, choice, option),
          Code.string(option.label)
        )
      )
    end
    for _, number in ipairs({ 0, #choice.options + 1 }) do
      table.insert(lines, ("ck_assert(%s_label((%s)%d) == NULL);"):format(type, type, number))
    end
  end
  return table.concat(lines, "\n")
end

---@param format Format
---@return string
local function emit_tests(format)
  local kinds, holes, code = assert(format.kinds), c.holes(format), Code.file(format, PURPOSE)
  local copies, params, changes, additions, samples = {}, {}, {}, {}, { plain = {}, edges = {} }
  for _, m in ipairs(kinds.shared) do
    copies[#copies + 1] = m.is_given and ("lifted->%s = event->%s;"):format(c.path(m), c.path(m))
      or nil
  end
  for i, version in ipairs(format.read_versions) do
    params[i] = ("{.version = %d}"):format(version)
  end
  holes.copy_given, holes.versions = table.concat(copies, "\n"), table.concat(params, ", ")
  code:paragraph(program.BEFORE, holes)
  for i, kind in ipairs(kinds.kinds) do
    changes[i] = ("&%s_changes"):format(names.snake(kind.name))
    emit_changes(code, format, kind)
    if kind.has_rows then
      emit_cases(code, format, kind, samples)
      additions[#additions + 1] = Code.fill(
        "tcase_add_loop_test(tests, each_${name}_reads_back_or_is_refused, 0, TML_COUNT(${name}_cases));",
        { name = names.snake(kind.name) }
      )
    end
  end
  emit_choice_check(code, kinds)
  holes.samples = table.concat(arrays.concat(samples.plain, samples.edges), "\n")
  holes.row_count, holes.changes = tostring(#samples.plain), table.concat(changes, ", ")
  holes.additions, holes.labels = table.concat(additions, "\n"), label_tests(kinds)
  code:add(program.AFTER, holes)
  return code:text()
end

return emit_tests
