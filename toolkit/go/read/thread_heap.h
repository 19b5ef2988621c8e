/* Internal: the threads of a generation, in a heap by the time of each one's next record.
 *
 * Equal times are common, and nothing in a trace orders them. To give the order that Go gives, this
 * heap makes the same moves as Go's: an entry moves only for a strictly earlier one, the left child
 * goes before the right, and a removal passes through the root. */
#ifndef TML_GO_READ_THREAD_HEAP_H
#define TML_GO_READ_THREAD_HEAP_H

#include "runtime/base.h"

typedef struct tml_go_heap_entry {
  int64_t time;
  uint32_t cursor; /* The index of the thread's cursor. */
  uint32_t rank;   /* Keeps a sort stable. */
} tml_go_heap_entry;

typedef struct tml_go_heap {
  tml_go_heap_entry *entries;
  size_t count, capacity;
} tml_go_heap;

/* Puts `entry` at `place`, or below it. */
static inline void tml_go_heap_sink(tml_go_heap *heap, size_t place, tml_go_heap_entry entry) {
  tml_go_heap_entry *entries = heap->entries;
  size_t count = heap->count;
  for (size_t child = 2 * place + 1; child < count; child = 2 * place + 1) {
    child += child + 1 < count && entries[child + 1].time < entries[child].time;
    if (entries[child].time >= entry.time)
      break;
    /* By members, as they were stored: a wider load would wait for the stores to land. */
    entries[place].time = entries[child].time;
    entries[place].cursor = entries[child].cursor;
    place = child;
  }
  entries[place] = entry;
}

/* Needs room for one more. */
void tml_go_heap_add(tml_go_heap *heap, tml_go_heap_entry entry);
void tml_go_heap_update(tml_go_heap *heap, size_t place, int64_t time);
void tml_go_heap_remove(tml_go_heap *heap, size_t place);

/* Sorts by time, and keeps the order of equals. What is sorted is still a heap. */
void tml_go_heap_sort(tml_go_heap *heap);

#endif
