/* Internal: the symbols of one binary, by address. */
#ifndef TML_PERF_SYMBOLS_TABLE_H
#define TML_PERF_SYMBOLS_TABLE_H

#include "runtime/memory.h"

/* A symbol of no stated size reaches to the next one, but no further than this. */
#define TML_SYMBOL_MAX_REACH (UINT32_C(1) << 20)

/* A longer name of a function, or path of a binary, is cut short: every frame repeats it. */
#define TML_MAX_NAME 4096

typedef struct tml_symbol {
  uint64_t start;
  uint32_t size, rank;
  tml_bytes name; /* With a NUL after it. */
} tml_symbol;

/* Zeroed, it is empty. */
typedef struct tml_symtab {
  tml_symbol *items;
  size_t count, capacity;
  size_t sorted; /* How many, from the first, can be found. */
  tml_arena names;
} tml_symtab;

/* Copies the name, which then stays where it is until the table is freed. A size may be 0 if it is
 * not known. Of the symbols at one address, that of the highest rank is kept. False without memory.
 */
TML_MUST_USE bool tml_symtab_add(tml_symtab *table, tml_bytes name, uint64_t start, uint64_t size,
                                 uint32_t rank);

/* Makes all that was added findable: sorts, chooses among aliases, and gives each symbol a size. */
void tml_symtab_sort(tml_symtab *table);

/* The sorted symbol that holds `address`, or NULL. */
const tml_symbol *tml_symtab_find(const tml_symtab *table, uint64_t address);

void tml_symtab_free(tml_symtab *table);

#endif
