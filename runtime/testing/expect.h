/* Internal: what the tests of records expect of a trial. A failure ends the test. */
#ifndef TML_TESTING_EXPECT_H
#define TML_TESTING_EXPECT_H

#include "runtime/testing/trial.h"

#include <check.h>
#include <inttypes.h>

/* Check's own assertions each cost a write, and the loops here make millions of them. */
#define TML_EXPECT(condition, trial, what, ...)                                                    \
  do {                                                                                             \
    if (!(condition))                                                                              \
      ck_abort_msg("%s, version %" PRIu32 ": " what, (trial)->layout->name, (trial)->params.which, \
                   __VA_ARGS__);                                                                   \
  } while (0)

static inline bool tml_trial_is_of_unknown(const tml_trial *trial) {
  return trial->type->shape == TML_SHAPE_FRAME && trial->record.which == 0;
}

/* It comes back the same, through bytes and through text. `varied` names what was changed.
 * Returns the bytes, or none if the values make no such record: they are too long for its length
 * field, or they give the unknown record the marks of a known one. */
tml_bytes tml_expect_round_trip(tml_trial *trial, const char *varied);

/* The encoder refuses it, writes nothing, and names the record. */
void tml_expect_refusal(tml_trial *trial, const char *varied);

/* The codec keeps its laws on these bytes, alone and with zeros after them. */
void tml_expect_laws(const tml_trial *trial, tml_bytes wire, const char *varied);

/* One of those laws, for records too long to try the others on: what decodes encodes the same. */
void tml_expect_same_bytes_again(const tml_trial *trial, tml_bytes run);

/* `at_limit` has a field at its limit, and `below` has it one less. The bytes of one more, which no
 * encoder will write, must not decode to a record that cannot be encoded. */
void tml_expect_refusal_beyond(const tml_trial *trial, tml_bytes below, tml_bytes at_limit,
                               const char *varied);

#endif
