/* Internal: sums of samples by stack and labels, written as a gzip-compressed pprof profile. */
#ifndef TML_EXPORT_PROFILE_H
#define TML_EXPORT_PROFILE_H

#include "runtime/sink.h"
#include "runtime/tables.h"

/* What a value measures, such as "delay" in "nanoseconds". */
typedef struct tml_profile_measure {
  const char *type, *unit;
} tml_profile_measure;

typedef struct tml_profile_row {
  uint64_t count, weight;
} tml_profile_row;

/* Zeroed, it is empty. Set the first group of members at any time before writing. */
typedef struct tml_profile {
  tml_profile_measure count, weight, period_measure;
  uint64_t period;
  int64_t wall_time, duration; /* Nanoseconds; 0 when not known. */

  tml_strings texts; /* The file's string table. */
  tml_strings keys;  /* Of each row: its labels, then its stack. */
  tml_sink key;      /* The key being built. */
  tml_profile_row *rows;
  size_t row_capacity;
} tml_profile;

/* Gives the next sample a label. A failure sticks until tml_profile_add reports it. */
void tml_profile_label(tml_profile *profile, tml_bytes name, tml_bytes text);

/* Adds to the row of a stack and of the labels given since the last call. Sums stop at INT64_MAX.
 */
TML_MUST_USE tml_status tml_profile_add(tml_profile *profile, uint32_t stack, tml_profile_row row,
                                        tml_error *error);

/* `stacks` holds the stacks that were added, and `strings` the names in their frames. */
TML_MUST_USE tml_status tml_profile_write(tml_profile *profile, const tml_stacks *stacks,
                                          const tml_strings *strings, tml_sink *out,
                                          tml_error *error);
void tml_profile_free(tml_profile *profile);

#endif
