/* The values and lengths that each field is tried with. */
#include "runtime/testing/variations.h"

#include "runtime/testing/expect.h"

tml_bytes tml_make_fullest(tml_trial *trial) {
  for (size_t i = 0; i < trial->layout->field_count && !tml_trial_is_of_unknown(trial); i++) {
    tml_trial fuller = *trial;
    if (tml_trial_arrange(&fuller, trial->layout->fields[i].when, true))
      *trial = fuller;
  }
  tml_bytes wire = tml_expect_round_trip(trial, "nothing");
  for (size_t i = 0; i < trial->layout->field_count && !wire.data; i++) {
    const tml_field *field = &trial->layout->fields[i];
    if (field->kind >= TML_FIELD_BYTES && !field->exact && tml_trial_resize(trial, field, 0))
      wire = tml_expect_round_trip(trial, field->name);
  }
  TML_EXPECT(wire.data || tml_trial_is_of_unknown(trial), trial,
             "it is too long for its length field even %s", "when empty");
  return wire;
}

tml_bytes tml_make_greatest(tml_trial *trial) {
  tml_bytes greatest = {NULL, 0}, wire;
  tml_fault fault;
  for (size_t i = 0; i < 64 * trial->layout->field_count; i++) {
    const tml_field *field = &trial->layout->fields[i / 64];
    uint64_t bit = UINT64_C(1) << i % 64;
    if (field->kind != TML_FIELD_UNSIGNED || bit > field->max)
      continue;
    tml_trial greater = *trial;
    tml_trial_set(&greater, field, tml_get(&trial->record, field->slot) | bit);
    if (tml_trial_encode(&greater, &wire, &fault) == TML_OK) {
      *trial = greater;
      greatest = wire;
    }
  }
  return greatest;
}

static tml_bytes try_number(const tml_trial *base, const tml_field *field, uint64_t value) {
  tml_trial trial = *base;
  tml_trial_set(&trial, field, value);
  return tml_expect_round_trip(&trial, field->name);
}

static void refuse_number(const tml_trial *base, const tml_field *field, uint64_t value) {
  tml_trial trial = *base;
  tml_trial_set(&trial, field, value);
  tml_expect_refusal(&trial, field->name);
}

/* Both sides of each seventh and eighth bit, where spellings change, and both sides of the limit.
 * An unknown record gets every bit, since its spare ones may start anywhere. */
static void try_number_boundaries(const tml_trial *base, const tml_field *field) {
  bool is_signed = field->kind == TML_FIELD_SIGNED;
  for (unsigned bits = 0; bits < 64; bits++) {
    uint64_t power = UINT64_C(1) << bits;
    bool is_edge = bits % 7 == 0 || bits % 8 == 0 || (is_signed && bits % 7 == 6);
    if (power > field->max || !(is_edge || tml_trial_is_of_unknown(base)))
      continue;
    try_number(base, field, power - 1);
    try_number(base, field, power);
    if (is_signed)
      try_number(base, field, 0 - power);
  }
  tml_bytes at_limit = try_number(base, field, field->max);
  if (is_signed)
    try_number(base, field, ~field->max);
  if (field->kind == TML_FIELD_FLOAT)
    return;
  if (field->max < tml_mask(8U * field->slot.size - is_signed)) {
    refuse_number(base, field, field->max + 1);
    refuse_number(base, field, is_signed ? ~field->max - 1 : UINT64_MAX);
  }
  if (field->max && !is_signed)
    tml_expect_refusal_beyond(base, try_number(base, field, field->max - 1), at_limit, field->name);
}

static tml_bytes try_length(const tml_trial *base, const tml_field *field, uint64_t length) {
  tml_trial trial = *base;
  tml_bytes wire = {NULL, 0};
  tml_fault fault;
  bool is_costly = field->kind == TML_FIELD_LIST && length > 256;
  if (is_costly || !tml_trial_resize(&trial, field, length))
    return wire;
  if (field->exact && length != field->max && length != 0)
    tml_expect_refusal(&trial, field->name);
  else if ((length <= field->max && !field->exact) ||
           tml_trial_encode(&trial, &wire, &fault) == TML_OK)
    wire = tml_expect_round_trip(&trial, field->name);
  return wire;
}

/* Bytes too many to make are only claimed. The encoder must judge their number before it finds
 * that it has no room for them, and so never reads them. */
static void try_vast_limit(const tml_trial *base, const tml_field *field) {
  static const uint8_t zeros[1];
  tml_trial trial = *base;
  tml_bytes wire;
  tml_fault fault;
  if (tml_trial_encode(&trial, &wire, &fault) != TML_OK)
    return;
  for (size_t more = 0; more < 2; more++) {
    tml_set_bytes(&trial.record, field->slot, tml_bytes_of(zeros, (size_t)field->max + more));
    size_t room = wire.size + 64;
    tml_writer out = tml_writer_of(tml_arena_alloc(trial.arena, room, 1), room);
    tml_status status = trial.type->encode(&out, &trial.params, &trial.record);
    bool is_over = status == TML_INVALID && out.fault.value == field->max - 1;
    TML_EXPECT(more ? status == TML_INVALID : !is_over, &trial, "%s is %s", field->name,
               more ? "too long, but is not refused" : "refused at its limit");
  }
}

static void try_length_boundaries(const tml_trial *base, const tml_field *field) {
  const uint64_t lengths[] = {0, 1, 2, 3, 4, 7, 8, 9, 127, 128, field->max / 2 + 1, field->max + 1};
  for (size_t i = 0; i < TML_COUNT(lengths); i++)
    try_length(base, field, lengths[i]);
  /* The top bit of a region's length, or of its low part, where the field's limit is far above. */
  if (*base->sample->region_lengths && field->max >= TML_TRIAL_MAX_LENGTH)
    try_length(base, field, 0x8000);
  if (field->kind == TML_FIELD_BYTES && !base->depth && field->max >= TML_TRIAL_MAX_LENGTH &&
      field->max < SIZE_MAX / 2)
    try_vast_limit(base, field);
  tml_bytes at_limit = try_length(base, field, field->max);
  if (field->max && field->max < 1024)
    tml_expect_refusal_beyond(base, try_length(base, field, field->max - 1), at_limit, field->name);
}

/* The longest of the doubled tails that encodes sets the top bit of its region's length. */
static void try_long_tail(const tml_trial *base, const tml_field *tail) {
  tml_trial trial = *base, longest = *base;
  tml_bytes wire;
  tml_fault fault;
  size_t unit = base->depth || strcmp(tail->name, "tail") != 0 ? 0 : base->sample->tail_unit;
  for (size_t size = unit; size && tml_trial_resize(&trial, tail, size) &&
                           tml_trial_encode(&trial, &wire, &fault) == TML_OK;
       size *= 2)
    longest = trial;
  tml_expect_round_trip(&longest, tail->name);
}

/* Even a tail that would decode as part of a field must not vanish. One that would decode as an
 * optional block must be refused. */
static void try_any_tail(const tml_trial *base, const tml_field *tail) {
  tml_trial bare = *base, tailed = *base;
  tml_bytes without, with;
  tml_fault fault;
  tml_trial_resize(&bare, tail, 0);
  tml_trial_resize(&tailed, tail, 16);
  TML_EXPECT(tml_trial_encode(&bare, &without, &fault) != TML_OK ||
                 tml_trial_encode(&tailed, &with, &fault) != TML_OK ||
                 !tml_bytes_equal(with, without),
             base, "%s is not encoded", tail->name);
  for (size_t i = 0; i < base->varied->field_count && strcmp(tail->name, "tail") == 0; i++) {
    const tml_field *blocks = &base->varied->fields[i];
    if (strcmp(blocks->name, "extensions") == 0 && blocks->max)
      refuse_number(&tailed, blocks, blocks->max - 1);
  }
}

static void try_boundaries(const tml_trial *start, const tml_field *field) {
  tml_trial base = *start;
  if (!tml_trial_arrange(&base, field->when, true))
    return;
  if (field->kind <= TML_FIELD_FLOAT) {
    try_number_boundaries(&base, field);
  } else if (field->kind == TML_FIELD_BYTES || field->kind == TML_FIELD_LIST) {
    try_length_boundaries(&base, field);
  } else if (field->kind == TML_FIELD_TAIL) {
    try_long_tail(&base, field);
    base.witness = NULL; /* It watches for emit calls, which take no tail. */
    try_any_tail(&base, field);
  }
}

/* Each value that a condition names, and those on either side. */
static void try_conditions(const tml_trial *base, const tml_field *field) {
  for (const tml_condition *when = field->when; when; when = when->outer) {
    for (size_t i = 0; i < 4 * when->value_count; i++) {
      tml_trial trial = *base;
      if (tml_trial_approach(&trial, when, when->values[i / 4], (tml_approach)(i % 4)))
        tml_expect_round_trip(&trial, field->name);
    }
  }
}

/* Tries each field of the record, and of the first item of each of its lists. */
static void try_each_field(const tml_trial *base,
                           void (*try_field)(const tml_trial *, const tml_field *)) {
  for (size_t i = 0; i < base->varied->field_count; i++) {
    tml_arena arena = {0};
    tml_trial trial = *base;
    trial.arena = &arena;
    try_field(&trial, &base->varied->fields[i]);
    if (tml_trial_enter(&trial, &base->varied->fields[i]))
      try_each_field(&trial, try_field);
    tml_arena_free(&arena);
  }
}

void tml_try_boundaries(const tml_trial *base) {
  try_each_field(base, try_boundaries);
}

void tml_try_conditions(const tml_trial *base) {
  try_each_field(base, try_conditions);
}
