/* perf empties the ring buffer of each CPU in turn, and then marks the end of a round. A record can
 * be older than some of the round before its own, but not than those of the round before that. So:
 *
 * 1. Copy each record into a queue.
 * 2. When a round ends, sort the queue. Give what is no later than the horizon, and move the
 *    horizon to the latest time that still waits.
 * 3. When the input ends, sort the queue and give it all.
 *
 * No record waits past the end of the round after its own, so two arenas take turns to hold them.
 */
#include "toolkit/perf/samples/order.h"

#include <stdlib.h>

typedef struct tml_perf_copy {
  const tml_perf_event *event;
  const tml_perf_params *params;
  uint64_t offset;
  uint32_t size;
  bool has_unknown_id;
  uint8_t wire[];
} tml_perf_copy;

static bool enqueue(tml_perf_order *order, const tml_perf_item *item, uint64_t time) {
  tml_perf_copy *copy =
      tml_arena_alloc(&order->copies[order->round % 2], 1, sizeof *copy + item->wire.size);
  if (!copy || !TML_RESERVE(order->queue, order->capacity, order->count + 1))
    return false;
  *copy = (tml_perf_copy){item->event, item->params, item->offset, (uint32_t)item->wire.size,
                          item->has_unknown_id};
  memcpy(copy->wire, item->wire.data, item->wire.size);
  order->queue[order->count++] = (tml_perf_waiting){
      time, item->record.which == TML_PERF_SAMPLE ? item->record.sample.ip : 0, copy};
  return true;
}

static size_t end_of_run(const tml_perf_order *order, size_t start) {
  size_t end = start + (start < order->count);
  while (end < order->count && order->queue[end - 1].time <= order->queue[end].time)
    end++;
  return end;
}

/* Merges two neighbouring runs. Of equal times, the one that was read first stays first. */
static void merge(tml_perf_order *order, size_t start, size_t middle, size_t end) {
  tml_perf_waiting *to = order->queue + start, *left = order->spare, *right = order->queue + middle;
  memcpy(left, to, (middle - start) * sizeof *to);
  while (to < right)
    *to++ = right < order->queue + end && right->time < left->time ? *right++ : *left++;
}

/* The queue is a few runs that are in order already: one for each ring buffer. */
static bool sort(tml_perf_order *order) {
  if (!TML_RESERVE(order->spare, order->spare_capacity, order->count))
    return false;
  for (size_t runs = 2; runs > 1;) {
    runs = 0;
    for (size_t start = 0, end; start < order->count; start = end, runs++) {
      size_t middle = end_of_run(order, start);
      end = end_of_run(order, middle);
      if (middle < end)
        merge(order, start, middle, end);
    }
  }
  return true;
}

static bool end_round(tml_perf_order *order, uint64_t horizon) {
  if (!sort(order))
    return false;
  while (order->due < order->count && order->queue[order->due].time <= horizon)
    order->due++;
  if (order->due < order->count)
    order->horizon = order->queue[order->count - 1].time;
  order->has_round_ended = true;
  return true;
}

static void start_round(tml_perf_order *order) {
  order->count -= order->given;
  if (order->count)
    memmove(order->queue, order->queue + order->given, order->count * sizeof *order->queue);
  order->given = order->due = 0;
  tml_arena_clear(&order->copies[++order->round % 2]);
  order->has_round_ended = false;
}

static tml_status give(tml_perf_order *order, tml_perf_item *item, tml_error *error) {
  const tml_perf_copy *copy = order->queue[order->given++].copy;
  item->event = copy->event;
  item->params = copy->params;
  item->has_unknown_id = copy->has_unknown_id;
  item->offset = copy->offset;
  item->wire = tml_bytes_of(copy->wire, copy->size);
  tml_reader in = tml_reader_of(item->wire);
  return tml_perf_record_decode(&in, item->params, &item->record) == TML_OK
             ? TML_OK
             : tml_fail_with(error, &in.fault, item->offset);
}

tml_status tml_perf_order_next(tml_perf_order *order, tml_perf_item *item, tml_error *error) {
  while (order->given == order->due) {
    if (order->stop.status != TML_OK) {
      *error = order->stop;
      return order->stop.status;
    }
    if (order->has_round_ended)
      start_round(order);

    bool has_room;
    order->stop.status = tml_perf_reader_next(order->reader, item, &order->stop);
    if (order->stop.status != TML_OK)
      has_room = end_round(order, UINT64_MAX);
    else if (item->record.which == TML_PERF_FINISHED_ROUND)
      has_room = end_round(order, order->horizon);
    else if (tml_perf_time_of(&item->record))
      has_room = enqueue(order, item, tml_perf_time_of(&item->record));
    else
      return TML_OK;
    if (!has_room)
      tml_fail_no_memory(&order->stop);
  }
  return give(order, item, error);
}

void tml_perf_order_free(tml_perf_order *order) {
  free(order->queue);
  free(order->spare);
  tml_arena_free(&order->copies[0]);
  tml_arena_free(&order->copies[1]);
}
