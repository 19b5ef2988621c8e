/* The rules of syscalls and cgo callbacks, in which a goroutine may lose its proc to a steal. */
#include "toolkit/go/read/rules/scheduling.h"

tml_go_verdict tml_go_on_go_syscall_end_blocked(tml_go_state *state, tml_go_thread *thread,
                                                const tml_go2_record *record,
                                                tml_go_outcome *outcome) {
  (void)record;
  /* The thread may have a proc again by now, but not the one with which it entered. */
  if (thread->proc && thread->proc->status == TML_GO2_PSTATUS_SYSCALL)
    return tml_go_wait(outcome, "proc # is not yet stolen from thread #",
                       tml_id_number(thread->proc->id), tml_id_number(thread->id));
  tml_go_goroutine *goroutine = tml_go_current_if(state, thread, TML_GO2_GSTATUS_SYSCALL);
  if (!goroutine)
    return tml_go_refuse_status(outcome, thread, TML_GO2_GSTATUS_SYSCALL);
  goroutine->status = TML_GO2_GSTATUS_RUNNABLE;
  thread->goroutine = (tml_id){0};
  return TML_GO_APPLIED;
}

tml_go_verdict tml_go_on_go_create_syscall(tml_go_state *state, tml_go_thread *thread,
                                           const tml_go2_record *record, tml_go_outcome *outcome) {
  uint64_t number = record->go_create_syscall.new_g;
  if (!tml_id_is_none(thread->goroutine))
    return tml_go_refuse(outcome, "thread # still has goroutine #", tml_id_number(thread->id),
                         tml_id_number(thread->goroutine));
  tml_go_verdict verdict = tml_go_add_goroutine(state, number, TML_GO2_GSTATUS_SYSCALL, outcome);
  if (verdict == TML_GO_APPLIED)
    thread->goroutine = tml_id_of(number);
  return verdict;
}

/* The thread goes back to C, and its number may be used again, so it cannot keep its proc. That is
 * shown as a steal, although the proc stays abandoned until the runtime really steals it. */
static void abandon_proc(tml_go_thread *thread, tml_go_outcome *outcome) {
  outcome->implied[0] = (tml_go2_record){.which = TML_GO2_PROC_STEAL,
                                         .proc_steal = {.p = tml_id_number(thread->proc->id)}};
  outcome->facts.abandoned = false;
  outcome->steps[1] = outcome->steps[0];
  outcome->steps[0].record = &outcome->implied[0];
  outcome->steps[0].implied = true;
  outcome->count = 2;
  thread->proc->status = TML_GO2_PSTATUS_SYSCALL_ABANDONED;
  thread->proc = NULL;
}

tml_go_verdict tml_go_on_go_destroy_syscall(tml_go_state *state, tml_go_thread *thread,
                                            const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)record;
  tml_go_goroutine *goroutine = tml_go_current_if(state, thread, TML_GO2_GSTATUS_SYSCALL);
  if (!goroutine)
    return tml_go_refuse_status(outcome, thread, TML_GO2_GSTATUS_SYSCALL);
  if (thread->proc && thread->proc->status != TML_GO2_PSTATUS_SYSCALL)
    return tml_go_refuse_proc_outside_syscall(thread->proc, outcome);
  if (thread->proc)
    abandon_proc(thread, outcome);
  tml_go_remove_goroutine(state, goroutine);
  thread->goroutine = (tml_id){0};
  return TML_GO_APPLIED;
}
