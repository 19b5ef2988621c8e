/* Internal: the context switches and wakings of a recording, as events of the model. */
#ifndef TML_PERF_SAMPLES_SWITCHES_H
#define TML_PERF_SAMPLES_SWITCHES_H

#include "toolkit/model/stream.h"
#include "toolkit/perf/session.h"

/* Zeroed but for `losses`, it is ready. */
typedef struct tml_perf_switches {
  tml_losses *losses;
  tml_map running; /* From a CPU to its thread, plus 1. */
  bool has_wakings;
  tml_arena arguments; /* Of the events that were taken. Clear it once they are emitted. */
  /* For records that name no CPU. */
  tml_map assigned; /* From a thread to its CPU, plus 1. */
  uint32_t *free_cpus;
  size_t free_count, free_capacity;
} tml_perf_switches;

/* Turns an entry into a switch or a waking, without its time and process. TML_END if the entry is
 * neither, or repeats a switch that an earlier record reported. */
TML_MUST_USE tml_status tml_perf_switches_take(tml_perf_switches *switches,
                                               const tml_perf_session *session,
                                               const tml_perf_entry *entry, tml_event *event,
                                               tml_error *error);

void tml_perf_switches_free(tml_perf_switches *switches);

#endif
