/* Internal: the bytes of packets, which tracers write and files read.
 *
 * A packet is the file's header, four counts, a u64 for each running value that its version or an
 * earlier one has, and then records.
 * Between packets there may be zeros. A slot of a ring is a mark, its own size as a u32, and then
 * a packet or a zero; the rest of it means nothing. All these numbers are little-endian.
 *
 * A tml_file gives all that comes before a packet's records as one record, the frame's last. */
#ifndef TML_PACKET_H
#define TML_PACKET_H

#include "runtime/file.h"

/* The counts, each a u32. They are also the first fields of that record. */
typedef enum tml_packet_count {
  TML_PACKET_SIZE, /* Of its records. */
  TML_PACKET_STREAM,
  TML_PACKET_SEQUENCE,
  TML_PACKET_DROPPED,
  TML_PACKET_COUNTS
} tml_packet_count;

#define TML_MAX_PACKET ((size_t)256 << 20)

#define TML_SLOT_MARK "\377SL\377"
enum { TML_SLOT_SIZE_AT = 4, TML_SLOT_PACKET_AT = 8 };

static inline const tml_layout *tml_packet_layout(const tml_format *format) {
  return &format->file->layouts[format->file->layout_count - 1];
}

static inline bool tml_is_packet(const tml_format *format, const void *record) {
  return format->has_packets && tml_layout_of(format->file, record) == tml_packet_layout(format);
}

#if __STDC_HOSTED__
static inline bool tml_is_between_packets(const tml_file *file) {
  return file->format->has_packets && tml_source_offset(file->source) >= file->span_end;
}

/* Takes the version and the params from the next packet, and does not consume it. */
TML_MUST_USE tml_status tml_packet_peek(tml_file *file, uint32_t assumed_version, tml_error *error);

/* Reads the record that starts a packet. The file's version and params become that packet's. */
TML_MUST_USE tml_status tml_packet_next(tml_file *file, void *record, tml_error *error);

/* The file's header, among the bytes of such a record. */
tml_bytes tml_packet_header(const tml_format *format, const void *params, tml_bytes wire);

/* Changes the size in those bytes. */
void tml_packet_set_size(const tml_format *format, const void *params, uint8_t *wire,
                         size_t wire_size, uint32_t size);

/* Zeroed before the first search of a file. */
typedef struct tml_packet_search {
  uint64_t bytes_lost;
  uint64_t tried_end; /* How far a damaged packet has been decoded. */
} tml_packet_search;

/* Between packets: consumes all that comes before the next one whose records decode, or before one
 * that only the end of the input cuts short. TML_END if there is none. Of `file` it needs only the
 * format and the source, so it may come before tml_file_open. */
TML_MUST_USE tml_status tml_packet_skip_damage(tml_file *file, uint32_t assumed_version,
                                               tml_packet_search *search, tml_error *error);
#endif

#endif
