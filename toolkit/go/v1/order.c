/* Merges the procs' records.
 *
 * 1. Each proc is a lane. CPU samples are another, and so are the syscall exits that carry their
 *    real time: both are written late, so each proc's lane passes over them.
 * 2. A heap gives the lane whose next record is earliest; of equals, the first in the file.
 * 3. A record that hands a goroutine from one proc to another carries a sequence number. If the
 *    goroutine has not reached it, the lane is parked until another lane's record brings that
 * about.
 * 4. That must happen within the same tick. Otherwise records are missing or the clocks are wrong.
 */
#include "toolkit/go/v1/order.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum v1_status { V1_UNBORN, V1_RUNNABLE, V1_RUNNING, V1_WAITING, V1_ENDED } v1_status;

enum { V1_STATUS_BITS = 3, V1_STATUS_MASK = (1 << V1_STATUS_BITS) - 1 };

static const char *const v1_status_names[] = {"not created", "runnable", "running", "waiting",
                                              "ended"};

/* Collections are numbered too. No goroutine has this id, so it can stand for the collector. */
enum { V1_COLLECTOR = 0 };

typedef enum v1_numbering {
  V1_NO_CHANGE,
  V1_UNCOUNTED, /* The proc that runs the goroutine stops running it. */
  V1_COUNTED,   /* It takes the next sequence number, whichever that is. */
  V1_NUMBERED   /* It takes the one that it names. */
} v1_numbering;

/* What a record does to a goroutine. */
typedef struct v1_change {
  v1_numbering numbering;
  uint64_t goroutine;
  v1_status from, to;
  uint64_t sequence;
} v1_change;

struct tml_go_v1_lane {
  tml_go_v1_step step;             /* Its next record. */
  const tml_go_v1_late_list *late; /* NULL for a proc. */
  size_t batch, position;          /* A place; or with `late`, an index. */
  bool is_parked;
  uint64_t next_parked; /* A lane's index plus one. */
};

static v1_change v1_change_of(const tml_go_v1_step *step) {
  const tml_go1_record *r = &step->record;
  switch (r->which) {
  case TML_GO1_GO_CREATE:
    return (v1_change){V1_COUNTED, r->go_create.g, V1_UNBORN, V1_RUNNABLE, 0};
  case TML_GO1_GO_WAITING:
    return (v1_change){V1_NUMBERED, r->go_waiting.g, V1_RUNNABLE, V1_WAITING, 1};
  case TML_GO1_GO_IN_SYSCALL:
    return (v1_change){V1_NUMBERED, r->go_in_syscall.g, V1_RUNNABLE, V1_WAITING, 1};
  case TML_GO1_GO_START:
    return (v1_change){V1_NUMBERED, r->go_start.g, V1_RUNNABLE, V1_RUNNING, r->go_start.seq};
  case TML_GO1_GO_START_LABEL:
    return (v1_change){V1_NUMBERED, r->go_start_label.g, V1_RUNNABLE, V1_RUNNING,
                       r->go_start_label.seq};
  case TML_GO1_GO_START_LOCAL:
    return (v1_change){V1_COUNTED, r->go_start_local.g, V1_RUNNABLE, V1_RUNNING, 0};
  case TML_GO1_GO_UNBLOCK:
    return (v1_change){V1_NUMBERED, r->go_unblock.g, V1_WAITING, V1_RUNNABLE, r->go_unblock.seq};
  case TML_GO1_GO_UNBLOCK_LOCAL:
    return (v1_change){V1_COUNTED, r->go_unblock_local.g, V1_WAITING, V1_RUNNABLE, 0};
  case TML_GO1_GO_SYS_EXIT:
    return (v1_change){V1_NUMBERED, r->go_sys_exit.g, V1_WAITING, V1_RUNNABLE, r->go_sys_exit.seq};
  case TML_GO1_GO_SYS_EXIT_LOCAL:
    return (v1_change){V1_COUNTED, r->go_sys_exit_local.g, V1_WAITING, V1_RUNNABLE, 0};
  case TML_GO1_GO_SCHED:
  case TML_GO1_GO_PREEMPT:
    return (v1_change){V1_UNCOUNTED, step->goroutine, V1_RUNNING, V1_RUNNABLE, 0};
  case TML_GO1_GO_END:
  case TML_GO1_GO_STOP:
    return (v1_change){V1_UNCOUNTED, step->goroutine, V1_RUNNING, V1_ENDED, 0};
  case TML_GO1_GO_SLEEP:
  case TML_GO1_GO_BLOCK:
  case TML_GO1_GO_BLOCK_SEND:
  case TML_GO1_GO_BLOCK_RECV:
  case TML_GO1_GO_BLOCK_SELECT:
  case TML_GO1_GO_BLOCK_SYNC:
  case TML_GO1_GO_BLOCK_COND:
  case TML_GO1_GO_BLOCK_NET:
  case TML_GO1_GO_BLOCK_GC:
  case TML_GO1_GO_SYS_BLOCK:
    return (v1_change){V1_UNCOUNTED, step->goroutine, V1_RUNNING, V1_WAITING, 0};
  case TML_GO1_GC_START:
    return (v1_change){V1_NUMBERED, V1_COLLECTOR, V1_UNBORN, V1_UNBORN, r->gc_start.seq};
  default:
    return (v1_change){0};
  }
}

/* Lanes */

static bool v1_belongs_to_proc(const tml_go1_record *record) {
  switch (record->which) {
  case TML_GO1_BATCH:
  case TML_GO1_FREQUENCY:
  case TML_GO1_STACK:
  case TML_GO1_STRING:
  case TML_GO1_TIMER_GOROUTINE:
  case TML_GO1_CPU_SAMPLE:
    return false;
  default:
    return !tml_go_v1_exit_ticks(record);
  }
}

static bool v1_advance_proc(const tml_go_v1_trace *trace, tml_go_v1_lane *lane) {
  tml_go_v1_step *step = &lane->step;
  do {
    if (lane->position == trace->batches[lane->batch].end) {
      lane->batch = trace->batches[lane->batch].next;
      if (!lane->batch)
        return false;
      lane->position = trace->batches[lane->batch].start;
    }
    step->place = lane->position;
    lane->position = tml_go_v1_trace_record(trace, step->place, &step->record);
    if (step->record.which == TML_GO1_BATCH)
      step->ticks = step->record.batch.ticks;
    else if (step->record.which != TML_GO1_CPU_SAMPLE)
      step->ticks += step->record.dt;
  } while (!v1_belongs_to_proc(&step->record));
  return true;
}

/* Moves to the lane's next record. False if it has none. */
static bool v1_advance(const tml_go_v1_trace *trace, tml_go_v1_lane *lane) {
  if (!lane->late)
    return v1_advance_proc(trace, lane);
  if (lane->position == lane->late->count)
    return false;
  const tml_go_v1_late *late = &lane->late->items[lane->position++];
  lane->step.place = late->place;
  lane->step.ticks = late->ticks;
  tml_go_v1_trace_record(trace, late->place, &lane->step.record);
  return true;
}

/* The heap */

static bool v1_goes_before(const tml_go_v1_lane *a, const tml_go_v1_lane *b) {
  return a->step.ticks != b->step.ticks ? a->step.ticks < b->step.ticks : a < b;
}

static void v1_push(tml_go_v1_order *order, tml_go_v1_lane *lane) {
  size_t at = order->heap_count++;
  for (; at && v1_goes_before(lane, order->heap[(at - 1) / 2]); at = (at - 1) / 2)
    order->heap[at] = order->heap[(at - 1) / 2];
  order->heap[at] = lane;
}

static void v1_replace_root(tml_go_v1_order *order, tml_go_v1_lane *lane) {
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < order->heap_count; at = child) {
    child +=
        child + 1 < order->heap_count && v1_goes_before(order->heap[child + 1], order->heap[child]);
    if (!v1_goes_before(order->heap[child], lane))
      break;
    order->heap[at] = order->heap[child];
  }
  order->heap[at] = lane;
}

static void v1_remove_root(tml_go_v1_order *order) {
  v1_replace_root(order, order->heap[--order->heap_count]);
}

/* Waiting */

static uint64_t v1_state(uint64_t sequence, v1_status status) {
  return sequence << V1_STATUS_BITS | status;
}

/* Two waits that share a key only wake a lane too early, and it is then parked again. */
static uint64_t v1_wait_key(uint64_t goroutine, uint64_t state) {
  return goroutine * TML_GOLDEN_RATIO + state;
}

static tml_status v1_park_root(tml_go_v1_order *order, const v1_change *change, tml_error *error) {
  tml_go_v1_lane *lane = order->heap[0];
  uint64_t key = v1_wait_key(change->goroutine, v1_state(change->sequence, change->from));
  lane->is_parked = true;
  lane->next_parked = tml_map_get(&order->parked, key);
  v1_remove_root(order);
  return tml_map_put(&order->parked, key, lane->step.lane + 1) == TML_OK
             ? TML_OK
             : tml_fail_no_memory(error);
}

static void v1_wake(tml_go_v1_order *order, uint64_t key) {
  for (uint64_t next = tml_map_get(&order->parked, key); next;) {
    tml_go_v1_lane *lane = &order->lanes[next - 1];
    next = lane->next_parked;
    lane->is_parked = false;
    v1_push(order, lane);
  }
  tml_map_remove(&order->parked, key);
}

static TML_COLD tml_status v1_explain_wait(const tml_go_v1_order *order, tml_error *error) {
  const tml_go_v1_lane *lane = order->lanes;
  while (!lane->is_parked)
    lane++;
  v1_change change = v1_change_of(&lane->step);
  uint64_t state = tml_map_get(&order->goroutines, change.goroutine);
  char who[32] = "a syscall's exit", what[160];
  if (!lane->late)
    snprintf(who, sizeof who, "proc %" PRId64,
             (int64_t)tml_go_v1_proc_at(order->trace, lane->step.lane)->number);
  if (lane->step.record.which == TML_GO1_GC_START)
    snprintf(what, sizeof what, "collection %" PRIu64 ", but the next is %" PRIu64, change.sequence,
             state >> V1_STATUS_BITS);
  else
    snprintf(what, sizeof what,
             "goroutine %" PRIu64 " to be %s at sequence number %" PRIu64
             ", but it is %s at %" PRIu64,
             change.goroutine, v1_status_names[change.from], change.sequence,
             v1_status_names[state & V1_STATUS_MASK], state >> V1_STATUS_BITS);
  return tml_go_v1_refuse(order->trace, lane->step.place, error,
                          "the records cannot be ordered: %s waits for %s; records are missing, or "
                          "the CPUs' clocks disagree",
                          who, what);
}

/* Taking a record */

static tml_status v1_check_change(const tml_go_v1_order *order, const tml_go_v1_step *step,
                                  const v1_change *change, uint64_t state, tml_error *error) {
  v1_status status = (v1_status)(state & V1_STATUS_MASK);
  if (!change->goroutine && step->record.which != TML_GO1_GC_START)
    return tml_go_v1_refuse(order->trace, step->place, error, "%s",
                            change->from == V1_RUNNING ? "its proc is running no goroutine"
                                                       : "0 is not a goroutine's id");
  if (status != change->from)
    return tml_go_v1_refuse(order->trace, step->place, error,
                            "goroutine %" PRIu64 " must be %s, but it is %s", change->goroutine,
                            v1_status_names[change->from], v1_status_names[status]);
  if (change->to == V1_RUNNING && step->goroutine)
    return tml_go_v1_refuse(order->trace, step->place, error,
                            "goroutine %" PRIu64 " starts while its proc runs goroutine %" PRIu64,
                            change->goroutine, step->goroutine);
  return TML_OK;
}

/* Go's reader takes a CPU sample between the two records as a sign that the syscall returned. */
static bool v1_blocks(const tml_go_v1_order *order, const tml_go_v1_lane *lane) {
  if (lane->step.record.which != TML_GO1_GO_SYS_BLOCK)
    return false;
  uint64_t sample = tml_map_get(&order->next_sample, lane->step.goroutine);
  return !sample || order->trace->samples.items[sample - 1].ticks >= lane->step.ticks;
}

static tml_status v1_pass_sample(tml_go_v1_order *order, const tml_go_v1_lane *lane) {
  uint64_t goroutine = lane->step.record.cpu_sample.g;
  size_t later = order->later_sample[lane->position - 1];
  if (later)
    return tml_map_put(&order->next_sample, goroutine, later);
  tml_map_remove(&order->next_sample, goroutine);
  return TML_OK;
}

static tml_status v1_take_root(tml_go_v1_order *order, const v1_change *change, uint64_t state,
                               tml_go_v1_step *step, tml_error *error) {
  tml_go_v1_lane *lane = order->heap[0];
  *step = lane->step;
  step->subject = change->goroutine;
  if (step->record.which == TML_GO1_CPU_SAMPLE && v1_pass_sample(order, lane) != TML_OK)
    return tml_fail_no_memory(error);
  if (v1_advance(order->trace, lane)) {
    step->blocks = step->record.which == TML_GO1_GO_SYS_CALL && v1_blocks(order, lane);
    v1_replace_root(order, lane);
  } else {
    v1_remove_root(order);
  }
  if (change->numbering == V1_NO_CHANGE)
    return TML_OK;

  tml_status status = v1_check_change(order, step, change, state, error);
  if (status != TML_OK)
    return status;
  if (change->from == V1_RUNNING || change->to == V1_RUNNING)
    lane->step.goroutine = change->to == V1_RUNNING ? change->goroutine : 0;
  state = v1_state((state >> V1_STATUS_BITS) + (change->numbering != V1_UNCOUNTED), change->to);
  if (order->parked.count)
    v1_wake(order, v1_wait_key(change->goroutine, state));
  return tml_map_put(&order->goroutines, change->goroutine, state) == TML_OK
             ? TML_OK
             : tml_fail_no_memory(error);
}

tml_status tml_go_v1_order_next(tml_go_v1_order *order, tml_go_v1_step *step, tml_error *error) {
  while (order->heap_count) {
    const tml_go_v1_step *first = &order->heap[0]->step;
    if (first->ticks < order->ticks)
      return tml_go_v1_refuse(order->trace, first->place, error,
                              "time goes back from tick %" PRIu64 " to tick %" PRIu64, order->ticks,
                              first->ticks);
    if (first->ticks > order->ticks && order->parked.count)
      break;
    order->ticks = first->ticks;
    v1_change change = v1_change_of(first);
    uint64_t state = change.numbering ? tml_map_get(&order->goroutines, change.goroutine) : 0;
    if (change.numbering != V1_NUMBERED ||
        (state >> V1_STATUS_BITS == change.sequence && (state & V1_STATUS_MASK) == change.from))
      return v1_take_root(order, &change, state, step, error);
    tml_status status = v1_park_root(order, &change, error);
    if (status != TML_OK)
      return status;
  }
  return order->parked.count ? v1_explain_wait(order, error) : TML_END;
}

static tml_status v1_chain_samples(tml_go_v1_order *order) {
  const tml_go_v1_late_list *samples = &order->trace->samples;
  tml_status status = TML_OK;
  for (size_t number = samples->count; number && status == TML_OK; number--) {
    tml_go1_record record;
    tml_go_v1_trace_record(order->trace, samples->items[number - 1].place, &record);
    order->later_sample[number - 1] = tml_map_get(&order->next_sample, record.cpu_sample.g);
    status = tml_map_put(&order->next_sample, record.cpu_sample.g, number);
  }
  return status;
}

tml_status tml_go_v1_order_start(tml_go_v1_order *order, const tml_go_v1_trace *trace,
                                 tml_error *error) {
  size_t lane_count = trace->procs.count + 2; /* The exits, then the samples. */
  order->trace = trace;
  order->lanes = calloc(lane_count, sizeof *order->lanes);
  order->heap = calloc(lane_count, sizeof(tml_go_v1_lane *));
  order->later_sample = calloc(trace->samples.count + 1, sizeof *order->later_sample);
  if (!order->lanes || !order->heap || !order->later_sample || v1_chain_samples(order) != TML_OK)
    return tml_fail_no_memory(error);
  for (size_t i = 0; i < lane_count; i++) {
    tml_go_v1_lane *lane = &order->lanes[i];
    lane->step.lane = i;
    if (i < trace->procs.count) {
      lane->batch = tml_go_v1_proc_at(trace, i)->first_batch;
      lane->position = trace->batches[lane->batch].start;
    } else {
      lane->late = i == trace->procs.count ? &trace->exits : &trace->samples;
    }
    if (v1_advance(trace, lane))
      v1_push(order, lane);
  }
  return TML_OK;
}

void tml_go_v1_order_free(tml_go_v1_order *order) {
  free(order->lanes);
  free(order->heap);
  free(order->later_sample);
  tml_map_free(&order->goroutines);
  tml_map_free(&order->parked);
  tml_map_free(&order->next_sample);
}
