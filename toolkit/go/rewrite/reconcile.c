/* Saved events, fitted to those before them. */
#include "toolkit/go/rewrite/reconcile.h"

#include "toolkit/go/rewrite/recover.h"

#include <stdlib.h>

/* How far out from the innermost region an end's begin is looked for. */
enum { MISNESTING_DEPTH = 1024 };

/* Regions */

static bool is_placeholder(tml_bytes text) {
  return tml_starts_with(text, TML_TEXT(TML_GO_LOST_TEXT));
}

static bool may_end(const tml_go_begin *begin, const tml_go_region *end) {
  return begin->task == end->task &&
         (tml_bytes_equal(begin->type, end->type.text) || is_placeholder(begin->type) ||
          is_placeholder(end->type.text));
}

static const tml_go_begin *innermost_region(const tml_go_reconciler *reconciler, tml_id goroutine) {
  return tml_go_state_item(
      tml_map_get(&reconciler->rewriter.writer->links.regions, tml_id_number(goroutine)));
}

static const tml_go_begin *find_begin(const tml_go_reconciler *reconciler,
                                      const tml_go_event *end) {
  const tml_go_begin *begin = innermost_region(reconciler, end->goroutine);
  for (size_t depth = 0; begin && depth < MISNESTING_DEPTH; depth++, begin = begin->outer)
    if (may_end(begin, &end->region))
      return begin;
  return NULL;
}

static void set_ends_to_come(tml_go_reconciler *reconciler, uint64_t goroutine, uint64_t count) {
  if (!count)
    tml_map_remove(&reconciler->ended_early, goroutine);
  else if (tml_map_put(&reconciler->ended_early, goroutine, count) != TML_OK)
    reconciler->rewriter.status = tml_fail_no_memory(reconciler->rewriter.error);
}

/* A region that outlives the one around it ends with that one, and its own end is dropped. */
static void reconcile_region_end(tml_go_reconciler *reconciler, tml_go_event end) {
  tml_go_rewriter *rewriter = &reconciler->rewriter;
  uint64_t goroutine = tml_id_number(end.goroutine);
  uint64_t to_come = tml_map_get(&reconciler->ended_early, goroutine);
  const tml_go_begin *begin = find_begin(reconciler, &end), *inner;
  if (!begin && (to_come || innermost_region(reconciler, end.goroutine))) {
    tml_losses_add(rewriter->losses, "misnested region ends dropped", 1);
    set_ends_to_come(reconciler, goroutine, to_come - (to_come > 0));
    return;
  }
  while (rewriter->status == TML_OK &&
         (inner = innermost_region(reconciler, end.goroutine)) != begin) {
    tml_go_synthesize(rewriter, end.thread,
                      (tml_go_event){.kind = TML_GO_REGION_END,
                                     .region = {inner->task, tml_string_of(inner->type)}});
    tml_losses_add(rewriter->losses, "misnested regions now end with the region around them", 1);
    set_ends_to_come(reconciler, goroutine, ++to_come);
  }
  if (begin)
    end.region.type = tml_string_of(begin->type);
  tml_go_rewriter_pass(rewriter, &end);
}

/* Gaps */

/* The spares are the first proc and thread that are not in use. */
static void take_spare_proc(tml_go_reconciler *reconciler, tml_id thread) {
  const tml_go_state *state = &reconciler->rewriter.writer->state;
  while (tml_go_holder_of(tml_go_state_proc(state, tml_id_of(reconciler->spare_proc))))
    reconciler->spare_proc++;
  tml_go_synthesize_proc(&reconciler->rewriter, thread, tml_id_of(reconciler->spare_proc),
                         TML_GO_PROC_IDLE, TML_GO_PROC_RUNNING);
}

static tml_id spare_thread(tml_go_reconciler *reconciler) {
  while (tml_map_get(&reconciler->busy_threads, reconciler->spare_thread))
    reconciler->spare_thread++;
  return tml_id_of(reconciler->spare_thread);
}

static void give_up_proc(tml_go_reconciler *reconciler, const tml_go_thread *thread) {
  if (thread->proc)
    tml_go_synthesize_proc(&reconciler->rewriter, thread->id, thread->proc->id, TML_GO_PROC_RUNNING,
                           TML_GO_PROC_IDLE);
}

static tml_go_goroutine_state state_of_goroutine(const tml_go_reconciler *reconciler,
                                                 tml_id goroutine) {
  return tml_go_state_of(tml_go_state_goroutine(&reconciler->rewriter.writer->state, goroutine));
}

/* From a state that has no thread to any state, along the one path that has no short cuts. */
static void walk_goroutine(tml_go_reconciler *reconciler, tml_id thread, tml_id goroutine,
                           tml_go_goroutine_state to) {
  tml_go_rewriter *rewriter = &reconciler->rewriter;
  tml_go_goroutine_state from = state_of_goroutine(reconciler, goroutine);
  if (from != TML_GO_GOROUTINE_RUNNABLE)
    tml_go_synthesize_goroutine(rewriter, thread, goroutine, from, TML_GO_GOROUTINE_RUNNABLE);
  if (to != TML_GO_GOROUTINE_RUNNABLE)
    tml_go_synthesize_goroutine(rewriter, thread, goroutine, TML_GO_GOROUTINE_RUNNABLE,
                                TML_GO_GOROUTINE_RUNNING);
  if (to == TML_GO_GOROUTINE_WAITING || to == TML_GO_GOROUTINE_SYSCALL)
    tml_go_synthesize_goroutine(rewriter, thread, goroutine, TML_GO_GOROUTINE_RUNNING, to);
}

/* The reader that starts after a gap introduces each goroutine, which the writer may know better.
 */
static void resume_goroutine(tml_go_reconciler *reconciler, tml_go_event status) {
  tml_go_goroutine_transition *change = &status.goroutine_transition;
  bool has_thread =
      change->to == TML_GO_GOROUTINE_RUNNING || change->to == TML_GO_GOROUTINE_SYSCALL;
  if (state_of_goroutine(reconciler, change->goroutine) == change->to) {
    change->from = change->to;
    tml_go_rewriter_pass(&reconciler->rewriter, &status);
    return;
  }
  const tml_go_thread *thread = tml_go_state_thread(
      &reconciler->rewriter.writer->state, has_thread ? status.thread : spare_thread(reconciler));
  if (!thread) {
    reconciler->rewriter.status = tml_fail_no_memory(reconciler->rewriter.error);
    return;
  }
  bool borrows = !thread->proc;
  if (borrows)
    take_spare_proc(reconciler, thread->id);
  walk_goroutine(reconciler, thread->id, change->goroutine, change->to);
  if (borrows)
    give_up_proc(reconciler, thread);
}

static void resume_proc(tml_go_reconciler *reconciler, tml_go_event status) {
  if (tml_go_state_proc(&reconciler->rewriter.writer->state, status.proc_transition.proc))
    status.proc_transition.from = TML_GO_PROC_IDLE;
  status.origin = 0;
  tml_go_rewriter_pass(&reconciler->rewriter, &status);
}

static void vacate_thread(tml_go_reconciler *reconciler, const tml_go_thread *thread) {
  tml_go_rewriter *rewriter = &reconciler->rewriter;
  tml_go_goroutine_transition change = {.goroutine = thread->goroutine,
                                        .from = state_of_goroutine(reconciler, thread->goroutine),
                                        .to = TML_GO_GOROUTINE_RUNNABLE};
  if (change.from == TML_GO_GOROUTINE_RUNNING) {
    change.to = TML_GO_GOROUTINE_WAITING;
    change.reason = (tml_string)TML_STRING(TML_GO_LOST_TEXT "events)");
    if (!thread->proc)
      take_spare_proc(reconciler, thread->id);
    tml_go_synthesize_change(rewriter, thread->id, change);
  }
  give_up_proc(reconciler, thread);
  if (change.from == TML_GO_GOROUTINE_SYSCALL)
    tml_go_synthesize_change(rewriter, thread->id, change);
}

void tml_go_reconcile_gap(tml_go_reconciler *reconciler) {
  tml_go_rewriter *rewriter = &reconciler->rewriter;
  tml_go_state *state = &rewriter->writer->state;
  if (!state->generation)
    return;
  reconciler->has_gap = true;
  tml_losses_add(rewriter->losses, "gaps bridged by stopping every thread, and starting again", 1);
  rewriter->time = 0;
  rewriter->status = tml_go_writer_settle(rewriter->writer, rewriter->error);
  uint64_t *threads = tml_go_sorted_keys(rewriter, &reconciler->busy_threads);
  for (size_t i = 0; threads && i < reconciler->busy_threads.count && rewriter->status == TML_OK;
       i++) {
    const tml_go_thread *thread = tml_go_state_item(tml_map_get(&state->threads, threads[i]));
    if (thread)
      vacate_thread(reconciler, thread);
  }
  free(threads);
  tml_map_free(&reconciler->busy_threads);
}

void tml_go_reconciler_free(tml_go_reconciler *reconciler) {
  tml_map_free(&reconciler->busy_threads);
  tml_map_free(&reconciler->ended_early);
}

/* Events */

void tml_go_reconcile_event(tml_go_reconciler *reconciler, const tml_go_event *event) {
  tml_go_rewriter *rewriter = &reconciler->rewriter;
  rewriter->time = event->time;
  if (tml_map_put(&reconciler->busy_threads, tml_id_number(event->thread), 1) != TML_OK) {
    rewriter->status = tml_fail_no_memory(rewriter->error);
  } else if (event->kind == TML_GO_REGION_END) {
    rewriter->time--;
    reconcile_region_end(reconciler, *event);
  } else if (event->kind == TML_GO_TASK_END) {
    /* The writer may have seen a begin that this reader has not, or the other way round. */
    tml_go_event end = *event;
    end.task = (tml_go_task){.id = event->task.id};
    tml_go_rewriter_pass(rewriter, &end);
  } else if (reconciler->has_gap && tml_go_is_first_proc_status(event)) {
    resume_proc(reconciler, *event);
  } else if (reconciler->has_gap && event->kind == TML_GO_GOROUTINE_TRANSITION &&
             event->goroutine_transition.from == TML_GO_GOROUTINE_UNDETERMINED) {
    resume_goroutine(reconciler, *event);
  } else {
    tml_go_rewriter_pass(rewriter, event);
  }
}
