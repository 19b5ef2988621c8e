/* The goroutines, procs and threads of a trace, and the dispatch of records to their rules. */
#include "toolkit/go/read/rules/scheduling.h"

#include <inttypes.h>
#include <stdio.h>

void tml_go_state_free(tml_go_state *state) {
  tml_map_free(&state->goroutines);
  tml_map_free(&state->procs);
  tml_map_free(&state->threads);
  tml_arena_free(&state->arena);
  *state = (tml_go_state){0};
}

void tml_go_state_begin_generation(tml_go_state *state, uint64_t generation) {
  state->generation = generation;
  if (!state->first_generation)
    state->first_generation = generation;
}

/* Zeroed memory that `map` knows by `id`. */
static void *add_resource(tml_go_state *state, tml_map *map, tml_id id, size_t size) {
  void *item = tml_arena_alloc(&state->arena, 1, size);
  if (!item || tml_map_put(map, tml_id_number(id), (uintptr_t)item) != TML_OK)
    return NULL;
  return memset(item, 0, size);
}

tml_go_thread *tml_go_state_thread(tml_go_state *state, tml_id id) {
  tml_go_thread *thread = tml_go_state_item(tml_map_get(&state->threads, tml_id_number(id)));
  if (!thread)
    thread = add_resource(state, &state->threads, id, sizeof *thread);
  if (thread)
    thread->id = id;
  return thread;
}

tml_go_proc *tml_go_add_proc(tml_go_state *state, tml_id id) {
  tml_go_proc *proc = add_resource(state, &state->procs, id, sizeof *proc);
  if (proc)
    proc->id = id;
  return proc;
}

tml_go_verdict tml_go_add_goroutine(tml_go_state *state, uint64_t number, uint8_t status,
                                    tml_go_outcome *outcome) {
  tml_id id = tml_id_of(number);
  if (tml_id_is_none(id))
    return tml_go_refuse(outcome, "# is no goroutine's number", number, 0);
  if (tml_go_state_goroutine(state, id))
    return tml_go_refuse(outcome, "goroutine # exists already", number, 0);
  tml_go_goroutine *goroutine = state->spare;
  if (!goroutine)
    goroutine = add_resource(state, &state->goroutines, id, sizeof *goroutine);
  else if (tml_map_put(&state->goroutines, number, (uintptr_t)goroutine) != TML_OK)
    goroutine = NULL;
  if (!goroutine)
    return TML_GO_OUT_OF_MEMORY;
  state->spare = goroutine->next_spare;
  state->recent[number % TML_COUNT(state->recent)] = goroutine;
  *goroutine = (tml_go_goroutine){.id = id, .sequence = {state->generation, 0}, .status = status};
  return TML_GO_APPLIED;
}

/* Its memory stays a goroutine's, so a thread's stale `cached` is safe to test. */
void tml_go_remove_goroutine(tml_go_state *state, tml_go_goroutine *goroutine) {
  tml_map_remove(&state->goroutines, tml_id_number(goroutine->id));
  *goroutine = (tml_go_goroutine){.next_spare = state->spare};
  state->spare = goroutine;
}

tml_go_verdict tml_go_refuse(tml_go_outcome *outcome, const char *cause, uint64_t first,
                             uint64_t second) {
  outcome->count = 0;
  outcome->cause = cause;
  outcome->values[0] = first;
  outcome->values[1] = second;
  return TML_GO_REFUSED;
}

tml_go_verdict tml_go_wait(tml_go_outcome *outcome, const char *cause, uint64_t first,
                           uint64_t second) {
  tml_go_refuse(outcome, cause, first, second);
  return TML_GO_MUST_WAIT;
}

tml_go_verdict tml_go_refuse_status(tml_go_outcome *outcome, const tml_go_thread *thread,
                                    unsigned wanted) {
  return tml_go_refuse(outcome,
                       wanted == TML_GO2_GSTATUS_SYSCALL ? "goroutine # is not in a syscall"
                                                         : "goroutine # is not running",
                       tml_id_number(thread->goroutine), 0);
}

void tml_go_outcome_explain(const tml_go_outcome *outcome, char *text, size_t size) {
  const char *cause = outcome->cause;
  size_t used = 0;
  for (size_t i = 0; used < size; i++) {
    int plain = (int)strcspn(cause, "#");
    if (!cause[plain] || i == TML_COUNT(outcome->values)) {
      snprintf(text + used, size - used, "%s", cause);
      return;
    }
    used += (size_t)snprintf(text + used, size - used, "%.*s%" PRIu64, plain, cause,
                             outcome->values[i]);
    cause += plain + 1;
  }
}

tml_go_verdict tml_go_require(const tml_go_thread *thread, unsigned needs,
                              tml_go_outcome *outcome) {
  unsigned missing = tml_go_missing_context(thread, needs);
  if (!missing)
    return TML_GO_APPLIED;
  return tml_go_refuse(outcome,
                       tml_id_is_none(thread->id)    ? "it needs a thread, and has none"
                       : missing & TML_GO_NEEDS_PROC ? "thread # has no proc"
                                                     : "thread # has no goroutine",
                       tml_id_number(thread->id), 0);
}

static tml_go_verdict refuse_structure(tml_go_state *state, tml_go_thread *thread,
                                       const tml_go2_record *record, tml_go_outcome *outcome) {
  (void)state, (void)thread, (void)record;
  return tml_go_refuse(outcome, "it cannot stand among a thread's events", 0, 0);
}

/* These records make up a generation, and generation.c reads them. */
#define tml_go_on_event_batch refuse_structure
#define tml_go_on_experimental_batch refuse_structure
#define tml_go_on_end_of_generation refuse_structure
#define tml_go_on_strings refuse_structure
#define tml_go_on_string refuse_structure
#define tml_go_on_stacks refuse_structure
#define tml_go_on_stack refuse_structure
#define tml_go_on_cpu_samples refuse_structure
#define tml_go_on_cpu_sample refuse_structure
#define tml_go_on_sync refuse_structure
#define tml_go_on_frequency refuse_structure
#define tml_go_on_clock_snapshot refuse_structure

/* If this does not compile, the spec has a new record: write its rule, or give it a row in
 * spec/go2/rows.lua that says `stateless = true`. */
#define TML_GO_RULE_OF(which, name) [which] = tml_go_on_##name,
static tml_go_rule *const rule_of_record[TML_COUNT(tml_go_needs)] = {
    [TML_GO2_UNKNOWN_RECORD] = refuse_structure, TML_GO_STATEFUL_RECORDS(TML_GO_RULE_OF)};

tml_go_verdict tml_go_state_apply(tml_go_state *state, tml_go_thread *thread,
                                  const tml_go2_record *record, tml_go_outcome *outcome) {
  unsigned needs = tml_go_needs[record->which];
  if (TML_UNLIKELY(tml_go_missing_context(thread, needs)))
    return tml_go_require(thread, needs, outcome);
  thread->seen = true;
  outcome->count = 1;
  outcome->steps[0] = (tml_go_step){.record = record,
                                    .thread = thread->id,
                                    .proc = thread->proc ? thread->proc->id : (tml_id){0},
                                    .goroutine = thread->goroutine};
  tml_go_rule *rule = rule_of_record[record->which];
  return rule ? rule(state, thread, record, outcome) : TML_GO_APPLIED;
}
