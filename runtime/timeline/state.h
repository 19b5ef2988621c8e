/* What the records so far have established, which is running values and table entries; and what a
 * record's operands come to, given those. */
#ifndef TML_TIMELINE_STATE_H
#define TML_TIMELINE_STATE_H

#include "runtime/timeline/id_table.h"
#include "runtime/timeline/meaning.h"

#if __STDC_HOSTED__

/* Sets of running values, or of tables. */
#define TML_MEMBER(number) (UINT64_C(1) << (number))

typedef struct tml_entry {
  const tml_record_meaning *meaning; /* Of the record that defined it. NULL if it was supplied. */
  const tml_type *type;
  const void *record; /* A copy. */
  tml_bytes text;     /* If it was supplied. */
  uint64_t stamp;     /* The state's, when it was defined. */
  bool is_resolved;   /* The ids that it holds were found to be defined. */
} tml_entry;

/* The running values, by number. Only those in `known` have been given a value by the trace. */
typedef struct tml_running {
  uint64_t values[TML_MAX_RUNNING + 1];
  uint64_t known;
} tml_running;

typedef struct tml_scope_state {
  uint64_t key;
  tml_running running; /* While another scope is the current one. */
  tml_id_table tables[TML_MAX_TABLES + 1];
  struct tml_scope_state *older;
} tml_scope_state;

typedef struct tml_state {
  tml_running running;
  uint64_t changed; /* The running values that records had an effect on. Clear it at will. */
  tml_id_table *tables[TML_MAX_TABLES + 1];         /* Those in force. */
  const tml_id_table *supplied[TML_MAX_TABLES + 1]; /* May be set: for ids that the trace lacks. */
  const tml_meaning *meaning;
  const void *params;
  uint64_t stamp;  /* Yours to set, so that entries tell which record defined them. */
  uint64_t scoped; /* The running values that each scope has its own copy of. */
  tml_scope_state shared, *scope, *newest;
  tml_id_table scopes; /* By key. */
} tml_state;

/* Starts from the header, which lies in `params`. The state borrows those, and must not move.
 * Close it whatever the result is. Here and below, false means that there is no memory. */
TML_MUST_USE bool tml_state_open(tml_state *state, const tml_meaning *meaning, const void *params);
void tml_state_close(tml_state *state);

static inline double tml_real_in(const void *record, tml_slot slot) {
  const uint8_t *member = (const uint8_t *)record + slot.offset;
  float narrow;
  double wide;
  if (slot.size == sizeof narrow) {
    memcpy(&narrow, member, sizeof narrow);
    return narrow;
  }
  memcpy(&wide, member, sizeof wide);
  return wide;
}

/* A number field's value, with its sign extended. */
static inline uint64_t tml_number_in(const void *record, const tml_field *field) {
  const uint8_t *member = (const uint8_t *)record + field->slot.offset;
  uint64_t value;
  if (field->slot.size == sizeof value) {
    memcpy(&value, member, sizeof value);
    return value;
  }
  if (field->slot.size == sizeof(uint32_t)) {
    uint32_t word;
    memcpy(&word, member, sizeof word);
    value = word;
  } else if (field->slot.size == sizeof(uint16_t)) {
    uint16_t half;
    memcpy(&half, member, sizeof half);
    value = half;
  } else {
    value = *member;
  }
  uint64_t sign = (uint64_t)(field->kind == TML_FIELD_SIGNED) << (8 * field->slot.size - 1);
  return (value ^ sign) - sign;
}

static inline bool tml_state_holds(const tml_state *state, const tml_condition *when,
                                   const void *record) {
  return !when || tml_holds_for(when, state->params, record);
}

/* What a running value becomes when an effect's field is `number`. */
static inline uint64_t tml_value_after(const tml_effect *effect, uint64_t value, uint64_t number) {
  if (effect->change == TML_ADDS)
    return value + number;
  return effect->change == TML_SETS ? number : value + ((number - value) & effect->field->max);
}

static inline void tml_state_take_effect(tml_state *state, const tml_effect *effect,
                                         const void *record) {
  if (!tml_state_holds(state, effect->field->when, record))
    return;
  uint64_t *value = &state->running.values[effect->running];
  *value = tml_value_after(effect, *value, tml_number_in(record, effect->field));
  /* Without the test, compilers update both sets as one vector, which waits for an earlier store.
   */
  if (TML_UNLIKELY(!(state->running.known & TML_MEMBER(effect->running))))
    state->running.known |= TML_MEMBER(effect->running);
  state->changed |= TML_MEMBER(effect->running);
}

/* Whether a record selects a scope, or empties one. */
static inline bool tml_state_is_moved_by(const tml_state *state,
                                         const tml_record_meaning *meaning) {
  return meaning->resets ||
         (meaning->effect_count && meaning->effects->running == state->meaning->scope);
}

/* The slow path of tml_state_apply. */
TML_MUST_USE bool tml_state_rearrange(tml_state *state, const tml_record_meaning *meaning,
                                      const tml_type *type, const void *record);

/* Takes in what a record selects, resets, changes and defines. Give it each one, in order. */
TML_MUST_USE static inline bool tml_state_apply(tml_state *state, const tml_record_meaning *meaning,
                                                const tml_type *type, const void *record) {
  size_t count = meaning->effect_count;
  if (TML_UNLIKELY(meaning->defines || tml_state_is_moved_by(state, meaning)))
    return tml_state_rearrange(state, meaning, type, record);
  for (size_t i = 0; i < count; i++)
    tml_state_take_effect(state, &meaning->effects[i], record);
  return true;
}

/* Takes in a record's entry alone. */
TML_MUST_USE bool tml_state_define(tml_state *state, const tml_record_meaning *meaning,
                                   const tml_type *type, const void *record);

/* Goes back to earlier running values, and to their scope. The tables stay as they are. */
TML_MUST_USE bool tml_state_restore(tml_state *state, const tml_running *running);

/* The last effect that a record has on a running value, or NULL. */
const tml_effect *tml_state_effect_on(const tml_state *state, const tml_record_meaning *meaning,
                                      const void *record, unsigned running);

/* The entry of an id, or NULL. */
static inline tml_entry *tml_state_entry(const tml_state *state, unsigned table, uint64_t id) {
  void *entry = tml_id_table_find(state->tables[table], id);
  if (!entry && state->supplied[table])
    entry = tml_id_table_find(state->supplied[table], id);
  return (tml_entry *)entry;
}

/* Sees one id that a record holds, and its entry or NULL. Returns false to stop the visit. */
typedef bool tml_id_visitor(void *context, const tml_operand *use, uint64_t id, tml_entry *entry);

/* Visits the ids in a record and in its lists, but for a 0 with no entry. False if it was stopped.
 */
bool tml_state_visit_ids(const tml_state *state, const tml_record_meaning *meaning,
                         const void *record, tml_id_visitor *visit, void *context);

/* An id that no record has defined. */
typedef struct tml_missing {
  const tml_operand *use;
  uint64_t id;
} tml_missing;

/* Whether all the ids of a record are defined, and those of their entries. If not, gives one. */
bool tml_state_resolves(const tml_state *state, const tml_record_meaning *meaning,
                        const void *record, tml_missing *missing);

typedef enum tml_datum_kind {
  TML_DATUM_ABSENT,
  TML_DATUM_UNSIGNED, /* In `number`. An id with no entry stands for itself. */
  TML_DATUM_SIGNED,   /* In `number`, as an int64_t. */
  TML_DATUM_FLOAT,    /* In `real`. */
  TML_DATUM_BYTES,
  TML_DATUM_LIST,
  TML_DATUM_ENTRY /* One that has no single value. */
} tml_datum_kind;

typedef struct tml_datum {
  tml_datum_kind kind;
  const tml_operand *source; /* The operand that gave it in the end. Its `field` may be NULL. */
  union {
    uint64_t number;
    double real;
    tml_bytes bytes;
    tml_list list;
    const tml_entry *entry;
  } as;
} tml_datum;

/* The slow path of tml_state_value. */
tml_datum tml_state_evaluate(const tml_state *state, const tml_operand *operand,
                             const void *record);

/* Whether an operand is just a field that its record always has. */
static inline bool tml_is_plain_field(const tml_operand *operand) {
  return operand->from == TML_FROM_FIELD && !operand->table && !operand->when &&
         !operand->field->when;
}

static inline bool tml_is_plain_integer(const tml_operand *operand) {
  return tml_is_plain_field(operand) && operand->field->kind <= TML_FIELD_SIGNED;
}

/* Evaluates an operand, which may be NULL, for the record that was applied last or an item of its
 * lists. The value borrows from both. TML_FROM_ARGUMENT is absent here. */
static inline tml_datum tml_state_value(const tml_state *state, const tml_operand *operand,
                                        const void *record) {
  if (!operand || !tml_is_plain_integer(operand))
    return tml_state_evaluate(state, operand, record);
  tml_datum value = {operand->field->kind == TML_FIELD_SIGNED ? TML_DATUM_SIGNED
                                                              : TML_DATUM_UNSIGNED,
                     operand,
                     {tml_number_in(record, operand->field)}};
  return value;
}

/* The same for an item of a list of numbers. `list` is the `source` of the list's value. */
tml_datum tml_state_item(const tml_state *state, const tml_operand *list, const void *item);

/* The next row that applies to a record, or NULL. Begin with `previous` NULL. */
const tml_row *tml_state_next_row(const tml_state *state, const tml_record_meaning *meaning,
                                  const void *record, const tml_row *previous);

#endif
#endif
