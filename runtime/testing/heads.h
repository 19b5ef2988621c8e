/* Internal: the tests of the bits that a record starts with. A round trip cannot judge those, since
 * bytes that are taken for the wrong record, oddly spelt, still come back unchanged. */
#ifndef TML_TESTING_HEADS_H
#define TML_TESTING_HEADS_H

#include "runtime/testing/trial.h"

/* With any constant bit changed, `wire` is no such record. With an unused bit set, it is the same
 * one, oddly spelt. `order` is the format's. */
void tml_try_head_bits(const tml_trial *trial, tml_bytes wire, tml_slot order);

#endif
