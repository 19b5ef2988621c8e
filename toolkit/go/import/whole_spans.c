/* Syscalls and the collector's work from their true start to their true end, whatever pieces the
 * view draws of them. Each is an async span whose id is its goroutine, or for a sweep its proc. */
#include "toolkit/go/import/importer.h"

typedef struct open_span {
  uint64_t key;
  go_slice slice;
} open_span;

enum { KIND_BITS = 3 };

void tml_go_whole_spans_init(go_importer *self) {
  self->whole_spans = TML_KEYED(open_span);
}

static go_place place_of_span(go_slice_kind kind, uint64_t id) {
  switch (kind) {
  case GO_SLICE_SWEEP:
    return go_place_of(GO_SECTION_PROCS, id + 1);
  case GO_SLICE_MARK_PHASE:
    return go_place_of(GO_SECTION_RUNTIME, GO_ROW_GC);
  case GO_SLICE_PAUSE:
    return go_place_of(GO_SECTION_RUNTIME, GO_ROW_PAUSES);
  default:
    return go_place_of_goroutine(id, false);
  }
}

static void emit_span(go_importer *self, uint64_t id, const go_slice *slice, const go_edge *end) {
  bool is_global = slice->kind == GO_SLICE_MARK_PHASE || slice->kind == GO_SLICE_PAUSE;
  const go_goroutine *owner =
      is_global || !self->focus.is_set ? NULL : tml_keyed_find(&self->goroutines, slice->goroutine);
  if (self->focus.is_set && (!(is_global || owner) || !go_shows(self, owner, slice->start) ||
                             self->now < self->focus.start))
    return;
  tml_arg args[GO_MAX_SLICE_ARGS];
  tml_event event = tml_go_event_of_slice(self, slice, end, NULL, args);
  event.kind = TML_EVENT_ASYNC;
  event.id = id;
  event.flags |= TML_NEVER_DRAWN | (owner ? tml_go_task_flags(self, owner) : 0);
  if (slice->goroutine && slice->kind != GO_SLICE_PAUSE)
    args[event.arg_count++] = go_number_arg("goroutine", slice->goroutine);
  tml_go_send(self, place_of_span(slice->kind, id), &event);
}

/* Every generation restates the spans that are open, which is news only the first time. */
static void begin_span(go_importer *self, uint64_t id, go_slice slice) {
  uint64_t key = id << KIND_BITS | slice.kind;
  if (slice.is_clipped && tml_keyed_find(&self->whole_spans, key))
    return;
  open_span *span = tml_keyed_obtain(&self->whole_spans, key);
  if (tml_go_import_check(self, span))
    span->slice = slice;
}

static void end_span(go_importer *self, uint64_t id, go_slice_kind kind, go_edge end) {
  open_span *span = tml_keyed_find(&self->whole_spans, id << KIND_BITS | kind);
  if (!span)
    return;
  emit_span(self, id, &span->slice, &end);
  tml_keyed_remove(&self->whole_spans, span);
}

void tml_go_measure_syscall(go_importer *self, go_goroutine *goroutine) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  if (goroutine->state == TML_GO_GOROUTINE_SYSCALL)
    emit_span(self, goroutine->id, &goroutine->syscall,
              &(go_edge){self->now, .is_blocked = change->to == TML_GO_GOROUTINE_RUNNABLE});
  if (change->to != TML_GO_GOROUTINE_SYSCALL)
    return;
  /* A thread that calls back from C has been outside Go since before its goroutine was made. */
  goroutine->syscall = tml_go_slice_here(self, GO_SLICE_SYSCALL, goroutine->id,
                                         change->from == TML_GO_GOROUTINE_UNDETERMINED);
  goroutine->syscall.is_clipped = change->from != TML_GO_GOROUTINE_RUNNING;
}

void tml_go_measure_range(go_importer *self) {
  const tml_go_event *event = self->event;
  go_slice_kind kind = go_kind_of_range(event->range.name);
  uint64_t owner = go_number_or_0(event->range.goroutine);
  uint64_t id = kind == GO_SLICE_SWEEP ? tml_id_number(event->range.proc) : owner;
  if (event->kind == TML_GO_RANGE_END)
    end_span(self, id, kind, tml_go_end_of_range(self));
  else
    begin_span(self, id,
               tml_go_start_of_range(self, kind == GO_SLICE_SWEEP ? go_number_or_0(event->goroutine)
                                                                  : owner));
}

void tml_go_whole_spans_clip(go_importer *self) {
  const go_edge end = {self->now, .is_clipped = true};
  for (size_t i = 0; i < self->whole_spans.count; i++) {
    const open_span *span = tml_keyed_at(&self->whole_spans, i);
    emit_span(self, span->key >> KIND_BITS, &span->slice, &end);
  }
  for (size_t i = 0; self->measures && i < self->goroutines.count; i++) {
    const go_goroutine *goroutine = tml_keyed_at(&self->goroutines, i);
    if (goroutine->state == TML_GO_GOROUTINE_SYSCALL)
      emit_span(self, goroutine->id, &goroutine->syscall, &end);
  }
}
