-- Emits the Check tests of a format's events. Each lowers an event, and expects to lift the same.
local Code = require("gen.emit.code")
local c = require("gen.kinds.c")
local cases = require("gen.kinds.cases")
local member = require("gen.kinds.member")
local names = require("gen.names")
local scalars = require("gen.scalars")

local PURPOSE = "Check tests. In each version, events are lowered, encoded, decoded and lifted: a "
  .. "sample of each row, that sample with each member changed, and every combination of each "
  .. "kind's choices. Each must read back the same, or be refused."

-- Fills any wire field's length, if that is fixed or limited.
---@param m Member
---@param n integer
---@param f Field?
---@return string
local function sample_text(m, n, f)
  local text = ("%d %s"):format(n, m.name)
  if f and f.kind == "bytes" then
    local max, is_fixed = scalars.max_length(f), f.length and f.length.how == "fixed"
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
  local max = f and f.scalar and scalars.max(f) or -1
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
---@return table<Member, string>
local function sample_members(format, row)
  local kinds, values, of_source, count = assert(format.kinds), {}, {}, 0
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

-- Emits a kind's combinations, each with the record that must take it, and its members' slots.
---@param code Code
---@param format Format
---@param kind EventKind
---@param samples string[] Gains a sample of each of its rows.
local function emit_kind(code, format, kind, samples)
  local kinds, all = assert(format.kinds), assert(cases.of_kind(format.kinds, kind))
  local holes, other, slots, lines, is_sampled = c.holes(format), {}, {}, {}, {}
  holes.name = names.snake(kind.name)
  for _, case in ipairs(all) do
    local best = row_for(kind.rows, case)
    local event = initialiser(kinds, kind, sample_members(format, best or kind.rows[1]), case)
    table.insert(
      lines,
      ("{%s, %s},"):format(best and names.constant(format, best.record.name) or 0, event)
    )
    for _, row in ipairs(kind.rows) do
      if not is_sampled[row] and cases.fits(row, case) then
        is_sampled[row] = true
        event = initialiser(kinds, kind, sample_members(format, row), case)
        table.insert(
          samples,
          ("{{%s, %s},\n&%s_changes},"):format(
            names.constant(format, row.record.name),
            event,
            holes.name
          )
        )
      end
    end
  end
  for i, m in ipairs(member.of_kind(kinds, kind)) do
    other[m] = sample_value(kinds, m, 101 + 3 * i)
    slots[i] = ("TML_SLOT(%s, %s)"):format(holes.event, c.path(m))
  end
  holes.cases, holes.slots = table.concat(lines, "\n"), table.concat(slots, ",\n")
  holes.other = initialiser(kinds, kind, other, {})
  code:paragraph(
    [[
    static const kind_case ${name}_cases[] = {
      ${cases}
    };

    static const tml_slot ${name}_slots[] = {
      ${slots},
    };

    static const kind_changes ${name}_changes = {
      ${name}_slots, TML_COUNT(${name}_slots),
      ${other},
    };

    START_TEST(each_${name}_reads_back_or_is_refused) {
      try_case(&${name}_cases[_i]);
    }
    END_TEST
  ]],
    holes
  )
end

local PRELUDE = [[
  #include "${format}_events.h"

  #include "runtime/testing/harness.h"

  /* Two of these share a pc, and nothing else. */
  static const tml_call kind_test_calls[] = {
    {0x10, TML_STRING("inner"), TML_STRING("one.c"), 1},
    {0x10, TML_STRING("inlined"), TML_STRING("two.c"), 2},
    {0x20, TML_STRING("outer"), TML_STRING("three.c"), 3},
    {0x30, TML_STRING("main"), TML_STRING("four.c"), 4},
  };

  static const uint32_t kind_test_versions[] = {${versions}};

  typedef struct kind_case {
    uint32_t which; /* The best record for it, or 0 if it must be refused. */
    ${event} event;
  } kind_case;

  /* Where a kind's members lie, and another value for each. */
  typedef struct kind_changes {
    const tml_slot *slots;
    size_t count;
    ${event} other;
  } kind_changes;

  /* Gives the record that an event lowers to, having seen it read back the same; or 0. */
  static uint32_t try_event(const ${event} *event, const ${params} *params) {
    ${lowered} lowered;
    tml_fault fault;
    if (${lower}(event, params, &lowered, &fault) != TML_OK) {
      ck_assert(fault.status == TML_INVALID && fault.cause != NULL);
      return 0;
    }
    tml_string strings[TML_COUNT(lowered.references) + 1] = {TML_STRING("")};
    tml_calls stacks[TML_COUNT(strings)] = {{kind_test_calls, 0, 0}};
    tml_entries entries = {strings, stacks, TML_COUNT(strings), TML_COUNT(stacks)};
    for (uint32_t id = 1; id <= lowered.reference_count; id++) {
      const tml_reference *reference = &lowered.references[id - 1];
      if (reference->string)
        strings[id] = (tml_string){reference->string->text, id};
      else
        stacks[id] = (tml_calls){reference->stack->frames, reference->stack->count, id};
      tml_set(&lowered, reference->slot, id);
    }

    /* An encoder may refuse a length, or the zero in a field that the writer supplies. */
    static uint8_t buffer[1 << 17];
    tml_writer out = tml_writer_of(buffer, sizeof buffer);
    ${record} record = lowered.record;
    if (${record}_encode(&out, params, &lowered.record) == TML_OK) {
      tml_reader in = tml_reader_of(tml_written(&out));
      ck_assert_int_eq(${record}_decode(&in, params, &record), TML_OK);
    }

    ${event} lifted;
    memset(&lifted, 0xa5, sizeof lifted);
    ${copy_given}
    ck_assert_int_eq(${lift}(&record, &lowered.facts, &entries, &lifted, &fault), TML_OK);
    ck_assert_msg(${event}_equal(event, &lifted), "it reads back changed from %s",
      tml_layout_of(&${record}_type, &record)->name);
    ck_assert_uint_eq(lifted.origin, record.which);
    return record.which;
  }

  static bool version_has(const ${params} *params, uint32_t which) {
    return tml_holds_for(${record}_type.layouts[which].when, params, NULL);
  }

  static void try_case(const kind_case *test) {
    for (size_t i = 0; i < TML_COUNT(kind_test_versions); i++) {
      ${params} params = {.version = kind_test_versions[i]};
      uint32_t which = try_event(&test->event, &params);
      if (test->which == 0 || version_has(&params, test->which))
        ck_assert_uint_eq(which, test->which);
      else
        ck_assert_uint_ne(which, test->which);
    }
  }
]]

local ROW_TESTS = [[
  static const struct {
    kind_case sample;
    const kind_changes *changes;
  } row_samples[] = {
    ${samples}
  };

  START_TEST(each_row_takes_an_event_of_its_origin) {
    kind_case test = row_samples[_i].sample;
    test.event.origin = test.which;
    try_case(&test);
  }
  END_TEST

  START_TEST(no_row_drops_a_member) {
    const kind_changes *changes = row_samples[_i].changes;
    for (size_t i = 0; i < changes->count; i++) {
      ${event} event = row_samples[_i].sample.event;
      tml_slot slot = changes->slots[i];
      event.origin = row_samples[_i].sample.which;
      memcpy((char *)&event + slot.offset, (const char *)&changes->other + slot.offset, slot.size);
      for (size_t j = 0; j < TML_COUNT(kind_test_versions); j++)
        try_event(&event, &(${params}){.version = kind_test_versions[j]});
    }
  }
  END_TEST

  static void add_kind_tests(Suite *suite) {
    TCase *tests = tcase_create("kinds");
    tcase_add_loop_test(tests, each_row_takes_an_event_of_its_origin, 0, TML_COUNT(row_samples));
    tcase_add_loop_test(tests, no_row_drops_a_member, 0, TML_COUNT(row_samples));
    ${additions}
    suite_add_tcase(suite, tests);
  }

  #ifndef TML_NO_MAIN
  int main(void) {
    Suite *suite = suite_create("${format} events");
    add_kind_tests(suite);
    return tml_run_suite(suite);
  }
  #endif
]]

---@param format Format
---@return string
local function emit_tests(format)
  local kinds, holes, code = assert(format.kinds), c.holes(format), Code.file(format, PURPOSE)
  local copies, samples, additions = {}, {}, {}
  for _, m in ipairs(kinds.shared) do
    copies[#copies + 1] = m.is_given and ("lifted.%s = event->%s;"):format(c.path(m), c.path(m))
      or nil
  end
  holes.copy_given = table.concat(copies, "\n")
  holes.versions = #format.versions > 0 and table.concat(format.versions, ", ") or "0"
  code:paragraph(PRELUDE, holes)
  for _, kind in ipairs(kinds.kinds) do
    if kind.has_rows then
      emit_kind(code, format, kind, samples)
      additions[#additions + 1] = Code.fill(
        "tcase_add_loop_test(tests, each_${name}_reads_back_or_is_refused, 0, TML_COUNT(${name}_cases));",
        { name = names.snake(kind.name) }
      )
    end
  end
  holes.samples, holes.additions = table.concat(samples, "\n"), table.concat(additions, "\n")
  code:add(ROW_TESTS, holes)
  return code:text()
end

return emit_tests
