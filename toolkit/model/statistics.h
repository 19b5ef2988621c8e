/* Internal: the stream, for consumers that measure a trace and do not draw it.
 *
 * A view may cut a span to fit its rows: a Go syscall is drawn only while it holds a proc. A
 * consumer that sets TML_WANT_WHOLE_SPANS gets each such span once more, whole. Its states
 * have a `weight` that is 0, or else is the same for all of one group and name, and for no others.
 */
#ifndef TML_MODEL_STATISTICS_H
#define TML_MODEL_STATISTICS_H

#include "toolkit/model/stream.h"

/* Flags of tml_consumer's `wants`. With the second, the states of all goroutines come for as long
 * as a task is in focus. Each has its stack, and if another goroutine ended it, that one's number
 * as its only argument and that one's stack as `end_stack`. */
#define TML_WANT_WHOLE_SPANS (1U << 29)
#define TML_WANT_CAUSES (1U << 28)

/* A consumer that only adds up lets an importer do so first. A state may then be the sum of
 * several, and a TML_TALLY stands for many events. Their starts and threads mean little, so a
 * window or a choice of threads clears the flag. */
#define TML_WANT_TOTALS (1U << 26)

/* An importer may leave out the arguments of events. */
#define TML_WANT_NO_ARGS (1U << 25)

/* Flags of events, which only those consumers see. */
enum {
  /* It stands for `weight` events of its kind and thread, all only drawn; or for `id` samples,
   * whose weights add up to its own. */
  TML_TALLY = 1 << 23,
  TML_ONLY_DRAWN = 1 << 24,   /* It is there to be counted: it may lack its name and arguments. */
  TML_NEVER_DRAWN = 1 << 25,  /* The whole of a span whose pieces are drawn. */
  TML_OUTSIDE_TASK = 1 << 26, /* Its goroutine was not working for the task in focus. */
  TML_FOCUS_EXTENT = 1 << 27  /* No state, but the life of the task or goroutine in focus. */
};

/* Whether the event is a span that statistics describe. */
static inline bool tml_is_measured_span(const tml_event *event) {
  return (event->kind == TML_EVENT_DURATION || event->kind == TML_EVENT_ASYNC) &&
         !(event->flags & TML_ONLY_DRAWN);
}

/* How many events this one stands for. */
static inline uint64_t tml_tally_of(const tml_event *event) {
  if (!(event->flags & TML_TALLY))
    return 1;
  return event->kind == TML_EVENT_SAMPLE ? event->id : event->weight;
}

/* A clipped span has no true length. */
static inline bool tml_is_clipped(const tml_event *event) {
  return event->flags & (TML_OPEN_START | TML_OPEN_END);
}

#endif
