/* Internal: context switches and wakings, which Perfetto knows as Linux's ftrace reports them. */
#ifndef TML_EXPORT_PERFETTO_SCHEDULING_H
#define TML_EXPORT_PERFETTO_SCHEDULING_H

#include "toolkit/export/perfetto/tracks.h"
#include "toolkit/io/losses.h"

/* Zeroed, it is empty. */
typedef struct tml_cpu_threads {
  tml_map running; /* From a CPU to the thread that Perfetto has on it, plus 1. */
} tml_cpu_threads;

/* A failure sticks in the packets of `tracks`. */
void tml_put_scheduling(tml_cpu_threads *cpus, tml_tracks *tracks, const tml_event *event,
                        tml_losses *losses);

#endif
