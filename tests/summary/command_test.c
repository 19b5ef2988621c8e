/* The command, on every format. */
#include "tests/support/support.h"

#define PERF "tests/fixtures/perf/pipe"
#define PRICES "tests/fixtures/go/prices/"

static const char *write_json(void) {
  return write_scratch(
      "a.json",
      TML_TEXT(
          "[{\"ph\":\"X\",\"name\":\"draw\",\"cat\":\"ui\",\"ts\":1,\"dur\":2,\"pid\":1,\"tid\":1},"
          "{\"ph\":\"X\",\"name\":\"draw\",\"cat\":\"ui\",\"ts\":11,\"dur\":4,\"pid\":1,\"tid\":1},"
          "{\"ph\":\"E\",\"ts\":15,\"pid\":1,\"tid\":1}]"));
}

TEST(a_go_trace_has_states_regions_tasks_pauses_and_functions) {
  const char *text = shell_ok("tracemill summary tests/fixtures/go/go1.26.trace").text;
  ASSERT_CONTAINS(text, "\nmain.main: 1 goroutine\n");
  ASSERT_CONTAINS(text, "Spans of category region");
  ASSERT_CONTAINS(text, "Spans of category task");
  ASSERT_CONTAINS(text, "stop-the-world (GC mark termination)\n");
  ASSERT_CONTAINS(text, "samples of cpu\n");
}

TEST(a_recording_has_as_many_samples_as_perf_prints) {
  const char *count = shell_ok("wc -l <" PERF ".script | tr -d ' \\n'").text;
  ASSERT_CONTAINS(shell_ok("tracemill summary --json " PERF ".data").text,
                  text_of("\"samples\":%s,", count));
}

TEST(a_window_narrows_the_tables) {
  ASSERT_CONTAINS(shell_ok("tracemill summary --json --from 5us %s", write_json()).text,
                  "\"name\":\"draw\",\"count\":1,\"incomplete\":0,\"total_ns\":4000,");
}

TEST(csv_has_one_header_and_each_files_own_rows) {
  write_json();
  outcome result = shell_ok("cd $T && cp a.json b.json && tracemill summary --csv a.json b.json | "
                            "awk -F, '$2 != \"counts\" { print $1, $2, $(NF - 9) }'");
  ck_assert_str_eq(
      result.text,
      "file table count\na.json dropped 1\na.json spans 2\nb.json dropped 1\nb.json spans 2\n");
  ASSERT_CONTAINS(result.errors, "tracemill: 2 ");
}

TEST(csv_goes_on_past_cut_files_and_names_each) {
  outcome result = shell("head -c -3 " PERF
                         ".data | tee $T/one >$T/two; tracemill summary --csv $T/one $T/two %s",
                         write_json());
  ck_assert_int_eq(result.code, 3);
  ASSERT_CONTAINS(result.text, "a.json,spans,ui,draw,2,");
  ASSERT_CONTAINS(result.errors, "/one: offset");
  ASSERT_CONTAINS(result.errors, "/two: offset");
}

TEST(an_invalid_file_gives_no_rows_at_all) {
  outcome result = shell("tracemill summary --csv %s %s", write_json(),
                         write_scratch("bad.json", TML_TEXT("[{]")));
  ck_assert_int_eq(result.code, 1);
  ck_assert_str_eq(result.text, "");
  ASSERT_CONTAINS(result.errors, "bad.json");
}

TEST(csv_refuses_options_that_it_would_ignore) {
  ck_assert_int_eq(shell("tracemill summary --csv --json %s", write_json()).code, 2);
  ck_assert_int_eq(shell("tracemill summary --csv --offset 1s $T/a.json $T/a.json").code, 2);
}

TEST(by_joins_an_arguments_value_to_the_name) {
  const char *path = write_scratch(
      "clang.json",
      TML_TEXT("[{\"ph\":\"X\",\"name\":\"Source\",\"ts\":0,\"dur\":9,\"args\":{\"f\":\"a.h\"}},"
               "{\"ph\":\"X\",\"name\":\"Source\",\"ts\":1,\"dur\":7,\"args\":{\"f\":2}},"
               "{\"ph\":\"X\",\"name\":\"Link\",\"ts\":9,\"dur\":1}]"));
  ck_assert_str_eq(
      shell_ok("tracemill summary --csv --by f %s | grep ,spans, | cut -d, -f4,8,12", path).text,
      "Source a.h,9000,2000\nSource 2,7000,7000\nLink,1000,1000\n");
}

TEST(the_answer_comes_first_and_idle_goroutines_share_a_line) {
  const char *text = shell_ok("tracemill summary --top 1 " PRICES "before.trace").text;
  ck_assert(strstr(text, "category task") < strstr(text, "category region"));
  ck_assert(strstr(text, "category region") < strstr(text, "Time by goroutine"));
  ASSERT_CONTAINS(text, "  reply\nand 1 more, which --top shows\n");
  ASSERT_CONTAINS(text, "\n8 idle goroutines of the runtime ran for ");
  ck_assert(!strstr(text, "runtime.bgsweep"));
}

TEST(a_tasks_summary_is_as_long_as_the_task) {
  const char *json = shell_ok("tracemill summary --json --task 56 " PRICES "before.trace").text;
  ASSERT_CONTAINS(json, "{\"length_ns\":40623808,");
  ASSERT_CONTAINS(json, "\"name\":\"request\",\"count\":1,\"incomplete\":0,\"total_ns\":40623808,");
}

TEST(two_runs_that_share_no_moment_point_to_diff) {
  ASSERT_CONTAINS(shell_ok("tracemill summary " PRICES "before.trace " PRICES "after.trace").errors,
                  "tracemill diff BEFORE AFTER");
}

/* Without a window the Go importer adds up by itself, and with one it sends every event. */
LOOP_TEST(a_window_that_holds_everything_changes_no_figure, 9) {
  static const char *const versions[] = {"1.11", "1.22", "1.26"};
  static const char *const views[] = {"proc", "thread", "goroutine"};
  const char *command = text_of("tracemill summary --json --view %s tests/fixtures/go/go%s.trace",
                                views[_i % 3], versions[_i / 3]);
  ASSERT_BYTES(shell_ok("%s", command).out, shell_ok("%s --from 0s --until 999s", command).out);
}

/* Counts and adds up the syscalls and the regions in what `go tool trace -d=parsed` printed. A
 * region also ends with its goroutine. */
static const char count_of_go[] =
    "{ time = substr($5, 6) }"
    "/ Running->Syscall / { entered[$6] = time }"
    "/ Syscall->Runn/ && entered[$6] { calls++; in_calls += time - entered[$6]; entered[$6] = 0 }"
    "$4 == \"RegionBegin\" { began[$3, ++depth[$3]] = time }"
    "$4 == \"RegionEnd\" && depth[$3] { regions++; longest = max(time - began[$3, depth[$3]--]) }"
    "/ Running->NotExist / { regions += depth[$3] }"
    "function max(time) { return time > longest ? time : longest }"
    "END { print calls, in_calls, regions, longest }";

LOOP_TEST(spans_agree_with_a_count_of_gos_own_listing, 3) {
  static const char *const names[] = {"1.22", "1.23-generations", "1.26"};
  const char *path = text_of("tests/fixtures/go/go%s", names[_i]);
  ck_assert_str_eq(shell_ok("tracemill summary --csv %s.trace | awk -F, '$2 != \"spans\" { next }"
                            "$3 == \"syscall\" { calls = $5; in_calls = $8 }"
                            "$3 == \"region\" { regions += $5; if ($11 > longest) longest = $11 }"
                            "END { print calls, in_calls, regions, longest }'",
                            path)
                       .text,
                   shell_ok("gzip -dc %s.parsed.gz | awk '%s'", path, count_of_go).text);
}

TEST(a_json_span_may_have_the_category_of_gos_runs) {
  const char *path = write_scratch(
      "a.json",
      TML_TEXT("[{\"ph\":\"X\",\"name\":\"n\",\"cat\":\"goroutine\",\"ts\":0,\"dur\":9}]"));
  ASSERT_CONTAINS(shell_ok("tracemill summary --csv %s", path).text,
                  ",spans,goroutine,n,1,0,,9000,");
}
