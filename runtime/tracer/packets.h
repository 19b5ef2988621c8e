/* Tracers whose every flush is a packet that stands alone, and rings of those packets. */
#ifndef TML_TRACER_PACKETS_H
#define TML_TRACER_PACKETS_H

#include "runtime/tracer.h"

TML_BEGIN_PUBLIC

/* Hands each packet of a tracer's ring to `take`, oldest first, the unfinished one too. Tracing
 * then goes on as before. Call it from the tracer's thread, or from a signal handler there; or from
 * any thread if the tracer's hooks take a lock. False if `take` fails, or if there is no ring. */
bool tml_ring_snapshot(tml_tracer *tracer, tml_flush_hook *take, void *context);

/* The rest of this header serves generated code. */

/* Makes the header in the buffer the start of the first packet. */
tml_status tml_tracer_start_packets(tml_tracer *tracer, const tml_tracer_setup *setup,
                                    size_t running_count);

/* Then makes the buffer a ring, if there are options and they ask for one. */
tml_status tml_tracer_start_ring(tml_tracer *tracer, const tml_tracer_options *options);

/* A packet starts with its first record, so that its running values are that record's. */
static inline bool tml_tracer_needs_packet(const tml_tracer *tracer) {
  return tracer->out.capacity == 0 && tracer->is_open;
}

void tml_tracer_start_packet(tml_tracer *tracer, const uint64_t *running, size_t count);

/* True if the packet or a table was full and is now empty, so that the call must start over. */
bool tml_tracer_start_over(tml_tracer *tracer);

/* Makes what was written part of the packet, in one store: a program may die at any moment. */
static TML_HOT_INLINE void tml_tracer_publish(tml_tracer *tracer) {
  const tml_tracer_annex *annex = tml_annex_of(tracer);
  uint8_t size[4], *place = tracer->out.data + annex->counts_at;
  tml_store_le(size, tracer->out.size - annex->records_at, 4);
  TML_SIGNAL_FENCE();
  memcpy(place, size, 4);
}

/* A ring is careful, so its calls all reach their functions. Without hooks, it has short cuts
 * there. */
static inline bool tml_ring_has_short_cuts(const tml_tracer *tracer) {
  return tracer->is_careful && !tracer->hooks.enter;
}

/* Only a ring is read before its packet ends. */
static TML_HOT_INLINE void tml_tracer_commit_to_packet(tml_tracer *tracer, size_t size,
                                                       bool in_ring) {
  tracer->out.size = size;
  if (in_ring)
    tml_tracer_publish(tracer);
  tml_tracer_release(tracer, in_ring);
}

TML_END_PUBLIC
#endif
