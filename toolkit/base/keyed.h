/* Internal: items that are found by a number, in memory that follows how many there are now. */
#ifndef TML_BASE_KEYED_H
#define TML_BASE_KEYED_H

#include "runtime/tables.h"

#define TML_KEYED_HINTS 256

/* Each item is a struct whose first member is its uint64_t key. They lie side by side, so adding or
 * removing one may move the others. Zeroed but for `item_size`, a table is empty. */
typedef struct tml_keyed {
  size_t item_size, count;
  uint8_t *items;
  size_t capacity;
  tml_map places;                  /* From a key to its index plus one. */
  uint32_t hints[TML_KEYED_HINTS]; /* By a key's remainder: where the last such key was found. */
} tml_keyed;

#define TML_KEYED(type) ((tml_keyed){.item_size = sizeof(type)})

static inline void *tml_keyed_at(const tml_keyed *table, size_t index) {
  return table->items + index * table->item_size;
}

/* The item, if it is where the hint says. */
static inline void *tml_keyed_guess(const tml_keyed *table, uint64_t key) {
  size_t hint = table->hints[key % TML_KEYED_HINTS];
  return hint < table->count && *(const uint64_t *)tml_keyed_at(table, hint) == key
             ? tml_keyed_at(table, hint)
             : NULL;
}

/* NULL if there is none. */
static inline void *tml_keyed_find(const tml_keyed *table, uint64_t key) {
  void *item = tml_keyed_guess(table, key);
  uint64_t place = item ? 0 : tml_map_get(&table->places, key);
  return place ? tml_keyed_at(table, (size_t)place - 1) : item;
}

/* The slow path of tml_keyed_obtain. */
void *tml_keyed_look_further(tml_keyed *table, uint64_t key);

/* Finds an item, or adds one that is zeroed but for its key. NULL if there is no memory. */
static inline void *tml_keyed_obtain(tml_keyed *table, uint64_t key) {
  void *item = tml_keyed_guess(table, key);
  return item ? item : tml_keyed_look_further(table, key);
}

/* The last item takes its place. */
void tml_keyed_remove(tml_keyed *table, void *item);
void tml_keyed_free(tml_keyed *table);

#endif
