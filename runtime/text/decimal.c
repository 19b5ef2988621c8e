/* The C library does the arithmetic. It only ever reads a number that has no point, and what it
 * writes for one is replaced. */
#include "runtime/text/decimal.h"

#if __STDC_HOSTED__
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

/* Past this many digits, only whether any is not 0 can decide how a double rounds. */
enum { DECISIVE_DIGITS = 800, HUGE_EXPONENT = 1000000000 };

static int64_t read_decimal_exponent(const uint8_t *at, const uint8_t *end) {
  int64_t exponent = 0, sign = 1;
  for (; at < end; at++) {
    if (*at == '-')
      sign = -1;
    else if (*at >= '0' && *at <= '9' && exponent < HUGE_EXPONENT)
      exponent = exponent * 10 + (*at - '0');
  }
  return sign * exponent;
}

double tml_decimal_read(tml_bytes text, bool is_double) {
  char plain[DECISIVE_DIGITS + 32] = "+0";
  const uint8_t *at = text.data, *end = at + text.size;
  size_t size = 2;
  int64_t exponent = 0;
  for (bool is_fraction = false; at < end && (*at | 32) != 'e'; at++) {
    if (*at == '-') {
      plain[0] = '-';
    } else if (*at == '.') {
      is_fraction = true;
    } else if (size == DECISIVE_DIGITS) {
      if (*at != '0')
        plain[size - 1] = '1';
      exponent += !is_fraction;
    } else {
      plain[size] = (char)*at;
      size += size > 2 || *at != '0';
      exponent -= is_fraction;
    }
  }
  exponent += read_decimal_exponent(at, end);
  exponent = exponent > HUGE_EXPONENT ? (int)HUGE_EXPONENT : exponent;
  snprintf(plain + size, sizeof plain - size, "e%d",
           exponent < -HUGE_EXPONENT ? -HUGE_EXPONENT : (int)exponent);
  return is_double ? strtod(plain, NULL) : (double)strtof(plain, NULL);
}

/* The whole number that gives `size` when divided by a power of ten, or 0. Up to 15 digits and
 * their power are exact as doubles, so the division rounds as strtod would. */
static uint64_t exact_digits(double size, double power) {
  int64_t digits = (int64_t)(size * power + 0.5);
  return (double)digits / power == size ? (uint64_t)digits : 0;
}

/* Most numbers in traces are short decimals, which need no search. False unless `value` is one, and
 * %g would give it no exponent. */
static bool write_short_decimal(char *text, double value, int least) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                  1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
  enum { EXACT_DIGITS = 15, USUAL_PLACES = 3 };
  double size = value < 0 ? -value : value;
  if (least > EXACT_DIGITS || !(size >= 1e-4 && size < powers[least]))
    return false;
  int places = USUAL_PLACES;
  uint64_t digits = size < powers[EXACT_DIGITS - places] ? exact_digits(size, powers[places]) : 0;
  if (!digits) {
    for (places = (int)TML_COUNT(powers) - 1; size * powers[places] >= powers[EXACT_DIGITS];)
      places--;
    digits = exact_digits(size, powers[places]);
  }
  if (!digits)
    return false;
  for (; places && digits % 10 == 0; places--)
    digits /= 10;

  char backwards[TML_DECIMAL_SIZE];
  size_t count = 0;
  for (; digits || places >= 0; digits /= 10) {
    backwards[count++] = (char)('0' + digits % 10);
    if (--places == 0)
      backwards[count++] = '.';
  }
  if (value < 0)
    *text++ = '-';
  while (count)
    *text++ = backwards[--count];
  *text = '\0';
  return true;
}

void tml_decimal_write(char text[TML_DECIMAL_SIZE], double value, bool is_double, int least) {
  if (FLT_EVAL_METHOD == 0 && is_double && write_short_decimal(text, value, least))
    return;
  for (int digits = least; digits <= 17; digits++) {
    snprintf(text, TML_DECIMAL_SIZE, "%.*g", digits, value);
    char *point = text + strspn(text, "-0123456789");
    if (*point && *point != 'e') {
      const char *fraction = point + strcspn(point, "0123456789");
      memmove(point + 1, fraction, strlen(fraction) + 1);
      *point = '.';
    }
    if (tml_decimal_read(tml_text(text), is_double) == value)
      return;
  }
}
#endif
