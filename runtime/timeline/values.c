/* What a record's operands and ids come to. Recursion here is as deep as a spec's lists and tables
 * nest, which the decoder or the spec bounds. */
#include "runtime/timeline/state.h"

#if __STDC_HOSTED__

static bool visit_items(const tml_state *state, const tml_operand *use, const void *record,
                        tml_id_visitor *visit, void *context) {
  const tml_type *type = use->field->item;
  tml_list list = tml_get_list(record, use->field->slot);
  tml_any item;
  while (list.count && type->next(&list, state->params, &item)) {
    if (use->items) {
      if (!tml_state_visit_ids(state, &use->items[tml_which(type, &item)], &item, visit, context))
        return false;
      continue;
    }
    uint64_t id = tml_number_in(&item, type->layouts->fields);
    tml_entry *entry = tml_state_entry(state, use->table, id);
    if ((id || entry) && !visit(context, use, id, entry))
      return false;
  }
  return true;
}

bool tml_state_visit_ids(const tml_state *state, const tml_record_meaning *meaning,
                         const void *record, tml_id_visitor *visit, void *context) {
  for (size_t i = 0; i < meaning->use_count; i++) {
    const tml_operand *use = &meaning->uses[i];
    if (!tml_state_holds(state, use->field->when, record))
      continue;
    if (use->field->kind == TML_FIELD_LIST) {
      if (!visit_items(state, use, record, visit, context))
        return false;
      continue;
    }
    uint64_t id = tml_number_in(record, use->field);
    tml_entry *entry = tml_state_entry(state, use->table, id);
    if ((id || entry) && !visit(context, use, id, entry))
      return false;
  }
  return true;
}

typedef struct id_search {
  const tml_state *state;
  tml_missing *missing;
  uint64_t path; /* The tables whose entries led here. No search enters one twice. */
} id_search;

static bool is_defined(void *context, const tml_operand *use, uint64_t id, tml_entry *entry) {
  const id_search *search = (const id_search *)context;
  if (!entry) {
    search->missing->use = use;
    search->missing->id = id;
    return search->state->meaning->tables[use->table - 1].is_external;
  }
  if (entry->is_resolved || search->path & TML_MEMBER(use->table))
    return true;
  id_search inner = {search->state, search->missing, search->path | TML_MEMBER(use->table)};
  entry->is_resolved =
      tml_state_visit_ids(search->state, entry->meaning, entry->record, is_defined, &inner);
  return entry->is_resolved;
}

bool tml_state_resolves(const tml_state *state, const tml_record_meaning *meaning,
                        const void *record, tml_missing *missing) {
  id_search search = {state, missing, 0};
  return tml_state_visit_ids(state, meaning, record, is_defined, &search);
}

static tml_datum number_value(uint64_t number, bool is_signed) {
  tml_datum value = {is_signed ? TML_DATUM_SIGNED : TML_DATUM_UNSIGNED, NULL, {number}};
  return value;
}

static tml_datum bytes_value(tml_bytes bytes) {
  tml_datum value = {TML_DATUM_BYTES, NULL, {0}};
  value.as.bytes = bytes;
  return value;
}

static inline tml_datum value_in(const void *record, const tml_field *field) {
  tml_datum value = {TML_DATUM_FLOAT, NULL, {0}};
  switch (field->kind) {
  case TML_FIELD_FLOAT:
    value.as.real = tml_real_in(record, field->slot);
    return value;
  case TML_FIELD_LIST:
    value.kind = TML_DATUM_LIST;
    value.as.list = tml_get_list(record, field->slot);
    return value;
  case TML_FIELD_BYTES:
  case TML_FIELD_TAIL:
  case TML_FIELD_VERBATIM:
    return bytes_value(tml_get_bytes(record, field->slot));
  default:
    return number_value(tml_number_in(record, field), field->kind == TML_FIELD_SIGNED);
  }
}

/* An operand's own value, before any table is consulted. */
static tml_datum plain_value(const tml_state *state, const tml_operand *operand,
                             const void *record) {
  const tml_datum absent = {TML_DATUM_ABSENT, NULL, {0}};
  const tml_field *field = operand->field;
  if (operand->from == TML_FROM_HEADER)
    record = state->params;
  if (field && !field->has_default && !tml_state_holds(state, field->when, record))
    return absent;
  switch (operand->from) {
  case TML_FROM_FIELD:
  case TML_FROM_HEADER:
    return field ? value_in(record, field) : absent;
  case TML_FROM_RUNNING:
    if (!(state->running.known & TML_MEMBER(operand->number)) &&
        !state->running.values[operand->number])
      return absent;
    return number_value(state->running.values[operand->number],
                        field && field->kind == TML_FIELD_SIGNED);
  case TML_FROM_NUMBER:
    return number_value(operand->number, operand->number > INT64_MAX);
  case TML_FROM_TEXT:
    return bytes_value(tml_text(operand->text));
  default:
    return absent;
  }
}

static tml_datum evaluate(const tml_state *state, const tml_operand *operand, const void *record,
                          uint64_t path);

static tml_datum look_up(const tml_state *state, const tml_operand *operand, tml_datum id,
                         uint64_t path) {
  const tml_entry *entry = tml_state_entry(state, operand->table, id.as.number);
  if (!entry) {
    bool is_external = state->meaning->tables[operand->table - 1].is_external;
    if (operand->of_entry || (!id.as.number && !is_external))
      id.kind = TML_DATUM_ABSENT;
    return id;
  }
  if (!entry->meaning) {
    id.kind = operand->of_entry ? TML_DATUM_ABSENT : TML_DATUM_BYTES;
    id.as.bytes = entry->text;
    return id;
  }
  const tml_operand *part = operand->of_entry ? operand->of_entry : entry->meaning->value;
  if (part)
    return evaluate(state, part, entry->record, path | TML_MEMBER(operand->table));
  id.kind = TML_DATUM_ENTRY;
  id.as.entry = entry;
  return id;
}

static tml_datum evaluate(const tml_state *state, const tml_operand *operand, const void *record,
                          uint64_t path) {
  tml_datum value = {TML_DATUM_ABSENT, NULL, {0}};
  for (; operand && value.kind == TML_DATUM_ABSENT; operand = operand->otherwise) {
    if (!tml_state_holds(state, operand->when, record))
      continue;
    value = plain_value(state, operand, record);
    value.source = operand;
    bool is_number = value.kind == TML_DATUM_UNSIGNED || value.kind == TML_DATUM_SIGNED;
    if (operand->table && is_number && !(path & TML_MEMBER(operand->table)))
      value = look_up(state, operand, value, path);
  }
  return value;
}

tml_datum tml_state_evaluate(const tml_state *state, const tml_operand *operand,
                             const void *record) {
  if (!operand || !tml_is_plain_field(operand))
    return evaluate(state, operand, record, 0);
  tml_datum value = value_in(record, operand->field);
  value.source = operand;
  return value;
}

tml_datum tml_state_item(const tml_state *state, const tml_operand *list, const void *item) {
  tml_datum value = value_in(item, list->field->item->layouts->fields);
  value.source = list;
  return list->table ? look_up(state, list, value, 0) : value;
}

const tml_row *tml_state_next_row(const tml_state *state, const tml_record_meaning *meaning,
                                  const void *record, const tml_row *previous) {
  if (previous && previous->is_final)
    return NULL;
  for (size_t i = previous ? (size_t)(previous - meaning->rows) + 1 : 0; i < meaning->row_count;
       i++)
    if (tml_state_holds(state, meaning->rows[i].where, record))
      return &meaning->rows[i];
  return NULL;
}
#endif
