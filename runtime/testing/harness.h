/* Internal: the Check tests that every generated record gets. A format's test file gives one
 * sample of each record, and the harness varies it through its reflection. */
#ifndef TML_TESTING_HARNESS_H
#define TML_TESTING_HARNESS_H

#include "runtime/reflect.h"

#include <check.h>

typedef struct tml_sample {
  const tml_type *type;
  const void *record; /* With a different value in every field, present or not. */
  bool is_open_ended; /* It takes all the bytes that it is given, so it cannot tell that it is cut.
                       */
} tml_sample;

/* Adds a test case for each sample, which runs in every version. A program tests one format. */
void tml_add_sample_tests(Suite *suite, const tml_format *format, const tml_sample *samples,
                          size_t count);

/* Runs a suite, frees it, and returns an exit code. */
int tml_run_suite(Suite *suite);

#endif
