/* The bytes are decoded, and encoded in the other order. The codec knows the width of each number,
 * so all that is left to do here is what it cannot know: bit fields, and a section in a record. */
#include "toolkit/perf/file/byte_order.h"

#include "runtime/memory.h"

#include <errno.h>

typedef struct swapper {
  tml_perf_params params;
  tml_arena arena;
  bool has_failed;
} swapper;

static uint64_t reverse_bits(uint64_t bits) {
  uint64_t reversed = 0;
  for (int i = 0; i < 64; i++)
    reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

static uint64_t exchange_bits(uint64_t bits, uint64_t pair) {
  return (bits & pair) && (bits & pair) != pair ? bits ^ pair : bits;
}

/* A big-endian compiler fills bit fields from the top. The two bits of precise_ip are one field. */
static void mirror_flags(const swapper *self, tml_perf_event_attr *attr) {
  const uint64_t precise = TML_PERF_ATTR_FLAG_PRECISE_IP_LOW | TML_PERF_ATTR_FLAG_PRECISE_IP_HIGH;
  attr->flags = self->params.version ? exchange_bits(reverse_bits(attr->flags), precise)
                                     : reverse_bits(exchange_bits(attr->flags, precise));
}

/* The fields of perf_branch_entry's last word: four flags, cycles, type, spec, new_type, priv. */
static void mirror_branch(const swapper *self, tml_perf_branch *branch) {
  static const uint8_t widths[] = {1, 1, 1, 1, 16, 4, 2, 4, 3, 31};
  uint64_t mirrored = 0;
  for (unsigned i = 0, low = 0; i < TML_COUNT(widths); low += widths[i++]) {
    unsigned high = 64 - low - widths[i];
    unsigned from = self->params.version ? high : low, to = self->params.version ? low : high;
    mirrored |= (branch->flags >> from & tml_mask(widths[i])) << to;
  }
  branch->flags = mirrored;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the spec's lists nest, whatever the input is. */

static void swap_section(swapper *self, tml_perf_feature *feature) {
  tml_sink section = {0};
  tml_perf_params params = {.version = self->params.version, .feature = feature->id};
  tml_perf_put_swapped(&section, &tml_perf_feature_section_type, params, feature->data);
  feature->data = tml_sink_bytes(&section);
  self->has_failed |= section.failure || !tml_arena_copy(&self->arena, &feature->data);
  tml_sink_free(&section);
}

static void mirror(swapper *self, const tml_type *type, void *value) {
  tml_perf_record *record = type == &tml_perf_record_type ? value : NULL;
  if (type == &tml_perf_event_attr_type)
    mirror_flags(self, value);
  else if (type == &tml_perf_event_desc_type)
    mirror_flags(self, &((tml_perf_event_desc *)value)->attr);
  else if (type == &tml_perf_branch_type)
    mirror_branch(self, value);
  else if (record && record->which == TML_PERF_ATTR)
    mirror_flags(self, &record->attr.attr);
  else if (record && record->which == TML_PERF_FEATURE)
    swap_section(self, &record->feature);
}

/* Leaves nothing that the encoder would copy in the old order: lists become arrays, and an odd
 * spelling is forgotten. With `mirrors`, the value is also made ready for the other order. */
static void unpack(swapper *self, const tml_type *type, void *value, bool mirrors) {
  const tml_layout *layout = tml_layout_of(type, value);
  for (const tml_field *field = layout->fields; field < layout->fields + layout->field_count;
       field++) {
    if (field->kind == TML_FIELD_VERBATIM)
      tml_set_bytes(value, field->slot, (tml_bytes){0});
    tml_list list =
        field->kind == TML_FIELD_LIST ? tml_get_list(value, field->slot) : (tml_list){0};
    if (!list.count)
      continue;
    uint8_t *items = tml_arena_alloc(&self->arena, list.count, field->item->size), *item = items;
    self->has_failed |= !items;
    tml_set_list(value, field->slot, (tml_list){.count = items ? list.count : 0, .items = items});
    for (; items && list.count && field->item->next(&list, &self->params, item);
         item += field->item->size)
      if (field->item->shape != TML_SHAPE_SCALAR)
        unpack(self, field->item, item, mirrors);
  }
  if (mirrors)
    mirror(self, type, value);
}

/* False if the bytes do not decode, or are too long once they are spelt as usual. */
static bool put_plainly(swapper *self, tml_sink *out, const tml_type *type, tml_bytes bytes,
                        bool swaps) {
  tml_any value;
  tml_error ignored;
  tml_reader in = tml_reader_of(bytes);
  if (type->decode(&in, &self->params, &value) != TML_OK)
    return false;
  unpack(self, type, &value, swaps);
  tml_perf_params params = tml_perf_in_order(&self->params, self->params.version != swaps);
  return !self->has_failed && tml_put_record(out, type, &params, &value, &ignored) == TML_OK;
}

/* Stale bytes may stand where the usual spelling pads with zeros. They have no order. */
static void keep_padding(swapper *self, uint8_t *swapped, const tml_type *type, tml_bytes bytes) {
  tml_sink usual = {0};
  bool is_alike = put_plainly(self, &usual, type, bytes, false) && usual.size == bytes.size;
  for (size_t i = 0; is_alike && i < bytes.size; i++)
    is_alike = !usual.data[i] || usual.data[i] == bytes.data[i];
  for (size_t i = 0; is_alike && i < bytes.size; i++)
    swapped[i] |= usual.data[i] ^ bytes.data[i];
  self->has_failed |= usual.failure != 0;
  tml_sink_free(&usual);
}

void tml_perf_put_swapped(tml_sink *out, const tml_type *type, tml_perf_params params,
                          tml_bytes bytes) {
  swapper self = {.params = params};
  size_t start = out->size;
  if (!put_plainly(&self, out, type, bytes, true))
    tml_put(out, bytes);
  else if (out->size - start == bytes.size)
    keep_padding(&self, out->data + start, type, bytes);
  if (self.has_failed && !out->failure)
    out->failure = ENOMEM;
  tml_arena_free(&self.arena);
}

/* NOLINTEND(misc-no-recursion) */
