/* Shows values. The recursion is as deep as lists nest and tables refer to other tables. */
#include "toolkit/engine/read/show.h"

#include "runtime/text/decimal.h"
#include "toolkit/base/escape.h"

#include <float.h>
#include <math.h>

tml_bytes tml_text_of(tml_datum value) {
  const tml_field *field = value.source->field;
  tml_bytes text = value.as.bytes;
  if (field && field->means == TML_MEANS_TEXT && text.size) {
    const uint8_t *nul = memchr(text.data, 0, text.size);
    text.size = nul ? (size_t)(nul - text.data) : text.size;
  }
  while (field && field->exact && text.size && !text.data[text.size - 1])
    text.size--;
  return text;
}

void tml_show_name(const tml_shower *shower, const char *name) {
  if (shower->as_json)
    tml_put_json_string(shower->out, tml_text(name));
  else
    tml_put_printable(shower->out, tml_text(name));
}

static void show_blob(tml_sink *out, tml_bytes bytes) {
  static const char digits[] = "0123456789abcdef";
  uint8_t *room = tml_sink_room(out, 2 * bytes.size + 2);
  if (!room)
    return;
  room[0] = room[2 * bytes.size + 1] = '"';
  for (size_t i = 0; i < bytes.size; i++) {
    room[2 * i + 1] = (uint8_t)digits[bytes.data[i] >> 4];
    room[2 * i + 2] = (uint8_t)digits[bytes.data[i] & 15];
  }
  out->size += 2 * bytes.size + 2;
}

static inline void show_bytes(const tml_shower *shower, tml_datum value) {
  if (tml_is_blob(value))
    show_blob(shower->out, value.as.bytes);
  else if (shower->as_json)
    tml_put_json_string(shower->out, tml_text_of(value));
  else
    tml_put_quoted(shower->out, tml_text_of(value));
}

static inline void show_number(const tml_shower *shower, tml_datum value) {
  const tml_field *field = value.source->field;
  const char *name = tml_enum_name(value);
  if (name) {
    tml_show_name(shower, name);
  } else if (value.source->as == TML_AS_BOOL) {
    tml_put_text(shower->out, value.as.number ? "true" : "false");
  } else if (value.kind == TML_DATUM_SIGNED) {
    tml_put_signed(shower->out, (int64_t)value.as.number);
  } else if (field && field->show == TML_SHOW_HEX && !shower->as_json) {
    tml_put(shower->out, TML_TEXT("0x"));
    tml_put_hex(shower->out, value.as.number);
  } else {
    tml_put_unsigned(shower->out, value.as.number);
  }
}

/* A whole number has no point, since its field says that it is a float. */
static void show_real(tml_sink *out, const tml_field *field, double value) {
  const tml_field *number = field->item ? field->item->layouts->fields : field;
  char text[TML_DECIMAL_SIZE];
  if (!isfinite(value)) {
    tml_put_json_real(out, value);
    return;
  }
  bool is_double = number->slot.size == sizeof(double);
  tml_decimal_write(text, value, is_double, is_double ? DBL_DIG : FLT_DIG);
  tml_put_text(out, text);
}

static void show_value(const tml_shower *shower, tml_datum value);
static void show_operand(const tml_shower *shower, const tml_operand *operand, const void *record);

/* A group is its fields, or the bare value of one that is shown as "[]". A frame's record has its
 * name too, as a line of `events` has. */
static void show_item(const tml_shower *shower, const tml_type *type,
                      const tml_record_meaning *meaning, const void *item) {
  const char *name = meaning->name ? meaning->name : tml_layout_of(type, item)->name;
  bool is_named = type->shape == TML_SHAPE_FRAME;
  if (!is_named && meaning->field_count == 1 && strcmp(meaning->fields->name, "[]") == 0) {
    show_operand(shower, &meaning->fields->value, item);
    return;
  }
  if (is_named) {
    tml_put_text(shower->out, shower->as_json ? "{\"record\":" : "");
    tml_show_name(shower, name);
    tml_put_text(shower->out, shower->as_json ? ",\"fields\":" : "");
  }
  tml_put_char(shower->out, '{');
  tml_show_fields(shower, meaning, item);
  tml_put_text(shower->out, !shower->as_json ? " }" : is_named ? "}}" : "}");
}

/* What shows the entries of a table. In them, an id of a table on the way there stays an id. */
static tml_shower within(const tml_shower *shower, unsigned table) {
  return (tml_shower){shower->out, shower->state, shower->as_json,
                      shower->path | TML_MEMBER(table)};
}

static void show_list(const tml_shower *shower, const tml_operand *source, tml_list list) {
  const tml_type *type = source->field->item;
  tml_shower inner = source->table ? within(shower, source->table) : *shower;
  bool is_unsigned = !source->items && type->layouts->fields->kind == TML_FIELD_UNSIGNED;
  tml_any item;
  tml_put_char(shower->out, '[');
  for (size_t count = 0; list.count && type->next(&list, shower->state->params, &item); count++) {
    if (count)
      tml_put_char(shower->out, ',');
    if (source->items)
      show_item(shower, type, &source->items[tml_which(type, &item)], &item);
    else if (is_unsigned && (!source->table || inner.path == shower->path))
      show_number(
          shower,
          (tml_datum){TML_DATUM_UNSIGNED, source, {tml_number_in(&item, type->layouts->fields)}});
    else
      show_value(&inner, tml_state_item(shower->state, source, &item));
  }
  tml_put_char(shower->out, ']');
}

static void show_entry(const tml_shower *shower, const tml_entry *entry) {
  tml_put_char(shower->out, '{');
  tml_show_fields(shower, entry->meaning, entry->record);
  tml_put_text(shower->out, shower->as_json ? "}" : " }");
}

static void show_value(const tml_shower *shower, tml_datum value) {
  switch (value.kind) {
  case TML_DATUM_ABSENT:
    tml_put(shower->out, TML_TEXT("null"));
    break;
  case TML_DATUM_UNSIGNED:
  case TML_DATUM_SIGNED:
    show_number(shower, value);
    break;
  case TML_DATUM_FLOAT:
    show_real(shower->out, value.source->field, value.as.real);
    break;
  case TML_DATUM_BYTES:
    show_bytes(shower, value);
    break;
  case TML_DATUM_LIST:
    show_list(shower, value.source, value.as.list);
    break;
  case TML_DATUM_ENTRY:
    show_entry(shower, value.as.entry);
    break;
  }
}

void tml_show_value(tml_shower shower, tml_datum value) {
  show_value(&shower, value);
}

/* The id 0 stands for the empty value of its table: no text, or no items. NULL if the operand is
 * no id that is present, or if its table's entries have no such value. */
static const char *empty_value(const tml_state *state, const tml_operand *operand,
                               const void *record) {
  if (!operand->table || operand->from != TML_FROM_FIELD || operand->otherwise ||
      !tml_state_holds(state, operand->field->when, record))
    return NULL;
  const tml_meaning *meaning = state->meaning;
  for (size_t i = 0; i < meaning->format->file->layout_count; i++) {
    const tml_record_meaning *definition = &meaning->records[i];
    if (definition->defines != operand->table)
      continue;
    const tml_field *field = definition->value ? definition->value->field : NULL;
    if (!field || field->kind < TML_FIELD_BYTES)
      return NULL;
    return field->kind == TML_FIELD_LIST ? "[]" : "\"\"";
  }
  return "\"\"";
}

static inline void show_key(const tml_shower *shower, const tml_member *member, bool is_first) {
  if (shower->as_json)
    tml_show_label(shower, is_first ? 0 : ',', member->name, member->plain_size, ':');
  else
    tml_show_label(shower, ' ', member->name, member->plain_size, '=');
}

/* Sets `inner` to what must show the value. `as_id` is room for an operand that it may point at. */
static tml_datum value_of(tml_shower *inner, const tml_operand *operand, const void *record,
                          tml_operand *as_id) {
  if (operand->table && (!operand->field || operand->field->kind != TML_FIELD_LIST)) {
    if (inner->path & TML_MEMBER(operand->table)) {
      *as_id = *operand;
      as_id->table = 0;
      return tml_state_evaluate(inner->state, as_id, record);
    }
    *inner = within(inner, operand->table);
  }
  return tml_state_evaluate(inner->state, operand, record);
}

static void show_operand(const tml_shower *shower, const tml_operand *operand, const void *record) {
  tml_shower inner = *shower;
  tml_operand as_id;
  show_value(&inner, value_of(&inner, operand, record, &as_id));
}

/* False if the field is absent. */
static bool show_field(const tml_shower *shower, const tml_member *member, const void *record,
                       bool is_first) {
  tml_shower inner = *shower;
  tml_operand as_id;
  tml_datum value = value_of(&inner, &member->value, record, &as_id);
  const char *empty = value.kind ? NULL : empty_value(shower->state, &member->value, record);
  if (!value.kind && !empty)
    return false;
  show_key(shower, member, is_first);
  if (empty)
    tml_put_text(shower->out, empty);
  else
    show_value(&inner, value);
  return true;
}

/* Most fields need no evaluation, and building their values in place saves copying them. */
static inline void show_plain_field(const tml_shower *shower, const tml_operand *operand,
                                    const void *record) {
  const tml_field *field = operand->field;
  if (tml_is_plain_integer(operand))
    show_number(shower, tml_state_value(shower->state, operand, record));
  else if (field->kind == TML_FIELD_LIST)
    show_list(shower, operand, tml_get_list(record, field->slot));
  else if (field->kind == TML_FIELD_FLOAT)
    show_real(shower->out, field, tml_real_in(record, field->slot));
  else if (field->kind == TML_FIELD_BYTES)
    show_bytes(
        shower,
        (tml_datum){TML_DATUM_BYTES, operand, {.bytes = tml_get_bytes(record, field->slot)}});
  else
    show_operand(shower, operand, record);
}

void tml_show_fields(const tml_shower *shower, const tml_record_meaning *meaning,
                     const void *record) {
  bool is_first = true;
  for (size_t i = 0; i < meaning->field_count; i++) {
    const tml_member *member = &meaning->fields[i];
    if (tml_is_plain_field(&member->value)) {
      show_key(shower, member, is_first);
      show_plain_field(shower, &member->value, record);
      is_first = false;
    } else if (show_field(shower, member, record, is_first)) {
      is_first = false;
    }
  }
}
