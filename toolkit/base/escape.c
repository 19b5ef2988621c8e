/* Both escapes copy runs of plain characters at once. */
#include "toolkit/base/escape.h"

#include "runtime/text/decimal.h"
#include "runtime/text/quote.h"

#include <math.h>

static tml_bytes bytes_from(tml_bytes text, size_t start) {
  return tml_bytes_of(text.data + start, text.size - start);
}

static bool is_plain_json(uint8_t byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Most strings are short and need no escape. False if this is not one, and nothing was put. */
static bool put_short_json_string(tml_sink *sink, tml_bytes text) {
  enum { SHORT_STRING = 32 };
  uint8_t *to = text.size <= SHORT_STRING ? tml_sink_room(sink, text.size + 2) : NULL;
  if (!to)
    return false;
  for (size_t i = 0; i < text.size; i++)
    if (!is_plain_json(to[i + 1] = text.data[i]))
      return false;
  to[0] = to[text.size + 1] = '"';
  sink->size += text.size + 2;
  return true;
}

void tml_put_json_string(tml_sink *sink, tml_bytes text) {
  if (put_short_json_string(sink, text))
    return;
  tml_put_char(sink, '"');
  for (size_t i = 0; i < text.size;) {
    size_t start = i;
    while (i < text.size && is_plain_json(text.data[i]))
      i++;
    tml_put(sink, tml_bytes_of(text.data + start, i - start));
    if (i == text.size)
      break;
    uint32_t character = 0;
    size_t size = tml_utf8_decode(bytes_from(text, i), &character);
    if (size == 0)
      tml_put_text(sink, "\\ufffd");
    else if (character == '"' || character == '\\')
      tml_put_format(sink, "\\%c", (int)character);
    else if (character < 0xa0 || character == 0x2028 || character == 0x2029)
      tml_put_format(sink, "\\u%04x", (unsigned)character);
    else
      tml_put(sink, tml_bytes_of(text.data + i, size));
    i += size ? size : 1;
  }
  tml_put_char(sink, '"');
}

void tml_put_json_real(tml_sink *sink, double value) {
  if (!isfinite(value)) {
    tml_put_text(sink, isnan(value) ? "\"NaN\"" : value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
    return;
  }
  char text[TML_DECIMAL_SIZE];
  tml_decimal_write(text, value, true, 15);
  tml_put_text(sink, text);
  if (!strpbrk(text, ".e"))
    tml_put_text(sink, ".0");
}

void tml_put_hex_bytes(tml_sink *sink, tml_bytes bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    tml_put_hex(sink, bytes.data[i] >> 4);
    tml_put_hex(sink, bytes.data[i] & 15);
  }
}

void tml_put_printable(tml_sink *sink, tml_bytes text) {
  for (size_t i = 0; i < text.size;) {
    size_t start = i;
    while (i < text.size && text.data[i] >= ' ' && text.data[i] <= '~')
      i++;
    tml_put(sink, tml_bytes_of(text.data + start, i - start));
    if (i == text.size)
      break;
    uint32_t character = 0;
    size_t size = tml_utf8_decode(bytes_from(text, i), &character);
    if (size && tml_is_printable(character)) {
      tml_put(sink, tml_bytes_of(text.data + i, size));
      i += size;
    } else {
      tml_put_format(sink, "\\x%02x", (unsigned)text.data[i++]);
    }
  }
}
