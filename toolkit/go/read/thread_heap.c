/* The heap's rarer moves. */
#include "toolkit/go/read/thread_heap.h"

#include <stdlib.h>

/* Puts `entry` at `place` or above it, and says where. */
static size_t raise_entry(tml_go_heap_entry *entries, size_t place, tml_go_heap_entry entry) {
  for (; place > 0 && entries[(place - 1) / 2].time > entry.time; place = (place - 1) / 2)
    entries[place] = entries[(place - 1) / 2];
  entries[place] = entry;
  return place;
}

void tml_go_heap_add(tml_go_heap *heap, tml_go_heap_entry entry) {
  raise_entry(heap->entries, heap->count++, entry);
}

void tml_go_heap_update(tml_go_heap *heap, size_t place, int64_t time) {
  tml_go_heap_entry entry = {time, heap->entries[place].cursor, 0};
  if (raise_entry(heap->entries, place, entry) == place)
    tml_go_heap_sink(heap, place, entry);
}

void tml_go_heap_remove(tml_go_heap *heap, size_t place) {
  for (; place > 0; place = (place - 1) / 2)
    heap->entries[place] = heap->entries[(place - 1) / 2];
  heap->count--;
  tml_go_heap_sink(heap, 0, heap->entries[heap->count]);
}

static int compare_entries(const void *one, const void *other) {
  const tml_go_heap_entry *a = one, *b = other;
  if (a->time != b->time)
    return a->time < b->time ? -1 : 1;
  return (a->rank > b->rank) - (a->rank < b->rank);
}

/* While a thread waits, each event sorts what the last one left almost sorted. Insertion is linear
 * there. It gives up when it proves not to be. */
static bool sort_by_insertion(tml_go_heap_entry *entries, size_t count) {
  enum { MOVES_PER_ENTRY = 8 };
  size_t moves = 0;
  for (size_t i = 1; i < count && moves <= MOVES_PER_ENTRY * count; i++) {
    tml_go_heap_entry entry = entries[i];
    size_t place = i;
    for (; place > 0 && entries[place - 1].time > entry.time; place--)
      entries[place] = entries[place - 1];
    entries[place] = entry;
    moves += i - place;
  }
  return moves <= MOVES_PER_ENTRY * count;
}

void tml_go_heap_sort(tml_go_heap *heap) {
  if (sort_by_insertion(heap->entries, heap->count))
    return;
  for (size_t i = 0; i < heap->count; i++)
    heap->entries[i].rank = (uint32_t)i;
  qsort(heap->entries, heap->count, sizeof *heap->entries, compare_entries);
}
