/* Builds a model. A collector orders and links the events, and this file puts them in arrays. */
#include "toolkit/model/arrays.h"
#include "toolkit/model/collector/ordered.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct loader {
  tml_model *model; /* Its events come by time, and are linked by ordinal. */
  size_t event_capacity, scheduling_capacity, arg_capacity;
  uint32_t *index_of; /* By ordinal. */
  size_t index_capacity;
} loader;

static bool add_scheduling(loader *self, const tml_event *event) {
  tml_model *model = self->model;
  if (!TML_RESERVE(model->scheduling, self->scheduling_capacity, model->scheduling_count + 1))
    return false;
  tml_model_scheduling *record = &model->scheduling[model->scheduling_count++];
  *record = (tml_model_scheduling){event->start,      event->pid,  event->tid,
                                   event->scheduling, event->kind, .cpu = event->cpu};
  return tml_model_copy_args(model, &self->arg_capacity, event->args, event->arg_count,
                             &record->args);
}

static bool add_event(loader *self, const tml_stored *stored, uint32_t place) {
  const tml_event *event = &stored->event;
  tml_model *model = self->model;
  if (!TML_RESERVE(model->events, self->event_capacity, model->event_count + 1) ||
      !TML_RESERVE(self->index_of, self->index_capacity, stored->ordinal + 1))
    return false;
  self->index_of[stored->ordinal] = (uint32_t)model->event_count;
  tml_model_event *copy = &model->events[model->event_count++];
  *copy = (tml_model_event){.start = event->start,
                            .duration = event->duration,
                            .id = event->kind == TML_EVENT_SAMPLE ? event->weight : event->id,
                            .thread = place,
                            .stack = event->stack,
                            .end_stack = event->end_stack,
                            .kind = (uint8_t)event->kind,
                            .flags = (uint8_t)event->flags,
                            .scope = (uint8_t)event->scope,
                            .phase = (uint8_t)event->phase,
                            .parent = (uint32_t)stored->parent,
                            .as.flow = {TML_NO_LINK, TML_NO_LINK}};
  if (event->kind == TML_EVENT_DURATION)
    copy->as.duration.lane = event->lane;
  else if (event->kind == TML_EVENT_FLOW)
    copy->as.flow.previous = (uint32_t)stored->previous;
  else if (event->kind == TML_EVENT_SAMPLE)
    copy->as.sample.cpu = event->cpu;
  return tml_strings_intern(&model->symbols.strings, event->category, &copy->category) == TML_OK &&
         tml_strings_intern(&model->symbols.strings, event->name, &copy->name) == TML_OK &&
         tml_model_copy_args(model, &self->arg_capacity, event->args, event->arg_count,
                             &copy->args);
}

static tml_status add(void *context, const tml_stored *stored, uint32_t place, tml_error *error) {
  loader *self = context;
  if (stored->ordinal > TML_MODEL_MAX_ITEMS ||
      self->model->arg_count + stored->event.arg_count >= TML_MODEL_MAX_ITEMS)
    return tml_fail(error, TML_INVALID, 0, "a model holds at most %" PRIu32 " events or arguments",
                    TML_MODEL_MAX_ITEMS);
  bool is_added = tml_is_scheduling(stored->event.kind) ? add_scheduling(self, &stored->event)
                                                        : add_event(self, stored, place);
  return is_added ? TML_OK : tml_fail_no_memory(error);
}

static void link_by_index(const loader *self, uint32_t index) {
  tml_model_event *events = self->model->events, *event = &events[index];
  event->parent = event->parent ? self->index_of[event->parent] : TML_NO_LINK;
  if (event->kind != TML_EVENT_FLOW)
    return;
  uint32_t *previous = &event->as.flow.previous;
  *previous = *previous ? self->index_of[*previous] : TML_NO_LINK;
  if (*previous != TML_NO_LINK)
    events[*previous].as.flow.next = index;
}

static bool group_by_thread(const loader *self) {
  tml_model *model = self->model;
  tml_ranked *order = calloc(model->event_count + 1, sizeof *order);
  if (!order)
    return false;
  for (uint32_t i = 0; i < model->event_count; i++) {
    link_by_index(self, i);
    order[i] = (tml_ranked){model->events[i].thread, .index = i};
  }
  tml_model by_time = {.events = model->events, .event_count = model->event_count};
  model->events = NULL;
  bool ok = tml_sort_ranked(order, by_time.event_count) &&
            tml_model_gather(model, &by_time, order, by_time.event_count);
  free(by_time.events);
  free(order);
  return ok;
}

/* Completes the collector's own model, and takes it. */
static tml_status load_collected(tml_importer *importer, tml_model **model, tml_error *error) {
  loader self = {.model = &tml_ordered_collector(importer)->model};
  tml_status status = tml_ordered_visit(importer, add, &self, error);
  if (status == TML_OK || status == TML_TRUNCATED) {
    *model =
        group_by_thread(&self) && tml_model_link_cpus(self.model) ? malloc(sizeof **model) : NULL;
    status = *model ? status : tml_fail_no_memory(error);
  }
  free(self.index_of);
  if (*model) {
    **model = *self.model;
    *self.model = (tml_model){0};
  }
  return status;
}

typedef struct builder {
  tml_consumer consumer;
  tml_collector collector;
  tml_model **model;
} builder;

static tml_status take_event(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  return tml_collector_add(&((builder *)consumer)->collector, event, TML_NOTE_BY_ID, error);
}

static tml_status finish_model(tml_consumer *consumer, const tml_timeline *timeline,
                               tml_error *error) {
  builder *self = (builder *)consumer;
  tml_importer *importer;
  self->collector.model.timeline = *timeline;
  tml_status status =
      tml_collector_finish(&self->collector, TML_TRACE_JSON, TML_OK, &importer, error);
  if (status == TML_OK)
    status = load_collected(importer, self->model, error);
  tml_importer_close(importer);
  return status;
}

static void close_builder(tml_consumer *consumer) {
  tml_collector_free(&((builder *)consumer)->collector);
  free(consumer);
}

tml_status tml_model_builder_open(tml_losses *losses, tml_model **model, tml_consumer **consumer,
                                  tml_error *error) {
  builder *self = malloc(sizeof *self);
  *model = NULL;
  *consumer = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  *self = (builder){
      {TML_WANT_TIMELINE, &self->collector.model.symbols, take_event, finish_model, close_builder},
      tml_collector_of(losses, false),
      model};
  return TML_OK;
}

tml_status tml_model_load(tml_importer *importer, tml_losses *losses, tml_model **model,
                          tml_error *error) {
  *model = NULL;
  if (tml_ordered_collector(importer))
    return load_collected(importer, model, error);
  tml_consumer *consumer;
  tml_status status = tml_model_builder_open(losses, model, &consumer, error);
  if (status == TML_OK)
    status = tml_stream_run(importer, consumer, TML_EARLIEST, TML_LATEST, error);
  tml_consumer_close(consumer);
  return status;
}
