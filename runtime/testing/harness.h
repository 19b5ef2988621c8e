/* Internal: the Check tests that every generated record gets. A format's test file gives one
 * sample of each record, and the harness varies it through its reflection. */
#ifndef TML_TESTING_HARNESS_H
#define TML_TESTING_HARNESS_H

#include "runtime/testing/trial.h"

#include <check.h>

/* Adds a test case for each sample, which runs in every version. A program tests one format. */
void tml_add_sample_tests(Suite *suite, const tml_format *format, const tml_sample *samples,
                          size_t count);

/* Runs a suite, frees it, and returns an exit code. */
int tml_run_suite(Suite *suite);

/* The same for a `main`, whose arguments may name folders of stored traces. */
int tml_test_main(Suite *suite, const tml_format *format, int argc, char **argv);

/* Tries one input of a fuzzer. Returns 0, or aborts. */
int tml_fuzz(const tml_format *format, const tml_sample *samples, size_t count, tml_bytes input);

#endif
