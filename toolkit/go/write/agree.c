/* An event says things that its record does not, and that a reader works out from the records
 * before it: the context, the state that a status restates, a task's type. Each must come out the
 * same. */
#include "toolkit/go/write/writer_state.h"

#include <inttypes.h>

/* As `events` prints it: none is -1. */
static int64_t shown_id(tml_id id) {
  return (int64_t)tml_id_number(id);
}

static bool has_context_of(const tml_go_thread *thread, const tml_go_event *event) {
  return tml_id_equal(tml_go_proc_of(thread), event->proc) &&
         tml_id_equal(thread->goroutine, event->goroutine);
}

/* Any thread may state that a goroutine is in a syscall on another. The event then names that other
 * thread, with the proc of the one that stated it. NULL if out of memory. */
static tml_go_thread *stating_thread(tml_go_writer *writer, tml_go_thread *named,
                                     const tml_go_event *event) {
  const tml_go_proc *proc = tml_go_state_proc(&writer->state, event->proc);
  if (tml_id_is_none(event->proc))
    return tml_go_state_thread(&writer->state, (tml_id){0});
  return tml_go_holder_of(proc) ? proc->holder : named;
}

static tml_status agree_on_context(tml_go_writer *writer, const tml_go_event *event,
                                   tml_go_thread **thread, tml_error *error) {
  tml_go_thread *named = *thread;
  if (tml_go_is_goroutine_status(event) &&
      event->goroutine_transition.to == TML_GO_GOROUTINE_SYSCALL) {
    *thread = stating_thread(writer, named, event);
    if (!*thread)
      return tml_fail_no_memory(error);
    tml_id goroutine = named->seen ? named->goroutine : (*thread)->goroutine;
    if (*thread != named && tml_id_equal(goroutine, event->goroutine))
      return TML_OK;
    *thread = named;
  }
  if (tml_go_supply_context(writer, named, event, error) != TML_OK)
    return error->status;
  if (has_context_of(named, event))
    return TML_OK;
  return tml_fail(error, TML_INVALID, 0,
                  "the event says P=%" PRId64 " G=%" PRId64 ", but thread %" PRId64
                  " has P=%" PRId64 " G=%" PRId64 " just before it",
                  shown_id(event->proc), shown_id(event->goroutine), shown_id(named->id),
                  shown_id(tml_go_proc_of(named)), shown_id(named->goroutine));
}

/* A status that says Running binds its thread whatever that holds, so it must not contradict it. */
static tml_status agree_on_status(const char *noun, tml_id id, bool is_known, bool says_new,
                                  bool binds, tml_id held, const tml_go_event *event,
                                  tml_error *error) {
  if (is_known && says_new)
    return tml_fail(error, TML_INVALID, 0, "the state of %s %" PRId64 " is known already", noun,
                    shown_id(id));
  if (binds && tml_id_is_none(event->thread))
    return tml_fail(error, TML_INVALID, 0, "%s %" PRId64 " cannot run without a thread", noun,
                    shown_id(id));
  if (binds && !tml_id_equal(held, id) && (is_known || !tml_id_is_none(held)))
    return tml_fail(error, TML_INVALID, 0,
                    "%s %" PRId64 " cannot be running on thread %" PRId64 ", whose %s is %" PRId64,
                    noun, shown_id(id), shown_id(event->thread), noun, shown_id(held));
  return TML_OK;
}

static tml_status agree_on_goroutine(const tml_go_writer *writer, const tml_go_event *event,
                                     tml_error *error) {
  const tml_go_goroutine_transition *change = &event->goroutine_transition;
  if (!tml_go_is_goroutine_status(event))
    return TML_OK;
  return agree_on_status("goroutine", change->goroutine,
                         tml_go_state_goroutine(&writer->state, change->goroutine),
                         change->from != change->to, change->to == TML_GO_GOROUTINE_RUNNING,
                         event->goroutine, event, error);
}

static tml_status agree_on_proc(const tml_go_writer *writer, const tml_go_event *event,
                                tml_error *error) {
  const tml_go_proc_transition *change = &event->proc_transition;
  const tml_go_proc *proc = tml_go_state_proc(&writer->state, change->proc);
  if (change->from == change->to || tml_go_is_first_proc_status(event))
    return agree_on_status("proc", change->proc, proc, change->from != change->to,
                           change->to == TML_GO_PROC_RUNNING, event->proc, event, error);
  if (change->from == TML_GO_PROC_RUNNING && proc &&
      proc->status == TML_GO2_PSTATUS_SYSCALL_ABANDONED)
    return tml_fail(error, TML_INVALID, 0, "proc %" PRId64 " is idle already",
                    shown_id(change->proc));
  return TML_OK;
}

/* An end may leave out the parent and the type. */
static tml_status agree_on_task(const tml_go_writer *writer, const tml_go_task *task,
                                tml_error *error) {
  const tml_go_begin *begin = tml_go_state_item(tml_map_get(&writer->links.tasks, task->id));
  if ((!task->parent || (begin && begin->parent == task->parent)) &&
      (!task->type.text.size || (begin && tml_bytes_equal(begin->type, task->type.text))))
    return TML_OK;
  return tml_fail(error, TML_INVALID, 0, "task %" PRIu64 " did not begin with this parent and type",
                  task->id);
}

static tml_status agree_on_stop(const tml_go_writer *writer, const tml_go_event *event,
                                tml_error *error) {
  const tml_go_goroutine *goroutine = tml_go_state_goroutine(&writer->state, event->goroutine);
  if (event->range.name != TML_GO_RANGE_STOP_THE_WORLD || !goroutine ||
      !goroutine->stopping_world ||
      tml_bytes_equal(tml_strings_get(&writer->batches.tables.strings, goroutine->stop_reason),
                      event->range.reason.text))
    return TML_OK;
  return tml_fail(error, TML_INVALID, 0,
                  "the world was stopped for another reason, or in another generation");
}

tml_status tml_go_agree(tml_go_writer *writer, const tml_go_event *event, tml_go_thread **thread,
                        tml_error *error) {
  if (!writer->thread || !tml_id_equal(writer->thread->id, event->thread))
    writer->thread = tml_go_state_thread(&writer->state, event->thread);
  *thread = writer->thread;
  if (!*thread)
    return tml_fail_no_memory(error);
  if (TML_UNLIKELY(!has_context_of(*thread, event)) &&
      agree_on_context(writer, event, thread, error) != TML_OK)
    return error->status;

  switch (event->kind) {
  case TML_GO_GOROUTINE_TRANSITION:
    return agree_on_goroutine(writer, event, error);
  case TML_GO_PROC_TRANSITION:
    return agree_on_proc(writer, event, error);
  case TML_GO_TASK_END:
    return agree_on_task(writer, &event->task, error);
  case TML_GO_RANGE_END:
    return agree_on_stop(writer, event, error);
  default:
    return TML_OK;
  }
}
