/* Internal: what a cut does with each event, for the formats that are read through a collector.
 *
 * An event within the window is copied as it is. A span that crosses a bound is clipped to it: a
 * begin is restated at the window's start, and an end is brought forward to the window's end. */
#ifndef TML_MODEL_CUT_H
#define TML_MODEL_CUT_H

#include "toolkit/model/collector.h"

typedef struct tml_cut {
  int64_t start, end; /* Inclusive. */
} tml_cut;

/* A begin or an end that must be brought into the window, or a whole span that crosses a bound. */
typedef struct tml_cut_move {
  tml_event event; /* With its true times. Its stacks are as they were added. */
  unsigned notes;
  uint64_t ordinal; /* How many events with a time had been added, with this one. */
  int64_t other;    /* The time at the other end of its span. */
} tml_cut_move;

/* Zeroed, it is empty. Write the first `opening_count` moves before all else, and the rest, which
 * are ends, after it. Their order is what pairs them again once their times are the same. */
typedef struct tml_cut_plan {
  tml_cut window;
  tml_cut_move *moved;
  size_t count, opening_count;
  /* The rest is private. */
  size_t capacity;
  tml_arena arena;
  tml_map ordinals;
} tml_cut_plan;

/* Uses up a collector that has a whole trace. `from` and `until` count from its first event, and
 * may be TML_EARLIEST and TML_LATEST. An empty window is an error that gives the trace's length. */
TML_MUST_USE tml_status tml_cut_plan_of(tml_collector *collector, int64_t from, int64_t until,
                                        tml_losses *losses, tml_cut_plan *plan, tml_error *error);
void tml_cut_plan_free(tml_cut_plan *plan);

/* Whether the event with this ordinal is one of the moves. */
static inline bool tml_cut_moves(const tml_cut_plan *plan, uint64_t ordinal) {
  return tml_map_get(&plan->ordinals, ordinal);
}

/* What a truncated input has is cut, and the pass that copies it reports the truncation. */
static inline bool tml_cut_can_plan(const tml_collector *collector, tml_status read) {
  return read == TML_OK || (read == TML_TRUNCATED && collector->has_times);
}

static inline bool tml_cut_holds(tml_cut cut, int64_t start, int64_t duration) {
  return start >= cut.start && start + duration <= cut.end;
}

/* Whether a whole span lies partly in the window. */
static inline bool tml_cut_crosses(tml_cut cut, int64_t start, int64_t duration) {
  return start <= cut.end && start + duration >= cut.start && !tml_cut_holds(cut, start, duration);
}

void tml_cut_clip(tml_cut cut, tml_event *event);

#endif
