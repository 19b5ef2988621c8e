/* A placeholder is its table's record, zeroed but for the id and a text that names it. */
#include "toolkit/engine/rewrite/placeholders.h"

#include "toolkit/engine/read/quirks.h"

#include <inttypes.h>

typedef struct id_search {
  tml_walk *walk;
  tml_copy *copy;
  uint64_t path; /* The tables whose entries led here. */
} id_search;

/* Gives a placeholder a time that changes no other record's. False if there is none. */
static bool set_time(const tml_walk *walk, const tml_record_meaning *meaning, void *record) {
  for (size_t i = 0; i < meaning->effect_count; i++) {
    const tml_effect *effect = &meaning->effects[i];
    if (effect->change == TML_ADDS)
      continue;
    /* It takes the time of the current record, which then follows and must give that time again. */
    const tml_effect *next =
        tml_state_effect_on(&walk->state, walk->meaning, walk->record, effect->running);
    if (!next || next->change != effect->change || next->field->max != effect->field->max)
      return false;
    tml_set(record, effect->field->slot, tml_number_in(walk->record, next->field));
  }
  return true;
}

static bool try_record(const id_search *search, uint32_t which, uint64_t id) {
  tml_walk *walk = search->walk;
  const tml_record_meaning *meaning = &walk->state.meaning->records[which];
  const tml_engine_quirks *quirks = tml_quirks_of(walk->trace);
  const tml_field *value = meaning->value ? meaning->value->field : NULL;
  char text[256] = "";
  tml_any record = {.which = which};
  tml_set(&record, meaning->key->slot, id);
  if (value && value->kind == TML_FIELD_BYTES) {
    snprintf(text, sizeof text, "lost string %" PRIu64, id);
    size_t size = value->exact ? sizeof text : strlen(text);
    tml_set_bytes(&record, value->slot, tml_bytes_of(text, size < value->max ? size : value->max));
  }
  if (quirks->amend_placeholder)
    quirks->amend_placeholder(&record);
  uint8_t room[sizeof(tml_any)];
  tml_writer trial = tml_writer_of(room, sizeof room);
  if (!set_time(walk, meaning, &record) ||
      walk->type->encode(&trial, &walk->file.params, &record) != TML_OK)
    return false;
  tml_copy_insert(search->copy, &record);
  if (!tml_state_define(&walk->state, meaning, walk->type, &record))
    search->copy->status = tml_fail_no_memory(walk->error);
  tml_losses_add(walk->losses, "lost table entries, replaced by placeholders", 1);
  return true;
}

static bool add_placeholder(const id_search *search, unsigned table, uint64_t id) {
  const tml_walk *walk = search->walk;
  for (uint32_t which = 0; !walk->depth && which < walk->type->layout_count; which++) {
    const tml_record_meaning *meaning = &walk->state.meaning->records[which];
    if (meaning->defines == table && meaning->only_defines && !meaning->resets && !meaning->inner &&
        id <= meaning->key->max && !walk->type->layouts[which].span.size &&
        walk->type->layouts[which].outer == tml_walk_layout(walk)->outer &&
        try_record(search, which, id))
      return search->copy->status == TML_OK;
  }
  return false;
}

static bool define_if_lost(void *context, const tml_operand *use, uint64_t id, tml_entry *entry) {
  const id_search *search = context;
  const tml_state *state = &search->walk->state;
  id_search inner = {search->walk, search->copy, search->path | TML_MEMBER(use->table)};
  if (!entry)
    return state->meaning->tables[use->table - 1].is_external ||
           add_placeholder(search, use->table, id);
  return entry->is_resolved || inner.path == search->path ||
         tml_state_visit_ids(state, entry->meaning, entry->record, define_if_lost, &inner);
}

/* A record that selects or empties the tables would leave behind an entry that came before it. */
bool tml_define_lost_ids(tml_walk *walk, tml_copy *copy) {
  return !tml_state_is_moved_by(&walk->state, walk->meaning) &&
         tml_state_visit_ids(&walk->state, walk->meaning, walk->record, define_if_lost,
                             &(id_search){walk, copy, 0});
}
