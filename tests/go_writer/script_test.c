/* assemble --events. */
#include "tests/support/support.h"

#define FIXTURES "tests/fixtures/go/"
#define EVENTS "TZ=UTC tracemill events"

static outcome assemble(const char *script) {
  write_scratch("script", tml_text(script));
  return shell("cd $T && tracemill assemble --events script -o trace");
}

static const char *events_of(const char *script) {
  outcome result = assemble(script);
  ck_assert_msg(result.code == 0, "%s", result.errors);
  return shell_ok(EVENTS " $T/trace | grep -v ' Sync '").text;
}

static const struct {
  const char *name;
  int version;
} recordings[] = {{"go1.22", 22},
                  {"go1.23-generations", 23},
                  {"go1.25", 25},
                  {"go1.26-alloc", 26},
                  {"go1.26-generations", 26}};

LOOP_TEST(what_go_prints_assembles_to_a_trace_that_prints_the_same, TML_COUNT(recordings)) {
  const char *name = recordings[_i].name;
  shell_ok("tracemill assemble --events " FIXTURES "%s.parsed.gz --assume-version %d -o $T/trace",
           name, recordings[_i].version);
  ASSERT_BYTES(shell_ok(EVENTS " $T/trace").out,
               shell_ok("zcat " FIXTURES "%s.parsed.gz", name).out);
}

/* Go's reader gives each of these back as it is. */
static const char *const exact_scripts[] = {
    /* A proc that is in a syscall as the trace starts, which returns at once. */
    "M=1 P=-1 G=-1 StateTransition Time=100 ProcID=0 Undetermined->Running Reason=\"\"\n"
    "M=1 P=0 G=-1 StateTransition Time=110 GoID=1 Undetermined->Syscall Reason=\"\"\n"
    "M=1 P=0 G=1 StateTransition Time=120 GoID=1 Syscall->Running Reason=\"\"\n",
    /* The same start, but the proc is a new one. */
    "M=1 P=-1 G=-1 StateTransition Time=100 ProcID=0 Undetermined->Running Reason=\"\"\n"
    "M=1 P=0 G=-1 StateTransition Time=110 GoID=1 Undetermined->Syscall Reason=\"\"\n"
    "M=1 P=0 G=1 StateTransition Time=120 GoID=1 Syscall->Runnable Reason=\"\"\n",
    /* A steal from a thread whose goroutine is not known yet. */
    "M=1 P=-1 G=-1 StateTransition Time=100 ProcID=0 Undetermined->Running Reason=\"\"\n"
    "M=2 P=-1 G=-1 StateTransition Time=110 ProcID=0 Running->Idle Reason=\"\"\n"
    "M=1 P=-1 G=-1 StateTransition Time=120 GoID=1 Undetermined->Syscall Reason=\"\"\n"
    "M=1 P=-1 G=1 StateTransition Time=130 GoID=1 Syscall->Runnable Reason=\"\"\n",
    /* A cgo callback ends with its proc, which another thread then takes. */
    "M=1 P=-1 G=-1 StateTransition Time=100 ProcID=0 Undetermined->Idle Reason=\"\"\n"
    "M=1 P=-1 G=-1 StateTransition Time=110 GoID=4 NotExist->Syscall Reason=\"\"\n"
    "M=1 P=-1 G=4 StateTransition Time=120 ProcID=0 Idle->Running Reason=\"\"\n"
    "M=1 P=0 G=4 StateTransition Time=130 GoID=4 Syscall->Runnable Reason=\"\"\n"
    "M=1 P=0 G=-1 StateTransition Time=140 GoID=4 Runnable->Running Reason=\"\"\n"
    "M=1 P=0 G=4 StateTransition Time=150 GoID=4 Running->Syscall Reason=\"\"\n"
    "M=1 P=0 G=4 StateTransition Time=160 ProcID=0 Running->Idle Reason=\"\"\n"
    "M=1 P=0 G=4 StateTransition Time=161 GoID=4 Syscall->NotExist Reason=\"\"\n"
    "M=2 P=-1 G=-1 StateTransition Time=170 ProcID=0 Idle->Idle Reason=\"\"\n"
    "M=2 P=-1 G=-1 StateTransition Time=180 ProcID=0 Idle->Running Reason=\"\"\n",
    /* One thread states another's syscall; a third gives up its proc in one, as the trace ends. */
    "M=1 P=-1 G=-1 StateTransition Time=100 ProcID=0 Undetermined->Running Reason=\"\"\n"
    "M=1 P=0 G=-1 StateTransition Time=110 GoID=1 Undetermined->Running Reason=\"\"\n"
    "M=2 P=0 G=1 StateTransition Time=120 GoID=2 Undetermined->Syscall Reason=\"\"\n"
    "M=1 P=0 G=1 StateTransition Time=130 GoID=1 Running->Syscall Reason=\"\"\n"
    "M=1 P=0 G=1 StateTransition Time=140 ProcID=0 Running->Idle Reason=\"\"\n",
};

LOOP_TEST(syscalls_and_callbacks_read_back_exactly, TML_COUNT(exact_scripts)) {
  ck_assert_str_eq(events_of(exact_scripts[_i]), exact_scripts[_i]);
}

TEST(statuses_are_supplied_in_every_generation) {
  ck_assert_str_eq(
      events_of("M=1 P=0 G=1 StateTransition Time=100 GoID=2 Waiting->Runnable\n"
                "Sync Time=200\n"
                "M=1 P=0 G=1 StateTransition Time=300 GoID=1 Running->Syscall\n"
                "M=2 StateTransition Time=400 ProcID=1 Idle->Running\n"
                "M=2 P=1 StateTransition Time=400 GoID=2 Runnable->Running\n"),
      "M=1 P=-1 G=-1 StateTransition Time=96 ProcID=0 Undetermined->Running Reason=\"\"\n"
      "M=1 P=0 G=-1 StateTransition Time=97 GoID=1 Undetermined->Running Reason=\"\"\n"
      "M=1 P=0 G=1 StateTransition Time=98 GoID=2 Undetermined->Waiting Reason=\"\"\n"
      "M=1 P=0 G=1 StateTransition Time=100 GoID=2 Waiting->Runnable Reason=\"\"\n"
      "M=1 P=0 G=1 StateTransition Time=296 ProcID=0 Running->Running Reason=\"\"\n"
      "M=1 P=0 G=1 StateTransition Time=300 GoID=1 Running->Syscall Reason=\"\"\n"
      "M=2 P=-1 G=-1 StateTransition Time=396 ProcID=1 NotExist->Idle Reason=\"\"\n"
      "M=2 P=-1 G=-1 StateTransition Time=400 ProcID=1 Idle->Running Reason=\"\"\n"
      "M=2 P=1 G=-1 StateTransition Time=401 GoID=2 Runnable->Runnable Reason=\"\"\n"
      "M=2 P=1 G=-1 StateTransition Time=402 GoID=2 Runnable->Running Reason=\"\"\n");
}

TEST(a_script_from_windows_with_comments_and_spaces_is_the_same) {
  const char *plain = events_of("M=1 P=0 G=1 Log Time=50 Task=0 Category=\"\" Message=\"\\u00e9\"\n"
                                "Stack=\n\tf[a @ 0x1] @ 0x10\n\t\tC:/a b.go:3\n");
  ASSERT_CONTAINS(plain, "Message=\"\xc3\xa9\"\nStack=\n\tf[a @ 0x1] @ 0x10\n\t\tC:/a b.go:3\n");
  ck_assert_str_eq(events_of("\xef\xbb\xbf# A log.\r\n\r\n"
                             "G=1 M=1 P=0 Log Message=\"\xc3\xa9\"  Time=50 \r\n"
                             "Stack=\r\n  f[a @ 0x1] @ 0x10\r\n\r\n  # Why.\r\n    C:/a b.go:3"),
                   plain);
}

TEST(a_generation_ends_with_its_tables_even_if_they_are_empty) {
  ASSERT_CONTAINS(shell_ok("echo Sync Time=5 | tracemill assemble --events - --assume-version 22 "
                           "-o $T/trace && tracemill check $T/trace && tracemill dump $T/trace")
                      .text,
                  "size=1\nStrings\n");
}

TEST(a_wall_time_may_be_in_any_zone) {
  ck_assert_int_eq(assemble("Sync Time=9 Mono=5 Wall=2024-03-01T01:00:00.25+02:30\n").code, 0);
  ASSERT_CONTAINS(shell_ok(EVENTS " $T/trace").text,
                  "Time=9 N=1 Trace=9 Mono=5 Wall=2024-02-29T22:30:00.25Z");
}

#define ON "M=1 P=0 G=1 "
#define START ON "Log Time=10\n"

static const struct {
  const char *script, *place, *cause;
} mistakes[] = {
    {"\n# Nothing.\n", "script:1:1", "holds no event"},
    {START ON "Lug Time=20\n", "script:2:13", "one of Sync, Metric,"},
    {START ON "Log\n", "script:2:16", "lacks Time="},
    {START ON "Log Time=20 Time=30\n", "script:2:25", "one of Task= Category= Message="},
    {START ON "Log Time=99999999999999999999\n", "script:2:22", "out of range"},
    {START ON "Log Time=20 Message=\"open\n", "script:2:33", "a string in double quotes"},
    {START ON "Log Time=20 Message=\"\\ud800\"\n", "script:2:33", "no character"},
    {START ON "Metric Time=20 Name=\"/test\" Value=1\n", "script:2:33", "/gc/heap/goal:bytes"},
    {START ON "RangeBegin Time=20 Name=\"stop-the-world (a) - INVALID\"\n", "script:2:37",
     "GC mark"},
    {START ON "RangeBegin Time=20 Name=\"GC mark assist\" Scope=Thread(1)\n", "script:2:60",
     "None,"},
    {START ON "StateTransition Time=20 GoID=1 Running=>Waiting\n", "script:2:44", "one of Undet"},
    {START ON "StateTransition Time=20 ProcID=0 Running->Idle Reason=\"x\"\n", "script:2:67",
     "no reason"},
    {START ON "Experimental Time=20 Name=Span Args=[id=1\n", "script:2:54", "expected ]"},
    {"Sync Time=1 Wall=2023-02-29T00:00:00Z\n", "script:1:18", "a time such as"},
    {"Stack=\n", "script:1:1", "follows its event"},
    {START "TransitionStack=\n", "script:2:1", "goroutine's StateTransition"},
    {START "Stack=\nStack=\n", "script:3:1", "already"},
    {START "Stack=\n\tf\n", "script:3:1", "FUNCTION @ 0xPC"},
    {START "Stack=\n\tf @ 0x1\n\n\t\tf.go\n", "script:5:1", "FILE:LINE"},
    {START "\tf @ 0x1\n", "script:2:1", "only frames are indented"},

    {START ON "Log Time=9\n", "script:2:1", "before that of the last event"},
    {START "M=1 P=0 G=2 Log Time=20\n", "script:2:1", "thread 1 has P=0 G=1"},
    {START "M=2 P=0 Log Time=20\n", "script:2:1", "thread 2 has P=-1 G=-1"},
    {START "M=2 Log Time=20\n", "script:2:1", "UserLog"},
    {START ON "StateTransition Time=20 GoID=2 Runnable->Waiting\n", "script:2:1",
     "Runnable->Waiting"},
    {START ON "StateTransition Time=20 GoID=1 Waiting->Runnable\n", "script:2:1", "goroutine 1"},
    {START ON "StateTransition Time=20 GoID=1 Undetermined->Waiting\n", "script:2:1",
     "known already"},
    {START ON "StateTransition Time=20 GoID=2 Undetermined->Running\n", "script:2:1",
     "whose goroutine is 1"},
    {START "StateTransition Time=20 ProcID=1 Undetermined->Running\n", "script:2:1",
     "without a thread"},
    {START "M=2 StateTransition Time=20 ProcID=0 Running->Idle\n", "script:2:1", "proc 0"},
    {START ON "StateTransition Time=20 GoID=1 Running->NotExist\n"
              "M=1 P=0 StateTransition Time=30 GoID=1 Runnable->Running\n",
     "script:3:1", "goroutine 1"},
    {ON "RegionBegin Time=10 Type=\"outer\"\n" ON "RegionBegin Time=20 Type=\"inner\"\n" ON
        "RegionEnd Time=30 Type=\"outer\"\n",
     "script:3:1", "inner"},
    {ON "TaskBegin Time=10 ID=1 Type=\"a\"\n" ON "TaskEnd Time=20 ID=1 Type=\"b\"\n", "script:2:1",
     "did not begin with"},
    {ON "RangeBegin Time=10 Name=\"stop-the-world (a)\" Scope=Goroutine(1)\n" ON
        "RangeEnd Time=20 Name=\"stop-the-world (b)\" Scope=Goroutine(1)\n",
     "script:2:1", "another reason"},
};

LOOP_TEST(a_mistake_is_named_with_its_place_and_leaves_no_file, TML_COUNT(mistakes)) {
  outcome result = assemble(mistakes[_i].script);
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, text_of("%s: ", mistakes[_i].place));
  ASSERT_CONTAINS(result.errors, mistakes[_i].cause);
  ck_assert_int_eq(shell("test -e $T/trace").code, 1);
}

TEST(the_script_of_the_manual_assembles) {
  shell_ok("tracemill assemble --events docs/examples/two_goroutines.events -o $T/trace");
  ASSERT_CONTAINS(shell_ok("tracemill check $T/trace").text, "ok");
  ASSERT_CONTAINS((const char *)read_file("docs/guides/go-writing.md").data,
                  (const char *)read_file("docs/examples/two_goroutines.events").data);
}
