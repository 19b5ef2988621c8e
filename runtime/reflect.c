/* Reading and comparing records through their reflection. */
#include "runtime/reflect.h"

/* Where the low `size` bytes of a uint64_t lie in it. */
static size_t low_bytes(size_t size) {
  const union {
    uint16_t number;
    uint8_t first;
  } probe = {1};
  return probe.first ? 0 : sizeof(uint64_t) - size;
}

uint64_t tml_get(const void *record, tml_slot slot) {
  uint64_t value = 0;
  const uint8_t *member = (const uint8_t *)record + slot.offset;
  if (slot.size == sizeof value)
    memcpy(&value, member, sizeof value);
  else
    memcpy((uint8_t *)&value + low_bytes(slot.size), member, slot.size);
  return value;
}

void tml_set(void *record, tml_slot slot, uint64_t value) {
  memcpy((uint8_t *)record + slot.offset, (uint8_t *)&value + low_bytes(slot.size), slot.size);
}

static bool passes(const tml_condition *when, uint64_t value) {
  switch (when->test) {
  case TML_HAS:
    return (value & when->values[0]) != 0;
  case TML_LACKS:
    return (value & when->values[0]) == 0;
  case TML_ATLEAST:
    return value >= when->values[0];
  case TML_BELOW:
    return value < when->values[0];
  case TML_IS:
  case TML_ISNT:
    break;
  }
  for (size_t i = 0; i < when->value_count; i++)
    if (value == when->values[i])
      return when->test == TML_IS;
  return when->test == TML_ISNT;
}

bool tml_holds_for(const tml_condition *when, const void *params, const void *record) {
  for (; when; when = when->outer)
    if (!passes(when, tml_get(when->of_params ? params : record, when->slot)))
      return false;
  return true;
}

const char *tml_name_of(const tml_named_value *names, uint64_t value) {
  while (names->name && names->value != value)
    names++;
  return names->name;
}

static bool lists_equal(const tml_type *type, const void *params, tml_list a, tml_list b) {
  tml_any item_a, item_b;
  if (a.count != b.count)
    return false;
  while (a.count)
    if (!type->next(&a, params, &item_a) || !type->next(&b, params, &item_b) ||
        !tml_equal(type, params, &item_a, &item_b))
      return false;
  return true;
}

static bool fields_equal(const tml_field *field, const void *params, const void *a, const void *b) {
  switch (field->kind) {
  case TML_FIELD_VERBATIM:
    return true;
  case TML_FIELD_BYTES:
  case TML_FIELD_TAIL:
    return tml_bytes_equal(tml_get_bytes(a, field->slot), tml_get_bytes(b, field->slot));
  case TML_FIELD_LIST:
    return lists_equal(field->item, params, tml_get_list(a, field->slot),
                       tml_get_list(b, field->slot));
  default:
    return tml_get(a, field->slot) == tml_get(b, field->slot);
  }
}

bool tml_equal(const tml_type *type, const void *params, const void *a, const void *b) {
  if (tml_which(type, a) != tml_which(type, b) || tml_which(type, a) >= type->layout_count)
    return false;
  /* A condition tests earlier fields, so while those are equal it gives one answer for both. */
  const tml_layout *layout = tml_layout_of(type, a);
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (tml_holds_for(field->when, params, a) && !fields_equal(field, params, a, b))
      return false;
  }
  return true;
}

bool tml_write_verbatim(tml_writer *out, const tml_type *type, const void *params,
                        const void *record) {
  tml_bytes verbatim = tml_get_bytes(record, type->verbatim);
  tml_reader in = tml_reader_of(verbatim);
  tml_any original;
  if (type->decode(&in, params, &original) != TML_OK || tml_left(&in) ||
      !tml_equal(type, params, &original, record))
    return false;
  tml_write_bytes(out, "verbatim", verbatim);
  return true;
}

tml_status tml_blame(tml_fault *fault, const tml_type *type, const void *record) {
  if (!fault->record && tml_which(type, record) < type->layout_count)
    fault->record = tml_layout_of(type, record)->name;
  return fault->status;
}

void tml_blame_item(tml_reader *in, const tml_type *type, const void *item, const uint8_t *start) {
  if (in->fault.record || in->fault.status != TML_INVALID)
    return;
  const char *name = tml_layout_of(type, item)->name;
  in->fault.record = name ? name : type->name;
  in->at = in->end = start;
}
