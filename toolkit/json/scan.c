/* A recursive descent, whose depth is bounded. A fault in a value mostly shows only in what follows
 * its first token, and so is dealt with there. */
#include "toolkit/json/scan.h"

#include "toolkit/json/fast_path.h"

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
  bool is_broken = token.kind == TML_JSON_BROKEN_STRING || token.kind == TML_JSON_UNESCAPED;
  if (token.kind == TML_JSON_UNESCAPED)
    end = tml_json_lex_escapes(token.text.data);
  scan->at = is_broken ? end : token.text.data;
  scan->problem = !is_broken ? problem
                  : *end     ? "a string holds an escape that JSON does not have"
                             : "a string holds a NUL byte";
  return false;
}

bool tml_json_tolerate(tml_json_scan *scan, const char *problem) {
  scan->faults++;
  return !scan->is_strict || tml_json_reject(scan, problem);
}

bool tml_json_scan_key(tml_json_scan *scan, tml_json_token *key) {
  const uint8_t *end = tml_json_lex(scan->at, key);
  if (!tml_json_is_string(key))
    return tml_json_reject(scan, "expected a key in double quotes");
  if (key->kind == TML_JSON_UNESCAPED && !tml_json_tolerate(scan, NULL))
    return false;
  scan->at = end;
  return tml_json_accept(scan, TML_JSON_COLON) || tml_json_reject(scan, "expected a colon");
}

static const char *missing_comma(uint8_t closer) {
  return closer == '}' ? "expected a comma or }" : "expected a comma or ]";
}

static bool is_key(const uint8_t *at) {
  tml_json_token key;
  at = tml_json_lex(at, &key);
  return tml_json_is_string(&key) && *tml_json_skip_space(at) == ':';
}

/* Whether a string could end just before `at`. */
static bool can_follow_string(const uint8_t *at, uint8_t closer) {
  at = tml_json_skip_space(at);
  return *at == closer || (*at == ',' && (closer == ']' || is_key(at + 1)));
}

/* Makes `value` all up to the quote that really ends it, on the same line. Its quotes are not
 * escaped, or else it ends with a backslash. */
static bool scan_unescaped(tml_json_scan *scan, tml_json_token *value, uint8_t closer) {
  const uint8_t *at = value->text.data;
  do
    at += 1 + strcspn((const char *)at + 1, "\"\n");
  while (*at == '"' && !can_follow_string(at + 1, closer));
  scan->at = at + (*at == '"');
  *value = (tml_json_token){TML_JSON_UNESCAPED,
                            {value->text.data, (size_t)(scan->at - value->text.data)}};
  scan->problem = "a string does not end";
  return *at == '"';
}

/* Makes `value` all up to the next separator after `at`. */
static bool scan_bare(tml_json_scan *scan, tml_json_token *value, const uint8_t *at) {
  const uint8_t *start = value->text.data, *end = at + strcspn((const char *)at, ",{}[]\"\r\n");
  while (end[0] == ',' && end > start && end[1] >= '0' && end[1] <= '9' && end[-1] <= '9')
    end += 1 + strspn((const char *)end + 1, "0123456789.");
  scan->at = end;
  while (end > start && end[-1] == ' ')
    end--;
  *value =
      (tml_json_token){end > start ? TML_JSON_BARE : TML_JSON_NULL, {start, (size_t)(end - start)}};
  scan->problem = "expected a value";
  return *scan->at && *scan->at != '[' && *scan->at != '"';
}

/* The slow path of scan_value, for a value that no separator follows at once. */
static bool end_value(tml_json_scan *scan, tml_json_token *value, uint8_t closer) {
  const uint8_t *next = tml_json_skip_space(scan->at);
  if (*next == ',' && closer == '}' && value->kind == TML_JSON_INTEGER && !scan->is_strict &&
      next[1] >= '0' && next[1] <= '9')
    return tml_json_tolerate(scan, NULL) && scan_bare(scan, value, value->text.data);
  if (*next == ',' || *next == closer)
    return true;
  if (!*next || *next == '}' || *next == ']')
    return tml_json_reject(scan, missing_comma(closer));
  if (!tml_json_tolerate(scan, missing_comma(closer)))
    return false;
  if (value->kind >= TML_JSON_OBJECT || (closer == '}' ? is_key(next) : next > scan->at))
    return true;
  return tml_json_is_string(value) ? scan_unescaped(scan, value, closer)
                                   : scan_bare(scan, value, scan->at);
}

/* For a first token that is no value, or a string with a wrong escape. */
static TML_COLD bool scan_odd_value(tml_json_scan *scan, tml_json_token *value, uint8_t closer) {
  const uint8_t *start = value->text.data, *end = start + value->text.size;
  if (!tml_json_tolerate(scan, "expected a value"))
    return false;
  if (*start != '"')
    return scan_bare(scan, value, start);
  scan->at = end;
  return (value->kind == TML_JSON_UNESCAPED && can_follow_string(end, closer)) ||
         scan_unescaped(scan, value, closer);
}

static bool scan_nested(tml_json_scan *scan, tml_json_token *value, int depth);

static inline bool scan_value(tml_json_scan *scan, tml_json_token *value, uint8_t closer,
                              int depth) {
  const uint8_t *end = tml_json_lex(scan->at, value);
  if (TML_UNLIKELY(value->kind > TML_JSON_ARRAY || value->kind == TML_JSON_UNESCAPED))
    return scan_odd_value(scan, value, closer);
  scan->at = end;
  if (value->kind >= TML_JSON_OBJECT && !scan_nested(scan, value, depth + 1))
    return false;
  const uint8_t *at = scan->at;
  return TML_LIKELY(*at == ',' ? at[1] < '0' || closer == ']' : *at == closer) ||
         end_value(scan, value, closer);
}

/* Moves to the next member or element, past any commas. False at the closer, which it takes. A
 * missing comma was counted where the last value ended. */
static inline bool has_more(tml_json_scan *scan, uint8_t closer, bool is_first, bool *ok) {
  size_t commas = 0;
  const uint8_t *at = scan->at, *first_extra = NULL;
  for (; *(at = tml_json_skip_space(at)) == ','; at++)
    if (++commas == 2U - is_first)
      first_extra = at;
  if (TML_UNLIKELY(first_extra || (commas && *at == closer))) {
    scan->at = first_extra ? first_extra : at;
    *ok = tml_json_tolerate(scan,
                            closer == '}' ? "expected a key in double quotes" : "expected a value");
    if (!*ok)
      return false;
  }
  scan->at = at + (*at == closer);
  return *at != closer;
}

static bool scan_nested(tml_json_scan *scan, tml_json_token *value, int depth) {
  if (depth > TML_JSON_MAX_DEPTH) {
    scan->at = value->text.data;
    scan->is_too_deep = true;
    return tml_json_reject(scan,
                           "values nest deeper than the limit of " TEXT_OF(TML_JSON_MAX_DEPTH));
  }
  uint8_t closer = value->kind == TML_JSON_OBJECT ? '}' : ']';
  tml_json_token inner;
  bool ok = true;
  for (bool is_first = true; ok && has_more(scan, closer, is_first, &ok); is_first = false) {
    const uint8_t *start = scan->at;
    ok = (closer == ']' || tml_json_scan_key(scan, &inner)) &&
         scan_value(scan, &inner, closer, depth) &&
         (scan->at > start || tml_json_reject(scan, missing_comma(closer)));
  }
  value->text.size = (size_t)(scan->at - value->text.data);
  return ok;
}

bool tml_json_scan_value(tml_json_scan *scan, tml_json_token *value, uint8_t closer) {
  return scan_value(scan, value, closer, 0);
}

static inline bool scan_field(tml_json_scan *scan, tml_json_fields *fields, tml_json_field field) {
  tml_json_token *value = &fields->values[field];
  tml_json_fields *part = tml_json_part(fields, field);
  if (!part || !tml_json_accept(scan, TML_JSON_OBJECT))
    return scan_value(scan, value, '}', 0);
  return tml_json_scan_object(scan, value, part) && end_value(scan, value, '}');
}

/* Even a strict scan lets an entry have a comma after its last field. */
static bool scan_fields(tml_json_scan *scan, tml_json_fields *fields) {
  fields->present = 0;
  fields->unknown_count = 0;
  for (;;) {
    if (scan->keys)
      scan->at = tml_json_take_plain_members(scan->at, scan->keys, fields);
    if (*scan->at == '}') {
      scan->at++;
      return true;
    }
    tml_json_field field = tml_json_lex_key(&scan->at);
    tml_json_token unknown;
    if (field != TML_JSON_UNKNOWN_FIELD) {
      if (!scan_field(scan, fields, field))
        return false;
      fields->present &= ~(UINT32_C(1) << field);
      fields->present |= (uint32_t)(fields->values[field].kind != TML_JSON_NULL) << field;
    } else if (tml_json_accept(scan, TML_JSON_OBJECT_END)) {
      return true;
    } else if (*tml_json_skip_space(scan->at) == ',') {
      if (!tml_json_tolerate(scan, "expected a key in double quotes"))
        return false;
    } else if (tml_json_scan_key(scan, &unknown) && scan_value(scan, &unknown, '}', 0)) {
      fields->unknown_count++;
    } else {
      return false;
    }
    if (!tml_json_accept(scan, TML_JSON_COMMA) && tml_json_accept(scan, TML_JSON_OBJECT_END))
      return true;
  }
}

bool tml_json_scan_object(tml_json_scan *scan, tml_json_token *object, tml_json_fields *fields) {
  const uint8_t *start = scan->at - 1;
  if (!scan_fields(scan, fields))
    return false;
  *object = (tml_json_token){TML_JSON_OBJECT, {start, (size_t)(scan->at - start)}};
  return true;
}

/* False at a closer. */
static inline bool skip_commas(tml_json_scan *scan) {
  while (*(scan->at = tml_json_skip_space(scan->at)) == ',')
    scan->at++;
  return *scan->at != '}' && *scan->at != ']';
}

bool tml_json_next_member(tml_json_scan *scan, tml_json_token *key, tml_json_token *value) {
  return skip_commas(scan) && tml_json_scan_key(scan, key) && scan_value(scan, value, '}', 0);
}

bool tml_json_next_element(tml_json_scan *scan, tml_json_token *value) {
  return skip_commas(scan) && scan_value(scan, value, ']', 0);
}

void tml_json_fields_of(const tml_json_token *object, tml_json_fields *fields) {
  tml_json_scan scan = tml_json_enter(object, TML_JSON_OBJECT);
  fields->parts = NULL;
  if (!scan_fields(&scan, fields))
    fields->present = 0;
}
