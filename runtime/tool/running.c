/* Keeping a copy's running values in step with the original's. */
#include "runtime/tool/running.h"

#include <stdlib.h>

static void start_afresh(tml_running_copy *running, bool only_scoped) {
  for (size_t i = 0; i < running->meaning->running_count; i++) {
    const tml_running_meaning *value = &running->meaning->running[i];
    if (value->is_scoped || !only_scoped)
      running->values[i + 1] = (tml_running_pair){value->initial, value->initial};
  }
}

void tml_running_start(tml_running_copy *running, const tml_meaning *meaning) {
  *running = (tml_running_copy){.meaning = meaning};
  start_afresh(running, false);
}

void tml_running_free(tml_running_copy *running) {
  tml_map_free(&running->scopes);
  free(running->parked);
}

static bool switch_scope(tml_running_copy *running, uint64_t from, uint64_t to) {
  size_t count = running->meaning->running_count, end = (size_t)tml_map_get(&running->scopes, from);
  if (!end) {
    end = running->parked_count + count;
    if (!TML_RESERVE(running->parked, running->parked_capacity, end) ||
        tml_map_put(&running->scopes, from, end) != TML_OK)
      return false;
    running->parked_count = end;
  }
  memcpy(running->parked + end - count, running->values + 1, count * sizeof *running->parked);
  start_afresh(running, true);
  end = (size_t)tml_map_get(&running->scopes, to);
  for (size_t i = 0; end && i < count; i++)
    if (running->meaning->running[i].is_scoped)
      running->values[i + 1] = running->parked[end - count + i];
  return true;
}

static uint64_t after_effect(const tml_effect *effect, const void *record, uint64_t before) {
  const tml_field *field = effect->field;
  uint64_t value = tml_get(record, field->slot);
  if (field->kind == TML_FIELD_SIGNED)
    value = (uint64_t)tml_sign_extend(value, 8U * field->slot.size);
  return effect->change == TML_SETS   ? value
         : effect->change == TML_ADDS ? before + value
                                      : before + ((value - before) & field->max);
}

static void read_effect(tml_running_copy *running, const tml_effect *effect, const void *params,
                        const void *record) {
  uint64_t *value = &running->values[effect->running].read;
  if (tml_holds_for(effect->field->when, params, record))
    *value = after_effect(effect, record, *value);
}

bool tml_running_read(tml_running_copy *running, const tml_record_meaning *meaning,
                      const void *params, const void *record, bool *is_pivotal) {
  unsigned scope = running->meaning->scope;
  uint64_t old_scope = running->values[scope].read;
  size_t i = 0;
  for (; i < meaning->effect_count && meaning->effects[i].running == scope; i++)
    read_effect(running, &meaning->effects[i], params, record);
  bool has_moved = running->values[scope].read != old_scope;
  if (has_moved && !switch_scope(running, old_scope, running->values[scope].read))
    return false;
  if (meaning->resets)
    start_afresh(running, scope != 0);
  for (; i < meaning->effect_count; i++)
    read_effect(running, &meaning->effects[i], params, record);
  *is_pivotal |= has_moved || meaning->resets;
  return true;
}

static bool has_last_word(const tml_record_meaning *meaning, const tml_effect *effect,
                          const void *params, const void *record) {
  for (const tml_effect *later = effect + 1; later < meaning->effects + meaning->effect_count;
       later++)
    if (later->running == effect->running && tml_holds_for(later->field->when, params, record))
      return false;
  return true;
}

void tml_running_write(tml_running_copy *running, const tml_record_meaning *meaning,
                       const void *params, void *record) {
  for (size_t i = 0; i < meaning->effect_count; i++) {
    const tml_effect *effect = &meaning->effects[i];
    const tml_field *field = effect->field;
    tml_running_pair *value = &running->values[effect->running];
    if (!tml_holds_for(field->when, params, record)) {
      tml_set(record, field->slot, 0);
      continue;
    }
    /* A length is not the caller's to choose. */
    if (field->kind != TML_FIELD_LENGTH && has_last_word(meaning, effect, params, record))
      tml_set(record, field->slot,
              effect->change == TML_SETS   ? value->read
              : effect->change == TML_ADDS ? value->read - value->written
                                           : value->read & field->max);
    value->written = after_effect(effect, record, value->written);
  }
}
