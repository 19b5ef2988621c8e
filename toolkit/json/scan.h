/* Internal: the grammar of JSON, over text that is all in memory and has a NUL after it.
 *
 * Real producers write JSON with printf, so unless a scan is strict it gets past these faults:
 * - a comma too many, or one too few;
 * - a string whose backslashes or quotes are not escaped, which is taken as it stands;
 * - a value that is no JSON, such as inf, None, 0x1f, 1,5 or nothing at all. */
#ifndef TML_JSON_SCAN_H
#define TML_JSON_SCAN_H

#include "toolkit/json/lexer.h"

/* How deep arrays and objects may lie within one event or other item. */
#define TML_JSON_MAX_DEPTH 500

/* A call that returns false has set `problem`, and left `at` where that is. */
typedef struct tml_json_scan {
  const uint8_t *at;
  bool is_strict;
  const char *problem;
  bool is_too_deep;
  size_t faults;              /* Those that it got past. */
  struct tml_json_keys *keys; /* NULL, unless the text has the padding that fast_path.h needs. */
} tml_json_scan;

/* An object, by its known keys. A null counts as absent. */
typedef struct tml_json_fields {
  uint32_t present;
  size_t unknown_count;
  tml_json_token values[TML_JSON_UNKNOWN_FIELD];
  /* NULL, or room for the fields of "in" and "out", which are too common to scan twice. */
  struct tml_json_fields *parts;
} tml_json_fields;

static inline const tml_json_token *tml_json_get(const tml_json_fields *fields,
                                                 tml_json_field field) {
  return fields->present >> field & 1 ? &fields->values[field] : NULL;
}

static inline bool tml_json_is_string(const tml_json_token *token) {
  return token->kind <= TML_JSON_ESCAPED;
}

/* The room for the fields of a field, or NULL. */
static inline tml_json_fields *tml_json_part(const tml_json_fields *fields, tml_json_field field) {
  return fields->parts && (field == TML_JSON_IN || field == TML_JSON_OUT)
             ? &fields->parts[field == TML_JSON_OUT]
             : NULL;
}

/* The slow path of tml_json_accept. */
bool tml_json_accept_spaced(tml_json_scan *scan, tml_json_kind kind);

/* Takes the next token if it is this bracket, comma or colon. */
static inline bool tml_json_accept(tml_json_scan *scan, tml_json_kind kind) {
  static const char marks[] = {
      [TML_JSON_OBJECT] = '{',    [TML_JSON_OBJECT_END] = '}', [TML_JSON_ARRAY] = '[',
      [TML_JSON_ARRAY_END] = ']', [TML_JSON_COMMA] = ',',      [TML_JSON_COLON] = ':'};
  if (*scan->at != (uint8_t)marks[kind])
    return *scan->at <= ' ' && tml_json_accept_spaced(scan, kind);
  scan->at++;
  return true;
}

static inline const uint8_t *tml_json_skip_space(const uint8_t *at) {
  while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
    at++;
  return at;
}

/* Fails at the next token. */
bool tml_json_reject(tml_json_scan *scan, const char *problem);

/* The same if the scan is strict. Otherwise it counts a fault, and returns true. */
bool tml_json_tolerate(tml_json_scan *scan, const char *problem);

/* A string and the colon after it. */
TML_MUST_USE bool tml_json_scan_key(tml_json_scan *scan, tml_json_token *key);

/* Checks one whole value, and that what follows can follow it within an array or an object that
 * ends with `closer`. The text of an array or an object is then all of it. */
TML_MUST_USE bool tml_json_scan_value(tml_json_scan *scan, tml_json_token *value, uint8_t closer);

/* The rest of an object whose bracket is taken. */
TML_MUST_USE bool tml_json_scan_object(tml_json_scan *scan, tml_json_token *object,
                                       tml_json_fields *fields);

/* The rest read an array or an object that has been checked. */

/* A scan of what it holds. Any other token holds nothing. */
static inline tml_json_scan tml_json_enter(const tml_json_token *token, tml_json_kind kind) {
  return (tml_json_scan){.at = token->kind == kind ? token->text.data + 1 : (const uint8_t *)"]"};
}

bool tml_json_next_member(tml_json_scan *scan, tml_json_token *key, tml_json_token *value);
bool tml_json_next_element(tml_json_scan *scan, tml_json_token *value);
void tml_json_fields_of(const tml_json_token *object, tml_json_fields *fields);

#endif
