/* Checks all of a recording: its structure, and that its references lead somewhere. */
#ifndef TML_PERF_CHECK_H
#define TML_PERF_CHECK_H

#include "toolkit/io/losses.h"
#include "toolkit/perf/reader.h"

TML_BEGIN_PUBLIC

/* Reads a fresh reader to its end, or to the first fault. `*records` counts the sound ones before
 * that. What is odd but harmless, such as a record of an unknown type, is counted in `oddities`,
 * which may be NULL. */
TML_MUST_USE tml_status tml_perf_check(tml_perf_reader *reader, uint64_t *records,
                                       tml_losses *oddities, tml_error *error);

TML_END_PUBLIC
#endif
