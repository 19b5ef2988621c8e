/* Internal: resolved values as JSON, or as the text of `events`. */
#ifndef TML_ENGINE_READ_SHOW_H
#define TML_ENGINE_READ_SHOW_H

#include "runtime/sink.h"
#include "runtime/timeline/state.h"

typedef struct tml_shower {
  tml_sink *out;
  const tml_state *state;
  bool as_json;
  uint64_t path; /* The tables whose entries are being shown. An id in one of them stays an id. */
} tml_shower;

void tml_show_name(const tml_shower *shower, const char *name);
void tml_show_value(tml_shower shower, tml_datum value);

/* Shows a name of the spec, with a character before it and one after. Either may be 0, for none. */
static inline void tml_show_label(const tml_shower *shower, char before, const char *name,
                                  size_t plain_size, char after) {
  uint8_t *room = plain_size ? tml_sink_room(shower->out, plain_size + 4) : NULL, *to = room;
  if (TML_UNLIKELY(!room)) {
    tml_put(shower->out, tml_bytes_of(&before, before != 0));
    tml_show_name(shower, name);
    tml_put(shower->out, tml_bytes_of(&after, after != 0));
    return;
  }
  /* Each character is stored, and then counted only if it is wanted. */
  *to = (uint8_t)before;
  to += before != 0;
  *to = '"';
  to += shower->as_json;
  to = (uint8_t *)memcpy(to, name, plain_size) + plain_size;
  *to = '"';
  to += shower->as_json;
  *to = (uint8_t)after;
  shower->out->size += (size_t)(to - room) + (after != 0);
}

/* Shows the fields that are present, each as "name":value with commas between, or as name=value
 * after a space. */
void tml_show_fields(const tml_shower *shower, const tml_record_meaning *meaning,
                     const void *record);

/* The name of a number in its field's enum, or NULL. */
static inline const char *tml_enum_name(tml_datum value) {
  const tml_field *field = value.source->field;
  return field && field->show == TML_SHOW_NAME ? tml_name_of(field->names, value.as.number) : NULL;
}

/* Whether a value's bytes are no text. */
static inline bool tml_is_blob(tml_datum value) {
  const tml_field *field = value.source->field;
  return field &&
         (field->holds == TML_HOLDS_PAYLOAD || field->holds == TML_HOLDS_MEMORY ||
          field->show == TML_SHOW_HEX) &&
         !value.source->table;
}

/* A value's bytes as text, which in a field of a fixed size may end at a NUL. */
tml_bytes tml_text_of(tml_datum value);

#endif
