/* A model as an importer. */
#include "toolkit/model/builder.h"

#include <stdlib.h>

/* Few enough that a merge can keep its inputs close in time. */
enum { EVENTS_PER_STEP = 16 };

typedef struct replay {
  tml_importer importer;
  const tml_model *model;
  tml_model *owned;  /* The same, or NULL. */
  tml_error ending;  /* What the last step returns. */
  tml_ranked *order; /* The events by time. Set by the first step. */
  size_t count, next, next_record;
  uint32_t *stacks; /* By the model's id: the consumer's, or 0 until it is needed. */
  tml_frame *frames;
  size_t frame_capacity;
} replay;

static bool move_string(tml_symbols *to, const tml_symbols *from, uint32_t *id) {
  return tml_strings_intern(&to->strings, tml_strings_get(&from->strings, *id), id) == TML_OK;
}

static bool move_stack(replay *self, tml_symbols *to, uint32_t *id) {
  const tml_symbols *from = &self->model->symbols;
  uint32_t *moved = &self->stacks[*id];
  if (*id && !*moved) {
    tml_stack stack = tml_stacks_get(&from->stacks, *id);
    if (!TML_RESERVE(self->frames, self->frame_capacity, stack.count))
      return false;
    for (size_t i = 0; i < stack.count; i++) {
      self->frames[i] = stack.frames[i];
      if (!move_string(to, from, &self->frames[i].function) ||
          !move_string(to, from, &self->frames[i].file))
        return false;
    }
    if (tml_stacks_intern(&to->stacks, (tml_stack){self->frames, stack.count}, moved) != TML_OK)
      return false;
  }
  *id = *moved;
  return true;
}

static tml_status emit_event(replay *self, uint32_t index, tml_consumer *consumer,
                             tml_error *error) {
  if (!tml_wants(consumer, self->model->events[index].kind))
    return TML_OK;
  tml_event event = tml_model_event_at(self->model, index);
  if (!move_stack(self, consumer->symbols, &event.stack) ||
      !move_stack(self, consumer->symbols, &event.end_stack))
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

static tml_status emit_names(const tml_model *model, tml_consumer *consumer, tml_error *error) {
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
  self->stacks = calloc((size_t)model->symbols.stacks.frames.count + 1, sizeof *self->stacks);
  self->order = calloc(model->event_count + 1, sizeof *self->order);
  if (!self->stacks || !self->order)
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
  *error = self->ending;
  return error->status;
}

static tml_status step_replay(tml_importer *importer, tml_consumer *consumer, tml_error *error) {
  replay *self = (replay *)importer;
  if (!self->order)
    return plan_order(self) ? emit_names(self->model, consumer, error) : tml_fail_no_memory(error);
  tml_status status = TML_OK;
  for (int i = 0; status == TML_OK && i < EVENTS_PER_STEP; i++)
    status = emit_next(self, consumer, error);
  return status;
}

static void close_replay(tml_importer *importer) {
  replay *self = (replay *)importer;
  tml_model_free(self->owned);
  free(self->order);
  free(self->stacks);
  free(self->frames);
  free(self);
}

static replay *new_replay(const tml_model *model, tml_trace_kind kind) {
  replay *self = malloc(sizeof *self);
  if (self) {
    *self =
        (replay){.importer = {kind, model->timeline, .step = step_replay, .close = close_replay},
                 .model = model,
                 .ending.status = TML_END};
    self->importer.timeline.end = model->timeline.start;
  }
  return self;
}

/* It passes for JSON, for which neither a merge nor a summary has special rules. */
tml_status tml_model_replay_open(const tml_model *model, tml_importer **importer,
                                 tml_error *error) {
  *importer = (tml_importer *)new_replay(model, TML_TRACE_JSON);
  return *importer ? TML_OK : tml_fail_no_memory(error);
}

tml_status tml_builder_replay(tml_builder *builder, tml_trace_kind kind, tml_status status,
                              tml_importer **importer, tml_error *error) {
  *importer = NULL;
  tml_model *model;
  if (status != TML_OK && status != TML_TRUNCATED)
    return status;
  if (tml_builder_finish(builder, &model, error) != TML_OK)
    return error->status;
  replay *self = new_replay(model, kind);
  if (!self) {
    tml_model_free(model);
    return tml_fail_no_memory(error);
  }
  self->owned = model;
  if (status == TML_TRUNCATED)
    self->ending = *error;
  *importer = &self->importer;
  return TML_OK;
}

static tml_status ending_of(const replay *self, tml_error *error) {
  *error = self->ending;
  return error->status == TML_END ? TML_OK : error->status;
}

tml_status tml_replay_close(tml_importer *importer, tml_status status, tml_error *error) {
  if (importer)
    status = ending_of((replay *)importer, error);
  tml_importer_close(importer);
  return status;
}

tml_status tml_model_load(tml_importer *importer, tml_losses *losses, tml_model **model,
                          tml_error *error) {
  *model = NULL;
  /* An importer that has built a model already hands that over. */
  replay *self = importer->step == step_replay ? (replay *)importer : NULL;
  if (self && self->owned) {
    *model = self->owned;
    self->owned = NULL;
    return ending_of(self, error);
  }
  tml_consumer *builder;
  tml_status status = tml_model_builder_open(losses, model, &builder, error);
  if (status == TML_OK)
    status = tml_stream_run(importer, builder, TML_EARLIEST, TML_LATEST, error);
  tml_consumer_close(builder);
  return status;
}
