/* Counts of what a job had to drop or change, so that nothing is lost in silence. */
#ifndef TML_IO_LOSSES_H
#define TML_IO_LOSSES_H

#include "runtime/base.h"

TML_BEGIN_PUBLIC

typedef struct tml_loss {
  const char *reason; /* Static. A phrase that a count can stand before: "ends with no begin". */
  uint64_t count;
} tml_loss;

/* Zeroed, it is empty. It holds more reasons than the library has. */
typedef struct tml_losses {
  tml_loss entries[128];
  size_t count;
} tml_losses;

/* Adds to the count of a reason. `losses` may be NULL, and a count of 0 adds no entry. */
void tml_losses_add(tml_losses *losses, const char *reason, uint64_t count);

/* The count of a reason, or 0. */
uint64_t tml_losses_count(const tml_losses *losses, const char *reason);

TML_END_PUBLIC
#endif
