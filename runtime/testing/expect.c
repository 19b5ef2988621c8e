/* What the tests of records expect of a trial. */
#include "runtime/testing/expect.h"

#include "runtime/testing/laws.h"
#include "runtime/text.h"

#include <stdlib.h>

static void expect_laws_with_room(const tml_trial *trial, tml_bytes wire, size_t room,
                                  const char *varied) {
  uint8_t *run = tml_exact_block(wire.size + room);
  memset(run + wire.size, 0, room);
  memcpy(run, wire.data, wire.size);
  size_t size;
  const char *law =
      tml_broken_law(trial->type, &trial->params, tml_bytes_of(run, wire.size + room), &size);
  free(run);
  TML_EXPECT(!law, trial, "varying %s breaks the law that %s", varied, law);
}

/* A length beyond its limit is refused by that limit, and not because the bytes are yet to come. */
static void expect_limits_kept(const tml_trial *trial, tml_bytes wire) {
  tml_any record;
  tml_reader in = tml_reader_of(wire);
  tml_status status = trial->type->decode(&in, &trial->params, &record);
  if (status == TML_OK || in.fault.record != trial->layout->name || !in.fault.field)
    return;
  for (size_t i = 0; i < trial->sample->limit_count && strstr(in.fault.cause, "limit"); i++) {
    const tml_named_value *limit = &trial->sample->limits[i];
    TML_EXPECT(strcmp(limit->name, in.fault.field) != 0 || in.fault.value == limit->value, trial,
               "the decoder limits %s to %" PRIu64, limit->name, in.fault.value);
  }
  /* A string's slot and its padding take a little more than the field holds. */
  for (size_t i = 0; i < trial->layout->field_count && status == TML_TRUNCATED; i++) {
    const tml_field *field = &trial->layout->fields[i];
    TML_EXPECT(field->kind != TML_FIELD_BYTES || !tml_field_is_called(field, in.fault.field) ||
                   in.fault.value <= field->max ||
                   in.fault.value - field->max < TML_TRIAL_MAX_LENGTH,
               trial, "the decoder waits for %" PRIu64 " bytes of %s", in.fault.value, field->name);
  }
}

/* With room after it, a record may take a quicker way, and a length that has grown finds bytes. */
void tml_expect_laws(const tml_trial *trial, tml_bytes wire, const char *varied) {
  expect_laws_with_room(trial, wire, 0, varied);
  if (trial->sample->limit_count)
    expect_limits_kept(trial, wire);
  if (!trial->sample->is_open_ended)
    expect_laws_with_room(trial, wire, 512, varied);
}

void tml_expect_same_bytes_again(const tml_trial *trial, tml_bytes run) {
  tml_any record, params = trial->params;
  tml_reader in = tml_reader_of(run);
  if (trial->type->decode(&in, &params, &record) != TML_OK)
    return;
  tml_follow_order(trial->type, &params, &record);
  tml_bytes wire = tml_bytes_since(&in, run.data);
  tml_writer out = tml_writer_of(tml_exact_block(wire.size), wire.size);
  bool is_same = trial->type->encode(&out, &params, &record) == TML_OK &&
                 tml_bytes_equal(tml_written(&out), wire);
  free(out.data);
  TML_EXPECT(is_same, trial, "%zu bytes decode, but do not encode the same", wire.size);
}

static bool holds_the_same(const tml_field *field, const void *a, const void *b) {
  if (field->kind == TML_FIELD_BYTES)
    return tml_bytes_equal(tml_get_bytes(a, field->slot), tml_get_bytes(b, field->slot));
  return memcmp((const uint8_t *)a + field->slot.offset, (const uint8_t *)b + field->slot.offset,
                field->slot.size) == 0;
}

/* A field of a nested group has its default only while the group is present. */
static void expect_absent_fields_default(const tml_trial *trial, const tml_any *decoded) {
  static const tml_any zeros;
  const void *defaults = trial->sample->defaults ? trial->sample->defaults : &zeros;
  for (size_t i = 0; i < trial->layout->field_count; i++) {
    const tml_field *field = &trial->layout->fields[i];
    TML_EXPECT(tml_holds_for(field->when, &trial->params, decoded) ||
                   holds_the_same(field, decoded, defaults) ||
                   (strchr(field->name, '.') && holds_the_same(field, decoded, &zeros)),
               trial, "the absent field %s decodes as neither zero nor its default", field->name);
  }
}

static void expect_others_members_zero(const tml_trial *trial, const tml_any *decoded) {
  static const tml_any zeros;
  for (const tml_slot *slot = trial->sample->shared; slot && slot->size; slot++) {
    bool is_own = false;
    for (size_t i = 0; i < trial->layout->field_count; i++)
      is_own |= (unsigned)(trial->layout->fields[i].slot.offset - slot->offset) < slot->size;
    TML_EXPECT(is_own || memcmp(decoded->bytes + slot->offset, &zeros, slot->size) == 0, trial,
               "the member at offset %d is other records', but is not zero", slot->offset);
  }
}

/* What a group's fields leave over is zero, such as the version in a header's struct. */
static void expect_nothing_stale(const tml_trial *trial, tml_any decoded) {
  static const tml_any zeros;
  for (size_t i = 0; i < trial->layout->field_count; i++) {
    tml_slot slot = trial->layout->fields[i].slot;
    memset(decoded.bytes + slot.offset, 0, slot.size);
  }
  TML_EXPECT(memcmp(decoded.bytes, zeros.bytes, trial->type->size) == 0, trial, "%s",
             "the decoder leaves some of its struct as it was");
}

static void expect_same_through_text(const tml_trial *trial, const tml_any *decoded,
                                     const char *varied) {
  tml_sink text = {0};
  tml_print(&text, trial->type, &trial->params, decoded);
  tml_source source = tml_source_of_bytes(tml_sink_bytes(&text));
  tml_parser parser = tml_parser_of(&source);
  tml_error error = {0};
  tml_any parsed;
  TML_EXPECT(tml_parser_next(&parser, &error) == TML_OK &&
                 tml_parser_read(&parser, trial->type, &trial->params, &parsed, &error) == TML_OK,
             trial, "varying %s: its text does not parse: %s", varied, error.message);
  TML_EXPECT(tml_equal(trial->type, &trial->params, &parsed, decoded), trial,
             "varying %s: its text reads back different", varied);
  tml_parser_free(&parser);
  tml_sink_free(&text);
}

/* A refusal is in order only if a region has outgrown its length. */
static bool has_outgrown_itself(const tml_trial *trial, const tml_fault *fault) {
  for (const char *name = trial->sample->region_lengths; *name && fault->field;) {
    size_t size = strcspn(name, " ");
    if (tml_bytes_equal(tml_bytes_of(name, size), tml_text(fault->field)))
      return strstr(fault->cause, "limit") != NULL;
    name += size + (name[size] == ' ');
  }
  return false;
}

/* The values of an unknown record may clash with each other, but each may reach its own limit. */
static bool may_clash(const tml_trial *trial, const tml_fault *fault, const char *varied) {
  for (size_t i = 0; i < trial->layout->field_count; i++) {
    const tml_field *field = &trial->layout->fields[i];
    if (field->kind == TML_FIELD_UNSIGNED && strcmp(field->name, varied) == 0 &&
        tml_field_is_called(field, fault->field) && strstr(fault->cause, "limit"))
      return false;
  }
  return tml_trial_is_of_unknown(trial);
}

tml_bytes tml_expect_round_trip(tml_trial *trial, const char *varied) {
  tml_bytes wire, none = {NULL, 0};
  tml_fault fault;
  if (tml_trial_encode(trial, &wire, &fault) != TML_OK) {
    TML_EXPECT(has_outgrown_itself(trial, &fault) || may_clash(trial, &fault, varied), trial,
               "varying %s: it does not encode: %s: %s", varied, fault.field ? fault.field : "",
               fault.cause);
    return none;
  }
  tml_any decoded;
  memset(&decoded, 0xa5, trial->type->size);
  tml_reader in = tml_reader_of(wire);
  tml_status status = trial->type->decode(&in, &trial->params, &decoded);
  if (tml_trial_is_of_unknown(trial) && decoded.which != 0)
    return none;
  TML_EXPECT(status == TML_OK, trial, "varying %s: it does not decode: %s: %s", varied,
             in.fault.field ? in.fault.field : "", in.fault.cause);
  TML_EXPECT(!tml_left(&in) && !in.odd, trial, "varying %s: the decoder %s", varied,
             in.odd ? "finds it oddly spelt" : "leaves bytes over");
  TML_EXPECT(tml_equal(trial->type, &trial->params, &decoded, &trial->record), trial,
             "varying %s: it decodes different", varied);
  TML_EXPECT(tml_get_bytes(&decoded, trial->type->tail).size ==
                 tml_get_bytes(&trial->record, trial->type->tail).size,
             trial, "varying %s: it decodes with another tail", varied);
  expect_absent_fields_default(trial, &decoded);
  expect_others_members_zero(trial, &decoded);
  if (trial->type->shape == TML_SHAPE_GROUP)
    expect_nothing_stale(trial, decoded);
  expect_same_through_text(trial, &decoded, varied);
  tml_expect_laws(trial, wire, varied);
  return wire;
}

void tml_expect_refusal(tml_trial *trial, const char *varied) {
  tml_bytes wire;
  tml_fault fault;
  TML_EXPECT(tml_trial_encode(trial, &wire, &fault) == TML_INVALID && wire.size == 0, trial,
             "%s is out of range, but it encodes", varied);
  TML_EXPECT(fault.record == trial->layout->name, trial, "the refusal of %s names no record",
             varied);
}

typedef enum carry { CARRY_ONWARD, CARRY_BACK, CARRY_VARINT } carry;

/* Adds `step` to the byte at `at`, and carries towards the end, towards the start, or as a varint
 * does. A varint may take the byte after `size`. Returns the new size. */
static size_t count_up(uint8_t *bytes, size_t size, size_t at, unsigned step, carry way) {
  for (; at < size; at += way == CARRY_BACK ? SIZE_MAX : 1, step = 1) {
    unsigned mask = way == CARRY_VARINT ? 0x7f : 0xff, sum = (bytes[at] & mask) + step;
    bool was_last = way == CARRY_VARINT && bytes[at] < 0x80;
    bytes[at] = (uint8_t)((bytes[at] & ~mask) | (sum & mask));
    if (sum <= mask)
      break;
    if (was_last) {
      bytes[at] |= 0x80;
      memmove(bytes + at + 2, bytes + at + 1, size - at - 1);
      bytes[at + 1] = 1;
      return size + 1;
    }
  }
  return size;
}

/* The field's lowest bit is in one of the first few bytes that differ. */
void tml_expect_refusal_beyond(const tml_trial *trial, tml_bytes below, tml_bytes at_limit,
                               const char *varied) {
  uint8_t *beyond = tml_arena_alloc(trial->arena, at_limit.size + 1, 1);
  for (size_t at = 0, tries = 0; at < below.size && at < at_limit.size && tries < 4; at++) {
    unsigned difference = below.data[at] ^ at_limit.data[at];
    tries += difference != 0;
    for (carry way = CARRY_ONWARD; difference && way <= CARRY_VARINT; way++) {
      memcpy(beyond, at_limit.data, at_limit.size);
      size_t size = count_up(beyond, at_limit.size, at, difference & (0 - difference), way);
      tml_expect_laws(trial, tml_bytes_of(beyond, size), varied);
    }
  }
}
