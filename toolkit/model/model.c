/* A model's events: gathered, linked, read and freed. */
#include "toolkit/model/arrays.h"

#include <stdlib.h>

static bool keep_text(tml_strings *strings, tml_bytes *text) {
  uint32_t id;
  if (tml_strings_intern(strings, *text, &id) != TML_OK)
    return false;
  *text = tml_strings_get(strings, id);
  return true;
}

bool tml_model_copy_args(tml_model *model, size_t *capacity, const tml_arg *args, size_t count,
                         tml_run *copies) {
  *copies = (tml_run){(uint32_t)model->arg_count, (uint32_t)count};
  if (!TML_RESERVE(model->args, *capacity, model->arg_count + count))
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

/* `numbers` holds each old event's new index plus 1. So one that is left out gives TML_NO_LINK. */
static void relink(uint32_t *link, const uint32_t *numbers) {
  if (*link != TML_NO_LINK)
    *link = numbers[*link] - 1;
}

static void move_links(tml_model_event *event, const uint32_t *numbers) {
  relink(&event->parent, numbers);
  event->next_sibling = TML_NO_LINK;
  if (event->kind == TML_EVENT_DURATION) {
    event->as.duration.first_child = event->as.duration.first_flow = TML_NO_LINK;
  } else if (event->kind == TML_EVENT_FLOW) {
    relink(&event->as.flow.previous, numbers);
    relink(&event->as.flow.next, numbers);
    if (event->parent == TML_NO_LINK)
      event->flags |= TML_UNBOUND;
  }
}

/* Walks backwards, so that each list comes out in order. */
static void list_children(tml_model *model) {
  for (uint32_t i = (uint32_t)model->event_count; i-- > 0;) {
    tml_model_event *event = &model->events[i];
    if (event->parent == TML_NO_LINK)
      continue;
    tml_model_event *parent = &model->events[event->parent];
    uint32_t *first = event->kind == TML_EVENT_FLOW ? &parent->as.duration.first_flow
                                                    : &parent->as.duration.first_child;
    event->next_sibling = *first;
    *first = i;
  }
}

static void count_by_thread(tml_model *model) {
  uint32_t end = 0;
  for (uint32_t thread = 0; thread < model->thread_count; thread++) {
    uint32_t first = end;
    while (end < model->event_count && model->events[end].thread == thread)
      end++;
    model->threads[thread].events = (tml_run){first, end - first};
  }
}

bool tml_model_gather(tml_model *model, const tml_model *from, const tml_ranked *order,
                      size_t count) {
  uint32_t *numbers = calloc(from->event_count + 1, sizeof *numbers);
  model->events = numbers ? calloc(count + 1, sizeof *model->events) : NULL;
  if (model->events) {
    for (uint32_t i = 0; i < count; i++)
      numbers[order[i].index] = i + 1;
    for (size_t i = 0; i < count; i++) {
      model->events[i] = from->events[order[i].index];
      move_links(&model->events[i], numbers);
    }
    model->event_count = count;
    list_children(model);
    count_by_thread(model);
  }
  free(numbers);
  return model->events != NULL;
}

tml_event tml_model_event_at(const tml_model *model, size_t index) {
  const tml_model_event *event = &model->events[index];
  const tml_model_thread *thread = &model->threads[event->thread];
  bool is_sample = event->kind == TML_EVENT_SAMPLE;
  bool looks_ahead = event->flags & TML_BINDS_NEXT && event->parent != TML_NO_LINK;
  return (tml_event){.kind = event->kind,
                     .flags = event->flags,
                     .start = event->start,
                     .duration = event->duration,
                     .pid = thread->pid,
                     .tid = thread->tid,
                     .id = is_sample ? 0 : event->id,
                     .category = tml_strings_get(&model->symbols.strings, event->category),
                     .name = tml_strings_get(&model->symbols.strings, event->name),
                     .args = event->args.count ? &model->args[event->args.first] : NULL,
                     .arg_count = event->args.count,
                     .stack = event->stack,
                     .end_stack = event->end_stack,
                     .lane = event->kind == TML_EVENT_DURATION ? event->as.duration.lane : 0,
                     .cpu = is_sample ? event->as.sample.cpu : 0,
                     .scope = event->scope,
                     .phase = event->phase,
                     .delay = looks_ahead ? model->events[event->parent].start - event->start : 0,
                     .weight = is_sample ? event->id : 0};
}

void tml_model_clear(tml_model *model) {
  free(model->processes);
  free(model->threads);
  free(model->events);
  free(model->cpus);
  free(model->scheduling);
  free(model->args);
  tml_symbols_free(&model->symbols);
  *model = (tml_model){0};
}

void tml_model_free(tml_model *model) {
  if (model)
    tml_model_clear(model);
  free(model);
}
