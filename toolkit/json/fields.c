/* Fields are as loosely typed as real writers make them: a number may come as a string. */
#include "toolkit/json/fields.h"

#include <stdlib.h>

/* Far above the ids that systems give, and small enough for a viewer's signed 32 bits. */
#define MADE_UP_IDS UINT64_C(0x70000000)

tml_json_parser tml_json_parser_of(tml_json_reader reader, tml_strings *strings, tml_error *error) {
  return (tml_json_parser){reader, .strings = strings, .frames.table = TML_NAMED(tml_json_frame),
                           .error = error};
}

tml_status tml_json_parser_next(tml_json_parser *parser) {
  tml_arena_clear(&parser->arena);
  return parser->status = tml_json_next(&parser->reader, parser->error);
}

void tml_json_parser_free(tml_json_parser *parser) {
  tml_json_reader_free(&parser->reader);
  tml_json_frames_free(&parser->frames);
  tml_strings_free(&parser->names);
  tml_arena_free(&parser->arena);
  tml_sink_free(&parser->scratch);
  free(parser->args);
}

static void need_memory(tml_json_parser *parser, bool has_memory) {
  if (TML_UNLIKELY(!has_memory) && parser->status == TML_OK)
    parser->status = tml_fail_no_memory(parser->error);
}

static void count_conversion(const tml_json_parser *parser) {
  tml_losses_add(parser->reader.losses, "fields of the wrong type, converted", 1);
}

tml_bytes tml_json_text_of(tml_json_parser *parser, const tml_json_token *token) {
  tml_bytes text = tml_json_body(token);
  if (token->kind == TML_JSON_ESCAPED)
    need_memory(parser, tml_json_text(token, &parser->arena, &text));
  return text;
}

uint32_t tml_json_intern(tml_json_parser *parser, tml_bytes text) {
  uint32_t id = 0;
  need_memory(parser, tml_strings_intern(parser->strings, text, &id) == TML_OK);
  return id;
}

/* No key of `stackFrames` has a NUL. */
uint32_t tml_json_made_up_frame(tml_json_parser *parser, char kind, uint32_t scope,
                                tml_bytes name) {
  tml_sink *key = &parser->scratch;
  uint32_t number = 0;
  key->size = 0;
  tml_put(key, tml_bytes_of((const char[]){0, kind}, 2));
  tml_put(key, tml_bytes_of(&scope, sizeof scope));
  tml_put(key, name);
  need_memory(parser, !key->failure &&
                          tml_named_obtain(&parser->frames.table, tml_sink_bytes(key), &number));
  return number;
}

/* The one invalid event that a collector refuses is one whose time is too far from the rest. */
tml_status tml_json_collect(tml_json_parser *parser, tml_collector *collector,
                            const tml_event *event, unsigned notes) {
  if (event->stack)
    tml_json_frame_at(&parser->frames, event->stack)->is_leaf = true;
  if (event->end_stack)
    tml_json_frame_at(&parser->frames, event->end_stack)->is_leaf = true;
  if (parser->status != TML_OK)
    return parser->status;
  tml_status status = tml_collector_add(collector, event, notes, parser->error);
  if (status != TML_INVALID || parser->reader.is_strict)
    return parser->status = status;
  tml_losses_add(parser->reader.losses, "events more than 292 years from the rest, dropped", 1);
  return TML_OK;
}

/* The key is found again by walking back from its value. No known key has an escape. */
void tml_json_refuse(tml_json_object object, tml_json_field field, const char *wanted) {
  tml_json_parser *parser = object.parser;
  tml_json_reader *reader = &parser->reader;
  tml_error *fault = reader->is_strict ? parser->error : &reader->first_fault;
  object.fields->present &= ~(UINT32_C(1) << field);
  tml_losses_add(reader->is_strict ? NULL : reader->losses, "fields of the wrong type, left out",
                 1);
  if (parser->status != TML_OK || reader->first_fault.status != TML_OK)
    return;
  tml_bytes value = object.fields->values[field].text;
  const uint8_t *key_end = value.data - 1;
  while (*key_end != '"')
    key_end--;
  const uint8_t *key = key_end;
  while (key[-1] != '"')
    key--;
  tml_fail(fault, TML_INVALID, 0, "\"%.*s\" must be %s, not %.*s%s", (int)(key_end - key),
           (const char *)key, wanted, value.size > 40 ? 40 : (int)value.size,
           (const char *)value.data, value.size > 40 ? "..." : "");
  tml_json_blame(reader, value.data, fault);
  parser->status = reader->is_strict ? TML_INVALID : TML_OK;
}

/* Any other value has a text too, which serves better than none. */
tml_bytes tml_json_get_odd_text(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  if (token && !tml_json_is_string(token) && object.parser->reader.is_strict)
    tml_json_refuse(object, field, "a string");
  else if (token && !tml_json_is_string(token) && token->kind != TML_JSON_BARE)
    count_conversion(object.parser);
  return token ? tml_json_text_of(object.parser, token) : TML_TEXT("");
}

bool tml_json_get_flag(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  if (!token || token->kind == TML_JSON_TRUE || token->kind == TML_JSON_FALSE)
    return token && token->kind == TML_JSON_TRUE;
  if (object.parser->reader.is_strict)
    tml_json_refuse(object, field, "true or false");
  else
    count_conversion(object.parser);
  tml_bytes text = tml_json_body(token);
  return text.size && (*text.data == '1' || (*text.data | 32) == 't');
}

int64_t tml_json_get_time(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  int64_t time = 0;
  if (token && !tml_json_scaled(tml_json_body(token), 3, &time))
    tml_json_refuse(object, field, "a number of microseconds within 292 years");
  return time;
}

int64_t tml_json_get_number(tml_json_object object, tml_json_field field, int64_t least,
                            int64_t most, int64_t absent) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  int64_t value = absent;
  if (!token ||
      (tml_json_scaled(tml_json_body(token), 0, &value) && value >= least && value <= most))
    return value;
  char wanted[80];
  snprintf(wanted, sizeof wanted, "a number from %lld to %lld", (long long)least, (long long)most);
  tml_json_refuse(object, field, wanted);
  return absent;
}

/* A field that names something. NULL if it is absent or wrong. */
static const tml_json_token *get_name(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  if (!token || token->kind <= TML_JSON_REAL || token->kind == TML_JSON_BARE)
    return token;
  tml_json_refuse(object, field, "a number or a string");
  return NULL;
}

uint32_t tml_json_get_frame(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = get_name(object, field);
  uint32_t number = 0;
  need_memory(object.parser, !token || tml_named_obtain(&object.parser->frames.table,
                                                        tml_json_body(token), &number));
  return number;
}

/* The outermost frame comes first. */
uint32_t tml_json_get_inline_stack(tml_json_object object, tml_json_field field) {
  tml_json_parser *parser = object.parser;
  tml_json_scan scan = tml_json_enter(&object.fields->values[field], TML_JSON_ARRAY);
  tml_json_token token;
  uint32_t number = 0;
  while (parser->status == TML_OK && tml_json_next_element(&scan, &token)) {
    tml_bytes name = tml_json_text_of(parser, &token);
    tml_json_frame frame = {number, tml_json_intern(parser, name), .is_defined = true};
    if ((number = tml_json_made_up_frame(parser, 's', number, name)))
      tml_json_frames_define(&parser->frames, number, frame);
  }
  if (object.fields->values[field].kind != TML_JSON_ARRAY)
    tml_losses_add(parser->reader.losses, "fields of the wrong type, left out", 1);
  return number;
}

tml_json_object tml_json_get_object(tml_json_object object, tml_json_field field,
                                    tml_json_fields *room) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  tml_json_fields *part = tml_json_part(object.fields, field);
  room->present = 0;
  if (token && token->kind == TML_JSON_OBJECT && part)
    return (tml_json_object){object.parser, part};
  if (token && token->kind == TML_JSON_OBJECT)
    tml_json_fields_of(token, room);
  else if (token)
    tml_json_refuse(object, field, "an object");
  return (tml_json_object){object.parser, room};
}

uint64_t tml_json_get_id(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = get_name(object, field);
  uint64_t id = 0;
  if (!token || tml_json_integer(tml_json_body(token), &id))
    return id;
  /* FNV-1a, so that the same text has the same id in every file. */
  tml_bytes text = tml_json_body(token);
  id = UINT64_C(0xcbf29ce484222325);
  for (size_t i = 0; i < text.size; i++)
    id = (id ^ text.data[i]) * UINT64_C(0x100000001b3);
  return id;
}

uint64_t tml_json_get_odd_owner(tml_json_object object, tml_json_field field, tml_bytes *name) {
  const tml_json_token *token = get_name(object, field);
  uint64_t id = 0;
  if (!token || tml_json_integer(tml_json_body(token), &id))
    return id;
  if (!tml_json_is_string(token) && token->kind != TML_JSON_BARE)
    return (uint64_t)tml_json_get_number(object, field, -INT64_MAX, INT64_MAX, 0);
  uint32_t number = 0;
  *name = tml_json_get_text(object, field);
  need_memory(object.parser, tml_strings_intern(&object.parser->names, *name, &number) == TML_OK);
  return MADE_UP_IDS + number;
}

static void add_arg(tml_json_parser *parser, tml_event *event, tml_bytes name,
                    const tml_json_token *value) {
  bool has_room = TML_RESERVE(parser->args, parser->arg_capacity, event->arg_count + 1) &&
                  tml_json_arg(value, event->kind == TML_EVENT_COUNTER, &parser->arena,
                               &parser->scratch, &parser->args[event->arg_count]);
  need_memory(parser, has_room);
  if (has_room)
    parser->args[event->arg_count++].name = name;
  event->args = parser->args;
}

/* A value that has a fault within it is kept as its text. */
static void add_members(tml_json_parser *parser, tml_event *event, const tml_json_token *object) {
  tml_json_scan scan = tml_json_enter(object, TML_JSON_OBJECT);
  tml_json_token key, value;
  for (; parser->status == TML_OK && tml_json_next_member(&scan, &key, &value); scan.faults = 0) {
    if (scan.faults && value.kind >= TML_JSON_OBJECT)
      value.kind = TML_JSON_BARE;
    add_arg(parser, event, tml_json_text_of(parser, &key), &value);
  }
}

void tml_json_get_args(tml_json_object object, tml_event *event) {
  const tml_json_token *token = tml_json_get(object.fields, TML_JSON_ARGS);
  tml_json_parser *parser = object.parser;
  /* Chrome's privacy filter puts this word in place of the object. */
  if (!token || tml_bytes_equal(token->text, TML_TEXT("\"__stripped__\"")))
    return;
  if (token->kind == TML_JSON_OBJECT) {
    if (!parser->skips_args || event->kind == TML_EVENT_INSTANT || event->kind == TML_EVENT_SAMPLE)
      add_members(parser, event, token);
  } else if (parser->reader.is_strict) {
    tml_json_refuse(object, TML_JSON_ARGS, "an object");
  } else {
    count_conversion(parser);
    tml_json_token value = {token->kind == TML_JSON_ARRAY ? TML_JSON_BARE : token->kind,
                            token->text};
    if (!tml_bytes_equal(token->text, TML_TEXT("[]")))
      add_arg(parser, event, TML_TEXT("args"), &value);
  }
}
