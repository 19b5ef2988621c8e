/* The formats of specs/, and the trace that the dump beside each spec describes. */
#ifndef TESTS_ENGINE_SAMPLES_H
#define TESTS_ENGINE_SAMPLES_H

#include "tests/support/support.h"

/* Runs a bash command in the scratch folder, where the file `in` is the sample of a format and
 * `ours COMMAND ...` is tracemill with its spec. `assemble LINE...` prints a trace with the same
 * header and those records. */
static inline outcome with_sample(const char *name, const char *command) {
  return shell("ours() { tracemill $1 --spec $BUILD/specs/%s.so \"${@:2}\"; }; "
               "dump=$PWD/tests/engine/specs/%s.txt; cd $T; "
               "assemble() { printf '%%s\\n' \"$(grep -E '^(Trace |FileHeader)' $dump)\" \"$@\" | "
               "ours assemble - -o -; }; "
               "ours assemble $dump -o in && { %s; }",
               name, name, command);
}

/* Fails unless the command succeeds and prints exactly this. */
#define ASSERT_PRINTS(name, command, wanted)                                                       \
  do {                                                                                             \
    outcome run_ = with_sample(name, command);                                                     \
    ck_assert_msg(run_.code == 0, "exit code %d: %s", run_.code, run_.errors);                     \
    ASSERT_BYTES(run_.out, tml_text(wanted));                                                      \
  } while (0)

/* Fails unless the command ends with this code, and says this on either stream. */
#define ASSERT_SAYS(name, command, exit_code, words)                                               \
  do {                                                                                             \
    outcome run_ = with_sample(name, "{ " command "; } 2>&1");                                     \
    ASSERT_CONTAINS(run_.text, words);                                                             \
    ck_assert_int_eq(run_.code, exit_code);                                                        \
  } while (0)

#endif
