/* Merges the two sorters, and orders what ties. */
#include "toolkit/model/collector/moment.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

tml_status tml_moment_rewind(tml_collector *collector, tml_error *error) {
  tml_status status = tml_sorter_rewind(&collector->events, error);
  return status == TML_OK ? tml_sorter_rewind(&collector->steps, error) : status;
}

static tml_status take_ties(tml_moment *moment, const tml_collector *collector, tml_sorter *from,
                            tml_error *error) {
  tml_status status = TML_OK;
  while (status == TML_OK && from->current && from->current->rank == moment->time) {
    tml_sorted record = *from->current;
    if (!TML_RESERVE(moment->items, moment->item_capacity, moment->count + 1) ||
        !tml_arena_copy(&moment->bytes, &record.bytes))
      return tml_fail_no_memory(error);
    tml_moment_item *item = &moment->items[moment->count++];
    tml_stored_unpack(&record, &item->stored);
    uint32_t thread = item->stored.thread;
    item->place = thread ? tml_collector_thread(collector, thread)->place : TML_NO_LINK;
    status = tml_sorter_advance(from, error);
  }
  return status;
}

tml_status tml_moment_read(tml_moment *moment, tml_collector *collector, tml_error *error) {
  const tml_sorted *event = collector->events.current, *step = collector->steps.current;
  moment->count = 0;
  if (!event && !step)
    return TML_OK;
  moment->time = !step || (event && event->rank < step->rank) ? event->rank : step->rank;
  tml_arena_clear(&moment->bytes);
  if (take_ties(moment, collector, &collector->events, error) != TML_OK ||
      take_ties(moment, collector, &collector->steps, error) != TML_OK)
    return error->status;
  if (moment->count > moment->order_capacity &&
      !tml_grow(&moment->order, &moment->order_capacity, moment->count, sizeof(tml_moment_item *)))
    return tml_fail_no_memory(error);
  for (size_t i = 0; i < moment->count; i++)
    moment->order[i] = &moment->items[i];
  return TML_OK;
}

static int compare_ordinals(const void *left, const void *right) {
  const tml_moment_item *a = *(tml_moment_item *const *)left, *b = *(tml_moment_item *const *)right;
  return COMPARE(a->stored.ordinal, b->stored.ordinal);
}

static int64_t rank_by_length(const tml_stored *stored) {
  return stored->parent_rank                        ? stored->parent_rank
         : stored->event.kind == TML_EVENT_DURATION ? tml_duration_rank(stored->event.duration)
                                                    : INT64_MAX - stored->event.duration;
}

static int compare_for_nesting(const void *left, const void *right) {
  const tml_moment_item *a = *(tml_moment_item *const *)left, *b = *(tml_moment_item *const *)right;
  const tml_stored *one = &a->stored, *other = &b->stored;
  int order = COMPARE(a->place, b->place);
  if (!order)
    order = COMPARE(rank_by_length(one), rank_by_length(other));
  if (!order)
    order = COMPARE(one->parent_rank ? one->parent : one->ordinal,
                    other->parent_rank ? other->parent : other->ordinal);
  if (!order)
    order = COMPARE(one->parent_rank, other->parent_rank);
  if (!order)
    order = COMPARE(one->event.start, other->event.start);
  return order ? order : compare_ordinals(left, right);
}

/* Nearly always only a few events tie, and qsort takes longer to set out than to sort them. */
static inline void sort(tml_moment *moment, int (*compare)(const void *, const void *)) {
  tml_moment_item **order = moment->order;
  if (moment->count > 8) {
    qsort(order, moment->count, sizeof(tml_moment_item *), compare);
    return;
  }
  for (size_t i = 1; i < moment->count; i++) {
    tml_moment_item *moving = order[i];
    size_t place = i;
    for (; place && compare(&moving, &order[place - 1]) < 0; place--)
      order[place] = order[place - 1];
    order[place] = moving;
  }
}

void tml_moment_sort_by_ordinal(tml_moment *moment) {
  sort(moment, compare_ordinals);
}

void tml_moment_sort_for_nesting(tml_moment *moment) {
  sort(moment, compare_for_nesting);
}

void tml_moment_free(tml_moment *moment) {
  free(moment->order);
  free(moment->items);
  tml_arena_free(&moment->bytes);
}
