/* The tests of one record in one version. Check's loop index says which pair it is. */
#include "runtime/testing/harness.h"

#include "runtime/testing/expect.h"
#include "runtime/testing/heads.h"
#include "runtime/testing/items.h"
#include "runtime/testing/laws.h"
#include "runtime/testing/stored_traces.h"
#include "runtime/testing/variations.h"

#include <stdio.h>
#include <stdlib.h>

static const tml_format *tested_format;
static const tml_sample *tested_samples;
static tml_arena test_arena;

/* Where there are two byte orders, each version counts as two. */
static int order_count(void) {
  return tested_format->order.size ? 2 : 1;
}

static int version_count(void) {
  return order_count() * (tested_format->version_count ? (int)tested_format->version_count : 1);
}

static uint32_t version_of(int index) {
  index = index % version_count() / order_count();
  return tested_format->version_count ? tested_format->versions[index] : 0;
}

/* Leaves the order as it is if the record has only the other. */
static void choose_order(tml_trial *trial, int index) {
  tml_any params = trial->params;
  tml_set(&params, tested_format->order, (uint64_t)(index % order_count()));
  if (tml_holds_for(trial->layout->when, &params, &trial->record))
    trial->params = params;
  if (trial->layout->sets_order)
    tml_set(&trial->record, trial->layout->fields->slot, (uint64_t)(index % order_count()));
}

static const tml_sample *sample_of(int index) {
  return &tested_samples[index / version_count()];
}

static bool start_trial(tml_trial *trial, int index) {
  bool exists = tml_trial_start(trial, sample_of(index), version_of(index), &test_arena);
  if (exists)
    choose_order(trial, index);
  return exists;
}

static tml_status try_decoding(const tml_trial *trial, tml_bytes wire, tml_any *record) {
  void *exact = tml_exact_block(wire.size);
  tml_reader in = tml_reader_of(tml_bytes_of(memcpy(exact, wire.data, wire.size), wire.size));
  tml_status status = trial->type->decode(&in, &trial->params, record);
  free(exact);
  return status;
}

static tml_bytes start_fullest_trial(tml_trial *trial, int index) {
  return start_trial(trial, index) ? tml_make_fullest(trial) : tml_bytes_of(NULL, 0);
}

/* Of two copies and a cut third, the fast way takes the two, if it takes such records. */
static void expect_same_in_bulk(const tml_trial *trial, tml_bytes wire) {
  uint8_t *copies = tml_arena_alloc(&test_arena, 3, wire.size);
  for (size_t i = 0; i < 3; i++)
    memcpy(copies + i * wire.size, wire.data, wire.size);
  tml_any records[3];
  size_t sizes[3];
  tml_reader in = tml_reader_of(tml_bytes_of(copies, 3 * wire.size - 1));
  size_t count = trial->type->decode_many(&in, &trial->params, records, sizes, 3);
  TML_EXPECT(count == (tml_comes_in_runs(trial->type, &trial->record) ? 2 : 0) &&
                 tml_reader_ok(&in) && in.at == copies + count * wire.size,
             trial, "decode_many takes %zu records", count);
  for (size_t i = 0; i < count; i++)
    TML_EXPECT(sizes[i] == wire.size &&
                   tml_equal(trial->type, &trial->params,
                             (uint8_t *)records + i * trial->type->size, &trial->record),
               trial, "decode_many gets record %zu wrong", i);
}

START_TEST(round_trips_with_a_different_value_in_every_field) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i); /* Which asserts that it comes back the same. */
  if (wire.data && trial.type->decode_many)
    expect_same_in_bulk(&trial, wire);
}
END_TEST

START_TEST(round_trips_boundary_values_and_refuses_those_beyond) {
  tml_trial base;
  start_trial(&base, _i);
  tml_try_boundaries(&base);
}
END_TEST

START_TEST(round_trips_with_each_condition_true_and_false) {
  tml_trial base;
  start_trial(&base, _i);
  tml_try_conditions(&base);
}
END_TEST

static void try_damage(const tml_trial *trial, tml_bytes wire, size_t at, unsigned byte) {
  uint8_t *damaged = memcpy(tml_exact_block(wire.size), wire.data, wire.size);
  damaged[at] = (uint8_t)byte;
  tml_expect_laws(trial, tml_bytes_of(damaged, wire.size), "a byte");
  free(damaged);
}

/* Sets each bit of the first bytes, where a length may lie, and gives it all the bytes it asks for.
 */
static void try_greater_lengths(const tml_trial *trial, tml_bytes wire) {
  size_t size = wire.size + TML_TRIAL_MAX_LENGTH;
  uint8_t *run = memset(tml_arena_alloc(&test_arena, size, 1), 0, size);
  for (size_t bit = 0; bit < 8 * wire.size && bit < 64; bit++) {
    tml_any record;
    memcpy(run, wire.data, wire.size);
    run[bit / 8] |= (uint8_t)(1U << bit % 8);
    if (try_decoding(trial, tml_bytes_of(run, wire.size + 512), &record) == TML_TRUNCATED)
      tml_expect_same_bytes_again(trial, tml_bytes_of(run, size));
  }
}

/* An unknown record with a high tag may have a wider length than one with a low tag. */
START_TEST(refuses_or_keeps_what_a_greater_length_takes_in) {
  tml_trial trial;
  try_greater_lengths(&trial, start_fullest_trial(&trial, _i));
  if (tml_trial_is_of_unknown(&trial))
    try_greater_lengths(&trial, tml_make_greatest(&trial));
}
END_TEST

START_TEST(is_told_by_all_its_constant_bits_and_no_unused_one) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  tml_try_head_bits(&trial, wire, tested_format->order);
}
END_TEST

/* Damage is refused, or else it is data, and then nothing of it may be lost. */
START_TEST(refuses_or_keeps_each_damaged_byte) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (size_t at = 0; at < wire.size && at < 1024; at++) {
    for (unsigned bit = 1; bit <= 0x80; bit <<= at < 32 ? 1 : 7)
      try_damage(&trial, wire, at, wire.data[at] ^ bit);
    try_damage(&trial, wire, at, 0);
    try_damage(&trial, wire, at, UINT8_MAX);
  }
}
END_TEST

/* Tags lie in a record's first bytes, so those take every value. */
START_TEST(refuses_or_keeps_unknown_tags) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (size_t at = 0; at < wire.size && at < 8; at++)
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
      try_damage(&trial, wire, at, byte);
  tml_writer out = tml_writer_of(NULL, 0);
  trial.record.which = (uint32_t)trial.type->layout_count;
  ck_assert_int_eq(trial.type->encode(&out, &trial.params, &trial.record), TML_INVALID);
}
END_TEST

static void try_decoded_list(const tml_trial *trial, tml_any record, const tml_field *field) {
  tml_list list = tml_get_list(&record, field->slot), rest = list;
  tml_any item;
  for (size_t i = 0; i <= list.count; i++)
    ck_assert(field->item->next(&rest, &trial->params, &item) == (i < list.count));
  ck_assert(!rest.count && !rest.wire.size);
  if (!list.wire.size)
    return;
  list.wire.size--;
  tml_set_list(&record, field->slot, list);
  tml_writer out = tml_writer_of(tml_arena_alloc(&test_arena, 1 << 17, 1), 1 << 17);
  ck_assert_int_ne(trial->type->encode(&out, &trial->params, &record), TML_OK);
}

START_TEST(has_lists_that_end_and_are_not_encoded_once_cut) {
  tml_trial trial;
  tml_any record;
  tml_reader in = tml_reader_of(start_fullest_trial(&trial, _i));
  if (!tml_left(&in))
    return;
  ck_assert_int_eq(trial.type->decode(&in, &trial.params, &record), TML_OK);
  for (size_t i = 0; i < trial.layout->field_count; i++)
    if (trial.layout->fields[i].item)
      try_decoded_list(&trial, record, &trial.layout->fields[i]);
}
END_TEST

START_TEST(refuses_a_faulty_item_and_one_after_the_last) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (size_t i = 0; i < trial.layout->field_count && wire.size; i++) {
    if (trial.layout->fields[i].item) {
      tml_try_faulty_item(&trial, wire, &trial.layout->fields[i]);
      tml_try_early_end(&trial, &trial.layout->fields[i]);
    }
  }
}
END_TEST

START_TEST(is_truncated_when_cut_at_any_byte) {
  tml_trial trial;
  tml_any record;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (size_t size = 0; size < wire.size; size++) {
    tml_status status = try_decoding(&trial, tml_bytes_of(wire.data, size), &record);
    TML_EXPECT(sample_of(_i)->is_open_ended ? status != TML_TRUNCATED : status == TML_TRUNCATED,
               &trial, "%zu of its %zu bytes give status %d", size, wire.size, (int)status);
    tml_expect_laws(&trial, tml_bytes_of(wire.data, size), "its size");
  }
}
END_TEST

START_TEST(writes_nothing_into_a_buffer_that_is_too_small) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (size_t capacity = 0; capacity < wire.size; capacity++) {
    uint8_t *room = memset(tml_exact_block(capacity + 1), 0xa5, capacity + 1);
    tml_writer out = tml_writer_of(capacity ? room : NULL, capacity);
    tml_status status = trial.type->encode(&out, &trial.params, &trial.record);
    bool is_overrun = room[capacity] != 0xa5;
    free(room);
    TML_EXPECT(!is_overrun, &trial, "it writes past the end of %zu bytes", capacity);
    TML_EXPECT(status == TML_FULL && out.size == 0, &trial,
               "room for %zu of %zu bytes gives status %d", capacity, wire.size, (int)status);
  }
}
END_TEST

/* A writer that holds earlier records, and the fault of one, takes the next all the same. */
START_TEST(is_appended_to_what_a_writer_holds) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  if (!wire.size)
    return;
  tml_writer out = tml_writer_of(tml_arena_alloc(&test_arena, 3, wire.size), 3 * wire.size - 1);
  out.fault.status = TML_FULL;
  for (int i = 0; i < 3; i++)
    ck_assert_int_eq(trial.type->encode(&out, &trial.params, &trial.record),
                     i < 2 ? TML_OK : TML_FULL);
  ck_assert_uint_eq(out.size, 2 * wire.size);
  ck_assert_mem_eq(out.data + wire.size, wire.data, wire.size);
}
END_TEST

static void expect_encoding(const tml_trial *trial, tml_bytes wire, const char *despite) {
  tml_writer out = tml_writer_of(tml_arena_alloc(&test_arena, wire.size, 1), wire.size);
  TML_EXPECT(trial->type->encode(&out, &trial->params, &trial->record) == TML_OK &&
                 tml_bytes_equal(tml_written(&out), wire),
             trial, "%s changes its bytes", despite);
}

START_TEST(ignores_a_kept_spelling_that_is_not_its_own) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  if (wire.size < 2)
    return;
  tml_any other;
  tml_bytes stale = tml_bytes_of(wire.data, wire.size - 1);
  tml_reader in = tml_reader_of(stale);
  if (sample_of(_i)->is_open_ended && trial.type->decode(&in, &trial.params, &other) == TML_OK &&
      tml_equal(trial.type, &trial.params, &other, &trial.record))
    return; /* It has lost only padding, so that is a spelling of its own. */
  tml_set_bytes(&trial.record, trial.type->verbatim, stale);
  expect_encoding(&trial, wire, "a stale `verbatim`");
}
END_TEST

START_TEST(has_its_own_byte_order_whatever_came_before) {
  tml_trial trial;
  tml_any decoded;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  tml_any own = trial.params;
  tml_set(&trial.params, tested_format->order, !tml_get(&own, tested_format->order));
  expect_encoding(&trial, wire, "the order of earlier records");
  tml_reader in = tml_reader_of(wire);
  ck_assert_int_eq(trial.type->decode(&in, &trial.params, &decoded), TML_OK);
  ck_assert(tml_equal(trial.type, &own, &decoded, &trial.record));
}
END_TEST

static void expect_rejection(tml_trial *lacking, tml_bytes wire, const char *varied) {
  tml_any record;
  tml_expect_refusal(lacking, varied);
  TML_EXPECT(try_decoding(lacking, wire, &record) != TML_OK ||
                 record.which != lacking->record.which,
             lacking, "it decodes, though %s rules it out", varied);
}

START_TEST(is_rejected_by_the_versions_that_lack_it) {
  tml_trial trial, lacking;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (int index = _i - _i % version_count(), left = version_count(); wire.data && left--;
       index++) {
    if (start_trial(&lacking, index))
      continue;
    lacking = trial;
    lacking.params.which = version_of(index);
    expect_rejection(&lacking, wire, "the version");
  }
}
END_TEST

START_TEST(is_rejected_under_params_that_lack_it) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (const tml_condition *when = trial.layout->when; when && wire.data; when = when->outer) {
    const uint64_t others[] = {0, 1, when->values[0]};
    for (size_t i = 0; i < TML_COUNT(others) && when->slot.offset != 0; i++) {
      tml_trial lacking = trial;
      tml_set(&lacking.params, when->slot, others[i]);
      if (!tml_holds_for(when, &lacking.params, &lacking.record))
        expect_rejection(&lacking, wire, "a param");
    }
  }
}
END_TEST

START_TEST(header_round_trips_and_is_truncated_when_cut) {
  uint8_t bytes[512];
  uint32_t version = 0;
  tml_writer out = tml_writer_of(bytes, sizeof bytes);
  ck_assert_int_eq(tml_header_encode(tested_format, &out, version_of(_i)), TML_OK);
  for (size_t size = 0; size <= out.size; size++) {
    tml_reader in = tml_reader_of(tml_bytes_of(bytes, size));
    ck_assert_int_eq(tml_header_decode(tested_format, &in, &version),
                     size < out.size ? TML_TRUNCATED : TML_OK);
  }
  ck_assert_uint_eq(version, tested_format->header.version_size ? version_of(_i) : 0);
}
END_TEST

static void free_test_arena(void) {
  tml_arena_free(&test_arena);
}

/* Adds only the tests that have something to try: a record is run in the versions that have it. */
static void add_tests_of_sample(TCase *tests, int index, bool is_first_of_frame) {
  tml_trial trial;
  bool has_conditions = false, has_values = false, has_lists = false, has_tail = false,
       is_lacking = false;
  for (int i = index; i < index + version_count(); i++)
    is_lacking |= !start_trial(&trial, i);
  const tml_layout *layout = tml_layout_of(sample_of(index)->type, sample_of(index)->record);
  for (size_t i = 0; i < layout->field_count; i++) {
    has_conditions |= layout->fields[i].when != NULL;
    has_tail |= layout->fields[i].kind == TML_FIELD_TAIL;
    has_lists |= layout->fields[i].item != NULL;
    has_values |= layout->fields[i].kind <= TML_FIELD_TAIL;
  }
  for (int i = index; i < index + version_count(); i++) {
    if (!start_trial(&trial, i))
      continue;
    tcase_add_loop_test(tests, round_trips_with_a_different_value_in_every_field, i, i + 1);
    tcase_add_loop_test(tests, is_truncated_when_cut_at_any_byte, i, i + 1);
    tcase_add_loop_test(tests, writes_nothing_into_a_buffer_that_is_too_small, i, i + 1);
    tcase_add_loop_test(tests, is_appended_to_what_a_writer_holds, i, i + 1);
    tcase_add_loop_test(tests, refuses_or_keeps_each_damaged_byte, i, i + 1);
    tcase_add_loop_test(tests, ignores_a_kept_spelling_that_is_not_its_own, i, i + 1);
    if (layout->sets_order)
      tcase_add_loop_test(tests, has_its_own_byte_order_whatever_came_before, i, i + 1);
    if (sample_of(index)->head_word_count)
      tcase_add_loop_test(tests, is_told_by_all_its_constant_bits_and_no_unused_one, i, i + 1);
    if (layout->when)
      tcase_add_loop_test(tests, is_rejected_under_params_that_lack_it, i, i + 1);
    if (has_tail)
      tcase_add_loop_test(tests, refuses_or_keeps_what_a_greater_length_takes_in, i, i + 1);
    if (is_first_of_frame)
      tcase_add_loop_test(tests, refuses_or_keeps_unknown_tags, i, i + 1);
    if (has_values)
      tcase_add_loop_test(tests, round_trips_boundary_values_and_refuses_those_beyond, i, i + 1);
    if (has_lists) {
      tcase_add_loop_test(tests, has_lists_that_end_and_are_not_encoded_once_cut, i, i + 1);
      tcase_add_loop_test(tests, refuses_a_faulty_item_and_one_after_the_last, i, i + 1);
    }
    if (has_conditions || has_lists)
      tcase_add_loop_test(tests, round_trips_with_each_condition_true_and_false, i, i + 1);
    if (is_lacking)
      tcase_add_loop_test(tests, is_rejected_by_the_versions_that_lack_it, i, i + 1);
  }
}

void tml_add_sample_tests(Suite *suite, const tml_format *format, const tml_sample *samples,
                          size_t count) {
  tested_format = format;
  tested_samples = samples;
  for (size_t i = 0; i < count; i++) {
    TCase *tests = tcase_create(tml_layout_of(samples[i].type, samples[i].record)->name);
    tcase_add_checked_fixture(tests, NULL, free_test_arena);
    tcase_set_timeout(tests, 300);
    bool is_first = i == 0 || samples[i - 1].type != samples[i].type;
    add_tests_of_sample(tests, (int)i * version_count(),
                        is_first && samples[i].type->shape == TML_SHAPE_FRAME);
    suite_add_tcase(suite, tests);
  }
  free_test_arena();
  if (tml_header_size(&format->header)) {
    TCase *tests = tcase_create("file header");
    tcase_add_loop_test(tests, header_round_trips_and_is_truncated_when_cut, 0, version_count());
    suite_add_tcase(suite, tests);
  }
}

/* Thousands of small tests take less time than their forks would. CK_FORK=yes still asks for those.
 */
int tml_run_suite(Suite *suite) {
  SRunner *runner = srunner_create(suite);
  if (!getenv("CK_FORK"))
    srunner_set_fork_status(runner, CK_NOFORK);
  srunner_run_all(runner, CK_ENV);
  int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int tml_test_main(Suite *suite, const tml_format *format, int argc, char **argv) {
  bool records = argc > 1 && strcmp(argv[1], "--record") == 0;
  int first = records ? 2 : 1, code = records && argc == first ? 2 : 0;
  for (int i = first; i < argc; i++)
    code = argv[i][0] == '-' ? 2 : code;
  if (code)
    fprintf(stderr,
            "usage: %s [[--record] FOLDER...]\n\n"
            "Tests the codec. Each trace in a FOLDER must also round-trip, and give the text of\n"
            "the file TRACE.dump beside it. --record writes those files.\n",
            argv[0]);
  for (int i = first; i < argc && !code; i++)
    code = tml_add_stored_trace_tests(suite, format, argv[i], records) ? 0 : EXIT_FAILURE;
  if (code)
    srunner_free(srunner_create(suite));
  else
    code = tml_run_suite(suite);
  tml_forget_stored_traces();
  return code;
}

/* The first two bytes choose a sample, for its type and its params, and a version. */
int tml_fuzz(const tml_format *format, const tml_sample *samples, size_t count, tml_bytes input) {
  if (input.size < 2)
    return 0;
  tested_format = format;
  tml_trial trial;
  tml_trial_start(&trial, &samples[input.data[0] % count], version_of(input.data[1]), &test_arena);
  choose_order(&trial, input.data[1]);
  for (size_t i = 0; i < trial.layout->field_count && input.data[1] >= 0x80; i++)
    tml_trial_arrange(&trial, trial.layout->fields[i].when, true);
  tml_require_laws(trial.type, &trial.params, tml_bytes_of(input.data + 2, input.size - 2));
  free_test_arena();
  return 0;
}
