/* What the generated reader of a format with packets is built on. Packets come in any order, so it
 * holds them all in memory, reads those that overlap side by side, and merges them by time. */
#ifndef TML_TRACER_MERGER_H
#define TML_TRACER_MERGER_H

#include "runtime/resolver.h"

#if __STDC_HOSTED__
TML_BEGIN_PUBLIC

typedef struct tml_merger {
  uint64_t dropped;         /* The records that the tracers say they lost. */
  uint64_t missing_packets; /* The gaps between the sequence numbers of each stream. */
  /* The rest is private. */
  struct tml_merger_state *state;
} tml_merger;

/* The rest of this header serves generated code. */

/* How to read one packet. The reader's struct starts with a tml_resolver. */
typedef struct tml_packet_reading {
  size_t reader_size, resolved_size;
  tml_slot time; /* In the resolved record, if it has one. */
  tml_status (*next)(void *reader, void *resolved, tml_error *error);
} tml_packet_reading;

tml_status tml_merger_open(tml_merger *merger, const tml_format *format,
                           const tml_packet_reading *reading, tml_source *source,
                           uint32_t assumed_version, tml_error *error);

/* A failure comes last, after all the records that could be read. */
tml_status tml_merger_next(tml_merger *merger, void *resolved, tml_error *error);

void tml_merger_close(tml_merger *merger);

TML_END_PUBLIC
#endif
#endif
