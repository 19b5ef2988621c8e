/* An arena, and arrays that grow. */
#ifndef TML_MEMORY_H
#define TML_MEMORY_H

#include "runtime/base.h"

TML_BEGIN_PUBLIC

/* Hands out memory that is given back all at once. A zeroed arena is empty and grows by malloc. */
typedef struct tml_arena {
  uint8_t *block; /* The newest. */
  size_t used, capacity;
  bool fixed;
} tml_arena;

/* An arena that lives in the caller's buffer and never grows. */
tml_arena tml_arena_of(void *buffer, size_t size);

/* Uninitialised room for `count` things, aligned to 8 bytes. NULL if there is no more. */
void *tml_arena_alloc(tml_arena *arena, size_t count, size_t size);

/* Points `bytes` at a copy, which has a NUL after it. False if there is no room. */
TML_MUST_USE bool tml_arena_copy(tml_arena *arena, tml_bytes *bytes);

/* Forgets all allocations, and keeps the largest block for the next ones. */
void tml_arena_clear(tml_arena *arena);
void tml_arena_free(tml_arena *arena);

#if __STDC_HOSTED__
/* Reallocates the array that `*pointer` names so that it holds `wanted` items, or leaves it be and
 * returns false. TML_RESERVE is the way to call it. */
TML_MUST_USE bool tml_grow(void *pointer, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for `wanted` items in a malloc'd array, by doubling. False if there is no memory. */
#define TML_RESERVE(items, capacity, wanted)                                                       \
  ((wanted) <= (capacity) || tml_grow(&(items), &(capacity), (wanted), sizeof *(items)))
#endif

TML_END_PUBLIC

/* The rest of this header serves generated code. */

/* Room for `size` bytes, with no division for a small processor to link. NULL if there is none. */
void *tml_arena_take(tml_arena *arena, size_t size);

#endif
