/* Internal: samples as Perfetto's perf samples. It makes one profile of each sequence of packets,
 * so each event that was sampled gets a sequence. */
#ifndef TML_EXPORT_PERFETTO_SAMPLES_H
#define TML_EXPORT_PERFETTO_SAMPLES_H

#include "toolkit/export/perfetto/tracks.h"
#include "toolkit/io/losses.h"

/* Zeroed, it is empty. */
typedef struct tml_sample_streams {
  tml_named by_event;
} tml_sample_streams;

/* A failure sticks in the packets of `tracks`. */
void tml_put_perf_sample(tml_sample_streams *streams, tml_tracks *tracks, const tml_event *sample,
                         tml_losses *losses);
void tml_sample_streams_free(tml_sample_streams *streams);

#endif
