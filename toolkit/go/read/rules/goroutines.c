/* The rules of goroutines outside syscalls. A goroutine's sequence number orders the records by
 * which other threads wake it and start it. */
#include "toolkit/go/read/rules/scheduling.h"

/* Any thread may report a goroutine that is in a syscall on another. The event is then that one's.
 * `*host` is the thread that the goroutine is on. */
static tml_go_verdict find_syscall_host(tml_go_state *state, const tml_go2_go_status *said,
                                        tml_go_thread **host, tml_go_outcome *outcome) {
  tml_id id = tml_id_of(said->m);
  if (tml_id_is_none(id))
    return tml_go_refuse(outcome, "goroutine # is in a syscall on no thread", said->g, 0);
  bool is_own = tml_id_equal(id, (*host)->id);
  *host = tml_go_state_thread(state, id);
  if (!*host)
    return TML_GO_OUT_OF_MEMORY;
  bool is_settled = is_own ? !tml_go_is_first_generation(state) : (*host)->seen;
  if (is_settled && tml_id_number((*host)->goroutine) != said->g)
    return tml_go_refuse(outcome, "goroutine # is not on thread #", said->g, said->m);
  outcome->steps[0].thread = id;
  if (is_settled)
    outcome->steps[0].goroutine = (*host)->goroutine;
  return TML_GO_APPLIED;
}

static tml_go_verdict state_goroutine(tml_go_state *state, tml_go_thread *thread,
                                      const tml_go2_go_status *said, tml_go_outcome *outcome) {
  uint64_t status = said->gstatus;
  bool is_on_thread = status == TML_GO2_GSTATUS_RUNNING || status == TML_GO2_GSTATUS_SYSCALL;
  if (!is_on_thread && status != TML_GO2_GSTATUS_RUNNABLE && status != TML_GO2_GSTATUS_WAITING)
    return tml_go_refuse(outcome, "# is no status of a goroutine", status, 0);
  tml_go_goroutine *known = tml_go_state_goroutine(state, tml_id_of(said->g));
  if (known && known->status != status)
    return tml_go_refuse(outcome, "goroutine # is in another state, of status #", said->g,
                         known->status);
  if (!known && !tml_go_is_first_generation(state))
    return tml_go_refuse(outcome, "goroutine # is new after the first generation, but not created",
                         said->g, 0);

  tml_go_verdict verdict = status == TML_GO2_GSTATUS_SYSCALL
                               ? find_syscall_host(state, said, &thread, outcome)
                               : TML_GO_APPLIED;
  if (verdict == TML_GO_APPLIED && !known)
    verdict = tml_go_add_goroutine(state, said->g, (uint8_t)status, outcome);
  if (verdict != TML_GO_APPLIED)
    return verdict;
  if (known)
    known->sequence = (tml_go_sequence){state->generation, 0};
  if (is_on_thread && !tml_id_is_none(thread->id)) {
    thread->goroutine = tml_id_of(said->g);
    thread->seen = true;
  }
  outcome->facts.known = known != NULL;
  return TML_GO_APPLIED;
}

tml_go_verdict tml_go_on_go_status(tml_go_state *state, tml_go_thread *thread,
                                   const tml_go2_record *record, tml_go_outcome *outcome) {
  return state_goroutine(state, thread, &record->go_status, outcome);
}

tml_go_verdict tml_go_on_go_status_stack(tml_go_state *state, tml_go_thread *thread,
                                         const tml_go2_record *record, tml_go_outcome *outcome) {
  const tml_go2_go_status_stack *said = &record->go_status_stack;
  tml_go2_go_status status = {.g = said->g, .m = said->m, .gstatus = said->gstatus};
  return state_goroutine(state, thread, &status, outcome);
}

static tml_go_verdict create_goroutine(tml_go_state *state, tml_go_thread *thread, uint64_t number,
                                       uint8_t status, tml_go_outcome *outcome) {
  const tml_go_goroutine *parent =
      tml_id_is_none(thread->goroutine) ? NULL : tml_go_current(state, thread);
  if (parent && parent->status != TML_GO2_GSTATUS_RUNNING)
    return tml_go_refuse_status(outcome, thread, TML_GO2_GSTATUS_RUNNING);
  return tml_go_add_goroutine(state, number, status, outcome);
}

tml_go_verdict tml_go_on_go_create(tml_go_state *state, tml_go_thread *thread,
                                   const tml_go2_record *record, tml_go_outcome *outcome) {
  return create_goroutine(state, thread, record->go_create.new_g, TML_GO2_GSTATUS_RUNNABLE,
                          outcome);
}

tml_go_verdict tml_go_on_go_create_blocked(tml_go_state *state, tml_go_thread *thread,
                                           const tml_go2_record *record, tml_go_outcome *outcome) {
  return create_goroutine(state, thread, record->go_create_blocked.new_g, TML_GO2_GSTATUS_WAITING,
                          outcome);
}

void tml_go_await_in_words(const tml_go_state *state, uint64_t number, uint64_t sequence,
                           unsigned status, tml_go_outcome *outcome) {
  const tml_go_goroutine *goroutine = tml_go_state_goroutine(state, tml_id_of(number));
  const char *cause = "goroutine # is not ready for sequence number #";
  if (!goroutine)
    cause = "goroutine # does not exist";
  else if (goroutine->status != status)
    cause = status == TML_GO2_GSTATUS_RUNNABLE ? "goroutine # is not runnable"
                                               : "goroutine # is not waiting";
  else if (goroutine->sequence.generation != state->generation)
    cause = "goroutine # has no status in this generation";
  tml_go_wait(outcome, cause, number, sequence);
}

/* A switch is three events: the next goroutine wakes, this one blocks or ends, the next starts. */
static tml_go_verdict switch_goroutine(tml_go_state *state, tml_go_thread *thread,
                                       tml_go2_go_start to, uint8_t status,
                                       tml_go_outcome *outcome) {
  if (!tml_go_current_if(state, thread, TML_GO2_GSTATUS_RUNNING))
    return tml_go_refuse_status(outcome, thread, TML_GO2_GSTATUS_RUNNING);
  tml_go_goroutine *next =
      tml_go_await_goroutine(state, to.g, to.g_seq, TML_GO2_GSTATUS_WAITING, outcome);
  if (!next)
    return TML_GO_MUST_WAIT;
  tml_go_leave_thread(state, thread, status, outcome);
  tml_go_run_goroutine(thread, next);

  tml_go_step first = outcome->steps[0];
  outcome->implied[0] = (tml_go2_record){
      .which = status == TML_GO_ENDED ? TML_GO2_GO_DESTROY : TML_GO2_GO_BLOCK, .go_block = {0}};
  outcome->implied[1] = (tml_go2_record){.which = TML_GO2_GO_START, .go_start = to};
  outcome->steps[1] =
      (tml_go_step){&outcome->implied[0], first.thread, first.proc, first.goroutine, true};
  outcome->steps[2] = (tml_go_step){&outcome->implied[1], first.thread, first.proc, {0}, true};
  outcome->count = 3;
  return TML_GO_APPLIED;
}

tml_go_verdict tml_go_on_go_switch(tml_go_state *state, tml_go_thread *thread,
                                   const tml_go2_record *record, tml_go_outcome *outcome) {
  tml_go2_go_start to = {.g = record->go_switch.g, .g_seq = record->go_switch.g_seq};
  return switch_goroutine(state, thread, to, TML_GO2_GSTATUS_WAITING, outcome);
}

tml_go_verdict tml_go_on_go_switch_destroy(tml_go_state *state, tml_go_thread *thread,
                                           const tml_go2_record *record, tml_go_outcome *outcome) {
  const tml_go2_go_switch_destroy *said = &record->go_switch_destroy;
  tml_go2_go_start to = {.g = said->g, .g_seq = said->g_seq};
  return switch_goroutine(state, thread, to, TML_GO_ENDED, outcome);
}
