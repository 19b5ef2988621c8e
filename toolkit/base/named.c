/* A table of strings, and an array by its ids. */
#include "toolkit/base/named.h"

#include <stdlib.h>

void *tml_named_obtain(tml_named *table, tml_bytes key, uint32_t *id) {
  size_t end = tml_named_end(table);
  uint32_t found;
  if (end + 2 > table->capacity &&
      !tml_grow(&table->items, &table->capacity, end + 2, table->item_size))
    return NULL;
  if (!end)
    memset(table->items, 0, table->item_size);
  if (tml_strings_intern(&table->keys, key, &found) != TML_OK)
    return NULL;
  if (id)
    *id = found;
  void *item = tml_named_at(table, found);
  return found < end ? item : memset(item, 0, table->item_size);
}

void tml_named_clear(tml_named *table) {
  tml_strings_clear(&table->keys);
  if (table->items)
    memset(table->items, 0, table->item_size);
}

void tml_named_free(tml_named *table) {
  tml_strings_free(&table->keys);
  free(table->items);
  *table = (tml_named){.item_size = table->item_size};
}
