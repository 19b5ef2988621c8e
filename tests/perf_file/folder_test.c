/* Recordings that are folders. */
#include "tests/perf_file/recordings.h"

#define FOLDER "tests/fixtures/perf/threads"
#define EVENTS "tracemill events -G -F comm,tid,time,event,ip "

TEST(a_folder_has_the_samples_that_perf_prints) {
  ASSERT_BYTES(shell_ok(EVENTS FOLDER).out, read_file(FOLDER ".script"));
  ASSERT_CONTAINS(shell_ok("tracemill check " FOLDER "/").text, "ok");
  ASSERT_CONTAINS(shell_ok("tracemill check --spec perf " FOLDER).text, "ok");
}

TEST(what_is_made_from_a_folder_is_one_file_that_needs_no_other) {
  shell_ok("tracemill repair " FOLDER " -o $T/out");
  ASSERT_BYTES(shell_ok(EVENTS "$T/out").out, read_file(FOLDER ".script"));
  ck_assert_ptr_null(strstr(dumped(read_file(scratch("out"))), "DIR_FORMAT"));
}

TEST(the_first_file_alone_says_to_name_its_folder) {
  ASSERT_CONTAINS(shell_ok("tracemill summary " FOLDER "/data").errors, "name the folder");
}

TEST(a_file_that_is_cut_short_is_named_and_costs_only_its_own_end) {
  shell_ok("cp -r " FOLDER " $T/cut && truncate -s 1001 $T/cut/data.0");
  outcome cut = shell(EVENTS "$T/cut");
  ck_assert_int_eq(cut.code, 3);
  ASSERT_CONTAINS(cut.errors, "data.0, at its byte");
  outcome without = shell_ok("rm $T/cut/data.0 && " EVENTS "$T/cut");
  ck_assert_uint_gt(count_of(cut.text, "\n"), count_of(without.text, "\n"));
}

TEST(a_folder_whose_first_file_is_no_recording_says_so) {
  outcome result = shell("mkdir $T/in && seq 100 >$T/in/data && tracemill check $T/in");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "data: this is no perf file");
}
