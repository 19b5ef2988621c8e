/* Internal: the rules by which goroutines start and stop. Most records of any trace are these, so
 * they are in a header, where fast_path.c can inline them. */
#ifndef TML_GO_READ_RULES_SCHEDULING_H
#define TML_GO_READ_RULES_SCHEDULING_H

#include "toolkit/go/read/rules/rules.h"

/* Says why tml_go_await_goroutine gave NULL. */
TML_COLD void tml_go_await_in_words(const tml_go_state *state, uint64_t number, uint64_t sequence,
                                    unsigned status, tml_go_outcome *outcome);

/* A goroutine that is in this state and at the sequence number before this one; or NULL. */
static TML_HOT_INLINE tml_go_goroutine *tml_go_await_goroutine(tml_go_state *state, uint64_t number,
                                                               uint64_t sequence, unsigned status,
                                                               tml_go_outcome *outcome) {
  tml_go_goroutine **recent = &state->recent[number % TML_COUNT(state->recent)];
  if (TML_UNLIKELY(!*recent || tml_id_number((*recent)->id) != number))
    *recent = tml_go_state_goroutine(state, tml_id_of(number));
  tml_go_goroutine *goroutine = *recent;
  if (TML_LIKELY(goroutine && goroutine->status == status &&
                 tml_go_is_next(state, goroutine->sequence, sequence)))
    return goroutine;
  tml_go_await_in_words(state, number, sequence, status, outcome);
  return NULL;
}

static TML_HOT_INLINE void tml_go_run_goroutine(tml_go_thread *thread,
                                                tml_go_goroutine *goroutine) {
  goroutine->status = TML_GO2_GSTATUS_RUNNING;
  goroutine->sequence.number++;
  thread->goroutine = goroutine->id;
  thread->cached = goroutine;
}

static TML_HOT_INLINE tml_go_verdict tml_go_on_go_start(tml_go_state *state, tml_go_thread *thread,
                                                        const tml_go2_record *record,
                                                        tml_go_outcome *outcome) {
  tml_go_goroutine *goroutine = tml_go_await_goroutine(
      state, record->go_start.g, record->go_start.g_seq, TML_GO2_GSTATUS_RUNNABLE, outcome);
  if (!goroutine)
    return TML_GO_MUST_WAIT;
  if (!tml_id_is_none(thread->goroutine))
    return tml_go_refuse(outcome, "thread # still has goroutine #", tml_id_number(thread->id),
                         tml_id_number(thread->goroutine));
  tml_go_run_goroutine(thread, goroutine);
  return TML_GO_APPLIED;
}

static TML_HOT_INLINE tml_go_verdict tml_go_on_go_unblock(tml_go_state *state,
                                                          tml_go_thread *thread,
                                                          const tml_go2_record *record,
                                                          tml_go_outcome *outcome) {
  (void)thread;
  tml_go_goroutine *goroutine = tml_go_await_goroutine(
      state, record->go_unblock.g, record->go_unblock.g_seq, TML_GO2_GSTATUS_WAITING, outcome);
  if (!goroutine)
    return TML_GO_MUST_WAIT;
  goroutine->status = TML_GO2_GSTATUS_RUNNABLE;
  goroutine->sequence.number++;
  return TML_GO_APPLIED;
}

/* No status of a goroutine is 0. */
enum { TML_GO_ENDED = 0 };

static TML_HOT_INLINE tml_go_verdict tml_go_leave_thread(tml_go_state *state, tml_go_thread *thread,
                                                         uint8_t status, tml_go_outcome *outcome) {
  tml_go_goroutine *goroutine = tml_go_current_if(state, thread, TML_GO2_GSTATUS_RUNNING);
  if (!goroutine)
    return tml_go_refuse_status(outcome, thread, TML_GO2_GSTATUS_RUNNING);
  goroutine->status = status;
  thread->goroutine = (tml_id){0};
  if (status == TML_GO_ENDED)
    tml_go_remove_goroutine(state, goroutine);
  return TML_GO_APPLIED;
}

static TML_HOT_INLINE tml_go_verdict tml_go_on_go_stop(tml_go_state *state, tml_go_thread *thread,
                                                       const tml_go2_record *record,
                                                       tml_go_outcome *outcome) {
  (void)record;
  return tml_go_leave_thread(state, thread, TML_GO2_GSTATUS_RUNNABLE, outcome);
}

static TML_HOT_INLINE tml_go_verdict tml_go_on_go_block(tml_go_state *state, tml_go_thread *thread,
                                                        const tml_go2_record *record,
                                                        tml_go_outcome *outcome) {
  (void)record;
  return tml_go_leave_thread(state, thread, TML_GO2_GSTATUS_WAITING, outcome);
}

static TML_HOT_INLINE tml_go_verdict tml_go_on_go_destroy(tml_go_state *state,
                                                          tml_go_thread *thread,
                                                          const tml_go2_record *record,
                                                          tml_go_outcome *outcome) {
  (void)record;
  return tml_go_leave_thread(state, thread, TML_GO_ENDED, outcome);
}

static TML_HOT_INLINE tml_go_verdict tml_go_on_go_syscall_begin(tml_go_state *state,
                                                                tml_go_thread *thread,
                                                                const tml_go2_record *record,
                                                                tml_go_outcome *outcome) {
  tml_go_goroutine *goroutine = tml_go_current_if(state, thread, TML_GO2_GSTATUS_RUNNING);
  tml_go_proc *proc = thread->proc;
  uint64_t sequence = record->go_syscall_begin.p_seq;
  if (!goroutine)
    return tml_go_refuse_status(outcome, thread, TML_GO2_GSTATUS_RUNNING);
  /* No other thread can move a proc that this one holds, so there is nothing to wait for. */
  if (!tml_go_is_next(state, proc->sequence, sequence))
    return tml_go_refuse(outcome, "proc # is not ready for sequence number #",
                         tml_id_number(proc->id), sequence);
  goroutine->status = TML_GO2_GSTATUS_SYSCALL;
  proc->status = TML_GO2_PSTATUS_SYSCALL;
  proc->sequence.number = sequence;
  return TML_GO_APPLIED;
}

static inline tml_go_verdict tml_go_refuse_proc_outside_syscall(const tml_go_proc *proc,
                                                                tml_go_outcome *outcome) {
  return tml_go_refuse(outcome, "proc # is not in a syscall", tml_id_number(proc->id), 0);
}

static TML_HOT_INLINE tml_go_verdict tml_go_on_go_syscall_end(tml_go_state *state,
                                                              tml_go_thread *thread,
                                                              const tml_go2_record *record,
                                                              tml_go_outcome *outcome) {
  (void)record;
  tml_go_goroutine *goroutine = tml_go_current_if(state, thread, TML_GO2_GSTATUS_SYSCALL);
  if (!goroutine)
    return tml_go_refuse_status(outcome, thread, TML_GO2_GSTATUS_SYSCALL);
  if (thread->proc->status != TML_GO2_PSTATUS_SYSCALL)
    return tml_go_refuse_proc_outside_syscall(thread->proc, outcome);
  goroutine->status = TML_GO2_GSTATUS_RUNNING;
  thread->proc->status = TML_GO2_PSTATUS_RUNNING;
  return TML_GO_APPLIED;
}

#endif
