/* The state before a window, restated.
 *
 * A status can state what a goroutine or proc is, but there is none for a task, a region, a metric
 * or a stopped world: only a running goroutine can begin those. So a goroutine that has any runs
 * for a few nanoseconds, begins them again, and then goes into the state that it is really in. If
 * it has no proc it borrows one, which is why those that have their own come last. */
#include "toolkit/go/rewrite/restate.h"

#include <stdlib.h>

static tml_status note_last_stop(tml_go_past *past, const tml_go_goroutine_transition *change) {
  uint64_t goroutine = tml_id_number(change->goroutine);
  if (change->to == TML_GO_GOROUTINE_NOT_EXIST)
    tml_map_remove(&past->last_stops, goroutine);
  if (!change->stack.count)
    return TML_OK;
  tml_error *error = past->follower.error;
  uint32_t stack, reason;
  if (tml_go_intern_calls(&past->tables, &change->stack, &stack, error) != TML_OK ||
      tml_go_intern_string(&past->tables, &change->reason, &reason, error) != TML_OK)
    return error->status;
  return tml_map_put(&past->last_stops, goroutine, (uint64_t)reason << 32 | stack) == TML_OK
             ? TML_OK
             : tml_fail_no_memory(error);
}

void tml_go_past_open(tml_go_past *past, const tml_go_reader *reader, tml_error *error) {
  past->follower = tml_go_rewriter_open(NULL, tml_go_reader_version(reader), NULL, error);
  past->follower.reader = reader;
  past->tables.trusts_aliases = true;
}

void tml_go_past_follow(tml_go_past *past, const tml_go_event *event) {
  tml_go_rewriter_pass(&past->follower, event);
  if (past->follower.status != TML_OK)
    return;
  if (event->kind == TML_GO_GOROUTINE_TRANSITION)
    past->follower.status = note_last_stop(past, &event->goroutine_transition);
  else if (event->kind == TML_GO_METRIC && event->metric.name < TML_COUNT(past->metrics))
    past->metrics[event->metric.name] = event->metric.value;
  else if (event->kind == TML_GO_SYNC)
    tml_go_interned_forget_aliases(&past->tables);
}

void tml_go_past_free(tml_go_past *past) {
  tml_go_writer_close(past->follower.writer);
  tml_go_interned_free(&past->tables);
  tml_map_free(&past->last_stops);
}

/* Past this many, a proc that the trace does not have is as good to borrow as one that it has. */
enum { SOUGHT_PROCS = 1 << 16 };

typedef struct restatement {
  const tml_go_past *past;
  const tml_go_state *state;
  const tml_go_links *links;
  tml_go_rewriter *rewriter;
  tml_id spare_thread, spare_proc;
  tml_id measurer; /* It runs so that some goroutine does: the first restates the metrics. */
  bool has_metrics;
  tml_map threads;     /* From a goroutine to its thread. */
  tml_map task_runs;   /* From a goroutine to the index of its first task, plus 1. */
  tml_go_begin *tasks; /* By goroutine, and then by age. */
  size_t task_count;
  tml_go_begin *regions; /* Of one goroutine. */
  size_t region_capacity;
} restatement;

static void need_memory(restatement *self, bool has_memory) {
  if (!has_memory && self->rewriter->status == TML_OK)
    self->rewriter->status = tml_fail_no_memory(self->rewriter->error);
}

/* Who and what is restated */

static int compare_open_tasks(const void *a, const void *b) {
  const tml_go_begin *left = a, *right = b;
  if (!tml_id_equal(left->goroutine, right->goroutine))
    return left->goroutine.plus_one < right->goroutine.plus_one ? -1 : 1;
  return (left->index > right->index) - (left->index < right->index);
}

static bool gather_tasks(restatement *self) {
  const tml_map *open = &self->links->tasks;
  self->tasks = calloc(open->count + 1, sizeof *self->tasks);
  if (!self->tasks)
    return false;
  for (size_t i = 0; i < open->capacity; i++)
    if (open->entries[i].value)
      self->tasks[self->task_count++] =
          *(const tml_go_begin *)tml_go_state_item(open->entries[i].value);
  qsort(self->tasks, self->task_count, sizeof *self->tasks, compare_open_tasks);
  for (size_t i = self->task_count; i > 0; i--)
    if (tml_map_put(&self->task_runs, tml_id_number(self->tasks[i - 1].goroutine), i) != TML_OK)
      return false;
  return true;
}

static bool gather_threads(restatement *self) {
  const tml_map *threads = &self->state->threads;
  for (size_t i = 0; i < threads->capacity; i++) {
    const tml_go_thread *thread = tml_go_state_item(threads->entries[i].value);
    if (!thread || tml_id_is_none(thread->id))
      continue;
    self->spare_thread = thread->id;
    if (!tml_id_is_none(thread->goroutine) &&
        tml_map_put(&self->threads, tml_id_number(thread->goroutine), (uintptr_t)thread) != TML_OK)
      return false;
  }
  return true;
}

/* The first, which is below GOMAXPROCS. But a proc that is in a syscall without a goroutine could
 * not be put back there. */
static tml_id choose_spare_proc(const tml_go_state *state) {
  for (uint64_t number = 0;; number++) {
    const tml_go_proc *proc = tml_go_state_proc(state, tml_id_of(number));
    const tml_go_thread *holder = tml_go_holder_of(proc);
    bool can_lend = proc && !(holder && proc->status == TML_GO2_PSTATUS_SYSCALL &&
                              tml_id_is_none(holder->goroutine));
    if (can_lend || (!proc && number >= SOUGHT_PROCS))
      return tml_id_of(number);
  }
}

/* One that is running anyway, if there is any. */
static tml_id choose_measurer(const tml_go_state *state) {
  tml_id measurer = {0};
  for (size_t i = 0; i < state->goroutines.capacity; i++) {
    const tml_go_goroutine *goroutine = tml_go_state_item(state->goroutines.entries[i].value);
    if (goroutine && (tml_id_is_none(measurer) || goroutine->status == TML_GO2_GSTATUS_RUNNING))
      measurer = goroutine->id;
  }
  return measurer;
}

/* What a running goroutine begins again */

static void restate_tasks(restatement *self, tml_id thread, tml_id goroutine) {
  size_t first = (size_t)tml_map_get(&self->task_runs, tml_id_number(goroutine));
  for (size_t i = first - 1;
       i < self->task_count && tml_id_equal(self->tasks[i].goroutine, goroutine); i++) {
    const tml_go_begin *task = &self->tasks[i];
    tml_go_synthesize(
        self->rewriter, thread,
        (tml_go_event){.kind = TML_GO_TASK_BEGIN,
                       .task = {task->task, task->parent, tml_string_of(task->type)}});
  }
}

static void restate_regions(restatement *self, tml_id thread, tml_id goroutine) {
  size_t count = 0;
  for (const tml_go_begin *region =
           tml_go_state_item(tml_map_get(&self->links->regions, tml_id_number(goroutine)));
       region; region = region->outer) {
    if (!TML_RESERVE(self->regions, self->region_capacity, count + 1)) {
      need_memory(self, false);
      return;
    }
    self->regions[count++] = *region;
  }
  while (count) {
    const tml_go_begin *region = &self->regions[--count];
    tml_go_synthesize(self->rewriter, thread,
                      (tml_go_event){.kind = TML_GO_REGION_BEGIN,
                                     .region = {region->task, tml_string_of(region->type)}});
  }
}

static void restate_metrics(restatement *self, tml_id thread) {
  self->has_metrics = true;
  for (size_t name = 0; name < TML_COUNT(self->past->metrics); name++)
    if (self->past->metrics[name].type != TML_VALUE_NONE)
      tml_go_synthesize(
          self->rewriter, thread,
          (tml_go_event){.kind = TML_GO_METRIC,
                         .metric = {(tml_go_metric_name)name, self->past->metrics[name]}});
}

static void restate_stop(restatement *self, tml_id thread, const tml_go_goroutine *goroutine) {
  const tml_strings *strings = &self->past->follower.writer->batches.tables.strings;
  tml_go_range stop = {.name = TML_GO_RANGE_STOP_THE_WORLD,
                       .reason = tml_string_of(tml_strings_get(strings, goroutine->stop_reason)),
                       .goroutine = goroutine->id};
  tml_go_synthesize(self->rewriter, thread,
                    (tml_go_event){.kind = TML_GO_RANGE_BEGIN, .range = stop});
}

/* Go's viewer charges a sweep or an assist to the proc of the thread that states it. */
static void restate_range(restatement *self, tml_id thread, tml_go_range range) {
  tml_go_synthesize(self->rewriter, thread,
                    (tml_go_event){.kind = TML_GO_RANGE_ACTIVE, .range = range});
}

/* Goroutines and procs */

static bool must_run(const restatement *self, tml_id id) {
  const tml_go_goroutine *goroutine = tml_go_state_goroutine(self->state, id);
  return tml_map_get(&self->task_runs, tml_id_number(id)) ||
         tml_map_get(&self->links->regions, tml_id_number(id)) ||
         tml_id_equal(id, self->measurer) ||
         (goroutine && (goroutine->stopping_world || goroutine->assisting));
}

/* Puts a goroutine into its true state, with the reason and the stack that it last showed. */
static void restate_final_state(restatement *self, tml_id thread, tml_id id,
                                tml_go_goroutine_state from) {
  const tml_go_interned *tables = &self->past->tables;
  uint64_t last_stop = tml_map_get(&self->past->last_stops, tml_id_number(id));
  tml_call frames[TML_GO_WRITER_MAX_FRAMES];
  tml_go_goroutine_transition change = {
      .goroutine = id,
      .from = from,
      .to = tml_go_state_of(tml_go_state_goroutine(self->state, id))};
  if (change.to != TML_GO_GOROUTINE_RUNNING)
    change.stack = tml_go_recall_calls(tables, (uint32_t)last_stop, frames);
  if (from == TML_GO_GOROUTINE_RUNNING && change.to == TML_GO_GOROUTINE_WAITING)
    change.reason = tml_string_of(tml_strings_get(&tables->strings, last_stop >> 32));
  if (change.to != from)
    tml_go_synthesize_change(self->rewriter, thread, change);
}

/* The thread has a proc. A goroutine that has ended runs too, if a task that it began is open. */
static void run_goroutine(restatement *self, tml_id thread, tml_id id) {
  const tml_go_goroutine *goroutine = tml_go_state_goroutine(self->state, id);
  tml_go_synthesize_goroutine(self->rewriter, thread, id, TML_GO_GOROUTINE_UNDETERMINED,
                              TML_GO_GOROUTINE_RUNNING);
  if (!self->has_metrics)
    restate_metrics(self, thread);
  restate_tasks(self, thread, id);
  restate_regions(self, thread, id);
  if (goroutine && goroutine->stopping_world)
    restate_stop(self, thread, goroutine);
  if (goroutine && goroutine->assisting)
    restate_range(self, thread, (tml_go_range){.name = TML_GO_RANGE_MARK_ASSIST, .goroutine = id});
  restate_final_state(self, thread, id, TML_GO_GOROUTINE_RUNNING);
}

/* The thread, which may be none, has no proc. */
static void restate_goroutine(restatement *self, tml_id thread, tml_id id) {
  if (!must_run(self, id)) {
    restate_final_state(self, thread, id, TML_GO_GOROUTINE_UNDETERMINED);
    return;
  }
  if (tml_id_is_none(thread))
    thread = self->spare_thread;
  tml_go_synthesize_proc(self->rewriter, thread, self->spare_proc, TML_GO_PROC_IDLE,
                         TML_GO_PROC_RUNNING);
  run_goroutine(self, thread, id);
  tml_go_synthesize_proc(self->rewriter, thread, self->spare_proc, TML_GO_PROC_RUNNING,
                         TML_GO_PROC_IDLE);
}

/* Not so for a goroutine in a syscall that has lost its proc, and has just taken another. */
static bool runs_on_its_proc(const restatement *self, const tml_go_thread *thread) {
  const tml_go_goroutine *goroutine = tml_go_state_goroutine(self->state, thread->goroutine);
  return thread->proc && goroutine &&
         (goroutine->status == TML_GO2_GSTATUS_SYSCALL) ==
             (thread->proc->status == TML_GO2_PSTATUS_SYSCALL);
}

static void restate_ended_goroutine(restatement *self, tml_id id) {
  if (!tml_go_state_goroutine(self->state, id))
    restate_goroutine(self, (tml_id){0}, id);
}

static void restate_threadless_goroutine(restatement *self, tml_id id) {
  if (!tml_map_get(&self->threads, tml_id_number(id)))
    restate_goroutine(self, (tml_id){0}, id);
}

static void restate_procless_goroutine(restatement *self, tml_id id) {
  const tml_go_thread *thread = tml_go_state_item(tml_map_get(&self->threads, tml_id_number(id)));
  if (tml_go_state_goroutine(self->state, id) && !runs_on_its_proc(self, thread))
    restate_goroutine(self, thread->id, id);
}

static void restate_proc(restatement *self, tml_id id) {
  const tml_go_thread *holder = tml_go_holder_of(tml_go_state_proc(self->state, id));
  bool is_stated = tml_go_state_proc(&self->rewriter->writer->state, id);
  if (holder)
    tml_go_synthesize_proc(self->rewriter, holder->id, id,
                           is_stated ? TML_GO_PROC_IDLE : TML_GO_PROC_UNDETERMINED,
                           TML_GO_PROC_RUNNING);
  else if (!is_stated)
    tml_go_synthesize_proc(self->rewriter, (tml_id){0}, id, TML_GO_PROC_UNDETERMINED,
                           TML_GO_PROC_IDLE);
  if (holder && runs_on_its_proc(self, holder))
    run_goroutine(self, holder->id, holder->goroutine);
}

static void restate_sweep(restatement *self, tml_id id) {
  const tml_go_proc *proc = tml_go_state_proc(self->state, id);
  const tml_go_thread *holder = tml_go_holder_of(proc);
  if (proc->sweeping)
    restate_range(self, holder ? holder->id : (tml_id){0},
                  (tml_go_range){.name = TML_GO_RANGE_SWEEP, .proc = id});
}

static void restate_each(restatement *self, const tml_map *map,
                         void (*restate)(restatement *self, tml_id id)) {
  uint64_t *keys = tml_go_sorted_keys(self->rewriter, map);
  for (size_t i = 0; keys && i < map->count && self->rewriter->status == TML_OK; i++)
    restate(self, tml_id_of(keys[i]));
  free(keys);
}

void tml_go_past_restate(const tml_go_past *past, tml_go_rewriter *rewriter) {
  const tml_go_state *state = &past->follower.writer->state;
  restatement self = {.past = past,
                      .state = state,
                      .links = &past->follower.writer->links,
                      .rewriter = rewriter,
                      .spare_thread = TML_ID(0),
                      .spare_proc = choose_spare_proc(state)};
  for (size_t name = 0; name < TML_COUNT(past->metrics); name++)
    if (past->metrics[name].type != TML_VALUE_NONE)
      self.measurer = choose_measurer(state);
  need_memory(&self, gather_tasks(&self) && gather_threads(&self));

  restate_each(&self, &self.task_runs, restate_ended_goroutine);
  restate_each(&self, &state->goroutines, restate_threadless_goroutine);
  restate_each(&self, &self.threads, restate_procless_goroutine);
  restate_each(&self, &state->procs, restate_proc);
  if (state->collector == TML_GO_COLLECTOR_RUNNING)
    restate_range(&self, (tml_id){0}, (tml_go_range){.name = TML_GO_RANGE_MARK_PHASE});
  restate_each(&self, &state->procs, restate_sweep);

  tml_map_free(&self.threads);
  tml_map_free(&self.task_runs);
  free(self.tasks);
  free(self.regions);
}
