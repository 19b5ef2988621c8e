/* Adds events to a builder. */
#include "toolkit/model/builder.h"

#include "toolkit/model/cut_filter.h"

#include <inttypes.h>
#include <stdlib.h>

tml_builder tml_builder_of(tml_losses *losses, bool keep_open) {
  return (tml_builder){losses, .keep_open = keep_open, .processes = TML_KEYED(tml_model_process),
                       .threads = TML_NAMED(tml_builder_thread)};
}

static bool keep_text(tml_strings *strings, tml_bytes *text) {
  uint32_t id;
  if (tml_strings_intern(strings, *text, &id) != TML_OK)
    return false;
  *text = tml_strings_get(strings, id);
  return true;
}

bool tml_builder_copy_args(tml_builder *builder, const tml_arg *args, size_t count,
                           tml_run *copies) {
  tml_model *model = &builder->model;
  *copies = (tml_run){(uint32_t)model->arg_count, (uint32_t)count};
  if (!TML_RESERVE(model->args, builder->arg_capacity, model->arg_count + count))
    return false;
  for (size_t i = 0; i < count; i++) {
    tml_arg *copy = &model->args[model->arg_count++];
    *copy = args[i];
    if (!keep_text(&model->symbols.strings, &copy->name) ||
        (copy->type >= TML_ARG_STRING && !keep_text(&model->symbols.strings, &copy->as.text)))
      return false;
  }
  return true;
}

static bool add_scheduling(tml_builder *builder, const tml_event *event) {
  tml_model *model = &builder->model;
  if (!TML_RESERVE(model->scheduling, builder->scheduling_capacity, model->scheduling_count + 1))
    return false;
  tml_model_scheduling *record = &model->scheduling[model->scheduling_count++];
  *record = (tml_model_scheduling){.start = event->start,
                                   .pid = event->pid,
                                   .tid = event->tid,
                                   .details = event->scheduling,
                                   .kind = event->kind,
                                   .cpu = event->cpu};
  return tml_builder_copy_args(builder, event->args, event->arg_count, &record->args);
}

static bool store_event(tml_builder *builder, const tml_event *event, unsigned notes,
                        uint32_t thread) {
  tml_model *model = &builder->model;
  size_t index = model->event_count;
  if (!TML_RESERVE(model->events, builder->event_capacity, index + 1) ||
      !TML_RESERVE(builder->notes, builder->note_capacity, index + 1))
    return false;
  builder->notes[model->event_count++] =
      (uint8_t)(notes | (event->kind == TML_EVENT_FLOW ? TML_NOTE_STEP : 0));
  tml_model_event *copy = &model->events[index];
  *copy = (tml_model_event){.start = event->start,
                            .duration = event->duration,
                            .id = event->id,
                            .thread = thread,
                            .stack = event->stack,
                            .end_stack = event->end_stack,
                            .kind = (uint8_t)event->kind,
                            .flags = (uint8_t)event->flags,
                            .scope = (uint8_t)event->scope,
                            .phase = (uint8_t)event->phase,
                            .parent = notes & TML_NOTE_BOUND ? (uint32_t)index - 1 : TML_NO_LINK,
                            .as.flow = {TML_NO_LINK, TML_NO_LINK}};
  if (event->kind == TML_EVENT_SAMPLE) {
    copy->id = event->weight;
    copy->as.sample.cpu = event->cpu;
  }
  tml_strings *strings = &model->symbols.strings;
  /* Neighbours mostly share their category, and a comparison is cheaper than a look-up. */
  copy->category = index ? copy[-1].category : 0;
  return (tml_bytes_equal(event->category, tml_strings_get(strings, copy->category)) ||
          tml_strings_intern(strings, event->category, &copy->category) == TML_OK) &&
         tml_strings_intern(strings, event->name, &copy->name) == TML_OK &&
         tml_builder_copy_args(builder, event->args, event->arg_count, &copy->args);
}

static bool add_event(tml_builder *builder, const tml_event *event, unsigned notes) {
  bool is_bare = notes & TML_NOTE_END && event->kind == TML_EVENT_DURATION && !event->arg_count &&
                 !event->stack && !builder->keep_open;
  uint32_t index = (uint32_t)builder->model.event_count + (is_bare ? TML_BARE_END : 0), thread;
  if (!tml_builder_find_thread(builder, event, notes, &thread) ||
      !TML_RESERVE(builder->by_time, builder->live_capacity, builder->live_count + 1))
    return false;
  builder->by_time[builder->live_count++] = (tml_ranked){event->start, index, thread};
  return is_bare || store_event(builder, event, notes, thread);
}

/* False if the trace would be so long that a difference of two times might not fit. */
static bool extend_timeline(tml_builder *builder, const tml_event *event) {
  tml_timeline *timeline = &builder->model.timeline;
  int64_t end = event->start + event->duration, length;
  if (!builder->has_times || event->start < timeline->start)
    timeline->start = event->start;
  if (!builder->has_times || end > timeline->end)
    timeline->end = end;
  builder->has_times = true;
  return !__builtin_sub_overflow(timeline->end, timeline->start, &length);
}

tml_status tml_builder_add(tml_builder *builder, const tml_event *event, unsigned notes,
                           tml_error *error) {
  const tml_model *model = &builder->model;
  if (builder->live_count + model->scheduling_count >= TML_MODEL_MAX_ITEMS ||
      model->arg_count + event->arg_count >= TML_MODEL_MAX_ITEMS)
    return tml_fail(error, TML_INVALID, 0, "a model holds at most %" PRIu32 " events or arguments",
                    TML_MODEL_MAX_ITEMS);
  bool is_added;
  if (event->kind == TML_EVENT_PROCESS_NAME || event->kind == TML_EVENT_THREAD_NAME)
    is_added = tml_builder_name(builder, event, notes);
  else if (!extend_timeline(builder, event))
    return tml_fail(error, TML_INVALID, 0, "this time is more than 292 years from another");
  else if (builder->filter && !tml_cut_filter_admits(builder->filter, event, notes))
    return TML_OK;
  else if (event->kind == TML_EVENT_SWITCH || event->kind == TML_EVENT_WAKING)
    is_added = add_scheduling(builder, event);
  else
    is_added = add_event(builder, event, notes);
  return is_added ? TML_OK : tml_fail_no_memory(error);
}

tml_event tml_builder_event_at(const tml_builder *builder, size_t index) {
  const tml_model_event *event = &builder->model.events[index];
  return tml_model_expand(&builder->model, event,
                          &tml_builder_thread_at(builder, event->thread)->thread);
}

void tml_builder_drop(tml_builder *builder, uint32_t index, const char *reason) {
  builder->notes[index] |= TML_NOTE_DROPPED;
  tml_losses_add(builder->losses, reason, 1);
}

void tml_builder_free(tml_builder *builder) {
  tml_model_clear(&builder->model);
  tml_keyed_free(&builder->processes);
  tml_named_free(&builder->threads);
  tml_cut_filter_free(builder->filter);
  free(builder->notes);
  free(builder->by_time);
  free(builder->partners);
  *builder = tml_builder_of(NULL, false);
}

/* A builder as a consumer. */
typedef struct consumer {
  tml_consumer consumer;
  tml_builder builder;
  tml_model **model;
} consumer;

static tml_status take_event(tml_consumer *base, const tml_event *event, tml_error *error) {
  return tml_builder_add(&((consumer *)base)->builder, event, TML_NOTE_BY_ID, error);
}

static tml_status finish_model(tml_consumer *base, const tml_timeline *timeline, tml_error *error) {
  consumer *self = (consumer *)base;
  self->builder.model.timeline = *timeline;
  return tml_builder_finish(&self->builder, self->model, error);
}

static void close_builder(tml_consumer *base) {
  tml_builder_free(&((consumer *)base)->builder);
  free(base);
}

tml_status tml_model_builder_open(tml_losses *losses, tml_model **model, tml_consumer **builder,
                                  tml_error *error) {
  consumer *self = malloc(sizeof *self);
  *model = NULL;
  *builder = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  *self = (consumer){.consumer = {TML_WANT_TIMELINE, &self->builder.model.symbols, take_event,
                                  finish_model, close_builder},
                     .builder = tml_builder_of(losses, false),
                     .model = model};
  return TML_OK;
}
