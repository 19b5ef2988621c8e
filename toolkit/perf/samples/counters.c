/* An id belongs to one ring buffer, so the order of the file is that of time for each counter. */
#include "toolkit/perf/samples/counters.h"

#include "runtime/bits.h"

#include <stdlib.h>

typedef struct total {
  uint64_t key;
  uint64_t value;
  uint64_t dropped; /* The part of it that rose in samples that were not kept. */
} total;

/* Threads that inherit a counter share its id, and count apart. NULL without memory. */
static total *advance(tml_perf_counters *counters, const tml_perf_item *item,
                      tml_perf_counter counter, uint64_t *rise) {
  bool is_per_thread = item->event->attr.flags & TML_PERF_ATTR_FLAG_INHERIT;
  counters->totals.item_size = sizeof(total);
  total *known = tml_keyed_obtain(&counters->totals,
                                  counter.id + (is_per_thread ? item->record.sample.tid : 0) *
                                                   TML_GOLDEN_RATIO);
  *rise = known && counter.value > known->value ? counter.value - known->value : 0;
  if (known)
    known->value += *rise;
  return known;
}

/* A counter that is in no group is a list of one, kept in `single`. */
static tml_perf_counter_list list_of(const tml_perf_item *item, tml_perf_counter *single) {
  const tml_perf_reading *read = &item->record.sample.read;
  *single = (tml_perf_counter){.value = read->value, .id = read->id};
  return item->params->read_format & TML_PERF_READ_FORMAT_GROUP
             ? read->counters
             : (tml_perf_counter_list){.count = 1, .items = single};
}

bool tml_perf_counters_read(tml_perf_counters *counters, const tml_perf_reader *reader,
                            const tml_perf_item *sample) {
  tml_perf_counter single, counter;
  tml_perf_counter_list list = list_of(sample, &single);
  counters->rise_count = 0;
  if (!TML_RESERVE(counters->rises, counters->rise_capacity, list.count))
    return false;
  while (tml_perf_counter_next(&list, sample->params, &counter)) {
    tml_perf_rise rise = {tml_perf_reader_find_event(reader, counter.id), 0};
    if (rise.event && !advance(counters, sample, counter, &rise.amount))
      return false;
    if (rise.amount)
      counters->rises[counters->rise_count++] = rise;
  }
  return true;
}

bool tml_perf_counters_rebase(tml_perf_counters *counters, tml_perf_item *item, bool is_kept) {
  if (!tml_perf_reads_counters(item))
    return true;
  tml_perf_counter single, counter;
  tml_perf_counter_list list = list_of(item, &single);
  size_t count = 0;
  if (!TML_RESERVE(counters->rebased, counters->rebased_capacity, list.count))
    return false;
  while (tml_perf_counter_next(&list, item->params, &counter)) {
    uint64_t rise;
    total *known = advance(counters, item, counter, &rise);
    if (!known)
      return false;
    known->dropped += is_kept ? 0 : rise;
    counter.value -= known->dropped < counter.value ? known->dropped : counter.value;
    counters->rebased[count++] = counter;
  }
  tml_perf_reading *read = &item->record.sample.read;
  if (item->params->read_format & TML_PERF_READ_FORMAT_GROUP)
    read->counters = (tml_perf_counter_list){.count = count, .items = counters->rebased};
  else
    read->value = counter.value;
  return true;
}

void tml_perf_counters_free(tml_perf_counters *counters) {
  tml_keyed_free(&counters->totals);
  free(counters->rises);
  free(counters->rebased);
}
