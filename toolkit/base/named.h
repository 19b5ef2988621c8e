/* Internal: items that are found by a string of bytes. For a key that is
 * one number, see keyed.h. */
#ifndef TML_BASE_NAMED_H
#define TML_BASE_NAMED_H

#include "runtime/bits.h"
#include "runtime/tables.h"

/* As tml_bytes_equal, for hot loops: a few loads that may overlap cover a name of common length. */
static inline bool tml_same_name(tml_bytes a, tml_bytes b) {
  size_t size = a.size;
  if (size != b.size)
    return false;
  if (size < 4)
    return !size || (a.data[0] == b.data[0] && a.data[size / 2] == b.data[size / 2] &&
                     a.data[size - 1] == b.data[size - 1]);
  if (size < 8)
    return tml_load_le(a.data, 4) == tml_load_le(b.data, 4) &&
           tml_load_le(a.data + size - 4, 4) == tml_load_le(b.data + size - 4, 4);
  for (size_t i = 0; i + 8 < size; i += 8)
    if (tml_load_le(a.data + i, 8) != tml_load_le(b.data + i, 8))
      return false;
  return tml_load_le(a.data + size - 8, 8) == tml_load_le(b.data + size - 8, 8);
}

/* An item has the id of its key in `keys`: they count up from 1, and the empty key has 0. Adding
 * an item may move the others. Zeroed but for `item_size`, a table is empty. */
typedef struct tml_named {
  size_t item_size;
  tml_strings keys;
  uint8_t *items;
  size_t capacity;
} tml_named;

#define TML_NAMED(type) ((tml_named){.item_size = sizeof(type)})

/* One more than the newest id, or 0 while the table is empty. */
static inline uint32_t tml_named_end(const tml_named *table) {
  return table->items ? table->keys.count + 1 : 0;
}

static inline void *tml_named_at(const tml_named *table, size_t id) {
  return table->items + id * table->item_size;
}

/* Finds an item, or adds one that is zeroed. NULL if there is no memory. `id` may be NULL. */
void *tml_named_obtain(tml_named *table, tml_bytes key, uint32_t *id);

/* Removes all items, and keeps the memory. */
void tml_named_clear(tml_named *table);
void tml_named_free(tml_named *table);

#endif
