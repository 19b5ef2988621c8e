/* The tables start afresh when they grow large, so memory does not follow the length of a trace. */
#include "toolkit/export/perfetto/packets.h"

enum { ONLY_SEQUENCE = 1, MAX_TABLE_BYTES = 4 << 20, BYTES_PER_ENTRY = 64 };

/* Older readers need a frame to have a mapping. This one puts every address where it is. */
enum { ONLY_MAPPING = 1 };

void tml_packet_begin(tml_packets *packets) {
  unsigned flags = FLAG_NEEDS_STATE;
  packets->body.size = packets->interned.size = 0;
  if (TML_UNLIKELY(!packets->has_begun || packets->table_bytes > MAX_TABLE_BYTES)) {
    for (size_t i = 0; i < TML_COUNT(packets->tables); i++)
      tml_strings_clear(&packets->tables[i]);
    packets->table_bytes = 0;
    packets->has_begun = true;
    flags |= FLAG_STATE_CLEARED;
  }
  tml_proto_unsigned(&packets->body, PACKET_SEQUENCE, ONLY_SEQUENCE);
  tml_proto_unsigned(&packets->body, PACKET_FLAGS, flags);
}

void tml_packet_end(tml_packets *packets) {
  if (packets->interned.size)
    tml_proto_bytes(&packets->body, PACKET_INTERNED, tml_sink_bytes(&packets->interned));
  bool is_whole = packets->body.data && !packets->body.failure && !packets->interned.failure &&
                  !packets->scratch.failure;
  if (tml_packets_check(packets, is_whole))
    tml_proto_bytes(packets->out, TRACE_PACKET, tml_sink_bytes(&packets->body));
}

/* Sets `id`. True if the key is new, and so the caller must define it. */
static bool is_new(tml_packets *packets, unsigned table, tml_bytes key, uint32_t *id) {
  uint32_t known = packets->tables[table].count;
  tml_packets_check(packets, tml_strings_intern(&packets->tables[table], key, id) == TML_OK);
  if (*id <= known)
    return false;
  packets->table_bytes += key.size + BYTES_PER_ENTRY;
  return true;
}

static size_t open_entry(tml_packets *packets, unsigned table, uint32_t id) {
  size_t entry = tml_proto_open(&packets->interned, table);
  tml_proto_unsigned(&packets->interned, ENTRY_ID, id);
  return entry;
}

static void define_text(tml_packets *packets, unsigned table, uint32_t id, tml_bytes text) {
  size_t entry = open_entry(packets, table, id);
  tml_proto_string(&packets->interned, ENTRY_TEXT, text);
  tml_proto_close(&packets->interned, entry);
}

/* The empty text is 0. */
static uint32_t intern_text(tml_packets *packets, unsigned table, tml_bytes text) {
  uint32_t id;
  if (is_new(packets, table, text, &id))
    define_text(packets, table, id, text);
  return id;
}

void tml_packet_put_interned(tml_packets *packets, unsigned field, unsigned table, tml_bytes text) {
  if (text.size)
    tml_proto_unsigned(&packets->body, field, intern_text(packets, table, text));
}

static uint32_t intern_frame(tml_packets *packets, const tml_frame *frame) {
  const tml_strings *strings = &packets->symbols->strings;
  tml_sink *out = &packets->interned;
  uint32_t id;
  if (!is_new(packets, INTERNED_FRAME, tml_bytes_of(frame, sizeof *frame), &id))
    return id;
  if (id == 1)
    tml_proto_close(out, open_entry(packets, INTERNED_MAPPING, ONLY_MAPPING));
  uint32_t function =
      intern_text(packets, INTERNED_FUNCTION, tml_strings_get(strings, frame->function));
  uint32_t path = intern_text(packets, INTERNED_PATH, tml_strings_get(strings, frame->file));
  size_t entry = open_entry(packets, INTERNED_FRAME, id);
  tml_proto_unsigned(out, FRAME_MAPPING, ONLY_MAPPING);
  tml_proto_unsigned(out, FRAME_PC, frame->pc);
  if (function)
    tml_proto_unsigned(out, FRAME_FUNCTION, function);
  if (path)
    tml_proto_unsigned(out, FRAME_PATH, path);
  if (frame->line)
    tml_proto_unsigned(out, FRAME_LINE, (uint32_t)frame->line);
  tml_proto_close(out, entry);
  return id;
}

/* Perfetto lists the outermost frame first. */
static void define_stack(tml_packets *packets, uint32_t id, tml_stack stack) {
  packets->scratch.size = 0;
  while (stack.count--)
    tml_proto_unsigned(&packets->scratch, STACK_FRAME,
                       intern_frame(packets, &stack.frames[stack.count]));
  size_t entry = open_entry(packets, INTERNED_STACK, id);
  tml_put(&packets->interned, tml_sink_bytes(&packets->scratch));
  tml_proto_close(&packets->interned, entry);
}

void tml_packet_put_stack(tml_packets *packets, unsigned field, uint32_t stack) {
  if (!stack)
    return;
  uint32_t id;
  if (is_new(packets, INTERNED_STACK, tml_bytes_of(&stack, sizeof stack), &id))
    define_stack(packets, id, tml_stacks_get(&packets->symbols->stacks, stack));
  tml_proto_unsigned(&packets->body, field, id);
}

static tml_bytes in_hexadecimal(tml_sink *scratch, tml_bytes bytes) {
  scratch->size = 0;
  for (size_t i = 0; i < bytes.size; i++) {
    tml_put_hex(scratch, bytes.data[i] >> 4);
    tml_put_hex(scratch, bytes.data[i] & 15);
  }
  return tml_sink_bytes(scratch);
}

static void put_text_value(tml_packets *packets, tml_bytes text) {
  if (text.size)
    tml_packet_put_interned(packets, ANNOTATION_TEXT, INTERNED_ANNOTATION_TEXT, text);
  else
    tml_proto_bytes(&packets->body, ANNOTATION_INLINE_TEXT, text);
}

static void put_value(tml_packets *packets, const tml_arg *arg) {
  tml_sink *body = &packets->body;
  switch (arg->type) {
  case TML_ARG_BOOL:
    tml_proto_unsigned(body, ANNOTATION_BOOL, arg->as.number != 0);
    break;
  case TML_ARG_INT:
    tml_proto_signed(body, ANNOTATION_SIGNED, arg->as.integer);
    break;
  case TML_ARG_UINT:
  case TML_ARG_KOID:
    tml_proto_unsigned(body, ANNOTATION_UNSIGNED, arg->as.number);
    break;
  case TML_ARG_POINTER:
    tml_proto_unsigned(body, ANNOTATION_POINTER, arg->as.number);
    break;
  case TML_ARG_DOUBLE:
    tml_proto_fixed64(body, ANNOTATION_REAL, tml_f64_bits(arg->as.real));
    break;
  case TML_ARG_STRING:
    put_text_value(packets, arg->as.text);
    break;
  case TML_ARG_BLOB:
    put_text_value(packets, in_hexadecimal(&packets->scratch, arg->as.text));
    break;
  case TML_ARG_NULL:
  case TML_ARG_JSON:
    tml_proto_string(body, ANNOTATION_JSON,
                     arg->type == TML_ARG_JSON ? arg->as.text : TML_TEXT("null"));
    break;
  }
}

/* Perfetto refuses an annotation with no name. */
void tml_packet_put_annotation(tml_packets *packets, const tml_arg *arg) {
  size_t annotation = tml_proto_open(&packets->body, EVENT_ANNOTATION);
  tml_packet_put_interned(packets, ANNOTATION_NAME, INTERNED_ANNOTATION_NAME,
                          arg->name.size ? arg->name : TML_TEXT("(unnamed)"));
  put_value(packets, arg);
  tml_proto_close(&packets->body, annotation);
}

void tml_packets_free(tml_packets *packets) {
  tml_sink_free(&packets->body);
  tml_sink_free(&packets->interned);
  tml_sink_free(&packets->scratch);
  for (size_t i = 0; i < TML_COUNT(packets->tables); i++)
    tml_strings_free(&packets->tables[i]);
}
