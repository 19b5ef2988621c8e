/* Who will end a wait is not known until it ends, so all states are kept, and searched afterwards.
 */
#include "toolkit/report/spans/causes.h"

#include "toolkit/base/keyed.h"

#include <stdlib.h>

/* One wait is explained from at most this many states, the latest first. */
enum { MAX_STATES_SEARCHED = 4096 };

typedef struct tally {
  uint64_t key; /* A state's name, and then its stack. */
  tml_activity activity;
  uint64_t longest_time;
} tally;

typedef struct search {
  const tml_history *history;
  int64_t start, end;
  size_t budget;
  tml_keyed tallies;
} search;

bool tml_history_add(tml_history *history, const tml_event *state, tml_strings *strings) {
  tml_past_state past = {state->id,
                         state->arg_count ? state->args[0].as.number : 0,
                         state->start,
                         state->start + state->duration,
                         .stack = state->stack,
                         .waker_stack = state->end_stack};
  if (history->count == UINT32_MAX ||
      !TML_RESERVE(history->states, history->capacity, history->count + 1) ||
      tml_strings_intern(strings, state->name, &past.name) != TML_OK ||
      tml_strings_intern(strings, state->category, &past.function) != TML_OK)
    return false;
  history->states[history->count++] = past;
  return true;
}

/* Each goroutine's states came in order, and the sort is stable. */
bool tml_history_finish(tml_history *history) {
  history->order = calloc(history->count + 1, sizeof *history->order);
  for (uint32_t i = 0; history->order && i < history->count; i++)
    history->order[i] = (tml_ranked){tml_rank_of(history->states[i].goroutine), .index = i};
  return history->order && tml_sort_ranked(history->order, history->count);
}

void tml_history_free(tml_history *history) {
  free(history->states);
  free(history->order);
}

static const tml_past_state *state_at(const tml_history *history, size_t place) {
  return &history->states[history->order[place].index];
}

/* The place after the goroutine's last state that starts before `time`. */
static size_t place_after(const tml_history *history, uint64_t goroutine, int64_t time) {
  size_t low = 0, high = history->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    const tml_past_state *state = state_at(history, middle);
    if (state->goroutine < goroutine || (state->goroutine == goroutine && state->start < time))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool add_up_states(search *self, uint64_t goroutine) {
  for (size_t place = place_after(self->history, goroutine, self->end); place && self->budget;
       self->budget--) {
    const tml_past_state *state = state_at(self->history, --place);
    if (state->goroutine != goroutine || state->end <= self->start)
      break;
    tally *sum = tml_keyed_obtain(&self->tallies, (uint64_t)state->name << 32 | state->stack);
    if (!sum)
      return false;
    uint64_t time = (uint64_t)(state->end < self->end ? state->end : self->end) -
                    (uint64_t)(state->start > self->start ? state->start : self->start);
    sum->activity.time += time;
    if (time >= sum->longest_time) {
      sum->longest_time = time;
      sum->activity.longest = state;
    }
  }
  return true;
}

/* What a goroutine mostly did between the search's two times. */
static bool find_activities(search *self, uint64_t goroutine, tml_activity *top) {
  memset(top, 0, TML_MAX_ACTIVITIES * sizeof *top);
  bool has_memory = add_up_states(self, goroutine);
  for (size_t i = 0; i < self->tallies.count; i++) {
    tml_activity next = ((const tally *)tml_keyed_at(&self->tallies, i))->activity;
    for (size_t rank = 0; rank < TML_MAX_ACTIVITIES; rank++) {
      tml_activity there = top[rank];
      top[rank] = next.time > there.time ? next : there;
      next = next.time > there.time ? there : next;
    }
  }
  tml_keyed_free(&self->tallies);
  return has_memory;
}

bool tml_explain_wait(const tml_history *history, const tml_past_state *wait, tml_cause *cause) {
  search self = {history, wait->start, wait->end, MAX_STATES_SEARCHED, TML_KEYED(tally)};
  cause->root = (tml_activity){0};
  if (!find_activities(&self, wait->waker, cause->meanwhile))
    return false;
  for (const tml_past_state *link = cause->meanwhile[0].longest; link && link->waker;) {
    self.start = link->start > self.start ? link->start : self.start;
    self.end = link->end < self.end ? link->end : self.end;
    tml_activity top[TML_MAX_ACTIVITIES];
    if (!find_activities(&self, link->waker, top))
      return false;
    link = top[0].longest;
    cause->root = link ? top[0] : cause->root;
  }
  return true;
}
