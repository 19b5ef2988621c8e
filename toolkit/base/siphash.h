/* Internal: SipHash-2-4, a hash that cannot be computed or predicted without its key. */
#ifndef TML_BASE_SIPHASH_H
#define TML_BASE_SIPHASH_H

#include "runtime/base.h"

typedef struct tml_siphash_key {
  uint64_t low, high;
} tml_siphash_key;

uint64_t tml_siphash(tml_siphash_key key, tml_bytes message);

/* The hash of two numbers' sixteen bytes, least significant first. */
uint64_t tml_siphash_pair(tml_siphash_key key, uint64_t first, uint64_t second);

#endif
