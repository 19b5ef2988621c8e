/* Internal: a stable sort of indexes, which is quick on what is nearly in order. */
#ifndef TML_BASE_SORT_H
#define TML_BASE_SORT_H

#include "runtime/base.h"

typedef struct tml_ranked {
  int64_t rank;
  uint32_t index;
  uint32_t thread; /* Travels along, which saves most passes over a draft a look at the event. */
} tml_ranked;

/* Orders by rising rank. False if there is no memory. */
TML_MUST_USE bool tml_sort_ranked(tml_ranked *items, size_t count);

/* A rank that orders unsigned numbers. */
static inline int64_t tml_rank_of(uint64_t number) {
  return (int64_t)(number ^ UINT64_C(1) << 63);
}

#endif
