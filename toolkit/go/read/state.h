/* Internal: the scheduler's state, and the rules by which a record changes it.
 *
 * The reader asks which thread's next record may happen now; the writer asks whether the record
 * that it is about to write may. A record that must wait or is refused changes nothing.
 * Tasks and regions are not here, but in links.h. */
#ifndef TML_GO_READ_STATE_H
#define TML_GO_READ_STATE_H

#include "runtime/tables.h"
#include "toolkit/go/event.h"

/* Orders the records of one goroutine or proc. A status restarts it at 0 in each generation. */
typedef struct tml_go_sequence {
  uint64_t generation, number;
} tml_go_sequence;

typedef struct tml_go_goroutine {
  tml_id id; /* None once it has ended. */
  tml_go_sequence sequence;
  uint8_t status; /* TML_GO2_GSTATUS_*. */
  bool assisting, stopping_world;
  uint64_t stop_reason; /* A string id. */
  struct tml_go_goroutine *next_spare;
} tml_go_goroutine;

typedef struct tml_go_proc {
  tml_id id;
  tml_go_sequence sequence;
  uint8_t status; /* TML_GO2_PSTATUS_*. */
  bool sweeping;
  struct tml_go_thread *holder; /* The last thread to take it. */
} tml_go_proc;

typedef struct tml_go_thread {
  tml_id id;
  tml_id goroutine;
  tml_go_proc *proc;        /* Or NULL. */
  tml_go_goroutine *cached; /* Its goroutine, if the ids match. */
  bool seen;                /* One of its records was tried, or a status named it. */
} tml_go_thread;

typedef enum tml_go_collector {
  TML_GO_COLLECTOR_UNKNOWN,
  TML_GO_COLLECTOR_IDLE,
  TML_GO_COLLECTOR_RUNNING
} tml_go_collector;

/* A zeroed state is empty. Threads and procs stay where they are until it is freed. */
typedef struct tml_go_state {
  uint64_t generation, first_generation;
  tml_go_collector collector;
  uint64_t collector_sequence;
  tml_map goroutines, procs, threads; /* From an id's number to a pointer: see tml_go_state_item. */
  tml_arena arena;
  tml_go_goroutine *spare;
  tml_go_goroutine *recent[1024]; /* By the low bits of their numbers; test the id. */
} tml_go_state;

/* What one event is lifted from. */
typedef struct tml_go_step {
  const tml_go2_record *record;
  tml_id thread, proc, goroutine;
  bool implied;
} tml_go_step;

/* What a record gave. It points into itself and at the record. */
typedef struct tml_go_outcome {
  size_t count; /* A coroutine switch gives three events, and a cgo callback's end may give two. */
  tml_go_step steps[3];
  tml_go_facts facts;
  tml_go2_record implied[2];
  /* Why not, if not. Each `#` of the cause stands for one of the values. */
  const char *cause;
  uint64_t values[2];
} tml_go_outcome;

typedef enum tml_go_verdict {
  TML_GO_APPLIED,
  TML_GO_MUST_WAIT, /* For a record of another thread. */
  TML_GO_REFUSED,
  TML_GO_OUT_OF_MEMORY
} tml_go_verdict;

void tml_go_state_free(tml_go_state *state);

/* Call it before each generation's first record. Generations count from 1. */
void tml_go_state_begin_generation(tml_go_state *state, uint64_t generation);

/* Finds or adds a thread; "none" gives one that never holds anything. NULL if out of memory. */
tml_go_thread *tml_go_state_thread(tml_go_state *state, tml_id id);

/* The value of an entry in one of the three maps, as a pointer. NULL for a free entry. */
static inline void *tml_go_state_item(uint64_t value) {
  return (void *)(uintptr_t)value; /* NOLINT(performance-no-int-to-ptr): maps hold numbers. */
}

/* These two give NULL for one that does not exist. */
static inline tml_go_goroutine *tml_go_state_goroutine(const tml_go_state *state, tml_id id) {
  return tml_go_state_item(tml_map_get(&state->goroutines, tml_id_number(id)));
}

static inline tml_go_proc *tml_go_state_proc(const tml_go_state *state, tml_id id) {
  return tml_go_state_item(tml_map_get(&state->procs, tml_id_number(id)));
}

/* Applies a timed record of `thread`, if the rules allow it now. */
TML_MUST_USE tml_go_verdict tml_go_state_apply(tml_go_state *state, tml_go_thread *thread,
                                               const tml_go2_record *record,
                                               tml_go_outcome *outcome);

/* Puts the cause of a wait or a refusal into words, such as "goroutine 7 is not runnable". */
void tml_go_outcome_explain(const tml_go_outcome *outcome, char *text, size_t size);

#endif
