/* Internal: the rule of each record that has one, and what the rules share.
 *
 * When a rule runs, the thread has the context that the record's row needs, and the outcome holds
 * the record itself as its one step. A rule checks everything before it changes anything. */
#ifndef TML_GO_READ_RULES_RULES_H
#define TML_GO_READ_RULES_RULES_H

#include "toolkit/go/read/state.h"

typedef tml_go_verdict tml_go_rule(tml_go_state *state, tml_go_thread *thread,
                                   const tml_go2_record *record, tml_go_outcome *outcome);

/* procs.c */
tml_go_rule tml_go_on_proc_status, tml_go_on_proc_start, tml_go_on_proc_stop, tml_go_on_proc_steal;

/* goroutines.c */
tml_go_rule tml_go_on_go_status, tml_go_on_go_status_stack, tml_go_on_go_create,
    tml_go_on_go_create_blocked, tml_go_on_go_switch, tml_go_on_go_switch_destroy;

/* syscalls.c */
tml_go_rule tml_go_on_go_syscall_end_blocked, tml_go_on_go_create_syscall,
    tml_go_on_go_destroy_syscall;

/* ranges.c */
tml_go_rule tml_go_on_gc_active, tml_go_on_gc_begin, tml_go_on_gc_end, tml_go_on_gc_sweep_active,
    tml_go_on_gc_sweep_begin, tml_go_on_gc_sweep_end, tml_go_on_gc_mark_assist_active,
    tml_go_on_gc_mark_assist_begin, tml_go_on_gc_mark_assist_end, tml_go_on_stw_begin,
    tml_go_on_stw_end;

/* Each `#` of a cause stands for the next of the values. */
TML_COLD tml_go_verdict tml_go_refuse(tml_go_outcome *outcome, const char *cause, uint64_t first,
                                      uint64_t second);
TML_COLD tml_go_verdict tml_go_wait(tml_go_outcome *outcome, const char *cause, uint64_t first,
                                    uint64_t second);

/* Refuses because the thread's goroutine is not in this state, a TML_GO2_GSTATUS_*. */
TML_COLD tml_go_verdict tml_go_refuse_status(tml_go_outcome *outcome, const tml_go_thread *thread,
                                             unsigned wanted);

/* Refuses unless the thread has this context, a mask of TML_GO_NEEDS_*. */
tml_go_verdict tml_go_require(const tml_go_thread *thread, unsigned needs, tml_go_outcome *outcome);

/* Adds a goroutine, and refuses one that exists. */
tml_go_verdict tml_go_add_goroutine(tml_go_state *state, uint64_t number, uint8_t status,
                                    tml_go_outcome *outcome);
void tml_go_remove_goroutine(tml_go_state *state, tml_go_goroutine *goroutine);

/* NULL if out of memory. */
tml_go_proc *tml_go_add_proc(tml_go_state *state, tml_id id);

static TML_HOT_INLINE unsigned tml_go_missing_context(const tml_go_thread *thread, unsigned needs) {
  return needs & ((tml_id_is_none(thread->id) ? TML_GO_NEEDS_THREAD : 0U) |
                  (thread->proc ? 0U : TML_GO_NEEDS_PROC) |
                  (tml_id_is_none(thread->goroutine) ? TML_GO_NEEDS_GOROUTINE : 0U));
}

static TML_HOT_INLINE bool tml_go_is_first_generation(const tml_go_state *state) {
  return state->generation == state->first_generation;
}

static TML_HOT_INLINE bool tml_go_is_next(const tml_go_state *state, tml_go_sequence last,
                                          uint64_t number) {
  return last.generation == state->generation && number == last.number + 1;
}

/* The goroutine of a thread that has one. NULL if a damaged trace ended it on another thread. */
static TML_HOT_INLINE tml_go_goroutine *tml_go_current(const tml_go_state *state,
                                                       tml_go_thread *thread) {
  if (TML_UNLIKELY(!thread->cached || !tml_id_equal(thread->cached->id, thread->goroutine)))
    thread->cached = tml_go_state_goroutine(state, thread->goroutine);
  return thread->cached;
}

/* The same, but NULL unless it is in this state. */
static TML_HOT_INLINE tml_go_goroutine *tml_go_current_if(const tml_go_state *state,
                                                          tml_go_thread *thread, unsigned status) {
  tml_go_goroutine *goroutine = tml_go_current(state, thread);
  return goroutine && goroutine->status == status ? goroutine : NULL;
}

#endif
