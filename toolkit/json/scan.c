/* A recursive descent, whose depth is bounded. */
#include "toolkit/json/scan.h"

#define QUOTED(number) #number
#define TEXT_OF(number) QUOTED(number)

_Static_assert(TML_JSON_UNKNOWN_FIELD <= 32, "each field has a bit");

bool tml_json_accept_spaced(tml_json_scan *scan, tml_json_kind kind) {
  tml_json_token token;
  const uint8_t *end = tml_json_lex(scan->at, &token);
  if (token.kind == kind)
    scan->at = end;
  return token.kind == kind;
}

bool tml_json_reject(tml_json_scan *scan, const char *problem) {
  tml_json_token token;
  const uint8_t *end = tml_json_lex(scan->at, &token);
  bool is_broken = token.kind == TML_JSON_BROKEN_STRING;
  scan->at = is_broken ? end : token.text.data;
  scan->problem = !is_broken ? problem
                  : *end     ? "a string holds an escape that JSON does not have"
                             : "a string holds a NUL byte";
  return false;
}

bool tml_json_scan_key(tml_json_scan *scan, tml_json_token *key) {
  const uint8_t *end = tml_json_lex(scan->at, key);
  if (!tml_json_is_string(key))
    return tml_json_reject(scan, "expected a key in double quotes");
  scan->at = end;
  return tml_json_accept(scan, TML_JSON_COLON) || tml_json_reject(scan, "expected a colon");
}

static bool scan_nested(tml_json_scan *scan, tml_json_token *value, int depth);

static inline bool scan_value(tml_json_scan *scan, tml_json_token *value, int depth) {
  const uint8_t *end = tml_json_lex(scan->at, value);
  if (TML_UNLIKELY(value->kind > TML_JSON_ARRAY))
    return tml_json_reject(scan, "expected a value");
  scan->at = end;
  return value->kind < TML_JSON_OBJECT || scan_nested(scan, value, depth + 1);
}

static bool scan_nested(tml_json_scan *scan, tml_json_token *value, int depth) {
  if (depth > TML_JSON_MAX_DEPTH) {
    scan->at = value->text.data;
    return tml_json_reject(scan,
                           "values nest deeper than the limit of " TEXT_OF(TML_JSON_MAX_DEPTH));
  }
  bool is_object = value->kind == TML_JSON_OBJECT;
  tml_json_kind closer = is_object ? TML_JSON_OBJECT_END : TML_JSON_ARRAY_END;
  if (!tml_json_accept(scan, closer)) {
    tml_json_token inner;
    do
      if ((is_object && !tml_json_scan_key(scan, &inner)) || !scan_value(scan, &inner, depth))
        return false;
    while (tml_json_accept(scan, TML_JSON_COMMA));
    if (!tml_json_accept(scan, closer))
      return tml_json_reject(scan, is_object ? "expected a comma or }" : "expected a comma or ]");
  }
  value->text.size = (size_t)(scan->at - value->text.data);
  return true;
}

bool tml_json_scan_value(tml_json_scan *scan, tml_json_token *value) {
  return scan_value(scan, value, 0);
}

static inline bool scan_field(tml_json_scan *scan, tml_json_fields *fields, tml_json_field field) {
  tml_json_token *value = &fields->values[field];
  tml_json_fields *part = tml_json_part(fields, field);
  if (!part || !tml_json_accept(scan, TML_JSON_OBJECT))
    return scan_value(scan, value, 0);
  return tml_json_scan_object(scan, value, part);
}

static bool scan_fields(tml_json_scan *scan, tml_json_fields *fields) {
  fields->present = 0;
  fields->unknown_count = 0;
  do {
    tml_json_field field = tml_json_lex_key(&scan->at);
    tml_json_token unknown;
    if (field != TML_JSON_UNKNOWN_FIELD) {
      if (!scan_field(scan, fields, field))
        return false;
      fields->present &= ~(UINT32_C(1) << field);
      fields->present |= (uint32_t)(fields->values[field].kind != TML_JSON_NULL) << field;
    } else if (tml_json_accept(scan, TML_JSON_OBJECT_END)) {
      return true;
    } else if (tml_json_scan_key(scan, &unknown) && scan_value(scan, &unknown, 0)) {
      fields->unknown_count++;
    } else {
      return false;
    }
  } while (tml_json_accept(scan, TML_JSON_COMMA));
  return tml_json_accept(scan, TML_JSON_OBJECT_END) ||
         tml_json_reject(scan, "expected a comma or }");
}

bool tml_json_scan_object(tml_json_scan *scan, tml_json_token *object, tml_json_fields *fields) {
  const uint8_t *start = scan->at - 1;
  if (!scan_fields(scan, fields))
    return false;
  *object = (tml_json_token){TML_JSON_OBJECT, {start, (size_t)(scan->at - start)}};
  return true;
}

bool tml_json_next_member(tml_json_scan *scan, tml_json_token *key, tml_json_token *value) {
  if (*scan->at == '}')
    return false;
  tml_json_accept(scan, TML_JSON_COMMA);
  return tml_json_scan_key(scan, key) && scan_value(scan, value, 0);
}

void tml_json_fields_of(const tml_json_token *object, tml_json_fields *fields) {
  tml_json_scan scan = {object->text.data + 1, NULL};
  fields->parts = NULL;
  if (!scan_fields(&scan, fields))
    fields->present = 0;
}
