/* Internal: the threads of a generation, in a heap by the time of each one's next record.
 *
 * Equal times are common, and nothing in a trace orders them. To give the order that Go gives, this
 * heap makes the same moves as Go's: an entry moves only for a strictly earlier one, the left child
 * goes before the right, and a removal passes through the root. */
#ifndef TML_GO_READ_THREAD_HEAP_H
#define TML_GO_READ_THREAD_HEAP_H

#include "runtime/base.h"

typedef struct tml_go_turn {
  int64_t time;
  uint32_t cursor; /* Whose turn it is. */
  uint32_t rank;   /* Keeps a sort stable. */
} tml_go_turn;

typedef struct tml_go_frontier {
  tml_go_turn *turns;
  size_t count, capacity;
} tml_go_frontier;

/* Puts `turn` at `place`, or below it. */
static inline void tml_go_frontier_sink(tml_go_frontier *frontier, size_t place, tml_go_turn turn) {
  tml_go_turn *turns = frontier->turns;
  size_t count = frontier->count;
  for (size_t child = 2 * place + 1; child < count; child = 2 * place + 1) {
    child += child + 1 < count && turns[child + 1].time < turns[child].time;
    if (turns[child].time >= turn.time)
      break;
    /* By members, as they were stored: a wider load would wait for the stores to land. */
    turns[place].time = turns[child].time;
    turns[place].cursor = turns[child].cursor;
    place = child;
  }
  turns[place] = turn;
}

/* Needs room for one more. */
void tml_go_frontier_add(tml_go_frontier *frontier, tml_go_turn turn);
void tml_go_frontier_update(tml_go_frontier *frontier, size_t place, int64_t time);
void tml_go_frontier_remove(tml_go_frontier *frontier, size_t place);

/* Sorts by time, and keeps the order of equals. What is sorted is still a heap. */
void tml_go_frontier_sort(tml_go_frontier *frontier);

#endif
