/* The writer's calls, judged by the reader. */
#include "tests/support/support.h"
#include "toolkit/go/reader.h"
#include "toolkit/go/writer.h"

#include <errno.h>

#define ON_GOROUTINE_1 .thread = TML_ID(7), .proc = TML_ID(0), .goroutine = TML_ID(1)

static tml_error error;
static tml_sink sink;
static tml_source source;

static tml_go_writer *open_writer(void) {
  tml_go_writer *writer;
  ASSERT_OK(tml_go_writer_open(&writer, &sink, 26, &error), &error);
  return writer;
}

static tml_go_reader *read_back(tml_go_writer *writer) {
  ASSERT_OK(tml_go_writer_finish(writer, &error), &error);
  tml_go_writer_close(writer);
  source = tml_source_of_bytes(keep_sink(&sink));
  tml_go_reader *reader;
  ASSERT_OK(tml_go_reader_open(&reader, &source, 0, &error), &error);
  return reader;
}

/* NULL at the end of the trace. */
static const tml_go_event *next_of_kind(tml_go_reader *reader, tml_go_kind kind) {
  const tml_go_event *event;
  tml_status status;
  while ((status = tml_go_reader_next(reader, &event, &error)) == TML_OK)
    if (event->kind == kind)
      return event;
  ck_assert_msg(status == TML_END, "%s", error.message);
  return NULL;
}

TEST(no_events_give_a_valid_trace) {
  tml_go_reader *reader = read_back(open_writer());
  ck_assert_ptr_null(next_of_kind(reader, TML_GO_LOG));
  tml_go_reader_close(reader);
}

TEST(a_sync_keeps_its_clocks_and_batches) {
  tml_go_batch batch = {TML_GO2_EXPERIMENT_ALLOC_FREE, TML_ID(1), .data = TML_TEXT("\1\2\3")};
  tml_go_sync sync = {.has_clocks = true,
                      .trace_time = 50,
                      .mono = 2,
                      .wall_seconds = 59,
                      .wall_nanoseconds = 123456789,
                      .batches = {1, &batch}};
  tml_go_writer *writer = open_writer();
  ASSERT_OK(
      tml_go_writer_add(writer, &(tml_go_event){TML_GO_SYNC, .time = 42, .sync = sync}, &error),
      &error);
  tml_go_reader *reader = read_back(writer);
  const tml_go_event *read = next_of_kind(reader, TML_GO_SYNC);
  ck_assert_int_eq(read->time, 42);
  ck_assert(read->sync.has_clocks && read->sync.trace_time == 50 && read->sync.mono == 2);
  ck_assert(read->sync.wall_seconds == 59 && read->sync.wall_nanoseconds == 123456789);
  ck_assert_uint_eq(read->sync.batches.count, 1);
  ck_assert_uint_eq(tml_id_number(read->sync.batches.items[0].thread), 1);
  ASSERT_BYTES(read->sync.batches.items[0].data, batch.data);
  tml_go_reader_close(reader);
}

TEST(frames_with_one_address_stay_apart_and_a_stale_id_misleads_nobody) {
  static const tml_call outer[] = {{9, TML_STRING("inlined"), TML_STRING("a.go"), 1},
                                   {9, TML_STRING("caller"), TML_STRING("b.go"), 2}};
  static const tml_call renamed[] = {{9, TML_STRING("inlined"), TML_STRING("a.go"), 1},
                                     {9, TML_STRING("other"), TML_STRING("b.go"), 2}};
  tml_go_writer *writer = open_writer();
  tml_go_event sample = {TML_GO_STACK_SAMPLE, .time = 100, ON_GOROUTINE_1, .stack = {outer, 2, 5}};
  ASSERT_OK(tml_go_writer_add(writer, &sample, &error), &error);
  sample.stack.frames = renamed;
  ASSERT_OK(tml_go_writer_add(writer, &sample, &error), &error);
  ASSERT_OK(tml_go_writer_finish(writer, &error), &error);
  tml_go_writer_close(writer);
  const char *dump = shell_ok("tracemill dump %s", write_scratch("trace", keep_sink(&sink))).text;
  ASSERT_CONTAINS(dump, "pc=9 func=1 file=2 line=1\n\tpc=9 func=3 file=4 line=2\n");
  ASSERT_CONTAINS(dump, "pc=9 func=1 file=2 line=1\n\tpc=9 func=5 file=4 line=2\n");
}

TEST(a_refused_event_leaves_the_writer_usable) {
  tml_go_writer *writer = open_writer();
  tml_go_event event = {TML_GO_REGION_BEGIN, .time = 100, ON_GOROUTINE_1,
                        .region.type = TML_STRING("a")};
  ASSERT_OK(tml_go_writer_add(writer, &event, &error), &error);
  tml_go_event wrong = {TML_GO_REGION_END, .time = 300, ON_GOROUTINE_1,
                        .region.type = TML_STRING("b")};
  ck_assert_int_eq(tml_go_writer_add(writer, &wrong, &error), TML_INVALID);
  event.kind = TML_GO_REGION_END;
  event.time = 200;
  ASSERT_OK(tml_go_writer_add(writer, &event, &error), &error);
  tml_go_reader *reader = read_back(writer);
  ck_assert(tml_go_event_equal(next_of_kind(reader, TML_GO_REGION_END), &event));
  ck_assert_ptr_null(next_of_kind(reader, TML_GO_REGION_END));
  tml_go_reader_close(reader);
}

static int fill_the_disk(void *context, tml_bytes bytes) {
  (void)context, (void)bytes;
  return ENOSPC;
}

TEST(a_failure_of_the_sink_and_the_finish_are_final) {
  tml_go_event log = {TML_GO_LOG, .time = 100, ON_GOROUTINE_1};
  tml_go_writer *writer = open_writer();
  ASSERT_OK(tml_go_writer_finish(writer, &error), &error);
  ck_assert_int_eq(tml_go_writer_add(writer, &log, &error), TML_INVALID);
  ASSERT_CONTAINS(error.message, "finished");
  tml_go_writer_close(writer);
  tml_sink_free(&sink);

  sink = tml_sink_of_hook(fill_the_disk, NULL);
  writer = open_writer();
  ck_assert_int_eq(tml_go_writer_finish(writer, &error), TML_IO);
  ck_assert_int_eq(tml_go_writer_add(writer, &log, &error), TML_IO);
  tml_go_writer_close(writer);
  tml_sink_free(&sink);
}

TEST(times_too_large_for_a_double_stay_exact) {
  const int64_t times[] = {1001, INT64_C(1766692853123456789), INT64_C(1766692853123456791)};
  tml_go_writer *writer = open_writer();
  for (size_t i = 0; i < TML_COUNT(times); i++)
    ASSERT_OK(tml_go_writer_add(
                  writer, &(tml_go_event){TML_GO_LOG, .time = times[i], ON_GOROUTINE_1}, &error),
              &error);
  tml_go_reader *reader = read_back(writer);
  for (size_t i = 0; i < TML_COUNT(times); i++)
    ck_assert_int_eq(next_of_kind(reader, TML_GO_LOG)->time, times[i]);
  tml_go_reader_close(reader);
}

/* Goroutine 1 yields and starts again by turns, each time with a new reason. */
static tml_go_event yield_or_start(int64_t step, char reason[24]) {
  tml_go_event event = {TML_GO_GOROUTINE_TRANSITION, .time = 100 + 10 * step, ON_GOROUTINE_1,
                        .goroutine_transition = {TML_ID(1), TML_GO_GOROUTINE_RUNNING,
                                                 .to = TML_GO_GOROUTINE_RUNNABLE}};
  if (step % 2) {
    event.goroutine = (tml_id){0};
    event.goroutine_transition.from = TML_GO_GOROUTINE_RUNNABLE;
    event.goroutine_transition.to = TML_GO_GOROUTINE_RUNNING;
  } else if (step % 64 == 0) {
    snprintf(reason, 24, "reason %d", (int)step);
    event.goroutine_transition.reason.text = tml_text(reason);
  }
  return event;
}

TEST(a_long_run_is_split_into_batches_and_generations) {
  enum { STEPS = 1100000 };
  char reason[24];
  tml_go_writer *writer = open_writer();
  for (int64_t step = 0; step < STEPS; step++) {
    tml_go_event event = yield_or_start(step, reason);
    if (tml_go_writer_add(writer, &event, &error) != TML_OK)
      ck_abort_msg("%s", error.message);
  }
  tml_go_reader *reader = read_back(writer);
  int64_t step = 0, syncs = 0;
  for (const tml_go_event *event; tml_go_reader_next(reader, &event, &error) == TML_OK;) {
    tml_go_event wanted = yield_or_start(step, reason);
    step += tml_go_event_equal(event, &wanted);
    syncs += event->kind == TML_GO_SYNC;
  }
  ck_assert_int_eq(step, STEPS);
  ck_assert_int_eq(syncs, 3);
  tml_go_reader_close(reader);
}

TEST(the_example_writes_the_trace_that_the_manual_shows) {
  shell_ok("$BUILD/examples/write_go >$T/trace");
  const char *manual = (const char *)read_file("docs/guides/go-writing.md").data;
  ASSERT_CONTAINS(manual, shell_ok("tracemill events $T/trace | grep ^M= | grep -v Sync").text);
}

TEST(the_example_filters_a_trace) {
  shell_ok("$BUILD/examples/drop_logs <tests/fixtures/go/go1.26.trace >$T/trace");
  ASSERT_BYTES(
      shell_ok("TZ=UTC tracemill events $T/trace | grep ^M= | grep -v Sync").out,
      shell_ok("zgrep ^M= tests/fixtures/go/go1.26.parsed.gz | grep -Ev ' (Log|Sync) '").out);
}
