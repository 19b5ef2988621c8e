/* Copies the part of a model that lies within two times. */
#include "toolkit/model/arrays.h"
#include "toolkit/model/times.h"

#include <stdlib.h>

typedef struct slicer {
  const tml_model *from;
  int64_t start, end;
  tml_model to;
  size_t arg_capacity, scheduling_capacity;
} slicer;

/* In order, so that every id keeps its meaning. */
static bool copy_table(tml_strings *to, const tml_strings *from) {
  for (uint32_t i = 0, id; i < from->count; i++)
    if (tml_strings_intern(to, tml_strings_get(from, i + 1), &id) != TML_OK)
      return false;
  return true;
}

static void *copy_array(const void *items, size_t count, size_t size) {
  void *copy = calloc(count + 1, size);
  return copy && count ? memcpy(copy, items, count * size) : copy;
}

static bool copy_all_but_events(tml_model *to, const tml_model *from) {
  to->processes = copy_array(from->processes, from->process_count, sizeof *from->processes);
  to->threads = copy_array(from->threads, from->thread_count, sizeof *from->threads);
  to->cpus = copy_array(from->cpus, from->cpu_count, sizeof *from->cpus);
  to->process_count = from->process_count;
  to->thread_count = from->thread_count;
  to->cpu_count = from->cpu_count;
  return to->processes && to->threads && to->cpus &&
         copy_table(&to->symbols.strings, &from->symbols.strings) &&
         copy_table(&to->symbols.stacks.frames, &from->symbols.stacks.frames);
}

static bool copy_args(slicer *self, tml_run *args) {
  const tml_arg *first = args->count ? &self->from->args[args->first] : NULL;
  return tml_model_copy_args(&self->to, &self->arg_capacity, first, args->count, args);
}

static bool copy_events(slicer *self) {
  const tml_model *from = self->from;
  tml_model *to = &self->to;
  tml_ranked *kept = calloc(from->event_count + 1, sizeof *kept);
  if (!kept)
    return false;
  size_t count = 0;
  for (uint32_t i = 0; i < from->event_count; i++) {
    const tml_model_event *event = &from->events[i];
    if (event->start >= self->start && event->start + event->duration <= self->end)
      kept[count++].index = i;
  }
  bool ok = tml_model_gather(to, from, kept, count);
  for (size_t i = 0; ok && i < count; i++)
    ok = copy_args(self, &to->events[i].args);
  free(kept);
  return ok;
}

static bool copy_scheduling(slicer *self) {
  tml_model *to = &self->to;
  for (size_t i = 0; i < self->from->scheduling_count; i++) {
    tml_model_scheduling record = self->from->scheduling[i];
    if (record.start < self->start || record.start > self->end)
      continue;
    if (!copy_args(self, &record.args) ||
        !TML_RESERVE(to->scheduling, self->scheduling_capacity, to->scheduling_count + 1))
      return false;
    to->scheduling[to->scheduling_count++] = record;
  }
  return tml_model_link_cpus(to);
}

tml_status tml_model_slice(const tml_model *model, int64_t start, int64_t end, tml_model **slice,
                           tml_error *error) {
  slicer self = {.from = model, .start = start, .end = end};
  bool ok = copy_all_but_events(&self.to, model) && copy_events(&self) && copy_scheduling(&self);
  *slice = ok ? malloc(sizeof **slice) : NULL;
  if (!*slice) {
    tml_model_clear(&self.to);
    return tml_fail_no_memory(error);
  }
  **slice = self.to;
  (*slice)->timeline = tml_timeline_within(model->timeline, start, end);
  return TML_OK;
}
