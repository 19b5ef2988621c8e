/* Internal: what the tokens of JSON mean. */
#ifndef TML_JSON_VALUES_H
#define TML_JSON_VALUES_H

#include "runtime/sink.h"
#include "toolkit/json/lexer.h"
#include "toolkit/model/stream.h"

/* A string without its quotes, or any other token as it stands. Escapes are not undone. */
static inline tml_bytes tml_json_body(const tml_json_token *token) {
  return token->kind <= TML_JSON_ESCAPED ? tml_bytes_of(token->text.data + 1, token->text.size - 2)
                                         : token->text;
}

/* The same with escapes undone, in the arena if need be. False if there is no memory. */
TML_MUST_USE bool tml_json_text(const tml_json_token *token, tml_arena *arena, tml_bytes *text);

/* A decimal number times 10 to the `scale`, to the nearest integer, without floating point. False
 * if the text is no number, or the result does not fit. */
TML_MUST_USE bool tml_json_scaled(tml_bytes text, int scale, int64_t *value);

/* An integer of 64 bits, signed or not, in decimal or after 0x, 0o or 0b. */
TML_MUST_USE bool tml_json_integer(tml_bytes text, uint64_t *value);

/* Sets an argument's type and value. What is no JSON becomes its text, unless it spells NaN or an
 * infinity. An array or an object must have no fault in it. With `wants_number`, a string that
 * holds a number is one. `scratch` has no hook. False if there is no memory. */
TML_MUST_USE bool tml_json_arg(const tml_json_token *token, bool wants_number, tml_arena *arena,
                               tml_sink *scratch, tml_arg *arg);

/* Nanoseconds as microseconds, exactly. */
void tml_json_put_time(tml_sink *out, int64_t nanoseconds);

#endif
