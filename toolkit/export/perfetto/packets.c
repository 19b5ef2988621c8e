/* What is interned goes in the first packet that uses it. */
#include "toolkit/export/perfetto/packets.h"

#include "toolkit/base/escape.h"
#include "toolkit/model/mappings.h"

#include <stdlib.h>

enum { BYTES_PER_ENTRY = 64 };

void tml_packets_start_afresh(tml_packets *packets) {
  for (size_t i = 0; i < TML_COUNT(packets->tables); i++)
    tml_strings_clear(&packets->tables[i]);
  memset(packets->recent, 0, sizeof packets->recent);
  packets->table_room = TML_MAX_INTERNED_BYTES;
  packets->era++;
  tml_sink *body = &packets->body;
  tml_proto_unsigned(body, FIELD(PACKET_SEQUENCE), packets->sequence);
  tml_proto_unsigned(body, FIELD(PACKET_FLAGS), TML_PERFETTO_SEQUENCE_STATE_CLEARED);
  tml_put(body, packets->preamble);
  tml_proto_bytes(packets->out, FIELD(TRACE_PACKET), tml_sink_bytes(body));
  body->size = 0;
}

static size_t varint_size(size_t value) {
  uint8_t bytes[TML_MAX_ULEB];
  return (size_t)(tml_store_uleb(bytes, value) - bytes);
}

/* The packet was given one byte for each length, so it is written again. */
void tml_packet_close_long(tml_packets *packets, const uint8_t *start, const uint8_t *message,
                           const uint8_t *end) {
  tml_bytes body = tml_sink_bytes(&packets->body), interned = tml_sink_bytes(&packets->interned);
  packets->body.size = packets->interned.size = 0;
  if (tml_packets_lack_memory(packets))
    return;
  uint8_t copy[TML_PACKET_ROOM];
  memcpy(copy, start, (size_t)(end - start));
  tml_bytes head = {copy + 2, (size_t)(message - start) - 3};
  tml_bytes numbers = {copy + (message - start), (size_t)(end - message)};
  size_t size = numbers.size + body.size;
  tml_sink *out = packets->out;
  tml_proto_tagged(out, FIELD(TRACE_PACKET), TML_PROTO_SIZED,
                   head.size + varint_size(size) + size +
                       (interned.size ? 1 + varint_size(interned.size) + interned.size : 0));
  tml_put(out, head);
  tml_proto_element(out, size);
  tml_put(out, numbers);
  tml_put(out, body);
  if (interned.size)
    tml_proto_bytes(out, FIELD(PACKET_INTERNED), interned);
}

void tml_packet_put(tml_packets *packets, unsigned field, uint64_t time) {
  tml_packet_close(packets, tml_packet_open(packets, field, time));
}

/* Sets `id`. True if the key is new, and so the caller must define it. */
static bool is_new(tml_packets *packets, unsigned table, tml_bytes key, uint32_t *id) {
  uint32_t known = packets->tables[table].count;
  tml_packets_check(packets, tml_strings_intern(&packets->tables[table], key, id) == TML_OK);
  if (*id <= known)
    return false;
  packets->table_room -= (int64_t)key.size + BYTES_PER_ENTRY;
  return true;
}

static size_t open_entry(tml_packets *packets, unsigned table, uint32_t id) {
  size_t entry = tml_proto_open(&packets->interned, table);
  tml_proto_unsigned(&packets->interned, FIELD(ENTRY_ID), id);
  return entry;
}

static void define_text(tml_packets *packets, unsigned table, uint32_t id, tml_bytes text) {
  size_t entry = open_entry(packets, table, id);
  tml_proto_string(&packets->interned, FIELD(ENTRY_TEXT), text);
  tml_proto_close(&packets->interned, entry);
}

uint32_t tml_packet_intern(tml_packets *packets, unsigned table, tml_bytes text,
                           tml_recent_text *recent) {
  uint32_t id;
  if (is_new(packets, table, text, &id))
    define_text(packets, table, id, text);
  *recent = (tml_recent_text){tml_strings_get(&packets->tables[table], id), table, id};
  return id;
}

/* Perfetto puts a slash before the path. Under Android's /data it reports an error unless it can
 * find a package or a build id, which a binary with its symbols resolved does not need. */
static tml_bytes path_to_write(tml_bytes path) {
  size_t start = tml_starts_with(path, TML_TEXT("/"));
  if (tml_starts_with(path, TML_TEXT("/data/app/")) ||
      tml_starts_with(path, TML_TEXT("/data/local/tmp/")))
    for (start = path.size; path.data[start - 1] != '/';)
      start--;
  return tml_bytes_of(path.data + start, path.size - start);
}

/* A mapping is written without its addresses, which differ between processes. Frames that have none
 * get an empty one, which older readers need. */
static uint32_t intern_mapping(tml_packets *packets, tml_mapping mapping) {
  const tml_strings *strings = &packets->symbols->strings;
  uint32_t key[] = {mapping.path, mapping.build_id}, id, build_id;
  if (!is_new(packets, FIELD(INTERNED_MAPPING), tml_bytes_of(key, sizeof key), &id))
    return id;
  uint32_t path_id = tml_packet_text(packets, FIELD(INTERNED_MAPPING_PATH),
                                     path_to_write(tml_strings_get(strings, mapping.path)));
  tml_bytes raw = tml_strings_get(strings, mapping.build_id);
  if (is_new(packets, FIELD(INTERNED_BUILD_ID), raw, &build_id)) {
    size_t entry = open_entry(packets, FIELD(INTERNED_BUILD_ID), build_id);
    tml_proto_bytes(&packets->interned, FIELD(ENTRY_TEXT), raw);
    tml_proto_close(&packets->interned, entry);
  }
  size_t entry = open_entry(packets, FIELD(INTERNED_MAPPING), id);
  if (build_id)
    tml_proto_unsigned(&packets->interned, FIELD(MAPPING_BUILD_ID), build_id);
  if (path_id)
    tml_proto_unsigned(&packets->interned, FIELD(MAPPING_PATH), path_id);
  tml_proto_close(&packets->interned, entry);
  return id;
}

static uint32_t intern_frame(tml_packets *packets, const tml_frame *frame) {
  const tml_strings *strings = &packets->symbols->strings;
  tml_sink *out = &packets->interned;
  uint32_t id;
  if (!is_new(packets, FIELD(INTERNED_FRAME), tml_bytes_of(frame, sizeof *frame), &id))
    return id;
  tml_mapping mapping = tml_mapping_get(packets->symbols, tml_frame_mapping(frame));
  uint32_t mapping_id = intern_mapping(packets, mapping);
  uint32_t function =
      tml_packet_text(packets, FIELD(INTERNED_FUNCTION), tml_strings_get(strings, frame->function));
  uint32_t path =
      tml_packet_text(packets, FIELD(INTERNED_PATH), tml_strings_get(strings, frame->file));
  size_t entry = open_entry(packets, FIELD(INTERNED_FRAME), id);
  tml_proto_unsigned(out, FIELD(FRAME_MAPPING), mapping_id);
  tml_proto_unsigned(out, FIELD(FRAME_PC), frame->pc - mapping.start + mapping.offset);
  if (function)
    tml_proto_unsigned(out, FIELD(FRAME_FUNCTION), function);
  if (path)
    tml_proto_unsigned(out, FIELD(FRAME_PATH), path);
  if (tml_frame_line(frame))
    tml_proto_unsigned(out, FIELD(FRAME_LINE), (uint32_t)tml_frame_line(frame));
  tml_proto_close(out, entry);
  return id;
}

/* Perfetto lists the outermost frame first. */
void tml_packet_define_stack(tml_packets *packets, uint32_t id) {
  if (!tml_packets_check(packets,
                         TML_RESERVE(packets->stack_eras, packets->stack_capacity, (size_t)id + 1)))
    return;
  while (packets->stack_count <= id)
    packets->stack_eras[packets->stack_count++] = 0;
  packets->stack_eras[id] = packets->era;
  tml_stack stack = tml_stacks_get(&packets->symbols->stacks, id);
  packets->scratch.size = 0;
  while (stack.count--)
    tml_proto_unsigned(&packets->scratch, FIELD(STACK_FRAME_ID),
                       intern_frame(packets, &stack.frames[stack.count]));
  size_t entry = open_entry(packets, FIELD(INTERNED_STACK), id);
  tml_put(&packets->interned, tml_sink_bytes(&packets->scratch));
  tml_proto_close(&packets->interned, entry);
}

static tml_bytes in_hexadecimal(tml_sink *scratch, tml_bytes bytes) {
  scratch->size = 0;
  tml_put_hex_bytes(scratch, bytes);
  return tml_sink_bytes(scratch);
}

static void put_text_value(tml_packets *packets, tml_bytes text) {
  if (text.size)
    tml_proto_unsigned(&packets->body, FIELD(ANNOTATION_TEXT),
                       tml_packet_text(packets, FIELD(INTERNED_ANNOTATION_TEXT), text));
  else
    tml_proto_bytes(&packets->body, FIELD(ANNOTATION_INLINE_TEXT), text);
}

static void put_value(tml_packets *packets, const tml_arg *arg) {
  tml_sink *body = &packets->body;
  switch (arg->type) {
  case TML_ARG_BOOL:
    tml_proto_unsigned(body, FIELD(ANNOTATION_BOOL), arg->as.number != 0);
    break;
  case TML_ARG_INT:
    tml_proto_signed(body, FIELD(ANNOTATION_SIGNED), arg->as.integer);
    break;
  case TML_ARG_UINT:
  case TML_ARG_KOID:
    tml_proto_unsigned(body, FIELD(ANNOTATION_UNSIGNED), arg->as.number);
    break;
  case TML_ARG_POINTER:
    tml_proto_unsigned(body, FIELD(ANNOTATION_POINTER), arg->as.number);
    break;
  case TML_ARG_DOUBLE:
    tml_proto_fixed64(body, FIELD(ANNOTATION_REAL), tml_f64_bits(arg->as.real));
    break;
  case TML_ARG_STRING:
    put_text_value(packets, arg->as.text);
    break;
  case TML_ARG_BLOB:
    put_text_value(packets, in_hexadecimal(&packets->scratch, arg->as.text));
    break;
  case TML_ARG_NULL:
    /* Perfetto has no null, and aborts on one in JSON unless that is in an array or an object. */
    put_text_value(packets, TML_TEXT("null"));
    break;
  case TML_ARG_JSON:
    tml_proto_string(body, FIELD(ANNOTATION_JSON), arg->as.text);
    break;
  }
}

/* Perfetto refuses an annotation with no name. */
void tml_packet_put_annotation(tml_packets *packets, const tml_arg *arg) {
  size_t annotation = tml_proto_open(&packets->body, FIELD(EVENT_ANNOTATION));
  tml_bytes name = arg->name.size ? arg->name : TML_TEXT("(unnamed)");
  tml_proto_unsigned(&packets->body, FIELD(ANNOTATION_NAME),
                     tml_packet_text(packets, FIELD(INTERNED_ANNOTATION_NAME), name));
  put_value(packets, arg);
  tml_proto_close(&packets->body, annotation);
}

void tml_packets_free(tml_packets *packets) {
  tml_sink_free(&packets->body);
  tml_sink_free(&packets->interned);
  tml_sink_free(&packets->scratch);
  free(packets->stack_eras);
  for (size_t i = 0; i < TML_COUNT(packets->tables); i++)
    tml_strings_free(&packets->tables[i]);
}
