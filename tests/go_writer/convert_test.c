/* convert --to go1.NN, judged by what Go prints for the original. */
#include "tests/support/support.h"

#define FIXTURES "tests/fixtures/go/"

static const char *const names[] = {"go1.22", "go1.23-generations", "go1.25", "go1.26-generations",
                                    "go1.26-alloc"};

LOOP_TEST(every_version_from_23_on_holds_the_same_events, TML_COUNT(names)) {
  static const char without_clocks[] = "sed 's/ Trace=[0-9]* Mono=.*//'";
  tml_bytes wanted = shell_ok("zcat " FIXTURES "%s.parsed.gz | %s", names[_i], without_clocks).out;
  for (int version = 23; version <= 26; version++) {
    shell_ok("tracemill convert " FIXTURES "%s.trace --to go1.%d -o $T/out", names[_i], version);
    ck_assert(tml_starts_with(read_file(scratch("out")),
                              tml_text(text_of("go 1.%d trace", version == 24 ? 23 : version))));
    ASSERT_BYTES(shell_ok("tracemill events $T/out | %s", without_clocks).out, wanted);
  }
}

TEST(a_version_with_clocks_keeps_them_and_loses_nothing) {
  outcome result = shell_ok("tracemill convert " FIXTURES "go1.26-generations.trace --to go1.25 "
                            "-o - | TZ=UTC tracemill events -");
  ck_assert_str_eq(result.errors, "");
  ASSERT_BYTES(result.out, shell_ok("zcat " FIXTURES "go1.26-generations.parsed.gz").out);
}

TEST(what_22_cannot_hold_is_rewritten_or_counted) {
  const char *notes =
      shell_ok("tracemill convert " FIXTURES "go1.26-alloc.trace --to go1.22 -o $T/out").errors;
  shell_ok("tracemill check $T/out");
  outcome count = shell_ok("zgrep -c ' Experimental ' " FIXTURES "go1.26-alloc.parsed.gz");
  ASSERT_CONTAINS(notes, text_of("%.*s experimental events", (int)count.out.size - 1, count.text));
  ASSERT_CONTAINS(notes, "experimental batches dropped");
  ASSERT_CONTAINS(notes, "clock snapshots dropped");

  notes = shell_ok("tracemill convert " FIXTURES "go1.26.trace --to go1.22 -o $T/out").errors;
  ASSERT_CONTAINS(notes, "goroutines created blocked");
  ASSERT_CONTAINS(notes, "stacks of goroutine statuses");
  static const char wakings[] = "grep -o 'GoID=.* Waiting->Runnable'";
  ASSERT_BYTES(shell_ok("tracemill events $T/out | %s", wakings).out,
               shell_ok("zcat " FIXTURES "go1.26.parsed.gz | %s", wakings).out);
}

TEST(clocks_that_had_to_be_made_up_are_reported) {
  ASSERT_CONTAINS(
      shell_ok("tracemill convert " FIXTURES "go1.22.trace --to go1.26 -o $T/out").errors,
      "had no clock snapshot");
}

TEST(a_cut_input_gives_its_whole_generations) {
  outcome result = shell("head -c -20 " FIXTURES "go1.26-generations.trace | "
                         "tracemill convert - --to go1.25 -o $T/out");
  ck_assert_int_eq(result.code, 3);
  shell_ok("tracemill check $T/out");
}

TEST(a_window_converts_as_it_cuts) {
  shell_ok("tracemill convert " FIXTURES "go1.26.trace --to go1.26 --from 1ms -o $T/converted && "
           "tracemill cut " FIXTURES
           "go1.26.trace --from 1ms -o $T/cut && cmp $T/converted $T/cut");
}

static const struct {
  const char *arguments;
  int code;
  const char *cause;
} refusals[] = {
    {"go1.21.trace --to go1.26", 1, "a Go 1.21 trace cannot be converted"},
    {"go1.26.trace --to go1.21", 2, "go1.22 to go1."},
    {"go1.26.trace go1.25.trace --to go1.26", 2, "from one file"},
    {"go1.26.trace --to go1.26 --goroutine 1", 2, "--goroutine does not apply"},
};

LOOP_TEST(what_cannot_be_converted_is_refused, TML_COUNT(refusals)) {
  outcome result =
      shell("cd " FIXTURES " && tracemill convert %s -o $T/out", refusals[_i].arguments);
  ck_assert_int_eq(result.code, refusals[_i].code);
  ASSERT_CONTAINS(result.errors, refusals[_i].cause);
}
