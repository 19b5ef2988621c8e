/* Floats as text, against the C library's own. */
#include "runtime/text/decimal.h"
#include "tests/support/support.h"

#include <stdlib.h>

static void assert_as_printf(double value, int least) {
  char got[TML_DECIMAL_SIZE], wanted[TML_DECIMAL_SIZE];
  tml_decimal_write(got, value, true, least);
  do
    snprintf(wanted, sizeof wanted, "%.*g", least++, value);
  while (strtod(wanted, NULL) != value);
  if (strcmp(got, wanted) != 0)
    ck_abort_msg("%s is written as %s", wanted, got);
}

LOOP_TEST(a_decimal_has_the_fewest_digits_that_read_back, 2) {
  static const double edges[] = {0, -0.0, 1e-4, 9.9e-5, 999999, 1e6, 1e12, 999999999999999, 1e15};
  int least = _i ? 15 : 6;
  for (size_t i = 0; i < TML_COUNT(edges); i++)
    assert_as_printf(edges[i], least);
  uint64_t seed = 1;
  for (int i = 0; i < 50000; i++) {
    char text[40];
    uint64_t digits = next_random(&seed) >> next_random(&seed) % 64;
    snprintf(text, sizeof text, "%s%llue-%d", i % 2 ? "-" : "", (unsigned long long)digits, i % 23);
    assert_as_printf(strtod(text, NULL), least);
  }
}
