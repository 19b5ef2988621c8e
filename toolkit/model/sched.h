/* Internal: the arguments of context switches and wakings that exporters understand. They say what
 * a tml_scheduling, which is public and cannot grow, has no member for. */
#ifndef TML_MODEL_SCHED_H
#define TML_MODEL_SCHED_H

/* Of a switch. The state is Linux's letters for the outgoing thread, such as "D", "D|K" or "R+". */
#define TML_SCHED_STATE "prev_state"
#define TML_SCHED_OUTGOING_NAME "prev_comm"
#define TML_SCHED_INCOMING_NAME "next_comm"

/* Of a waking. The waker is a tid, as in Fuchsia's traces. */
#define TML_SCHED_WAKER "waker"
#define TML_SCHED_WOKEN_NAME "comm"

#endif
