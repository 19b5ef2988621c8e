/* Tasks, regions and logs.
 *
 * A region outlasts its goroutine's runs, so it cannot nest in them. In the goroutine view it lies
 * on a row below them. In the others a goroutine borrows a row while it has a region open, so there
 * are only as many rows as there were such goroutines at once. */
#include "toolkit/go/import/importer.h"

#include <stdlib.h>

typedef struct region {
  int64_t start, end;
  uint64_t task;
  uint32_t stack, end_stack;
  size_t name_start; /* In the nest's `names`. It ends where the next begins. */
} region;

/* The regions of one goroutine. First come those that began before the trace and have ended,
 * innermost first: they all start together, so they wait to be emitted from the outermost in.
 * Then come the open ones, outermost first. */
typedef struct nest {
  uint64_t goroutine;
  uint64_t row; /* In the regions' section. */
  region *regions;
  size_t early_count, count, capacity;
  tml_sink names;
} nest;

typedef struct task {
  uint64_t id, parent, goroutine;
  int64_t start;
  uint32_t stack;
  uint64_t earlier; /* The task that its goroutine goes back to. */
  bool is_early;    /* It began before the trace. */
  tml_bytes type;   /* Owned. */
} task;

void tml_go_annotations_init(go_importer *self) {
  self->nests = TML_KEYED(nest);
  self->tasks = TML_KEYED(task);
}

static uint64_t goroutine_here(const go_importer *self) {
  return go_number_or_0(self->event->goroutine);
}

static uint32_t stack_here(go_importer *self) {
  return self->draws ? tml_go_import_stack(self, self->event->stack) : 0;
}

static tml_bytes last_name(const nest *owner) {
  size_t start = owner->regions[owner->count - 1].name_start, size = owner->names.size - start;
  return tml_bytes_of(size ? owner->names.data + start : NULL, size);
}

/* Emits the nest's last region, and forgets it. */
static void emit_region(go_importer *self, nest *owner, unsigned flags) {
  const region *last = &owner->regions[owner->count - 1];
  tml_arg args[] = {go_number_arg("goroutine", owner->goroutine),
                    go_number_arg("task", last->task)};
  tml_event event = {TML_EVENT_DURATION,
                     flags,
                     last->start,
                     last->end - last->start,
                     .category = TML_TEXT("region"),
                     .name = last_name(owner),
                     .args = args,
                     .arg_count = last->task ? 2 : 1,
                     .stack = last->stack,
                     .end_stack = last->end_stack};
  if (self->draws && tml_go_shows_task(self, last->task, owner->goroutine))
    tml_go_emit(self,
                self->options.view == TML_VIEW_GOROUTINE
                    ? go_place_of_goroutine(owner->goroutine, true)
                    : go_place_of(GO_SECTION_REGIONS, owner->row),
                &event);
  owner->names.size = last->name_start;
  owner->count--;
}

static void free_nest(nest *owner) {
  free(owner->regions);
  tml_sink_free(&owner->names);
}

static void release_nest(go_importer *self, nest *owner) {
  size_t count = self->free_row_count;
  if (owner->row &&
      tml_go_import_check(self, TML_RESERVE(self->free_rows, self->free_row_capacity, count + 1)))
    self->free_rows[self->free_row_count++] = owner->row;
  free_nest(owner);
  tml_keyed_remove(&self->nests, owner);
}

/* Adds the event's region to its goroutine's nest. NULL after a failure. */
static nest *push_region(go_importer *self, region added) {
  nest *owner = tml_keyed_obtain(&self->nests, goroutine_here(self));
  if (!tml_go_import_check(self, owner) ||
      !tml_go_import_check(self, TML_RESERVE(owner->regions, owner->capacity, owner->count + 1)))
    return NULL;
  added.task = self->event->region.task;
  added.name_start = owner->names.size;
  owner->regions[owner->count++] = added;
  tml_put(&owner->names, self->event->region.type.text);
  return tml_go_import_check(self, !owner->names.failure) ? owner : NULL;
}

static void begin_region(go_importer *self) {
  nest *owner = push_region(self, (region){.start = self->now, .stack = stack_here(self)});
  if (owner && !owner->row && tml_go_shows_task(self, self->event->region.task, owner->goroutine))
    owner->row =
        self->free_row_count ? self->free_rows[--self->free_row_count] : ++self->region_row_count;
}

/* A region from before the trace needs a row that has been empty all along. */
static void end_early_region(go_importer *self) {
  nest *owner = push_region(
      self, (region){self->base.importer.timeline.start, self->now, .end_stack = stack_here(self)});
  if (owner && owner->early_count++ == 0)
    owner->row = ++self->region_row_count;
}

static void end_region(go_importer *self) {
  nest *owner = tml_keyed_find(&self->nests, goroutine_here(self));
  if (!owner || owner->count == owner->early_count) {
    end_early_region(self);
    return;
  }
  owner->regions[owner->count - 1].end = self->now;
  owner->regions[owner->count - 1].end_stack = stack_here(self);
  emit_region(self, owner, 0);
  if (!owner->count)
    release_nest(self, owner);
}

void tml_go_regions_end(go_importer *self, const go_goroutine *goroutine, bool is_clipped) {
  nest *owner = tml_keyed_find(&self->nests, goroutine->id);
  if (!owner)
    return;
  while (owner->count > owner->early_count) {
    owner->regions[owner->count - 1].end = self->now;
    emit_region(self, owner, go_clip_flags(false, is_clipped));
  }
  while (owner->count)
    emit_region(self, owner, TML_OPEN_START);
  release_nest(self, owner);
}

static void begin_task(go_importer *self, go_goroutine *goroutine) {
  const tml_go_task *begun = &self->event->task;
  task *added = tml_keyed_obtain(&self->tasks, begun->id);
  uint8_t *type = added ? malloc(begun->type.text.size + 1) : NULL;
  if (!tml_go_import_check(self, type))
    return;
  if (begun->type.text.size)
    memcpy(type, begun->type.text.data, begun->type.text.size);
  free((void *)added->type.data);
  *added = (task){begun->id, begun->parent,    goroutine_here(self),
                  self->now, stack_here(self), .type = {type, begun->type.text.size}};
  if (goroutine) {
    added->earlier = goroutine->task;
    goroutine->task = begun->id;
  }
}

/* The event at hand ends the task, unless the trace is over. */
static void emit_task(go_importer *self, const task *ended) {
  const struct {
    const char *name;
    uint64_t number;
  } facts[] = {{"id", ended->id},
               {"parent", ended->parent},
               {"start goroutine", ended->goroutine},
               {"end goroutine", self->event ? goroutine_here(self) : 0}};
  if (!self->draws || !(tml_go_shows_task(self, ended->id, facts[2].number) ||
                        tml_go_shows_task(self, ended->id, facts[3].number)))
    return;
  tml_arg args[TML_COUNT(facts)];
  tml_event event = {TML_EVENT_ASYNC,       go_clip_flags(ended->is_early, !self->event),
                     ended->start,          self->now - ended->start,
                     .id = ended->id,       .category = TML_TEXT("task"),
                     .name = ended->type,   .args = args,
                     .stack = ended->stack, .end_stack = self->event ? stack_here(self) : 0};
  for (size_t i = 0; i < TML_COUNT(facts); i++)
    if (facts[i].number)
      args[event.arg_count++] = go_number_arg(facts[i].name, facts[i].number);
  tml_go_emit(self, go_place_of(GO_SECTION_TASKS, 1), &event);
}

static void end_task(go_importer *self, go_goroutine *goroutine) {
  task *ended = tml_keyed_find(&self->tasks, self->event->task.id);
  if (!ended) {
    emit_task(self, &(task){self->event->task.id, .start = self->base.importer.timeline.start,
                            .is_early = true, .type = TML_TEXT("(unknown task)")});
    return;
  }
  emit_task(self, ended);
  if (goroutine && goroutine->task == ended->id)
    goroutine->task = ended->earlier;
  free((void *)ended->type.data);
  tml_keyed_remove(&self->tasks, ended);
}

void tml_go_tasks_finish(go_importer *self) {
  for (size_t i = 0; i < self->tasks.count; i++)
    emit_task(self, tml_keyed_at(&self->tasks, i));
}

static void emit_log(go_importer *self) {
  const tml_go_log *log = &self->event->log;
  if (!self->draws || !tml_go_shows_task(self, log->task, goroutine_here(self)))
    return;
  self->text.size = 0;
  if (log->category.text.size) {
    tml_put_char(&self->text, '[');
    tml_put(&self->text, log->category.text);
    tml_put_text(&self->text, "] ");
  }
  tml_put(&self->text, log->message.text);
  tml_go_import_check(self, !self->text.failure);
  tml_arg args[] = {go_number_arg("goroutine", goroutine_here(self)),
                    go_number_arg("task", log->task)};
  tml_go_emit(self, tml_go_place_of_event(self),
              &(tml_event){TML_EVENT_INSTANT, .start = self->now, .category = TML_TEXT("log"),
                           .name = tml_sink_bytes(&self->text), .args = args,
                           .arg_count = log->task ? 2 : 1, .stack = stack_here(self)});
}

void tml_go_annotate(go_importer *self) {
  go_goroutine *goroutine = go_find_goroutine(self, self->event->goroutine);
  if (goroutine && self->event->kind != TML_GO_LOG)
    goroutine->labels = 0;
  if (self->options.task)
    tml_go_focus_on_annotation(self, goroutine);
  switch (self->event->kind) {
  case TML_GO_TASK_BEGIN:
    begin_task(self, goroutine);
    break;
  case TML_GO_TASK_END:
    end_task(self, goroutine);
    break;
  case TML_GO_REGION_BEGIN:
    begin_region(self);
    break;
  case TML_GO_REGION_END:
    end_region(self);
    break;
  default:
    emit_log(self);
  }
}

static const nest *open_nest_of(const go_importer *self, const go_goroutine *goroutine) {
  const nest *owner = tml_keyed_find(&self->nests, goroutine->id);
  return owner && owner->count > owner->early_count ? owner : NULL;
}

/* That of its innermost region, else the last that it began and has not ended. */
uint64_t tml_go_task_of(const go_importer *self, const go_goroutine *goroutine) {
  const nest *owner = open_nest_of(self, goroutine);
  if (owner && owner->regions[owner->count - 1].task)
    return owner->regions[owner->count - 1].task;
  return tml_keyed_find(&self->tasks, goroutine->task) ? goroutine->task : 0;
}

/* A task's id would give a profile a row for each task, so only a timeline gets it. */
size_t tml_go_labels_of(const go_importer *self, const go_goroutine *goroutine, tml_arg *labels) {
  const nest *owner = open_nest_of(self, goroutine);
  uint64_t id = tml_go_task_of(self, goroutine);
  const task *current = tml_keyed_find(&self->tasks, id);
  size_t count = 0;
  labels[count++] = go_number_arg("goroutine", goroutine->id);
  if (owner)
    labels[count++] = go_text_arg("region", last_name(owner));
  if (current)
    labels[count++] = go_text_arg("task", current->type);
  if (id && self->draws)
    labels[count++] = go_number_arg("task id", id);
  return count;
}

void tml_go_annotations_free(go_importer *self) {
  for (size_t i = 0; i < self->nests.count; i++)
    free_nest(tml_keyed_at(&self->nests, i));
  for (size_t i = 0; i < self->tasks.count; i++)
    free((void *)((task *)tml_keyed_at(&self->tasks, i))->type.data);
  tml_keyed_free(&self->nests);
  tml_keyed_free(&self->tasks);
  free(self->free_rows);
}
