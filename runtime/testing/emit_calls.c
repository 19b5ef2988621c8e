/* The tests of a tracer. Check's loop index is a version, or a pair of a call and a version. */
#include "runtime/testing/emit_calls.h"

#include "runtime/file.h"
#include "runtime/testing/expect.h"
#include "runtime/testing/recording.h"
#include "runtime/testing/variations.h"

static const tml_tested_tracer *tested;
static const tml_emit_call *tested_call;
static tml_arena trial_arena;

static int version_count(void) {
  return tested->format->version_count ? (int)tested->format->version_count : 1;
}

static uint32_t version_of(int index) {
  return tested->format->version_count ? tested->format->versions[index % version_count()] : 0;
}

/* False if the version lacks the record. */
static bool start_call(tml_trial *trial, int index) {
  tested_call = &tested->calls[index / version_count()];
  return tml_trial_start(trial, tested_call->sample, version_of(index), &trial_arena) &&
         tml_make_fullest(trial).data;
}

/* The version, and the sample of the header's fields. */
static tml_any usual_params(uint32_t version) {
  tml_trial header = {0};
  if (tested->header && tml_trial_start(&header, tested->header, version, &trial_arena))
    tml_make_fullest(&header);
  header.record.which = version;
  return header.record;
}

static void adopt_params(tml_any *params, const tml_trial *trial, const tml_condition *when) {
  for (; when; when = when->outer)
    if (when->of_params)
      tml_set(params, when->slot, tml_get(&trial->params, when->slot));
}

/* A tracer whose header has the fields that the trial's conditions ask for. */
static tml_recording recording_for(const tml_trial *trial) {
  tml_any params = usual_params(trial->params.which);
  adopt_params(&params, trial, trial->layout->when);
  for (size_t i = 0; i < trial->layout->field_count; i++)
    adopt_params(&params, trial, trial->layout->fields[i].when);
  return (tml_recording){.emitter = tml_emitter_of(tested, params)};
}

static tml_emission *emission_of(tml_recording *recording, const tml_trial *trial) {
  return tml_emission_of(&recording->emitter, tested_call, trial);
}

/* The trace without its table entries. Sets `*last` to how many records came before the last. */
static tml_sink without_entries(const tml_recording *recording, size_t *entries, size_t *last) {
  tml_bytes trace = tml_sink_bytes(&recording->trace);
  tml_source source = tml_source_of_bytes(trace);
  tml_sink kept = {0};
  tml_file file;
  tml_any record;
  tml_error error;
  ck_assert_int_eq(tml_file_open(&file, tested->format, &source, 0, &error), TML_OK);
  tml_put(&kept, tml_bytes_of(trace.data, (size_t)tml_source_offset(&source)));
  *entries = *last = 0;
  for (size_t others = 0; tml_file_next(&file, &record, &error) == TML_OK;) {
    bool is_entry = tml_layout_of(tested->format->file, &record)->defines != NULL;
    *entries += is_entry;
    *last = is_entry ? others : *last;
    others += record.which == tml_which(tested->format->file, tested_call->sample->record);
    if (!is_entry)
      tml_put(&kept, file.wire);
  }
  tml_source_free(&source);
  return kept;
}

/* Entries come before the first call that uses them and never again, and the reader needs them. */
static void expect_entries_once(tml_recording *recording, const tml_trial *trial, bool uses_any) {
  size_t entries, last, count;
  tml_sink rest = without_entries(recording, &entries, &last);
  TML_EXPECT((entries != 0) == uses_any && last == 0, trial, "its calls write %zu entries",
             entries);
  if (uses_any && !tested->format->has_packets)
    ck_assert_int_eq(tml_recording_read(recording, tml_sink_bytes(&rest), &count), TML_INVALID);
  tml_sink_free(&rest);
}

static bool is_over_limit_of(const tml_fault *fault, const char *field) {
  return field && fault->field && strcmp(fault->field, field) == 0 && strstr(fault->cause, "limit");
}

/* The first call finds no ids, and no packet. Later ones may take a short cut. */
static void expect_verdict_of_codec(tml_recording *recording, const tml_trial *trial) {
  const tml_emission *emission = NULL;
  for (int i = 0; i < 4; i++) {
    emission = emission_of(recording, trial);
    tml_status status = tml_recording_emit(recording, emission, i != 2);
    const tml_fault *fault = &recording->tracer->fault;
    TML_EXPECT(status == (emission->is_valid ? TML_OK : TML_INVALID), trial,
               "the codec %s it, but its emit call gives status %d: %s",
               emission->is_valid ? "takes" : "refuses", (int)status, status ? fault->cause : "");
    TML_EXPECT(status == TML_OK || (fault->record && fault->cause), trial, "%s",
               "a refusal names no record, or no cause");
    TML_EXPECT(status == TML_OK || !is_over_limit_of(fault, emission->refusal.field) ||
                   !is_over_limit_of(&emission->refusal, fault->field) ||
                   fault->value == emission->refusal.value,
               trial, "its emit call and the codec give %s different limits", fault->field);
  }
  tml_recording_read_back(recording);
  if (emission->is_valid)
    expect_entries_once(recording, trial, emission->uses_entries);
}

static void try_call(const tml_trial *trial) {
  tml_recording recording = recording_for(trial);
  if (tml_recording_open(&recording))
    expect_verdict_of_codec(&recording, trial);
  tml_recording_free(&recording);
}

static void vary(tml_trial *trial, void (*witness)(const tml_trial *)) {
  trial->witness = witness;
  witness(trial);
  tml_try_boundaries(trial);
  tml_try_conditions(trial);
}

/* A program that copies a trace passes on lists whose items are still encoded. */
static void try_decoded_lists(const tml_trial *built) {
  tml_trial trial = *built;
  tml_reader in = tml_reader_of(tml_make_fullest(&trial));
  ck_assert_int_eq(trial.type->decode(&in, &trial.params, &trial.record), TML_OK);
  for (const tml_field *field = trial.layout->fields;
       field < trial.layout->fields + trial.layout->field_count; field++) {
    tml_list list = field->item ? tml_get_list(&trial.record, field->slot) : (tml_list){0};
    if (!list.wire.size)
      continue;
    tml_trial cut = trial;
    list.wire.size--;
    tml_set_list(&cut.record, field->slot, list);
    try_call(&trial);
    try_call(&cut);
  }
}

START_TEST(takes_and_refuses_what_the_codec_does) {
  tml_trial trial;
  if (start_call(&trial, _i)) {
    try_decoded_lists(&trial);
    vary(&trial, try_call);
  } else {
    try_call(&trial);
  }
}
END_TEST

/* Gives the entry to the first call that can use it. */
static void try_entry(const tml_trial *entry) {
  bool is_tried = false;
  for (size_t i = 0; i < tested->call_count && !is_tried; i++) {
    tml_trial trial;
    tested_call = &tested->calls[i];
    if (!tml_trial_start(&trial, tested_call->sample, entry->params.which, entry->arena))
      continue;
    tml_make_fullest(&trial);
    tml_recording recording = recording_for(&trial);
    recording.emitter.chosen_entry = entry;
    is_tried = emission_of(&recording, &trial)->uses_chosen_entry;
    if (is_tried && tml_recording_open(&recording))
      expect_verdict_of_codec(&recording, &trial);
    tml_recording_free(&recording);
  }
}

START_TEST(takes_and_refuses_the_entries_that_the_codec_does) {
  const tml_traced_table *table = tested->tables[_i / version_count()];
  tml_trial entry;
  if (!tml_trial_start(&entry, table->sample, version_of(_i), &trial_arena))
    return;
  vary(&entry, try_entry);
  for (size_t more = 0; more < 2 && table->max_items; more++)
    if (tml_trial_resize(&entry, tml_field_at(entry.layout, table->value), table->max_items + more))
      try_entry(&entry);
}
END_TEST

static void try_header(const tml_trial *header) {
  tml_any params = header->record;
  params.which = header->params.which;
  tml_recording recording = {.emitter = tml_emitter_of(tested, params)};
  if (tml_recording_open(&recording))
    tml_recording_read_back(&recording);
  tml_recording_free(&recording);
}

START_TEST(opens_with_the_headers_that_the_codec_takes) {
  tml_trial header;
  if (tml_trial_start(&header, tested->header, version_of(_i), &trial_arena))
    vary(&header, try_header);
}
END_TEST

START_TEST(does_not_open_in_another_version_or_without_its_clock) {
  uint8_t buffer[1024];
  tml_emitter emitter = tml_emitter_of(tested, usual_params(version_of(_i)));
  void *tracer = tml_emitter_alloc(&emitter, tested->tracer_size);
  tml_tracer_setup setup = {.buffer = buffer, .buffer_size = sizeof buffer};
  for (setup.version = version_of(_i) - 1; setup.version != version_of(_i) + 2; setup.version++)
    if (tested->hooked_clock.size ||
        (setup.version && !tml_has_version(tested->format, setup.version)))
      ck_assert_int_eq(tested->open(tracer, &setup, &(tml_tracer_options){0}, &emitter.params),
                       TML_INVALID);
  tml_arena_free(&emitter.arena);
}
END_TEST

/* The size of a trace that holds only this call, or 0 if the call is refused. */
static size_t size_alone(const tml_trial *trial) {
  tml_recording recording = recording_for(trial);
  size_t size = 0;
  if (tml_recording_open(&recording)) {
    bool is_written =
        tml_recording_emit(&recording, emission_of(&recording, trial), false) == TML_OK;
    tml_recording_read_back(&recording);
    size = is_written ? recording.trace.size : 0;
  }
  tml_recording_free(&recording);
  return size;
}

static void try_buffer(const tml_trial *trial, size_t size, size_t needed, tml_hook_kind hook) {
  tml_recording recording = recording_for(trial);
  recording.buffer_size = size;
  recording.hook = hook;
  bool is_open = tml_recording_open(&recording);
  TML_EXPECT(is_open || size < needed, trial, "a tracer with %zu bytes does not open", size);
  for (int i = 0; is_open && i < 5; i++) {
    tml_status status = tml_recording_emit(&recording, emission_of(&recording, trial), i != 3);
    bool may_be_full = size < needed || (hook == TML_HOOK_IS_MISSING && i > 0);
    TML_EXPECT(status == TML_OK || (status == TML_FULL && may_be_full) ||
                   (status == TML_IO && hook == TML_HOOK_FAILS_AT_TIMES),
               trial, "call %d gives status %d in a buffer of %zu bytes", i, (int)status, size);
  }
  if (is_open)
    tml_recording_read_back(&recording);
  tml_recording_free(&recording);
}

/* So each of the first records ends at each distance from the buffer's end, or the packet's. */
static void try_every_buffer(const tml_trial *trial) {
  size_t needed = size_alone(trial);
  for (size_t size = 1; size < 3 * needed; size += 1 + needed / 256)
    for (int hook = 0; hook < TML_HOOK_KINDS; hook++)
      try_buffer(trial, size, needed, (tml_hook_kind)hook);
}

START_TEST(is_written_whole_or_not_at_all_at_the_end_of_any_buffer) {
  tml_trial trial;
  if (!start_call(&trial, _i))
    return;
  try_every_buffer(&trial);
  for (size_t i = 0; i < trial.layout->field_count; i++)
    if (trial.layout->fields[i].kind <= TML_FIELD_SIGNED && !trial.layout->fields[i].table)
      tml_trial_set(&trial, &trial.layout->fields[i], trial.layout->fields[i].max);
  try_every_buffer(&trial);
}
END_TEST

/* Opens a tracer that has made the call once. False if there is no such call to make. */
static bool start_recording(tml_recording *recording, tml_trial *trial, int index) {
  if (!start_call(trial, index) || !size_alone(trial))
    return false;
  *recording = recording_for(trial);
  ck_assert(tml_recording_open(recording));
  ck_assert_int_eq(tml_recording_emit(recording, emission_of(recording, trial), true), TML_OK);
  return true;
}

START_TEST(is_dropped_if_it_interrupts_another_call) {
  tml_trial trial;
  tml_recording recording;
  if (!start_recording(&recording, &trial, _i))
    return;
  recording.interrupts = emission_of(&recording, &trial);
  ck_assert_int_eq(tested->flush(recording.tracer), TML_OK);
  ck_assert(recording.trace.size && recording.failures == 2);
  ck_assert_int_eq(tml_recording_emit(&recording, emission_of(&recording, &trial), true), TML_OK);
  tml_recording_read_back(&recording);
  tml_recording_free(&recording);
}
END_TEST

/* False if there is no such call to make. */
static bool start_ring(tml_recording *recording, tml_trial *trial, int index) {
  size_t needed = start_call(trial, index) ? size_alone(trial) : 0;
  if (!needed)
    return false;
  *recording = recording_for(trial);
  recording->hook = TML_HOOK_IS_MISSING;
  recording->slot_size = 8 * needed + 1024;
  recording->buffer_size = 2 * recording->slot_size;
  ck_assert(tml_recording_open(recording));
  return true;
}

/* A program may die after any call, and leave only its ring. */
START_TEST(is_in_a_ring_as_soon_as_it_returns) {
  tml_trial trial;
  tml_recording recording;
  if (!start_ring(&recording, &trial, _i))
    return;
  for (size_t i = 1, count; i <= 4; i++) {
    ck_assert_int_eq(tml_recording_emit(&recording, emission_of(&recording, &trial), i % 2),
                     TML_OK);
    tml_bytes ring = tml_bytes_of(recording.buffer, recording.buffer_size);
    TML_EXPECT(tml_recording_read(&recording, ring, &count) == TML_END && count == i, &trial,
               "after %zu calls, the ring holds %zu", i, count);
  }
  tml_recording_read_back(&recording);
  tml_recording_free(&recording);
}
END_TEST

/* Each call takes a byte at least, so these go all the way round. */
START_TEST(takes_the_place_of_older_ones_in_a_full_ring) {
  tml_trial trial;
  tml_recording recording;
  if (!start_ring(&recording, &trial, _i))
    return;
  for (size_t i = 0; i <= recording.buffer_size; i++)
    TML_EXPECT(tml_recording_emit(&recording, emission_of(&recording, &trial), i % 2) == TML_OK,
               &trial, "a ring refuses call %zu", i);
  size_t count;
  tml_bytes ring = tml_bytes_of(recording.buffer, recording.buffer_size);
  ck_assert(tml_recording_read(&recording, ring, &count) == TML_END && count);
  ck_assert_int_eq(tested->close(recording.tracer), TML_OK);
  tml_recording_free(&recording);
}
END_TEST

START_TEST(writes_nothing_while_its_topic_is_off) {
  tml_trial trial;
  tml_recording recording;
  if (!start_recording(&recording, &trial, _i))
    return;
  const tml_emission *emission = emission_of(&recording, &trial);
  tested->set_topics(recording.tracer, ~tested_call->topic);
  ck_assert_int_eq(tested_call->emit(recording.tracer, emission->resolved, true), TML_OK);
  tested->set_topics(recording.tracer, tested_call->topic);
  ck_assert_int_eq(tml_recording_emit(&recording, emission, true), TML_OK);
  tml_recording_read_back(&recording);
  tml_recording_free(&recording);
}
END_TEST

/* A new packet holds the whole value. Without packets, a wider gap would be misread. */
static void try_gaps(tml_recording *recording, const tml_trial *trial,
                     const tml_argument *counter) {
  for (unsigned i = 0; i < 4; i++) {
    bool is_too_wide = i >= 2;
    tml_emission *emission = emission_of(recording, trial);
    uint64_t total = tml_get(recording->emitter.totals, counter->total);
    tml_set(emission->resolved, counter->total, total + counter->mask + is_too_wide);
    ck_assert_int_eq(tml_recording_emit(recording, emission, i % 2),
                     is_too_wide && !tested->format->has_packets ? TML_INVALID : TML_OK);
  }
}

START_TEST(keeps_or_refuses_each_gap_in_a_counter_that_wraps) {
  tml_trial trial;
  tml_recording recording;
  if (!start_recording(&recording, &trial, _i))
    return;
  for (size_t i = 0; i < tested_call->arguments.count; i++) {
    const tml_argument *argument = &tested_call->arguments.list[i];
    const tml_field *field = tml_field_at(trial.layout, argument->stored);
    if (argument->mask && argument->mask == field->max && argument->mask < INT64_MAX / 4 &&
        tml_holds_for(field->when, &recording.emitter.params, &trial.record))
      try_gaps(&recording, &trial, argument);
  }
  tml_recording_read_back(&recording);
  tml_recording_free(&recording);
}
END_TEST

/* A cut trace never gives the record. A damaged one may give another, or fail with a message. */
START_TEST(is_read_safely_when_cut_or_damaged) {
  tml_trial trial;
  tml_recording recording;
  if (!start_recording(&recording, &trial, _i))
    return;
  tml_recording_read_back(&recording);
  tml_bytes trace = tml_sink_bytes(&recording.trace);
  for (size_t at = 0, count; at < trace.size && at < 1024; at++) {
    tml_recording_read(&recording, tml_bytes_of(trace.data, at), &count);
    TML_EXPECT(!count, &trial, "it is read from %zu bytes", at);
    for (unsigned bit = 1; bit <= 0x80; bit <<= 7) {
      recording.trace.data[at] ^= (uint8_t)bit;
      tml_recording_read(&recording, trace, &count);
      recording.trace.data[at] ^= (uint8_t)bit;
    }
  }
  tml_recording_free(&recording);
}
END_TEST

static uint64_t pick_below(uint64_t *state, uint64_t limit) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (*state >> 33) % limit;
}

/* Half of its ids are of a few common entries, and the others of more than a byte can count. */
static void make_any_call(tml_recording *recording, int version, uint64_t *state,
                          bool may_lack_ids) {
  tml_trial trial;
  tested_call = &tested->calls[pick_below(state, tested->call_count)];
  tml_trial_start(&trial, tested_call->sample, version_of(version), &trial_arena);
  for (const tml_field *field = trial.layout->fields;
       field < trial.layout->fields + trial.layout->field_count; field++) {
    uint64_t value = pick_below(state, pick_below(state, 2) ? 4 : 4000);
    if (field->kind <= TML_FIELD_SIGNED)
      tml_set(&trial.record, field->slot, value > field->max ? value % (field->max + 1) : value);
  }
  const tml_emission *emission = emission_of(recording, &trial);
  tml_status status =
      emission->is_valid ? tml_recording_emit(recording, emission, pick_below(state, 4)) : TML_OK;
  TML_EXPECT(status == TML_OK || (status == TML_NO_MEMORY && may_lack_ids), &trial,
             "among other calls, it gives status %d", (int)status);
}

/* The buffer fills many times, or never; and so do the tables. */
START_TEST(gives_back_a_long_run_of_all_calls) {
  size_t largest = 0;
  bool may_lack_ids = false;
  for (size_t i = 0; i < tested->call_count; i++) {
    tml_trial trial;
    size_t size = start_call(&trial, (int)i * version_count() + _i) ? size_alone(&trial) : 0;
    largest = size > largest ? size : largest;
  }
  for (size_t i = 0; i < tested->table_count; i++)
    may_lack_ids |= tested->tables[i]->max_id < 64;
  for (uint64_t way = 0, state = 1; way < 3; way++) {
    tml_recording recording = {
        .emitter = tml_emitter_of(tested, usual_params(version_of(_i))),
        .buffer_size = way == 0 ? 4 * largest + 256 : 0,
        .table_memory_size = way == 1 ? 8192 * (tested->table_count + 1) : 0,
    };
    ck_assert(tml_recording_open(&recording));
    for (int i = 0; i < 2000; i++)
      make_any_call(&recording, _i, &state, may_lack_ids);
    tml_recording_read_back(&recording);
    tml_recording_free(&recording);
  }
}
END_TEST

static void free_trial_arena(void) {
  tml_arena_free(&trial_arena);
}

static void add_tests_of_call(TCase *tests, const tml_emit_call *call, int first, int end) {
  bool wraps = false;
  for (size_t i = 0; i < call->arguments.count; i++)
    wraps |= call->arguments.list[i].change == TML_WRAPS;
  tcase_add_loop_test(tests, takes_and_refuses_what_the_codec_does, first, end);
  tcase_add_loop_test(tests, is_written_whole_or_not_at_all_at_the_end_of_any_buffer, first, end);
  tcase_add_loop_test(tests, is_dropped_if_it_interrupts_another_call, first, end);
  tcase_add_loop_test(tests, is_read_safely_when_cut_or_damaged, first, end);
  if (tested->format->has_packets) {
    tcase_add_loop_test(tests, is_in_a_ring_as_soon_as_it_returns, first, end);
    tcase_add_loop_test(tests, takes_the_place_of_older_ones_in_a_full_ring, first, end);
  }
  if (call->topic)
    tcase_add_loop_test(tests, writes_nothing_while_its_topic_is_off, first, end);
  if (wraps)
    tcase_add_loop_test(tests, keeps_or_refuses_each_gap_in_a_counter_that_wraps, first, end);
}

void tml_add_emit_tests(Suite *suite, const tml_tested_tracer *tracer) {
  if (tracer->format->file->takes_all)
    return; /* Its file is one record, so no second call could be read back. */
  tested = tracer;
  int versions = version_count();
  TCase *tests = tcase_create("emit calls");
  tcase_add_checked_fixture(tests, NULL, free_trial_arena);
  tcase_set_timeout(tests, 300);
  tcase_add_loop_test(tests, does_not_open_in_another_version_or_without_its_clock, 0, versions);
  if (tested->header)
    tcase_add_loop_test(tests, opens_with_the_headers_that_the_codec_takes, 0, versions);
  for (int i = 0; i < (int)tested->call_count; i++)
    add_tests_of_call(tests, &tested->calls[i], i * versions, (i + 1) * versions);
  if (tested->table_count)
    tcase_add_loop_test(tests, takes_and_refuses_the_entries_that_the_codec_does, 0,
                        (int)tested->table_count * versions);
  if (tested->call_count)
    tcase_add_loop_test(tests, gives_back_a_long_run_of_all_calls, 0, versions);
  suite_add_tcase(suite, tests);
}
