/* cut. */
#include "tests/go_surgery/traces.h"

#include <inttypes.h>

/* The next event of the window that says something new. */
static const tml_go_event *next_in_window(walk *trace, int64_t start, int64_t end) {
  for (const tml_go_event *event; (event = walk_next(trace)) != NULL && event->time <= end;)
    if (event->time >= start && event->kind != TML_GO_RANGE_ACTIVE)
      return event;
  return NULL;
}

static void assert_window_is_kept(tml_bytes whole, int64_t start, int64_t end) {
  walk original, window;
  tml_error error;
  const tml_go_event *sync;
  walk_open(&original, whole);
  ASSERT_OK(tml_go_reader_next(original.reader, &sync, &error), &error);
  int64_t first = sync->time;

  tml_sink out = {0};
  walk_open(&window, whole);
  tml_status status = tml_go_cut(window.reader, start - first, end - first,
                                 tml_go_reader_version(window.reader), &out, NULL, &error);
  ck_assert_msg(status == TML_OK, "%" PRId64 " to %" PRId64 ": %s", start, end, error.message);
  tml_go_reader_close(window.reader);

  walk_open(&window, tml_sink_bytes(&out));
  for (const tml_go_event *wanted; (wanted = next_in_window(&original, start, end)) != NULL;) {
    const tml_go_event *got = next_in_window(&window, start, end);
    if (!got || !tml_go_event_equal(got, wanted))
      ck_abort_msg("%" PRId64 " to %" PRId64 " differs at %" PRId64, start, end, wanted->time);
  }
  ck_assert_ptr_null(next_in_window(&window, start, end));
  walk_close(&window);
  tml_go_reader_close(original.reader);
  tml_sink_free(&out);
}

enum { MOST_EVENTS = 20000 };

static size_t read_times(tml_bytes bytes, int64_t times[MOST_EVENTS]) {
  walk trace;
  size_t count = 0;
  walk_open(&trace, bytes);
  for (const tml_go_event *event; count < MOST_EVENTS && (event = walk_next(&trace)) != NULL;)
    times[count++] = event->time;
  walk_close(&trace);
  return count;
}

LOOP_TEST(any_window_is_valid_and_holds_the_same_events, RECORDING_COUNT) {
  static int64_t times[MOST_EVENTS];
  tml_bytes whole = recording(_i);
  size_t count = read_times(whole, times);
  uint64_t seed = 7 + (uint64_t)_i;
  for (int round = 0; round < 100; round++) {
    size_t first = round < 10 ? (size_t)round : (size_t)(next_random(&seed) % count);
    size_t last = first + (size_t)(next_random(&seed) % (count - first));
    assert_window_is_kept(whole, times[first], times[last]);
  }
}

TEST(a_window_may_start_at_any_step_of_a_syscall_or_a_callback) {
  static int64_t times[MOST_EVENTS];
  tml_bytes whole =
      trace_of_script("M=1 P=0 G=1 RegionBegin Time=1000 Type=\"call\"\n"
                      "M=1 P=0 G=1 StateTransition Time=1100 GoID=1 Running->Syscall\n"
                      "M=2 StateTransition Time=1200 ProcID=0 Running->Idle\n"
                      "M=3 StateTransition Time=1300 GoID=4 NotExist->Syscall\n"
                      "M=3 G=4 StateTransition Time=1400 ProcID=0 Idle->Running\n"
                      "M=3 P=0 G=4 StateTransition Time=1500 GoID=4 Syscall->Runnable\n"
                      "M=3 P=0 StateTransition Time=1600 GoID=4 Runnable->Running\n"
                      "M=3 P=0 G=4 StateTransition Time=1700 GoID=4 Running->Syscall\n"
                      "M=3 P=0 G=4 StateTransition Time=1800 ProcID=0 Running->Idle\n"
                      "M=3 P=0 G=4 StateTransition Time=1801 GoID=4 Syscall->NotExist\n"
                      "Sync Time=1900\n"
                      "M=1 G=1 StateTransition Time=2000 ProcID=0 Idle->Running\n"
                      "M=1 P=0 G=1 StateTransition Time=2100 GoID=1 Syscall->Runnable\n"
                      "M=1 P=0 StateTransition Time=2200 GoID=1 Runnable->Running\n"
                      "M=1 P=0 G=1 RegionEnd Time=2300 Type=\"call\"\n");
  size_t count = read_times(whole, times);
  for (size_t i = 0; i < count; i++)
    assert_window_is_kept(whole, times[i], times[count - 1]);
}

TEST(a_goroutine_in_a_syscall_may_have_a_proc_that_is_not) {
  tml_bytes whole =
      trace_of_script("M=1 StateTransition Time=1000 ProcID=0 Undetermined->Running\n"
                      "M=1 P=0 StateTransition Time=1100 GoID=1 Undetermined->Syscall\n"
                      "M=1 P=0 G=1 StateTransition Time=1200 GoID=1 Syscall->Runnable\n");
  assert_window_is_kept(whole, 1200, 1200);
}

TEST(all_that_is_open_is_restated_before_the_window) {
  trace_of_script(
      "Sync Time=1000 Mono=500 Wall=2030-01-01T00:00:00.999999Z\n"
      "M=1 P=0 G=9 TaskBegin Time=1100 ID=5 Parent=4 Type=\"orphan\"\n"
      "M=1 P=0 G=9 Log Time=1110 Message=\"unused text\"\n"
      "M=1 P=0 G=9 StateTransition Time=1200 GoID=9 Running->NotExist\n"
      "M=1 P=0 G=1 RegionBegin Time=1300 Task=5 Type=\"outer\"\n"
      "M=1 P=0 G=1 RegionBegin Time=1400 Type=\"inner\"\n"
      "M=1 P=0 G=1 RangeBegin Time=1500 Name=\"GC concurrent mark phase\"\n"
      "M=1 P=0 G=1 RangeBegin Time=1600 Name=\"GC mark assist\" Scope=Goroutine(1)\n"
      "M=1 P=0 G=1 StateTransition Time=1700 GoID=1 Running->Waiting Reason=\"sleep\"\n"
      "Stack=\n\tf @ 0x1\n\t\tf.go:2\n"
      "M=2 P=1 G=2 Metric Time=1800 Name=\"/gc/heap/goal:bytes\" Value=77\n"
      "M=2 P=1 G=2 RangeBegin Time=1900 Name=\"stop-the-world (why)\" Scope=Goroutine(2)\n"
      "M=2 P=1 G=2 RangeBegin Time=2000 Name=\"GC incremental sweep\" Scope=Proc(1)\n"
      "M=2 P=1 G=2 Log Time=3000 Message=\"inside\"\n"
      "M=2 P=1 G=2 Log Time=4000 Message=\"after\"\n"
      "StateTransition Time=5000 GoID=3 Undetermined->Waiting\n");
  shell_ok("tracemill cut $T/trace --from 2us --until 2500ns -o $T/window");
  const char *events = events_in("window");
  static const char *const in_order[] = {
      "G=9 Metric",
      "Uint64(77)",
      "G=9 TaskBegin",
      "ID=5 Parent=4 Type=\"orphan\"",
      "GoID=9 Running->NotExist",
      "G=1 RegionBegin",
      "Task=5 Type=\"outer\"",
      "Task=0 Type=\"inner\"",
      "P=0 G=1 RangeActive",
      "Name=\"GC mark assist\" Scope=Goroutine(1)",
      "GoID=1 Running->Waiting Reason=\"sleep\"\nTransitionStack=\n\tf @ 0x1",
      "Name=\"stop-the-world (why)\" Scope=Goroutine(2)",
      "Name=\"GC concurrent mark phase\"",
      "M=2 P=1 G=2 RangeActive",
      "Name=\"GC incremental sweep\" Scope=Proc(1)",
      "M=2 P=1 G=2 Log Time=3000",
      "Time=3501 GoID=3 Undetermined->Waiting"};
  for (size_t i = 0; i < TML_COUNT(in_order); i++) {
    ASSERT_CONTAINS(events, in_order[i]);
    events = strstr(events, in_order[i]);
  }
  ck_assert_int_eq(shell("grep -aE 'unused text|after' $T/window").code, 1);
  ASSERT_CONTAINS(shell_ok("TZ=UTC tracemill events $T/window").text,
                  "Trace=2978 Mono=2478 Wall=2030-01-01T00:00:01.000000978Z");
}

TEST(a_window_too_near_time_zero_says_that_its_events_moved) {
  trace_of_script("M=1 P=0 G=1 RegionBegin Time=4 Type=\"a\"\n"
                  "M=1 P=0 G=1 StateTransition Time=5 GoID=1 Running->Waiting\n"
                  "StateTransition Time=6 GoID=1 Waiting->Runnable\n");
  ASSERT_CONTAINS(shell_ok("tracemill cut $T/trace --from 5ns -o $T/window").errors,
                  "events moved later, to make room for those added: 1");
}

TEST(no_bounds_keep_everything) {
  ASSERT_BYTES(shell_ok("tracemill cut " FIXTURES
                        "go1.26-generations.trace -o - | TZ=UTC tracemill events -")
                   .out,
               shell_ok("zcat " FIXTURES "go1.26-generations.parsed.gz").out);
}

TEST(an_empty_window_gives_the_length_of_the_trace) {
  trace_of_script("Sync Time=1000\nM=1 P=0 G=1 Log Time=1500000999\n");
  static const char *const windows[] = {"--from 2s", "--from 1ms --until 2ms", "--until -1s",
                                        "--from 1s --until 1ms"};
  for (size_t i = 0; i < TML_COUNT(windows); i++) {
    outcome result = shell("tracemill cut $T/trace %s -o $T/window", windows[i]);
    ck_assert_int_eq(result.code, 1);
    ASSERT_CONTAINS(result.errors, "the trace is 1.500000000s long");
  }
}

TEST(a_truncated_trace_gives_what_it_has_of_the_window) {
  outcome result = shell("head -c -9 " FIXTURES
                         "go1.26-generations.trace | tracemill cut - --from 9us -o $T/out");
  ck_assert_int_eq(result.code, 3);
  shell_ok("tracemill check $T/out");
}

TEST(an_old_trace_is_pointed_to_convert) {
  outcome result = shell("tracemill cut " FIXTURES "go1.21.trace --from 1ms -o $T/out");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "convert --from T --until T");
}

/* The writer's tick is a nanosecond, and the runtime's is longer, so that tells who wrote each. */
TEST(generations_inside_the_window_are_copied) {
  const char *frequencies =
      "tracemill dump - | grep -o 'freq=[0-9]*' | uniq | cut -c 6- | paste -s";
  const char *path = FIXTURES "go1.26-generations.trace";
  const char *own = shell_ok("<%s %s | tr -d '\\n'", path, frequencies).text;
  ck_assert_str_eq(shell_ok("tracemill cut %s --from 9us -o - | %s", path, frequencies).text,
                   text_of("1000000000\t%s\n", own));
  ck_assert_str_eq(
      shell_ok("tracemill cut %s --from 9us --until 70ms -o - | %s", path, frequencies).text,
      text_of("1000000000\t%s\t1000000000\n", own));
}

static const char two_tasks[] = "Sync Time=1000\n"
                                "M=1 P=0 G=1 TaskEnd Time=1500 ID=4\n"
                                "M=1 P=0 G=1 Log Time=1999 Message=\"before\"\n"
                                "M=1 P=0 G=1 TaskBegin Time=2000 ID=5 Type=\"request\"\n"
                                "M=1 P=0 G=1 TaskBegin Time=2100 ID=6 Type=\"endless\"\n"
                                "Sync Time=2500\n"
                                "M=1 P=0 G=1 TaskEnd Time=3000 ID=5\n"
                                "M=1 P=0 G=1 Log Time=3001 Message=\"after\"\n";

TEST(a_task_is_cut_from_its_begin_to_its_end) {
  trace_of_script(two_tasks);
  const char *kinds =
      "-o - | tracemill events - | grep -oE '(Task...|Log).*Time=[0-9]*' | paste -s";
  ck_assert_str_eq(shell_ok("tracemill cut $T/trace --task 5 %s", kinds).text,
                   "TaskBegin Time=2000\tTaskBegin Time=2100\tTaskEnd Time=3000\n");
  ASSERT_CONTAINS(shell_ok("tracemill cut $T/trace --task 6 %s", kinds).text,
                  "TaskBegin Time=2100\tTaskEnd Time=3000\tLog Time=3001\n");
}

TEST(a_task_that_cannot_be_cut_says_what_to_do) {
  static const struct {
    const char *arguments, *message;
    int code;
  } cases[] = {{"$T/trace --task 4", "`--until 500ns` keeps the rest", 1},
               {"$T/trace --task 7", "no task 7 begins", 1},
               {"$T/trace --task 0", "tasks count from 1", 2},
               {"$T/trace --task 5 --from 1us", "--task sets the window", 2},
               {"tests/fixtures/perf/plain.data --task 5", "one Go trace only", 2}};
  trace_of_script(two_tasks);
  for (size_t i = 0; i < TML_COUNT(cases); i++) {
    outcome result = shell("tracemill cut %s -o $T/out", cases[i].arguments);
    ck_assert_int_eq(result.code, cases[i].code);
    ASSERT_CONTAINS(result.errors, cases[i].message);
  }
}

/* The second starts 1000 ns after the first, by the monotonic clock. */
static void write_two_of_one_run(void) {
  trace_of_script(
      "Sync Time=1000 Mono=5000\n"
      "M=1 P=0 G=1 Log Time=2400\nM=1 P=0 G=1 Log Time=2600\nM=1 P=0 G=1 Log Time=3100\n");
  shell_ok("gzip -c $T/trace >$T/a.trace.gz");
  trace_of_script(
      "Sync Time=70000 Mono=6000\n"
      "M=1 P=0 G=1 Log Time=70400\nM=1 P=0 G=1 Log Time=70600\nM=1 P=0 G=1 Log Time=71100\n");
}

TEST(several_files_are_cut_on_one_origin_of_time) {
  write_two_of_one_run();
  const char *logs =
      "for f in out/a.trace out/trace; do tracemill events $f; done | grep -o 'Log Time=[0-9]*'";
  ck_assert_str_eq(
      shell_ok("cd $T; tracemill cut trace a.trace.gz --from 1500ns --until 2us -o out; %s", logs)
          .text,
      "Log Time=2600\nLog Time=70600\n");
}

TEST(several_files_are_cut_all_or_none) {
  write_two_of_one_run();
  outcome empty = shell(
      "cd $T; tracemill cut a.trace.gz trace --from 2100ns --until 2100ns --offset 0ns -o out");
  ck_assert_int_eq(empty.code, 1);
  ASSERT_CONTAINS(empty.errors, "tracemill: trace: ");
  ASSERT_CONTAINS(shell("cd $T; tracemill cut trace ./trace -o out").errors, "would have one name");
  ASSERT_CONTAINS(shell("cd $T; tracemill cut trace - -o out <trace").errors, "cut by itself");
  shell_ok("test ! -e $T/out");
}
