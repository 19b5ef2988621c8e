/* Internal: typed access to the fields of the entry that a reader is at.
 * A field of the wrong type is counted and taken as absent, unless the reader is strict.
 * The first failure sticks, so read all that you need and then look at `status` once. */
#ifndef TML_JSON_FIELDS_H
#define TML_JSON_FIELDS_H

#include "toolkit/json/frames.h"
#include "toolkit/json/reader.h"
#include "toolkit/json/values.h"
#include "toolkit/model/collector.h"

typedef struct tml_json_parser {
  tml_json_reader reader;
  tml_json_frames frames;
  tml_strings *strings; /* For the names of frames. */
  bool skips_args;      /* Only instants and samples get any, as they may hold a profile of V8. */
  tml_status status;
  tml_error *error;
  /* The rest is private. */
  tml_strings names; /* Those that stand in for a pid or a tid. */
  tml_arena arena;   /* For one entry. */
  tml_sink scratch;
  tml_arg *args;
  size_t arg_capacity;
} tml_json_parser;

tml_json_parser tml_json_parser_of(tml_json_reader reader, tml_strings *strings, tml_error *error);

/* Reads the next item. All that was borrowed from the last one becomes invalid. */
TML_MUST_USE tml_status tml_json_parser_next(tml_json_parser *parser);
void tml_json_parser_free(tml_json_parser *parser);

/* A string, with its escapes undone, or else the token's own text. */
tml_bytes tml_json_text_of(tml_json_parser *parser, const tml_json_token *token);
uint32_t tml_json_intern(tml_json_parser *parser, tml_bytes text);

/* The number of a frame that is not in `stackFrames`, by a kind, a scope and a name in that. */
uint32_t tml_json_made_up_frame(tml_json_parser *parser, char kind, uint32_t scope, tml_bytes name);

/* Adds an event whose stacks are numbers of frames. Returns the parser's status. */
tml_status tml_json_collect(tml_json_parser *parser, tml_collector *collector,
                            const tml_event *event, unsigned notes);

/* One object of an entry. */
typedef struct tml_json_object {
  tml_json_parser *parser;
  tml_json_fields *fields;
} tml_json_object;

static inline bool tml_json_has(tml_json_object object, tml_json_field field) {
  return tml_json_get(object.fields, field) != NULL;
}

/* Takes a field that is present as absent. The fault says what it must be. */
TML_COLD void tml_json_refuse(tml_json_object object, tml_json_field field, const char *wanted);

/* The slow paths of the inline calls below. */
tml_bytes tml_json_get_odd_text(tml_json_object object, tml_json_field field);
uint64_t tml_json_get_odd_owner(tml_json_object object, tml_json_field field, tml_bytes *name);

/* Each gives `absent`, or else nothing, false or 0, for a field that is absent. */
static inline tml_bytes tml_json_get_text(tml_json_object object, tml_json_field field) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  return TML_LIKELY(token && token->kind == TML_JSON_PLAIN) ? tml_json_body(token)
                                                            : tml_json_get_odd_text(object, field);
}

bool tml_json_get_flag(tml_json_object object, tml_json_field field);
int64_t tml_json_get_time(tml_json_object object, tml_json_field field);
int64_t tml_json_get_number(tml_json_object object, tml_json_field field, int64_t least,
                            int64_t most, int64_t absent);
uint32_t tml_json_get_frame(tml_json_object object, tml_json_field field);
uint32_t tml_json_get_inline_stack(tml_json_object object, tml_json_field field);
tml_json_object tml_json_get_object(tml_json_object object, tml_json_field field,
                                    tml_json_fields *room);

/* An integer, a string that holds one, or a hash of any other string. */
uint64_t tml_json_get_id(tml_json_object object, tml_json_field field);

/* A pid or a tid. A string that holds no integer gets a made-up one, and is put in `name`. */
static inline uint64_t tml_json_get_owner(tml_json_object object, tml_json_field field,
                                          tml_bytes *name) {
  const tml_json_token *token = tml_json_get(object.fields, field);
  if (TML_UNLIKELY(!token || token->kind != TML_JSON_INTEGER || token->text.size > 18 ||
                   *token->text.data == '-'))
    return tml_json_get_odd_owner(object, field, name);
  uint64_t id = 0;
  for (size_t i = 0; i < token->text.size; i++)
    id = id * 10 + (token->text.data[i] - (unsigned)'0');
  return id;
}

/* Sets the event's arguments. Those of a counter are numbers if they can be. */
void tml_json_get_args(tml_json_object object, tml_event *event);

#endif
