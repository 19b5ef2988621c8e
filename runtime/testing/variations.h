/* Internal: the variations of a sample. Each must round-trip, or be refused if it passes a limit.
 */
#ifndef TML_TESTING_VARIATIONS_H
#define TML_TESTING_VARIATIONS_H

#include "runtime/testing/trial.h"

/* Makes as many fields present as can be, and as the record's length has room for. Returns its
 * bytes. */
tml_bytes tml_make_fullest(tml_trial *trial);

/* Sets every bit of its numbers that the encoder takes. Returns its bytes, or none. */
tml_bytes tml_make_greatest(tml_trial *trial);

/* Tries each number and length where its spelling changes, at its limit, and beyond. */
void tml_try_boundaries(const tml_trial *base);

/* Tries each value that a condition names, and those on either side. */
void tml_try_conditions(const tml_trial *base);

#endif
