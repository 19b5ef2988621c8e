/* Internal: sums of samples by measure, stack and labels, written as a compressed pprof profile. */
#ifndef TML_EXPORT_PROFILE_PPROF_BUILDER_H
#define TML_EXPORT_PROFILE_PPROF_BUILDER_H

#include "toolkit/export/profile/profile.h"

/* Every sample has a value for every measure, so their number is bounded. */
#define TML_PPROF_MAX_MEASURES 256

/* Such as "delay" in "nanoseconds". Both are ids in the profile's string table. */
typedef struct tml_pprof_measure {
  uint32_t type, unit;
} tml_pprof_measure;

/* What keeps samples apart, besides their labels. */
typedef struct tml_pprof_key {
  uint32_t stack, measure;
  uint32_t thread; /* 0, or an id in the profiler: it gives three more labels. */
} tml_pprof_key;

typedef struct tml_pprof_sums {
  uint64_t count, weight;
} tml_pprof_sums;

/* Zeroed but for `rows`, it is empty. A failure to allocate sticks, until a call with a status
 * reports it. */
typedef struct tml_pprof {
  tml_strings texts; /* The file's string table. */
  tml_pprof_measure measures[TML_PPROF_MAX_MEASURES];
  uint32_t measure_count;
  tml_named rows; /* Of tml_pprof_sums, by their encoded labels and their key. */
  tml_sink key;   /* The key being built. */
} tml_pprof;

/* Finds or adds a measure. False if there are too many. */
bool tml_pprof_measure_of(tml_pprof *profile, tml_bytes type, tml_bytes unit, uint32_t *measure);

/* Gives the next sample a label. */
void tml_pprof_label(tml_pprof *profile, tml_bytes name, tml_bytes text);

/* Adds one sample, with the labels given since the last. A sum stops at INT64_MAX. */
TML_MUST_USE tml_status tml_pprof_add(tml_pprof *profile, tml_pprof_key key, uint64_t count,
                                      uint64_t weight, tml_error *error);

/* The first value of each row is its count. Then come the measures, of which pprof shows the first
 * unless it is told otherwise. A profile of delays gets Go's headings, so that the two compare. */
TML_MUST_USE tml_status tml_pprof_write(tml_pprof *profile, const tml_profiler *profiler,
                                        const tml_timeline *timeline, tml_error *error);
void tml_pprof_free(tml_pprof *profile);

#endif
