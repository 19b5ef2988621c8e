/* --pid, --tid and --comm. */
#include "tests/export/message.h"

static const struct {
  const char *flags, *names;
} choices[] = {
    {"--pid 4", "idle\n"},
    {"--tid 3,4", "idle write\n"},
    {"--tid 3 --tid 4", "idle write\n"},
    {"--pid 1 --tid 3,4", "write\n"},
    {"--comm main", "lex parse\n"},
    {"--comm disk,helper", "idle write\n"},
};

LOOP_TEST(every_command_sees_only_the_chosen_threads, TML_COUNT(choices)) {
  static const char *const commands[] = {"summary", "spans", "convert --to json -o -",
                                         "convert --to folded -o -", "diff $T/spans.json --json"};
  const char *path = write_spans();
  for (size_t i = 0; i < TML_COUNT(commands); i++)
    ck_assert_str_eq(
        shell_ok("tracemill %s %s %s | grep -owE 'lex|parse|write|idle' | sort -u | xargs",
                 commands[i], path, choices[_i].flags)
            .text,
        choices[_i].names);
}

TEST(a_choice_that_matches_nothing_or_is_no_number_is_refused) {
  outcome none =
      shell("tracemill convert %s --pid 9 -o $T/out.json || ! test -e $T/out.json", write_spans());
  ck_assert_int_eq(none.code, 0);
  ASSERT_CONTAINS(none.errors, "the threads that were chosen have nothing to show");
  ck_assert_int_eq(shell("tracemill summary $T/spans.json --tid 2,x").code, 2);
}

TEST(a_switch_shows_only_the_side_that_was_chosen) {
  const char *path = write_scratch(
      "in.json",
      TML_TEXT("{\"traceEvents\":[],\"systemTraceEvents\":{\"events\":["
               "{\"ph\":\"k\",\"ts\":1,\"out\":{\"tid\":5,\"state\":3},\"in\":{\"tid\":6}},"
               "{\"ph\":\"k\",\"ts\":2,\"out\":{\"tid\":6,\"state\":3},\"in\":{\"tid\":7}},"
               "{\"ph\":\"k\",\"ts\":3,\"out\":{\"tid\":7,\"state\":3},\"in\":{\"tid\":5}}]}}"));
  ck_assert_str_eq(shell_ok("tracemill convert %s --tid 6 --to json -o - | grep -o 'tid.:[0-9]*' | "
                            "cut -d: -f2 | xargs",
                            path)
                       .text,
                   "0 6 6 0\n");
}
