/* Finding packets in a file, and the record with which each starts. */
#include "runtime/packet.h"

void tml_packet_write(tml_writer *out, const tml_format *format, const void *params,
                      const void *record) {
  const tml_field *fields = tml_packet_layout(format)->fields;
  uint32_t version;
  memcpy(&version, params, sizeof version);
  tml_header_write(format, out, version, params);
  for (size_t i = 0; fields[i].kind != TML_FIELD_VERBATIM; i++)
    if (tml_holds_for(fields[i].when, params, record))
      tml_write_le(out, fields[i].name, tml_get(record, fields[i].slot), fields[i].slot.size);
}

#if __STDC_HOSTED__
#include <inttypes.h>

/* Of the counts and the running values. Those of later versions come last, and then `verbatim`. */
static size_t size_of_numbers(const tml_format *format, const void *params) {
  const tml_layout *layout = tml_packet_layout(format);
  size_t count = layout->field_count - 1;
  while (!tml_holds_for(layout->fields[count - 1].when, params, params))
    count--;
  return 8 * count - (size_t)4 * TML_PACKET_COUNTS;
}

tml_bytes tml_packet_header(const tml_format *format, const void *params, tml_bytes wire) {
  return tml_bytes_of(wire.data, wire.size - size_of_numbers(format, params));
}

void tml_packet_set_size(const tml_format *format, const void *params, uint8_t *wire,
                         size_t wire_size, uint32_t size) {
  tml_store_le(wire + wire_size - size_of_numbers(format, params), size, 4);
}

/* Widens the window as far as the input allows, up to `size`. */
static tml_status look_ahead(tml_source *source, size_t size, tml_error *error) {
  tml_status status = tml_source_need(source, size, error);
  return status == TML_TRUNCATED && source->stop.status == TML_END ? TML_OK : status;
}

/* Consumes zeros and empty slots. If a slot comes next, gives its size; otherwise 0. */
static tml_status skip_padding(tml_file *file, size_t *slot_size, tml_error *error) {
  tml_source *source = file->source;
  tml_status status = tml_source_skip(source, file->slot_rest, error);
  file->slot_rest = 0;
  *slot_size = 0;
  while (status == TML_OK &&
         (status = look_ahead(source, TML_SLOT_PACKET_AT + 1, error)) == TML_OK) {
    tml_bytes window = tml_source_window(source);
    if (!window.data[0]) {
      while (source->at < source->end && !*source->at)
        source->at++;
      continue;
    }
    if (!tml_starts_with(window, TML_TEXT(TML_SLOT_MARK)))
      break;
    if (window.size <= TML_SLOT_PACKET_AT)
      return tml_source_need(source, TML_SLOT_PACKET_AT + 1, error);
    uint64_t size = tml_load_le(window.data + TML_SLOT_SIZE_AT, 4);
    if (size <= TML_SLOT_PACKET_AT || size > TML_MAX_PACKET)
      return tml_fail(error, TML_INVALID, tml_source_offset(source),
                      "a slot of a ring cannot take %" PRIu64 " bytes", size);
    if (window.data[TML_SLOT_PACKET_AT]) {
      *slot_size = (size_t)size;
      break;
    }
    status = tml_source_skip(source, size, error);
  }
  return status;
}

/* What the start of a packet says about the bytes that follow it. */
typedef struct packet_start {
  size_t slot_size;
  tml_bytes wire; /* In the window, after the slot's mark and size if it has a slot. */
  uint64_t size;
} packet_start;

static tml_status read_start(tml_file *file, uint32_t assumed_version, packet_start *start,
                             tml_error *error) {
  const tml_format *format = file->format;
  tml_source *source = file->source;
  size_t most_numbers = 8 * tml_packet_layout(format)->field_count;
  tml_status status = skip_padding(file, &start->slot_size, error);
  if (status == TML_OK)
    status = look_ahead(source,
                        TML_SLOT_PACKET_AT + tml_header_size(&format->header) + sizeof(tml_any) +
                            most_numbers,
                        error);
  if (status != TML_OK)
    return status;
  size_t before = start->slot_size ? TML_SLOT_PACKET_AT : 0;
  uint64_t offset = tml_source_offset(source) + before;
  tml_reader in = tml_reader_of(tml_source_window(source));
  in.at += before;
  status = tml_header_read(format, &in, assumed_version, &file->version, &file->params, error);
  if (status != TML_OK) {
    error->offset += offset;
    return status;
  }
  size_t numbers = size_of_numbers(format, &file->params);
  if (tml_left(&in) < numbers)
    return tml_fail(error, TML_TRUNCATED, offset,
                    "the input is truncated: it ends in the header of a packet");
  start->wire = tml_bytes_of(source->at + before, (size_t)(in.at - source->at) - before + numbers);
  start->size = tml_load_le(in.at, 4);
  if (before + start->wire.size + start->size > (before ? start->slot_size : TML_MAX_PACKET))
    return tml_fail(error, TML_INVALID, offset, "a packet of %" PRIu64 " bytes is larger than %s",
                    start->size, before ? "its slot" : "the limit of 256 MiB");
  return TML_OK;
}

tml_status tml_packet_peek(tml_file *file, uint32_t assumed_version, tml_error *error) {
  packet_start start;
  tml_status status = read_start(file, assumed_version, &start, error);
  if (status == TML_END)
    return tml_fail(error, TML_INVALID, 0, "the input %s",
                    tml_source_offset(file->source) ? "holds no packet" : "is empty");
  return status;
}

static tml_status read_packet(tml_file *file, uint32_t assumed_version, void *record,
                              tml_error *error) {
  const tml_format *format = file->format;
  packet_start start = {0, {NULL, 0}, 0};
  tml_status status = read_start(file, assumed_version, &start, error);
  if (status != TML_OK)
    return status;
  uint32_t which = (uint32_t)format->file->layout_count - 1;
  memset(record, 0, format->file->size);
  memcpy(record, &which, sizeof which);
  const uint8_t *end = start.wire.data + start.wire.size,
                *at = end - size_of_numbers(format, &file->params);
  for (const tml_field *field = tml_packet_layout(format)->fields; at < end; field++) {
    tml_set(record, field->slot, tml_load_le(at, field->slot.size));
    at += field->slot.size;
  }
  if (start.slot_size)
    file->slot_rest = (uint32_t)(start.slot_size - (size_t)(end - file->source->at) - start.size);
  file->wire = start.wire;
  file->source->at = end;
  file->span_end = tml_source_offset(file->source) + start.size;
  return TML_OK;
}

/* A version that had to be assumed for one packet is assumed for the next. */
tml_status tml_packet_next(tml_file *file, void *record, tml_error *error) {
  return read_packet(file, file->params.which == file->version ? 0 : file->params.which, record,
                     error);
}

/* Whether these bytes could be the first of a packet or of a slot. */
static bool may_start_packet(const tml_format *format, const uint8_t *at, const uint8_t *end) {
  tml_bytes rest = tml_bytes_of(at, (size_t)(end - at));
  return tml_starts_with(rest, format->header.prefix) ||
         tml_starts_with(rest, TML_TEXT(TML_SLOT_MARK));
}

/* The first such place from `at` on, or `end`. */
static const uint8_t *find_start(const tml_format *format, const uint8_t *at, const uint8_t *end) {
  while (at < end && !may_start_packet(format, at, end))
    at++;
  return at;
}

/* Whether the packet that starts `bytes` can be kept. Gives how far it decodes.
 * One that was torn runs on into the next, whose bytes may by chance decode as its records. */
static bool is_sound(const tml_format *format, uint32_t assumed_version, tml_bytes bytes,
                     size_t *decoded) {
  tml_source source = tml_source_of_bytes(bytes);
  tml_file file = {.format = format, .source = &source};
  tml_any record;
  tml_error error;
  tml_status status = read_packet(&file, assumed_version, &record, &error);
  const uint8_t *records = source.at;
  while (status == TML_OK && !tml_is_between_packets(&file))
    status = tml_file_next(&file, &record, &error);
  *decoded = (size_t)tml_source_offset(&source);
  if (status == TML_TRUNCATED && file.span_end > bytes.size)
    return find_start(format, records, source.end) == source.end;
  if (status != TML_OK)
    return false;
  return file.slot_rest || source.at == source.end || !*source.at ||
         may_start_packet(format, source.at, source.end) ||
         find_start(format, records, source.at) == source.at;
}

/* Consumes `size` bytes, and then all that cannot start a packet. Zeros at the end are no loss. */
static tml_status lose(tml_file *file, size_t size, tml_packet_search *search, tml_error *error) {
  tml_source *source = file->source;
  size_t margin = file->format->header.prefix.size + TML_SLOT_SIZE_AT;
  uint64_t from = tml_source_offset(source), until = from + size;
  tml_status status = tml_source_skip(source, size, error);
  while (status == TML_OK && (status = look_ahead(source, margin, error)) == TML_OK &&
         !may_start_packet(file->format, source->at, source->end))
    if (*source->at++)
      until = tml_source_offset(source);
  search->bytes_lost += until - from;
  return status;
}

tml_status tml_packet_skip_damage(tml_file *file, uint32_t assumed_version,
                                  tml_packet_search *search, tml_error *error) {
  tml_source *source = file->source;
  tml_file trial = {.format = file->format, .source = source, .slot_rest = file->slot_rest};
  file->slot_rest = 0;
  for (;;) {
    packet_start start = {0, {NULL, 0}, 0};
    size_t decoded = 0;
    tml_status status = read_start(&trial, assumed_version, &start, error);
    if (status == TML_OK) {
      size_t margin = TML_SLOT_PACKET_AT + file->format->header.prefix.size + TML_SLOT_SIZE_AT;
      status = look_ahead(source, start.wire.size + (size_t)start.size + margin, error);
    }
    if (status == TML_OK &&
        is_sound(file->format, assumed_version, tml_source_window(source), &decoded))
      return TML_OK;
    if (status == TML_END || status == TML_IO || status == TML_NO_MEMORY)
      return status;
    if (source->at == source->end)
      return TML_END;
    /* The next packet may start within this one. Looking there only once keeps the work linear. */
    uint64_t offset = tml_source_offset(source);
    size_t step = offset < search->tried_end && decoded ? decoded : 1;
    if (offset + decoded > search->tried_end)
      search->tried_end = offset + decoded;
    status = lose(file, step, search, error);
    if (status != TML_OK)
      return status;
  }
}
#endif
