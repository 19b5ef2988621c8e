/* Internal: arithmetic on windows of time. */
#ifndef TML_MODEL_TIMES_H
#define TML_MODEL_TIMES_H

#include "toolkit/io/losses.h"
#include "toolkit/model/stream.h"

static inline int64_t tml_time_within(int64_t time, int64_t start, int64_t end) {
  return time < start ? start : time > end ? end : time;
}

static inline tml_timeline tml_timeline_within(tml_timeline timeline, int64_t start, int64_t end) {
  timeline.start = tml_time_within(timeline.start, start, end);
  timeline.end = tml_time_within(timeline.end, start, end);
  return timeline;
}

/* Adds with saturation. A distance of TML_EARLIEST or TML_LATEST stays out of reach. */
static inline int64_t tml_bound_at(int64_t origin, int64_t distance) {
  int64_t sum;
  if (distance == TML_EARLIEST || distance == TML_LATEST)
    return distance;
  if (__builtin_add_overflow(origin, distance, &sum))
    return distance < 0 ? TML_EARLIEST : TML_LATEST;
  return sum;
}

/* A flag of tml_consumer's `wants`, for formats that have no time before 0. If the timeline starts
 * before that, tml_stream_run moves all events so that it starts at 0. `finish` gets it unmoved. */
#define TML_WANT_NO_NEGATIVE_TIMES (1U << 27)

/* Reports that move. */
static inline void tml_count_shift(tml_losses *losses, const tml_timeline *timeline) {
  tml_losses_add(losses, "nanoseconds added to every time, since the output has none before 0",
                 timeline->start < 0 ? 0 - (uint64_t)timeline->start : 0);
}

/* Returns TML_INVALID, with a message that gives the trace's length. */
tml_status tml_fail_empty_window(const tml_timeline *timeline, tml_error *error);

#endif
