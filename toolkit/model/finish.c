/* Turns a builder into a model. The steps are told in builder.h. */
#include "toolkit/model/builder.h"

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

static bool nest_thread(tml_builder *builder, tml_ranked *thread, size_t count) {
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && thread[end].rank == thread[first].rank)
      end++;
    if (end - first > 1 && !order_moment(builder->model.events, thread + first, end - first))
      return false;
  }
  return tml_builder_nest(builder, thread, count);
}

/* Groups the events by thread, in `order`, and nests each thread. */
static bool nest_threads(tml_builder *builder, tml_ranked *order) {
  const tml_model *model = &builder->model;
  for (size_t i = 0; i < builder->live_count; i++)
    model->threads[builder->by_time[i].thread].events.count++;
  for (uint32_t i = 0, first = 0; i < model->thread_count; i++) {
    uint32_t count = model->threads[i].events.count;
    model->threads[i].events = (tml_run){first, 0};
    first += count;
  }
  for (size_t i = 0; i < builder->live_count; i++) {
    tml_run *run = &model->threads[builder->by_time[i].thread].events;
    order[run->first + run->count++] = builder->by_time[i];
  }
  for (size_t i = 0; i < model->thread_count; i++)
    if (!nest_thread(builder, order + model->threads[i].events.first,
                     model->threads[i].events.count))
      return false;
  return true;
}

static bool link_events(tml_builder *builder) {
  size_t count = builder->live_count, kept = 0;
  tml_ranked *order = calloc(count + 1, sizeof *order);
  bool ok = order && nest_threads(builder, order) && tml_builder_chain(builder);
  for (size_t i = 0; ok && i < count; i++)
    if (!(builder->notes[order[i].index] & TML_NOTE_DROPPED))
      order[kept++] = order[i];
  /* Freed early, to make room for the model's events. */
  free(builder->by_time);
  builder->by_time = NULL;
  tml_model from = {.events = builder->model.events, .event_count = builder->model.event_count};
  builder->model.events = NULL;
  ok = ok && tml_model_gather(&builder->model, &from, order, kept);
  free(from.events);
  free(order);
  return ok;
}

tml_status tml_builder_finish(tml_builder *builder, tml_model **model, tml_error *error) {
  bool ok = tml_builder_pair(builder) && tml_builder_join_pairs(builder) &&
            tml_builder_list_threads(builder) && link_events(builder) &&
            tml_model_order_scheduling(&builder->model);
  *model = ok ? malloc(sizeof **model) : NULL;
  if (!*model)
    return tml_fail_no_memory(error);
  **model = builder->model;
  builder->model = (tml_model){0};
  return TML_OK;
}
