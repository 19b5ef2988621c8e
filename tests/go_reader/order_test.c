/* Events come in Go's order, and print as Go prints them. cases/confirm asks Go. */
#include "tests/go_reader/traces.h"
#include "toolkit/go/print.h"

#include <stdlib.h>

static const char *const cases[] = {
    "cgo-callback",
    "coroutines",
    "equal-times",
    "far-apart-ids",
    "many-threads-wait",
    "odd-tick",
    "samples",
    "skewed-clocks",
    "snapshot",
    "steal",
    "steal-across-generations",
};

static const char *const recordings[] = {
    "go1.22", "go1.23",       "go1.23-generations", "go1.25",
    "go1.26", "go1.26-alloc", "go1.26-generations",
};

static uint64_t count_events(const char *text) {
  uint64_t count = 1;
  while ((text = strstr(text + 1, "\nM=")))
    count++;
  return count;
}

LOOP_TEST(hard_cases_read_as_go_reads_them, TML_COUNT(cases)) {
  const char *path = text_of("tests/go_reader/cases/%s", cases[_i]);
  tml_bytes wanted = read_file(text_of("%s.parsed", path));
  ASSERT_BYTES(shell_ok("tracemill assemble %s.txt -o - | TZ=UTC tracemill events -", path).out,
               wanted);
  verdict checked = check_all(assemble((const char *)read_file(text_of("%s.txt", path)).data));
  ASSERT_OK(checked.status, &checked.error);
  ck_assert_uint_eq(checked.events, count_events((const char *)wanted.data));
}

LOOP_TEST(recordings_read_as_go_reads_them, TML_COUNT(recordings)) {
  const char *path = text_of("tests/fixtures/go/%s", recordings[_i]);
  outcome wanted = shell_ok("gzip -dc %s.parsed.gz", path);
  ASSERT_BYTES(shell_ok("TZ=UTC tracemill events %s.trace", path).out, wanted.out);
  ck_assert_str_eq(shell_ok("tracemill check %s.trace", path).text,
                   text_of("ok: %llu events\n", (unsigned long long)count_events(wanted.text)));
}

TEST(a_switch_marks_the_events_that_have_no_record) {
  tml_source source = tml_source_of_bytes(
      assemble("Trace Go1.23\n" RUNNING(1) "GoCreateBlocked dt=1 new_g=2 new_stack=0 stack=0\n"
                                           "GoSwitch dt=1 g=2 g_seq=1\n" TABLES(1, "a", "b")));
  static const uint32_t origins[] = {0,
                                     TML_GO2_PROC_STATUS,
                                     TML_GO2_GO_STATUS,
                                     TML_GO2_GO_CREATE_BLOCKED,
                                     TML_GO2_GO_SWITCH,
                                     TML_GO2_GO_BLOCK,
                                     TML_GO2_GO_START,
                                     0};
  tml_go_reader *reader;
  const tml_go_event *event;
  tml_error error;
  ASSERT_OK(tml_go_reader_open(&reader, &source, 0, &error), &error);
  for (size_t i = 0; i < TML_COUNT(origins); i++) {
    ASSERT_OK(tml_go_reader_next(reader, &event, &error), &error);
    ck_assert_uint_eq(event->origin, origins[i]);
    ck_assert_int_eq(event->implied, i == 5 || i == 6);
  }
  ck_assert_int_eq(tml_go_reader_next(reader, &event, &error), TML_END);
  ck_assert_int_eq(tml_go_reader_next(reader, &event, &error), TML_END);
  tml_go_reader_close(reader);
}

TEST(a_sync_holds_its_generations_experimental_batches) {
  tml_source source = tml_source_of_bytes(
      assemble("Trace Go1.23\nExperimentalBatch exp=1 gen=1 m=4 time=9\n data=\"xyz\"\n" TABLES(
          1, "a", "b")));
  tml_go_reader *reader;
  const tml_go_event *event;
  tml_error error;
  ASSERT_OK(tml_go_reader_open(&reader, &source, 0, &error), &error);
  ASSERT_OK(tml_go_reader_next(reader, &event, &error), &error);
  tml_go_batch batch = {TML_GO2_EXPERIMENT_ALLOC_FREE, TML_ID(4), 9, TML_TEXT("xyz")};
  tml_go_event wanted = {.kind = TML_GO_SYNC,
                         .time = 9,
                         .sync = {.n = 1, .frequency = 1000000000, .batches = {1, &batch}}};
  ck_assert(tml_go_event_equal(event, &wanted));
  batch.data = TML_TEXT("xy");
  ck_assert(!tml_go_event_equal(event, &wanted));
  tml_go_reader_close(reader);
}

TEST(a_future_version_is_read_only_as_an_assumed_one) {
  const char *future = "(printf 'go 1.99'; tail -c +8 tests/fixtures/go/go1.26.trace)";
  outcome refused = shell("%s | tracemill check -", future);
  ck_assert_int_eq(refused.code, 1);
  ASSERT_CONTAINS(refused.errors, "Go1.99 is not a supported version");
  ASSERT_CONTAINS(shell_ok("%s | tracemill check --assume-version 26 -", future).text, "ok: ");
}

static const char *printed(const tml_go_event *event) {
  tml_sink out = {0};
  tml_go_event_print(&out, event);
  return (const char *)keep_sink(&out).data;
}

TEST(a_frame_cannot_forge_a_line) {
  static const tml_call frames[] = {{16, TML_STRING("f\nM=1"), TML_STRING("\x1b[2Jé.go"), 3}};
  ck_assert_str_eq(
      printed(&(tml_go_event){.kind = TML_GO_STACK_SAMPLE, .stack = TML_CALLS(frames)}),
      "M=-1 P=-1 G=-1 StackSample Time=0\nStack=\n"
      "\tf\\x0aM=1 @ 0x10\n\t\t\\x1b[2Jé.go:3\n\n");
}

TEST(an_ill_formed_event_prints_as_bad) {
  ck_assert_str_eq(printed(&(tml_go_event){.kind = TML_GO_METRIC, .proc = TML_ID(0)}),
                   "M=-1 P=0 G=-1 Metric Time=0 Name=\"Bad\" Value=Value{Bad}\n");
}

LOOP_TEST(the_wall_clock_is_in_local_time, 3) {
  static const char *const zones[][2] = {{"UTC0", "Wall=2023-12-31T23:30:00.5Z\n"},
                                         {"IST-5:30", "Wall=2024-01-01T05:00:00.5+05:30\n"},
                                         {"NST3:30", "Wall=2023-12-31T20:00:00.5-03:30\n"}};
  setenv("TZ", zones[_i][0], 1);
  tml_go_sync sync = {
      .has_clocks = true, .wall_seconds = 1704065400, .wall_nanoseconds = 500000000};
  ASSERT_CONTAINS(printed(&(tml_go_event){.kind = TML_GO_SYNC, .sync = sync}), zones[_i][1]);
}
