/* Internal: follows the durations that are open on each thread, as they come by start. The parent
 * of a duration or a flow step is the duration that started last of those that contain it. */
#ifndef TML_MODEL_COLLECTOR_NEST_H
#define TML_MODEL_COLLECTOR_NEST_H

#include "toolkit/model/stored.h"

typedef struct tml_open_duration {
  int64_t start, end;
  uint64_t ordinal, end_ordinal;
  uint32_t lane;
} tml_open_duration;

/* One thread. Zeroed, it is empty. */
typedef struct tml_nest {
  tml_open_duration *open; /* Each contains the next. */
  size_t depth, capacity;
  struct tml_lane *lanes;
  size_t lane_count, lane_capacity;
  size_t last_lane; /* The one above 0 that was tried last. */
} tml_nest;

/* The parent of an event that starts no earlier than the last duration added, or NULL. */
const tml_open_duration *tml_nest_find_parent(tml_nest *nest, const tml_stored *stored);

/* Sets a duration's `parent` and lane. False if there is no memory. */
TML_MUST_USE bool tml_nest_add(tml_nest *nest, tml_stored *duration);

void tml_nest_free(tml_nest *nest);

#endif
