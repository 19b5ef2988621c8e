/* Fields are as loosely typed as real writers make them: a number may come as a string. */
#include "toolkit/json/fields.h"

#include <stdlib.h>

/* Far above the ids that systems give, and small enough for a viewer's signed 32 bits. */
#define MADE_UP_IDS UINT64_C(0x70000000)

tml_json_parser tml_json_parser_of(tml_source *source, tml_error *error) {
  return (tml_json_parser){
      .reader.source = source, .frames.table = TML_NAMED(tml_json_frame), .error = error};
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

/* The key is found again by walking back from its value. No known key has an escape. */
void tml_json_refuse(tml_json_object object, tml_json_field field, const char *wanted) {
  tml_json_parser *parser = object.parser;
  if (parser->status != TML_OK)
    return;
  tml_bytes value = object.fields->values[field].text;
  const uint8_t *key_end = value.data - 1;
  while (*key_end != '"')
    key_end--;
  const uint8_t *key = key_end;
  while (key[-1] != '"')
    key--;
  tml_fail(parser->error, TML_INVALID, 0, "\"%.*s\" must be %s, not %.*s%s", (int)(key_end - key),
           (const char *)key, wanted, value.size > 40 ? 40 : (int)value.size,
           (const char *)value.data, value.size > 40 ? "..." : "");
  parser->status = tml_json_blame(&parser->reader, value.data, parser->error);
}

tml_bytes tml_json_get_text(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  tml_bytes text = TML_TEXT("");
  if (token && token->kind == TML_JSON_PLAIN)
    text = tml_json_body(token);
  else if (token && token->kind == TML_JSON_ESCAPED)
    need_memory(object.parser, tml_json_text(token, &object.parser->arena, &text));
  else if (token)
    tml_json_refuse(object, field, "a string");
  return text;
}

bool tml_json_get_flag(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  if (token && token->kind != TML_JSON_TRUE && token->kind != TML_JSON_FALSE)
    tml_json_refuse(object, field, "true or false");
  return token && token->kind == TML_JSON_TRUE;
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
  if (!token || token->kind <= TML_JSON_REAL)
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

tml_json_object tml_json_get_object(tml_json_object object, tml_json_field field,
                                    tml_json_fields *room) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  const tml_json_fields *part = tml_json_part(object.fields, field);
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

uint64_t tml_json_get_owner(tml_json_object object, tml_json_field field, tml_bytes *name) {
  const tml_json_token *token = get_name(object, field);
  uint64_t id = 0;
  if (!token || tml_json_integer(tml_json_body(token), &id))
    return id;
  if (!tml_json_is_string(token))
    return (uint64_t)tml_json_get_number(object, field, -INT64_MAX, INT64_MAX, 0);
  uint32_t number = 0;
  *name = tml_json_get_text(object, field);
  need_memory(object.parser, tml_strings_intern(&object.parser->names, *name, &number) == TML_OK);
  return MADE_UP_IDS + number;
}

void tml_json_get_args(tml_json_object object, tml_event *event) {
  const tml_json_token *token = tml_json_get(object.fields, TML_JSON_ARGS);
  tml_json_parser *parser = object.parser;
  /* Chrome's privacy filter puts this word in place of the object. */
  if (!token || tml_bytes_equal(token->text, TML_TEXT("\"__stripped__\"")))
    return;
  if (token->kind != TML_JSON_OBJECT) {
    tml_json_refuse(object, TML_JSON_ARGS, "an object");
    return;
  }
  tml_json_scan scan = {token->text.data + 1, NULL};
  tml_json_token key, value;
  size_t count = 0;
  for (; parser->status == TML_OK && tml_json_next_member(&scan, &key, &value); count++)
    need_memory(parser, TML_RESERVE(parser->args, parser->arg_capacity, count + 1) &&
                            tml_json_text(&key, &parser->arena, &parser->args[count].name) &&
                            tml_json_arg(&value, event->kind == TML_EVENT_COUNTER, &parser->arena,
                                         &parser->scratch, &parser->args[count]));
  event->args = parser->args;
  event->arg_count = count;
}
