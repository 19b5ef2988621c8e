/* Internal: records into batches and generations. It knows the layout of a file, and no rule of
 * the scheduler. A tick is one nanosecond, so that any time can be written exactly. */
#ifndef TML_GO_WRITE_BATCHES_H
#define TML_GO_WRITE_BATCHES_H

#include "toolkit/base/keyed.h"
#include "toolkit/go/write/open_batch.h"
#include "toolkit/go/write/tables.h"

/* Where a record lies while its batch is open. */
typedef struct tml_go_place {
  uint64_t generation, thread;
  uint64_t offset; /* In all that the thread has written in the generation. */
} tml_go_place;

typedef struct tml_go_batches {
  tml_sink *out;
  tml_go2_params params;
  uint64_t generation;
  bool is_open;   /* It has begun, and not ended. */
  uint64_t start; /* The generation's time. */
  tml_go_interned tables;
  tml_go_place last; /* Of the timed record that was added last. */
  tml_keyed threads; /* Their open batches. */
  tml_go_open_batch samples;
} tml_go_batches;

/* Whether the version has records of this kind. */
static inline bool tml_go_version_has(const tml_go2_params *params, uint32_t which) {
  const tml_condition *when = tml_go2_record_type.layouts[which].when;
  return !when || tml_holds_for(when, params, NULL);
}

/* Writes the batch of a generation's frequency, with `snapshot` if the version has those. */
tml_status tml_go_put_clocks(tml_sink *out, const tml_go2_params *params,
                             tml_go2_event_batch header, uint64_t frequency,
                             const tml_go2_record *snapshot, tml_error *error);

void tml_go_batches_init(tml_go_batches *batches, tml_sink *out, tml_go2_params params);

/* Starts the next generation at `time`. The clocks were read at `clock_time`. */
tml_status tml_go_batches_begin(tml_go_batches *batches, uint64_t time, uint64_t clock_time,
                                tml_go2_clock_snapshot clocks, tml_error *error);

/* Adds a record to a thread's batch, and sets its `dt`. A thread's times must not fall. */
tml_status tml_go_batches_add(tml_go_batches *batches, uint64_t thread, uint64_t time,
                              tml_go2_record *record, tml_error *error);
tml_status tml_go_batches_add_sample(tml_go_batches *batches, const tml_go2_record *sample,
                                     tml_error *error);

/* Writes an experiment's data, as a batch of this time. */
tml_status tml_go_batches_put_experiment(tml_go_batches *batches, const tml_go_batch *batch,
                                         uint64_t ticks, tml_error *error);

/* Overwrites a record with one of the same size and time. False if its batch has been written. */
bool tml_go_batches_replace(tml_go_batches *batches, tml_go_place place, tml_go2_record record);

/* Writes the record that ends a generation, if the version has one. */
tml_status tml_go_batches_mark_end(tml_go_batches *batches, tml_error *error);

/* Ends the generation, if one is open: writes its batches and the tables, which are then empty. */
tml_status tml_go_batches_end(tml_go_batches *batches, tml_error *error);
void tml_go_batches_free(tml_go_batches *batches);

#endif
