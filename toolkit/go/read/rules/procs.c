/* The rules of procs. A proc's sequence number orders the threads that take it. */
#include "toolkit/go/read/rules/rules.h"

static void take_proc(tml_go_thread *thread, tml_go_proc *proc) {
  if (!tml_id_is_none(thread->id)) {
    thread->proc = proc;
    proc->holder = thread;
  }
}

/* The runtime calls a proc abandoned when it restates one that it is about to steal, and does not
 * know the thread. We do know, so the event is that thread's, and the proc stays in its syscall. */
static tml_go_verdict restate_proc_in_syscall(const tml_go_proc *proc, tml_go_outcome *outcome) {
  const tml_go_thread *holder = proc->holder;
  if (!holder || holder->proc != proc)
    return tml_go_refuse(outcome, "proc # is in a syscall on no thread", tml_id_number(proc->id),
                         0);
  outcome->implied[0] = *outcome->steps[0].record;
  outcome->implied[0].proc_status.pstatus = TML_GO2_PSTATUS_SYSCALL;
  outcome->steps[0] =
      (tml_go_step){&outcome->implied[0], holder->id, proc->id, holder->goroutine, false};
  return TML_GO_APPLIED;
}

tml_go_verdict tml_go_on_proc_status(tml_go_state *state, tml_go_thread *thread,
                                     const tml_go2_record *record, tml_go_outcome *outcome) {
  uint64_t number = record->proc_status.p, status = record->proc_status.pstatus;
  tml_id id = tml_id_of(number);
  bool is_held = status == TML_GO2_PSTATUS_RUNNING || status == TML_GO2_PSTATUS_SYSCALL;
  if (!is_held && status != TML_GO2_PSTATUS_IDLE && status != TML_GO2_PSTATUS_SYSCALL_ABANDONED)
    return tml_go_refuse(outcome, "# is no status of a proc", status, 0);
  if (tml_id_is_none(id))
    return tml_go_refuse(outcome, "# is no proc's number", number, 0);

  tml_go_proc *proc = tml_go_state_proc(state, id);
  outcome->facts.known = proc != NULL;
  outcome->facts.first_generation = tml_go_is_first_generation(state);
  if (!proc) {
    proc = tml_go_add_proc(state, id);
    if (!proc)
      return TML_GO_OUT_OF_MEMORY;
    proc->status = (uint8_t)status;
  } else if (status == TML_GO2_PSTATUS_SYSCALL_ABANDONED &&
             proc->status == TML_GO2_PSTATUS_SYSCALL) {
    if (restate_proc_in_syscall(proc, outcome) != TML_GO_APPLIED)
      return TML_GO_REFUSED;
  } else if (proc->status != status) {
    return tml_go_refuse(outcome, "proc # is in another state, of status #", number, proc->status);
  }
  proc->sequence = (tml_go_sequence){state->generation, 0};
  if (is_held)
    take_proc(thread, proc);
  return TML_GO_APPLIED;
}

static tml_go_verdict await_proc(const tml_go_state *state, const tml_go_proc *proc,
                                 uint64_t number, uint64_t sequence, tml_go_outcome *outcome) {
  if (!proc)
    return tml_go_wait(outcome, "proc # does not exist", number, 0);
  if (proc->sequence.generation != state->generation)
    return tml_go_wait(outcome, "proc # has no status in this generation", number, 0);
  if (!tml_go_is_next(state, proc->sequence, sequence))
    return tml_go_wait(outcome, "proc # is not ready for sequence number #", number, sequence);
  return TML_GO_APPLIED;
}

tml_go_verdict tml_go_on_proc_start(tml_go_state *state, tml_go_thread *thread,
                                    const tml_go2_record *record, tml_go_outcome *outcome) {
  const tml_go2_proc_start *start = &record->proc_start;
  tml_go_proc *proc = tml_go_state_proc(state, tml_id_of(start->p));
  if (proc && proc->status != TML_GO2_PSTATUS_IDLE)
    return tml_go_wait(outcome, "proc # is not idle", start->p, 0);
  if (await_proc(state, proc, start->p, start->p_seq, outcome) != TML_GO_APPLIED || !proc)
    return TML_GO_MUST_WAIT;
  /* The steal of the proc that this thread had may be yet to come. */
  if (thread->proc)
    return tml_go_wait(outcome, "thread # still has proc #", tml_id_number(thread->id),
                       tml_id_number(thread->proc->id));
  proc->status = TML_GO2_PSTATUS_RUNNING;
  proc->sequence.number = start->p_seq;
  take_proc(thread, proc);
  return TML_GO_APPLIED;
}

tml_go_verdict tml_go_on_proc_stop(tml_go_state *state, tml_go_thread *thread,
                                   const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)state, (void)record;
  tml_go_proc *proc = thread->proc;
  if (proc->status != TML_GO2_PSTATUS_RUNNING && proc->status != TML_GO2_PSTATUS_SYSCALL)
    return tml_go_refuse(outcome, "proc # is not running", tml_id_number(proc->id), 0);
  proc->status = TML_GO2_PSTATUS_IDLE;
  thread->proc = NULL;
  return TML_GO_APPLIED;
}

tml_go_verdict tml_go_on_proc_steal(tml_go_state *state, tml_go_thread *thread,
                                    const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)thread;
  const tml_go2_proc_steal *steal = &record->proc_steal;
  tml_go_proc *proc = tml_go_state_proc(state, tml_id_of(steal->p));
  bool is_abandoned = proc && proc->status == TML_GO2_PSTATUS_SYSCALL_ABANDONED;
  if (proc && !is_abandoned && proc->status != TML_GO2_PSTATUS_SYSCALL)
    return tml_go_wait(outcome, "proc # is not in a syscall", steal->p, 0);
  if (await_proc(state, proc, steal->p, steal->p_seq, outcome) != TML_GO_APPLIED || !proc)
    return TML_GO_MUST_WAIT;
  if (!is_abandoned) {
    tml_go_thread *victim = tml_go_state_item(tml_map_get(&state->threads, steal->m));
    if (!victim || victim->proc != proc)
      return tml_go_refuse(outcome, "thread # does not have proc #", steal->m, steal->p);
    victim->proc = NULL;
  }
  outcome->facts.abandoned = is_abandoned;
  proc->status = TML_GO2_PSTATUS_IDLE;
  proc->sequence.number = steal->p_seq;
  return TML_GO_APPLIED;
}
