/* The runtime fills each batch to the brim, so a few longer names are enough to overfill one. Each
 * part of a table's batch starts with the table's marker. Each part of a thread's batch starts at
 * the time that the part before it reached. */
#include "toolkit/go/write/split.h"

#include "toolkit/go/writer.h"

/* The record that says what the batch holds, or nothing if those are a thread's events. */
static tml_bytes take_marker(tml_reader *in, const tml_go2_params *params) {
  tml_reader ahead = *in;
  tml_go2_record first;
  const uint8_t *start = in->at;
  if (tml_go2_record_decode(&ahead, params, &first) == TML_OK &&
      (first.which == TML_GO2_STRINGS || first.which == TML_GO2_STACKS ||
       first.which == TML_GO2_CPU_SAMPLES))
    *in = ahead;
  return tml_bytes_since(in, start);
}

/* Takes as many records as fit in `room` bytes, and adds their deltas to `*time`. */
static tml_bytes take_part(tml_reader *in, const tml_go2_params *params, size_t room,
                           uint64_t *time) {
  const uint8_t *start = in->at;
  tml_go2_record record;
  for (tml_reader ahead = *in; tml_go2_record_decode(&ahead, params, &record) == TML_OK &&
                               tml_bytes_since(&ahead, start).size <= room;
       *in = ahead)
    *time += record.dt;
  return tml_bytes_since(in, start);
}

tml_status tml_go_split_batch(tml_sink *out, const void *params, const void *opener,
                              tml_bytes records, tml_error *error) {
  tml_go2_record batch = *(const tml_go2_record *)opener;
  tml_reader in = tml_reader_of(records);
  tml_bytes marker = take_marker(&in, params);
  tml_status status = TML_OK;
  for (uint64_t time = batch.event_batch.time; status == TML_OK && tml_left(&in);) {
    batch.event_batch.time = time;
    tml_bytes part = take_part(&in, params, TML_GO_WRITER_MAX_BATCH - marker.size, &time);
    if (!part.size)
      return TML_INVALID;
    batch.event_batch.size = marker.size + part.size;
    status = tml_put_record(out, &tml_go2_record_type, params, &batch, error);
    tml_put(out, marker);
    tml_put(out, part);
  }
  return status;
}
