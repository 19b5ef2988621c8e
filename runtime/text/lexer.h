/* Internal: the tokens of the text form. re2c makes the lexer from text_lexer.re. */
#ifndef TML_TEXT_LEXER_H
#define TML_TEXT_LEXER_H

#include "runtime/base.h"

typedef enum tml_token_kind {
  TML_TOKEN_LINE_END, /* The line feed itself is not consumed. */
  TML_TOKEN_KEY,      /* name= */
  TML_TOKEN_LABEL,    /* name: */
  TML_TOKEN_NAME,
  TML_TOKEN_DECIMAL,
  TML_TOKEN_HEX,
  TML_TOKEN_FLOAT,
  TML_TOKEN_STRING,
  TML_TOKEN_BROKEN_STRING,
  TML_TOKEN_OPEN,
  TML_TOKEN_COMMA,
  TML_TOKEN_CLOSE,
  TML_TOKEN_OTHER
} tml_token_kind;

typedef struct tml_token {
  tml_token_kind kind;
  tml_bytes text; /* The next token starts at its end. */
} tml_token;

/* The token at or after `at`. No token holds a line feed, and one must come: it bounds the scan. */
tml_token tml_lex(const uint8_t *at);

#endif
