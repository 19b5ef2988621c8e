/* Internal: writes one sequence of Perfetto packets, and interns what they name.
 *
 * A packet holds one message, and is made in three steps:
 * 1. tml_packet_begin. Then intern what it names, and put any fields of unknown size in `body`.
 * 2. tml_packet_open. Then store its numbers, which go straight to the output.
 * 3. tml_packet_close.
 * A failure to allocate sticks. */
#ifndef TML_EXPORT_PERFETTO_PACKETS_H
#define TML_EXPORT_PERFETTO_PACKETS_H

#include "toolkit/base/named.h"
#include "toolkit/base/protobuf.h"
#include "toolkit/export/perfetto/fields.h"
#include "toolkit/model/stream.h"

#include <errno.h>

/* An open packet takes this many numbers. */
enum { TML_PACKET_NUMBERS = 20, TML_PACKET_ROOM = (TML_PACKET_NUMBERS + 4) * TML_PROTO_FIELD_ROOM };

/* The tables start afresh when they pass this size, so memory does not follow a trace's length. */
#define TML_MAX_INTERNED_BYTES ((size_t)4 << 20)

/* The time of a packet that has none. */
#define TML_NO_TIME UINT64_MAX

enum { TML_RECENT_TEXT_BITS = 11 };

/* A text that is interned. The bytes are the table's. */
typedef struct tml_recent_text {
  tml_bytes text;
  uint32_t table, id;
} tml_recent_text;

/* Zeroed but for the first four members, it is ready. */
typedef struct tml_packets {
  tml_sink *out;
  const tml_symbols *symbols;
  uint32_t sequence;
  tml_bytes preamble; /* Further fields for the packet that starts it, such as defaults. */
  tml_sink body;
  tml_sink interned;                   /* What this packet is the first to use. */
  tml_sink scratch;                    /* For text that is needed during one call. */
  tml_strings tables[INTERNED_TABLES]; /* What the reader knows, by the field that told it. */
  tml_recent_text recent[1 << TML_RECENT_TEXT_BITS]; /* By a hash of their ends alone. */
  uint32_t *stack_eras; /* By a stack's id: the era that last defined it. */
  size_t stack_count, stack_capacity;
  uint32_t era;                   /* How often the tables have started afresh. */
  int64_t table_room;             /* The bytes until they do again. */
  uint8_t spare[TML_PACKET_ROOM]; /* Takes a packet when the output has failed. */
} tml_packets;

typedef struct tml_packet {
  uint8_t *start, *message, *end;
} tml_packet;

/* Returns its argument. */
static inline bool tml_packets_check(tml_packets *packets, bool has_memory) {
  if (!has_memory)
    packets->body.failure = ENOMEM;
  return has_memory;
}

static inline bool tml_packets_lack_memory(const tml_packets *packets) {
  return packets->body.failure | packets->interned.failure | packets->scratch.failure;
}

/* The slow paths of the calls below. */
uint32_t tml_packet_intern(tml_packets *packets, unsigned table, tml_bytes text,
                           tml_recent_text *recent);
void tml_packets_start_afresh(tml_packets *packets);
void tml_packet_define_stack(tml_packets *packets, uint32_t stack);
void tml_packet_close_long(tml_packets *packets, const uint8_t *start, const uint8_t *message,
                           const uint8_t *end);

static inline void tml_packet_begin(tml_packets *packets) {
  if (TML_UNLIKELY(packets->table_room <= 0))
    tml_packets_start_afresh(packets);
}

/* Where a text that is not empty is remembered, if it is. */
static inline tml_recent_text *tml_recent_slot(tml_recent_text *slots, unsigned bits,
                                               tml_bytes text) {
  const uint8_t *end = text.data + text.size;
  uint64_t ends = text.size < 8 ? (uint64_t)text.data[0] << 8 | end[-1]
                                : tml_load_le(text.data, 8) + 3 * tml_load_le(end - 8, 8);
  return &slots[(ends + (text.size << 16)) * TML_GOLDEN_RATIO >> (64 - bits)];
}

/* The id of a text in a table. That of the empty text is 0. */
static inline uint32_t tml_packet_text(tml_packets *packets, unsigned table, tml_bytes text) {
  if (!text.size)
    return 0;
  tml_recent_text *recent = tml_recent_slot(packets->recent, TML_RECENT_TEXT_BITS, text);
  return TML_LIKELY(recent->table == table && tml_same_name(recent->text, text))
             ? recent->id
             : tml_packet_intern(packets, table, text, recent);
}

/* Lets the packet name a stack by its id in the symbols. */
static inline void tml_packet_stack(tml_packets *packets, uint32_t stack) {
  if (stack && (stack >= packets->stack_count || packets->stack_eras[stack] != packets->era))
    tml_packet_define_stack(packets, stack);
}

/* Adds to `body`. */
void tml_packet_put_annotation(tml_packets *packets, const tml_arg *arg);

/* `field` is that of the message. */
static inline tml_packet tml_packet_open(tml_packets *packets, unsigned field, uint64_t time) {
  uint8_t *room = tml_sink_room(packets->out, TML_PACKET_ROOM),
          *start = room ? room : packets->spare;
  *start = FIELD(TRACE_PACKET) << 3 | TML_PROTO_SIZED;
  uint8_t *end = tml_proto_store(start + 2, FIELD(PACKET_SEQUENCE), packets->sequence);
  if (time != TML_NO_TIME)
    end = tml_proto_store(end, FIELD(PACKET_TIME), time);
  end = tml_store_uleb(end, field << 3 | TML_PROTO_SIZED) + 1;
  return (tml_packet){start, end, end};
}

static inline void tml_packet_store(tml_packet *packet, unsigned field, uint64_t number) {
  packet->end = tml_proto_store(packet->end, field, number);
}

/* The same, unless the id is 0. */
static inline void tml_packet_store_id(tml_packet *packet, unsigned field, uint32_t id) {
  if (id)
    tml_packet_store(packet, field, id);
}

static inline void tml_packet_store_fixed(tml_packet *packet, unsigned field, uint64_t bits) {
  uint8_t *to = tml_store_uleb(packet->end, field << 3 | TML_PROTO_FIXED64);
  tml_store_le(to, bits, sizeof bits);
  packet->end = to + sizeof bits;
}

static inline void tml_packet_close(tml_packets *packets, tml_packet packet) {
  size_t size = (size_t)(packet.end - packet.start) + packets->body.size;
  if (TML_UNLIKELY(packet.start == packets->spare || size >= 0x80 || packets->interned.size)) {
    tml_packet_close_long(packets, packet.start, packet.message, packet.end);
    return;
  }
  if (packets->body.size) {
    memcpy(packet.end, packets->body.data, packets->body.size);
    packet.end += packets->body.size;
    packets->body.size = 0;
  }
  packets->out->size += size;
  packet.start[1] = (uint8_t)(size - 2);
  packet.message[-1] = (uint8_t)(packet.end - packet.message);
}

/* Steps 2 and 3, for a message that is all in `body`. */
void tml_packet_put(tml_packets *packets, unsigned field, uint64_t time);

/* Perfetto has no time before 0. */
static inline uint64_t tml_packet_time(int64_t time) {
  return time < 0 ? 0 : (uint64_t)time;
}

void tml_packets_free(tml_packets *packets);

#endif
