/* Fractions are printed from integers, so that no locale changes them. */
#include "toolkit/report/cells.h"

#include "toolkit/base/escape.h"

#include <inttypes.h>

static void put_time_in(tml_sink *out, int width, uint64_t nanoseconds) {
  static const char *const units[] = {"ns", "us", "ms", "s"};
  double value = (double)nanoseconds;
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < TML_COUNT(units); unit++)
    value /= 1000;
  int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  uint64_t scale = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;
  uint64_t scaled = (uint64_t)(value * (double)scale + 0.5);
  char text[48];
  snprintf(text, sizeof text, "%" PRIu64 "%s%.*" PRIu64 "%s", scaled / scale, decimals ? "." : "",
           decimals, scaled % scale, units[unit]);
  tml_put_format(out, "%s%*s", width ? " " : "", width, text);
}

void tml_put_time(tml_sink *out, uint64_t nanoseconds) {
  put_time_in(out, 9, nanoseconds);
}

void tml_put_bare_time(tml_sink *out, uint64_t nanoseconds) {
  put_time_in(out, 0, nanoseconds);
}

void tml_put_share(tml_sink *out, uint64_t part, uint64_t whole) {
  unsigned tenths = whole ? (unsigned)(1000 * (double)part / (double)whole + 0.5) : 0;
  tml_put_format(out, " %4u.%u%%", tenths / 10, tenths % 10);
}

void tml_put_name(tml_sink *out, const char *before, tml_bytes name, const char *after) {
  tml_put_text(out, before);
  tml_put_printable(out, name.size ? name : TML_TEXT("(unnamed)"));
  tml_put_text(out, after);
}

void tml_put_json_number(tml_sink *out, const char *key, uint64_t value) {
  tml_put_text(out, ",\"");
  tml_put_text(out, key);
  tml_put_text(out, "\":");
  tml_put_unsigned(out, value);
}

static bool holds(tml_bytes text, int byte) {
  return text.size && memchr(text.data, byte, text.size);
}

/* An apostrophe keeps a spreadsheet from running a cell as a formula. */
void tml_put_csv_text(tml_sink *out, tml_bytes text) {
  const char *quote = holds(text, ',') || holds(text, '"') || holds(text, ';') ? "\"" : "";
  tml_put_text(out, quote);
  if (text.size && holds(TML_TEXT("=+-@"), text.data[0]))
    tml_put_char(out, '\'');
  while (holds(text, '"')) {
    size_t size = (size_t)((const uint8_t *)memchr(text.data, '"', text.size) - text.data) + 1;
    tml_put_printable(out, tml_bytes_of(text.data, size));
    tml_put_char(out, '"');
    text = tml_bytes_of(text.data + size, text.size - size);
  }
  tml_put_printable(out, text);
  tml_put_text(out, quote);
}
