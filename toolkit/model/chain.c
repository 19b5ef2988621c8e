/* Joins flow steps into chains, by their category, name and id. */
#include "toolkit/model/draft.h"

typedef struct chains {
  tml_draft *draft;
  tml_strings keys;
  tml_map tails; /* From the id of a key to the last step of its open chain, plus 1. */
  tml_map ids;   /* Those that chains have. */
  uint64_t spare_id;
} chains;

static bool find_key(chains *self, uint32_t index, uint32_t *id) {
  const tml_model *model = &self->draft->model;
  const tml_model_event *step = &model->events[index];
  unsigned notes = self->draft->notes[index] & (TML_DRAFT_BY_ID | TML_DRAFT_LOCAL);
  uint64_t key[] = {notes, notes & TML_DRAFT_LOCAL ? model->threads[step->thread].pid : 0,
                    notes & TML_DRAFT_BY_ID ? 0 : (uint64_t)step->category << 32 | step->name,
                    step->id};
  return tml_strings_intern(&self->keys, tml_bytes_of(key, sizeof key), id) == TML_OK;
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

/* Links a step if the state of its key allows it, and then takes back its mark of being dropped. */
static bool try_step(chains *self, uint32_t index) {
  tml_model_event *events = self->draft->model.events, *step = &events[index];
  uint32_t key;
  if (!find_key(self, index, &key))
    return false;
  uint64_t tail = tml_map_get(&self->tails, key);
  if ((step->phase == TML_FLOW_START) == (tail != 0))
    return true;
  self->draft->notes[index] &= (uint8_t)~TML_DRAFT_DROPPED;
  if (tail)
    extend_chain(events, (uint32_t)tail - 1, index);
  else if (!start_chain(self, step))
    return false;
  if (step->phase != TML_FLOW_END)
    return tml_map_put(&self->tails, key, (uint64_t)index + 1) == TML_OK;
  tml_map_remove(&self->tails, key);
  return true;
}

/* A file's order says little of steps at the same time on different threads. So open chains go on
 * and end first, and then new ones start, go on and end. */
static bool link_moment(chains *self, const tml_ranked *steps, size_t count) {
  static const tml_flow_phase turns[] = {TML_FLOW_STEP, TML_FLOW_END, TML_FLOW_START, TML_FLOW_STEP,
                                         TML_FLOW_END};
  tml_draft *draft = self->draft;
  for (size_t i = 0; i < count; i++)
    draft->notes[steps[i].index] |= TML_DRAFT_DROPPED;
  for (size_t turn = 0; turn < TML_COUNT(turns); turn++)
    for (size_t i = 0; i < count; i++)
      if (draft->notes[steps[i].index] & TML_DRAFT_DROPPED &&
          draft->model.events[steps[i].index].phase == turns[turn] &&
          !try_step(self, steps[i].index))
        return false;
  for (size_t i = 0; i < count; i++)
    if (draft->notes[steps[i].index] & TML_DRAFT_DROPPED)
      tml_draft_drop(draft, steps[i].index,
                     draft->model.events[steps[i].index].phase == TML_FLOW_START
                         ? "starts of a flow that is already open, dropped"
                         : "flow steps with no start, dropped");
  return true;
}

/* This is the last use of `by_time`, so it may keep only the flow steps. */
bool tml_draft_chain(tml_draft *draft) {
  tml_ranked *steps = draft->by_time;
  size_t count = 0;
  for (size_t i = 0; i < draft->live_count; i++)
    if ((draft->notes[steps[i].index] & (TML_DRAFT_STEP | TML_DRAFT_DROPPED)) == TML_DRAFT_STEP)
      steps[count++] = steps[i];
  draft->live_count = count;

  chains self = {.draft = draft, .spare_id = UINT64_C(1) << 48};
  bool ok = true;
  for (size_t first = 0, end = 0; ok && first < count; first = end) {
    while (end < count && steps[end].rank == steps[first].rank)
      end++;
    ok = link_moment(&self, steps + first, end - first);
  }
  tml_strings_free(&self.keys);
  tml_map_free(&self.tails);
  tml_map_free(&self.ids);
  return ok;
}
