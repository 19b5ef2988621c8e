/* The lexer of the text form. */
#include "runtime/text/lexer.h"

static tml_token token_of(tml_token_kind kind, const uint8_t *start, const uint8_t *end) {
  return (tml_token){kind, {start, (size_t)(end - start)}};
}

tml_token tml_lex(const uint8_t *at) {
  for (;;) {
    const uint8_t *start = at, *marker = at;
    /*!re2c
      re2c:define:YYCTYPE = uint8_t;
      re2c:define:YYCURSOR = at;
      re2c:define:YYMARKER = marker;
      re2c:yyfill:enable = 0;
      re2c:sentinel = 10;
      re2c:indent:string = "  ";

      name = [A-Za-z_] [A-Za-z0-9_.]*;
      digits = [0-9]+;
      hex = [0-9a-fA-F];
      escape = "\\" ([abfnrtv\\"] | "x" hex{2} | "u" hex{4} | "U" hex{8});
      open_string = ["] ([^"\\\n] | escape)*;
      float = "-"? digits ("." digits)? ([eE] [+-]? digits)?;

      [ \t\r]+          { continue; }
      "\n"              { return token_of(TML_TOKEN_LINE_END, start, start); }
      name "="          { return token_of(TML_TOKEN_KEY, start, at); }
      name ":"          { return token_of(TML_TOKEN_LABEL, start, at); }
      name              { return token_of(TML_TOKEN_NAME, start, at); }
      "-"? digits       { return token_of(TML_TOKEN_DECIMAL, start, at); }
      "0x" hex+         { return token_of(TML_TOKEN_HEX, start, at); }
      float             { return token_of(TML_TOKEN_FLOAT, start, at); }
      open_string ["]   { return token_of(TML_TOKEN_STRING, start, at); }
      open_string       { return token_of(TML_TOKEN_BROKEN_STRING, start, at); }
      "["               { return token_of(TML_TOKEN_OPEN, start, at); }
      ","               { return token_of(TML_TOKEN_COMMA, start, at); }
      "]"               { return token_of(TML_TOKEN_CLOSE, start, at); }
      *                 { return token_of(TML_TOKEN_OTHER, start, at); }
    */
  }
}
