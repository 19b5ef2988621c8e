/* What procs and goroutines do: runs, syscalls, the collector's work, and the arrows between runs.
 *
 * A run lasts while its goroutine executes, in Go or in a syscall. In the proc view it ends sooner
 * if a syscall loses its proc. */
#include "toolkit/go/import/importer.h"

/* The row that the view asks for, else the nearest thing to it. */
static go_place place_in_view(const go_importer *self, tml_id proc, tml_id thread,
                              const go_goroutine *goroutine) {
  tml_view view = self->options.view;
  if (view == TML_VIEW_GOROUTINE && goroutine)
    return go_place_of_goroutine(goroutine->id, false);
  if (go_is_real_proc(proc) && (view != TML_VIEW_THREAD || tml_id_is_none(thread)))
    return go_place_of_proc(proc);
  return tml_id_is_none(thread) ? go_place_of(GO_SECTION_RUNTIME, GO_ROW_TIMERS)
                                : go_place_of(GO_SECTION_THREADS, tml_id_number(thread));
}

go_place tml_go_place_of_event(const go_importer *self) {
  const tml_go_event *event = self->event;
  const go_goroutine *goroutine = go_find_goroutine(self, event->goroutine);
  return goroutine && goroutine->place ? goroutine->place
                                       : place_in_view(self, event->proc, event->thread, goroutine);
}

/* A slice that a status restates has been open since the trace began. */
go_slice tml_go_slice_here(go_importer *self, go_slice_kind kind, uint64_t goroutine,
                           bool is_restated) {
  return (go_slice){kind, .goroutine = goroutine,
                    .start = is_restated ? self->base.importer.timeline.start : self->now,
                    .stack = tml_go_import_stack(self, self->event->stack),
                    .is_clipped = is_restated};
}

static tml_event arrow_step(go_importer *self, const go_goroutine *target, tml_flow_phase phase) {
  static const char *const causes[] = {[GO_CAUSE_CREATE] = "go",
                                       [GO_CAUSE_UNBLOCK] = "unblock",
                                       [GO_CAUSE_SYSCALL_EXIT] = "exit blocked syscall"};
  uint32_t reason = target->cause == GO_CAUSE_UNBLOCK ? target->reason : 0;
  return (tml_event){TML_EVENT_FLOW,
                     .start = self->now,
                     .id = target->arrow,
                     .category = TML_TEXT("sched"),
                     .name = self->measures
                                 ? TML_TEXT("")
                                 : tml_go_import_phrase(self, causes[target->cause], reason),
                     .phase = phase};
}

static bool is_network_wait(const go_importer *self, const go_goroutine *goroutine) {
  return tml_bytes_equal(tml_strings_get(&self->words, goroutine->reason), TML_TEXT("network"));
}

static go_place place_of_cause(const go_importer *self, const go_goroutine *target,
                               go_cause cause) {
  const tml_go_event *event = self->event;
  if (cause == GO_CAUSE_SYSCALL_EXIT)
    return go_place_of(GO_SECTION_RUNTIME, GO_ROW_SYSCALLS);
  if (cause == GO_CAUSE_UNBLOCK && is_network_wait(self, target))
    return go_place_of(GO_SECTION_RUNTIME, GO_ROW_NETWORK);
  /* The scheduler runs timers between goroutines, and its monitor runs them with no proc. */
  bool has_row = !tml_id_is_none(event->goroutine) || self->options.view == TML_VIEW_THREAD ||
                 (self->options.view == TML_VIEW_PROC && go_is_real_proc(event->proc));
  return has_row ? tml_go_place_of_event(self) : go_place_of(GO_SECTION_RUNTIME, GO_ROW_TIMERS);
}

/* An arrow must start in a duration. Where no goroutine runs, one of length 0 marks the spot. */
static void start_arrow(go_importer *self, go_goroutine *target, go_cause cause) {
  const go_goroutine *source = go_find_goroutine(self, self->event->goroutine);
  go_place place = place_of_cause(self, target, cause);
  bool is_in_run = source && source->place == place;
  target->arrow = 0;
  if (!go_shows(self, target, self->now) || (is_in_run && !go_shows(self, source, self->now)))
    return;
  target->arrow = ++self->arrow_count;
  target->cause = cause;
  if (self->adds_up) {
    tml_go_tally(self, place, TML_EVENT_FLOW, 1);
    tml_go_tally(self, place, TML_EVENT_DURATION, !is_in_run);
    return;
  }
  tml_event step = arrow_step(self, target, TML_FLOW_START);
  uint32_t stack = tml_go_import_stack(self, self->event->stack);
  step.stack = is_in_run ? stack : 0;
  tml_go_emit(self, place, &step);
  if (is_in_run)
    return;
  tml_arg arg = go_number_arg("goroutine", target->id);
  tml_go_emit(self, place,
              &(tml_event){TML_EVENT_DURATION, self->measures ? TML_ONLY_DRAWN : 0,
                           .start = self->now, .category = step.category, .name = step.name,
                           .args = &arg, .arg_count = 1, .stack = stack});
}

static void stop_run(go_importer *self, go_goroutine *goroutine, const go_edge *end) {
  tml_go_slice_close(self, goroutine->place, GO_SLICE_SYSCALL,
                     &(go_edge){self->now, .is_blocked = true});
  if (goroutine->is_assisting)
    tml_go_slice_close(self, goroutine->place, GO_SLICE_ASSIST, &(go_edge){.time = self->now});
  tml_go_slice_close(self, goroutine->place, GO_SLICE_RUN, end);
  goroutine->place = 0;
}

static void vacate(go_importer *self, go_place place) {
  const go_slice *run = tml_go_slice_find(self, place, GO_SLICE_RUN);
  go_goroutine *occupant = run ? tml_keyed_find(&self->goroutines, run->goroutine) : NULL;
  if (occupant)
    stop_run(self, occupant, &(go_edge){self->now, .stack = occupant->stack});
}

static void start_run(go_importer *self, go_goroutine *goroutine, bool is_restated) {
  go_place place = place_in_view(self, self->event->proc, self->event->thread, goroutine);
  vacate(self, place);
  goroutine->place = place;
  if (goroutine->arrow && self->adds_up) {
    tml_go_tally(self, place, TML_EVENT_FLOW, 1);
  } else if (goroutine->arrow && go_shows(self, goroutine, self->now)) {
    tml_event step = arrow_step(self, goroutine, TML_FLOW_END);
    tml_go_emit(self, place, &step);
  }
  goroutine->arrow = 0;
  go_slice run = tml_go_slice_here(self, GO_SLICE_RUN, goroutine->id, is_restated);
  run.stack = goroutine->stack;
  tml_go_slice_open(self, place, run);
  if (goroutine->is_assisting)
    tml_go_slice_open(self, place, tml_go_slice_here(self, GO_SLICE_ASSIST, goroutine->id, false));
}

/* A syscall with no proc has a run only where rows are threads or goroutines. */
static bool has_row_to_run_on(const go_importer *self, tml_go_goroutine_state state) {
  const tml_go_event *event = self->event;
  return state == TML_GO_GOROUTINE_RUNNING || self->options.view == TML_VIEW_GOROUTINE ||
         go_is_real_proc(event->proc) ||
         (self->options.view == TML_VIEW_THREAD && !tml_id_is_none(event->thread));
}

void tml_go_draw_goroutine(go_importer *self, go_goroutine *goroutine) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  bool is_restated = change->from == TML_GO_GOROUTINE_UNDETERMINED;
  uint32_t stack = tml_go_import_stack(self, change->stack);

  if (change->from == TML_GO_GOROUTINE_SYSCALL && change->to != TML_GO_GOROUTINE_RUNNABLE)
    tml_go_slice_close(self, goroutine->place, GO_SLICE_SYSCALL, &(go_edge){.time = self->now});
  if (goroutine->place && !go_is_executing(change->to))
    stop_run(self, goroutine, &(go_edge){self->now, .stack = stack});
  if (stack)
    goroutine->stack = stack;
  if (!goroutine->place && go_is_executing(change->to) && has_row_to_run_on(self, change->to))
    start_run(self, goroutine, is_restated);
  if (goroutine->place && change->to == TML_GO_GOROUTINE_SYSCALL)
    tml_go_slice_open(self, goroutine->place,
                      tml_go_slice_here(self, GO_SLICE_SYSCALL, goroutine->id, is_restated));

  if (change->to == TML_GO_GOROUTINE_RUNNABLE && !is_restated &&
      change->from != TML_GO_GOROUTINE_RUNNING)
    start_arrow(self, goroutine,
                change->from == TML_GO_GOROUTINE_NOT_EXIST ? GO_CAUSE_CREATE
                : change->from == TML_GO_GOROUTINE_SYSCALL ? GO_CAUSE_SYSCALL_EXIT
                                                           : GO_CAUSE_UNBLOCK);
}

void tml_go_draw_proc(go_importer *self) {
  const tml_go_event *event = self->event;
  const tml_go_proc_transition *change = &event->proc_transition;
  bool starts = change->to == TML_GO_PROC_RUNNING;
  if (!starts && change->from != TML_GO_PROC_RUNNING)
    return;
  go_place place = place_in_view(self, change->proc, event->thread, NULL);
  if (!starts && self->options.view == TML_VIEW_PROC &&
      tml_go_slice_find(self, place, GO_SLICE_SYSCALL))
    vacate(self, place);
  if (self->focus.is_set)
    return;
  tml_arg args[] = {go_number_arg("proc", tml_id_number(change->proc)),
                    go_number_arg("thread", tml_id_number(event->thread))};
  bool is_restated = change->from == TML_GO_PROC_UNDETERMINED;
  tml_go_emit(self, place,
              &(tml_event){TML_EVENT_INSTANT,
                           .start = is_restated ? self->base.importer.timeline.start : self->now,
                           .category = TML_TEXT("sched"),
                           .name = starts ? TML_TEXT("proc start") : TML_TEXT("proc stop"),
                           .args = args, .arg_count = tml_id_is_none(event->thread) ? 1 : 2});
}

go_slice tml_go_start_of_range(go_importer *self, uint64_t goroutine) {
  const tml_go_event *event = self->event;
  go_slice slice = tml_go_slice_here(self, go_kind_of_range(event->range.name), goroutine,
                                     event->kind == TML_GO_RANGE_ACTIVE);
  if (slice.kind == GO_SLICE_PAUSE)
    slice.reason = tml_go_import_word(self, event->range.reason);
  return slice;
}

go_edge tml_go_end_of_range(go_importer *self) {
  const tml_attribute *bytes = self->event->range.attributes;
  go_edge end = {self->now, .stack = tml_go_import_stack(self, self->event->stack)};
  end.has_bytes = self->event->range.name == TML_GO_RANGE_SWEEP && bytes[0].name && bytes[1].name;
  if (end.has_bytes) {
    end.swept = bytes[0].value.number;
    end.reclaimed = bytes[1].value.number;
  }
  return end;
}

/* Every generation restates the ranges that are active, which is news only the first time. */
static void follow_range(go_importer *self, go_place place, uint64_t goroutine) {
  go_slice_kind kind = go_kind_of_range(self->event->range.name);
  if (self->event->kind == TML_GO_RANGE_END) {
    go_edge end = tml_go_end_of_range(self);
    tml_go_slice_close(self, place, kind, &end);
  } else if (self->event->kind == TML_GO_RANGE_BEGIN || !tml_go_slice_find(self, place, kind)) {
    tml_go_slice_open(self, place, tml_go_start_of_range(self, goroutine));
  }
}

/* A sweep belongs to a proc, and ends on the row where it began. */
static void follow_sweep(go_importer *self, uint64_t goroutine) {
  const tml_go_event *event = self->event;
  uint64_t proc = tml_id_number(event->range.proc);
  go_place place = tml_map_get(&self->sweep_of_proc, proc);
  if (!place)
    place = tml_id_equal(event->range.proc, event->proc)
                ? tml_go_place_of_event(self)
                : place_in_view(self, event->range.proc, (tml_id){0}, NULL);
  if (event->kind == TML_GO_RANGE_END)
    tml_map_remove(&self->sweep_of_proc, proc);
  else
    tml_go_import_check(self, tml_map_put(&self->sweep_of_proc, proc, place) == TML_OK);
  follow_range(self, place, goroutine);
}

/* An assist goes on while its goroutine waits, but is drawn only inside its runs. */
static void follow_assist(go_importer *self) {
  go_goroutine *goroutine = go_find_goroutine(self, self->event->range.goroutine);
  if (!goroutine)
    return;
  goroutine->is_assisting = self->event->kind != TML_GO_RANGE_END;
  if (goroutine->place)
    follow_range(self, goroutine->place, goroutine->id);
}

void tml_go_draw_range(go_importer *self) {
  const tml_go_event *event = self->event;
  uint64_t goroutine = go_number_or_0(event->goroutine);
  switch (event->range.name) {
  case TML_GO_RANGE_STOP_THE_WORLD:
    follow_range(self, go_place_of(GO_SECTION_RUNTIME, GO_ROW_PAUSES), goroutine);
    break;
  case TML_GO_RANGE_MARK_PHASE:
    follow_range(self, go_place_of(GO_SECTION_RUNTIME, GO_ROW_GC), 0);
    break;
  case TML_GO_RANGE_SWEEP:
    follow_sweep(self, goroutine);
    break;
  case TML_GO_RANGE_MARK_ASSIST:
    follow_assist(self);
    break;
  }
}
