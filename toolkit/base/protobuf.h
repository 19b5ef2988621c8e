/* Internal: writes protocol buffer fields. A failure sticks in the sink. */
#ifndef TML_BASE_PROTOBUF_H
#define TML_BASE_PROTOBUF_H

#include "runtime/bits.h"
#include "runtime/sink.h"

typedef enum tml_proto_wire {
  TML_PROTO_VARINT = 0,
  TML_PROTO_FIXED64 = 1,
  TML_PROTO_SIZED = 2
} tml_proto_wire;

/* The room that tml_proto_store needs. */
enum { TML_PROTO_FIELD_ROOM = 2 + TML_MAX_ULEB };

/* Writes a varint field whose number is below 2048, and returns its end. The bits of the value are
 * spread over a word at once, since a loop would be mispredicted for most times and ids. */
static inline uint8_t *tml_proto_store(uint8_t *to, unsigned field, uint64_t value) {
  to = tml_store_uleb(to, field << 3 | TML_PROTO_VARINT);
  if (value < 0x80 || value >> 56)
    return tml_store_uleb(to, value);
  unsigned last = (unsigned)(63 - __builtin_clzll(value)) * 37 >> 8; /* Divides by 7. */
  value = (value & 0x000000000fffffff) | (value & 0x00fffffff0000000) << 4;
  value = (value & 0x00003fff00003fff) | (value & 0x0fffc0000fffc000) << 2;
  value = (value & 0x007f007f007f007f) | (value & 0x3f803f803f803f80) << 1;
  tml_store_le(to, value | 0x0080808080808080 >> (56 - 8 * last), 8);
  return to + last + 1;
}

/* A varint without a tag: one element of a packed field. */
static inline void tml_proto_element(tml_sink *sink, uint64_t value) {
  uint8_t *room = tml_sink_room(sink, TML_MAX_ULEB);
  if (room)
    sink->size += (size_t)(tml_store_uleb(room, value) - room);
}

static inline void tml_proto_tagged(tml_sink *sink, unsigned field, tml_proto_wire wire,
                                    uint64_t value) {
  uint8_t *room = tml_sink_room(sink, (size_t)2 * TML_MAX_ULEB);
  if (room)
    sink->size += (size_t)(tml_store_uleb(tml_store_uleb(room, field << 3 | wire), value) - room);
}

static inline void tml_proto_unsigned(tml_sink *sink, unsigned field, uint64_t value) {
  tml_proto_tagged(sink, field, TML_PROTO_VARINT, value);
}

static inline void tml_proto_signed(tml_sink *sink, unsigned field, int64_t value) {
  tml_proto_unsigned(sink, field, (uint64_t)value);
}

static inline void tml_proto_bytes(tml_sink *sink, unsigned field, tml_bytes bytes) {
  tml_proto_tagged(sink, field, TML_PROTO_SIZED, bytes.size);
  tml_put(sink, bytes);
}

void tml_proto_fixed64(tml_sink *sink, unsigned field, uint64_t value);

/* Starts a nested message or a packed field, and returns the place to give tml_proto_close.
 * The sink must have no hook, because the length is filled in afterwards. */
static inline size_t tml_proto_open(tml_sink *sink, unsigned field) {
  tml_proto_tagged(sink, field, TML_PROTO_SIZED, 0);
  return sink->size;
}

/* The slow path of tml_proto_close. */
void tml_proto_close_long(tml_sink *sink, size_t start);

static inline void tml_proto_close(tml_sink *sink, size_t start) {
  if (TML_LIKELY(sink->size - start < 0x80 && !sink->failure))
    sink->data[start - 1] = (uint8_t)(sink->size - start);
  else
    tml_proto_close_long(sink, start);
}

/* A field of type string, which must be UTF-8: any other byte becomes U+FFFD. Needs a sink with no
 * hook. */
void tml_proto_string(tml_sink *sink, unsigned field, tml_bytes text);

#endif
