/* Spoils the first item of a record's list. */
#include "runtime/testing/items.h"

#include "runtime/testing/expect.h"

/* Returns the layout of the record that it makes, or NULL if no number of any can pass a limit. */
static const tml_layout *make_item_beyond_a_limit(const tml_type *type, void *item) {
  for (uint32_t which = 0; which < type->layout_count; which++) {
    const tml_layout *layout = &type->layouts[which];
    for (size_t i = 0; layout->name && i < layout->field_count; i++) {
      const tml_field *field = &layout->fields[i];
      if (field->kind != TML_FIELD_UNSIGNED || field->when ||
          field->max >= tml_mask(8U * field->slot.size))
        continue;
      memcpy(memset(item, 0, type->size), &which, sizeof which);
      tml_set(item, field->slot, field->max + 1);
      return layout;
    }
  }
  return NULL;
}

static void expect_encoder_to_name_item(const tml_trial *base, size_t size, const tml_field *list) {
  tml_trial trial = *base;
  size_t count = tml_get_list(&trial.record, list->slot).count;
  if (!count || !tml_trial_resize(&trial, list, count))
    return;
  void *own_items = (void *)tml_get_list(&trial.record, list->slot).items;
  const tml_layout *faulty = make_item_beyond_a_limit(list->item, own_items);
  size_t room = size + TML_TRIAL_MAX_LENGTH;
  tml_writer out = tml_writer_of(tml_arena_alloc(trial.arena, room, 1), room);
  TML_EXPECT(!faulty || (trial.type->encode(&out, &trial.params, &trial.record) == TML_INVALID &&
                         out.fault.record == faulty->name),
             &trial, "the encoder does not name the faulty item of %s", list->name);
}

/* An item decodes alone as it does in its list, if that ends the record and keeps no place. */
static void expect_decoder_to_name_item(const tml_trial *trial, tml_bytes wire,
                                        const tml_field *list) {
  tml_any record;
  uint8_t *bytes = memcpy(tml_arena_alloc(trial->arena, wire.size, 1), wire.data, wire.size);
  tml_reader start = tml_reader_of(tml_bytes_of(bytes, wire.size)), whole = start;
  ck_assert_int_eq(trial->type->decode(&whole, &trial->params, &record), TML_OK);
  tml_list items = tml_get_list(&record, list->slot);
  if (items.items || !items.wire.size || items.wire.data + items.wire.size != whole.end)
    return;
  for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
    bytes[wire.size - items.wire.size] = (uint8_t)byte;
    tml_reader alone = tml_reader_of(items.wire);
    if (list->item->decode(&alone, &trial->params, &record) != TML_INVALID || !alone.fault.record)
      continue;
    whole = start;
    TML_EXPECT(trial->type->decode(&whole, &trial->params, &record) == TML_INVALID &&
                   whole.fault.record == alone.fault.record,
               trial, "the decoder does not name the faulty item of %s", list->name);
  }
}

void tml_try_faulty_item(const tml_trial *trial, tml_bytes wire, const tml_field *list) {
  if (list->item->shape != TML_SHAPE_FRAME ||
      !tml_holds_for(list->when, &trial->params, &trial->record))
    return;
  expect_encoder_to_name_item(trial, wire.size, list);
  if (list->item->decode)
    expect_decoder_to_name_item(trial, wire, list);
}

static void try_first_item(const tml_trial *base, const tml_field *field, uint64_t value) {
  tml_trial trial = *base;
  tml_bytes wire;
  tml_fault fault;
  tml_trial_set(&trial, field, value);
  if (tml_trial_encode(&trial, &wire, &fault) == TML_OK)
    tml_expect_round_trip(&trial, field->name);
}

/* The sample of a list that an item can end has only one. */
void tml_try_early_end(const tml_trial *trial, const tml_field *list) {
  tml_trial pair = *trial;
  if (tml_get_list(&pair.record, list->slot).count != 1 || !tml_trial_resize(&pair, list, 2) ||
      !tml_trial_enter(&pair, list))
    return;
  for (size_t i = 0; i < pair.varied->field_count; i++) {
    const tml_field *field = &pair.varied->fields[i];
    if (field->kind != TML_FIELD_UNSIGNED)
      continue;
    try_first_item(&pair, field, 0);
    try_first_item(&pair, field, field->max);
  }
}
