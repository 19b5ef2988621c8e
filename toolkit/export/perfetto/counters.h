/* Internal: counters, with a track for each series. They are most of a Go trace's timeline, so they
 * have a sequence of their own, in which each time counts from the one before. */
#ifndef TML_EXPORT_PERFETTO_COUNTERS_H
#define TML_EXPORT_PERFETTO_COUNTERS_H

#include "toolkit/export/perfetto/tracks.h"
#include "toolkit/io/losses.h"

enum { TML_RECENT_COUNTERS = 32 };

/* Zeroed, it is empty. */
typedef struct tml_counter_stream {
  tml_packets packets;
  tml_sink preamble;
  uint64_t now;
  tml_named counters, series;
  uint32_t recent[TML_RECENT_COUNTERS]; /* Ids in `counters`, by a quick hash. */
  uint32_t shapes[TML_RECENT_COUNTERS]; /* The same, by the shapes that events say they have. */
} tml_counter_stream;

/* A failure sticks in the packets of `tracks`. */
void tml_put_counter(tml_counter_stream *stream, tml_tracks *tracks, const tml_event *event,
                     tml_losses *losses);
void tml_counter_stream_free(tml_counter_stream *stream);

#endif
