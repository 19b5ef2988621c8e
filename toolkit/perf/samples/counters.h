/* Internal: samples that read counters (-e '{a,b}:S'). Such a sample holds running totals, and
 * stands for as much of each event as its counter rose since the sample before. */
#ifndef TML_PERF_SAMPLES_COUNTERS_H
#define TML_PERF_SAMPLES_COUNTERS_H

#include "toolkit/base/keyed.h"
#include "toolkit/perf/reader.h"

typedef struct tml_perf_rise {
  const tml_perf_event *event;
  uint64_t amount;
} tml_perf_rise;

/* Zeroed, it is empty. It must be shown every sample that reads counters, in order. */
typedef struct tml_perf_counters {
  tml_keyed totals;
  tml_perf_rise *rises; /* Of the last sample. */
  size_t rise_count, rise_capacity;
  tml_perf_counter *rebased;
  size_t rebased_capacity;
} tml_perf_counters;

static inline bool tml_perf_reads_counters(const tml_perf_item *item) {
  return item->params->sample_type & TML_PERF_SAMPLE_TYPE_READ &&
         item->params->read_format & TML_PERF_READ_FORMAT_ID &&
         item->record.which == TML_PERF_SAMPLE;
}

/* Lists the counters that rose. This and the next are false without memory. */
TML_MUST_USE bool tml_perf_counters_read(tml_perf_counters *counters, const tml_perf_reader *reader,
                                         const tml_perf_item *sample);

/* For a recording that leaves samples out: takes from a kept sample's totals what rose in those
 * that were not kept, so that it stands for no more than before. The sample borrows from `counters`
 * until the next call. Other records are left alone. */
TML_MUST_USE bool tml_perf_counters_rebase(tml_perf_counters *counters, tml_perf_item *item,
                                           bool is_kept);

void tml_perf_counters_free(tml_perf_counters *counters);

#endif
