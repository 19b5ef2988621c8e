/* Internal: text from a trace, made safe for where it is written. */
#ifndef TML_BASE_ESCAPE_H
#define TML_BASE_ESCAPE_H

#include "runtime/sink.h"

/* A JSON string, with its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void tml_put_json_string(tml_sink *sink, tml_bytes text);

/* A JSON number that reads back exactly. A whole one keeps a point, and so its type. JSON has no
 * words for what is not finite, so that becomes a string. */
void tml_put_json_real(tml_sink *sink, double value);

/* Two digits for each byte. */
void tml_put_hex_bytes(tml_sink *sink, tml_bytes bytes);

/* For a terminal, without quotes. Each byte of what is not printable becomes \xNN. */
void tml_put_printable(tml_sink *sink, tml_bytes text);

#endif
