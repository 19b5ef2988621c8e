/* The lexer of Chrome JSON. Keys have an automaton of their own, so that none is ever compared. */
#include "toolkit/json/lexer.h"

/*!re2c
  re2c:define:YYCTYPE = uint8_t;
  re2c:define:YYCURSOR = at;
  re2c:define:YYMARKER = marker;
  re2c:yyfill:enable = 0;
  re2c:sentinel = 0;
  re2c:flags:bit-vectors = 1;
  re2c:indent:string = "  ";

  space = [ \t\r\n];
  letter = [^"\\\x00];
  escape = "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4});
  loose = letter | "\\" [^\x00];
  integer = "-"? [0-9]+;
  real = integer ("." [0-9]+)? ([eE] [+-]? [0-9]+)?;
  open = space* ["];
  close = ["] space* ":";
*/

static const uint8_t *give(tml_json_token *token, tml_json_kind kind, const uint8_t *start,
                           const uint8_t *end) {
  token->kind = kind;
  token->text = tml_bytes_of(start, (size_t)(end - start));
  return end;
}

const uint8_t *tml_json_lex(const uint8_t *at, tml_json_token *token) {
  for (;;) {
    const uint8_t *start = at, *marker = at;
    /*!re2c
      space+                     { continue; }
      ["] letter* ["]            { return give(token, TML_JSON_PLAIN, start, at); }
      ["] (letter | escape)* ["] { return give(token, TML_JSON_ESCAPED, start, at); }
      ["] loose* ["]             { return give(token, TML_JSON_UNESCAPED, start, at); }
      ["] loose*                 { return give(token, TML_JSON_BROKEN_STRING, start, at); }
      integer                    { return give(token, TML_JSON_INTEGER, start, at); }
      real                       { return give(token, TML_JSON_REAL, start, at); }
      "NaN" | "-"? "Infinity"    { return give(token, TML_JSON_NOT_FINITE, start, at); }
      "true"                     { return give(token, TML_JSON_TRUE, start, at); }
      "false"                    { return give(token, TML_JSON_FALSE, start, at); }
      "null"                     { return give(token, TML_JSON_NULL, start, at); }
      "{"                        { return give(token, TML_JSON_OBJECT, start, at); }
      "["                        { return give(token, TML_JSON_ARRAY, start, at); }
      "}"                        { return give(token, TML_JSON_OBJECT_END, start, at); }
      "]"                        { return give(token, TML_JSON_ARRAY_END, start, at); }
      ","                        { return give(token, TML_JSON_COMMA, start, at); }
      ":"                        { return give(token, TML_JSON_COLON, start, at); }
      *                          { return give(token, TML_JSON_OTHER, start, start); }
    */
  }
}

const uint8_t *tml_json_lex_escapes(const uint8_t *at) {
  const uint8_t *marker = at;
  /*!re2c
    ["] (letter | escape)* { return at; }
    *                      { return at; }
  */
}

static tml_json_field found(const uint8_t **cursor, const uint8_t *end, tml_json_field field) {
  *cursor = end;
  return field;
}

tml_json_field tml_json_lex_key(const uint8_t **cursor) {
  const uint8_t *at = *cursor, *marker = at;
  /*!re2c
    open "ph"         close { return found(cursor, at, TML_JSON_PH); }
    open "ts"         close { return found(cursor, at, TML_JSON_TS); }
    open "dur"        close { return found(cursor, at, TML_JSON_DUR); }
    open "pid"        close { return found(cursor, at, TML_JSON_PID); }
    open "tid"        close { return found(cursor, at, TML_JSON_TID); }
    open "cat"        close { return found(cursor, at, TML_JSON_CAT); }
    open "name"       close { return found(cursor, at, TML_JSON_NAME); }
    open "args"       close { return found(cursor, at, TML_JSON_ARGS); }
    open "id"         close { return found(cursor, at, TML_JSON_ID); }
    open "id2"        close { return found(cursor, at, TML_JSON_ID2); }
    open "local"      close { return found(cursor, at, TML_JSON_LOCAL); }
    open "global"     close { return found(cursor, at, TML_JSON_GLOBAL); }
    open "s"          close { return found(cursor, at, TML_JSON_S); }
    open "bp"         close { return found(cursor, at, TML_JSON_BP); }
    open "bind_id"    close { return found(cursor, at, TML_JSON_BIND_ID); }
    open "flow_in"    close { return found(cursor, at, TML_JSON_FLOW_IN); }
    open "flow_out"   close { return found(cursor, at, TML_JSON_FLOW_OUT); }
    open "sf"         close { return found(cursor, at, TML_JSON_SF); }
    open "esf"        close { return found(cursor, at, TML_JSON_ESF); }
    open "stack"      close { return found(cursor, at, TML_JSON_STACK); }
    open "estack"     close { return found(cursor, at, TML_JSON_ESTACK); }
    open "weight"     close { return found(cursor, at, TML_JSON_WEIGHT); }
    open "unit"       close { return found(cursor, at, TML_JSON_UNIT); }
    open "cpu"        close { return found(cursor, at, TML_JSON_CPU); }
    open "comm"       close { return found(cursor, at, TML_JSON_COMM); }
    open "category"   close { return found(cursor, at, TML_JSON_CATEGORY); }
    open "parent"     close { return found(cursor, at, TML_JSON_PARENT); }
    open "in"         close { return found(cursor, at, TML_JSON_IN); }
    open "out"        close { return found(cursor, at, TML_JSON_OUT); }
    open "state"      close { return found(cursor, at, TML_JSON_STATE); }
    open "prio"       close { return found(cursor, at, TML_JSON_PRIO); }
    open "sort_index" close { return found(cursor, at, TML_JSON_SORT_INDEX); }
    *                       { return TML_JSON_UNKNOWN_FIELD; }
  */
}
