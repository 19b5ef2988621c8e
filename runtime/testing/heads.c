/* Changes the bits of a record's head words, one at a time. */
#include "runtime/testing/heads.h"

#include "runtime/testing/expect.h"

/* A varint may grow by it. */
static tml_bytes with_bit_flipped(const tml_trial *trial, tml_bytes wire, const tml_head_word *word,
                                  unsigned bit, bool is_big) {
  uint8_t *bytes = tml_arena_alloc(trial->arena, wire.size + TML_MAX_ULEB, 1);
  if (word->size) {
    memcpy(bytes, wire.data, wire.size);
    bytes[word->offset + (is_big ? word->size - 1 - bit / 8 : bit / 8)] ^= (uint8_t)(1U << bit % 8);
    return tml_bytes_of(bytes, wire.size);
  }
  tml_reader in = tml_reader_of(wire);
  uint8_t *rest = tml_store_uleb(bytes, tml_read_uleb(&in, NULL) ^ UINT64_C(1) << bit);
  memcpy(rest, in.at, tml_left(&in));
  return tml_bytes_of(bytes, (size_t)(rest - bytes) + tml_left(&in));
}

static void expect_same_record(const tml_trial *trial, tml_bytes wire, unsigned bit) {
  tml_any record;
  tml_reader in = tml_reader_of(wire);
  TML_EXPECT(trial->type->decode(&in, &trial->params, &record) == TML_OK &&
                 tml_equal(trial->type, &trial->params, &record, &trial->record),
             trial, "the unused bit %u changes it", bit);
  TML_EXPECT(in.odd, trial, "the unused bit %u is lost", bit);
}

static void expect_no_such_record(const tml_trial *trial, const tml_any *params, tml_bytes wire,
                                  unsigned bit) {
  tml_any record;
  tml_reader in = tml_reader_of(wire);
  TML_EXPECT(trial->type->decode(&in, params, &record) != TML_OK ||
                 tml_which(trial->type, &record) != tml_which(trial->type, &trial->record),
             trial, "it decodes, though the constant bit %u is wrong", bit);
}

/* How many bytes tell the order of a record that sets it. */
static size_t magic_size(const tml_sample *sample) {
  const tml_head_word *last = &sample->head_words[sample->head_word_count - 1];
  return last->offset + last->size;
}

/* While its byte order is not known, a header can blame none of its fields. */
static void expect_fault_of_magic(const tml_trial *trial, tml_bytes wire, tml_status wanted) {
  tml_any record;
  tml_reader in = tml_reader_of(wire);
  TML_EXPECT(trial->type->decode(&in, &trial->params, &record) == wanted && !in.fault.field &&
                 (wanted != TML_TRUNCATED || in.fault.value == magic_size(trial->sample)),
             trial, "its magic is not said to be %s", wanted == TML_TRUNCATED ? "cut" : "wrong");
}

void tml_try_head_bits(const tml_trial *trial, tml_bytes wire, tml_slot order) {
  const tml_sample *sample = trial->sample;
  bool is_big = order.size && tml_get(&trial->params, order);
  bool is_header_with_magic = trial->layout->sets_order && trial->type->shape == TML_SHAPE_GROUP;
  tml_any other_order = trial->params;
  tml_set(&other_order, order, !is_big);
  for (size_t i = 0; i < 64 * sample->head_word_count; i++) {
    const tml_head_word *word = &sample->head_words[i / 64];
    unsigned bit = i % 64;
    if (!((word->constant | word->unused) >> bit & 1))
      continue;
    tml_bytes changed = with_bit_flipped(trial, wire, word, bit, is_big || word->is_big);
    if (word->unused >> bit & 1)
      expect_same_record(trial, changed, bit);
    else if (is_header_with_magic)
      expect_fault_of_magic(trial, changed, TML_INVALID);
    else
      expect_no_such_record(trial, &trial->params, changed, bit);
    if (trial->layout->sets_order)
      expect_no_such_record(trial, &other_order, changed, bit);
  }
  for (size_t size = 0; is_header_with_magic && size < magic_size(sample); size++)
    expect_fault_of_magic(trial, tml_bytes_of(wire.data, size), TML_TRUNCATED);
}
