/* Plans a cut. */
#include "toolkit/model/cut.h"

#include "toolkit/model/times.h"

bool tml_cut_moves(tml_cut cut, const tml_draft *draft, uint32_t index) {
  const tml_model_event *events = draft->model.events;
  uint32_t partner = draft->partners[index];
  if (draft->notes[index] & TML_DRAFT_BEGIN)
    return events[index].start < cut.start &&
           (partner == TML_NO_LINK || events[partner].start >= cut.start);
  return draft->notes[index] & TML_DRAFT_END && events[index].start > cut.end &&
         partner != TML_NO_LINK && events[partner].start <= cut.end;
}

void tml_cut_clip(tml_cut cut, tml_event *event) {
  int64_t end = tml_time_within(event->start + event->duration, cut.start, cut.end);
  event->start = tml_time_within(event->start, cut.start, cut.end);
  event->duration = end - event->start;
}

static uint64_t count_clipped(tml_cut cut, const tml_draft *draft) {
  const tml_model_event *events = draft->model.events;
  uint64_t count = 0;
  for (uint32_t i = 0; i < draft->model.event_count; i++) {
    bool is_paired = draft->notes[i] & TML_DRAFT_BEGIN && draft->partners[i] != TML_NO_LINK;
    int64_t start = events[i].start;
    count += tml_cut_crosses(
        cut, start, is_paired ? events[draft->partners[i]].start - start : events[i].duration);
  }
  return count;
}

static bool holds_any(tml_cut cut, const tml_model *model) {
  for (size_t i = 0; i < model->event_count; i++)
    if (tml_cut_holds(cut, model->events[i].start, 0))
      return true;
  for (size_t i = 0; i < model->scheduling_count; i++)
    if (tml_cut_holds(cut, model->scheduling[i].start, 0))
      return true;
  return false;
}

tml_status tml_cut_plan(tml_draft *draft, int64_t from, int64_t until, tml_losses *losses,
                        tml_cut *cut, tml_error *error) {
  if (!tml_draft_pair(draft))
    return tml_fail_no_memory(error);
  const tml_timeline *timeline = &draft->model.timeline;
  *cut = (tml_cut){tml_bound_at(timeline->start, from), tml_bound_at(timeline->start, until)};
  uint64_t clipped = cut->start <= cut->end ? count_clipped(*cut, draft) : 0;
  tml_losses_add(losses, "spans clipped to the window", clipped);
  if (clipped || holds_any(*cut, &draft->model))
    return TML_OK;
  return tml_fail_empty_window(timeline, error);
}
