/* Nests the events of one thread. The parent of a duration or a flow step is the duration that
 * started last of those that contain it. */
#include "toolkit/model/builder.h"

#include <stdlib.h>

/* How many lanes a duration tries before it opens another, which keeps the time linear. */
enum { LANES_TO_TRY = 64 };

/* Each lane is a stack of the durations that are open in it, linked through `next_sibling`. */
typedef struct lanes {
  uint32_t *tops;
  size_t count, capacity;
  size_t last; /* The lane above 0 that was tried last. */
} lanes;

static int64_t end_of(const tml_model_event *event) {
  return event->start + event->duration;
}

/* Spans that only touch are siblings, unless the file has the inner one before the outer's end. */
static bool contains(const tml_builder *builder, uint32_t outer, uint32_t inner) {
  int64_t end = end_of(&builder->model.events[outer]);
  const tml_model_event *event = &builder->model.events[inner];
  if (end != event->start || event->duration)
    return end >= end_of(event);
  return event->kind == TML_EVENT_FLOW ||
         (builder->partners[outer] != TML_NO_LINK && builder->partners[outer] > inner);
}

static bool enter_lane(lanes *self, size_t lane, tml_model_event *events, uint32_t index) {
  tml_model_event *event = &events[index];
  uint32_t *top = &self->tops[lane];
  while (*top != TML_NO_LINK && end_of(&events[*top]) <= event->start)
    *top = events[*top].next_sibling;
  if (*top != TML_NO_LINK && end_of(&events[*top]) < end_of(event))
    return false;
  event->as.duration.lane = (uint32_t)lane;
  event->next_sibling = *top;
  *top = index;
  return true;
}

static bool choose_lane(lanes *self, tml_model_event *events, uint32_t index) {
  uint32_t parent = events[index].parent;
  size_t inherited = parent == TML_NO_LINK ? 0 : events[parent].as.duration.lane;
  if (self->count &&
      (enter_lane(self, inherited, events, index) || enter_lane(self, 0, events, index)))
    return true;
  for (size_t tries = 1; tries < self->count && tries <= LANES_TO_TRY; tries++) {
    self->last = self->last % (self->count - 1) + 1;
    if (enter_lane(self, self->last, events, index))
      return true;
  }
  if (!TML_RESERVE(self->tops, self->capacity, self->count + 1))
    return false;
  self->tops[self->count] = TML_NO_LINK;
  return enter_lane(self, self->count++, events, index);
}

static void bind_step(tml_builder *builder, uint32_t index, uint32_t innermost) {
  tml_model_event *events = builder->model.events, *step = &events[index];
  if (step->flags & (TML_BINDS_NEXT | TML_UNBOUND))
    return;
  if (!(builder->notes[index] & TML_NOTE_BOUND))
    step->parent = innermost;
  if (step->parent == TML_NO_LINK || builder->notes[step->parent] & TML_NOTE_DROPPED)
    tml_builder_drop(builder, index, "flow steps outside any duration, dropped");
}

/* Walks backwards, and so knows the first duration to start at or after each step. */
static void bind_to_next(tml_model_event *events, const tml_ranked *thread, size_t count) {
  uint32_t next = TML_NO_LINK;
  for (size_t end = count, first; end > 0; end = first) {
    for (first = end - 1; first > 0 && thread[first - 1].rank == thread[first].rank;)
      first--;
    if (events[thread[first].index].kind == TML_EVENT_DURATION)
      next = thread[first].index;
    for (size_t i = first; i < end; i++) {
      tml_model_event *step = &events[thread[i].index];
      if (step->kind == TML_EVENT_FLOW && step->flags & TML_BINDS_NEXT &&
          !(step->flags & TML_UNBOUND))
        step->parent = next;
    }
  }
}

bool tml_builder_nest(tml_builder *builder, const tml_ranked *thread, size_t count) {
  tml_model_event *events = builder->model.events;
  lanes open = {0};
  uint32_t innermost = TML_NO_LINK;
  bool ok = true, looks_ahead = false;
  for (size_t i = 0; ok && i < count; i++) {
    uint32_t index = thread[i].index;
    tml_model_event *event = &events[index];
    event->thread = thread[i].thread;
    if (event->kind != TML_EVENT_DURATION && event->kind != TML_EVENT_FLOW)
      continue;
    /* A duration that does not contain this one is never needed again: any later event that it
     * contains is within this one too. */
    while (innermost != TML_NO_LINK && !contains(builder, innermost, index))
      innermost = events[innermost].parent;
    if (event->kind == TML_EVENT_FLOW) {
      looks_ahead |= (event->flags & TML_BINDS_NEXT) != 0;
      bind_step(builder, index, innermost);
    } else {
      event->parent = innermost;
      innermost = index;
      ok = choose_lane(&open, events, index);
    }
  }
  if (looks_ahead)
    bind_to_next(events, thread, count);
  free(open.tops);
  return ok;
}
