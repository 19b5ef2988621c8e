/* Internal: a reader's records, in the order of time. */
#ifndef TML_PERF_SAMPLES_ORDER_H
#define TML_PERF_SAMPLES_ORDER_H

#include "runtime/memory.h"
#include "toolkit/perf/reader.h"

typedef struct tml_perf_waiting {
  uint64_t time;
  uint64_t ip; /* Of a sample, or 0. */
  const struct tml_perf_copy *copy;
} tml_perf_waiting;

/* Zeroed but for `reader`, it is ready. */
typedef struct tml_perf_order {
  tml_perf_reader *reader;
  /* The rest is private. */
  tml_perf_waiting *queue, *spare;
  size_t count, capacity, spare_capacity;
  size_t given, due; /* The queue's first `due` records are to be given, and `given` have been. */
  uint64_t horizon;  /* The latest time that waited when the last round ended. */
  tml_arena copies[2];
  unsigned round;
  bool has_round_ended;
  tml_error stop; /* Why the reader stopped. Its status is TML_OK until then. */
} tml_perf_order;

/* Like tml_perf_reader_next. A record with no time comes as soon as it is read, and the ends of
 * rounds never. All that was read is given before the reader's end or failure is. */
TML_MUST_USE tml_status tml_perf_order_next(tml_perf_order *order, tml_perf_item *item,
                                            tml_error *error);

/* The address of a sample that is about to come, or 0. It is a hint, for prefetching. */
static inline uint64_t tml_perf_order_foresee(const tml_perf_order *order) {
  return order->given + 1 < order->due ? order->queue[order->given + 1].ip : 0;
}

void tml_perf_order_free(tml_perf_order *order);

#endif
