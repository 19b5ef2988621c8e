/* Internal: telling records from damage, by whether they decode. Each call looks at bytes that lie
 * ahead of a walk, and changes nothing. */
#ifndef TML_ENGINE_REWRITE_DAMAGE_H
#define TML_ENGINE_REWRITE_DAMAGE_H

#include "toolkit/engine/read/walk.h"

typedef struct tml_outlook {
  const tml_walk *walk;
  tml_bytes bytes;
  bool is_last; /* The file ends with them, and is not known to be cut short. */
} tml_outlook;

/* How many bytes an outlook should have, unless the file ends first. */
size_t tml_outlook_size(const tml_walk *walk);

/* Whether reading can go on from the first byte, after damage. */
bool tml_can_resume(tml_outlook ahead);

/* The size of a first record that does not decode, if that size is sound. Otherwise 0. */
size_t tml_size_of_unsound(tml_outlook ahead);

/* The outlook starts with the walk's record, which decodes. If it is damage all the same, whose
 * size has swallowed the records after it, this is how far in they start. Otherwise it is 0. The
 * size of a record that opens a batch includes that batch. */
size_t tml_find_swallowed(tml_outlook ahead);

/* How far in a record sets the time anew. SIZE_MAX if none does so soon. */
size_t tml_find_fresh_time(tml_outlook ahead);

#endif
