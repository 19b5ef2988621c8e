/* Internal: tests on traces that a real program wrote. They do not share the spec's mistakes. */
#ifndef TML_TESTING_STORED_TRACES_H
#define TML_TESTING_STORED_TRACES_H

#include "runtime/reflect.h"

#include <check.h>

/* Adds a test of each file in a folder: it round-trips, and its dump is the file FILE.dump. With
 * `records`, the test writes that file instead. False, after a message, if there is none to test.
 */
bool tml_add_stored_trace_tests(Suite *suite, const tml_format *format, const char *folder,
                                bool records);

/* Call it when the tests have run. */
void tml_forget_stored_traces(void);

#endif
