/* Joins flow steps into chains, by their category, name and id. */
#include "toolkit/model/builder.h"

typedef struct chains {
  tml_builder *builder;
  tml_named tails; /* By key: the last step of its open chain, plus 1. */
  tml_map ids;     /* The ids that are taken. */
  uint64_t spare_id;
} chains;

static uint32_t *find_tail(chains *self, uint32_t index) {
  const tml_model *model = &self->builder->model;
  const tml_model_event *step = &model->events[index];
  unsigned notes = self->builder->notes[index] & (TML_NOTE_BY_ID | TML_NOTE_LOCAL);
  uint64_t key[] = {notes, notes & TML_NOTE_LOCAL ? model->threads[step->thread].pid : 0,
                    notes & TML_NOTE_BY_ID ? 0 : (uint64_t)step->category << 32 | step->name,
                    step->id};
  return tml_named_obtain(&self->tails, tml_bytes_of(key, sizeof key), NULL);
}

/* A chain keeps the id that the trace gave it, unless an earlier chain has that. */
static bool start_chain(chains *self, tml_model_event *step) {
  while (tml_map_get(&self->ids, step->id))
    step->id = self->spare_id++;
  return tml_map_put(&self->ids, step->id, 1) == TML_OK;
}

/* All steps of a chain take its id and its names, so that any format can match them again. */
static void extend_chain(tml_model_event *events, uint32_t tail, uint32_t index) {
  events[tail].as.flow.next = index;
  events[index].as.flow.previous = tail;
  events[index].id = events[tail].id;
  events[index].category = events[tail].category;
  events[index].name = events[tail].name;
}

/* Links a start if its key has no open chain, and any other step if it has. A linked step is no
 * longer marked as dropped. */
static bool try_step(chains *self, uint32_t index) {
  tml_model_event *events = self->builder->model.events, *step = &events[index];
  uint32_t *tail = find_tail(self, index);
  if (!tail)
    return false;
  if ((step->phase == TML_FLOW_START) == (*tail != 0))
    return true;
  self->builder->notes[index] &= (uint8_t)~TML_NOTE_DROPPED;
  if (*tail)
    extend_chain(events, *tail - 1, index);
  else if (!start_chain(self, step))
    return false;
  *tail = step->phase == TML_FLOW_END ? 0 : index + 1;
  return true;
}

/* A file's order says little of steps at the same time on different threads. So open chains go on
 * and end first, and then new ones start, go on and end. */
static bool link_moment(chains *self, const tml_ranked *steps, size_t count) {
  static const tml_flow_phase passes[] = {TML_FLOW_STEP, TML_FLOW_END, TML_FLOW_START,
                                          TML_FLOW_STEP, TML_FLOW_END};
  tml_builder *builder = self->builder;
  for (size_t i = 0; i < count; i++)
    builder->notes[steps[i].index] |= TML_NOTE_DROPPED;
  for (size_t pass = 0; pass < TML_COUNT(passes); pass++)
    for (size_t i = 0; i < count; i++)
      if (builder->notes[steps[i].index] & TML_NOTE_DROPPED &&
          builder->model.events[steps[i].index].phase == passes[pass] &&
          !try_step(self, steps[i].index))
        return false;
  for (size_t i = 0; i < count; i++)
    if (builder->notes[steps[i].index] & TML_NOTE_DROPPED)
      tml_builder_drop(builder, steps[i].index,
                       builder->model.events[steps[i].index].phase == TML_FLOW_START
                           ? "starts of a flow that is already open, dropped"
                           : "flow steps with no start, dropped");
  return true;
}

/* This is the last use of `by_time`, so it may keep only the flow steps. */
bool tml_builder_chain(tml_builder *builder) {
  tml_ranked *steps = builder->by_time;
  size_t count = 0;
  for (size_t i = 0; i < builder->live_count; i++)
    if ((builder->notes[steps[i].index] & (TML_NOTE_STEP | TML_NOTE_DROPPED)) == TML_NOTE_STEP)
      steps[count++] = steps[i];
  builder->live_count = count;

  chains self = {builder, TML_NAMED(uint32_t), .spare_id = UINT64_C(1) << 48};
  bool ok = true;
  for (size_t first = 0, end = 0; ok && first < count; first = end) {
    while (end < count && steps[end].rank == steps[first].rank)
      end++;
    ok = link_moment(&self, steps + first, end - first);
  }
  tml_named_free(&self.tails);
  tml_map_free(&self.ids);
  return ok;
}
