/* Internal: the timed records of a loaded trace, in the order in which they happened. */
#ifndef TML_GO_V1_ORDER_H
#define TML_GO_V1_ORDER_H

#include "toolkit/go/v1/trace.h"

/* A record, and what only the order tells of it. */
typedef struct tml_go_v1_step {
  tml_go1_record record;
  size_t place;
  uint64_t ticks;
  size_t lane;        /* The index of its proc in the trace. Beyond those for a late record. */
  uint64_t goroutine; /* The one that its proc was running, or 0. */
  uint64_t subject;   /* The goroutine whose state it changes, or 0. */
  bool blocks;        /* It enters a syscall, and its goroutine is next seen losing its proc. */
} tml_go_v1_step;

typedef struct tml_go_v1_lane tml_go_v1_lane;

/* A zeroed order is empty. */
typedef struct tml_go_v1_order {
  const tml_go_v1_trace *trace;
  tml_go_v1_lane *lanes;
  tml_go_v1_lane **heap;
  size_t heap_count;
  uint64_t ticks;       /* Of the last record that was tried. */
  tml_map goroutines;   /* From an id to its sequence number and status. */
  tml_map parked;       /* From what lanes wait for to the first of them. */
  size_t *later_sample; /* By sample: the index of its goroutine's next one, plus one. */
  tml_map next_sample;  /* From a goroutine to the same. */
} tml_go_v1_order;

/* The order borrows `trace`. Free it whatever the status is. */
TML_MUST_USE tml_status tml_go_v1_order_start(tml_go_v1_order *order, const tml_go_v1_trace *trace,
                                              tml_error *error);

/* Gives the next record, or TML_END. Refuses one that its goroutine's state does not allow. */
TML_MUST_USE tml_status tml_go_v1_order_next(tml_go_v1_order *order, tml_go_v1_step *step,
                                             tml_error *error);
void tml_go_v1_order_free(tml_go_v1_order *order);

#endif
