/* Internal: the tests of lists whose items are wrong. */
#ifndef TML_TESTING_ITEMS_H
#define TML_TESTING_ITEMS_H

#include "runtime/testing/trial.h"

/* If the items are records, the encoder and the decoder name the one at fault, and not its holder.
 * `wire` is the trial's. */
void tml_try_faulty_item(const tml_trial *trial, tml_bytes wire, const tml_field *list);

/* An item that might end the list is given a follower, which must be refused or come back. */
void tml_try_early_end(const tml_trial *trial, const tml_field *list);

#endif
