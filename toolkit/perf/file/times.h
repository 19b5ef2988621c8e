/* Internal: which times of a recording can be believed. */
#ifndef TML_PERF_FILE_TIMES_H
#define TML_PERF_FILE_TIMES_H

#include "toolkit/perf/reader.h"

/* No clock has run for 2^63 nanoseconds. Such a time is damage, or it is one of those that
 * `perf record --off-cpu` makes up, so that its totals come last. */
static inline bool tml_perf_is_wild(uint64_t time) {
  return time > INT64_MAX;
}

/* Like tml_perf_time_of, but 0 for a wild time too. */
static inline uint64_t tml_perf_real_time(const tml_perf_record *record) {
  uint64_t time = tml_perf_time_of(record);
  return tml_perf_is_wild(time) ? 0 : time;
}

#endif
