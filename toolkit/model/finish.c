/* Turns a draft into a model. The steps are told in draft.h. */
#include "toolkit/model/draft.h"

#include <stdlib.h>

/* Orders events that start together: durations, and then the rest, each with the longest first. */
static bool order_moment(const tml_model_event *events, tml_ranked *moment, size_t count) {
  int64_t start = moment->rank;
  for (size_t i = 0; i < count; i++) {
    const tml_model_event *event = &events[moment[i].index];
    moment[i].rank = (event->kind == TML_EVENT_DURATION ? -1 : INT64_MAX) - event->duration;
  }
  bool ok = tml_sort_ranked(moment, count);
  for (size_t i = 0; i < count; i++)
    moment[i].rank = start;
  return ok;
}

static bool nest_thread(tml_draft *draft, tml_ranked *thread, size_t count) {
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && thread[end].rank == thread[first].rank)
      end++;
    if (end - first > 1 && !order_moment(draft->model.events, thread + first, end - first))
      return false;
  }
  return tml_draft_nest(draft, thread, count);
}

/* Deals the events out to their threads, in `order`, and nests each thread. */
static bool nest_threads(tml_draft *draft, tml_ranked *order) {
  const tml_model *model = &draft->model;
  for (size_t i = 0; i < draft->live_count; i++)
    model->threads[draft->by_time[i].thread].events.count++;
  for (uint32_t i = 0, first = 0; i < model->thread_count; i++) {
    uint32_t count = model->threads[i].events.count;
    model->threads[i].events = (tml_run){first, 0};
    first += count;
  }
  for (size_t i = 0; i < draft->live_count; i++) {
    tml_run *run = &model->threads[draft->by_time[i].thread].events;
    order[run->first + run->count++] = draft->by_time[i];
  }
  for (size_t i = 0; i < model->thread_count; i++)
    if (!nest_thread(draft, order + model->threads[i].events.first, model->threads[i].events.count))
      return false;
  return true;
}

static bool link_events(tml_draft *draft) {
  size_t count = draft->live_count, kept = 0;
  tml_ranked *order = calloc(count + 1, sizeof *order);
  bool ok = order && nest_threads(draft, order) && tml_draft_chain(draft);
  for (size_t i = 0; ok && i < count; i++)
    if (!(draft->notes[order[i].index] & TML_DRAFT_DROPPED))
      order[kept++] = order[i];
  /* The model's events can have this memory. */
  free(draft->by_time);
  draft->by_time = NULL;
  tml_model from = {.events = draft->model.events, .event_count = draft->model.event_count};
  draft->model.events = NULL;
  ok = ok && tml_model_gather(&draft->model, &from, order, kept);
  free(from.events);
  free(order);
  return ok;
}

tml_status tml_draft_finish(tml_draft *draft, tml_model **model, tml_error *error) {
  bool ok = tml_draft_pair(draft) && tml_draft_join_pairs(draft) && tml_draft_list_threads(draft) &&
            link_events(draft) && tml_model_order_scheduling(&draft->model);
  *model = ok ? malloc(sizeof **model) : NULL;
  if (!*model)
    return tml_fail_no_memory(error);
  **model = draft->model;
  draft->model = (tml_model){0};
  return TML_OK;
}
