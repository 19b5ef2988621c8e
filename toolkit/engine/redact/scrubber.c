#include "toolkit/engine/redact/scrubber.h"

bool tml_scrubber_hides(tml_scrubber *scrubber, tml_holds holds, uint32_t keep) {
  tml_redactor *redactor = scrubber->redactor;
  bool hides = !((keep | redactor->redaction.keep) & TML_DATA(holds));
  if (hides)
    redactor->hidden |= TML_DATA(holds);
  else if (redactor->redaction.keep & TML_DATA(holds))
    redactor->remaining |= TML_DATA(holds);
  return hides;
}

/* A frame's first layout is that of the records that it does not know. */
static bool is_unknown(const tml_type *type, const void *record) {
  return type->shape == TML_SHAPE_FRAME && tml_which(type, record) == 0;
}

bool tml_scrubber_drops(tml_scrubber *scrubber, const tml_type *type, const void *record) {
  bool drops = is_unknown(type, record) && tml_scrubber_hides(scrubber, TML_HOLDS_UNDECLARED, 0);
  if (drops)
    tml_losses_add(scrubber->losses, "records or parts of unknown kinds were removed", 1);
  return drops;
}

static bool is_renamed(const tml_scrubber *scrubber, const tml_field *field) {
  return scrubber->rename && field->table && strcmp(field->table, scrubber->renamed_table) == 0;
}

bool tml_scrubber_concerns(const tml_scrubber *scrubber, const tml_layout *layout) {
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (field->holds || is_renamed(scrubber, field) || field->kind == TML_FIELD_BYTES ||
        field->kind == TML_FIELD_LIST)
      return true;
  }
  return false;
}

static void *allocate(tml_scrubber *scrubber, size_t count, size_t size) {
  void *room = tml_arena_alloc(&scrubber->arena, count, size);
  scrubber->has_failed |= !room;
  return room;
}

tml_bytes tml_scrubber_text(tml_scrubber *scrubber, tml_holds holds, tml_bytes text) {
  uint8_t *room = allocate(scrubber, TML_PSEUDONYM_SIZE, 1);
  return room ? tml_pseudonym_of_text(&scrubber->redactor->pseudonyms, holds, text, room)
              : (tml_bytes){0};
}

/* Nothing can be told from such data by comparing it, so it needs no pseudonym. */
static bool is_raw(tml_holds holds) {
  return holds == TML_HOLDS_MEMORY || holds == TML_HOLDS_PAYLOAD || holds == TML_HOLDS_CLOCK;
}

static tml_bytes hide_bytes(tml_scrubber *scrubber, const tml_field *field, tml_holds holds,
                            tml_bytes bytes) {
  bool is_blanked =
      is_raw(holds) || field->kind == TML_FIELD_TAIL || field->means == TML_MEANS_RESERVED;
  bool is_padded = field->means == TML_MEANS_TEXT;
  tml_bytes pseudonym = {0};
  if (!is_blanked && (is_padded || !field->exact)) {
    size_t size = is_padded ? strnlen((const char *)bytes.data, bytes.size) : bytes.size;
    size_t most = is_padded ? bytes.size - (size < bytes.size) : (size_t)field->max;
    pseudonym = tml_scrubber_text(scrubber, holds, tml_bytes_of(bytes.data, size));
    pseudonym.size = pseudonym.size < most ? pseudonym.size : most;
    if (!is_padded)
      return pseudonym;
  }
  bool keeps_size = field->exact || is_padded || scrubber->keeps_sizes;
  uint8_t *room = keeps_size ? allocate(scrubber, bytes.size, 1) : NULL;
  if (!room)
    return (tml_bytes){0};
  memset(room, 0, bytes.size);
  if (pseudonym.size)
    memcpy(room, pseudonym.data, pseudonym.size);
  else if (!is_blanked && !is_padded)
    tml_pseudonym_of_bytes(&scrubber->redactor->pseudonyms, holds, bytes, room);
  return tml_bytes_of(room, bytes.size);
}

/* What follows the NUL of a text is whatever the writer's buffer held before. */
static tml_bytes clear_padding(tml_scrubber *scrubber, tml_bytes bytes) {
  uint8_t *room = allocate(scrubber, bytes.size, 1);
  if (!room)
    return (tml_bytes){0};
  memset(room, 0, bytes.size);
  memcpy(room, bytes.data, strnlen((const char *)bytes.data, bytes.size));
  return tml_bytes_of(room, bytes.size);
}

/* A field that says that it is public is so only if the users of its entry do not say otherwise. */
static tml_holds holds_of(const tml_scrubber *scrubber, const tml_field *field,
                          tml_inheritance from) {
  bool is_value = from.value ? field == from.value : field->kind == TML_FIELD_BYTES;
  if (is_value && from.of_entry &&
      (!field->holds || (!tml_scrubber_would_hide(scrubber, field->holds) &&
                         tml_scrubber_would_hide(scrubber, from.of_entry))))
    return from.of_entry;
  return field->holds || field->kind >= TML_FIELD_BYTES ? field->holds : from.of_list;
}

static uint64_t hide_number(tml_scrubber *scrubber, tml_holds holds, uint64_t max, uint64_t value) {
  if (is_raw(holds))
    return 0;
  if (holds == TML_HOLDS_ADDRESS && max == UINT64_MAX)
    return tml_addresses_hide(&scrubber->addresses, value);
  tml_pseudonyms *pseudonyms = &scrubber->redactor->pseudonyms;
  uint64_t pseudonym = tml_pseudonyms_permute(pseudonyms, holds, 64, 0, value) & max;
  tml_pseudonyms_note(pseudonyms, pseudonym, value);
  return pseudonym;
}

static void scrub_number(tml_scrubber *scrubber, const tml_field *field, tml_holds holds,
                         uint32_t keep, void *record) {
  if (!holds && !field->table && !field->means)
    return;
  uint64_t value = tml_get(record, field->slot);
  if (value && field->means == TML_MEANS_RESERVED)
    tml_set(record, field->slot, 0);
  if (!value || (!holds && !field->table))
    return;
  if (!field->table && tml_scrubber_hides(scrubber, holds, keep))
    tml_set(record, field->slot, hide_number(scrubber, holds, field->max, value));
  else if (is_renamed(scrubber, field))
    tml_set(record, field->slot, scrubber->rename(scrubber, value, holds, keep));
}

static void scrub_fields(tml_scrubber *scrubber, const tml_type *type, const void *params,
                         tml_inheritance from, uint32_t keep, void *record);

/* The recursion is as deep as the spec's lists nest, whatever the input is. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static tml_list scrub_list(tml_scrubber *scrubber, const tml_field *field, const void *params,
                           tml_holds holds, tml_list list) {
  const tml_type *type = field->item;
  uint8_t *items = allocate(scrubber, list.count + 1, type->size);
  size_t count = 0;
  for (void *item = items; items && type->next(&list, params, item);) {
    if (tml_scrubber_drops(scrubber, type, item))
      continue;
    uint32_t keep = scrubber->see_item ? scrubber->see_item(scrubber, type, item) : 0;
    scrub_fields(scrubber, type, params, (tml_inheritance){.of_list = holds}, keep, item);
    item = items + ++count * type->size;
  }
  return (tml_list){.count = count, .items = items};
}

/* NOLINTNEXTLINE(misc-no-recursion): see scrub_list. */
static void scrub_fields(tml_scrubber *scrubber, const tml_type *type, const void *params,
                         tml_inheritance from, uint32_t keep, void *record) {
  const tml_layout *layout = tml_layout_of(type, record);
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (field->when && !tml_holds_for(field->when, params, record))
      continue;
    if (field->kind == TML_FIELD_VERBATIM) {
      tml_set_bytes(record, field->slot, (tml_bytes){0});
    } else if (field->kind == TML_FIELD_LIST) {
      tml_list list = tml_get_list(record, field->slot);
      if (list.count)
        tml_set_list(record, field->slot,
                     scrub_list(scrubber, field, params, holds_of(scrubber, field, from), list));
    } else if (field->kind == TML_FIELD_BYTES || field->kind == TML_FIELD_TAIL) {
      tml_bytes bytes = tml_get_bytes(record, field->slot);
      tml_holds holds = holds_of(scrubber, field, from);
      if (bytes.size &&
          (field->means == TML_MEANS_RESERVED || tml_scrubber_hides(scrubber, holds, keep)))
        tml_set_bytes(record, field->slot, hide_bytes(scrubber, field, holds, bytes));
      else if (bytes.size && field->means == TML_MEANS_TEXT)
        tml_set_bytes(record, field->slot, clear_padding(scrubber, bytes));
    } else if (field->kind != TML_FIELD_LENGTH) {
      scrub_number(scrubber, field, holds_of(scrubber, field, from), keep, record);
    }
  }
}

tml_status tml_scrubber_check(const tml_scrubber *scrubber) {
  return scrubber->has_failed || scrubber->redactor->pseudonyms.has_failed
             ? tml_fail_no_memory(scrubber->error)
             : TML_OK;
}

tml_status tml_scrub_more(tml_scrubber *scrubber, const tml_type *type, const void *params,
                          void *record, tml_inheritance from) {
  scrub_fields(scrubber, type, params, from, 0, record);
  return tml_scrubber_check(scrubber);
}

tml_status tml_scrub(tml_scrubber *scrubber, const tml_type *type, const void *params,
                     void *record) {
  tml_arena_clear(&scrubber->arena);
  return tml_scrub_more(scrubber, type, params, record, (tml_inheritance){0});
}

tml_status tml_scrub_mapping(tml_scrubber *scrubber, const tml_type *type, const void *params,
                             void *record, tml_mapping_fields mapping) {
  if (!mapping.start || !tml_scrubber_hides(scrubber, TML_HOLDS_ADDRESS, 0))
    return tml_scrub(scrubber, type, params, record);
  uint64_t start = *mapping.start;
  tml_addresses_move(&scrubber->addresses, &start, mapping.size);
  *mapping.start = *mapping.offset = 0;
  tml_status status = tml_scrub(scrubber, type, params, record);
  *mapping.start = start;
  return status;
}
