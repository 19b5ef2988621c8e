/* Internal: which earlier records a record needs, to mean in a copy what it means in the trace.
 *
 * It needs its packet, the definitions of its ids, and the last records to set the running values
 * that it relies on. Where it adds to a running value, its field grows by what the skipped records
 * added. If the field cannot hold that, the last record to set the value is written again; and if
 * that is an event, some of the skipped records are kept as stepping stones. */
#ifndef TML_ENGINE_REWRITE_NEEDS_H
#define TML_ENGINE_REWRITE_NEEDS_H

#include "toolkit/engine/rewrite/copy.h"

/* A set of records, by their place in the trace, from 1. Zeroed, it is empty. */
typedef struct tml_marks {
  uint8_t *bits;
  size_t size;
  uint64_t count;
  bool has_failed; /* For lack of memory. */
} tml_marks;

static inline bool tml_is_marked(const tml_marks *marks, uint64_t place) {
  return place / 8 < marks->size && marks->bits[place / 8] >> place % 8 & 1;
}

/* The place 0 stands for no record, and is ignored. */
void tml_mark(tml_marks *marks, uint64_t place);

/* Set the first three members, and zero the rest. */
typedef struct tml_needs {
  const tml_walk *walk;
  tml_marks *marks;
  tml_copy *copy; /* NULL, or where the marked records go. */
  /* The rest is private. */
  struct tml_trails *shared, *scoped; /* The second is the current scope's. */
  tml_keyed scopes;
  uint64_t batch, packets[TML_MAX_DEPTH];
} tml_needs;

/* Call it before the file's first record. */
void tml_needs_start(tml_needs *needs);

/* Takes in the walk's current record, whose place is its state's `stamp`. If the record is marked,
 * it marks what that needs, and copies it. One that `is_wanted` for its own sake also gets the
 * running values that it does not rely on, where those cost no further event. */
void tml_needs_follow(tml_needs *needs, bool is_wanted);

/* Whether a record's effects, if any, do not depend on the values before. */
static inline bool tml_only_sets(const tml_record_meaning *meaning) {
  for (size_t i = 0; i < meaning->effect_count; i++)
    if (meaning->effects[i].change != TML_SETS)
      return false;
  return true;
}

/* Whether the current record lies in a batch or a list that is marked. */
bool tml_needs_has_packet(const tml_needs *needs);

void tml_needs_free(tml_needs *needs);

#endif
