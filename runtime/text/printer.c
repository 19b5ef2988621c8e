/* Records to text. */
#include "runtime/text.h"
#include "runtime/text/decimal.h"

#if __STDC_HOSTED__
#include <float.h>

static void put_0x(tml_sink *sink, uint64_t value) {
  tml_put_text(sink, "0x");
  tml_put_hex(sink, value);
}

/* The shortest decimal that reads back exactly. What has none (NaN, infinity) shows its bits. */
static void print_float(tml_sink *sink, uint64_t bits, bool is_double) {
  double value = is_double ? tml_f64_of(bits) : (double)tml_f32_of((uint32_t)bits);
  char text[TML_DECIMAL_SIZE];
  if (value >= -DBL_MAX && value <= DBL_MAX) {
    tml_decimal_write(text, value, is_double, 6);
    tml_put_text(sink, text);
  } else {
    put_0x(sink, bits);
  }
}

static void print_number(tml_sink *sink, const tml_field *field, tml_show show,
                         const void *record) {
  uint64_t bits = tml_get(record, field->slot);
  const char *name = show == TML_SHOW_NAME ? tml_name_of(field->names, bits) : NULL;
  if (field->kind == TML_FIELD_FLOAT)
    print_float(sink, bits, field->slot.size == sizeof(double));
  else if (field->kind == TML_FIELD_SIGNED)
    tml_put_signed(sink, tml_sign_extend(bits, 8U * field->slot.size));
  else if (name)
    tml_put_text(sink, name);
  else if (show == TML_SHOW_HEX)
    put_0x(sink, bits);
  else
    tml_put_unsigned(sink, bits);
}

static void print_value(tml_sink *sink, const tml_field *field, const void *params,
                        const void *record) {
  if (field->kind == TML_FIELD_LIST) {
    tml_any item;
    char before = '[';
    for (tml_list list = tml_get_list(record, field->slot); field->item->next(&list, params, &item);
         before = ',') {
      tml_put_char(sink, before);
      print_number(sink, field->item->layouts->fields, field->show, &item);
    }
    tml_put_char(sink, ']');
  } else if (field->kind >= TML_FIELD_BYTES) {
    tml_put_quoted(sink, tml_get_bytes(record, field->slot));
  } else {
    print_number(sink, field, field->show, record);
  }
}

static bool is_shown(const tml_field *field, const void *params, const void *record) {
  if (field->when && !tml_holds_for(field->when, params, record))
    return false;
  if (field->kind == TML_FIELD_LIST)
    return tml_get_list(record, field->slot).count != 0;
  if (field->optional)
    return tml_get(record, field->slot) != 0;
  return field->kind < TML_FIELD_BYTES || tml_get_bytes(record, field->slot).size != 0;
}

static bool has_item_lines(const tml_field *field) {
  return field->kind == TML_FIELD_LIST && field->item->shape != TML_SHAPE_SCALAR;
}

static void start_line(tml_sink *sink, unsigned depth) {
  tml_put_char(sink, '\n');
  while (depth--)
    tml_put_char(sink, '\t');
}

static void print_pair(tml_sink *sink, const tml_field *field, const void *params,
                       const void *record) {
  tml_put_text(sink, field->name);
  tml_put_char(sink, '=');
  print_value(sink, field, params, record);
}

static void print_record(tml_sink *sink, const tml_type *type, const void *params,
                         const void *record, unsigned depth);

/* An item's line names its list, unless the list is the only one and the line has other words. */
static void print_items(tml_sink *sink, const tml_field *field, const void *params,
                        const void *record, unsigned depth, bool alone) {
  tml_any item;
  for (tml_list list = tml_get_list(record, field->slot);
       field->item->next(&list, params, &item);) {
    const tml_layout *layout = tml_layout_of(field->item, &item);
    bool has_words = field->item->shape == TML_SHAPE_FRAME;
    for (size_t i = 0; i < layout->field_count && !has_words; i++)
      has_words = layout->fields[i].show != TML_SHOW_LINE && !has_item_lines(&layout->fields[i]) &&
                  is_shown(&layout->fields[i], params, &item);
    start_line(sink, depth);
    if (!alone || !has_words) {
      tml_put_text(sink, field->name);
      tml_put_text(sink, has_words ? ": " : ":");
    }
    print_record(sink, field->item, params, &item, depth);
  }
}

static void print_record(tml_sink *sink, const tml_type *type, const void *params,
                         const void *record, unsigned depth) {
  const tml_layout *layout = tml_layout_of(type, record);
  bool has_words = depth == 0 || type->shape == TML_SHAPE_FRAME;
  if (has_words)
    tml_put_text(sink, layout->name);

  size_t lists = 0, lines = 0;
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (has_item_lines(field)) {
      lists++;
    } else if (field->show == TML_SHOW_LINE) {
      lines++;
    } else if (is_shown(field, params, record)) {
      if (has_words)
        tml_put_char(sink, ' ');
      print_pair(sink, field, params, record);
      has_words = true;
    }
  }

  for (size_t i = 0; lists + lines && i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (has_item_lines(field) && is_shown(field, params, record)) {
      print_items(sink, field, params, record, depth + 1, lists + lines == 1);
    } else if (field->show == TML_SHOW_LINE && is_shown(field, params, record)) {
      start_line(sink, depth + 1);
      print_pair(sink, field, params, record);
    }
  }
}

void tml_print(tml_sink *sink, const tml_type *type, const void *params, const void *record) {
  print_record(sink, type, params, record, 0);
  tml_put_char(sink, '\n');
}
#endif
