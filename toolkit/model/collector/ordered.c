/* Reads a collector moment by moment, and completes each event. */
#include "toolkit/model/collector/ordered.h"

#include "toolkit/model/arrays.h"
#include "toolkit/model/collector/flows.h"
#include "toolkit/model/collector/nest.h"
#include "toolkit/model/statistics.h"

#include <stdlib.h>

typedef struct ordered {
  tml_importer importer;
  tml_collector collector;
  tml_error ending; /* What the last step returns. */
  tml_nest *nests;  /* By the place of a thread. Set by the first step. */
  size_t nest_count;
  tml_linker *counter; /* NULL, or it takes the flow steps, to count them. */
  tml_moment moment;
  size_t next; /* In the moment. */
  tml_arg_room room;
  tml_stack_copier stacks;
} ordered;

static tml_status start(ordered *self, bool wants_flows, tml_step_use use, tml_error *error) {
  tml_collector *collector = &self->collector;
  self->nests = calloc(collector->model.thread_count + 1, sizeof *self->nests);
  if (!self->nests)
    return tml_fail_no_memory(error);
  self->nest_count = collector->model.thread_count;
  if (!wants_flows)
    tml_sorter_free(&collector->steps);
  if (use != TML_STEP_COUNTED && tml_link_flows(collector, use, error) != TML_OK)
    return error->status;
  if (use == TML_STEP_COUNTED && collector->steps.count &&
      !(self->counter = tml_linker_new(collector, use)))
    return tml_fail_no_memory(error);
  return tml_moment_rewind(collector, error);
}

static bool complete(ordered *self, tml_moment_item *item) {
  const tml_collector *collector = &self->collector;
  tml_event *event = &item->stored.event;
  if (item->place != TML_NO_LINK) {
    event->pid = collector->model.threads[item->place].pid;
    event->tid = collector->model.threads[item->place].tid;
  } else if (!event->pid && event->tid) {
    uint32_t id = (uint32_t)tml_map_get(&collector->thread_of_tid, event->tid);
    event->pid = id ? tml_collector_thread(collector, id)->thread.pid : 0;
  }
  if (collector->stack_ids) {
    event->stack = collector->stack_ids[event->stack];
    event->end_stack = collector->stack_ids[event->end_stack];
  }
  return tml_stored_unpack_args(&item->stored, &self->room, 0) &&
         (event->kind != TML_EVENT_DURATION ||
          tml_nest_add(&self->nests[item->place], &item->stored));
}

/* NULL after the last event or a failure. `error` then says which. */
static tml_moment_item *next_item(ordered *self, tml_error *error) {
  tml_moment *moment = &self->moment;
  if (self->next == moment->count) {
    self->next = 0;
    if (tml_moment_read(moment, &self->collector, error) != TML_OK ||
        (self->counter && tml_linker_take(self->counter, moment, error) != TML_OK))
      return NULL;
    if (!moment->count) {
      self->importer.timeline.end = self->collector.model.timeline.end;
      *error = self->ending;
      return NULL;
    }
    self->importer.timeline.end = moment->time;
    tml_moment_sort_for_nesting(moment);
  }
  return moment->order[self->next++];
}

/* Empties the tallies, so that a step after the last gives nothing again. */
static tml_status emit_tallies(ordered *self, tml_consumer *consumer, tml_error *error) {
  const tml_collector *collector = &self->collector;
  for (uint32_t id = 1; id < tml_named_end(&collector->threads); id++) {
    tml_collected_thread *owner = tml_collector_thread(collector, id);
    for (size_t kind = 0; kind < TML_COUNT(owner->tallies); kind++) {
      if (!owner->tallies[kind])
        continue;
      const tml_model_thread *thread = &collector->model.threads[owner->place];
      tml_event tally = {
          (tml_event_kind)kind, TML_TALLY | TML_ONLY_DRAWN, collector->model.timeline.start,
          .pid = thread->pid,   .tid = thread->tid,         .weight = owner->tallies[kind]};
      owner->tallies[kind] = 0;
      if (tml_emit(consumer, &tally, error) != TML_OK)
        return error->status;
    }
  }
  return (*error = self->ending).status;
}

static tml_status step(tml_importer *importer, tml_consumer *consumer, tml_error *error) {
  ordered *self = (ordered *)importer;
  const tml_model *model = &self->collector.model;
  tml_status status = TML_OK;
  if (!self->nests) {
    status =
        start(self, tml_wants(consumer, TML_EVENT_FLOW),
              consumer->wants & TML_WANT_TOTALS ? TML_STEP_COUNTED : TML_STEP_BEFORE_PARENT, error);
    return status == TML_OK ? tml_model_emit_names(model, consumer, error) : status;
  }
  for (int i = 0; status == TML_OK && i < TML_EVENTS_PER_STEP; i++) {
    tml_moment_item *item = next_item(self, error);
    if (!item)
      return error->status == self->ending.status ? emit_tallies(self, consumer, error)
                                                  : error->status;
    tml_event *event = &item->stored.event;
    if (!tml_wants(consumer, event->kind) || (self->counter && event->kind == TML_EVENT_FLOW))
      continue;
    if (!complete(self, item) ||
        !tml_copy_stacks(&self->stacks, &model->symbols, consumer->symbols, event))
      return tml_fail_no_memory(error);
    status = consumer->take(consumer, event, error);
  }
  return status;
}

static void close_ordered(tml_importer *importer) {
  ordered *self = (ordered *)importer;
  for (size_t i = 0; i < self->nest_count; i++)
    tml_nest_free(&self->nests[i]);
  free(self->nests);
  tml_linker_free(self->counter);
  tml_collector_free(&self->collector);
  tml_moment_free(&self->moment);
  free(self->room.args);
  tml_stack_copier_free(&self->stacks);
  free(self);
}

tml_status tml_collector_finish(tml_collector *collector, tml_trace_kind kind, tml_status status,
                                tml_importer **importer, tml_error *error) {
  *importer = NULL;
  if (status != TML_OK && status != TML_TRUNCATED)
    return status;
  tml_error ending = status == TML_TRUNCATED ? *error : (tml_error){.status = TML_END};
  if (tml_collector_join(collector, error) != TML_OK)
    return error->status;
  ordered *self = tml_collector_list_threads(collector) ? malloc(sizeof *self) : NULL;
  if (!self)
    return tml_fail_no_memory(error);
  *self = (ordered){{kind, collector->model.timeline, .step = step, .close = close_ordered},
                    *collector,
                    .ending = ending};
  self->importer.timeline.end = self->importer.timeline.start;
  *collector = tml_collector_of(NULL, false);
  *importer = &self->importer;
  return TML_OK;
}

tml_status tml_collector_check(tml_importer *importer, tml_status status, tml_error *error) {
  ordered *self = (ordered *)importer;
  if (self && (status = tml_link_flows(&self->collector, TML_STEP_COUNTED, error)) == TML_OK) {
    *error = self->ending;
    status = error->status == TML_END ? TML_OK : error->status;
  }
  tml_importer_close(importer);
  return status;
}

tml_collector *tml_ordered_collector(tml_importer *importer) {
  ordered *self = (ordered *)importer;
  return importer->step == step && !self->nests ? &self->collector : NULL;
}

tml_status tml_ordered_visit(tml_importer *importer, tml_ordered_visitor *visit, void *context,
                             tml_error *error) {
  ordered *self = (ordered *)importer;
  tml_status status = start(self, true, TML_STEP_AT_ITS_TIME, error);
  while (status == TML_OK) {
    tml_moment_item *item = next_item(self, error);
    status = !item                  ? error->status
             : complete(self, item) ? visit(context, &item->stored, item->place, error)
                                    : tml_fail_no_memory(error);
  }
  return status == TML_END ? TML_OK : status;
}
