/* Internal: floating-point numbers as decimal text, with a point whatever the locale is. */
#ifndef TML_TEXT_DECIMAL_H
#define TML_TEXT_DECIMAL_H

#include "runtime/base.h"

#define TML_DECIMAL_SIZE 40

/* The nearest double, or float, to digits with perhaps a minus, a point and an exponent. */
double tml_decimal_read(tml_bytes text, bool is_double);

/* A finite value as %g writes it, with the fewest digits from `least` on that read back exactly. */
void tml_decimal_write(char text[TML_DECIMAL_SIZE], double value, bool is_double, int least);

#endif
