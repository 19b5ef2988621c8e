/* Internal: sums of samples by measure, stack and labels, written as a compressed pprof profile. */
#ifndef TML_EXPORT_PPROF_BUILDER_H
#define TML_EXPORT_PPROF_BUILDER_H

#include "runtime/sink.h"
#include "toolkit/base/named.h"
#include "toolkit/model/stream.h"

/* Every sample has a value for every measure, so their number is bounded. */
#define TML_PPROF_MAX_MEASURES 256

/* Such as "delay" in "nanoseconds". Both are ids in the profile's string table. */
typedef struct tml_pprof_measure {
  uint32_t type, unit;
} tml_pprof_measure;

typedef struct tml_pprof_sums {
  uint64_t count, weight;
} tml_pprof_sums;

/* Zeroed but for `rows`, it is empty. A failure to allocate sticks, until a call with a status
 * reports it. */
typedef struct tml_pprof {
  tml_strings texts; /* The file's string table. */
  tml_pprof_measure measures[TML_PPROF_MAX_MEASURES];
  uint32_t measure_count;
  tml_named rows;     /* Of tml_pprof_sums, by their encoded labels, stack and measure. */
  tml_sink key;       /* The key being built. */
  tml_map plain_rows; /* From a measure and a stack to the id of their row with no labels. */
} tml_pprof;

/* Finds or adds a measure. False if there are too many. */
bool tml_pprof_measure_of(tml_pprof *profile, tml_bytes type, tml_bytes unit, uint32_t *measure);

/* Gives the next sample a label. */
void tml_pprof_label(tml_pprof *profile, tml_bytes name, tml_bytes text);

/* Adds one sample, with the labels given since the last. A sum stops at INT64_MAX. */
TML_MUST_USE tml_status tml_pprof_add(tml_pprof *profile, uint32_t measure, uint32_t stack,
                                      uint64_t weight, tml_error *error);

/* The first value of each row is its count. Then come the measures, of which pprof shows the first
 * unless it is told otherwise. A profile of delays gets Go's headings, so that the two compare. */
TML_MUST_USE tml_status tml_pprof_write(tml_pprof *profile, bool is_delay,
                                        const tml_symbols *symbols, const tml_timeline *timeline,
                                        tml_sink *out, tml_error *error);
void tml_pprof_free(tml_pprof *profile);

#endif
