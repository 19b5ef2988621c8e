/* Comparing two runs, and the gate for builds. */
#include "tests/support/support.h"

typedef struct spans {
  const char *name;
  int count, duration, last_duration; /* In microseconds. The last two spans have the second. */
} spans;

static void write_run(const char *file, const spans *rows, size_t count) {
  tml_sink out = {0};
  int time = 0;
  for (const spans *row = rows; row < rows + count; row++)
    for (int i = 0; i < row->count; i++, time += 10000)
      tml_put_text(&out, text_of("%c{\"ph\":\"X\",\"name\":\"%s\",\"ts\":%d,\"dur\":%d}",
                                 time ? ',' : '[', row->name, time,
                                 i + 2 < row->count ? row->duration : row->last_duration));
  tml_put_char(&out, ']');
  write_scratch(file, keep_sink(&out));
}

TEST(the_largest_change_comes_first_and_a_missing_side_is_null) {
  write_run("a", (spans[]){{"same", 3, 9, 9}, {"gone", 1, 5, 5}, {"slower", 3, 10, 10}}, 3);
  write_run("b", (spans[]){{"same", 3, 9, 9}, {"new", 1, 2, 2}, {"slower", 3, 30, 30}}, 3);
  const char *text = shell_ok("tracemill diff $T/a $T/b").text;
  ck_assert_str_eq(
      strstr(text, "span\n"),
      "span\n"
      "        3         3    10.0us    30.0us  +200%    10.0us    30.0us  +200%  slower\n"
      "        1         0    5.00us         -           5.00us         -         gone\n"
      "        0         1         -    2.00us                -    2.00us         new\n"
      "        3         3    9.00us    9.00us    +0%    9.00us    9.00us    +0%  same\n");
  const char *json = shell_ok("tracemill diff --json $T/a $T/b").text;
  ASSERT_CONTAINS(json, "\"name\":\"new\",\"before\":null,\"after\":{\"category\":\"\",");
  ASSERT_CONTAINS(json, "\"self_ns\":5000},\"after\":null,");
}

static const struct {
  spans after;
  int code;
} gates[] = {
    {{"s", 20, 121, 121}, 4},  {{"s", 20, 120, 120}, 0}, /* p50, just over the limit and at it */
    {{"s", 19, 900, 900}, 0},                            /* too few for p50 */
    {{"s", 100, 100, 121}, 4}, {{"s", 99, 100, 900}, 0}, /* p99, and too few for it */
    {{"s", 100, 10, 10}, 0},
};

LOOP_TEST(the_gate_judges_only_percentiles_of_enough_spans, TML_COUNT(gates)) {
  write_run("a", &(spans){"s", 100, 100, 100}, 1);
  write_run("b", &gates[_i].after, 1);
  outcome result = shell("tracemill diff --json --fail-above 20 $T/a $T/b");
  ck_assert_int_eq(result.code, gates[_i].code);
  ASSERT_CONTAINS(result.text, gates[_i].code ? "\"over_limit\":true" : "\"over_limit\":false");
  ck_assert((strstr(result.errors, "nothing was judged") != NULL) == (gates[_i].after.count < 20));
}

TEST(states_and_functions_are_compared_too) {
  const char *prices = "cd tests/fixtures/go/prices && tracemill diff before.trace after.trace";
  ASSERT_CONTAINS(
      shell_ok("%s", prices).text,
      "state\n    79.0ms         -         sync.(*WaitGroup).Go.func1: waiting (sync)\n");
  ASSERT_CONTAINS(
      shell_ok("cd tests/fixtures/go && tracemill diff --json prices/after.trace go1.26.trace")
          .text,
      "\"functions\":[{\"event\":\"cpu\",");
}

TEST(diff_needs_two_files_and_a_plain_percentage) {
  write_run("a", &(spans){"s", 1, 1, 1}, 1);
  ck_assert_int_eq(shell("tracemill diff $T/a").code, 2);
  ck_assert_int_eq(shell("tracemill diff $T/a $T/a --fail-above -5").code, 2);
  ck_assert_int_eq(shell("tracemill diff $T/a $T/a --fail-above nan").code, 2);
  ck_assert_int_eq(shell("tracemill diff $T/a $T/a --fail-above 2.5%%").code, 0);
}
