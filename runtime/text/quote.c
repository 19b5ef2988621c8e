/* Quoted text, in both directions. */
#include "runtime/text/quote.h"

#include "runtime/sink.h"

#if __STDC_HOSTED__
/* Each character that has a letter, and then the letters in the same order. */
static const char escaped_characters[] = "\a\b\f\n\r\t\v\\\"";
static const char escape_letters[] = "abfnrtv\\\"";

static bool is_character(uint32_t value) {
  return value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
}

size_t tml_utf8_decode(tml_bytes text, uint32_t *character) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  uint8_t lead = text.size ? text.data[0] : 0x80;
  size_t size = lead < 0x80   ? 1
                : lead < 0xc0 ? 0
                : lead < 0xe0 ? 2
                : lead < 0xf0 ? 3
                : lead < 0xf8 ? 4
                              : 0;
  if (size == 0 || size > text.size)
    return 0;
  *character = size == 1 ? lead : lead & (0x7fU >> size);
  for (size_t i = 1; i < size; i++) {
    if ((text.data[i] & 0xc0) != 0x80)
      return 0;
    *character = *character << 6 | (text.data[i] & 0x3fU);
  }
  return *character >= least[size] && is_character(*character) ? size : 0;
}

size_t tml_utf8_encode(uint8_t *to, uint32_t character) {
  static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
  size_t size = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
  for (size_t i = size - 1; i > 0; i--, character >>= 6)
    to[i] = (uint8_t)(0x80 | (character & 0x3f));
  to[0] = (uint8_t)(leads[size] | character);
  return size;
}

static void put_hex_escape(tml_sink *sink, char letter, uint32_t value, unsigned digits) {
  char escape[10] = {'\\', letter};
  for (unsigned i = 0; i < digits; i++)
    escape[2 + i] = "0123456789abcdef"[value >> 4 * (digits - 1 - i) & 15];
  tml_put(sink, tml_bytes_of(escape, 2 + digits));
}

/* Writes the first character of `text`, which is not plain ASCII. Returns its length. */
static size_t put_special(tml_sink *sink, tml_bytes text) {
  uint32_t character = 0;
  size_t size = tml_utf8_decode(text, &character);
  const char *lettered =
      (const char *)memchr(escaped_characters, text.data[0], sizeof escaped_characters - 1);
  if (lettered)
    put_hex_escape(sink, escape_letters[lettered - escaped_characters], 0, 0);
  else if (size < 2)
    put_hex_escape(sink, 'x', text.data[0], 2);
  else if (tml_is_printable(character))
    tml_put(sink, tml_bytes_of(text.data, size));
  else if (character < 0x10000)
    put_hex_escape(sink, 'u', character, 4);
  else
    put_hex_escape(sink, 'U', character, 8);
  return size ? size : 1;
}

static bool is_plain(uint8_t byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

void tml_put_quoted(tml_sink *sink, tml_bytes text) {
  tml_put_char(sink, '"');
  for (size_t i = 0; i < text.size;) {
    size_t start = i;
    while (i < text.size && is_plain(text.data[i]))
      i++;
    tml_put(sink, tml_bytes_of(text.data + start, i - start));
    if (i < text.size)
      i += put_special(sink, tml_bytes_of(text.data + i, text.size - i));
  }
  tml_put_char(sink, '"');
}

/* The lexer has matched the string, so each escape is whole and its digits are hexadecimal. */
size_t tml_unquote(uint8_t *to, tml_bytes body) {
  size_t size = 0;
  for (const uint8_t *at = body.data; at < body.data + body.size;) {
    if (*at != '\\') {
      to[size++] = *at++;
      continue;
    }
    uint8_t letter = at[1];
    at += 2;
    uint32_t value = 0;
    for (int digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0; digits--; at++)
      value = value << 4 | (*at <= '9' ? *at & 15U : (*at & 15U) + 9);
    const char *lettered = strchr(escape_letters, letter);
    if (lettered)
      to[size++] = (uint8_t)escaped_characters[lettered - escape_letters];
    else if (letter == 'x')
      to[size++] = (uint8_t)value;
    else if (is_character(value))
      size += tml_utf8_encode(to + size, value);
    else
      return SIZE_MAX;
  }
  return size;
}
#endif
