/* Internal: the tokens of JSON. The text must have a NUL after it, which no token takes. */
#ifndef TML_JSON_LEXER_H
#define TML_JSON_LEXER_H

#include "runtime/base.h"

typedef enum tml_json_kind {
  TML_JSON_PLAIN,     /* A string with no escape. */
  TML_JSON_UNESCAPED, /* A string whose writer escaped nothing, such as a Windows path. */
  TML_JSON_ESCAPED,
  TML_JSON_INTEGER,
  TML_JSON_REAL,
  TML_JSON_NOT_FINITE, /* NaN or an infinity, which some writers leave bare. */
  TML_JSON_TRUE,
  TML_JSON_FALSE,
  TML_JSON_NULL,
  TML_JSON_BARE,   /* From the scanner only: text that is no value of JSON. */
  TML_JSON_OBJECT, /* From the lexer, just the opening bracket. */
  TML_JSON_ARRAY,
  TML_JSON_OBJECT_END,
  TML_JSON_ARRAY_END,
  TML_JSON_COMMA,
  TML_JSON_COLON,
  TML_JSON_BROKEN_STRING, /* One that a NUL ends. */
  TML_JSON_OTHER          /* Empty, at a byte that starts no token. */
} tml_json_kind;

typedef struct tml_json_token {
  tml_json_kind kind;
  tml_bytes text; /* A string's includes its quotes. */
} tml_json_token;

/* The keys that mean something in an event, a sample, a stack frame or a part of one. */
typedef enum tml_json_field {
  TML_JSON_PH,
  TML_JSON_TS,
  TML_JSON_DUR,
  TML_JSON_PID,
  TML_JSON_TID,
  TML_JSON_CAT,
  TML_JSON_NAME,
  TML_JSON_ARGS,
  TML_JSON_ID,
  TML_JSON_ID2,
  TML_JSON_LOCAL,
  TML_JSON_GLOBAL,
  TML_JSON_S,
  TML_JSON_BP,
  TML_JSON_BIND_ID,
  TML_JSON_FLOW_IN,
  TML_JSON_FLOW_OUT,
  TML_JSON_SF,
  TML_JSON_ESF,
  TML_JSON_STACK,
  TML_JSON_ESTACK,
  TML_JSON_WEIGHT,
  TML_JSON_UNIT,
  TML_JSON_CPU,
  TML_JSON_COMM,
  TML_JSON_CATEGORY,
  TML_JSON_PARENT,
  TML_JSON_IN,
  TML_JSON_OUT,
  TML_JSON_STATE,
  TML_JSON_PRIO,
  TML_JSON_SORT_INDEX,
  TML_JSON_UNKNOWN_FIELD
} tml_json_field;

/* Reads the token after any white space, and returns where it ends. */
const uint8_t *tml_json_lex(const uint8_t *at, tml_json_token *token);

/* Takes a string's opening quote, and returns where its first wrong escape is. */
const uint8_t *tml_json_lex_escapes(const uint8_t *at);

/* Moves past a known key and its colon. At anything else it stays, and says that it is unknown. */
tml_json_field tml_json_lex_key(const uint8_t **cursor);

#endif
