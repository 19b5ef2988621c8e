/* Internal: one emit call, made from a trial of its record. */
#ifndef TML_TESTING_EMISSION_H
#define TML_TESTING_EMISSION_H

#include "runtime/testing/emit_calls.h"

/* What the calls on one tracer share. */
typedef struct tml_emitter {
  const tml_tested_tracer *tested;
  tml_any params;
  void *totals; /* A resolved record with the running values so far. */
  /* An id in a trial stands for an entry that is made up from it, or for this one in its table. */
  const tml_trial *chosen_entry;
  tml_arena arena;
} tml_emitter;

typedef struct tml_emission {
  const tml_emit_call *call;
  tml_any record;    /* As the codec would have it, but each id is 0 or 1. */
  void *resolved;    /* What the call is given, and what the reader must give back. */
  bool is_valid;     /* The codec takes the record and all its entries. */
  tml_fault refusal; /* If it does not, the first that it gives. */
  bool uses_entries, uses_chosen_entry;
} tml_emission;

/* The params hold the version and the header's fields. */
tml_emitter tml_emitter_of(const tml_tested_tracer *tested, tml_any params);

/* Zeroed memory that lasts as long as the emitter's arena. */
void *tml_emitter_alloc(tml_emitter *emitter, size_t size);

/* It borrows the trial's bytes and lists. */
tml_emission *tml_emission_of(tml_emitter *emitter, const tml_emit_call *call,
                              const tml_trial *trial);

/* How a resolved record differs from what the call was given, or NULL if it does not. */
const char *tml_emission_difference(const tml_emitter *emitter, const tml_emission *emission,
                                    const void *resolved);

/* The field of a layout that lies there, or NULL if a whole group does. */
const tml_field *tml_field_at(const tml_layout *layout, tml_slot slot);

#endif
