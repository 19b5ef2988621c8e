/* perf empties the ring buffer of each CPU, and then marks the end of a round. A record can be
 * older than some records of the previous round, but not than those of the round before that. So:
 *
 * 1. Copy each record into a queue. A plain sample goes with its values, and is not decoded again.
 * 2. When a round ends, sort the queue. Release the records up to the latest time of the previous
 *    round.
 * 3. When the input ends, sort the queue and release it all.
 *
 * A round does not end while a sample lacks the record with the rest of its call chain.
 *
 * No record waits past the end of the round after its own, so two buffers alternate to hold them.
 */
#include "toolkit/perf/samples/order.h"

#include "toolkit/perf/file/times.h"

#include <stdlib.h>

/* The members of a sample up to its period, which hold no pointer. */
#define SAMPLE_HEAD_SIZE offsetof(tml_perf_sample, read)

/* Most samples have only those and a call chain. They are kept decoded, beside their bytes. */
#define PLAIN_SAMPLE_TYPE                                                                          \
  (TML_PERF_SAMPLE_TYPE_IDENTIFIER | TML_PERF_SAMPLE_TYPE_IP | TML_PERF_SAMPLE_TYPE_TID |          \
   TML_PERF_SAMPLE_TYPE_TIME | TML_PERF_SAMPLE_TYPE_ADDR | TML_PERF_SAMPLE_TYPE_ID |               \
   TML_PERF_SAMPLE_TYPE_STREAM_ID | TML_PERF_SAMPLE_TYPE_CPU | TML_PERF_SAMPLE_TYPE_PERIOD |       \
   TML_PERF_SAMPLE_TYPE_CALLCHAIN)

typedef struct record_copy {
  const tml_perf_event *event;
  const tml_perf_params *params;
  uint64_t offset;
  uint32_t size;
  uint16_t misc, chain_length; /* Of a plain sample, whose chain ends its bytes. */
  bool has_unknown_id, is_plain;
  uint8_t rest[]; /* The head, if it is a plain sample, and then the record's bytes. */
} record_copy;

/* An index's lowest bit is the buffer, and the rest is the place in it, in these units. */
enum { UNIT = 16 };

/* A copy has left the cache by the time it is released, so it is fetched this many records ahead.
 */
enum { PREFETCH_DISTANCE = 6 };

enum { AWAITED = 1, FIRST_INDEX };

static const record_copy *copy_at(const tml_perf_order *order, size_t index) {
  return (const void *)(order->copies[index % 2].data + index / 2 * UNIT);
}

static bool note_cookie(tml_perf_order *order, const tml_perf_record *record, uint64_t index) {
  uint64_t cookie;
  if (record->which == TML_PERF_CALLCHAIN_DEFERRED) {
    cookie = record->callchain_deferred.cookie;
    order->awaited_count -= tml_map_get(&order->cookies, cookie) == AWAITED;
    return tml_map_put(&order->cookies, cookie, FIRST_INDEX + index) == TML_OK;
  }
  if (!tml_perf_is_deferred(record, &cookie) || tml_map_get(&order->cookies, cookie))
    return true;
  order->awaited_count++;
  return tml_map_put(&order->cookies, cookie, AWAITED) == TML_OK;
}

/* A record with no real time goes after all that was read so far. */
bool tml_perf_order_add(tml_perf_order *order, const tml_perf_item *item) {
  uint64_t time = tml_perf_real_time(&item->record);
  time = time ? time : order->latest;
  tml_sink *copies = &order->copies[order->round % 2];
  const tml_perf_record *record = &item->record;
  bool is_plain = record->which == TML_PERF_SAMPLE && !record->tail.size &&
                  !record->verbatim.size && !(item->params->sample_type & ~PLAIN_SAMPLE_TYPE);
  size_t head_size = is_plain ? SAMPLE_HEAD_SIZE : 0;
  size_t size = (sizeof(record_copy) + head_size + item->wire.size + UNIT - 1) / UNIT * UNIT;
  uint64_t index = copies->size / UNIT * 2 + order->round % 2;
  record_copy *copy = index <= UINT32_MAX ? (void *)tml_sink_room(copies, size) : NULL;
  if (!copy || !TML_RESERVE(order->queue, order->capacity, order->count + 1))
    return false;
  *copy = (record_copy){item->event,          item->params,
                        item->offset,         (uint32_t)item->wire.size,
                        record->misc,         is_plain ? (uint16_t)record->sample.ips.count : 0,
                        item->has_unknown_id, is_plain};
  if (is_plain)
    memcpy(copy->rest, &record->sample, SAMPLE_HEAD_SIZE);
  memcpy(copy->rest + head_size, item->wire.data, item->wire.size);
  copies->size += size;
  order->queue[order->count++] = (tml_ranked){.rank = tml_rank_of(time), .index = (uint32_t)index};
  order->latest = time > order->latest ? time : order->latest;
  return note_cookie(order, &item->record, index);
}

static bool end_round(tml_perf_order *order, uint64_t flush_to) {
  if (!tml_sort_ranked(order->queue, order->count))
    return false;
  while (order->ready < order->count && order->queue[order->ready].rank <= tml_rank_of(flush_to))
    order->ready++;
  order->flush_to = order->latest;
  order->has_round_ended = true;
  return true;
}

static void start_round(tml_perf_order *order) {
  order->count -= order->next;
  if (order->count)
    memmove(order->queue, order->queue + order->next, order->count * sizeof *order->queue);
  order->next = order->ready = 0;
  order->copies[++order->round % 2].size = 0;
  order->has_round_ended = false;
}

static void restore_sample(const record_copy *copy, tml_bytes wire, tml_perf_record *record) {
  size_t chain_size = copy->chain_length * sizeof(uint64_t);
  memset(record, 0, sizeof *record);
  record->which = TML_PERF_SAMPLE;
  record->misc = copy->misc;
  memcpy(&record->sample, copy->rest, SAMPLE_HEAD_SIZE);
  record->sample.ips.count = copy->chain_length;
  record->sample.ips.wire = tml_bytes_of(wire.data + wire.size - chain_size, chain_size);
}

static tml_status restore(const tml_perf_order *order, size_t index, tml_perf_item *item,
                          tml_error *error) {
  const record_copy *copy = copy_at(order, index);
  item->event = copy->event;
  item->params = copy->params;
  item->has_unknown_id = copy->has_unknown_id;
  item->offset = copy->offset;
  item->wire = tml_bytes_of(copy->rest + (copy->is_plain ? SAMPLE_HEAD_SIZE : 0), copy->size);
  if (copy->is_plain) {
    restore_sample(copy, item->wire, &item->record);
    return TML_OK;
  }
  tml_reader in = tml_reader_of(item->wire);
  return tml_perf_record_decode(&in, item->params, &item->record) == TML_OK
             ? TML_OK
             : tml_fail_with(error, &in.fault, item->offset);
}

static tml_status join_deferred(tml_perf_order *order, tml_perf_record *record, tml_error *error) {
  uint64_t cookie;
  if (record->which == TML_PERF_CALLCHAIN_DEFERRED &&
      tml_map_get(&order->cookies, record->callchain_deferred.cookie) != AWAITED)
    tml_map_remove(&order->cookies, record->callchain_deferred.cookie);
  uint64_t place = tml_perf_is_deferred(record, &cookie) ? tml_map_get(&order->cookies, cookie) : 0;
  if (place < FIRST_INDEX)
    return TML_OK;
  tml_perf_item rest;
  tml_status status = restore(order, (size_t)(place - FIRST_INDEX), &rest, error);
  return status != TML_OK || tml_perf_set_user_part(&order->joined, &record->sample,
                                                    rest.record.callchain_deferred.ips)
             ? status
             : tml_fail_no_memory(error);
}

static bool must_wait(const tml_perf_record *record) {
  uint64_t cookie;
  return tml_perf_time_of(record) || record->which == TML_PERF_CALLCHAIN_DEFERRED ||
         tml_perf_is_deferred(record, &cookie);
}

static void prefetch(const record_copy *copy) {
  enum { CACHE_LINE = 64, LINES = 4 };
  for (uintptr_t i = 0; i < LINES; i++)
    __builtin_prefetch((const void *)((uintptr_t)copy + i * CACHE_LINE));
}

tml_status tml_perf_order_next(tml_perf_order *order, tml_perf_item *item, tml_error *error) {
  while (order->next == order->ready) {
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
      has_room = order->awaited_count || end_round(order, order->flush_to);
    else if (must_wait(&item->record))
      has_room = tml_perf_order_add(order, item);
    else
      return TML_OK;
    if (!has_room)
      tml_fail_no_memory(&order->stop);
  }
  if (order->next + PREFETCH_DISTANCE < order->ready)
    prefetch(copy_at(order, order->queue[order->next + PREFETCH_DISTANCE].index));
  tml_status status = restore(order, order->queue[order->next++].index, item, error);
  return status == TML_OK && order->cookies.count ? join_deferred(order, &item->record, error)
                                                  : status;
}

uint64_t tml_perf_order_upcoming_ip(const tml_perf_order *order) {
  const record_copy *copy =
      order->next + 1 < order->ready ? copy_at(order, order->queue[order->next + 1].index) : NULL;
  uint64_t ip = 0;
  if (copy && copy->is_plain)
    memcpy(&ip, copy->rest + offsetof(tml_perf_sample, ip), sizeof ip);
  return ip;
}

void tml_perf_order_free(tml_perf_order *order) {
  free(order->queue);
  free(order->joined.ips);
  tml_map_free(&order->cookies);
  tml_sink_free(&order->copies[0]);
  tml_sink_free(&order->copies[1]);
}
