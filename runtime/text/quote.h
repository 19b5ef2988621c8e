/* Internal: UTF-8, and the escapes of quoted text. */
#ifndef TML_TEXT_QUOTE_H
#define TML_TEXT_QUOTE_H

#include "runtime/base.h"

/* The length of the UTF-8 character that `text` starts with, or 0 if it starts with none. */
size_t tml_utf8_decode(tml_bytes text, uint32_t *character);

/* Writes up to 4 bytes, and returns how many. */
size_t tml_utf8_encode(uint8_t *to, uint32_t character);

/* Letters, marks, numbers, punctuation, symbols and the ASCII space. */
bool tml_is_printable(uint32_t character);

/* Undoes the escapes of a string token, without its quotes. `to` needs room for `body.size` bytes.
 * Returns how many it took, or SIZE_MAX if an escape names no character. */
size_t tml_unquote(uint8_t *to, tml_bytes body);

#endif
