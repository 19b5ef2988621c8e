-- The C of a format's event tests that is the same for every spec: what goes before the cases that
-- gen/kinds/emit_tests.lua makes, and what goes after them.
local program = {}

program.BEFORE = [[
  #include "${format}_events.h"

  #include "runtime/testing/harness.h"

  /* Two of these share a pc, and nothing else. */
  static const tml_call kind_test_calls[] = {
    {0x10, TML_STRING("inner"), TML_STRING("one.c"), 1},
    {0x10, TML_STRING("inlined"), TML_STRING("two.c"), 2},
    {0x20, TML_STRING("outer"), TML_STRING("three.c"), 3},
    {0x30, TML_STRING("main"), TML_STRING("four.c"), 4},
  };

  static const ${params} kind_test_params[] = {${versions}};

  typedef struct kind_case {
    uint32_t which; /* The record that is meant, or 0 if the event must be refused. */
    const char *taken; /* By version: y if that record must take it, n if it must not, ? if it may. */
    ${event} event;
  } kind_case;

  /* Where a kind's members lie, and another value for each. */
  typedef struct kind_changes {
    const tml_slot *slots;
    size_t count;
    ${event} other;
  } kind_changes;

  /* An event as a record, with table entries for its ids. */
  typedef struct kind_trial {
    ${lowered} lowered;
    tml_string strings[TML_COUNT(((${lowered} *)0)->references) + 1];
    tml_calls stacks[TML_COUNT(((${lowered} *)0)->references) + 1];
    uint8_t wire[1 << 17];
  } kind_trial;

  /* What the output held before must not show through. */
  static bool lower_event(kind_trial *trial, const ${event} *event, const ${params} *params) {
    ${lowered} *lowered = &trial->lowered, again;
    tml_fault fault = {TML_OK, NULL, NULL, NULL, 0};
    memset(lowered, 0xa5, sizeof *lowered);
    memset(&again, 0, sizeof again);
    if (${lower}(event, params, lowered, &fault) != TML_OK) {
      ck_assert(fault.status == TML_INVALID && fault.cause != NULL);
      return false;
    }
    ck_assert_int_eq(${lower}(event, params, &again, &fault), TML_OK);
    ck_assert(tml_equal(&${record}_type, params, &lowered->record, &again.record));
    ck_assert_mem_eq(&lowered->facts, &again.facts, sizeof again.facts);
    ck_assert(!lowered->record.verbatim.size && !lowered->record.verbatim.data);

    memset(trial->strings, 0, sizeof trial->strings);
    memset(trial->stacks, 0, sizeof trial->stacks);
    trial->stacks[0].frames = kind_test_calls; /* Only its count says that it is empty. */
    for (uint32_t id = 1; id <= lowered->reference_count; id++) {
      const tml_reference *reference = &lowered->references[id - 1];
      if (reference->string)
        trial->strings[id] = (tml_string){reference->string->text, id};
      else
        trial->stacks[id] = (tml_calls){reference->stack->frames, reference->stack->count, id};
      tml_set(lowered, reference->slot, id);
    }
    return true;
  }

  /* False if the encoder refuses a length, or the zero in a field that the writer supplies. */
  static bool pass_through_bytes(kind_trial *trial, const ${params} *params) {
    tml_writer out = tml_writer_of(trial->wire, sizeof trial->wire);
    if (${record}_encode(&out, params, &trial->lowered.record) != TML_OK)
      return false;
    tml_reader in = tml_reader_of(tml_written(&out));
    ck_assert_int_eq(${record}_decode(&in, params, &trial->lowered.record), TML_OK);
    return true;
  }

  /* `event` gives the time and the context. */
  static bool lift_record(const kind_trial *trial, const ${event} *event, ${event} *lifted) {
    tml_entries entries = {trial->strings, trial->stacks, TML_COUNT(trial->strings), TML_COUNT(trial->stacks)};
    tml_fault fault = {TML_INVALID, NULL, NULL, NULL, 0};
    memset(lifted, 0xa5, sizeof *lifted);
    ${copy_given}
    return ${lift}(&trial->lowered.record, &trial->lowered.facts, &entries, lifted, &fault) == TML_OK;
  }

  /* Gives the record that an event lowers to, having seen it read back the same; or 0. */
  static uint32_t try_event(const ${event} *event, const ${params} *params) {
    static kind_trial trial;
    ${event} lifted;
    if (!lower_event(&trial, event, params))
      return 0;
    pass_through_bytes(&trial, params);
    ck_assert(lift_record(&trial, event, &lifted));
    ck_assert_msg(${event}_equal(event, &lifted), "it reads back changed from %s",
      tml_layout_of(&${record}_type, &trial.lowered.record)->name);
    ck_assert_uint_eq(lifted.origin, trial.lowered.record.which);
    return lifted.origin;
  }

  static void try_case(const kind_case *test) {
    for (size_t i = 0; i < TML_COUNT(kind_test_params); i++) {
      uint32_t which = try_event(&test->event, &kind_test_params[i]);
      if (test->taken[i] == 'y')
        ck_assert_uint_eq(which, test->which);
      else if (test->taken[i] == 'n')
        ck_assert_uint_ne(which, test->which);
    }
  }

  static ${event} with_member(${event} event, tml_slot slot, const ${event} *from) {
    memcpy((char *)&event + slot.offset, (const char *)from + slot.offset, slot.size);
    return event;
  }
]]

program.AFTER = [[
  /* Each row's sample, and then that sample with a member at a limit or just beyond it. */
  static const struct {
    kind_case sample;
    const kind_changes *changes; /* NULL for those at a limit. */
  } row_samples[] = {
    ${samples}
  };

  static const kind_changes *const changes_of_kinds[] = {${changes}};

  static ${event} row_sample(int index) {
    ${event} event = row_samples[index].sample.event;
    event.origin = row_samples[index].sample.which;
    return event;
  }

  START_TEST(each_row_takes_an_event_of_its_origin_up_to_its_limits) {
    kind_case test = row_samples[_i].sample;
    test.event = row_sample(_i);
    try_case(&test);
    memset(&test.event.kind, 0, sizeof test.event.kind);
    ck_assert_uint_eq(try_event(&test.event, &kind_test_params[TML_COUNT(kind_test_params) - 1]), 0);
  }
  END_TEST

  /* Gives each attribute in turn a value of the other type. */
  static void try_mistyped_attributes(const ${event} *sample, tml_slot slot) {
    static const tml_value number = TML_NUMBER_VALUE(7), text = TML_TEXT_VALUE("seven");
    for (size_t i = 0; i < TML_MAX_ATTRIBUTES; i++) {
      ${event} event = *sample;
      tml_attribute *attribute = (tml_attribute *)(void *)((char *)&event + slot.offset) + i;
      if (!attribute->name)
        return;
      attribute->value = attribute->value.type == TML_VALUE_NUMBER ? text : number;
      for (size_t j = 0; j < TML_COUNT(kind_test_params); j++)
        try_event(&event, &kind_test_params[j]);
    }
  }

  START_TEST(no_row_drops_a_member) {
    static const ${event} empty;
    const kind_changes *changes = row_samples[_i].changes;
    const ${event} sample = row_sample(_i);
    for (size_t i = 0; i < 2 * changes->count; i++) {
      ${event} event = with_member(sample, changes->slots[i / 2], i % 2 ? &empty : &changes->other);
      /* Attributes may be optional, and then read back as zeros. */
      bool is_excused = i % 2 && changes->slots[i / 2].size == sizeof(tml_attribute[TML_MAX_ATTRIBUTES]);
      if (is_excused)
        try_mistyped_attributes(&sample, changes->slots[i / 2]);
      for (size_t j = 0; j < TML_COUNT(kind_test_params) && !is_excused; j++)
        try_event(&event, &kind_test_params[j]);
    }
  }
  END_TEST

  /* In a version that lacks one of its fields, a record lifts to an event that this version can say. */
  START_TEST(each_row_serves_every_version_of_its_record) {
    static kind_trial trial;
    ${event} event = row_sample(_i), lifted;
    const char *taken = row_samples[_i].sample.taken, *full = strchr(taken, 'y');
    for (size_t i = 0; full && taken[i]; i++) {
      ck_assert(lower_event(&trial, &event, &kind_test_params[full - taken]));
      if (taken[i] != 'n' && pass_through_bytes(&trial, &kind_test_params[i]) && lift_record(&trial, &event, &lifted))
        ck_assert_uint_eq(try_event(&lifted, &kind_test_params[i]), event.origin);
    }
  }
  END_TEST

  /* Whatever lifts has a kind, and a valid option for each choice. */
  START_TEST(a_record_with_any_value_of_an_enum_lifts_or_is_refused) {
    static kind_trial trial;
    ${event} event = row_sample(_i), lifted;
    const char *taken = row_samples[_i].sample.taken, *full = strchr(taken, 'y');
    const tml_layout *layout = &${record}_type.layouts[event.origin];
    for (const tml_field *field = layout->fields; full && field < layout->fields + layout->field_count; field++) {
      const tml_named_value *named = field->kind == TML_FIELD_UNSIGNED ? field->names : NULL;
      for (; named; named = named->name ? named + 1 : NULL) {
        ck_assert(lower_event(&trial, &event, &kind_test_params[full - taken]));
        tml_set(&trial.lowered.record, field->slot, named->name ? named->value : field->max);
        if (lift_record(&trial, &event, &lifted))
          ck_assert(has_valid_choices(&lifted));
      }
    }
    trial.lowered.record.which = 0;
    ck_assert(!lift_record(&trial, &event, &lifted));
  }
  END_TEST

  START_TEST(events_differ_if_any_member_does) {
    const kind_changes *changes = changes_of_kinds[_i];
    ${event} empty;
    memset(&empty, 0, sizeof empty);
    ck_assert(${event}_equal(&empty, &empty));
    ck_assert(!${event}_equal(&empty, &(${event}){.kind = changes->other.kind}));
    empty.kind = changes->other.kind;
    ck_assert(${event}_equal(&empty, &empty));
    for (size_t i = 0; i < changes->count; i++) {
      ${event} changed = with_member(empty, changes->slots[i], &changes->other);
      ck_assert(!${event}_equal(&empty, &changed) && !${event}_equal(&changed, &empty));
    }
  }
  END_TEST

  START_TEST(each_option_has_its_label) {
    ${labels}
  }
  END_TEST

  static void add_kind_tests(Suite *suite) {
    TCase *tests = tcase_create("kinds");
    tcase_add_loop_test(tests, each_row_takes_an_event_of_its_origin_up_to_its_limits, 0, TML_COUNT(row_samples));
    tcase_add_loop_test(tests, no_row_drops_a_member, 0, ${row_count});
    tcase_add_loop_test(tests, each_row_serves_every_version_of_its_record, 0, ${row_count});
    tcase_add_loop_test(tests, a_record_with_any_value_of_an_enum_lifts_or_is_refused, 0, ${row_count});
    tcase_add_loop_test(tests, events_differ_if_any_member_does, 0, TML_COUNT(changes_of_kinds));
    tcase_add_test(tests, each_option_has_its_label);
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

return program
