/* Turns the ordered records into the events that Go's reader gives for them, and checks what the
 * order does not: procs, collections and table ids. */
#include "toolkit/go/v1/events.h"
#include "toolkit/go/v1/order.h"

#include <inttypes.h>
#include <stdlib.h>

/* Go's reader shows some events on procs that do not exist. */
enum { V1_TIMER_PROC = 1000001, V1_NETWORK_PROC, V1_SYSCALL_PROC, V1_COLLECTOR_PROC };

/* Times stay far enough below INT64_MAX that making each later than the last cannot overflow. */
#define V1_MAX_NANOSECONDS 0x1p62

typedef struct v1_proc_state {
  tml_id thread;
  bool seen, running, sweeping;
} v1_proc_state;

struct tml_go_v1 {
  tml_go_v1_trace trace;
  tml_go_v1_order order;
  tml_go_v1_step step;
  tml_error *error; /* Of the call in progress. */

  uint64_t first_ticks, syncs;
  double nanoseconds_per_tick;
  int64_t now, last_time;
  bool has_step;         /* `step` was read, and has not been turned into events. */
  bool has_ended;        /* The last Sync was given. */
  tml_go_event follower; /* If it has a kind: the second event of the last record. */

  /* Tracing starts by restating each goroutine, and ends that with a Gomaxprocs. Those of which
   * nothing more was said by then are runnable. */
  bool is_restating;
  uint64_t *restated;
  size_t restated_count, restated_capacity, restated_given;
  tml_map undecided;

  v1_proc_state *procs;       /* By lane. */
  tml_map assisting, polling; /* Sets of goroutines. */
  bool collecting, world_stopped;
  const char *stop_reason;
};

static const char *v1_stop_reason(uint32_t version, uint64_t kind) {
  static const char *const reasons[] = {
      [TML_GO1_STOP_UNKNOWN] = "",
      [TML_GO1_STOP_MARK_TERMINATION] = "GC mark termination",
      [TML_GO1_STOP_SWEEP_TERMINATION] = "GC sweep termination",
      [TML_GO1_STOP_HEAP_DUMP] = "write heap dump",
      [TML_GO1_STOP_GOROUTINE_PROFILE] = "goroutine profile",
      [TML_GO1_STOP_GOROUTINE_PROFILE_CLEANUP] = "goroutine profile cleanup",
      [TML_GO1_STOP_ALL_STACKS] = "all goroutine stack trace",
      [TML_GO1_STOP_READ_MEM_STATS] = "read mem stats",
      [TML_GO1_STOP_ALL_THREADS_SYSCALL] = "AllThreadsSyscall",
      [TML_GO1_STOP_GOMAXPROCS] = "GOMAXPROCS",
      [TML_GO1_STOP_START_TRACE] = "start trace",
      [TML_GO1_STOP_STOP_TRACE] = "stop trace",
      [TML_GO1_STOP_COUNT_PAGES_IN_USE] = "CountPagesInUse (test)",
      [TML_GO1_STOP_READ_METRICS_SLOW] = "ReadMetricsSlow (test)",
      [TML_GO1_STOP_READ_MEM_STATS_SLOW] = "ReadMemStatsSlow (test)",
      [TML_GO1_STOP_PAGE_CACHE_PAGES_LEAKED] = "PageCachePagesLeaked (test)",
      [TML_GO1_STOP_RESET_DEBUG_LOG] = "ResetDebugLog (test)",
  };
  if (version >= 21)
    return kind < TML_COUNT(reasons) ? reasons[kind] : "";
  if (kind == TML_GO1_EARLY_STOP_MARK_TERMINATION)
    return reasons[TML_GO1_STOP_MARK_TERMINATION];
  return kind == TML_GO1_EARLY_STOP_SWEEP_TERMINATION ? reasons[TML_GO1_STOP_SWEEP_TERMINATION]
                                                      : "";
}

static tml_status v1_refuse(tml_go_v1 *v1, const char *cause) {
  return tml_go_v1_refuse(&v1->trace, v1->step.place, v1->error, "%s", cause);
}

static tml_status v1_remember(tml_go_v1 *v1, tml_map *set, uint64_t goroutine) {
  return tml_map_put(set, goroutine, true) == TML_OK ? TML_OK : tml_fail_no_memory(v1->error);
}

/* Whether the goroutine was in the set. */
static bool v1_forget(tml_map *set, uint64_t goroutine) {
  bool was_in = set->count && tml_map_get(set, goroutine);
  if (was_in)
    tml_map_remove(set, goroutine);
  return was_in;
}

static tml_id v1_goroutine_id(uint64_t number) {
  return number ? tml_id_of(number) : (tml_id){0};
}

static void v1_move_to(tml_go_event *event, uint64_t proc) {
  event->proc = tml_id_of(proc);
  event->thread = (tml_id){0};
}

static tml_status v1_string(tml_go_v1 *v1, uint64_t id, tml_string *string) {
  if (tml_go_v1_trace_string(&v1->trace, id, string))
    return TML_OK;
  return tml_go_v1_refuse(&v1->trace, v1->step.place, v1->error,
                          "string %" PRIu64 " is not defined", id);
}

/* Stacks are the last thing in a file, so a missing one means that the file was cut. */
static tml_calls v1_stack(tml_go_v1 *v1, uint64_t id) {
  tml_calls stack;
  if (!tml_go_v1_trace_stack(&v1->trace, id, &stack) && v1->trace.cut.status == TML_OK)
    tml_fail(&v1->trace.cut, TML_TRUNCATED, v1->trace.bytes.size,
             "the trace is truncated: stack %" PRIu64 " is missing from the table at its end", id);
  return stack;
}

/* Goroutines */

static void v1_transition(tml_go_event *event, uint64_t goroutine, tml_go_goroutine_state from,
                          tml_go_goroutine_state to) {
  event->kind = TML_GO_GOROUTINE_TRANSITION;
  event->goroutine_transition =
      (tml_go_goroutine_transition){.goroutine = tml_id_of(goroutine), .from = from, .to = to};
}

static tml_status v1_restate(tml_go_v1 *v1, tml_go_event *event, tml_go_goroutine_state state) {
  v1_forget(&v1->undecided, v1->step.subject);
  event->goroutine = tml_id_of(v1->step.subject);
  v1_transition(event, v1->step.subject, TML_GO_GOROUTINE_UNDETERMINED, state);
  return TML_OK;
}

static tml_status v1_create(tml_go_v1 *v1, tml_go_event *event, const tml_go1_go_create *create) {
  if (v1->is_restating) {
    if (!TML_RESERVE(v1->restated, v1->restated_capacity, v1->restated_count + 1))
      return tml_fail_no_memory(v1->error);
    v1->restated[v1->restated_count++] = create->g;
    return v1_remember(v1, &v1->undecided, create->g);
  }
  v1_transition(event, create->g, TML_GO_GOROUTINE_NOT_EXIST, TML_GO_GOROUTINE_RUNNABLE);
  event->goroutine_transition.stack = v1_stack(v1, create->new_stack);
  event->stack = v1_stack(v1, create->stack);
  return TML_OK;
}

static tml_status v1_start(tml_go_v1 *v1, tml_go_event *event) {
  event->goroutine = tml_id_of(v1->step.subject);
  v1_transition(event, v1->step.subject, TML_GO_GOROUTINE_RUNNABLE, TML_GO_GOROUTINE_RUNNING);
  return TML_OK;
}

static tml_status v1_start_with_label(tml_go_v1 *v1, tml_go_event *event, uint64_t label) {
  event->goroutine = tml_id_of(v1->step.subject);
  v1->follower = *event;
  v1->follower.kind = TML_GO_LABEL;
  v1->follower.label.goroutine = event->goroutine;
  v1_start(v1, event);
  return v1_string(v1, label, &v1->follower.label.label);
}

static tml_status v1_leave(tml_go_v1 *v1, tml_go_event *event, tml_go_goroutine_state to,
                           const char *reason, uint64_t stack) {
  v1_transition(event, v1->step.goroutine, TML_GO_GOROUTINE_RUNNING, to);
  event->goroutine_transition.reason = tml_string_of(tml_bytes_of(reason, strlen(reason)));
  event->goroutine_transition.stack = event->stack = v1_stack(v1, stack);
  return TML_OK;
}

static tml_status v1_block(tml_go_v1 *v1, tml_go_event *event, const char *reason, uint64_t stack) {
  return v1_leave(v1, event, TML_GO_GOROUTINE_WAITING, reason, stack);
}

static tml_status v1_unblock(tml_go_v1 *v1, tml_go_event *event, uint64_t stack) {
  if (v1_forget(&v1->polling, v1->step.subject))
    v1_move_to(event, V1_NETWORK_PROC);
  else if (v1->trace.timers.count && tml_map_get(&v1->trace.timers, v1->step.goroutine))
    v1_move_to(event, V1_TIMER_PROC);
  v1_transition(event, v1->step.subject, TML_GO_GOROUTINE_WAITING, TML_GO_GOROUTINE_RUNNABLE);
  event->stack = v1_stack(v1, stack);
  return TML_OK;
}

/* No record says when a syscall that kept its proc returned, so it lasts a nanosecond. */
static tml_status v1_enter_syscall(tml_go_v1 *v1, tml_go_event *event, uint64_t stack) {
  if (!v1->step.goroutine)
    return v1_refuse(v1, "its proc is running no goroutine");
  if (!v1->step.blocks) {
    v1->follower = *event;
    v1_transition(&v1->follower, v1->step.goroutine, TML_GO_GOROUTINE_SYSCALL,
                  TML_GO_GOROUTINE_RUNNING);
  }
  return v1_leave(v1, event, TML_GO_GOROUTINE_SYSCALL, "", stack);
}

static tml_status v1_exit_syscall(tml_go_v1 *v1, tml_go_event *event) {
  v1_move_to(event, V1_SYSCALL_PROC);
  event->goroutine = tml_id_of(v1->step.subject);
  v1_transition(event, v1->step.subject, TML_GO_GOROUTINE_SYSCALL, TML_GO_GOROUTINE_RUNNABLE);
  return TML_OK;
}

/* Procs */

static tml_status v1_start_proc(tml_go_v1 *v1, tml_go_event *event, uint64_t thread) {
  v1_proc_state *proc = &v1->procs[v1->step.lane];
  if (proc->running)
    return v1_refuse(v1, "its proc is already running");
  event->kind = TML_GO_PROC_TRANSITION;
  event->proc_transition = (tml_go_proc_transition){
      event->proc, proc->seen ? TML_GO_PROC_IDLE : TML_GO_PROC_UNDETERMINED, TML_GO_PROC_RUNNING};
  proc->seen = proc->running = true;
  if (!tml_id_is_none(event->proc))
    event->thread = proc->thread = tml_id_of(thread);
  return TML_OK;
}

static tml_status v1_stop_proc(tml_go_v1 *v1, tml_go_event *event) {
  v1_proc_state *proc = &v1->procs[v1->step.lane];
  if (!proc->running || v1->step.goroutine)
    return v1_refuse(v1, proc->running ? "its proc is still running a goroutine"
                                       : "its proc is not running");
  event->kind = TML_GO_PROC_TRANSITION;
  event->proc_transition =
      (tml_go_proc_transition){event->proc, TML_GO_PROC_RUNNING, TML_GO_PROC_IDLE};
  proc->running = false;
  proc->thread = (tml_id){0};
  return TML_OK;
}

/* Ranges */

static tml_status v1_range(tml_go_v1 *v1, tml_go_event *event, tml_go_kind kind,
                           tml_go_range_name name, bool *is_open) {
  event->kind = kind;
  event->range.name = name;
  if (name == TML_GO_RANGE_SWEEP)
    event->range.proc = event->proc;
  else if (name != TML_GO_RANGE_MARK_PHASE)
    event->range.goroutine = event->goroutine;
  if (*is_open == (kind == TML_GO_RANGE_BEGIN))
    return tml_go_v1_refuse(&v1->trace, v1->step.place, v1->error, "\"%s\" has %s",
                            tml_go_range_name_label(name),
                            *is_open ? "already begun" : "not begun");
  *is_open = !*is_open;
  return TML_OK;
}

static tml_status v1_stop_world(tml_go_v1 *v1, tml_go_event *event, tml_go_kind kind) {
  if (kind == TML_GO_RANGE_BEGIN)
    v1->stop_reason = v1_stop_reason(v1->trace.params.version, v1->step.record.stw_start.kind);
  event->range.reason = tml_string_of(tml_text(v1->stop_reason));
  return v1_range(v1, event, kind, TML_GO_RANGE_STOP_THE_WORLD, &v1->world_stopped);
}

static tml_status v1_sweep(tml_go_v1 *v1, tml_go_event *event, tml_go_kind kind) {
  const tml_go1_record *r = &v1->step.record;
  if (kind == TML_GO_RANGE_BEGIN) {
    event->stack = v1_stack(v1, r->gc_sweep_start.stack);
  } else {
    event->range.attributes[0] =
        (tml_attribute){"bytes swept", TML_NUMBER_VALUE(r->gc_sweep_done.swept)};
    event->range.attributes[1] =
        (tml_attribute){"bytes reclaimed", TML_NUMBER_VALUE(r->gc_sweep_done.reclaimed)};
  }
  return v1_range(v1, event, kind, TML_GO_RANGE_SWEEP, &v1->procs[v1->step.lane].sweeping);
}

/* An assist may have begun before the trace did, so its end needs no begin. */
static tml_status v1_assist(tml_go_v1 *v1, tml_go_event *event, tml_go_kind kind) {
  bool is_open = v1_forget(&v1->assisting, v1->step.goroutine) || kind == TML_GO_RANGE_END;
  tml_status status = v1_range(v1, event, kind, TML_GO_RANGE_MARK_ASSIST, &is_open);
  if (status != TML_OK || !is_open)
    return status;
  event->stack = v1_stack(v1, v1->step.record.gc_mark_assist_start.stack);
  return v1_remember(v1, &v1->assisting, v1->step.goroutine);
}

/* The rest */

static tml_status v1_metric(tml_go_event *event, tml_go_metric_name name, uint64_t value) {
  event->kind = TML_GO_METRIC;
  event->metric = (tml_go_metric){name, TML_NUMBER_VALUE(value)};
  return TML_OK;
}

static tml_status v1_set_procs(tml_go_v1 *v1, tml_go_event *event, const tml_go1_gomaxprocs *set) {
  if (v1->is_restating) {
    v1->is_restating = false;
    return TML_OK;
  }
  event->stack = v1_stack(v1, set->stack);
  return v1_metric(event, TML_GO_METRIC_GOMAXPROCS, set->procs);
}

static tml_status v1_begin_task(tml_go_v1 *v1, tml_go_event *event,
                                const tml_go1_user_task_create *task) {
  event->kind = TML_GO_TASK_BEGIN;
  event->task = (tml_go_task){.id = task->task, .parent = task->parent};
  event->stack = v1_stack(v1, task->stack);
  return v1_string(v1, task->name, &event->task.type);
}

static tml_status v1_end_task(tml_go_v1 *v1, tml_go_event *event,
                              const tml_go1_user_task_end *task) {
  event->kind = TML_GO_TASK_END;
  event->task.id = task->task;
  event->stack = v1_stack(v1, task->stack);
  return TML_OK;
}

static tml_status v1_region(tml_go_v1 *v1, tml_go_event *event, const tml_go1_user_region *region) {
  if (region->mode != TML_GO1_REGION_MODE_BEGIN && region->mode != TML_GO1_REGION_MODE_END)
    return v1_refuse(v1, "its mode is neither Begin nor End");
  event->kind = region->mode == TML_GO1_REGION_MODE_END ? TML_GO_REGION_END : TML_GO_REGION_BEGIN;
  event->region.task = region->task;
  event->stack = v1_stack(v1, region->stack);
  return v1_string(v1, region->name, &event->region.type);
}

static tml_status v1_log(tml_go_v1 *v1, tml_go_event *event, const tml_go1_user_log *log) {
  event->kind = TML_GO_LOG;
  event->log = (tml_go_log){.task = log->task, .message = tml_string_of(log->message)};
  event->stack = v1_stack(v1, log->stack);
  return v1_string(v1, log->key, &event->log.category);
}

static tml_status v1_sample(tml_go_v1 *v1, tml_go_event *event, const tml_go1_cpu_sample *sample) {
  event->kind = TML_GO_STACK_SAMPLE;
  event->proc = sample->p > INT32_MAX ? (tml_id){0} : tml_id_of(sample->p);
  event->goroutine = v1_goroutine_id(sample->g);
  event->stack = v1_stack(v1, sample->stack);
  return TML_OK;
}

/* Leaves the event without a kind if the record gives none. There is no default case, so that a new
 * record in the spec is a compiler's warning here. */
static tml_status v1_translate(tml_go_v1 *v1, const tml_go1_record *r, tml_go_event *event) {
  switch ((tml_go1_record_which)r->which) {
  case TML_GO1_GO_CREATE:
    return v1_create(v1, event, &r->go_create);
  case TML_GO1_GO_WAITING:
    return v1_restate(v1, event, TML_GO_GOROUTINE_WAITING);
  case TML_GO1_GO_IN_SYSCALL:
    return v1_restate(v1, event, TML_GO_GOROUTINE_SYSCALL);
  case TML_GO1_GO_START:
  case TML_GO1_GO_START_LOCAL:
    return v1->is_restating ? v1_restate(v1, event, TML_GO_GOROUTINE_RUNNING) : v1_start(v1, event);
  case TML_GO1_GO_START_LABEL:
    return v1_start_with_label(v1, event, r->go_start_label.label);
  case TML_GO1_GO_END:
    return v1_leave(v1, event, TML_GO_GOROUTINE_NOT_EXIST, "", 0);
  case TML_GO1_GO_SCHED:
    return v1_leave(v1, event, TML_GO_GOROUTINE_RUNNABLE, "runtime.Gosched", r->go_sched.stack);
  case TML_GO1_GO_PREEMPT:
    return v1_leave(v1, event, TML_GO_GOROUTINE_RUNNABLE, "preempted", r->go_preempt.stack);
  case TML_GO1_GO_STOP:
    return v1_block(v1, event, "forever", r->go_stop.stack);
  case TML_GO1_GO_SLEEP:
    return v1_block(v1, event, "sleep", r->go_sleep.stack);
  case TML_GO1_GO_BLOCK:
    return v1_block(v1, event, "", r->go_block.stack);
  case TML_GO1_GO_BLOCK_SEND:
    return v1_block(v1, event, "chan send", r->go_block_send.stack);
  case TML_GO1_GO_BLOCK_RECV:
    return v1_block(v1, event, "chan receive", r->go_block_recv.stack);
  case TML_GO1_GO_BLOCK_SELECT:
    return v1_block(v1, event, "select", r->go_block_select.stack);
  case TML_GO1_GO_BLOCK_SYNC:
    return v1_block(v1, event, "sync", r->go_block_sync.stack);
  case TML_GO1_GO_BLOCK_COND:
    return v1_block(v1, event, "sync.(*Cond).Wait", r->go_block_cond.stack);
  case TML_GO1_GO_BLOCK_GC:
    return v1_block(v1, event, "GC mark assist wait for work", r->go_block_gc.stack);
  case TML_GO1_GO_BLOCK_NET:
    v1_block(v1, event, "network", r->go_block_net.stack);
    return v1_remember(v1, &v1->polling, v1->step.goroutine);
  case TML_GO1_GO_UNBLOCK:
    return v1_unblock(v1, event, r->go_unblock.stack);
  case TML_GO1_GO_UNBLOCK_LOCAL:
    return v1_unblock(v1, event, r->go_unblock_local.stack);
  case TML_GO1_GO_SYS_CALL:
    return v1_enter_syscall(v1, event, r->go_sys_call.stack);
  case TML_GO1_GO_SYS_EXIT:
  case TML_GO1_GO_SYS_EXIT_LOCAL:
    return v1_exit_syscall(v1, event);

  case TML_GO1_PROC_START:
    return v1_start_proc(v1, event, r->proc_start.thread);
  case TML_GO1_PROC_STOP:
    return v1_stop_proc(v1, event);
  case TML_GO1_GOMAXPROCS:
    return v1_set_procs(v1, event, &r->gomaxprocs);

  case TML_GO1_GC_START:
    v1_move_to(event, V1_COLLECTOR_PROC);
    event->stack = v1_stack(v1, r->gc_start.stack);
    return v1_range(v1, event, TML_GO_RANGE_BEGIN, TML_GO_RANGE_MARK_PHASE, &v1->collecting);
  case TML_GO1_GC_DONE:
    return v1_range(v1, event, TML_GO_RANGE_END, TML_GO_RANGE_MARK_PHASE, &v1->collecting);
  case TML_GO1_STW_START:
    return v1_stop_world(v1, event, TML_GO_RANGE_BEGIN);
  case TML_GO1_STW_DONE:
    return v1_stop_world(v1, event, TML_GO_RANGE_END);
  case TML_GO1_GC_SWEEP_START:
    return v1_sweep(v1, event, TML_GO_RANGE_BEGIN);
  case TML_GO1_GC_SWEEP_DONE:
    return v1_sweep(v1, event, TML_GO_RANGE_END);
  case TML_GO1_GC_MARK_ASSIST_START:
    return v1_assist(v1, event, TML_GO_RANGE_BEGIN);
  case TML_GO1_GC_MARK_ASSIST_DONE:
    return v1_assist(v1, event, TML_GO_RANGE_END);
  case TML_GO1_HEAP_ALLOC:
    return v1_metric(event, TML_GO_METRIC_HEAP_OBJECTS, r->heap_alloc.mem);
  case TML_GO1_HEAP_GOAL:
    return v1_metric(event, TML_GO_METRIC_HEAP_GOAL, r->heap_goal.mem);

  case TML_GO1_USER_TASK_CREATE:
    return v1_begin_task(v1, event, &r->user_task_create);
  case TML_GO1_USER_TASK_END:
    return v1_end_task(v1, event, &r->user_task_end);
  case TML_GO1_USER_REGION:
    return v1_region(v1, event, &r->user_region);
  case TML_GO1_USER_LOG:
    return v1_log(v1, event, &r->user_log);
  case TML_GO1_CPU_SAMPLE:
    return v1_sample(v1, event, &r->cpu_sample);

  case TML_GO1_GO_SYS_BLOCK:
  case TML_GO1_FUTILE_WAKEUP:
  case TML_GO1_UNKNOWN_RECORD:
  case TML_GO1_BATCH:
  case TML_GO1_FREQUENCY:
  case TML_GO1_STACK:
  case TML_GO1_STRING:
  case TML_GO1_TIMER_GOROUTINE:
    break;
  }
  return TML_OK;
}

static tml_status v1_use_step(tml_go_v1 *v1, tml_go_event *event) {
  const tml_go_v1_step *step = &v1->step;
  double time = (double)(step->ticks - v1->first_ticks) * v1->nanoseconds_per_tick;
  if (time >= V1_MAX_NANOSECONDS)
    return v1_refuse(v1, "it is more than 146 years after the first event");
  v1->now = (int64_t)time;
  v1->has_step = false;
  if (step->lane < v1->trace.procs.count) {
    event->thread = v1->procs[step->lane].thread;
    event->proc = tml_id_of(tml_go_v1_proc_at(&v1->trace, step->lane)->number);
    event->goroutine = v1_goroutine_id(step->goroutine);
  }
  return v1_translate(v1, &step->record, event);
}

static void v1_sync(tml_go_v1 *v1, tml_go_event *event) {
  event->kind = TML_GO_SYNC;
  event->sync.n = ++v1->syncs;
  event->sync.frequency = v1->has_ended ? 0 : v1->trace.frequency;
}

/* Gives one event without its time, or leaves it without a kind. */
static tml_status v1_produce(tml_go_v1 *v1, tml_go_event *event) {
  if (v1->follower.kind) {
    *event = v1->follower;
    v1->follower.kind = 0;
    return TML_OK;
  }
  memset(event, 0, sizeof *event);
  if (!v1->is_restating && v1->restated_given < v1->restated_count) {
    uint64_t goroutine = v1->restated[v1->restated_given++];
    if (v1_forget(&v1->undecided, goroutine))
      v1_transition(event, goroutine, TML_GO_GOROUTINE_UNDETERMINED, TML_GO_GOROUTINE_RUNNABLE);
    return TML_OK;
  }
  tml_status status =
      v1->has_step ? TML_OK : tml_go_v1_order_next(&v1->order, &v1->step, v1->error);
  if (status == TML_END) {
    v1->has_ended = true;
    v1_sync(v1, event);
    return TML_OK;
  }
  if (status != TML_OK || v1->syncs)
    return status == TML_OK ? v1_use_step(v1, event) : status;
  /* The first record is at time 0, and the first Sync just before it. */
  v1->first_ticks = v1->step.ticks;
  v1->has_step = true;
  v1->now = -1;
  v1->last_time = -2;
  v1_sync(v1, event);
  return TML_OK;
}

tml_status tml_go_v1_next(tml_go_v1 *v1, tml_go_event *event, uint64_t *offset, tml_error *error) {
  if (v1->has_ended) {
    *offset = v1->trace.bytes.size;
    if (v1->trace.cut.status == TML_OK)
      return TML_END;
    *error = v1->trace.cut;
    return TML_TRUNCATED;
  }
  v1->error = error;
  tml_status status;
  do
    status = v1_produce(v1, event);
  while (status == TML_OK && !event->kind);
  /* No two events have one time. */
  bool is_later = v1->now > v1->last_time && !v1->has_ended;
  event->time = v1->last_time = is_later ? v1->now : v1->last_time + 1;
  *offset = v1->has_ended ? v1->trace.bytes.size : v1->step.place;
  return status;
}

static tml_status v1_prepare(tml_go_v1 *v1, tml_file *file, tml_error *error) {
  tml_status status = tml_go_v1_trace_load(&v1->trace, file, error);
  if (status != TML_OK)
    return status;
  v1->nanoseconds_per_tick = 1e9 / (double)v1->trace.frequency;
  v1->last_time = -1;
  v1->is_restating = true;
  v1->stop_reason = "";
  v1->procs = calloc(v1->trace.procs.count, sizeof *v1->procs);
  return v1->procs ? tml_go_v1_order_start(&v1->order, &v1->trace, error)
                   : tml_fail_no_memory(error);
}

tml_status tml_go_v1_open(tml_go_v1 **v1, tml_file *file, tml_error *error) {
  *v1 = calloc(1, sizeof **v1);
  tml_status status = *v1 ? v1_prepare(*v1, file, error) : tml_fail_no_memory(error);
  if (status != TML_OK) {
    tml_go_v1_close(*v1);
    *v1 = NULL;
  }
  return status;
}

void tml_go_v1_close(tml_go_v1 *v1) {
  if (!v1)
    return;
  tml_go_v1_order_free(&v1->order);
  tml_go_v1_trace_free(&v1->trace);
  free(v1->restated);
  free(v1->procs);
  tml_map_free(&v1->undecided);
  tml_map_free(&v1->assisting);
  tml_map_free(&v1->polling);
  free(v1);
}
