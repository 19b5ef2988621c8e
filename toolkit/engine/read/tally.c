/* A stream may go on from one file to the next, and its packets may come in any order. */
#include "toolkit/engine/read/tally.h"

/* The packets of one stream. Sequence numbers count from the first that was read,
 * so that they may wrap and come in any order. */
typedef struct stream_tally {
  uint64_t key;
  uint64_t packets, first_sequence;
  int64_t lowest, highest;
  uint64_t dropped;
} stream_tally;

static void count_packet(stream_tally *stream, uint64_t sequence, uint64_t max) {
  if (!stream->packets++)
    stream->first_sequence = sequence;
  uint64_t ahead = (sequence - stream->first_sequence) & max;
  int64_t place = ahead <= max / 2 ? (int64_t)ahead : -(int64_t)(max - ahead) - 1;
  stream->lowest = place < stream->lowest ? place : stream->lowest;
  stream->highest = place > stream->highest ? place : stream->highest;
}

/* Where the format has no word for a stream, each file is one. In a folder, each kind of packet
 * numbers its own streams. */
static uint64_t key_of_stream(const tml_walk *walk) {
  unsigned stream = walk->state.meaning->stream;
  if (!stream)
    return (uintptr_t)walk->origin;
  bool is_by_kind = walk->trace->is_folder && walk->meaning->inner;
  return walk->state.running.values[stream] * TML_GOLDEN_RATIO +
         (is_by_kind ? (uintptr_t)walk->meaning : 0);
}

bool tml_tally_record(const tml_walk *walk) {
  const tml_state *state = &walk->state;
  const tml_meaning *meaning = state->meaning;
  const tml_effect *sequence =
      tml_state_effect_on(state, walk->meaning, walk->record, meaning->sequence);
  const tml_effect *dropped =
      tml_state_effect_on(state, walk->meaning, walk->record, meaning->dropped);
  if (!walk->losses || (!sequence && !dropped))
    return true;
  walk->trace->tallies.item_size = sizeof(stream_tally);
  stream_tally *stream = tml_keyed_obtain(&walk->trace->tallies, key_of_stream(walk));
  if (!stream)
    return false;
  const uint64_t *values = state->running.values;
  if (sequence)
    count_packet(stream, values[meaning->sequence], sequence->field->max);
  if (dropped && dropped->change == TML_ADDS)
    stream->dropped += tml_number_in(walk->record, dropped->field);
  else if (dropped && values[meaning->dropped] > stream->dropped)
    stream->dropped = values[meaning->dropped];
  return true;
}

void tml_report_tallies(tml_engine_trace *trace) {
  for (size_t i = 0; i < trace->tallies.count; i++) {
    const stream_tally *stream = tml_keyed_at(&trace->tallies, i);
    uint64_t expected = (uint64_t)stream->highest - (uint64_t)stream->lowest + 1;
    if (stream->packets && expected > stream->packets)
      tml_losses_add(trace->losses, "packets are missing between those that the trace has",
                     expected - stream->packets);
    if (expected && expected < stream->packets)
      tml_losses_add(trace->losses, "packets repeat the sequence number of another",
                     stream->packets - expected);
    tml_losses_add(trace->losses, "records were dropped by the tracer", stream->dropped);
  }
  tml_keyed_free(&trace->tallies);
}
