/* Internal: a reader's records, in the order of time. */
#ifndef TML_PERF_SAMPLES_ORDER_H
#define TML_PERF_SAMPLES_ORDER_H

#include "runtime/sink.h"
#include "runtime/tables.h"
#include "toolkit/base/sort.h"
#include "toolkit/perf/samples/chains.h"

/* Zeroed but for `reader`, it is ready. */
typedef struct tml_perf_order {
  tml_perf_reader *reader;
  unsigned round; /* How many have ended. */
  /* The rest is private. */
  tml_ranked *queue; /* By time. An index says where the record's copy is. */
  size_t count, capacity;
  size_t next, ready; /* The queue's records from `next` up to `ready` may be returned. */
  uint64_t latest;    /* The latest time that was read. */
  uint64_t flush_to;  /* What `latest` was when the last round ended. */
  tml_sink copies[2]; /* Of the records of even rounds, and of odd ones. */
  bool has_round_ended;
  tml_map cookies; /* Of deferred call chains: AWAITED, or the index of the record plus 2. */
  size_t awaited_count;
  tml_perf_chain_buffer joined;
  tml_error stop; /* Why the reader stopped. Its status is TML_OK until then. */
} tml_perf_order;

/* Like tml_perf_reader_next. A record with no time comes as soon as it is read, and
 * FINISHED_ROUND is left out. The reader's end or failure comes after all that it has read.
 * A sample whose call chain was deferred has the whole chain in its `record`. */
TML_MUST_USE tml_status tml_perf_order_next(tml_perf_order *order, tml_perf_item *item,
                                            tml_error *error);

/* Takes in a record that was read before the order was in use. False without memory. */
TML_MUST_USE bool tml_perf_order_add(tml_perf_order *order, const tml_perf_item *item);

/* The address of a sample that is about to come, or 0. It is a hint, for prefetching. */
uint64_t tml_perf_order_upcoming_ip(const tml_perf_order *order);

void tml_perf_order_free(tml_perf_order *order);

#endif
