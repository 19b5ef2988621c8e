/* Internal: the events that a record's timeline rows make of it. */
#ifndef TML_ENGINE_READ_ROWS_H
#define TML_ENGINE_READ_ROWS_H

#include "toolkit/engine/read/walk.h"
#include "toolkit/model/collector.h"

/* The process of a format that has no word for one. */
#define TML_ONLY_PROCESS 1

#define TML_UNTIMELY_LOSS "records with a time past 292 years, dropped"
#define TML_UNRESOLVED_LOSS "records use an id that no earlier record defines, shown as a number"

/* The slow path of tml_walk_next_row. */
const tml_row *tml_walk_find_row(const tml_walk *walk, const tml_row *previous);

/* The first row of the current record, or the one after `previous`; NULL if no more apply. */
static inline const tml_row *tml_walk_next_row(const tml_walk *walk, const tml_row *previous) {
  const tml_record_meaning *meaning = walk->meaning;
  if (meaning->row_count == 1 && !meaning->rows->where && walk->state.meaning->has_rows)
    return previous ? NULL : meaning->rows;
  return tml_walk_find_row(walk, previous);
}

static inline bool tml_row_is_name(const tml_row *row) {
  return row->kind == TML_ROW_THREAD_NAME || row->kind == TML_ROW_PROCESS_NAME;
}

/* When a row's event starts and ends. False if one of those does not fit. */
TML_MUST_USE bool tml_row_times(const tml_walk *walk, const tml_row *row, int64_t *start,
                                int64_t *end);

/* The slow path of tml_walk_is_timely. */
bool tml_rows_are_timely(const tml_walk *walk);

/* Whether each time that the current record gives can be counted in nanoseconds. */
static inline bool tml_walk_is_timely(const tml_walk *walk) {
  return (!walk->is_timed || tml_ticks_fit(&walk->scale, tml_walk_ticks(walk))) &&
         (!walk->meaning->has_extents || tml_rows_are_timely(walk));
}

static inline tml_status tml_walk_refuse_time(tml_walk *walk) {
  return tml_walk_refuse(walk, NULL, "its time is past 292 years", 0);
}

/* Set `collector`, and zero the rest. */
typedef struct tml_interpreter {
  tml_collector *collector;
  /* An event's `stack` is then its state's `stamp`, and it does not wait for its continuations. */
  bool is_for_cut;

  const tml_walk *walk;
  tml_event event;
  unsigned notes;
  bool is_waiting, has_failed;
  uint64_t continuations;
  tml_arg *args;
  tml_frame *frames;
  size_t arg_capacity, frame_capacity;
  tml_arena texts; /* What the event borrows that the record does not have. */
  bool has_texts;  /* That is not empty. */
  bool borrows;    /* The event borrows from the record too. */
  tml_sink scratch, digits;
} tml_interpreter;

/* Gives the events of the walk's current record, and counts what the timeline loses of it. */
TML_MUST_USE tml_status tml_interpret(tml_interpreter *self, const tml_walk *walk);

/* Interprets all that is left of a file. It is a tml_walker, whose context is the interpreter. */
TML_MUST_USE tml_status tml_interpret_file(tml_walk *walk, void *interpreter);

void tml_interpreter_free(tml_interpreter *self);

#endif
