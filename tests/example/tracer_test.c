/* The example's emit calls and resolving reader, against bytes worked out from its spec by hand. */
#include "generated/jobs/jobs_events.h"
#include "generated/jobs/jobs_tracer.h"
#include "tests/support/support.h"

#define HEADER "JOBS\0\2"

/* A tracer whose hook gathers into `taken`, unless it is told to refuse. */
typedef struct rig {
  tml_jobs_tracer tracer;
  uint8_t buffer[1024], tables[4096];
  tml_sink taken;
  bool refuses;
} rig;

static bool take(void *context, tml_bytes bytes) {
  rig *r = context;
  if (!r->refuses)
    tml_put(&r->taken, bytes);
  return !r->refuses;
}

static tml_jobs_tracer *start(rig *r, size_t buffer_size, size_t table_size, uint32_t version) {
  *r = (rig){0};
  tml_tracer_setup setup = {r->buffer + 1, buffer_size, take, r, table_size ? r->tables + 1 : NULL,
                            table_size,    version,     0};
  ck_assert_int_eq(tml_jobs_tracer_open(&r->tracer, &setup), TML_OK);
  return &r->tracer;
}

static tml_bytes finish(rig *r, tml_status first_failure) {
  ck_assert_int_eq(tml_jobs_tracer_close(&r->tracer), first_failure);
  return keep_sink(&r->taken);
}

/* Reads to the end. Returns how it ended, and how many records came before. */
static tml_status read_all(tml_bytes trace, size_t *count, tml_error *error) {
  tml_source source = tml_source_of_bytes(trace);
  tml_jobs_reader reader;
  tml_jobs_resolved record;
  tml_status status = tml_jobs_reader_open(&reader, &source, 0, error);
  for (*count = 0; status == TML_OK; *count += status == TML_OK)
    status = tml_jobs_reader_next(&reader, &record, error);
  ck_assert_int_eq(tml_jobs_reader_next(&reader, &record, error), status);
  tml_jobs_reader_close(&reader);
  return status;
}

static void assert_record_count(tml_bytes trace, size_t wanted) {
  size_t count;
  tml_error error = {0};
  ck_assert_msg(read_all(trace, &count, &error) == TML_END, "%s", error.message);
  ck_assert_uint_eq(count, wanted);
}

/* A buffer of 19 bytes is too small for the short cut, so the codec's encoder does the work. */
LOOP_TEST(numbers_are_big_endian_zigzag_and_deltas_by_either_path, 2) {
  rig r;
  tml_jobs_tracer *tracer = start(&r, _i ? 19 : 1000, 0, 0);
  tml_jobs_emit_start(tracer, 300, 0x01020304, 5, 0x0a0b0c0d0e0f1011);
  tml_jobs_emit_finish(tracer, 305, 7, TML_JOBS_OUTCOME_FAILED, -2);
  ASSERT_BYTES(finish(&r, TML_OK),
               TML_TEXT(HEADER "\4\xac\2\1\2\3\4\0\0\0\5\12\13\14\15\16\17\20\21"
                               "\5\5\0\0\0\7\1\3"));
}

TEST(strings_and_stacks_are_written_before_their_first_use_only) {
  rig r;
  tml_jobs_tracer *tracer = start(&r, 1000, 0, 0);
  tml_jobs_stacks_item stack[] = {{0x10, TML_TEXT("main"), 9}};
  tml_jobs_emit_queue(tracer, 1, 7, TML_TEXT("a"), 1, stack, 1);
  tml_jobs_emit_queue(tracer, 2, 8, TML_TEXT("main"), 0, stack, 1);
  tml_jobs_emit_queue(tracer, 3, 9, TML_TEXT(""), 0, NULL, 0);
  ASSERT_BYTES(finish(&r, TML_OK), TML_TEXT(HEADER "\1\1\0\1a"
                                                   "\1\2\0\4main"
                                                   "\2\1\1\0\0\0\0\0\0\0\x10\2\11"
                                                   "\3\1\0\0\0\7\1\2\1"
                                                   "\3\1\0\0\0\10\2\0\1"
                                                   "\3\1\0\0\0\11\0\0\0"));
}

TEST(an_older_version_lacks_the_newer_field_and_refuses_the_newer_record) {
  rig r;
  tml_jobs_tracer *tracer = start(&r, 1000, 0, 1);
  ck_assert_int_eq(tml_jobs_emit_preempt(tracer, 4, 7, TML_TEXT("")), TML_INVALID);
  tml_jobs_emit_finish(tracer, 5, 7, TML_JOBS_OUTCOME_DONE, 99);
  ck_assert_str_eq(tracer->base.fault.record, "Preempt");
  ASSERT_BYTES(finish(&r, TML_INVALID), TML_TEXT("JOBS\0\1\5\5\0\0\0\7\0"));
}

TEST(a_tracer_that_is_not_open_drops_everything) {
  uint8_t buffer[64];
  tml_jobs_tracer tracer;
  tml_tracer_setup setups[] = {{.buffer = buffer, .buffer_size = sizeof buffer, .version = 3},
                               {.buffer = buffer, .buffer_size = 5},
                               {.buffer = buffer, .buffer_size = sizeof buffer}};
  const tml_status opened[] = {TML_INVALID, TML_FULL, TML_OK};
  for (size_t i = 0; i < TML_COUNT(setups); i++) {
    ck_assert_int_eq(tml_jobs_tracer_open(&tracer, &setups[i]), opened[i]);
    ck_assert_int_eq(tml_jobs_tracer_close(&tracer), opened[i]);
    ck_assert_int_eq(tml_jobs_emit_start(&tracer, 1, 1, 1, 1), TML_INVALID);
    ck_assert_int_eq(tml_jobs_emit_preempt(&tracer, 1, 1, TML_TEXT("why")), TML_INVALID);
    ck_assert_uint_eq(tracer.base.dropped, 2);
  }
}

TEST(without_a_hook_the_buffer_keeps_whole_records) {
  uint8_t buffer[50];
  tml_jobs_tracer tracer;
  tml_tracer_setup setup = {.buffer = buffer, .buffer_size = sizeof buffer};
  ck_assert_int_eq(tml_jobs_tracer_open(&tracer, &setup), TML_OK);
  for (uint32_t i = 0; i < 5; i++)
    ck_assert_int_eq(tml_jobs_emit_start(&tracer, i, i, 0, 0), i < 2 ? TML_OK : TML_FULL);
  ck_assert_int_eq(tml_jobs_tracer_close(&tracer), TML_FULL);
  ck_assert_uint_eq(tracer.base.dropped, 3);
  assert_record_count(tml_written(&tracer.base.out), 2);
}

TEST(what_cannot_fit_is_dropped_and_the_trace_goes_on) {
  static const uint8_t long_name[900];
  static const tml_jobs_stacks_item deep[65];
  rig r;
  tml_jobs_tracer *tracer = start(&r, 800, 1200, 0);
  ck_assert_int_eq(tml_jobs_emit_queue(tracer, 1, 1, TML_TEXT("a"), 0, deep, 65), TML_INVALID);
  ck_assert_int_eq(tml_jobs_emit_preempt(tracer, 2, 1, tml_bytes_of(long_name, 900)), TML_FULL);
  ck_assert_int_eq(tml_jobs_emit_preempt(tracer, 3, 1, tml_bytes_of(long_name, 700)),
                   TML_NO_MEMORY);
  ck_assert_int_eq(tml_jobs_emit_preempt(tracer, 4, 1, TML_TEXT("a")), TML_OK);
  ck_assert_str_eq(tracer->base.fault.field, "calls");
  assert_record_count(finish(&r, TML_INVALID), 1);
}

typedef struct submission {
  uint64_t time;
  char name[24], function[24];
  size_t depth;
} submission;

static submission submission_of(uint64_t seed) {
  submission s = {.time = next_random(&seed) >> 20, .depth = next_random(&seed) % 4};
  snprintf(s.name, sizeof s.name, "job %u", (unsigned)(next_random(&seed) % 90));
  snprintf(s.function, sizeof s.function, "f%u", (unsigned)(next_random(&seed) % 20));
  return s;
}

static void assert_submission(const tml_jobs_resolved *got) {
  submission s = submission_of(got->queue.job);
  ck_assert_uint_eq(got->time, s.time);
  ck_assert_str_eq((const char *)got->queue.name.data, s.name);
  ck_assert_uint_eq(got->queue.stack_count, s.depth);
  for (size_t i = 0; i < s.depth; i++) {
    ck_assert_uint_eq(got->queue.stack[i].pc, i);
    ASSERT_BYTES(got->queue.stack[i].function, tml_text(i ? "main" : s.function));
  }
}

/* Times jump both ways, small tables start afresh often, and the hook fails at random. */
LOOP_TEST(every_record_that_was_taken_reads_back, 4) {
  rig r;
  tml_jobs_tracer *tracer = start(&r, 100, _i & 1 ? 1200 : 0, 0);
  uint64_t seed = 1;
  for (uint32_t job = 1; job <= 1000; job++) {
    submission s = submission_of(job);
    tml_jobs_stacks_item stack[] = {
        {0, tml_text(s.function), 1}, {1, TML_TEXT("main"), 2}, {2, TML_TEXT("main"), 3}};
    r.refuses = _i & 2 && next_random(&seed) % 3 == 0;
    tml_jobs_emit_queue(tracer, s.time, job, tml_text(s.name), -1, stack, s.depth);
  }
  r.refuses = false;
  ck_assert_int_eq(tml_jobs_tracer_flush(tracer), TML_OK);
  tml_source source = tml_source_of_bytes(finish(&r, _i & 2 ? TML_IO : TML_OK));

  tml_jobs_reader reader;
  tml_jobs_resolved got;
  tml_error error;
  uint64_t count = 0;
  ASSERT_OK(tml_jobs_reader_open(&reader, &source, 0, &error), &error);
  for (; tml_jobs_reader_next(&reader, &got, &error) == TML_OK; count++)
    assert_submission(&got);
  ck_assert_uint_eq(count + tracer->base.dropped, 1000);
  tml_jobs_reader_close(&reader);
}

TEST(the_file_hook_writes_and_reports_a_full_disk) {
  FILE *file = fopen(scratch("trace"), "wb"), *full = fopen("/dev/full", "wb");
  ck_assert(tml_flush_to_file(file, TML_TEXT("abc")));
  ASSERT_BYTES(read_file(scratch("trace")), TML_TEXT("abc"));
  ck_assert(!tml_flush_to_file(full, TML_TEXT("abc")));
  ck_assert(!tml_flush_to_file(NULL, TML_TEXT("abc")));
  fclose(file);
  fclose(full);
}

TEST(an_undefined_id_is_named_with_its_record_and_offset) {
  size_t count;
  tml_error error;
  char text[200];
  tml_bytes trace = TML_TEXT(HEADER "\6\1\0\0\0\7\0"
                                    "\6\1\0\0\0\7\11");
  ck_assert_int_eq(read_all(trace, &count, &error), TML_INVALID);
  ck_assert_uint_eq(count, 1);
  tml_error_describe(&error, "t", text, sizeof text);
  ck_assert_str_eq(
      text, "t: offset 13: record Preempt, field reason: no earlier record defines the id 9");
}

TEST(a_cut_trace_gives_all_before_the_cut) {
  size_t count;
  tml_error error;
  ck_assert_int_eq(read_all(TML_TEXT(HEADER "\6\1\0\0\0\7\0\6\1\0"), &count, &error),
                   TML_TRUNCATED);
  ck_assert_uint_eq(count, 1);
}

TEST(an_unknown_version_is_named_with_the_known_ones) {
  size_t count;
  tml_error error;
  ck_assert_int_eq(read_all(TML_TEXT("JOBS\0\3"), &count, &error), TML_INVALID);
  ASSERT_CONTAINS(error.message, "jobs v3 is not a supported version (jobs v1, jobs v2)");
}

TEST(a_change_of_state_chooses_its_record_or_is_refused) {
  tml_jobs_params params = {.version = 2};
  tml_jobs_event event = {.kind = TML_JOBS_CHANGE};
  event.change =
      (tml_jobs_change){.job = 7, .from = TML_JOBS_STATE_RUNNING, .to = TML_JOBS_STATE_FAILED};
  tml_jobs_lowered lowered;
  tml_fault fault = {0};
  ck_assert_int_eq(tml_jobs_lower(&event, &params, &lowered, &fault), TML_OK);
  ck_assert_uint_eq(lowered.record.which, TML_JOBS_FINISH);
  ck_assert_uint_eq(lowered.record.finish.outcome, TML_JOBS_OUTCOME_FAILED);
  event.change.from = TML_JOBS_STATE_DONE;
  ck_assert_int_eq(tml_jobs_lower(&event, &params, &lowered, &fault), TML_INVALID);
}
