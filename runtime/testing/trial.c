/* Varying a sample so that it stays a valid record. */
#include "runtime/testing/trial.h"

#include <stdlib.h>

static void *trial_alloc(tml_arena *arena, size_t count, size_t size) {
  void *memory = tml_arena_alloc(arena, count, size);
  if (!memory)
    abort();
  return memory;
}

static uint64_t length_of_field(const tml_field *field, const void *record) {
  return field->kind == TML_FIELD_LIST ? tml_get_list(record, field->slot).count
                                       : tml_get_bytes(record, field->slot).size;
}

/* A new list repeats the old one's items, and new bytes are letters. */
static bool resize_field(tml_arena *arena, const tml_field *field, void *record, uint64_t length) {
  if (length > TML_TRIAL_MAX_LENGTH)
    return false;
  if (field->kind != TML_FIELD_LIST) {
    uint8_t *letters = trial_alloc(arena, (size_t)length, 1);
    for (size_t i = 0; i < length; i++)
      letters[i] = (uint8_t)('a' + (i + field->slot.offset) % 26);
    tml_set_bytes(record, field->slot, tml_bytes_of(letters, (size_t)length));
    return true;
  }
  tml_list old = tml_get_list(record, field->slot);
  size_t size = field->item->size;
  if (length == 0 || !old.items) {
    tml_set_list(record, field->slot, (tml_list){.items = old.items});
    return length == 0;
  }
  uint8_t *items = trial_alloc(arena, (size_t)length, size);
  for (size_t i = 0; i < length; i++)
    memcpy(items + i * size, (const uint8_t *)old.items + (old.count ? i % old.count : 0) * size,
           size);
  tml_set_list(record, field->slot, (tml_list){.count = (size_t)length, .items = items});
  return true;
}

/* The record or the item that is varied. The lists on the way to it become the trial's own. */
static void *varied_part(tml_trial *trial) {
  void *part = &trial->record;
  for (size_t i = 0; i < trial->depth; i++) {
    uint64_t count = length_of_field(trial->lists[i], part);
    resize_field(trial->arena, trial->lists[i], part, count ? count : 1);
    part = (void *)tml_get_list(part, trial->lists[i]->slot).items;
  }
  return part;
}

/* A layout with the limits of the trial's version. */
static const tml_layout *layout_in_version(const tml_trial *trial, const tml_layout *layout) {
  tml_field *fields = NULL;
  for (const tml_form *form = trial->sample->forms; form && form->layout; form++) {
    if (form->version != trial->params.which || strcmp(form->layout, layout->name) != 0)
      continue;
    if (!fields)
      fields = memcpy(trial_alloc(trial->arena, layout->field_count, sizeof *fields),
                      layout->fields, layout->field_count * sizeof *fields);
    for (tml_field *field = fields; field < fields + layout->field_count; field++) {
      if (strcmp(field->name, form->field) == 0) {
        field->kind = form->kind;
        field->max = form->max;
        field->exact = form->exact;
      }
    }
  }
  if (!fields)
    return layout;
  tml_layout *copy = trial_alloc(trial->arena, 1, sizeof *copy);
  *copy = *layout;
  copy->fields = fields;
  return copy;
}

bool tml_trial_resize(tml_trial *trial, const tml_field *field, uint64_t length) {
  return resize_field(trial->arena, field, varied_part(trial), length);
}

void tml_trial_set(tml_trial *trial, const tml_field *number, uint64_t value) {
  tml_set(varied_part(trial), number->slot, value);
}

/* Sets what a condition tests: a param, a number, or the length of bytes or a list. */
static bool set_subject(tml_trial *trial, const tml_condition *when, uint64_t value) {
  if (when->of_params) {
    bool is_version = when->slot.offset == 0, is_bool = when->slot.size == sizeof(bool);
    if (is_version || (is_bool && value > 1))
      return false;
    tml_set(&trial->params, when->slot, value);
    return true;
  }
  for (size_t i = 0; i < trial->varied->field_count; i++) {
    const tml_field *field = &trial->varied->fields[i];
    if (field->kind == TML_FIELD_LENGTH || when->slot.offset < field->slot.offset ||
        when->slot.offset >= field->slot.offset + field->slot.size || value > field->max)
      continue;
    if (field->kind >= TML_FIELD_BYTES)
      return tml_trial_resize(trial, field, value);
    tml_trial_set(trial, field, value);
    return true;
  }
  return false;
}

static bool is_arranged(tml_trial *trial, const tml_condition *when, bool holds) {
  const void *part = varied_part(trial);
  return tml_holds_for(when->outer, &trial->params, part) &&
         tml_holds_for(when, &trial->params, part) == holds;
}

/* Tries the values on either side of each that the condition names. */
static bool arrange_condition(tml_trial *trial, const tml_condition *when, bool holds) {
  if (!when)
    return holds;
  if (!arrange_condition(trial, when->outer, true))
    return false;
  uint64_t old = tml_get(when->of_params ? &trial->params : varied_part(trial), when->slot);
  for (size_t i = 0; i < when->value_count && !is_arranged(trial, when, holds); i++) {
    uint64_t named = when->values[i];
    bool is_mask = when->test == TML_HAS || when->test == TML_LACKS;
    const uint64_t tries[] = {is_mask ? old | named : named, is_mask ? old & ~named : named + 1,
                              named - 1};
    for (size_t j = 0; j < TML_COUNT(tries); j++)
      if (set_subject(trial, when, tries[j]) && is_arranged(trial, when, holds))
        break;
  }
  return is_arranged(trial, when, holds);
}

bool tml_trial_arrange(tml_trial *trial, const tml_condition *when, bool holds) {
  return arrange_condition(trial, when, holds) &&
         tml_holds_for(trial->layout->when, &trial->params, &trial->record);
}

bool tml_trial_approach(tml_trial *trial, const tml_condition *when, uint64_t named,
                        tml_approach way) {
  if (!arrange_condition(trial, when->outer, true))
    return false;
  uint64_t old = tml_get(when->of_params ? &trial->params : varied_part(trial), when->slot);
  const uint64_t numbers[] = {named, named - 1, named + 1, 0};
  const uint64_t masks[] = {old | named, old & ~named, (old & ~named) | (named & (0 - named)),
                            ~named & (named | (named - 1))};
  bool is_mask = when->test == TML_HAS || when->test == TML_LACKS;
  return set_subject(trial, when, (is_mask ? masks : numbers)[way]) &&
         tml_holds_for(trial->layout->when, &trial->params, &trial->record);
}

/* Gives the varied part the lengths that the spec fixes, and some bits to a mask in the params. */
static void start_varying(tml_trial *trial, const tml_layout *layout) {
  trial->varied = layout_in_version(trial, layout);
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &trial->varied->fields[i];
    if (field->popcount_of_params && !tml_get(&trial->params, field->popcount))
      tml_set(&trial->params, field->popcount, 0x15);
    if (field->exact)
      tml_trial_resize(trial, field, field->max);
  }
}

bool tml_trial_start(tml_trial *trial, const tml_sample *sample, uint32_t version,
                     tml_arena *arena) {
  memset(trial, 0, sizeof *trial);
  trial->sample = sample;
  trial->type = sample->type;
  trial->arena = arena;
  trial->params.which = version;
  memcpy(&trial->record, sample->record, sample->type->size);
  start_varying(trial, tml_layout_of(sample->type, sample->record));
  trial->layout = trial->varied;
  return arrange_condition(trial, trial->layout->when, true);
}

bool tml_trial_enter(tml_trial *trial, const tml_field *list) {
  if (list->kind != TML_FIELD_LIST || list->item->shape == TML_SHAPE_FRAME ||
      trial->depth == TML_TRIAL_MAX_DEPTH || !tml_trial_arrange(trial, list->when, true))
    return false;
  void *part = varied_part(trial);
  const void *mask = list->popcount_of_params ? &trial->params : part;
  if (!length_of_field(list, part) || (list->popcount.size && !tml_get(mask, list->popcount)))
    return false;
  trial->lists[trial->depth++] = list;
  start_varying(trial, list->item->layouts);
  return true;
}

bool tml_field_is_called(const tml_field *field, const char *name) {
  const char *dot = strrchr(field->name, '.');
  return name && strcmp(dot ? dot + 1 : field->name, name) == 0;
}

/* Whether the last optional block that a count admits puts any bytes on the wire. */
static bool last_block_has_bytes(const tml_layout *layout, const tml_field *count,
                                 const void *params, const void *record) {
  for (const tml_field *field = layout->fields; field < layout->fields + layout->field_count;
       field++) {
    bool has_bytes = tml_holds_for(field->when, params, record) &&
                     (field->kind < TML_FIELD_BYTES || length_of_field(field, record));
    for (const tml_condition *when = field->when; when && has_bytes; when = when->outer)
      if (!when->of_params && when->slot.offset == count->slot.offset &&
          when->values[0] == tml_get(record, count->slot))
        return true;
  }
  return false;
}

/* Gives lists the lengths that params ask for, and drops optional blocks that would be empty. */
static void conform_record(tml_trial *trial, const tml_type *type, void *record, size_t depth,
                           bool is_on_the_way) {
  const tml_layout *layout = layout_in_version(trial, tml_layout_of(type, record));
  /* The fixed lengths of the part that is varied may be wrong on purpose. */
  bool keeps_lengths = is_on_the_way && depth == trial->depth;
  for (const tml_field *field = layout->fields + layout->field_count; field-- > layout->fields;) {
    if (field->kind == TML_FIELD_BYTES && field->exact && !keeps_lengths) {
      resize_field(trial->arena, field, record, field->max);
    } else if (field->kind == TML_FIELD_LIST) {
      uint64_t count = length_of_field(field, record);
      if (field->popcount.size)
        count = tml_popcount(
            tml_get(field->popcount_of_params ? &trial->params : record, field->popcount));
      else if (field->exact && !keeps_lengths)
        count = field->max;
      resize_field(trial->arena, field, record, count);
      tml_list list = tml_get_list(record, field->slot);
      bool leads_on = is_on_the_way && depth < trial->depth &&
                      trial->lists[depth]->slot.offset == field->slot.offset;
      for (size_t i = 0; i < list.count; i++)
        conform_record(trial, field->item, (uint8_t *)list.items + i * field->item->size, depth + 1,
                       leads_on && i == 0);
    } else if (tml_field_is_called(field, "extensions")) {
      for (uint64_t count = tml_get(record, field->slot);
           count && count <= field->max &&
           !last_block_has_bytes(layout, field, &trial->params, record);)
        tml_set(record, field->slot, --count);
    }
  }
}

/* Fields that share a length must agree. The encoder names the one that does not. */
static bool match_shared_length(tml_trial *trial, const tml_fault *fault) {
  bool changed = false;
  for (size_t i = 0; i < trial->varied->field_count && strstr(fault->cause, "length must be");
       i++) {
    const tml_field *field = &trial->varied->fields[i];
    if (tml_field_is_called(field, fault->field) && !field->exact &&
        field->kind != TML_FIELD_TAIL && length_of_field(field, varied_part(trial)) != fault->value)
      changed |= tml_trial_resize(trial, field, fault->value);
  }
  return changed;
}

tml_status tml_trial_encode(tml_trial *trial, tml_bytes *wire, tml_fault *fault) {
  tml_follow_order(trial->type, &trial->params, &trial->record);
  conform_record(trial, trial->type, &trial->record, 0, true);
  for (size_t capacity = 1024, fixes = 0;;) {
    tml_writer out = tml_writer_of(trial_alloc(trial->arena, capacity, 1), capacity);
    tml_status status = trial->type->encode(&out, &trial->params, &trial->record);
    *wire = tml_written(&out);
    *fault = out.fault;
    if (status == TML_FULL) {
      capacity *= 4;
    } else if (status == TML_OK || fixes++ > trial->varied->field_count ||
               !match_shared_length(trial, fault)) {
      if (trial->witness)
        trial->witness(trial);
      return status;
    }
  }
}
