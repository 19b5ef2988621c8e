/* Merging through the program. */
#include "tests/support/support.h"

#define GO "tests/fixtures/go/"

static const char arrow[] =
    "[{\"ph\":\"X\",\"pid\":7,\"tid\":1,\"name\":\"a\",\"ts\":1,\"dur\":5},"
    "{\"ph\":\"s\",\"pid\":7,\"tid\":1,\"name\":\"f\",\"cat\":\"c\",\"id\":1,\"ts\":2},"
    "{\"ph\":\"f\",\"pid\":7,\"tid\":1,\"name\":\"f\",\"cat\":\"c\",\"id\":1,\"ts\":3,\"bp\":\"e\"}"
    "]";

TEST(files_that_share_pids_and_flow_ids_are_kept_apart) {
  const char *path = write_scratch("a.json", tml_text(arrow));
  shell_ok("tracemill convert %s %s --offset 2us -o $T/both.json", path, path);
  const char *text = (const char *)read_file(scratch("both.json")).data;
  ASSERT_CONTAINS(text, "\"pid\":7,\"tid\":1,\"name\":\"a\",\"cat\":\"\",\"ts\":1");
  ASSERT_CONTAINS(text, "\"pid\":20000007,\"tid\":1,\"name\":\"a\",\"cat\":\"\",\"ts\":3");
  ASSERT_CONTAINS(shell_ok("tracemill summary --json $T/both.json").text, "\"flows\":4");
}

TEST(json_needs_an_offset) {
  const char *path = write_scratch("a.json", tml_text(arrow));
  outcome result = shell("tracemill convert " GO "go1.26.trace %s -o $T/both.json", path);
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "a.json");
  ASSERT_CONTAINS(result.errors, "only Go and perf say which clock they use; give --offset");
}

TEST(a_go_trace_without_a_clock_snapshot_needs_an_offset) {
  outcome result = shell("tracemill summary " GO "go1.22.trace " GO "go1.26.trace");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "only from Go 1.25 on; give --offset");
}

TEST(two_go_traces_align_by_their_snapshots_and_lose_nothing) {
  const char *count = "--to json -o - | grep -c '\"ph\":\"X\"'";
  outcome both = shell_ok("tracemill convert " GO "go1.25.trace " GO "go1.26.trace %s", count);
  outcome sum = shell_ok("echo $(($(tracemill convert " GO "go1.25.trace %s) + "
                         "$(tracemill convert " GO "go1.26.trace %s)))",
                         count, count);
  ck_assert_str_eq(both.text, sum.text);
  ASSERT_CONTAINS(both.errors, "files that share no moment with the first: 1");
}

TEST(the_counts_of_two_go_traces_add_up) {
  const char *count = "| awk -F, '$4 == \"flows\" { sum += $5 } END { print sum }'";
  const char *files = GO "prices/before.trace " GO "prices/after.trace";
  const char *apart = shell_ok("tracemill summary --csv %s %s", files, count).text;
  ASSERT_CONTAINS(shell_ok("tracemill summary %s | tr -s ' '", files).text,
                  text_of("\nflows %s", apart));
}
