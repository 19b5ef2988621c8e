/* Internal: a sample that is being varied, with the params to encode it under. */
#ifndef TML_TESTING_TRIAL_H
#define TML_TESTING_TRIAL_H

#include "runtime/memory.h"
#include "runtime/reflect.h"

/* The longest string or list that a trial makes. */
#define TML_TRIAL_MAX_LENGTH 70000

/* A copy of a trial is a trial of its own: lists are replaced, never changed in place. */
typedef struct tml_trial {
  const tml_type *type;
  const tml_layout *layout;
  tml_any params, record;
  tml_arena *arena;
} tml_trial;

/* False if this version has no such record. The other params are chosen to allow it. */
bool tml_trial_start(tml_trial *trial, const tml_type *type, const void *record, uint32_t version,
                     tml_arena *arena);

/* Changes params and fields until a condition's outer ones hold, and it does or does not.
 * False if the version or the record rules that out. */
bool tml_trial_arrange(tml_trial *trial, const tml_condition *when, bool holds);

/* Gives bytes or a list another length. False if there is nothing to make it of. */
bool tml_trial_resize(tml_trial *trial, const tml_field *field, uint64_t length);

/* Sets the lengths that the params or other fields decide, and encodes. */
tml_status tml_trial_encode(tml_trial *trial, tml_bytes *wire, tml_fault *fault);

#endif
