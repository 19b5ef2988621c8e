/* Internal: the arguments of context switches and wakings that exporters understand. They say what
 * a tml_scheduling, which is public and cannot grow, has no member for. */
#ifndef TML_MODEL_SCHED_H
#define TML_MODEL_SCHED_H

#include "toolkit/model/stream.h"

/* Of a switch. The state is Linux's letters for the outgoing thread, such as "D", "D|K" or "R+". */
#define TML_SCHED_STATE "prev_state"
#define TML_SCHED_OUTGOING_NAME "prev_comm"
#define TML_SCHED_INCOMING_NAME "next_comm"

/* Of a waking. The waker is a tid, as in Fuchsia's traces. */
#define TML_SCHED_WAKER "waker"
#define TML_SCHED_WOKEN_NAME "comm"

/* NULL if the event has none of that name. */
static inline const tml_arg *tml_sched_arg(const tml_event *event, const char *name) {
  for (size_t i = 0; i < event->arg_count; i++)
    if (tml_bytes_equal(event->args[i].name, tml_text(name)))
      return &event->args[i];
  return NULL;
}

#endif
