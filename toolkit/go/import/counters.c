/* The counters at the top of the timeline. Each is emitted when one of its series changes. */
#include "toolkit/go/import/importer.h"
#include "toolkit/model/shapes.h"

/* With the collector off, the runtime reports a goal that would flatten the graph. */
#define HIGHEST_HEAP_GOAL (UINT64_C(1) << 50)

typedef enum shape { THREADS = 1, GOROUTINES, HEAP, MOST_PROCS } shape;

/* Only the first series can be a number that comes straight from the trace. */
static inline void emit_counter(go_importer *self, int64_t time, shape which, tml_bytes name,
                                const tml_arg *series, size_t count) {
  self->counters.tally += self->adds_up;
  if (self->adds_up || !go_shows(self, NULL, self->now))
    return;
  bool has_shape = self->consumer->wants & TML_WANT_SHAPES && series[0].as.number <= INT64_MAX;
  tml_event *event = &self->counters.event;
  event->flags = has_shape ? TML_HAS_SHAPE : 0;
  event->weight = has_shape ? which : 0;
  event->start = time;
  event->name = name;
  event->args = series;
  event->arg_count = count;
  go_place place = go_place_of(GO_SECTION_RUNTIME, GO_ROW_GC);
  if (TML_LIKELY(event->kind == TML_EVENT_COUNTER)) {
    tml_go_send(self, place, event);
  } else {
    event->kind = TML_EVENT_COUNTER;
    tml_go_emit(self, place, event);
  }
}

static void emit_threads(go_importer *self) {
  tml_arg series[] = {go_number_arg("InSyscall", self->counters.goroutines[GO_CLASS_SYSCALL]),
                      go_number_arg("Running", self->counters.procs)};
  emit_counter(self, self->now, THREADS, TML_TEXT("Threads"), series, TML_COUNT(series));
}

static void emit_goroutines(go_importer *self) {
  const uint64_t *count = self->counters.goroutines;
  tml_arg series[] = {go_number_arg("GCWaiting", count[GO_CLASS_GC_WAITING]),
                      go_number_arg("Runnable", count[GO_CLASS_RUNNABLE]),
                      go_number_arg("Running", count[GO_CLASS_RUNNING] + count[GO_CLASS_SYSCALL])};
  emit_counter(self, self->now, GOROUTINES, TML_TEXT("Goroutines"), series, TML_COUNT(series));
}

/* Viewers stack the series, so the goal is given as the distance to it. */
static void emit_heap(go_importer *self) {
  uint64_t heap = self->counters.heap, goal = self->counters.heap_goal;
  tml_arg series[] = {go_number_arg("Allocated", heap),
                      go_number_arg("NextGC", goal > heap ? goal - heap : 0)};
  emit_counter(self, self->now, HEAP, TML_TEXT("Heap"), series, TML_COUNT(series));
}

static go_class class_of(tml_go_goroutine_state state, bool is_assisting) {
  switch (state) {
  case TML_GO_GOROUTINE_RUNNABLE:
    return GO_CLASS_RUNNABLE;
  case TML_GO_GOROUTINE_RUNNING:
    return GO_CLASS_RUNNING;
  case TML_GO_GOROUTINE_SYSCALL:
    return GO_CLASS_SYSCALL;
  case TML_GO_GOROUTINE_WAITING:
    return is_assisting ? GO_CLASS_GC_WAITING : GO_CLASS_OTHER;
  default:
    return GO_CLASS_OTHER;
  }
}

void tml_go_count_goroutine(go_importer *self, go_goroutine *goroutine) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  go_class from = goroutine->counted_as, to = class_of(change->to, goroutine->is_assisting);
  if (from == to)
    return;
  goroutine->counted_as = to;
  bool moves_goroutines = !go_is_executing(goroutine->state) || !go_is_executing(change->to);
  bool moves_threads = from == GO_CLASS_SYSCALL || to == GO_CLASS_SYSCALL;
  if (self->adds_up) {
    self->counters.tally += (unsigned)moves_goroutines + moves_threads;
    return;
  }
  self->counters.goroutines[from]--;
  self->counters.goroutines[to]++;
  if (moves_goroutines)
    emit_goroutines(self);
  if (moves_threads)
    emit_threads(self);
}

void tml_go_count_proc(go_importer *self) {
  const tml_go_proc_transition *change = &self->event->proc_transition;
  if (change->to == TML_GO_PROC_RUNNING)
    self->counters.procs++;
  else if (change->from == TML_GO_PROC_RUNNING && self->counters.procs)
    self->counters.procs--;
  else
    return;
  emit_threads(self);
}

static bool update(uint64_t *value, uint64_t news) {
  bool changes = *value != news;
  *value = news;
  return changes;
}

/* Most programs never change it, and a viewer draws nothing for a single value. */
static void follow_most_procs(go_importer *self, uint64_t value) {
  tml_arg before = go_number_arg("Procs", self->counters.most_procs);
  tml_arg after = go_number_arg("Procs", value);
  if (!update(&self->counters.most_procs, value) || !before.as.number)
    return;
  if (!self->counters.has_most_procs_changed)
    emit_counter(self, self->base.importer.timeline.start, MOST_PROCS, TML_TEXT("GOMAXPROCS"),
                 &before, 1);
  self->counters.has_most_procs_changed = true;
  emit_counter(self, self->now, MOST_PROCS, TML_TEXT("GOMAXPROCS"), &after, 1);
}

void tml_go_count_metric(go_importer *self) {
  const tml_go_metric *metric = &self->event->metric;
  uint64_t value = metric->value.number;
  if (metric->name == TML_GO_METRIC_GOMAXPROCS)
    follow_most_procs(self, value);
  else if (metric->name == TML_GO_METRIC_HEAP_OBJECTS
               ? update(&self->counters.heap, value)
               : update(&self->counters.heap_goal, value > HIGHEST_HEAP_GOAL ? 0 : value))
    emit_heap(self);
}
