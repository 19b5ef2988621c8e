/* Replays the inputs that once broke a fuzz target. Each lies in the folder of its target. */
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

#include <glob.h>
#include <unistd.h>

static glob_t found;

static size_t find_inputs(void) {
  return glob("tests/fuzz/inputs/*/*", 0, NULL, &found) == 0 ? found.gl_pathc : 1;
}

LOOP_TEST(an_input_that_once_broke_a_target_no_longer_does, find_inputs()) {
  ck_assert_msg(found.gl_pathc > 0, "the inputs are missing");
  char target[32];
  ck_assert_int_eq(sscanf(found.gl_pathv[_i], "tests/fuzz/inputs/%31[^/]", target), 1);
  tml_bytes input = read_file(found.gl_pathv[_i]);
  shell_ok("cp -r tests/fixtures/perf/{threads,native/*} $T");
  ck_assert_int_eq(chdir(scratch("")), 0);
  ck_assert(freopen("said", "w", stdout) && freopen("errors", "w", stderr));
  ck_assert(fuzz_codec(target, input) || fuzz_perf(target, input) || fuzz_command(target, input) ||
            fuzz_folder(target, input));
}
