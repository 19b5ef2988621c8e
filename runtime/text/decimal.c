/* The C library does the arithmetic. It only ever reads a number that has no point, and what it
 * writes for one is replaced. */
#include "runtime/text/decimal.h"

#if __STDC_HOSTED__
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
      plain[size - 1] = *at == '0' ? plain[size - 1] : '1';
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

void tml_decimal_write(char text[TML_DECIMAL_SIZE], double value, bool is_double, int least) {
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
