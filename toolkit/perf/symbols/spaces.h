/* Internal: address spaces, which say what is mapped where. */
#ifndef TML_PERF_SYMBOLS_SPACES_H
#define TML_PERF_SYMBOLS_SPACES_H

#include "runtime/memory.h"

/* What one mapping, or the part of it that is left, covers. */
typedef struct tml_area {
  uint64_t start, end; /* The end is not part of it. */
  uint64_t offset;     /* In the file, of `start`. */
  uint64_t origin;     /* Where it started before later mappings covered a part of it. */
  struct tml_binary *binary;
  bool is_compiled_here; /* By a JIT compiler, whose symbols have addresses in memory. */
} tml_area;

/* NULL is the empty space. */
typedef struct tml_space tml_space;

/* The memory of any number of spaces. Zeroed, it is empty. */
typedef struct tml_spaces {
  tml_arena arena;
  tml_space *unused;
  uint64_t random;
  bool has_failed;
} tml_spaces;

/* Adds a mapping, in place of whatever it covers. Without memory it returns false, and the spaces
 * are good only for freeing. */
TML_MUST_USE bool tml_space_map(tml_spaces *spaces, tml_space **space, tml_area mapping);

/* The mapping that holds `address`, or NULL. It lasts until any space changes. */
const tml_area *tml_space_find(const tml_space *space, uint64_t address);

/* A copy, in constant time. Later changes to either leave the other alone. */
tml_space *tml_space_copy(tml_space *space);

/* Empties a space, so that others can use its memory. */
void tml_space_clear(tml_spaces *spaces, tml_space **space);

void tml_spaces_free(tml_spaces *spaces);

#endif
