/* Narrows the view to one goroutine, one task, or what the two share.
 *
 * A task brings its descendants. A goroutine joins it by beginning, ending or annotating one of
 * them, or by being created in one, and is shown from the run in which it joins until the last of
 * them ends. Counters and the collector's phases are shown while the task or the goroutine lives.
 */
#include "toolkit/go/import/importer.h"

#include <inttypes.h>

enum { TASK_OPEN = 1, TASK_ENDED };

static bool is_in_focus(const go_importer *self, uint64_t task) {
  return task == self->options.task || tml_map_get(&self->focus.tasks, task);
}

/* A goroutine that was created in the task works for it, unless it is in another. */
static bool works_for_focus(const go_importer *self, const go_goroutine *goroutine) {
  uint64_t task = tml_go_task_of(self, goroutine);
  return task ? is_in_focus(self, task) : goroutine->was_created_in_focus;
}

unsigned tml_go_task_flags(const go_importer *self, const go_goroutine *goroutine) {
  return !self->options.task || works_for_focus(self, goroutine) ? 0 : TML_OUTSIDE_TASK;
}

static void end_focus(go_importer *self) {
  if (self->focus.end > self->now)
    self->focus.end = self->now;
}

void tml_go_focus_on_transition(go_importer *self, go_goroutine *goroutine) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  if (goroutine->id == self->options.goroutine) {
    self->focus.has_goroutine = true;
    if (change->from == TML_GO_GOROUTINE_NOT_EXIST && !self->options.task)
      self->focus.start = self->now;
    if (change->to == TML_GO_GOROUTINE_NOT_EXIST)
      end_focus(self);
  }
  const go_goroutine *creator = go_find_goroutine(self, self->event->goroutine);
  if (self->options.task && change->from == TML_GO_GOROUTINE_NOT_EXIST && creator)
    goroutine->has_joined_focus = goroutine->was_created_in_focus = works_for_focus(self, creator);
}

static void set_task(go_importer *self, uint64_t task, uint64_t state) {
  go_focus *focus = &self->focus;
  focus->open_tasks -= tml_map_get(&focus->tasks, task) == TASK_OPEN;
  focus->open_tasks += state == TASK_OPEN;
  tml_go_import_check(self, tml_map_put(&focus->tasks, task, state) == TML_OK);
}

void tml_go_focus_on_annotation(go_importer *self, go_goroutine *goroutine) {
  const tml_go_event *event = self->event;
  bool begins = event->kind == TML_GO_TASK_BEGIN, ends = event->kind == TML_GO_TASK_END;
  uint64_t task = begins || ends              ? event->task.id
                  : event->kind == TML_GO_LOG ? event->log.task
                                              : event->region.task;
  if (!is_in_focus(self, task) && !(begins && is_in_focus(self, event->task.parent)))
    return;
  if (goroutine)
    goroutine->has_joined_focus = true;
  /* A task that began before the trace is open from its first mention. */
  if (!self->focus.has_task)
    set_task(self, self->options.task, TASK_OPEN);
  self->focus.has_task = true;
  if (task == self->options.task && begins)
    self->focus.start = self->now;
  if (task == self->options.task && ends)
    self->focus.task_end = self->now;
  if (begins || ends)
    set_task(self, task, begins ? TASK_OPEN : TASK_ENDED);
  if (!self->focus.open_tasks)
    end_focus(self);
}

bool tml_go_focus_holds(const go_importer *self, const go_goroutine *goroutine, int64_t start) {
  const tml_import_options *options = &self->options;
  if (start > self->focus.end)
    return false;
  if (!goroutine)
    return (!options->goroutine || self->focus.has_goroutine) &&
           (!options->task || self->focus.has_task);
  return (!options->goroutine || goroutine->id == options->goroutine) &&
         (!options->task || goroutine->has_joined_focus);
}

bool tml_go_shows_task(const go_importer *self, uint64_t task, uint64_t goroutine) {
  return (!self->options.goroutine || goroutine == self->options.goroutine) &&
         (!self->options.task || is_in_focus(self, task));
}

static void send_extent(go_importer *self) {
  const go_focus *focus = &self->focus;
  int64_t start = focus->start ? focus->start : self->base.importer.timeline.start;
  int64_t end = self->options.task ? focus->task_end : focus->end;
  end = end == TML_LATEST ? self->now : end;
  tml_go_send(self, 0,
              &(tml_event){TML_EVENT_STATE, TML_FOCUS_EXTENT, start,
                           .duration = end > start ? end - start : 0});
}

/* What a trace that was cut short lacks may have been in the rest. */
void tml_go_focus_finish(go_importer *self) {
  bool lacks_goroutine = self->options.goroutine && !self->focus.has_goroutine;
  bool lacks_focus = lacks_goroutine || (self->options.task && !self->focus.has_task);
  if (!lacks_focus && self->measures)
    send_extent(self);
  if (lacks_focus && self->status == TML_OK && self->stop.status == TML_END)
    self->status = tml_fail(self->error, TML_INVALID, tml_go_reader_progress(self->reader),
                            "the trace has no %s %" PRIu64, lacks_goroutine ? "goroutine" : "task",
                            lacks_goroutine ? self->options.goroutine : self->options.task);
}
