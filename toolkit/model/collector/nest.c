/* A stack of parents, and one of ends for each lane. */
#include "toolkit/model/collector/nest.h"

#include <stdlib.h>

/* How many lanes a duration tries before it opens another, which keeps the time linear. */
enum { LANES_TO_TRY = 64 };

typedef struct tml_lane {
  int64_t *ends;
  size_t depth, capacity;
} lane;

/* Spans that only touch are siblings, unless the file has the inner one before the outer's end. */
static bool contains(const tml_open_duration *outer, const tml_stored *inner) {
  const tml_event *event = &inner->event;
  if (outer->end != event->start || event->duration)
    return outer->end >= event->start + event->duration;
  return event->kind == TML_EVENT_FLOW || outer->end_ordinal > inner->ordinal;
}

/* A duration that does not contain this event is never needed again: any later event that it
 * contains is within this one too. */
const tml_open_duration *tml_nest_find_parent(tml_nest *nest, const tml_stored *stored) {
  while (nest->depth && !contains(&nest->open[nest->depth - 1], stored))
    nest->depth--;
  return nest->depth ? &nest->open[nest->depth - 1] : NULL;
}

static bool fits(lane *tried, const tml_event *event) {
  while (tried->depth && tried->ends[tried->depth - 1] <= event->start)
    tried->depth--;
  return !tried->depth || tried->ends[tried->depth - 1] >= event->start + event->duration;
}

/* `lane_count` if the event needs a new lane. */
static size_t choose_lane(tml_nest *nest, size_t inherited, const tml_event *event) {
  if (!nest->lane_count || fits(&nest->lanes[inherited], event))
    return inherited;
  if (fits(&nest->lanes[0], event))
    return 0;
  for (size_t tries = 1; tries < nest->lane_count && tries <= LANES_TO_TRY; tries++) {
    nest->last_lane = nest->last_lane % (nest->lane_count - 1) + 1;
    if (fits(&nest->lanes[nest->last_lane], event))
      return nest->last_lane;
  }
  return nest->lane_count;
}

bool tml_nest_add(tml_nest *nest, tml_stored *duration) {
  tml_event *event = &duration->event;
  const tml_open_duration *parent = tml_nest_find_parent(nest, duration);
  size_t index = choose_lane(nest, parent ? parent->lane : 0, event);
  duration->parent = parent ? parent->ordinal : 0;
  event->lane = (uint32_t)index;
  if (!TML_RESERVE(nest->open, nest->capacity, nest->depth + 1) ||
      !TML_RESERVE(nest->lanes, nest->lane_capacity, index + 1))
    return false;
  lane *chosen = &nest->lanes[index];
  if (index == nest->lane_count)
    nest->lanes[nest->lane_count++] = (lane){0};
  if (!TML_RESERVE(chosen->ends, chosen->capacity, chosen->depth + 1))
    return false;
  int64_t end = chosen->ends[chosen->depth++] = event->start + event->duration;
  nest->open[nest->depth++] =
      (tml_open_duration){event->start, end, duration->ordinal, duration->end_ordinal, event->lane};
  return true;
}

void tml_nest_free(tml_nest *nest) {
  for (size_t i = 0; i < nest->lane_count; i++)
    free(nest->lanes[i].ends);
  free(nest->lanes);
  free(nest->open);
}
