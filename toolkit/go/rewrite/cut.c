/* A window of a trace.
 *
 * 1. The events before the window are followed, and not written.
 * 2. The state that they leave is restated, in the nanoseconds just before the window.
 * 3. The window's events are passed on. Generations that lie wholly inside it are copied.
 * 4. A goroutine that has not run since tracing began is first mentioned as the first generation
 *    ends. If the window ends before that, such statuses are fetched, and follow the window. */
#include "toolkit/go/rewrite/cut.h"

#include "toolkit/go/read/reader_parts.h"
#include "toolkit/go/rewrite/generations.h"
#include "toolkit/go/rewrite/restate.h"

#include <inttypes.h>

enum { ONE_SECOND = 1000000000 };

typedef struct cutter {
  tml_go_reader *reader;
  const tml_go_event *event; /* Read, and not yet dealt with. */
  tml_status input;          /* There is an event while this is TML_OK. */
  int64_t first, last;       /* The times of the events so far. */
  int64_t start, end;        /* Of the window. */
  uint64_t task;             /* 0, or the one whose begin and end will set those two. */
  int64_t task_end;          /* 0, or when it ended without having begun. */
  tml_go_event sync;         /* The last one before the window. */
  tml_go_past past;
  tml_go_rewriter rewriter;
} cutter;

static void read_next_event(cutter *cut) {
  cut->input = tml_go_reader_next(cut->reader, &cut->event, cut->rewriter.error);
  if (cut->input == TML_OK)
    cut->last = cut->event->time;
}

static int64_t time_after(int64_t time, int64_t span) {
  return span <= 0 ? time : time > INT64_MAX - span ? INT64_MAX : time + span;
}

static bool is_of_task(const cutter *cut, tml_go_kind kind) {
  return cut->task && cut->event->kind == kind && cut->event->task.id == cut->task;
}

static void follow_the_past(cutter *cut) {
  for (; cut->input == TML_OK && cut->past.follower.status == TML_OK; read_next_event(cut)) {
    if (is_of_task(cut, TML_GO_TASK_BEGIN))
      cut->start = cut->last;
    else if (is_of_task(cut, TML_GO_TASK_END))
      cut->task_end = cut->last;
    if (cut->event->kind == TML_GO_SYNC)
      cut->sync = *cut->event;
    else if (cut->event->time >= cut->start)
      break;
    tml_go_past_follow(&cut->past, cut->event);
  }
  cut->rewriter.status = cut->past.follower.status;
}

static tml_status refuse_empty_window(cutter *cut) {
  while (cut->input == TML_OK)
    read_next_event(cut);
  if (cut->input != TML_END)
    return cut->input;
  if (cut->task_end)
    return tml_fail(cut->rewriter.error, TML_INVALID, 0,
                    "task %" PRIu64 " began before the trace did; `--until %" PRId64
                    "ns` keeps the rest of it",
                    cut->task, cut->task_end - cut->first);
  if (cut->task)
    return tml_fail(cut->rewriter.error, TML_INVALID, 0,
                    "no task %" PRIu64
                    " begins in this trace; `tracemill spans --category task` lists them",
                    cut->task);
  uint64_t length = (uint64_t)cut->last - (uint64_t)cut->first;
  return tml_fail(cut->rewriter.error, TML_INVALID, 0,
                  "the window holds no event; the trace is %" PRIu64 ".%09" PRIu64 "s long",
                  length / ONE_SECOND, length % ONE_SECOND);
}

/* Tells the same clocks at a later time. A snapshot of zeros tells nothing, and stays so. */
static void move_clocks(tml_go_sync *sync, int64_t time) {
  if (!sync->has_clocks || sync->trace_time < 0 || sync->trace_time >= time)
    return;
  uint64_t passed = (uint64_t)(time - sync->trace_time);
  uint64_t nanoseconds = sync->wall_nanoseconds + passed;
  sync->trace_time = time;
  if (sync->mono)
    sync->mono += passed;
  if (sync->wall_seconds || sync->wall_nanoseconds) {
    sync->wall_seconds = (int64_t)((uint64_t)sync->wall_seconds + nanoseconds / ONE_SECOND);
    sync->wall_nanoseconds = nanoseconds % ONE_SECOND;
  }
}

static void restate_at(const cutter *cut, tml_go_rewriter *rewriter, int64_t time) {
  tml_go_event sync = cut->sync;
  sync.time = rewriter->time = time;
  move_clocks(&sync.sync, time);
  tml_go_rewriter_pass(rewriter, &sync);
  tml_go_past_restate(&cut->past, rewriter);
}

/* A dry run of the restatement tells how many nanoseconds it takes. */
static void open_window(cutter *cut) {
  tml_go_rewriter *rewriter = &cut->rewriter;
  const tml_go_state *state = &cut->past.follower.writer->state;
  /* The collections go on from the input's number, so that later generations can be copied. */
  rewriter->writer->state.collector_sequence =
      cut->reader->v2.state.collector_sequence - (state->collector == TML_GO_COLLECTOR_RUNNING);
  if (!state->procs.count && !state->goroutines.count && !state->collector) {
    restate_at(cut, rewriter, cut->sync.time);
    return;
  }
  tml_go_rewriter dry_run =
      tml_go_rewriter_open(NULL, rewriter->writer->batches.params.version, NULL, rewriter->error);
  restate_at(cut, &dry_run, 1);
  int64_t length = dry_run.status == TML_OK ? dry_run.writer->time : 0;
  rewriter->status = tml_go_rewriter_close(&dry_run, TML_END);

  /* A cgo callback's end that the window's start divides is written a nanosecond early. */
  int64_t time = cut->start - 1 - length;
  restate_at(cut, rewriter, time > 0 ? time : 1);
}

/* The first generation may say only once that a range is active, and the restatement has. */
static bool is_restated(const tml_go_state *state, const tml_go_event *event) {
  if (event->kind != TML_GO_RANGE_ACTIVE || state->generation != state->first_generation)
    return false;
  const tml_go_proc *proc = tml_go_state_proc(state, event->range.proc);
  const tml_go_goroutine *goroutine = tml_go_state_goroutine(state, event->range.goroutine);
  return event->range.name == TML_GO_RANGE_MARK_PHASE
             ? state->collector == TML_GO_COLLECTOR_RUNNING
             : (proc && proc->sweeping) || (goroutine && goroutine->assisting);
}

static void pass_event(cutter *cut) {
  tml_go_rewriter *rewriter = &cut->rewriter;
  const tml_go_event *event = cut->event;
  if (event->kind == TML_GO_SYNC)
    cut->sync = *event;
  else if (event->time <= rewriter->writer->time)
    tml_losses_add(rewriter->losses, "events moved later, to make room for those added", 1);
  if (event->kind != TML_GO_TASK_END) {
    tml_go_rewriter_pass(rewriter, event);
    return;
  }
  /* The writer would check the rest against the task's begin, which a copy may have hidden. */
  tml_go_event end = *event;
  end.task = (tml_go_task){.id = event->task.id};
  tml_go_rewriter_pass(rewriter, &end);
  if (is_of_task(cut, TML_GO_TASK_END))
    cut->end = event->time;
}

static bool is_in_window(const cutter *cut) {
  return cut->input == TML_OK && cut->rewriter.status == TML_OK && cut->event->time <= cut->end;
}

static void copy_window(cutter *cut) {
  tml_go_rewriter *rewriter = &cut->rewriter;
  for (; is_in_window(cut); read_next_event(cut)) {
    if (cut->event->kind == TML_GO_SYNC && !cut->task)
      cut->input = tml_go_copy_generations(rewriter, cut->reader, &cut->event, cut->end);
    if (!is_in_window(cut))
      break;
    if (!is_restated(&rewriter->writer->state, cut->event))
      pass_event(cut);
  }
}

static void fetch_late_statuses(cutter *cut) {
  tml_go_rewriter *rewriter = &cut->rewriter;
  rewriter->time = time_after(cut->end, 1);
  for (; cut->input == TML_OK && rewriter->status == TML_OK && cut->event->kind != TML_GO_SYNC;
       read_next_event(cut)) {
    const tml_go_goroutine_transition *change = &cut->event->goroutine_transition;
    if (cut->event->kind != TML_GO_GOROUTINE_TRANSITION ||
        change->from != TML_GO_GOROUTINE_UNDETERMINED || change->to == TML_GO_GOROUTINE_RUNNING ||
        tml_go_state_goroutine(&rewriter->writer->state, change->goroutine))
      continue;
    tml_id thread = change->to == TML_GO_GOROUTINE_SYSCALL ? cut->event->thread : (tml_id){0};
    const tml_go_thread *known = tml_go_state_thread(&rewriter->writer->state, thread);
    if (!known || tml_id_is_none(known->goroutine))
      tml_go_synthesize_change(rewriter, thread, *change);
  }
}

static tml_status cut_window(cutter *cut) {
  follow_the_past(cut);
  if (cut->rewriter.status != TML_OK)
    return cut->rewriter.status;
  if (cut->input != TML_OK || cut->event->time > cut->end)
    return refuse_empty_window(cut);
  open_window(cut);
  copy_window(cut);
  if (cut->sync.sync.n == 1)
    fetch_late_statuses(cut);
  return cut->input == TML_OK ? TML_END : cut->input;
}

static tml_status run_cut(tml_go_reader *reader, int64_t from, int64_t until, uint64_t task,
                          uint32_t version, tml_sink *out, tml_losses *losses, tml_error *error) {
  tml_status status = tml_go_refuse_old(
      tml_go_reader_version(reader), "cut",
      "before 1.22 a trace cannot restate a window's state. `tracemill convert --from T --until T` "
      "writes a window of it as json, perfetto or fxt",
      error);
  if (status != TML_OK)
    return status;

  cutter cut = {.reader = reader,
                .task = task,
                .rewriter = tml_go_rewriter_open(out, version, losses, error)};
  if (cut.rewriter.status == TML_OK) {
    tml_go_past_open(&cut.past, reader, error);
    cut.rewriter.reader = reader;
    read_next_event(&cut);
    cut.first = cut.last;
    cut.start = time_after(cut.first, from);
    cut.end = until < 0 ? INT64_MIN : time_after(cut.first, until);
    status = cut_window(&cut);
  }
  if (cut.rewriter.status == TML_INVALID)
    error->offset = tml_go_reader_progress(reader);
  tml_go_past_free(&cut.past);
  return tml_go_rewriter_close(&cut.rewriter, status);
}

tml_status tml_go_cut(tml_go_reader *reader, int64_t from, int64_t until, uint32_t version,
                      tml_sink *out, tml_losses *losses, tml_error *error) {
  return run_cut(reader, from, until, 0, version, out, losses, error);
}

tml_status tml_go_cut_task(tml_go_reader *reader, uint64_t task, tml_sink *out, tml_losses *losses,
                           tml_error *error) {
  return run_cut(reader, INT64_MAX, INT64_MAX, task, tml_go_reader_version(reader), out, losses,
                 error);
}
