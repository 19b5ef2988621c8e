/* Between a record as the codec has it, with ids and changes, and as a tracer's callers see it. */
#include "runtime/testing/emission.h"

#include <stdlib.h>

void *tml_emitter_alloc(tml_emitter *emitter, size_t size) {
  void *memory = tml_arena_alloc(&emitter->arena, size + 1, 1);
  if (!memory)
    abort();
  return memset(memory, 0, size);
}

const tml_field *tml_field_at(const tml_layout *layout, tml_slot slot) {
  for (const tml_field *field = layout->fields; field < layout->fields + layout->field_count;
       field++)
    if (field->kind != TML_FIELD_LENGTH && field->slot.offset == slot.offset &&
        field->slot.size == slot.size)
      return field;
  return NULL;
}

static void copy_member(void *to, tml_slot to_slot, const void *from, tml_slot from_slot) {
  memcpy((uint8_t *)to + to_slot.offset, (const uint8_t *)from + from_slot.offset, to_slot.size);
}

static const void *items_of(const void *resolved, const tml_argument *argument) {
  const void *items;
  memcpy((void *)&items, (const uint8_t *)resolved + argument->given.offset, sizeof items);
  return items;
}

static size_t entry_length(const void *resolved, const tml_argument *argument) {
  return argument->table->item_size ? (size_t)tml_get(resolved, argument->count)
                                    : tml_get_bytes(resolved, argument->given).size;
}

/* What a field does to its running value. */
static void follow_change(void *totals, const tml_argument *argument, const tml_field *field,
                          const void *record) {
  uint64_t value = tml_get(record, field->slot), total = tml_get(totals, argument->total);
  if (field->kind == TML_FIELD_SIGNED && value >> (8 * field->slot.size - 1))
    value |= ~tml_mask(8U * field->slot.size);
  if (argument->change == TML_ADDS)
    value += total;
  else if (argument->change == TML_WRAPS)
    value = total + ((value - total) & argument->mask);
  tml_set(totals, argument->total, value);
}

tml_emitter tml_emitter_of(const tml_tested_tracer *tested, tml_any params) {
  tml_emitter emitter = {.tested = tested, .params = params};
  tml_set(&emitter.params, tested->format->order, 0); /* A tracer writes little-endian. */
  emitter.totals = tml_emitter_alloc(&emitter, tested->resolved_size);
  memcpy(emitter.totals, tested->first_totals, tested->resolved_size);
  for (size_t i = 0; i < tested->header_arguments.count; i++) {
    const tml_argument *argument = &tested->header_arguments.list[i];
    const tml_field *field = tml_field_at(tested->header->type->layouts, argument->stored);
    if (argument->total.size && tml_holds_for(field->when, &emitter.params, &emitter.params))
      follow_change(emitter.totals, argument, field, &emitter.params);
  }
  return emitter;
}

static void ask_codec(tml_emitter *emitter, tml_emission *emission, const tml_type *type,
                      const tml_any *record) {
  tml_status status = TML_FULL;
  for (size_t capacity = 256; status == TML_FULL; capacity *= 4) {
    tml_writer out = tml_writer_of(tml_emitter_alloc(emitter, capacity), capacity);
    status = type->encode(&out, &emitter->params, record);
    if (status == TML_INVALID && emission->is_valid)
      emission->refusal = out.fault;
  }
  emission->is_valid &= status == TML_OK;
}

/* Different ids give different entries, as far as the entry's limits allow. */
static tml_trial entry_for(tml_emitter *emitter, const tml_traced_table *table, uint64_t id) {
  tml_trial trial;
  tml_trial_start(&trial, table->sample, emitter->params.which, &emitter->arena);
  const tml_field *value = tml_field_at(trial.layout, table->value);
  uint64_t length = (table->item_size ? 1 : 3) + id % 3;
  tml_trial_resize(&trial, value, value->exact || value->max < length ? value->max : length);
  if (!table->item_size) {
    tml_bytes text = tml_get_bytes(&trial.record, table->value);
    for (size_t i = 0; i < text.size; i++, id /= 26)
      ((uint8_t *)text.data)[i] = (uint8_t)('a' + id % 26);
  } else if (tml_trial_enter(&trial, value)) {
    const tml_field *first = trial.varied->fields;
    tml_trial_set(&trial, first, id < first->max ? id : first->max);
  }
  return trial;
}

static void give(tml_emitter *emitter, tml_emission *emission, tml_arguments arguments,
                 const tml_layout *layout, void *record, void *resolved);

/* Gives callers' items for those of an entry, whose own become a copy with ids of 0 or 1. */
static void *give_items(tml_emitter *emitter, tml_emission *emission, const tml_traced_table *table,
                        tml_trial *entry) {
  const tml_type *type = tml_field_at(entry->layout, table->value)->item;
  tml_list list = tml_get_list(&entry->record, table->value);
  uint8_t *stored = tml_emitter_alloc(emitter, list.count * type->size);
  if (list.count)
    memcpy(stored, list.items, list.count * type->size);
  tml_set_list(&entry->record, table->value, (tml_list){.count = list.count, .items = stored});
  if (!table->item.count)
    return stored;
  uint8_t *given = tml_emitter_alloc(emitter, list.count * table->item_size);
  for (size_t i = 0; i < list.count; i++)
    give(emitter, emission, table->item, type->layouts, stored + i * type->size,
         given + i * table->item_size);
  return given;
}

static void give_entry(tml_emitter *emitter, tml_emission *emission, const tml_argument *argument,
                       uint64_t id, void *resolved) {
  const tml_traced_table *table = argument->table;
  bool is_chosen = emitter->chosen_entry && emitter->chosen_entry->sample == table->sample;
  tml_trial entry = is_chosen ? *emitter->chosen_entry : entry_for(emitter, table, id);
  if (table->item_size) {
    void *items = give_items(emitter, emission, table, &entry);
    size_t count = tml_get_list(&entry.record, table->value).count;
    copy_member(resolved, argument->given, (const void *)&items, (tml_slot){0, 0});
    tml_set(resolved, argument->count, count);
    emission->is_valid &= count <= table->max_items;
  } else {
    copy_member(resolved, argument->given, &entry.record, table->value);
  }
  emission->uses_chosen_entry |= is_chosen;
  if (!entry_length(resolved, argument))
    return;
  tml_set(&entry.record, table->key, 1);
  emission->uses_entries = true;
  ask_codec(emitter, emission, entry.type, &entry.record);
}

/* An absent id is given an entry too, which the call must ignore. */
static void give(tml_emitter *emitter, tml_emission *emission, tml_arguments arguments,
                 const tml_layout *layout, void *record, void *resolved) {
  for (const tml_argument *argument = arguments.list; argument < arguments.list + arguments.count;
       argument++) {
    const tml_field *field = tml_field_at(layout, argument->stored);
    bool is_present = !field || tml_holds_for(field->when, &emitter->params, record);
    if (argument->table) {
      tml_emission ignored = {0};
      uint64_t id = tml_get(record, argument->stored);
      if (id)
        give_entry(emitter, is_present ? emission : &ignored, argument, id, resolved);
      tml_set(record, argument->stored, entry_length(resolved, argument) != 0);
    } else {
      copy_member(resolved, argument->given, record, argument->stored);
    }
    if (argument->total.size && field && is_present)
      follow_change(resolved, argument, field, record);
  }
}

/* Leaves out what no call is given, such as a tail. A call writes all of a record's extensions. */
static void take_arguments(tml_emission *emission, const tml_trial *trial, bool has_packets) {
  const tml_emit_call *call = emission->call;
  tml_any *record = &emission->record;
  record->which = trial->record.which;
  for (size_t i = 0; i < trial->layout->field_count; i++)
    if (strcmp(trial->layout->fields[i].name, "extensions") == 0)
      tml_set(record, trial->layout->fields[i].slot, trial->layout->fields[i].max);
  for (size_t i = 0; i < call->arguments.count; i++) {
    const tml_argument *argument = &call->arguments.list[i];
    tml_slot slot = argument->stored;
    copy_member(record, slot, i < call->taken ? &trial->record : call->sample->defaults, slot);
    /* A new packet holds any change, so there the codec's limit is not the tracer's. */
    uint64_t max = argument->change == TML_ADDS ? tml_field_at(trial->layout, slot)->max : 0;
    if (argument->change == TML_WRAPS)
      tml_set(record, slot, tml_get(record, slot) & argument->mask);
    else if (has_packets && max && max < INT64_MAX)
      tml_set(record, slot, tml_get(record, slot) & max);
  }
}

tml_emission *tml_emission_of(tml_emitter *emitter, const tml_emit_call *call,
                              const tml_trial *trial) {
  const tml_tested_tracer *tested = emitter->tested;
  tml_emission *emission = tml_emitter_alloc(emitter, sizeof *emission);
  emission->call = call;
  emission->is_valid = true;
  emission->resolved = tml_emitter_alloc(emitter, tested->resolved_size);
  for (const tml_slot *total = tested->totals; total->size; total++)
    copy_member(emission->resolved, *total, emitter->totals, *total);
  take_arguments(emission, trial, tested->format->has_packets);
  give(emitter, emission, call->arguments, tml_layout_of(trial->type, &trial->record),
       &emission->record, emission->resolved);
  ask_codec(emitter, emission, trial->type, &emission->record);
  return emission;
}

static bool is_same(const tml_emitter *emitter, tml_arguments arguments, const tml_type *type,
                    const tml_any *base, const void *given, const void *got);

static bool is_same_entry(const tml_emitter *emitter, const tml_argument *argument,
                          const void *given, const void *got) {
  const tml_traced_table *table = argument->table;
  size_t length = entry_length(got, argument);
  if (length != entry_length(given, argument))
    return false;
  if (!table->item_size) {
    tml_bytes text = tml_get_bytes(got, argument->given);
    return tml_bytes_equal(text, tml_get_bytes(given, argument->given)) && text.data &&
           text.data[length] == 0;
  }
  static const tml_any zeros;
  const tml_sample *sample = table->sample;
  const tml_type *type =
      tml_field_at(tml_layout_of(sample->type, sample->record), table->value)->item;
  const uint8_t *a = items_of(given, argument), *b = items_of(got, argument);
  for (; length--; a += table->item_size, b += table->item_size)
    if (table->item.count ? !is_same(emitter, table->item, type, &zeros, a, b)
                          : !tml_equal(type, &emitter->params, a, b))
      return false;
  return true;
}

/* Puts both sides into the codec's struct, where reflection can compare them. */
static bool is_same(const tml_emitter *emitter, tml_arguments arguments, const tml_type *type,
                    const tml_any *base, const void *given, const void *got) {
  tml_any a = *base, b = *base;
  for (const tml_argument *argument = arguments.list; argument < arguments.list + arguments.count;
       argument++) {
    if (argument->table) {
      const tml_field *field = tml_field_at(tml_layout_of(type, base), argument->stored);
      if (tml_holds_for(field->when, &emitter->params, &a)
              ? !is_same_entry(emitter, argument, given, got)
              : entry_length(got, argument) != 0)
        return false;
    } else if (argument->given.size) {
      copy_member(&a, argument->stored, given, argument->given);
      copy_member(&b, argument->stored, got, argument->given);
    }
  }
  return tml_equal(type, &emitter->params, &a, &b);
}

static bool is_shared(const tml_emit_call *call, tml_slot common, const uint8_t *resolved) {
  for (size_t i = 0; i < call->arguments.count; i++) {
    const tml_argument *argument = &call->arguments.list[i];
    if (argument->common.size && argument->common.offset == common.offset)
      return memcmp(resolved + common.offset, resolved + argument->given.offset, common.size) == 0;
  }
  return common.size == sizeof(tml_bytes) ? !tml_get_bytes(resolved, common).size
                                          : !tml_get(resolved, common);
}

const char *tml_emission_difference(const tml_emitter *emitter, const tml_emission *emission,
                                    const void *resolved) {
  const tml_type *type = emission->call->sample->type;
  if (tml_which(type, resolved) != emission->record.which)
    return "another record";
  for (const tml_slot *total = emitter->tested->totals; total->size; total++)
    if (tml_get(resolved, *total) != tml_get(emission->resolved, *total))
      return "another running value";
  for (const tml_slot *common = emitter->tested->common; common->size; common++)
    if (!is_shared(emission->call, *common, resolved))
      return "another common field";
  return is_same(emitter, emission->call->arguments, type, &emission->record, emission->resolved,
                 resolved)
             ? NULL
             : "other fields";
}
