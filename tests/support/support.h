/* What the hand-written Check programs share. They run from the project's root. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "runtime/sink.h"

#include <check.h>

/* Each test program is the files of one folder. A file adds its tests with TEST, and needs no more:
 *
 *   TEST(empty_input_is_named) { ... }
 *   LOOP_TEST(every_fixture_round_trips, TML_COUNT(fixtures)) { ... fixtures[_i] ... } */
#define LOOP_TEST(name, count)                                                                     \
  static void name(int _i);                                                                        \
  __attribute__((constructor)) static void register_##name(void) {                                 \
    static const TTest test = {#name, name, __FILE__, __LINE__};                                   \
    register_test(&test, (int)(count));                                                            \
  }                                                                                                \
  static void name(int _i __attribute__((unused)))
#define TEST(name) LOOP_TEST(name, 1)

void register_test(const TTest *test, int count);

/* Fails with the error's message unless the call returns TML_OK. */
#define ASSERT_OK(call, error) ck_assert_msg((call) == TML_OK, "%s: %s", #call, (error)->message)
#define ASSERT_BYTES(got, wanted) assert_bytes(got, wanted, __FILE__, __LINE__)
#define ASSERT_CONTAINS(text, part)                                                                \
  ck_assert_msg(strstr(text, part), "\"%s\" is not in: %.1500s", part, text)

void assert_bytes(tml_bytes got, tml_bytes wanted, const char *file, int line);

/* What these return has a NUL after it, and is freed when the test ends. */
tml_bytes read_file(const char *path);
tml_bytes keep_sink(tml_sink *sink); /* Takes the sink's bytes, and frees it. */
const char *text_of(const char *format, ...) TML_PRINTF(1, 2);

/* A path in a folder of this test's own, which is removed when the test ends. */
const char *scratch(const char *name);
const char *write_scratch(const char *name, tml_bytes bytes);

typedef struct outcome {
  int code; /* The exit code, or 128 plus a signal's number. */
  tml_bytes out;
  const char *text, *errors; /* Standard output again, and standard error. */
} outcome;

/* Runs a bash command, in which `tracemill` is the program under test and $T the scratch folder.
 * A pipeline fails if any of its commands does. */
outcome shell(const char *format, ...) TML_PRINTF(1, 2);

/* The same, but fails the test unless the exit code is 0. */
outcome shell_ok(const char *format, ...) TML_PRINTF(1, 2);

/* A seeded generator, the same on every machine. */
uint64_t next_random(uint64_t *state);

#endif
