/* Internal: reads a collector's events and flow steps by time, all those of one time at once. */
#ifndef TML_MODEL_COLLECTOR_MOMENT_H
#define TML_MODEL_COLLECTOR_MOMENT_H

#include "toolkit/model/collector.h"

typedef struct tml_moment_item {
  tml_stored stored;
  uint32_t place; /* Of its thread in the model. Switches and wakings have TML_NO_LINK. */
} tml_moment_item;

/* Zeroed, it is empty. Its events last until the next read. */
typedef struct tml_moment {
  int64_t time;
  size_t count;
  tml_moment_item **order; /* Points at each event. */
  /* The rest is private. */
  tml_moment_item *items;
  size_t order_capacity, item_capacity;
  tml_arena bytes;
} tml_moment;

/* Goes to the start of the collector. */
TML_MUST_USE tml_status tml_moment_rewind(tml_collector *collector, tml_error *error);

/* Reads the next moment, in no order. After the last one, `count` is 0. */
TML_MUST_USE tml_status tml_moment_read(tml_moment *moment, tml_collector *collector,
                                        tml_error *error);

/* The order of the input. */
void tml_moment_sort_by_ordinal(tml_moment *moment);

/* The order of a stream: thread by thread, and then switches and wakings. On a thread, durations
 * come first, and the longest first. A flow step that is sorted with its parent is just before it.
 */
void tml_moment_sort_for_nesting(tml_moment *moment);

void tml_moment_free(tml_moment *moment);

#endif
