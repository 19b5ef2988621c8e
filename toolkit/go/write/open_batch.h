/* Internal: a batch that is being filled. All that writes batches goes through it, so that one
 * which outgrows the format's limit is split in the same way everywhere. */
#ifndef TML_GO_WRITE_OPEN_BATCH_H
#define TML_GO_WRITE_OPEN_BATCH_H

#include "toolkit/go/writer.h"

#define TML_GO_NO_THREAD UINT64_MAX

typedef struct tml_go_open_batch {
  uint64_t thread, generation;
  uint64_t start, latest; /* In ticks: of the batch, and of its last record. */
  uint32_t marker;        /* The record that starts each batch of a table, or 0. */
  tml_sink records;       /* Without the marker. `flushed` counts those that were written. */
  tml_sink *out;
  const tml_go2_params *params;
} tml_go_open_batch;

/* Whether a batch that starts with this record holds a table, and not a thread's events. */
static inline bool tml_go_is_marker(uint32_t which) {
  return which == TML_GO2_STRINGS || which == TML_GO2_STACKS || which == TML_GO2_CPU_SAMPLES;
}

/* Readers pass times and their differences through a double, which keeps this many bits. */
enum { TML_GO_DOUBLE_BITS = 53 };
uint64_t tml_go_exact_as_double(uint64_t ticks);

/* Writes one whole batch. */
tml_status tml_go_put_batch(tml_sink *out, const tml_go2_params *params, tml_go2_event_batch header,
                            tml_bytes records, tml_error *error);

/* Writes the batch, even if it has no records, and empties it. */
tml_status tml_go_open_batch_write(tml_go_open_batch *batch, tml_error *error);

/* The slow path of tml_go_open_batch_fit. */
TML_COLD tml_status tml_go_open_batch_split(tml_go_open_batch *batch, size_t size,
                                            tml_error *error);

/* Follows each record that is appended to `records`, which had `size_before` bytes. If the batch is
 * now too long, what came before is written, and the record starts the next. */
static inline tml_status tml_go_open_batch_fit(tml_go_open_batch *batch, size_t size_before,
                                               uint64_t dt, tml_error *error) {
  bool is_over = batch->records.size + (batch->marker != 0) > TML_GO_WRITER_MAX_BATCH;
  tml_status status = is_over ? tml_go_open_batch_split(batch, size_before, error) : TML_OK;
  batch->latest += dt;
  return status;
}

/* Appends a record, and fits it. */
static inline tml_status tml_go_open_batch_add(tml_go_open_batch *batch,
                                               const tml_go2_record *record, tml_error *error) {
  size_t size = batch->records.size;
  tml_status status =
      tml_put_record(&batch->records, &tml_go2_record_type, batch->params, record, error);
  return status == TML_OK ? tml_go_open_batch_fit(batch, size, record->dt, error) : status;
}

#endif
