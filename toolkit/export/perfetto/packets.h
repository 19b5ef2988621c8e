/* Internal: writes one sequence of Perfetto packets, and interns what they name.
 * A packet is built in `body` between a begin and an end. A failure to allocate sticks there. */
#ifndef TML_EXPORT_PERFETTO_PACKETS_H
#define TML_EXPORT_PERFETTO_PACKETS_H

#include "toolkit/base/protobuf.h"
#include "toolkit/export/perfetto/fields.h"
#include "toolkit/model/stream.h"

#include <errno.h>

/* Zeroed but for the first two members, it is ready. */
typedef struct tml_packets {
  tml_sink *out;
  const tml_symbols *symbols;
  tml_sink body;
  tml_sink interned;                        /* What this packet is the first to use. */
  tml_sink scratch;                         /* For text that is needed during one call. */
  tml_strings tables[INTERNED_FIELD_COUNT]; /* What the reader knows, by the field that told it. */
  size_t table_bytes;
  bool has_begun;
} tml_packets;

/* Returns its argument. */
static inline bool tml_packets_check(tml_packets *packets, bool has_memory) {
  if (!has_memory)
    packets->body.failure = ENOMEM;
  return has_memory;
}

void tml_packet_begin(tml_packets *packets);
void tml_packet_end(tml_packets *packets);

/* These add a field to the packet, unless the text or the stack is empty. */
void tml_packet_put_interned(tml_packets *packets, unsigned field, unsigned table, tml_bytes text);
void tml_packet_put_stack(tml_packets *packets, unsigned field, uint32_t stack);

void tml_packet_put_annotation(tml_packets *packets, const tml_arg *arg);

void tml_packets_free(tml_packets *packets);

#endif
