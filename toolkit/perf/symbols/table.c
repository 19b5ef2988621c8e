/* A sorted array, searched by eighths: the cache misses of one step overlap. */
#include "toolkit/perf/symbols/table.h"

#include <stdlib.h>

bool tml_symtab_add(tml_symtab *table, tml_bytes name, uint64_t start, uint64_t size,
                    uint32_t rank) {
  if (!name.size)
    return true;
  name.size = name.size < TML_MAX_NAME ? name.size : TML_MAX_NAME;
  if (!TML_RESERVE(table->items, table->capacity, table->count + 1) ||
      !tml_arena_copy(&table->names, &name))
    return false;
  table->items[table->count++] =
      (tml_symbol){start, size < UINT32_MAX ? (uint32_t)size : UINT32_MAX, rank, name};
  return true;
}

static int by_start_then_rank(const void *left, const void *right) {
  const tml_symbol *a = left, *b = right;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  if (a->rank != b->rank)
    return a->rank < b->rank ? -1 : 1;
  return strcmp((const char *)b->name.data, (const char *)a->name.data);
}

static bool is_sorted(const tml_symtab *table) {
  for (size_t i = 1; i < table->count; i++)
    if (by_start_then_rank(&table->items[i - 1], &table->items[i]) > 0)
      return false;
  return true;
}

static bool holds(const tml_symbol *symbol, uint64_t address) {
  return address - symbol->start < symbol->size;
}

void tml_symtab_sort(tml_symtab *table) {
  if (!is_sorted(table))
    qsort(table->items, table->count, sizeof *table->items, by_start_then_rank);
  size_t kept = 0;
  for (size_t i = 0; i < table->count; i++) {
    tml_symbol symbol = table->items[i];
    uint64_t gap = i + 1 < table->count ? table->items[i + 1].start - symbol.start : UINT64_MAX;
    bool is_label_in_function =
        !symbol.size && kept && holds(&table->items[kept - 1], symbol.start);
    if (gap == 0 || is_label_in_function)
      continue;
    if (!symbol.size)
      symbol.size = gap < TML_SYMBOL_MAX_REACH ? (uint32_t)gap : TML_SYMBOL_MAX_REACH;
    table->items[kept++] = symbol;
  }
  table->count = table->sorted = kept;
}

const tml_symbol *tml_symtab_find(const tml_symtab *table, uint64_t address) {
  enum { WAYS = 8 };
  const tml_symbol *symbol = table->items;
  for (size_t left = table->sorted, stride; left > 1; left = stride) {
    /* The last parts overlap, so that all have one size and no branch depends on the address. */
    size_t skipped = 0;
    stride = (left + WAYS - 1) / WAYS;
    for (size_t way = 1; way < WAYS; way++) {
      size_t probe = way * stride < left - stride ? way * stride : left - stride;
      skipped = symbol[probe].start <= address ? probe : skipped;
    }
    symbol += skipped;
  }
  return table->sorted && symbol->start <= address && holds(symbol, address) ? symbol : NULL;
}

void tml_symtab_free(tml_symtab *table) {
  free(table->items);
  tml_arena_free(&table->names);
  *table = (tml_symtab){0};
}
