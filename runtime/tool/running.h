/* Internal: the running values of a trace that is being rewritten, as its reader saw them and as
 * the copy's reader will. Where the two differ, the next field that can makes up for it. */
#ifndef TML_TOOL_RUNNING_H
#define TML_TOOL_RUNNING_H

#include "runtime/tables.h"
#include "runtime/timeline/meaning.h"

typedef struct tml_running_pair {
  uint64_t read, written;
} tml_running_pair;

typedef struct tml_running_copy {
  const tml_meaning *meaning;
  tml_running_pair values[TML_MAX_RUNNING + 1]; /* By their numbers, in the current scope. */
  /* The values of the other scopes. The map gives where each one's end in the array. */
  tml_map scopes;
  tml_running_pair *parked;
  size_t parked_count, parked_capacity;
} tml_running_copy;

void tml_running_start(tml_running_copy *running, const tml_meaning *meaning);
void tml_running_free(tml_running_copy *running);

/* Follows a record of the original. `*is_pivotal` becomes true if it changes the scope or resets
 * it. False for lack of memory. */
TML_MUST_USE bool tml_running_read(tml_running_copy *running, const tml_record_meaning *meaning,
                                   const void *params, const void *record, bool *is_pivotal);

/* Then gives the record's fields what brings the copy's values up to those. `params` are the
 * copy's, and a field that they lack becomes 0. */
void tml_running_write(tml_running_copy *running, const tml_record_meaning *meaning,
                       const void *params, void *record);

static inline bool tml_running_agrees(const tml_running_copy *running, unsigned number) {
  return running->values[number].read == running->values[number].written;
}

#endif
