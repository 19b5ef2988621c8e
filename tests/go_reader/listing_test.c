/* `events` with a window, and as JSON. */
#include "tests/support/support.h"

#define GO "tests/fixtures/go/"

static const char *const recordings[] = {"go1.19", "go1.23-generations", "go1.26-alloc"};

LOOP_TEST(json_has_the_kinds_times_and_contexts_that_go_prints, TML_COUNT(recordings)) {
  ASSERT_BYTES(shell_ok("tracemill events --json " GO
                        "%s.trace | sed -E 's/null/-1/g; s/.{11}([-0-9]+),"
                        "\"record\":\"(\\w+)\",\"fields\":.\"thread\":([-0-9]+),\"proc\":([-0-9]+),"
                        "\"goroutine\":([-0-9]+).*/M=\\3 P=\\4 G=\\5 \\2 Time=\\1/'",
                        recordings[_i])
                   .out,
               shell_ok("zgrep -o '^M=.* Time=[-0-9]*' " GO "%s.parsed.gz", recordings[_i]).out);
}

static void assemble(void) {
  write_scratch(
      "script",
      TML_TEXT("Sync Time=1000\n"
               "M=1 P=0 G=2 Log Time=2000 Task=3 Category=\"c\" Message=\"\\\"\\n\"\n"
               "Stack=\n\tf @ 0x10\n\t\tf.go:4\n"
               "M=1 P=0 G=2 StateTransition Time=3000 GoID=2 Running->Waiting Reason=\"sleep\"\n"
               "StateTransition Time=4000 GoID=2 Waiting->Runnable\n"));
  shell_ok("tracemill assemble --events $T/script -o $T/trace");
}

TEST(a_window_of_json_lines_resolves_strings_and_stacks) {
  assemble();
  ck_assert_str_eq(
      shell_ok("tracemill events $T/trace --json --from 1us --until 2us").text,
      "{\"time_ns\":2000,\"record\":\"Log\",\"fields\":{\"thread\":1,\"proc\":0,\"goroutine\":2,"
      "\"task\":3,\"category\":\"c\",\"message\":\"\\\"\\u000a\","
      "\"stack\":[{\"function\":\"f\",\"file\":\"f.go\",\"line\":4,\"pc\":16}]}}\n"
      "{\"time_ns\":3000,\"record\":\"StateTransition\",\"fields\":{\"thread\":1,\"proc\":0,"
      "\"goroutine\":2,\"of_goroutine\":2,\"from\":\"Running\",\"to\":\"Waiting\",\"reason\":"
      "\"sleep\"}}\n");
}

TEST(a_window_outside_the_trace_gives_its_length) {
  assemble();
  ck_assert_str_eq(shell_ok("tracemill events $T/trace --from 1001ns --until 2us | wc -l").text,
                   "1\n");
  outcome result = shell("tracemill events $T/trace --from 1s");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "the trace is 0.000003001s long");
}
