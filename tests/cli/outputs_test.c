/* Modes, links, devices, side files and exit codes: no output loses or exposes data. */
#include "tests/support/support.h"

#include <unistd.h>

#define GO "tests/fixtures/go/go1.26.trace"
#define CTF "tests/fixtures/ctf/lttng"

static const char *mode_of(const char *name) {
  return shell_ok("stat -c %%a $T/%s | tr -d '\\n'", name).text;
}

static const char *const writers[] = {"dump",   "roundtrip",      "events",
                                      "repair", "cut --from 1ns", "convert --to json"};

LOOP_TEST(an_output_is_no_more_open_than_its_input, TML_COUNT(writers)) {
  shell_ok("umask 022; install -m 600 " GO " $T/in && tracemill %s $T/in -o $T/new", writers[_i]);
  ck_assert_str_eq(mode_of("new"), "600");
  shell_ok("install -m 644 /dev/null $T/old && tracemill %s - -o $T/old <$T/in", writers[_i]);
  ck_assert_str_eq(mode_of("old"), "600");
  shell_ok("umask 027; chmod 644 $T/in && tracemill %s $T/in -o $T/masked", writers[_i]);
  ck_assert_str_eq(mode_of("masked"), "640");
}

TEST(one_private_input_makes_a_merge_private) {
  shell_ok("umask 022; install -m 600 " GO " $T/in && "
           "tracemill convert " GO " $T/in --offset 1s -o $T/both.json");
  ck_assert_str_eq(mode_of("both.json"), "600");
}

TEST(a_redacted_trace_is_for_sharing_and_its_map_is_not) {
  shell_ok("umask 022; install -m 600 " GO " $T/in && tracemill redact $T/in -o $T/new --map $T/m");
  ck_assert_str_eq(mode_of("new"), "644");
  ck_assert_str_eq(mode_of("m"), "600");
}

TEST(the_copy_of_a_private_folder_is_private) {
  shell_ok("umask 022; cp -r " CTF " $T/in && chmod 700 $T/in && tracemill repair $T/in -o $T/new");
  ck_assert_str_eq(shell_ok("find $T/new -perm /077").text, "");
  shell_ok("umask 022; chmod 755 $T/in && tracemill repair $T/in -o $T/open");
  ck_assert_str_eq(mode_of("open/ust/uid"), "755");
  ck_assert_str_eq(mode_of("open/ust/uid/0/64-bit/metadata"), "644");
}

TEST(a_folder_that_holds_anything_is_left_alone) {
  outcome result =
      shell("mkdir $T/full && touch $T/full/mine; tracemill repair " CTF " -o $T/full");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "a new or an empty one");
  ck_assert_str_eq(shell_ok("ls -A $T/full").text, "mine\n");
}

static const char *const names_of_standard_output[] = {"-", "/dev/stdout", "/dev/fd/1", "$T/link"};

LOOP_TEST(standard_output_is_appended_to, TML_COUNT(names_of_standard_output)) {
  shell_ok("ln -s /dev/stdout $T/link && echo first >$T/log && tracemill dump " GO
           " -o %s >>$T/log",
           names_of_standard_output[_i]);
  shell_ok("{ echo first && tracemill dump " GO "; } | cmp - $T/log");
}

TEST(a_named_pipe_stays_one) {
  shell_ok("mkfifo $T/pipe && { tracemill roundtrip " GO " -o $T/pipe & cmp $T/pipe " GO
           " && wait $!; } && test -p $T/pipe");
}

TEST(links_are_treated_as_cp_treats_them) {
  shell_ok("echo old >$T/a && ln $T/a $T/hard && ln -s a $T/soft && ln -s nowhere $T/dangling");
  shell_ok("tracemill roundtrip " GO " -o $T/soft && test -L $T/soft && cmp $T/hard " GO);
  outcome result = shell("tracemill roundtrip " GO " -o $T/dangling");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "a symbolic link to nothing");
}

/* As with cp, root may write any file. */
TEST(a_read_only_file_is_replaced_only_by_who_may_write_it) {
  outcome result = shell("echo old >$T/a && chmod 444 $T/a && tracemill dump " GO " -o $T/a");
  ck_assert_int_eq(result.code, geteuid() == 0 ? 0 : 1);
  ck_assert_int_eq(shell("grep -qx old $T/a").code, geteuid() == 0 ? 1 : 0);
  ck_assert_str_eq(mode_of("a"), "444");
}

TEST(a_key_is_never_replaced_and_a_map_only_grows) {
  shell_ok("tracemill redact " GO " -o $T/a --map $T/m && cp $T/m $T/first");
  ck_assert_int_eq(shell("tracemill redact " GO " --key $T/m -o $T/m").code, 2);
  shell_ok("cmp $T/m $T/first");
  shell_ok("tracemill redact tests/fixtures/fxt/server.fxt -o $T/b --map $T/m");
  ck_assert_str_eq(shell_ok("comm -23 <(sort $T/first) <(sort $T/m)").text, "");
  ck_assert_int_eq(shell("cmp $T/m $T/first").code, 1);
}

static const char *const stubs[] = {"head -c 20 " GO, "head -c 60 tests/fixtures/perf/plain.data"};
static const char *const rewriters[] = {"repair", "cut --from 1ns", "redact --map $T/side/map"};

LOOP_TEST(exit_3_promises_an_output, TML_COUNT(stubs) * TML_COUNT(rewriters)) {
  size_t stub = (size_t)_i % TML_COUNT(stubs), rewriter = (size_t)_i / TML_COUNT(stubs);
  shell_ok("%s >$T/in && mkdir $T/side && echo stale >$T/side/made", stubs[stub]);
  int code = shell("tracemill %s $T/in -o $T/side/made", rewriters[rewriter]).code;
  bool is_stale = shell("grep -qx stale $T/side/made").code == 0;
  ck_assert_int_eq(code, is_stale ? 1 : 3);
  if (is_stale)
    ck_assert_str_eq(shell_ok("ls -A $T/side").text, "made\n");
}

TEST(a_pipe_is_spooled_in_tmpdir) {
  outcome result = shell("TMPDIR=$T/missing tracemill check <(cat tests/fixtures/perf/plain.data)");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, scratch("missing"));
}
