/* A model as an importer. */
#include "toolkit/model/arrays.h"

#include <stdlib.h>

typedef struct replay {
  tml_importer importer;
  const tml_model *model;
  tml_ranked *order; /* The events by time. Set by the first step. */
  size_t count, next, next_record;
  tml_stack_copier stacks;
} replay;

static bool copy_string(tml_symbols *to, const tml_symbols *from, uint32_t *id) {
  return tml_strings_intern(&to->strings, tml_strings_get(&from->strings, *id), id) == TML_OK;
}

static bool copy_stack(tml_stack_copier *self, const tml_symbols *from, tml_symbols *to,
                       uint32_t *id) {
  if (!self->copies)
    self->copies = calloc((size_t)from->stacks.frames.count + 1, sizeof *self->copies);
  if (!self->copies)
    return false;
  uint32_t *copy = &self->copies[*id];
  if (!*copy) {
    tml_stack stack = tml_stacks_get(&from->stacks, *id);
    if (!TML_RESERVE(self->frames, self->frame_capacity, stack.count))
      return false;
    for (size_t i = 0; i < stack.count; i++) {
      self->frames[i] = stack.frames[i];
      if (!copy_string(to, from, &self->frames[i].function) ||
          !copy_string(to, from, &self->frames[i].file))
        return false;
    }
    if (tml_stacks_intern(&to->stacks, (tml_stack){self->frames, stack.count}, copy) != TML_OK)
      return false;
  }
  *id = *copy;
  return true;
}

bool tml_copy_stacks(tml_stack_copier *copier, const tml_symbols *from, tml_symbols *to,
                     tml_event *event) {
  return (!event->stack || copy_stack(copier, from, to, &event->stack)) &&
         (!event->end_stack || copy_stack(copier, from, to, &event->end_stack));
}

void tml_stack_copier_free(tml_stack_copier *copier) {
  free(copier->copies);
  free(copier->frames);
}

static tml_status emit_event(replay *self, uint32_t index, tml_consumer *consumer,
                             tml_error *error) {
  if (!tml_wants(consumer, self->model->events[index].kind))
    return TML_OK;
  tml_event event = tml_model_event_at(self->model, index);
  if (!tml_copy_stacks(&self->stacks, &self->model->symbols, consumer->symbols, &event))
    return tml_fail_no_memory(error);
  return consumer->take(consumer, &event, error);
}

static tml_status emit_with_flows(replay *self, uint32_t index, tml_consumer *consumer,
                                  tml_error *error) {
  const tml_model_event *events = self->model->events;
  tml_status status = TML_OK;
  if (events[index].kind == TML_EVENT_DURATION)
    for (uint32_t step = events[index].as.duration.first_flow;
         status == TML_OK && step != TML_NO_LINK; step = events[step].next_sibling)
      status = emit_event(self, step, consumer, error);
  return status == TML_OK ? emit_event(self, index, consumer, error) : status;
}

static tml_status emit_scheduling(const tml_model *model, size_t index, tml_consumer *consumer,
                                  tml_error *error) {
  const tml_model_scheduling *record = &model->scheduling[index];
  tml_event event = {.kind = record->kind,
                     .start = record->start,
                     .pid = record->pid,
                     .tid = record->tid,
                     .args = record->args.count ? &model->args[record->args.first] : NULL,
                     .arg_count = record->args.count,
                     .cpu = record->cpu,
                     .scheduling = record->details};
  return tml_emit(consumer, &event, error);
}

static tml_status emit_title(const tml_model *model, tml_event event, tml_model_title title,
                             tml_consumer *consumer, tml_error *error) {
  if (!title.name && !title.has_place)
    return TML_OK;
  event.start = model->timeline.start;
  event.name = tml_strings_get(&model->symbols.strings, title.name);
  event.flags = title.has_place ? TML_HAS_ID : 0;
  event.id = (uint64_t)title.place;
  return tml_emit(consumer, &event, error);
}

tml_status tml_model_emit_names(const tml_model *model, tml_consumer *consumer, tml_error *error) {
  tml_status status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < model->process_count; i++) {
    tml_event event = {.kind = TML_EVENT_PROCESS_NAME, .pid = model->processes[i].pid};
    status = emit_title(model, event, model->processes[i].title, consumer, error);
  }
  for (size_t i = 0; status == TML_OK && i < model->thread_count; i++) {
    const tml_model_thread *thread = &model->threads[i];
    tml_event event = {.kind = TML_EVENT_THREAD_NAME, .pid = thread->pid, .tid = thread->tid};
    status = emit_title(model, event, thread->title, consumer, error);
  }
  return status;
}

/* A flow step that has a duration is emitted just before that, so it is not in the order. */
static bool plan_order(replay *self) {
  const tml_model *model = self->model;
  self->order = calloc(model->event_count + 1, sizeof *self->order);
  if (!self->order)
    return false;
  for (uint32_t i = 0; i < model->event_count; i++)
    if (model->events[i].kind != TML_EVENT_FLOW || model->events[i].parent == TML_NO_LINK)
      self->order[self->count++] = (tml_ranked){model->events[i].start, .index = i};

  return tml_sort_ranked(self->order, self->count);
}

static tml_status emit_next(replay *self, tml_consumer *consumer, tml_error *error) {
  const tml_model *model = self->model;
  int64_t *now = &self->importer.timeline.end;
  bool has_event = self->next < self->count;
  if (self->next_record < model->scheduling_count &&
      (!has_event || model->scheduling[self->next_record].start < self->order[self->next].rank)) {
    *now = model->scheduling[self->next_record].start;
    return emit_scheduling(model, self->next_record++, consumer, error);
  }
  if (has_event) {
    *now = self->order[self->next].rank;
    return emit_with_flows(self, self->order[self->next++].index, consumer, error);
  }
  *now = model->timeline.end;
  return TML_END;
}

static tml_status step_replay(tml_importer *importer, tml_consumer *consumer, tml_error *error) {
  replay *self = (replay *)importer;
  if (!self->order)
    return plan_order(self) ? tml_model_emit_names(self->model, consumer, error)
                            : tml_fail_no_memory(error);
  tml_status status = TML_OK;
  for (int i = 0; status == TML_OK && i < TML_EVENTS_PER_STEP; i++)
    status = emit_next(self, consumer, error);
  return status;
}

static void close_replay(tml_importer *importer) {
  replay *self = (replay *)importer;
  free(self->order);
  tml_stack_copier_free(&self->stacks);
  free(self);
}

/* It passes for JSON, for which neither a merge nor a summary has special rules. */
tml_status tml_model_replay_open(const tml_model *model, tml_importer **importer,
                                 tml_error *error) {
  replay *self = malloc(sizeof *self);
  *importer = (tml_importer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  *self = (replay){{TML_TRACE_JSON, model->timeline, .step = step_replay, .close = close_replay},
                   .model = model};
  self->importer.timeline.end = model->timeline.start;
  return TML_OK;
}
