/* What all commands share: usage, inputs as people have them, and outputs that are whole or absent.
 */
#include "tests/support/support.h"

#define TRACE "tests/fixtures/go/go1.26.trace"

static const char *const misuses[][2] = {
    {"", "give a command"},
    {"stat x", "there is no command stat"},
    {"stats", "give a file"},
    {"stats a b", "give one file only"},
    {"stats --csv a", "this command has no option --csv"},
    {"assemble a", "this command needs --output"},
    {"assemble a -o", "a value must follow -o"},
    {"stats --assume-version new " TRACE, "--assume-version takes a version"},
};

LOOP_TEST(wrong_usage_exits_2, TML_COUNT(misuses)) {
  outcome result = shell("tracemill %s", misuses[_i][0]);
  ck_assert_int_eq(result.code, 2);
  ASSERT_CONTAINS(result.errors, misuses[_i][1]);
}

TEST(help_shows_a_command_with_its_own_options) {
  ASSERT_CONTAINS(shell_ok("tracemill --help").text, "  roundtrip ");
  const char *help = shell_ok("tracemill cut --help").text;
  ASSERT_CONTAINS(help, "--until T");
  ck_assert_ptr_null(strstr(help, "--csv"));
  ck_assert_str_eq(shell_ok("tracemill --version").text, "tracemill " TML_VERSION "\n");
}

static const char *const carriers[] = {"cat", "gzip -c", "zstd -qc"};

LOOP_TEST(a_pipe_or_a_compressed_file_reads_the_same, TML_COUNT(carriers)) {
  tml_bytes plain = shell_ok("tracemill dump " TRACE).out;
  ASSERT_BYTES(shell_ok("%s " TRACE " | tracemill dump -", carriers[_i]).out, plain);
  ASSERT_BYTES(shell_ok("%s " TRACE " >$T/in && tracemill dump $T/in", carriers[_i]).out, plain);
  ck_assert_int_eq(shell("%s " TRACE " | head -c -3 | tracemill stats -", carriers[_i]).code, 3);
}

TEST(a_damaged_compressed_stream_is_named) {
  ASSERT_CONTAINS(
      shell("(gzip -c " TRACE " | head -c -8; echo 1234567) | tracemill stats -").errors,
      "the gzip stream is damaged");
  ASSERT_CONTAINS(shell("(zstd -qc " TRACE " | head -c -4; echo 123) | tracemill stats -").errors,
                  "the zstd stream is damaged");
}

TEST(a_decompression_bomb_is_refused) {
  outcome result = shell("(printf '\\020\\000\\004FxT\\026\\000'; head -c 400000000 /dev/zero) | "
                         "zstd -qc | tracemill stats -");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "expands past the limit");
}

static const char *const strangers[][2] = {
    {"true", "the file is empty"},
    {"echo hello", "this is no Go trace, perf.data, FXT or Chrome JSON file"},
    {"tracemill dump " TRACE, "`tracemill assemble` turns it into one"},
    {"printf '\\377\\376[\\000'", "UTF-16"},
    {"tracemill convert " TRACE " --to pprof --profile sched -o -", "this is a pprof profile"},
    {"printf 'go 1.7 trace\\0\\0\\0\\0'", "a Go trace from before Go 1.10"},
    {"head -c 100 /dev/zero", "this is no Go trace"},
    {"echo '[]'", "`stats` does not apply to Chrome JSON"},
};

LOOP_TEST(a_file_given_by_mistake_is_named, TML_COUNT(strangers)) {
  outcome result = shell("%s >$T/in; tracemill stats $T/in", strangers[_i][0]);
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, strangers[_i][1]);
}

TEST(fxt_with_no_opening_record_is_known_by_its_first_few) {
  ASSERT_CONTAINS(shell_ok("(echo Trace fxt; seq -f 'Thread index=%%g pid=1 tid=2' 4) | tracemill "
                           "assemble - -o - | tracemill stats --json -")
                      .text,
                  "\"format\":\"fxt\",\"version\":null,\"total\":4,");
}

TEST(what_cannot_be_read_or_written_is_named) {
  ASSERT_CONTAINS(shell("tracemill stats $T/absent").errors, "absent: cannot open: No such file");
  ASSERT_CONTAINS(shell("tracemill stats $T").errors, "this is a folder, and no trace");
  ASSERT_CONTAINS(shell("tracemill dump " TRACE " -o $T/no/out").errors, "/no/out: No such file");
  ASSERT_CONTAINS(shell("tracemill dump " TRACE " >/dev/full").errors,
                  "standard output: cannot write: No space");
  ASSERT_CONTAINS(shell("tracemill stats \"$(printf 'a\\033[2J')\"").errors,
                  "a\\x1b[2J: cannot open");
}

TEST(an_input_may_be_its_own_output_and_keeps_its_mode_and_links) {
  shell_ok("cp " TRACE " $T/real && chmod 640 $T/real && ln -s real $T/link");
  shell_ok("tracemill roundtrip $T/link -o $T/link && test -L $T/link && cmp $T/real " TRACE);
  ck_assert_str_eq(shell_ok("stat -c %%a $T/real").text, "640\n");
}

TEST(a_closed_pipe_ends_quietly) {
  static const char endless[] =
      "(printf '\\020\\000\\004FxT\\026\\000'; cat /dev/zero 2>&-) | tracemill dump - | head -1\n"
      "exit ${PIPESTATUS[1]}";
  outcome killed = shell("%s", endless), told = shell("trap '' PIPE; %s", endless);
  ck_assert_int_ne(killed.code, 0);
  ck_assert_int_eq(told.code, 1);
  ck_assert_str_eq(killed.errors, "");
  ck_assert_str_eq(told.errors, "");
}

TEST(an_interrupt_leaves_no_temporary_file) {
  shell_ok("mkdir $T/out; mkfifo $T/in\n"
           "tracemill dump $T/in -o $T/out/dump & job=$!\n"
           "exec 3>$T/in; printf '\\020\\000\\004FxT\\026\\000' >&3; head -c 400000 /dev/zero >&3\n"
           "until [ -n \"$(ls -A $T/out)\" ]; do sleep 0.05; done\n"
           "kill -TERM $job; wait $job; [ $? = 143 ]");
  ck_assert_str_eq(shell_ok("ls -A $T/out").text, "");
}
