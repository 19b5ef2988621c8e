/* Strings, numbers and nested values. */
#include "toolkit/json/values.h"

#include "runtime/bits.h"
#include "runtime/text/decimal.h"
#include "runtime/text/quote.h"
#include "toolkit/base/escape.h"

#include <math.h>

/* Above 15 for what is no digit. */
static unsigned digit_of(uint8_t letter) {
  unsigned decimal = letter - (unsigned)'0', lower = (letter | 32U) - 'a';
  return decimal < 10 ? decimal : lower < 6 ? lower + 10 : 16;
}

static uint32_t read_hex4(const uint8_t *at) {
  return digit_of(at[0]) << 12 | digit_of(at[1]) << 8 | digit_of(at[2]) << 4 | digit_of(at[3]);
}

/* Reads the digits of a \u escape, and those of its other half. Half a pair becomes U+FFFD. */
static uint32_t read_character(const uint8_t **at) {
  uint32_t high = read_hex4(*at);
  *at += 4;
  if (high >> 11 != 0xd800 >> 11)
    return high;
  uint32_t low = (*at)[0] == '\\' && (*at)[1] == 'u' ? read_hex4(*at + 2) : 0;
  if (high >> 10 != 0xd800 >> 10 || low >> 10 != 0xdc00 >> 10)
    return 0xfffd;
  *at += 6;
  return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

bool tml_json_text(const tml_json_token *token, tml_arena *arena, tml_bytes *text) {
  static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
  *text = tml_json_body(token);
  if (TML_LIKELY(token->kind != TML_JSON_ESCAPED))
    return true;
  uint8_t *start = tml_arena_alloc(arena, text->size, 1), *to = start;
  if (!start)
    return false;
  for (const uint8_t *at = text->data, *end = at + text->size; at < end;) {
    if (*at != '\\') {
      *to++ = *at++;
      continue;
    }
    uint8_t letter = at[1];
    const char *known = strchr(letters, letter);
    at += 2;
    if (letter == 'u')
      to += tml_utf8_encode(to, read_character(&at));
    else
      *to++ = known ? (uint8_t)meanings[known - letters] : letter;
  }
  *text = tml_bytes_of(start, (size_t)(to - start));
  return true;
}

static const uint8_t *skip_digits(const uint8_t *at, const uint8_t *end) {
  while (at < end && *at >= '0' && *at <= '9')
    at++;
  return at;
}

/* Reads all that is left as "e-12", if anything is. Exponents stop growing where all overflow. */
static bool read_exponent(const uint8_t *at, const uint8_t *end, int64_t *exponent) {
  if (at == end)
    return true;
  if ((*at++ | 32) != 'e' || at == end)
    return false;
  int sign = *at == '-' ? -1 : 1;
  at += *at == '-' || *at == '+';
  if (at == end || skip_digits(at, end) != end)
    return false;
  for (; at < end && *exponent < INT32_MAX; at++)
    *exponent = *exponent * 10 + (*at - '0');
  *exponent *= sign;
  return true;
}

static bool scale_any(tml_bytes text, int scale, int64_t *value) {
  const uint8_t *end = text.data + text.size;
  bool is_negative = text.size && *text.data == '-';
  const uint8_t *at = text.data + (is_negative || (text.size && *text.data == '+')),
                *point = skip_digits(at, end);
  const uint8_t *last = point < end && *point == '.' ? skip_digits(point + 1, end) : point;
  int64_t exponent = 0;
  if ((point == at && last <= point + 1) || !read_exponent(last, end, &exponent))
    return false;

  /* `places` digits come before the result's point, and the next one rounds it. */
  uint64_t total = 0;
  int64_t places = (point - at) + exponent + scale;
  for (; places > 0 && (at < last || total); places--) {
    at += at == point && at < last;
    if (total > INT64_MAX / 10)
      return false;
    total = total * 10 + (at < last ? *at++ - (unsigned)'0' : 0);
  }
  at += at == point && at < last;
  total += places == 0 && at < last && *at >= '5';
  if (total > INT64_MAX)
    return false;
  *value = is_negative ? -(int64_t)total : (int64_t)total;
  return true;
}

/* Appends digits to `*total`, eight at a time where it can, and ignores overflow. */
static inline const uint8_t *add_digits(const uint8_t *at, const uint8_t *end, uint64_t *total) {
  for (; end - at >= 8; at += 8) {
    uint64_t digits = tml_load_le(at, 8) ^ UINT64_C(0x3030303030303030);
    if ((digits | (digits + UINT64_C(0x0606060606060606))) & UINT64_C(0xf0f0f0f0f0f0f0f0))
      break;
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *total = *total * 100000000 + (uint32_t)(digits * 10000 + (digits >> 32));
  }
  for (; at < end && *at >= '0' && *at <= '9'; at++)
    *total = *total * 10 + (*at - (unsigned)'0');
  return at;
}

/* Nearly every number is a few digits, with perhaps a fraction, and cannot overflow. */
bool tml_json_scaled(tml_bytes text, int scale, int64_t *value) {
  const uint8_t *end = text.data + text.size;
  uint64_t total = 0;
  const uint8_t *point = add_digits(text.data, end, &total), *at = point + (point < end);
  if (point == text.data || point - text.data + scale > 18 ||
      (point < end && (*point != '.' || skip_digits(at, end) != end)))
    return scale_any(text, scale, value);
  for (int i = 0; i < scale; i++)
    total = total * 10 + (at < end ? *at++ - (unsigned)'0' : 0);
  *value = (int64_t)total + (at < end && *at >= '5');
  return true;
}

bool tml_json_integer(tml_bytes text, uint64_t *value) {
  *value = 0;
  if (text.size && text.size < 19 &&
      add_digits(text.data, text.data + text.size, value) == text.data + text.size)
    return true;
  bool is_negative = text.size && *text.data == '-';
  size_t i = is_negative;
  unsigned base = 10;
  if (text.size > i + 2 && text.data[i] == '0') {
    int letter = text.data[i + 1] | 32;
    base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    i += base == 10 ? 0 : 2;
  }
  uint64_t total = 0;
  if (i == text.size)
    return false;
  for (; i < text.size; i++) {
    unsigned digit = digit_of(text.data[i]);
    if (digit >= base || __builtin_mul_overflow(total, base, &total) ||
        __builtin_add_overflow(total, digit, &total))
      return false;
  }
  *value = is_negative ? 0 - total : total;
  return !is_negative || total <= UINT64_C(1) << 63;
}

/* Copies a checked value without its white space, and with its strings made valid. */
static bool put_compact(tml_sink *out, tml_bytes value, tml_arena *arena) {
  for (const uint8_t *at = value.data; at < value.data + value.size;) {
    tml_json_token token;
    tml_bytes text;
    at = tml_json_lex(at, &token);
    if (token.kind > TML_JSON_ESCAPED && token.kind != TML_JSON_NOT_FINITE)
      tml_put(out, token.text);
    else if (tml_json_text(&token, arena, &text))
      tml_put_json_string(out, text);
    else
      return false;
  }
  return !out->failure;
}

/* As C, Python, JavaScript or Windows spell it: -inf, nan(ind), Infinity, 1.#INF. */
static bool read_not_finite(tml_bytes text, double *value) {
  bool is_negative = *text.data == '-';
  size_t skipped = is_negative || *text.data == '+';
  if (tml_starts_with(tml_bytes_of(text.data + skipped, text.size - skipped), TML_TEXT("1.#")))
    skipped += 3;
  char word[sizeof "infinity"] = {0};
  for (size_t i = 0;
       i + 1 < sizeof word && skipped + i < text.size && text.data[skipped + i] >= 'A'; i++)
    word[i] = (char)(text.data[skipped + i] | 32);
  bool is_infinite = !strcmp(word, "inf") || !strcmp(word, "infinity");
  *value = !is_infinite ? NAN : is_negative ? -INFINITY : INFINITY;
  return is_infinite || !strcmp(word, "nan") || !strcmp(word, "qnan") || !strcmp(word, "ind");
}

static void read_number(const tml_json_token *token, tml_arg *arg) {
  if (token->kind == TML_JSON_INTEGER && tml_json_integer(token->text, &arg->as.number)) {
    arg->type = *token->text.data != '-' && arg->as.integer < 0 ? TML_ARG_UINT : TML_ARG_INT;
  } else {
    arg->type = TML_ARG_DOUBLE;
    arg->as.real = tml_decimal_read(token->text, true);
  }
}

static bool is_number(const tml_json_token *token) {
  return token->kind == TML_JSON_INTEGER || token->kind == TML_JSON_REAL;
}

bool tml_json_arg(const tml_json_token *token, bool wants_number, tml_arena *arena,
                  tml_sink *scratch, tml_arg *arg) {
  tml_json_token inner;
  if (wants_number && token->kind == TML_JSON_PLAIN) {
    const uint8_t *end = tml_json_lex(token->text.data + 1, &inner);
    if ((is_number(&inner) || inner.kind == TML_JSON_NOT_FINITE) &&
        end + 1 == token->text.data + token->text.size)
      token = &inner;
  }
  if ((token->kind == TML_JSON_NOT_FINITE || token->kind == TML_JSON_BARE) &&
      read_not_finite(token->text, &arg->as.real)) {
    arg->type = TML_ARG_DOUBLE;
    return true;
  }
  if (token->kind <= TML_JSON_ESCAPED || token->kind == TML_JSON_BARE) {
    arg->type = TML_ARG_STRING;
    return tml_json_text(token, arena, &arg->as.text);
  }
  if (is_number(token)) {
    read_number(token, arg);
  } else if (token->kind <= TML_JSON_NULL) {
    arg->type = token->kind == TML_JSON_NULL ? TML_ARG_NULL : TML_ARG_BOOL;
    arg->as.number = token->kind == TML_JSON_TRUE;
  } else {
    scratch->size = 0;
    if (!put_compact(scratch, token->text, arena))
      return false;
    arg->type = TML_ARG_JSON;
    arg->as.text = tml_sink_bytes(scratch);
    return tml_arena_copy(arena, &arg->as.text);
  }
  return true;
}

void tml_json_put_time(tml_sink *out, int64_t nanoseconds) {
  uint64_t size = nanoseconds < 0 ? 0 - (uint64_t)nanoseconds : (uint64_t)nanoseconds;
  if (nanoseconds < 0)
    tml_put_char(out, '-');
  tml_put_unsigned(out, size / 1000);
  char fraction[] = {'.', (char)('0' + size / 100 % 10), (char)('0' + size / 10 % 10),
                     (char)('0' + size % 10)};
  if (size % 1000)
    tml_put(out, tml_bytes_of(fraction, sizeof fraction));
}
