/* A dense array, and a map into it. */
#include "toolkit/base/keyed.h"

#include <stdlib.h>

static uint64_t key_of(const void *item) {
  return *(const uint64_t *)item;
}

static bool add(tml_keyed *table, uint64_t key) {
  if ((table->count == table->capacity &&
       !tml_grow(&table->items, &table->capacity, table->count + 1, table->item_size)) ||
      tml_map_put(&table->places, key, table->count + 1) != TML_OK)
    return false;
  memcpy(memset(tml_keyed_at(table, table->count++), 0, table->item_size), &key, sizeof key);
  return true;
}

void *tml_keyed_look_further(tml_keyed *table, uint64_t key) {
  uint64_t place = tml_map_get(&table->places, key);
  if (!place && !add(table, key))
    return NULL;
  size_t index = (place ? (size_t)place : table->count) - 1;
  table->hints[key % TML_KEYED_HINTS] = (uint32_t)index;
  return tml_keyed_at(table, index);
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
