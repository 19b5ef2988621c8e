/* The heap's rarer moves. */
#include "toolkit/go/read/thread_heap.h"

#include <stdlib.h>

/* Puts `turn` at `place` or above it, and says where. */
static size_t raise_turn(tml_go_turn *turns, size_t place, tml_go_turn turn) {
  for (; place > 0 && turns[(place - 1) / 2].time > turn.time; place = (place - 1) / 2)
    turns[place] = turns[(place - 1) / 2];
  turns[place] = turn;
  return place;
}

void tml_go_frontier_add(tml_go_frontier *frontier, tml_go_turn turn) {
  raise_turn(frontier->turns, frontier->count++, turn);
}

void tml_go_frontier_update(tml_go_frontier *frontier, size_t place, int64_t time) {
  tml_go_turn turn = {time, frontier->turns[place].cursor, 0};
  if (raise_turn(frontier->turns, place, turn) == place)
    tml_go_frontier_sink(frontier, place, turn);
}

void tml_go_frontier_remove(tml_go_frontier *frontier, size_t place) {
  for (; place > 0; place = (place - 1) / 2)
    frontier->turns[place] = frontier->turns[(place - 1) / 2];
  frontier->count--;
  tml_go_frontier_sink(frontier, 0, frontier->turns[frontier->count]);
}

static int compare_turns(const void *one, const void *other) {
  const tml_go_turn *a = one, *b = other;
  if (a->time != b->time)
    return a->time < b->time ? -1 : 1;
  return (a->rank > b->rank) - (a->rank < b->rank);
}

/* While a thread waits, each event sorts what the last one left almost sorted. Insertion is linear
 * there. It gives up when it proves not to be. */
static bool sort_turns_by_insertion(tml_go_turn *turns, size_t count) {
  enum { MOVES_PER_TURN = 8 };
  size_t moves = 0;
  for (size_t i = 1; i < count && moves <= MOVES_PER_TURN * count; i++) {
    tml_go_turn turn = turns[i];
    size_t place = i;
    for (; place > 0 && turns[place - 1].time > turn.time; place--)
      turns[place] = turns[place - 1];
    turns[place] = turn;
    moves += i - place;
  }
  return moves <= MOVES_PER_TURN * count;
}

void tml_go_frontier_sort(tml_go_frontier *frontier) {
  if (sort_turns_by_insertion(frontier->turns, frontier->count))
    return;
  for (size_t i = 0; i < frontier->count; i++)
    frontier->turns[i].rank = (uint32_t)i;
  qsort(frontier->turns, frontier->count, sizeof *frontier->turns, compare_turns);
}
