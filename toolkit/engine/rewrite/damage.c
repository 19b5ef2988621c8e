/* Few formats mark where records start. So a start is a place where several records in a row decode
 * with every bit explained, or where a whole batch does. */
#include "toolkit/engine/rewrite/damage.h"

#include "toolkit/io/resync.h"

enum {
  RECORDS_AHEAD = 128 << 10,
  PACKETS_AHEAD = 16 << 20,
  MOST_UNSOUND_IN_A_ROW = 8,
};

static const tml_type *type_of(const tml_outlook *ahead) {
  return ahead->walk->file.format->file;
}

static const tml_record_meaning *meaning_of(const tml_outlook *ahead, const void *record) {
  return &ahead->walk->state.meaning->records[tml_which(type_of(ahead), record)];
}

static tml_status decode(const tml_outlook *ahead, tml_reader *in, tml_any *record) {
  return type_of(ahead)->decode(in, &ahead->walk->file.params, record);
}

static tml_outlook after(tml_outlook ahead, size_t size) {
  ahead.bytes = tml_bytes_of(ahead.bytes.data + size, ahead.bytes.size - size);
  return ahead;
}

size_t tml_outlook_size(const tml_walk *walk) {
  return walk->file.format->has_spans || walk->traits.has_packets ? PACKETS_AHEAD : RECORDS_AHEAD;
}

/* Only where records state their size can one have a tail. */
static bool has_sizes(const tml_outlook *ahead) {
  return type_of(ahead)->tail.size;
}

/* Some writers round a record's size up to whole words. */
static bool is_padding(tml_bytes tail) {
  static const uint8_t zeros[sizeof(uint64_t) - 1];
  return tml_starts_with(tml_bytes_of(zeros, sizeof zeros), tail);
}

static bool is_plain(const tml_outlook *ahead, const void *record) {
  const tml_record_meaning *meaning = meaning_of(ahead, record);
  return meaning->name &&
         (meaning->inner || (is_padding(tml_get_bytes(record, type_of(ahead)->tail)) &&
                             !tml_get_bytes(record, type_of(ahead)->verbatim).size));
}

typedef struct run {
  const tml_outlook *ahead;
  bool *has_defined;
} run;

/* Where little else can be wrong with a record, its ids are evidence too. */
static tml_evidence judge(const void *context, tml_reader *in, int seen) {
  const run *self = context;
  const tml_outlook *ahead = self->ahead;
  const uint8_t *start = in->at;
  tml_any record;
  if (seen && !tml_left(in) && ahead->is_last)
    return TML_RECORDS_END;
  if (decode(ahead, in, &record) != TML_OK || !is_plain(ahead, &record))
    return TML_RECORD_UNSOUND;
  const tml_record_meaning *meaning = meaning_of(ahead, &record);
  if (meaning->inner)
    return tml_get_list(&record, meaning->inner->field->slot).count >= TML_RUN_LENGTH
               ? TML_RECORDS_END
               : TML_RECORD_SOUND;
  /* Zeros are everywhere, so they prove nothing. */
  if (!*start && memcmp(start, start + 1, (size_t)(in->at - start) - 1) == 0)
    return TML_RECORD_FILLER;
  tml_missing missing;
  *self->has_defined |= meaning->defines != 0;
  return has_sizes(ahead) || *self->has_defined ||
                 tml_state_resolves(&ahead->walk->state, meaning, &record, &missing)
             ? TML_RECORD_SOUND
             : TML_RECORD_UNSOUND;
}

static bool starts_run(tml_outlook ahead) {
  bool has_defined = false;
  return tml_starts_run(judge, &(run){&ahead, &has_defined}, ahead.bytes);
}

/* Whether a batch starts here whose records decode, and end where it does. */
static bool starts_batch(tml_outlook ahead) {
  tml_reader in = tml_reader_of(ahead.bytes);
  tml_any record;
  if (decode(&ahead, &in, &record) != TML_OK)
    return false;
  tml_slot span = tml_layout_of(type_of(&ahead), &record)->span;
  uint64_t size = span.size ? tml_get(&record, span) : 0;
  if (!size || size > tml_left(&in))
    return false;
  for (tml_reader body = tml_reader_of(tml_bytes_of(in.at, (size_t)size)); tml_left(&body);)
    if (decode(&ahead, &body, &record) != TML_OK || tml_layout_of(type_of(&ahead), &record)->outer)
      return false;
  in.at += size;
  return !tml_left(&in) ||
         (decode(&ahead, &in, &record) == TML_OK && tml_layout_of(type_of(&ahead), &record)->outer);
}

/* The first place after 0 and before `size` at which something starts, or 0. */
static size_t find_within(tml_outlook ahead, uint64_t size, bool (*starts)(tml_outlook)) {
  size_t most = tml_outlook_size(ahead.walk) / 2;
  for (size_t at = 1; at < size && at < ahead.bytes.size && at < most; at++)
    if (starts(after(ahead, at)))
      return at;
  return 0;
}

/* Records that start just where a suspect ends suggest that it is sound, so they do not count
 * against it. */
static size_t find_run_within(tml_outlook ahead, size_t size) {
  if (has_sizes(&ahead) && !ahead.walk->traits.has_packets && starts_run(after(ahead, size)))
    ahead.bytes.size = size;
  ahead.is_last = false;
  return find_within(ahead, size, starts_run);
}

/* Bytes of one record often decode as another, and then fall into step with the true ones. Of two
 * starts that overlap, the later is the safer. */
bool tml_can_resume(tml_outlook ahead) {
  if (ahead.walk->file.format->has_spans)
    return starts_batch(ahead);
  tml_reader in = tml_reader_of(ahead.bytes);
  tml_any record;
  return starts_run(ahead) &&
         (has_sizes(&ahead) || (decode(&ahead, &in, &record) == TML_OK &&
                                !find_run_within(ahead, ahead.bytes.size - tml_left(&in))));
}

/* A decoder asks for the whole of a record's size before it looks inside. */
static size_t stated_size(tml_outlook ahead) {
  size_t low = 0, high = ahead.bytes.size;
  tml_any record;
  tml_reader in = tml_reader_of(ahead.bytes);
  if (decode(&ahead, &in, &record) != TML_INVALID || !in.fault.record)
    return 0;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    in = tml_reader_of(tml_bytes_of(ahead.bytes.data, middle));
    *(decode(&ahead, &in, &record) == TML_TRUNCATED ? &low : &high) = middle;
  }
  return high;
}

/* The size is sound if it hides no records, and leads to one or to the end. */
size_t tml_size_of_unsound(tml_outlook ahead) {
  size_t size = has_sizes(&ahead) && !ahead.walk->file.format->has_spans ? stated_size(ahead) : 0;
  if (!size || find_run_within(ahead, size))
    return 0;
  for (size_t step = size, count = 0; step && count < MOST_UNSOUND_IN_A_ROW; count++) {
    ahead = after(ahead, step);
    tml_reader in = tml_reader_of(ahead.bytes);
    bool has_defined = true;
    tml_evidence evidence = judge(&(run){&ahead, &has_defined}, &in, 1);
    if (evidence == TML_RECORD_SOUND || evidence == TML_RECORDS_END)
      return size;
    step = stated_size(ahead);
  }
  return 0;
}

size_t tml_find_swallowed(tml_outlook ahead) {
  const tml_walk *walk = ahead.walk;
  tml_slot span = tml_walk_layout(walk)->span;
  size_t size = walk->wire.size;
  if (span.size)
    return starts_batch(ahead)
               ? 0
               : find_within(ahead, tml_capped_sum(size, tml_get(walk->record, span)),
                             starts_batch);
  bool is_suspect =
      !is_plain(&ahead, walk->record) ||
      (walk->meaning->inner && size < ahead.bytes.size && !starts_run(after(ahead, size)));
  return is_suspect && has_sizes(&ahead) && !walk->file.format->has_spans
             ? find_run_within(ahead, size)
             : 0;
}

size_t tml_find_fresh_time(tml_outlook ahead) {
  const tml_state *state = &ahead.walk->state;
  tml_reader in = tml_reader_of(ahead.bytes);
  tml_any record;
  for (size_t at = 0; at < RECORDS_AHEAD / 2 && decode(&ahead, &in, &record) == TML_OK;
       at = ahead.bytes.size - tml_left(&in)) {
    const tml_record_meaning *meaning = meaning_of(&ahead, &record);
    const tml_effect *effect =
        tml_state_effect_on(state, meaning, &record, state->meaning->clock.ticks);
    if (meaning->resets || (effect && effect->change == TML_SETS))
      return at;
  }
  return SIZE_MAX;
}
