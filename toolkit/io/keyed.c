/* A dense array, and a map into it. */
#include "toolkit/io/keyed.h"

#include <stdlib.h>

static uint64_t key_of(const void *item) {
  return *(const uint64_t *)item;
}

void *tml_keyed_obtain(tml_keyed *table, uint64_t key) {
  void *item = tml_keyed_find(table, key);
  if (item)
    return item;
  if ((table->count == table->capacity &&
       !tml_grow(&table->items, &table->capacity, table->count + 1, table->item_size)) ||
      tml_map_put(&table->places, key, table->count + 1) != TML_OK)
    return NULL;
  item = memset(tml_keyed_at(table, table->count++), 0, table->item_size);
  return memcpy(item, &key, sizeof key);
}

void tml_keyed_remove(tml_keyed *table, void *item) {
  uint64_t place = tml_map_get(&table->places, key_of(item));
  tml_map_remove(&table->places, key_of(item));
  const void *last = tml_keyed_at(table, --table->count);
  /* The map has just lost an entry, so it has room and the put cannot fail. */
  if (item != last && tml_map_put(&table->places, key_of(last), place) == TML_OK)
    memcpy(item, last, table->item_size);
}

void tml_keyed_free(tml_keyed *table) {
  free(table->items);
  tml_map_free(&table->places);
  *table = (tml_keyed){.item_size = table->item_size};
}
