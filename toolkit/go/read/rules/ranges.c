/* The rules of ranges: collections, sweeps, assists and stops of the world. */
#include "toolkit/go/read/rules/rules.h"

/* One sequence number runs through all collections of a trace, from whatever the first has. */
static tml_go_verdict move_collector(tml_go_state *state, const tml_go_thread *thread,
                                     uint64_t sequence, tml_go_collector from, tml_go_collector to,
                                     tml_go_outcome *outcome) {
  if (from != TML_GO_COLLECTOR_UNKNOWN) {
    if (sequence != state->collector_sequence + 1)
      return tml_go_wait(outcome, "the collector is not ready for sequence number #", sequence, 0);
    if (tml_go_require(thread, TML_GO_NEEDS_PROC | TML_GO_NEEDS_GOROUTINE, outcome) !=
        TML_GO_APPLIED)
      return TML_GO_REFUSED;
  }
  if (state->collector != from)
    return tml_go_refuse(outcome,
                         from == TML_GO_COLLECTOR_RUNNING ? "no collection is under way"
                         : from == TML_GO_COLLECTOR_IDLE  ? "a collection is under way already"
                                                         : "the collector's state is known already",
                         0, 0);
  state->collector = to;
  state->collector_sequence = sequence;
  return TML_GO_APPLIED;
}

tml_go_verdict tml_go_on_gc_active(tml_go_state *state, tml_go_thread *thread,
                                   const tml_go2_record *record, tml_go_outcome *outcome) {
  tml_go_collector from =
      tml_go_is_first_generation(state) ? TML_GO_COLLECTOR_UNKNOWN : TML_GO_COLLECTOR_RUNNING;
  return move_collector(state, thread, record->gc_active.gc_seq, from, TML_GO_COLLECTOR_RUNNING,
                        outcome);
}

tml_go_verdict tml_go_on_gc_begin(tml_go_state *state, tml_go_thread *thread,
                                  const tml_go2_record *record, tml_go_outcome *outcome) {
  tml_go_collector from = state->collector == TML_GO_COLLECTOR_UNKNOWN ? TML_GO_COLLECTOR_UNKNOWN
                                                                       : TML_GO_COLLECTOR_IDLE;
  return move_collector(state, thread, record->gc_begin.gc_seq, from, TML_GO_COLLECTOR_RUNNING,
                        outcome);
}

tml_go_verdict tml_go_on_gc_end(tml_go_state *state, tml_go_thread *thread,
                                const tml_go2_record *record, tml_go_outcome *outcome) {
  return move_collector(state, thread, record->gc_end.gc_seq, TML_GO_COLLECTOR_RUNNING,
                        TML_GO_COLLECTOR_IDLE, outcome);
}

/* A range of one goroutine or proc, in words for when it is open or closed against expectation. */
typedef struct range_words {
  const char *open, *closed;
} range_words;

static const range_words sweep_words = {"proc # is sweeping already", "proc # is not sweeping"};
static const range_words assist_words = {"goroutine # is assisting already",
                                         "goroutine # is not assisting"};
static const range_words stop_words = {"goroutine # has stopped the world already",
                                       "goroutine # has not stopped the world"};

static tml_go_verdict move_range(bool *is_open, bool from, bool to, const range_words *words,
                                 tml_id owner, tml_go_outcome *outcome) {
  if (*is_open != from)
    return tml_go_refuse(outcome, from ? words->closed : words->open, tml_id_number(owner), 0);
  *is_open = to;
  return TML_GO_APPLIED;
}

/* An active range begins in the first generation. In later ones it is only restated. */
tml_go_verdict tml_go_on_gc_sweep_active(tml_go_state *state, tml_go_thread *thread,
                                         const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)thread;
  tml_go_proc *proc = tml_go_state_proc(state, tml_id_of(record->gc_sweep_active.p));
  if (!proc)
    return tml_go_refuse(outcome, "proc # does not exist", record->gc_sweep_active.p, 0);
  return move_range(&proc->sweeping, !tml_go_is_first_generation(state), true, &sweep_words,
                    proc->id, outcome);
}

tml_go_verdict tml_go_on_gc_sweep_begin(tml_go_state *state, tml_go_thread *thread,
                                        const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)state, (void)record;
  return move_range(&thread->proc->sweeping, false, true, &sweep_words, thread->proc->id, outcome);
}

tml_go_verdict tml_go_on_gc_sweep_end(tml_go_state *state, tml_go_thread *thread,
                                      const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)state, (void)record;
  return move_range(&thread->proc->sweeping, true, false, &sweep_words, thread->proc->id, outcome);
}

static tml_go_verdict refuse_absent_goroutine(tml_id id, tml_go_outcome *outcome) {
  return tml_go_refuse(outcome, "goroutine # does not exist", tml_id_number(id), 0);
}

static tml_go_verdict move_assist(const tml_go_state *state, tml_id id, bool from, bool to,
                                  tml_go_outcome *outcome) {
  tml_go_goroutine *goroutine = tml_go_state_goroutine(state, id);
  return goroutine ? move_range(&goroutine->assisting, from, to, &assist_words, id, outcome)
                   : refuse_absent_goroutine(id, outcome);
}

tml_go_verdict tml_go_on_gc_mark_assist_active(tml_go_state *state, tml_go_thread *thread,
                                               const tml_go2_record *record,
                                               tml_go_outcome *outcome) {
  (void)thread;
  return move_assist(state, tml_id_of(record->gc_mark_assist_active.g),
                     !tml_go_is_first_generation(state), true, outcome);
}

tml_go_verdict tml_go_on_gc_mark_assist_begin(tml_go_state *state, tml_go_thread *thread,
                                              const tml_go2_record *record,
                                              tml_go_outcome *outcome) {
  (void)record;
  return move_assist(state, thread->goroutine, false, true, outcome);
}

tml_go_verdict tml_go_on_gc_mark_assist_end(tml_go_state *state, tml_go_thread *thread,
                                            const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)record;
  return move_assist(state, thread->goroutine, true, false, outcome);
}

tml_go_verdict tml_go_on_stw_begin(tml_go_state *state, tml_go_thread *thread,
                                   const tml_go2_record *record, tml_go_outcome *outcome) {
  tml_go_goroutine *goroutine = tml_go_current(state, thread);
  if (!goroutine)
    return refuse_absent_goroutine(thread->goroutine, outcome);
  if (!goroutine->stopping_world)
    goroutine->stop_reason = record->stw_begin.kind_string;
  return move_range(&goroutine->stopping_world, false, true, &stop_words, goroutine->id, outcome);
}

tml_go_verdict tml_go_on_stw_end(tml_go_state *state, tml_go_thread *thread,
                                 const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)record;
  tml_go_goroutine *goroutine = tml_go_current(state, thread);
  if (!goroutine)
    return refuse_absent_goroutine(thread->goroutine, outcome);
  outcome->facts.stop_reason = goroutine->stop_reason;
  return move_range(&goroutine->stopping_world, true, false, &stop_words, goroutine->id, outcome);
}
