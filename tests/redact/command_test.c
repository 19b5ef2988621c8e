/* The command's secret, map, flags and report. */
#include "tests/redact/helpers.h"

#define REDACT "tracemill redact " GO_FIXTURES "go1.26.trace "

TEST(each_run_has_a_secret_of_its_own) {
  shell_ok(REDACT "-o $T/a --map $T/map && " REDACT "-o $T/b");
  ASSERT_LACKS(read_file(scratch("b")), pseudonym_of("t_", "\"secret message\""));
}

TEST(a_key_gives_the_same_pseudonyms_whatever_its_line_ends) {
  shell_ok(REDACT "-o $T/a --map $T/map");
  shell_ok("(printf '\\357\\273\\277\\r\\n'; sed 's/$/\\r/' $T/map) | gzip >$T/key");
  shell_ok(REDACT "-o $T/b --key $T/key --map $T/again");
  ASSERT_BYTES(read_file(scratch("b")), read_file(scratch("a")));
  ASSERT_BYTES(read_file(scratch("again")), read_file(scratch("map")));
}

TEST(one_map_gathers_several_traces) {
  shell_ok(REDACT "-o $T/a --map $T/map");
  shell_ok("tracemill redact tests/fixtures/fxt/server.fxt -o $T/b --key $T/map --map $T/map");
  ck_assert(has_text(read_file(scratch("a")), pseudonym_of("t_", "\"secret message\"")));
  ck_assert(has_text(read_file(scratch("b")), pseudonym_of("t_", "\"alice@example.com\"")));
}

TEST(the_map_is_private_and_quotes_its_text) {
  shell_ok(REDACT "-o $T/a --map $T/map");
  ASSERT_CONTAINS(shell_ok("ls -l $T/map").text, "-rw-------");
  ck_assert_uint_eq(strlen(pseudonym_of("t_", "\"secret\\nline\\x00\\xff\"")), 15);
}

TEST(pipes_give_what_files_give) {
  shell_ok(REDACT "-o $T/a --map $T/map");
  outcome piped =
      shell_ok("gzip <" GO_FIXTURES "go1.26.trace | tracemill redact - -o - --key $T/map");
  ASSERT_BYTES(piped.out, read_file(scratch("a")));
  ASSERT_CONTAINS(piped.errors, "What remains:");
}

TEST(the_report_says_what_went_and_what_remains) {
  ck_assert_str_eq(shell_ok(REDACT "-o $T/a --json --keep paths --keep addresses,clock").text,
                   "{\"hidden\":[\"user\",\"symbol\"],"
                   "\"remaining\":[\"label\",\"path\",\"address\",\"clock\"]}\n");
  ck_assert(has_text(read_file(scratch("a")), "example.com/secretmodule/main.go"));
  ASSERT_LACKS(read_file(scratch("a")), "main.secret");
}

static const struct {
  const char *command;
  int code;
  const char *message;
} refusals[] = {
    {REDACT "-o $T/out --keep user,everything", 2, "not \"everything\""},
    {REDACT "-o $T/out --keep user,", 2, "--keep takes"},
    {REDACT "-o $T/out --map $T/out", 2, "a file of its own"},
    {REDACT "-o $T/out --map $T/./out", 2, "a file of its own"},
    {REDACT "-o $T/out --map $T/missing/map", 1, "missing/map"},
    {REDACT "-o $T/out --key $T/missing", 1, "missing"},
    {": >$T/key; " REDACT "-o $T/out --key $T/key", 1, "key: "},
    {"echo tracemill-secret 123 | " REDACT "-o $T/out --key -", 1, "no map of pseudonyms"},
    {"echo '[{\"ph\":\"i\"}]' | tracemill redact - -o $T/out", 1, "convert it to FXT"},
    {"cat " GO_FIXTURES "go1.2[56].trace | tracemill redact - -o $T/out --map $T/map", 1,
     "concatenated"},
};

LOOP_TEST(a_refusal_leaves_no_file, TML_COUNT(refusals)) {
  outcome run = shell("%s", refusals[_i].command);
  ck_assert_int_eq(run.code, refusals[_i].code);
  ASSERT_CONTAINS(run.errors, refusals[_i].message);
  shell_ok("test ! -e $T/out && test ! -e $T/map");
}
