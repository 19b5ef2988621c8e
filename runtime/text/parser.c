/* A statement to a record. */
#include "runtime/text.h"

#if __STDC_HOSTED__
#include "runtime/text/decimal.h"
#include "runtime/text/lexer.h"
#include "runtime/text/quote.h"

#include <inttypes.h>

typedef struct scanner {
  tml_parser *parser;
  const void *params;
  tml_token token;
  const char *record, *field; /* What is being read, for errors. */
  tml_error *error;
} scanner;

/* A record that is being filled. */
typedef struct builder {
  const tml_layout *layout;
  void *record;
  bool given[sizeof(tml_any)]; /* By field. Every field takes a byte or more of its struct. */
} builder;

static void advance_token(scanner *s) {
  s->token = tml_lex(s->token.text.data + s->token.text.size);
}

/* Places the error, which the caller has just made, at the current token. */
static bool at_token(const scanner *s, tml_status status) {
  const uint8_t *line_start = s->parser->statement.data;
  s->error->line = s->parser->line;
  for (const uint8_t *at = line_start; at < s->token.text.data; at++) {
    if (*at == '\n') {
      s->error->line++;
      line_start = at + 1;
    }
  }
  s->error->column = (uint64_t)(s->token.text.data - line_start) + 1;
  s->error->record = s->record;
  s->error->field = s->field;
  return status == TML_OK;
}

#define REFUSE(s, ...) at_token(s, tml_fail((s)->error, TML_INVALID, 0, __VA_ARGS__))

/* For a name token, whose characters are all safe to print. */
#define NAME_ARGUMENTS(name) (int)((name).size < 60 ? (name).size : 60), (const char *)(name).data

static void *allocate(scanner *s, size_t count, size_t size) {
  void *memory = tml_arena_alloc(&s->parser->arena, count, size);
  if (!memory)
    tml_fail_no_memory(s->error);
  return memory;
}

const tml_layout *tml_find_layout(const tml_type *type, tml_bytes name) {
  for (const tml_layout *layout = type->layouts; layout < type->layouts + type->layout_count;
       layout++)
    if (layout->name && tml_bytes_equal(tml_text(layout->name), name))
      return layout;
  return NULL;
}

/* The field that a key or a label token names. */
static const tml_field *find_field(const tml_layout *layout, tml_token token) {
  size_t size = token.text.size - 1;
  for (size_t i = 0; i < layout->field_count; i++) {
    const char *name = layout->fields[i].name;
    if (strncmp(name, (const char *)token.text.data, size) == 0 && !name[size])
      return &layout->fields[i];
  }
  return NULL;
}

static bool is_list_of_lines(const tml_field *field) {
  return field->kind == TML_FIELD_LIST && field->item->shape != TML_SHAPE_SCALAR;
}

static bool parse_integer(scanner *s, const tml_field *field, uint64_t *value) {
  tml_bytes text = s->token.text;
  bool negative = text.data[0] == '-', hex = s->token.kind == TML_TOKEN_HEX, fits = true;
  uint64_t base = hex ? 16 : 10;
  for (size_t i = hex ? 2 : negative; i < text.size && fits; i++) {
    uint64_t digit = (text.data[i] & 15U) + (text.data[i] > '9' ? 9U : 0U);
    fits =
        *value <= (hex ? UINT64_MAX / 16 : UINT64_MAX / 10) && *value * base <= UINT64_MAX - digit;
    *value = *value * base + digit;
  }
  if (field->kind == TML_FIELD_SIGNED && (!fits || *value > field->max + negative))
    return REFUSE(s, "the range is -%" PRIu64 " to %" PRIu64, field->max + 1, field->max);
  if (field->kind != TML_FIELD_SIGNED && (!fits || negative || *value > field->max))
    return REFUSE(s, "the range is 0 to %" PRIu64, field->max);
  *value = negative ? 0 - *value : *value;
  return true;
}

static bool parse_float(scanner *s, const tml_field *field, uint64_t *bits) {
  bool is_double = field->slot.size == sizeof(double);
  double value = tml_decimal_read(s->token.text, is_double);
  *bits = is_double ? tml_f64_bits(value) : tml_f32_bits((float)value);
  bool infinite = is_double ? tml_bits(*bits, 52, 11) == 0x7ff : tml_bits(*bits, 23, 8) == 0xff;
  return !infinite || REFUSE(s, "the number is too large");
}

static bool parse_name(scanner *s, const tml_named_value *names, uint64_t *value) {
  for (; names->name; names++) {
    if (tml_bytes_equal(tml_text(names->name), s->token.text)) {
      *value = names->value;
      return true;
    }
  }
  return REFUSE(s, "no value is called %.*s", NAME_ARGUMENTS(s->token.text));
}

static bool parse_number(scanner *s, const tml_field *field, const tml_named_value *names,
                         void *record) {
  tml_token_kind kind = s->token.kind;
  uint64_t value = 0;
  bool ok;
  if (field->kind == TML_FIELD_FLOAT && (kind == TML_TOKEN_DECIMAL || kind == TML_TOKEN_FLOAT))
    ok = parse_float(s, field, &value);
  else if (kind == TML_TOKEN_DECIMAL || kind == TML_TOKEN_HEX)
    ok = parse_integer(s, field, &value);
  else if (kind == TML_TOKEN_NAME && names)
    ok = parse_name(s, names, &value);
  else
    ok = REFUSE(s, "expected a %snumber", field->kind == TML_FIELD_FLOAT ? "" : "whole ");
  if (ok && field->kind != TML_FIELD_LENGTH)
    tml_set(record, field->slot, value);
  return ok;
}

static bool parse_string(scanner *s, const tml_field *field, void *record) {
  if (s->token.kind == TML_TOKEN_BROKEN_STRING)
    return REFUSE(s, "the string has an unknown escape, or no closing quote");
  if (s->token.kind != TML_TOKEN_STRING)
    return REFUSE(s, "expected a string in double quotes");
  uint8_t *data = (uint8_t *)allocate(s, s->token.text.size, 1);
  if (!data)
    return false;
  size_t size = tml_unquote(data, tml_bytes_of(s->token.text.data + 1, s->token.text.size - 2));
  if (size == SIZE_MAX)
    return REFUSE(s, "an escape names no Unicode character");
  tml_set_bytes(record, field->slot, tml_bytes_of(data, size));
  return true;
}

/* Adds an item to a list, whose array doubles whenever the count is a power of two. */
static void *append_item(scanner *s, const tml_field *field, void *record) {
  tml_list list = tml_get_list(record, field->slot);
  size_t size = field->item->size;
  if ((list.count & (list.count - 1)) == 0) {
    void *items = allocate(s, list.count ? 2 * list.count : 1, size);
    if (!items)
      return NULL;
    list.items = list.count ? memcpy(items, list.items, list.count * size) : items;
  }
  list.count++;
  tml_set_list(record, field->slot, list);
  return (uint8_t *)list.items + (list.count - 1) * size;
}

static bool parse_numbers(scanner *s, const tml_field *field, void *record) {
  if (s->token.kind != TML_TOKEN_OPEN)
    return REFUSE(s, "expected a list such as [1,2]");
  for (advance_token(s); s->token.kind != TML_TOKEN_CLOSE;) {
    void *item = append_item(s, field, record);
    if (!item || !parse_number(s, field->item->layouts->fields, field->names, item))
      return false;
    advance_token(s);
    if (s->token.kind == TML_TOKEN_COMMA)
      advance_token(s);
    else if (s->token.kind != TML_TOKEN_CLOSE)
      return REFUSE(s, "expected a comma or ]");
  }
  return true;
}

/* Reads `field=value` pairs to the end of the line. */
static bool parse_pairs(scanner *s, builder *b) {
  for (; s->token.kind != TML_TOKEN_LINE_END; advance_token(s)) {
    s->field = NULL;
    if (s->token.kind != TML_TOKEN_KEY)
      return REFUSE(s, "expected field=value");
    const tml_field *field = find_field(b->layout, s->token);
    if (!field)
      return REFUSE(s, "it has no field %.*s",
                    NAME_ARGUMENTS(tml_bytes_of(s->token.text.data, s->token.text.size - 1)));
    s->field = field->name;
    if (is_list_of_lines(field))
      return REFUSE(s, "each item of this list takes an indented line");
    if (b->given[field - b->layout->fields])
      return REFUSE(s, "it is given twice");
    b->given[field - b->layout->fields] = true;
    advance_token(s);
    bool ok = field->kind == TML_FIELD_LIST    ? parse_numbers(s, field, b->record)
              : field->kind >= TML_FIELD_BYTES ? parse_string(s, field, b->record)
                                               : parse_number(s, field, field->names, b->record);
    if (!ok)
      return false;
  }
  s->field = NULL;
  return true;
}

/* From the end of a line, moves to the next one's first token if that is indented further. */
static bool enter_deeper_line(scanner *s, size_t outer_indent, size_t *indent) {
  tml_bytes statement = tml_sink_bytes(&s->parser->statement);
  const uint8_t *line = s->token.text.data, *end = statement.data + statement.size;
  while (line < end && *line == '\n')
    line++;
  if (line == end)
    return false;
  tml_token first = tml_lex(line);
  *indent = (size_t)(first.text.data - line);
  if (*indent > outer_indent)
    s->token = first;
  return *indent > outer_indent;
}

static bool parse_record(scanner *s, const tml_type *type, void *record, size_t indent, bool named);

/* An indented line holds more pairs, or an item: of the list that it names, or else of the first.
 */
static bool parse_deeper_line(scanner *s, builder *b, size_t indent) {
  const tml_field *list = NULL;
  for (size_t i = b->layout->field_count; i-- > 0;)
    if (is_list_of_lines(&b->layout->fields[i]))
      list = &b->layout->fields[i];

  if (s->token.kind == TML_TOKEN_LABEL) {
    list = find_field(b->layout, s->token);
    if (!list || !is_list_of_lines(list))
      return REFUSE(s, "it has no list called %.*s",
                    NAME_ARGUMENTS(tml_bytes_of(s->token.text.data, s->token.text.size - 1)));
    advance_token(s);
  } else if (s->token.kind == TML_TOKEN_KEY) {
    const tml_field *field = find_field(b->layout, s->token);
    if (!list || (field && field->show == TML_SHOW_LINE))
      return parse_pairs(s, b);
  } else if (!list) {
    return REFUSE(s, "this line is indented, but the record above it has no list");
  }
  b->given[list - b->layout->fields] = true;
  void *item = append_item(s, list, b->record);
  return item && parse_record(s, list->item, item, indent, list->item->shape == TML_SHAPE_FRAME);
}

static bool check_presence(scanner *s, const builder *b) {
  for (size_t i = 0; s->params && i < b->layout->field_count; i++) {
    const tml_field *field = &b->layout->fields[i];
    bool present = tml_holds_for(field->when, s->params, b->record);
    bool derived = field->kind == TML_FIELD_LENGTH ||
                   (b->layout->span.size && field->slot.offset == b->layout->span.offset);
    s->field = field->name;
    if (b->given[i] && !present)
      return REFUSE(s, "it is given, but the version, the params or another field leave it out");
    if (!b->given[i] && present && !derived && !field->optional && field->kind < TML_FIELD_BYTES)
      return REFUSE(s, "it is missing");
  }
  s->field = NULL;
  return true;
}

static bool parse_record(scanner *s, const tml_type *type, void *record, size_t indent,
                         bool named) {
  tml_token first = s->token;
  const char *outer_record = s->record;
  builder b;
  b.record = memset(record, 0, type->size);
  b.layout = type->layouts;
  if (named) {
    if (first.kind != TML_TOKEN_NAME)
      return REFUSE(s, "expected the name of a record");
    b.layout = tml_find_layout(type, first.text);
    if (!b.layout)
      return REFUSE(s, "no record is called %.*s", NAME_ARGUMENTS(first.text));
    if (type->shape == TML_SHAPE_FRAME)
      tml_set(record, (tml_slot){0, sizeof(uint32_t)}, (uint64_t)(b.layout - type->layouts));
    s->record = b.layout->name;
    advance_token(s);
  }
  memset(b.given, 0, b.layout->field_count);

  if (!parse_pairs(s, &b))
    return false;
  for (size_t deeper; enter_deeper_line(s, indent, &deeper);)
    if (!parse_deeper_line(s, &b, deeper))
      return false;

  tml_token last = s->token;
  s->token = first;
  if (!check_presence(s, &b))
    return false;
  s->token = last;
  s->record = outer_record;
  return true;
}

tml_status tml_parser_read(tml_parser *parser, const tml_type *type, const void *params,
                           void *record, tml_error *error) {
  scanner s = {
      .parser = parser, .params = params, .token = tml_lex(parser->statement.data), .error = error};
  size_t indent = (size_t)(s.token.text.data - parser->statement.data);
  return parse_record(&s, type, record, indent, true) ? TML_OK : error->status;
}
#endif
