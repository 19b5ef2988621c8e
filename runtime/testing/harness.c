/* The tests of one record in one version. Check's loop index says which pair it is. */
#include "runtime/testing/harness.h"

#include "runtime/file.h"
#include "runtime/testing/trial.h"

#include <inttypes.h>
#include <stdlib.h>

static const tml_format *tested_format;
static const tml_sample *tested_samples;
static tml_arena test_arena;

/* Check's own assertions each cost a write, and the loops here make millions of them. */
#define EXPECT(condition, trial, what, ...)                                                        \
  do {                                                                                             \
    if (!(condition))                                                                              \
      ck_abort_msg("%s, version %" PRIu32 ": " what, (trial)->layout->name, (trial)->params.which, \
                   __VA_ARGS__);                                                                   \
  } while (0)

static int version_count(void) {
  return tested_format->version_count ? (int)tested_format->version_count : 1;
}

static uint32_t version_of(int index) {
  return tested_format->version_count ? tested_format->versions[index % version_count()] : 0;
}

static const tml_sample *sample_of(int index) {
  return &tested_samples[index / version_count()];
}

static bool start_trial(tml_trial *trial, int index) {
  return tml_trial_start(trial, sample_of(index)->type, sample_of(index)->record, version_of(index),
                         &test_arena);
}

static bool is_unknown_record(const tml_trial *trial) {
  return trial->type->shape == TML_SHAPE_FRAME && trial->record.which == 0;
}

/* Decodes from a block of exactly this size, so that a sanitizer sees any read past its end. */
static tml_status try_decoding(const tml_trial *trial, tml_bytes wire, tml_any *record) {
  void *exact = malloc(wire.size ? wire.size : 1);
  if (!exact)
    abort();
  tml_reader in = tml_reader_of(tml_bytes_of(memcpy(exact, wire.data, wire.size), wire.size));
  tml_status status = trial->type->decode(&in, &trial->params, record);
  free(exact);
  return status;
}

static void expect_absent_fields_zero(const tml_trial *trial, const tml_any *decoded) {
  static const tml_any zeros;
  for (size_t i = 0; i < trial->layout->field_count; i++) {
    const tml_field *field = &trial->layout->fields[i];
    EXPECT(tml_holds_for(field->when, &trial->params, decoded) ||
               memcmp(decoded->bytes + field->slot.offset, &zeros, field->slot.size) == 0,
           trial, "the absent field %s does not decode as zero", field->name);
  }
}

static void expect_same_through_text(const tml_trial *trial, const tml_any *decoded,
                                     const char *varied) {
  tml_sink text = {0};
  tml_print(&text, trial->type, &trial->params, decoded);
  tml_source source = tml_source_of_bytes(tml_sink_bytes(&text));
  tml_parser parser = tml_parser_of(&source);
  tml_error error = {0};
  tml_any parsed;
  EXPECT(tml_parser_next(&parser, &error) == TML_OK &&
             tml_parser_read(&parser, trial->type, &trial->params, &parsed, &error) == TML_OK,
         trial, "varying %s: its text does not parse: %s", varied, error.message);
  EXPECT(tml_equal(trial->type, &trial->params, &parsed, decoded), trial,
         "varying %s: its text reads back different", varied);
  tml_parser_free(&parser);
  tml_sink_free(&text);
}

/* With room after it, a record may take a quicker way through the decoder of runs. */
static void expect_same_with_room(const tml_trial *trial, tml_bytes wire, const char *varied) {
  enum { ROOM = 8192 };
  uint8_t *run = calloc(wire.size + ROOM, 1);
  if (!run)
    abort();
  tml_reader in = tml_reader_of(tml_bytes_of(memcpy(run, wire.data, wire.size), wire.size + ROOM));
  tml_any decoded;
  memset(&decoded, 0xa5, trial->type->size);
  size_t size = 0, count = trial->type->decode_many(&in, &trial->params, &decoded, &size, 1);
  EXPECT(trial->layout->outer
             ? count == 0
             : count == 1 && size == wire.size &&
                   tml_equal(trial->type, &trial->params, &decoded, &trial->record),
         trial, "varying %s: decode_many gets it wrong", varied);
  free(run);
}

/* A refusal is in order only if the record has outgrown its own length, which is no stored field.
 */
static bool has_outgrown_itself(const tml_trial *trial, const tml_fault *fault) {
  for (size_t i = 0; i < trial->layout->field_count && fault->field; i++)
    if (strcmp(trial->layout->fields[i].name, fault->field) == 0 &&
        trial->layout->fields[i].kind != TML_FIELD_LENGTH)
      return false;
  return fault->field && strstr(fault->cause, "limit");
}

/* Returns the bytes, or none if the values make no such record: they are too long for its length
 * field, or they give the unknown record the marks of a known one. */
static tml_bytes expect_round_trip(tml_trial *trial, const char *varied) {
  tml_bytes wire, none = {NULL, 0};
  tml_fault fault;
  if (tml_trial_encode(trial, &wire, &fault) != TML_OK) {
    EXPECT(has_outgrown_itself(trial, &fault) || is_unknown_record(trial), trial,
           "varying %s: it does not encode: %s: %s", varied, fault.field ? fault.field : "",
           fault.cause);
    return none;
  }
  tml_any decoded;
  memset(&decoded, 0xa5, trial->type->size);
  tml_reader in = tml_reader_of(wire);
  tml_status status = trial->type->decode(&in, &trial->params, &decoded);
  if (is_unknown_record(trial) && decoded.which != 0)
    return none;
  EXPECT(status == TML_OK, trial, "varying %s: it does not decode: %s: %s", varied,
         in.fault.field ? in.fault.field : "", in.fault.cause);
  EXPECT(!tml_left(&in) && !in.odd, trial, "varying %s: the decoder %s", varied,
         in.odd ? "finds it oddly spelt" : "leaves bytes over");
  EXPECT(tml_equal(trial->type, &trial->params, &decoded, &trial->record), trial,
         "varying %s: it decodes different", varied);
  expect_absent_fields_zero(trial, &decoded);
  if (trial->type->decode_many)
    expect_same_with_room(trial, wire, varied);

  tml_writer out = tml_writer_of(tml_arena_alloc(&test_arena, wire.size, 1), wire.size);
  EXPECT(trial->type->encode(&out, &trial->params, &decoded) == TML_OK &&
             tml_bytes_equal(tml_written(&out), wire),
         trial, "varying %s: what it decodes to encodes to other bytes", varied);
  expect_same_through_text(trial, &decoded, varied);
  return wire;
}

static void expect_refusal(tml_trial *trial, const char *varied) {
  tml_bytes wire;
  tml_fault fault;
  EXPECT(tml_trial_encode(trial, &wire, &fault) == TML_INVALID && wire.size == 0, trial,
         "%s is out of range, but it encodes", varied);
}

/* The sample with as many of its fields present as can be, and as its length has room for. */
static tml_bytes start_fullest_trial(tml_trial *trial, int index) {
  if (!start_trial(trial, index))
    return tml_bytes_of(NULL, 0);
  for (size_t i = 0; i < trial->layout->field_count && !is_unknown_record(trial); i++) {
    tml_trial fuller = *trial;
    if (tml_trial_arrange(&fuller, trial->layout->fields[i].when, true))
      *trial = fuller;
  }
  tml_bytes wire = expect_round_trip(trial, "nothing");
  for (size_t i = 0; i < trial->layout->field_count && !wire.data; i++) {
    const tml_field *field = &trial->layout->fields[i];
    if (field->kind >= TML_FIELD_BYTES && !field->exact && tml_trial_resize(trial, field, 0))
      wire = expect_round_trip(trial, field->name);
  }
  EXPECT(wire.data || is_unknown_record(trial), trial,
         "it is too long for its length field even %s", "when empty");
  return wire;
}

/* Of two copies and a cut third, the fast way takes the two, unless they are outer. */
static void expect_same_in_bulk(const tml_trial *trial, tml_bytes wire) {
  uint8_t *copies = tml_arena_alloc(&test_arena, 3, wire.size);
  for (size_t i = 0; i < 3; i++)
    memcpy(copies + i * wire.size, wire.data, wire.size);
  tml_any records[3];
  size_t sizes[3];
  tml_reader in = tml_reader_of(tml_bytes_of(copies, 3 * wire.size - 1));
  size_t count = trial->type->decode_many(&in, &trial->params, records, sizes, 3);
  EXPECT(count == (trial->layout->outer ? 0 : 2) && tml_reader_ok(&in) &&
             in.at == copies + count * wire.size,
         trial, "decode_many takes %zu records", count);
  for (size_t i = 0; i < count; i++)
    EXPECT(sizes[i] == wire.size &&
               tml_equal(trial->type, &trial->params, (uint8_t *)records + i * trial->type->size,
                         &trial->record),
           trial, "decode_many gets record %zu wrong", i);
}

START_TEST(round_trips_with_a_different_value_in_every_field) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i); /* Which asserts that it comes back the same. */
  if (wire.data && trial.type->decode_many)
    expect_same_in_bulk(&trial, wire);
}
END_TEST

static void try_number(const tml_trial *base, const tml_field *field, uint64_t value) {
  tml_trial trial = *base;
  tml_set(&trial.record, field->slot, value);
  expect_round_trip(&trial, field->name);
}

/* Both sides of each seventh and eighth bit, where spellings change, and both sides of the limit.
 */
static void try_number_boundaries(const tml_trial *base, const tml_field *field) {
  bool is_signed = field->kind == TML_FIELD_SIGNED;
  for (unsigned bits = 0; bits < 64; bits++) {
    uint64_t power = UINT64_C(1) << bits;
    if (power > field->max || (bits % 7 && bits % 8 && !(is_signed && bits % 7 == 6)))
      continue;
    try_number(base, field, power - 1);
    try_number(base, field, power);
    if (is_signed)
      try_number(base, field, 0 - power);
  }
  try_number(base, field, field->max);
  if (is_signed)
    try_number(base, field, ~field->max);
  if (field->max < tml_mask(8U * field->slot.size - is_signed)) {
    tml_trial trial = *base;
    tml_set(&trial.record, field->slot, field->max + 1);
    expect_refusal(&trial, field->name);
  }
}

static void try_length_boundaries(const tml_trial *base, const tml_field *field) {
  const uint64_t lengths[] = {0, 1, 7, 8, 9, 127, 128, field->max, field->max + 1};
  for (size_t i = 0; i < TML_COUNT(lengths); i++) {
    tml_trial trial = *base;
    bool is_costly = field->kind == TML_FIELD_LIST && lengths[i] > 256;
    if (is_costly || !tml_trial_resize(&trial, field, lengths[i]))
      continue;
    tml_bytes wire;
    tml_fault fault;
    if (field->exact && lengths[i] != field->max && lengths[i] != 0)
      expect_refusal(&trial, field->name);
    else if ((lengths[i] <= field->max && !field->exact) ||
             tml_trial_encode(&trial, &wire, &fault) == TML_OK)
      expect_round_trip(&trial, field->name);
  }
}

START_TEST(round_trips_boundary_values_and_refuses_those_beyond) {
  tml_trial base;
  for (size_t i = 0; start_trial(&base, _i) && i < base.layout->field_count; i++) {
    const tml_field *field = &base.layout->fields[i];
    if (!tml_trial_arrange(&base, field->when, true))
      continue;
    if (field->kind <= TML_FIELD_FLOAT)
      try_number_boundaries(&base, field);
    else if (field->kind == TML_FIELD_BYTES || field->kind == TML_FIELD_LIST)
      try_length_boundaries(&base, field);
    tml_arena_clear(&test_arena);
  }
}
END_TEST

START_TEST(round_trips_with_each_condition_true_and_false) {
  tml_trial base;
  for (size_t i = 0; start_trial(&base, _i) && i < base.layout->field_count; i++) {
    const tml_field *field = &base.layout->fields[i];
    for (const tml_condition *when = field->when; when; when = when->outer) {
      tml_trial present = base, absent = base;
      if (tml_trial_arrange(&present, when, true))
        expect_round_trip(&present, field->name);
      if (tml_trial_arrange(&absent, when, false))
        expect_round_trip(&absent, field->name);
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
    EXPECT(sample_of(_i)->is_open_ended ? status != TML_TRUNCATED : status == TML_TRUNCATED, &trial,
           "%zu of its %zu bytes give status %d", size, wire.size, (int)status);
  }
}
END_TEST

START_TEST(writes_nothing_into_a_buffer_that_is_too_small) {
  tml_trial trial;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (size_t capacity = 0; capacity < wire.size; capacity++) {
    tml_writer out = tml_writer_of(capacity ? malloc(capacity) : NULL, capacity);
    tml_status status = trial.type->encode(&out, &trial.params, &trial.record);
    free(out.data);
    EXPECT(status == TML_FULL && out.size == 0, &trial, "room for %zu of %zu bytes gives status %d",
           capacity, wire.size, (int)status);
  }
}
END_TEST

START_TEST(is_rejected_by_the_versions_that_lack_it) {
  tml_trial trial, lacking;
  tml_any record;
  tml_bytes wire = start_fullest_trial(&trial, _i);
  for (int index = _i - _i % version_count(), left = version_count(); wire.data && left--;
       index++) {
    if (start_trial(&lacking, index))
      continue;
    lacking = trial;
    lacking.params.which = version_of(index);
    expect_refusal(&lacking, "the version");
    EXPECT(try_decoding(&lacking, wire, &record) != TML_OK || record.which != trial.record.which,
           &lacking, "it decodes, though it belongs to version %" PRIu32, trial.params.which);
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
static void add_tests_of_sample(TCase *tests, int index) {
  tml_trial trial;
  bool has_conditions = false, has_values = false, is_lacking = false;
  for (int i = index; i < index + version_count(); i++)
    is_lacking |= !start_trial(&trial, i);
  const tml_layout *layout = tml_layout_of(sample_of(index)->type, sample_of(index)->record);
  for (size_t i = 0; i < layout->field_count; i++) {
    has_conditions |= layout->fields[i].when != NULL;
    has_values |= layout->fields[i].kind < TML_FIELD_TAIL;
  }
  for (int i = index; i < index + version_count(); i++) {
    if (!start_trial(&trial, i))
      continue;
    tcase_add_loop_test(tests, round_trips_with_a_different_value_in_every_field, i, i + 1);
    tcase_add_loop_test(tests, is_truncated_when_cut_at_any_byte, i, i + 1);
    tcase_add_loop_test(tests, writes_nothing_into_a_buffer_that_is_too_small, i, i + 1);
    if (has_values)
      tcase_add_loop_test(tests, round_trips_boundary_values_and_refuses_those_beyond, i, i + 1);
    if (has_conditions)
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
    add_tests_of_sample(tests, (int)i * version_count());
    suite_add_tcase(suite, tests);
  }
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
