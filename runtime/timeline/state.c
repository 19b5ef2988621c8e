/* Follows running values and tables through a trace. */
#include "runtime/timeline/state.h"

#if __STDC_HOSTED__
#include <stdlib.h>

static void start_running(const tml_meaning *meaning, tml_running *running, uint64_t which) {
  for (size_t i = 0; i < meaning->running_count; i++)
    if (which & TML_MEMBER(i + 1))
      running->values[i + 1] = meaning->running[i].initial;
  running->known &= ~which;
}

static void copy_running(tml_running *to, const tml_running *from, uint64_t which) {
  for (unsigned i = 1; which >> i; i++)
    if (which & TML_MEMBER(i))
      to->values[i] = from->values[i];
  to->known = (to->known & ~which) | (from->known & which);
}

static tml_scope_state *add_scope(tml_state *state, uint64_t key) {
  tml_scope_state *scope = (tml_scope_state *)calloc(1, sizeof *scope);
  if (!tml_id_table_put(&state->scopes, key, scope))
    return NULL;
  scope->key = key;
  scope->older = state->newest;
  start_running(state->meaning, &scope->running, state->scoped);
  return state->newest = scope;
}

/* Makes the scope that the running value names the current one. */
static bool enter_scope(tml_state *state) {
  const tml_meaning *meaning = state->meaning;
  uint64_t key = state->running.values[meaning->scope];
  tml_scope_state *scope = (tml_scope_state *)tml_id_table_find(&state->scopes, key);
  if (!scope)
    scope = add_scope(state, key);
  if (!scope)
    return false;
  if (state->scope)
    copy_running(&state->scope->running, &state->running, state->scoped);
  copy_running(&state->running, &scope->running, state->scoped);
  state->changed |= state->scoped & ~TML_MEMBER(meaning->clock.ticks);
  state->scope = scope;
  for (size_t i = 0; i < meaning->table_count; i++)
    if (meaning->tables[i].is_scoped)
      state->tables[i + 1] = &scope->tables[i + 1];
  return true;
}

static void reset_scope(tml_state *state) {
  const tml_meaning *meaning = state->meaning;
  tml_scope_state *scope = meaning->scope ? state->scope : &state->shared;
  for (size_t i = 1; i <= meaning->table_count; i++)
    tml_id_table_free(&scope->tables[i]);
  uint64_t which = meaning->scope ? state->scoped : UINT64_MAX;
  start_running(meaning, &state->running, which);
  state->changed |= which & ~TML_MEMBER(meaning->clock.ticks);
}

bool tml_state_define(tml_state *state, const tml_record_meaning *meaning, const tml_type *type,
                      const void *record) {
  uint64_t id = tml_number_in(record, meaning->key);
  if (!id && state->meaning->tables[meaning->defines - 1].skips_zero)
    return true;
  enum { ENTRY_SIZE = (sizeof(tml_entry) + 7) / 8 * 8 };
  tml_entry *entry = (tml_entry *)tml_record_copy(ENTRY_SIZE, type, record);
  if (entry) {
    tml_entry made = {meaning,   type,         (uint8_t *)entry + ENTRY_SIZE,
                      {NULL, 0}, state->stamp, !meaning->use_count};
    *entry = made;
  }
  return tml_id_table_put(state->tables[meaning->defines], id, entry);
}

bool tml_state_rearrange(tml_state *state, const tml_record_meaning *meaning, const tml_type *type,
                         const void *record) {
  size_t next = 0;
  if (meaning->effect_count && meaning->effects->running == state->meaning->scope) {
    tml_state_take_effect(state, &meaning->effects[next++], record);
    if (!enter_scope(state))
      return false;
  }
  if (meaning->resets)
    reset_scope(state);
  while (next < meaning->effect_count)
    tml_state_take_effect(state, &meaning->effects[next++], record);
  return !meaning->defines || tml_state_define(state, meaning, type, record);
}

bool tml_state_restore(tml_state *state, const tml_running *running) {
  unsigned scope = state->meaning->scope;
  if (scope && state->scope->key != running->values[scope]) {
    state->running.values[scope] = running->values[scope];
    if (!enter_scope(state))
      return false;
  }
  state->running = *running;
  return true;
}

const tml_effect *tml_state_effect_on(const tml_state *state, const tml_record_meaning *meaning,
                                      const void *record, unsigned running) {
  for (size_t i = running ? meaning->effect_count : 0; i--;) {
    const tml_effect *effect = &meaning->effects[i];
    if (effect->running == running && tml_state_holds(state, effect->field->when, record))
      return effect;
  }
  return NULL;
}

bool tml_state_open(tml_state *state, const tml_meaning *meaning, const void *params) {
  memset(state, 0, sizeof *state);
  state->meaning = meaning;
  state->params = params;
  for (size_t i = 0; i < meaning->running_count; i++)
    state->scoped |= meaning->running[i].is_scoped ? TML_MEMBER(i + 1) : 0;
  for (size_t i = 1; i <= meaning->table_count; i++)
    state->tables[i] = &state->shared.tables[i];
  start_running(meaning, &state->running, UINT64_MAX);
  return (!meaning->scope || enter_scope(state)) &&
         (!meaning->header_meaning ||
          tml_state_apply(state, meaning->header_meaning, NULL, params));
}

void tml_state_close(tml_state *state) {
  state->shared.older = state->newest;
  for (tml_scope_state *scope = &state->shared; scope; scope = scope->older)
    for (size_t i = 0; i < TML_COUNT(scope->tables); i++)
      tml_id_table_free(&scope->tables[i]);
  tml_id_table_free(&state->scopes);
  memset(state, 0, sizeof *state);
}
#endif
