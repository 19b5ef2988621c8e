/* Plans a cut. */
#include "toolkit/model/cut.h"

#include "toolkit/model/times.h"

#include <stdlib.h>

typedef struct planner {
  const tml_collector *collector;
  tml_cut_plan *plan;
  uint64_t clipped;
  bool holds_any; /* An event starts in the window. */
} planner;

void tml_cut_clip(tml_cut cut, tml_event *event) {
  int64_t end = tml_time_within(event->start + event->duration, cut.start, cut.end);
  event->start = tml_time_within(event->start, cut.start, cut.end);
  event->duration = end - event->start;
}

static bool add_move(planner *self, tml_stored stored, int64_t other) {
  tml_cut_plan *plan = self->plan;
  tml_event *event = &stored.event;
  tml_arg_room room = {tml_arena_alloc(&plan->arena, event->arg_count + 1, sizeof(tml_arg)),
                       event->arg_count};
  if (!room.args || !TML_RESERVE(plan->moved, plan->capacity, plan->count + 1) ||
      !tml_arena_copy(&plan->arena, &event->category) ||
      !tml_arena_copy(&plan->arena, &event->name) ||
      !tml_arena_copy(&plan->arena, &stored.packed_args) ||
      tml_map_put(&plan->ordinals, stored.ordinal, 1) != TML_OK ||
      !tml_stored_unpack_args(&stored, &room, 0))
    return false;
  event->pid = tml_collector_thread(self->collector, stored.thread)->thread.pid;
  event->tid = tml_collector_thread(self->collector, stored.thread)->thread.tid;
  plan->moved[plan->count++] = (tml_cut_move){*event, stored.notes, stored.ordinal, other};
  plan->opening_count += !(stored.notes & TML_NOTE_END);
  return true;
}

/* A span that never ends reaches into the window if it begins before it. */
static tml_status plan_pair(void *context, tml_stored *begin, tml_stored *end, tml_error *error) {
  planner *self = context;
  tml_cut window = self->plan->window;
  self->holds_any |= (begin && tml_cut_holds(window, begin->event.start, 0)) ||
                     (end && tml_cut_holds(window, end->event.start, 0));
  if (!begin || begin->notes & TML_NOTE_UNFINISHED)
    return TML_OK;
  int64_t start = begin->event.start, last = end ? end->event.start : TML_LATEST;
  self->clipped += end && tml_cut_crosses(window, start, last - start);
  bool ok = (start >= window.start || last < window.start || add_move(self, *begin, last)) &&
            (!end || last <= window.end || start > window.end || add_move(self, *end, start));
  return ok ? TML_OK : tml_fail_no_memory(error);
}

static tml_status plan_whole_events(planner *self, tml_sorter *events, tml_error *error) {
  tml_cut window = self->plan->window;
  tml_status status = tml_sorter_rewind(events, error);
  while (status == TML_OK && events->current && events->current->rank <= window.end) {
    tml_stored stored;
    tml_stored_unpack(events->current, &stored);
    int64_t start = stored.event.start, duration = stored.event.duration;
    bool crosses = tml_cut_crosses(window, start, duration);
    self->holds_any |= start >= window.start;
    self->clipped += crosses;
    status = !crosses || add_move(self, stored, start + duration)
                 ? tml_sorter_advance(events, error)
                 : tml_fail_no_memory(error);
  }
  return status;
}

/* Outer spans open first and close last. */
static int compare_moves(const void *left, const void *right) {
  const tml_cut_move *a = left, *b = right;
  if ((a->notes ^ b->notes) & TML_NOTE_END)
    return a->notes & TML_NOTE_END ? 1 : -1;
  if (a->event.start != b->event.start)
    return a->event.start < b->event.start ? -1 : 1;
  if (a->other != b->other)
    return a->other > b->other ? -1 : 1;
  return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

tml_status tml_cut_plan_of(tml_collector *collector, int64_t from, int64_t until,
                           tml_losses *losses, tml_cut_plan *plan, tml_error *error) {
  const tml_timeline *timeline = &collector->model.timeline;
  *plan = (tml_cut_plan){
      .window = {tml_bound_at(timeline->start, from), tml_bound_at(timeline->start, until)}};
  planner self = {collector, .plan = plan};
  if (plan->window.start > plan->window.end)
    return tml_fail_empty_window(timeline, error);
  if (tml_collector_pair(collector, plan_pair, &self, error) != TML_OK ||
      plan_whole_events(&self, &collector->events, error) != TML_OK ||
      plan_whole_events(&self, &collector->steps, error) != TML_OK)
    return error->status;
  if (plan->count)
    qsort(plan->moved, plan->count, sizeof *plan->moved, compare_moves);
  tml_losses_add(losses, "spans clipped to the window", self.clipped);
  return self.clipped || self.holds_any ? TML_OK : tml_fail_empty_window(timeline, error);
}

void tml_cut_plan_free(tml_cut_plan *plan) {
  free(plan->moved);
  tml_map_free(&plan->ordinals);
  tml_arena_free(&plan->arena);
}
