/* Adds events to a draft. */
#include "toolkit/model/draft.h"

#include "toolkit/model/cut_filter.h"

#include <inttypes.h>
#include <stdlib.h>

static bool keep_text(tml_strings *strings, tml_bytes *text) {
  uint32_t id;
  if (tml_strings_intern(strings, *text, &id) != TML_OK)
    return false;
  *text = tml_strings_get(strings, id);
  return true;
}

bool tml_draft_copy_args(tml_draft *draft, const tml_arg *args, size_t count, tml_run *copies) {
  tml_model *model = &draft->model;
  *copies = (tml_run){(uint32_t)model->arg_count, (uint32_t)count};
  if (!TML_RESERVE(model->args, draft->arg_capacity, model->arg_count + count))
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

static bool add_scheduling(tml_draft *draft, const tml_event *event) {
  tml_model *model = &draft->model;
  if (!TML_RESERVE(model->scheduling, draft->scheduling_capacity, model->scheduling_count + 1))
    return false;
  tml_model_scheduling *record = &model->scheduling[model->scheduling_count++];
  *record = (tml_model_scheduling){.start = event->start,
                                   .pid = event->pid,
                                   .tid = event->tid,
                                   .details = event->scheduling,
                                   .kind = event->kind,
                                   .cpu = event->cpu};
  return tml_draft_copy_args(draft, event->args, event->arg_count, &record->args);
}

static bool store_event(tml_draft *draft, const tml_event *event, unsigned notes, uint32_t thread) {
  tml_model *model = &draft->model;
  size_t index = model->event_count;
  if (!TML_RESERVE(model->events, draft->event_capacity, index + 1) ||
      !TML_RESERVE(draft->notes, draft->note_capacity, index + 1))
    return false;
  draft->notes[model->event_count++] =
      (uint8_t)(notes | (event->kind == TML_EVENT_FLOW ? TML_DRAFT_STEP : 0));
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
                            .parent = notes & TML_DRAFT_BOUND ? (uint32_t)index - 1 : TML_NO_LINK,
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
         tml_draft_copy_args(draft, event->args, event->arg_count, &copy->args);
}

static bool add_event(tml_draft *draft, const tml_event *event, unsigned notes) {
  bool is_bare = notes & TML_DRAFT_END && event->kind == TML_EVENT_DURATION && !event->arg_count &&
                 !event->stack && !draft->keep_open;
  uint32_t index = (uint32_t)draft->model.event_count + (is_bare ? TML_DRAFT_BARE_END : 0), thread;
  if (!tml_draft_find_thread(draft, event, notes, &thread) ||
      !TML_RESERVE(draft->by_time, draft->live_capacity, draft->live_count + 1))
    return false;
  draft->by_time[draft->live_count++] = (tml_ranked){event->start, index, thread};
  return is_bare || store_event(draft, event, notes, thread);
}

/* False if the trace would be so long that a difference of two times might not fit. */
static bool extend_timeline(tml_draft *draft, const tml_event *event) {
  tml_timeline *timeline = &draft->model.timeline;
  int64_t end = event->start + event->duration, length;
  if (!draft->has_times || event->start < timeline->start)
    timeline->start = event->start;
  if (!draft->has_times || end > timeline->end)
    timeline->end = end;
  draft->has_times = true;
  return !__builtin_sub_overflow(timeline->end, timeline->start, &length);
}

tml_status tml_draft_add(tml_draft *draft, const tml_event *event, unsigned notes,
                         tml_error *error) {
  const tml_model *model = &draft->model;
  if (draft->live_count + model->scheduling_count >= TML_MODEL_MAX_ITEMS ||
      model->arg_count + event->arg_count >= TML_MODEL_MAX_ITEMS)
    return tml_fail(error, TML_INVALID, 0, "a model holds at most %" PRIu32 " events or arguments",
                    TML_MODEL_MAX_ITEMS);
  bool is_added;
  if (event->kind == TML_EVENT_PROCESS_NAME || event->kind == TML_EVENT_THREAD_NAME)
    is_added = tml_draft_name(draft, event, notes);
  else if (!extend_timeline(draft, event))
    return tml_fail(error, TML_INVALID, 0, "this time is more than 292 years from another");
  else if (draft->sieve && !tml_sieve_admits(draft->sieve, event, notes))
    return TML_OK;
  else if (event->kind == TML_EVENT_SWITCH || event->kind == TML_EVENT_WAKING)
    is_added = add_scheduling(draft, event);
  else
    is_added = add_event(draft, event, notes);
  return is_added ? TML_OK : tml_fail_no_memory(error);
}

tml_event tml_draft_event_at(const tml_draft *draft, size_t index) {
  const tml_model_event *event = &draft->model.events[index];
  return tml_model_expand(&draft->model, event, &draft->threads[event->thread].thread);
}

void tml_draft_drop(tml_draft *draft, uint32_t index, const char *reason) {
  draft->notes[index] |= TML_DRAFT_DROPPED;
  tml_losses_add(draft->losses, reason, 1);
}

void tml_draft_free(tml_draft *draft) {
  tml_model_clear(&draft->model);
  tml_map_free(&draft->process_of_pid);
  tml_strings_free(&draft->thread_keys);
  tml_sieve_free(draft->sieve);
  free(draft->notes);
  free(draft->threads);
  free(draft->by_time);
  free(draft->partners);
  *draft = (tml_draft){0};
}
