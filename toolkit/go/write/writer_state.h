/* Internal: the writer's state, for its own files and for the jobs that rewrite a trace. */
#ifndef TML_GO_WRITE_WRITER_STATE_H
#define TML_GO_WRITE_WRITER_STATE_H

#include "toolkit/go/read/links.h"
#include "toolkit/go/read/state.h"
#include "toolkit/go/write/batches.h"

/* A writer with no sink follows events, and writes nothing. */
typedef struct tml_go_guess {
  uint64_t proc;
  tml_go_place place; /* Of the status. */
} tml_go_guess;

struct tml_go_writer {
  tml_go_state state;
  tml_go_links links;
  tml_go_batches batches;
  tml_go_thread *thread; /* Of the last event. */
  int64_t given_time;    /* Of the last event, as the caller gave it. */
  int64_t time;          /* Of the last event, as it will be read. Times only rise. */
  uint64_t event_count;
  uint64_t generation_start; /* The event count then. */
  size_t world_stops;        /* Under way. */
  bool is_synced_by_caller;
  bool has_pending_sync; /* It starts a generation if any event follows it. */
  int64_t sync_time;
  tml_map ended; /* The goroutines that have ended in the first generation. */

  /* An event does not say whether a proc that is Running is in a syscall, so the first status of
   * such a proc is a guess, which is corrected in place when a later event tells. */
  tml_keyed guesses;

  /* A proc that stops in a syscall is held back for one event: the end of a cgo callback is a
   * single record for that stop and the goroutine's end. */
  tml_go_thread *stopping; /* Or NULL. */
  int64_t stopping_time;

  tml_error failure; /* The final one. */
};

/* tml_go_event_check but for the limits of strings and stacks. Gives the record, unless of a Sync.
 */
tml_status tml_go_lower_checked(const tml_go_event *event, const tml_go2_params *params,
                                tml_go_lowered *lowered, tml_error *error);

/* The format that a release of Go writes: 1.24 writes that of 1.23. */
tml_status tml_go_writable_version(uint32_t version, tml_go2_params *params, tml_error *error);

/* tml_go_writer_add for an event that may be late: it takes the next free time. */
tml_status tml_go_writer_insert(tml_go_writer *writer, const tml_go_event *event, tml_error *error);

/* Writes the stop that is held back, if there is one, so that the state is up to date. */
tml_status tml_go_writer_settle(tml_go_writer *writer, tml_error *error);

/* Applies a record by the reader's rules, and writes it so that its last event is at `time`.
 * `event` is what it stands for, or NULL for one that the writer supplies. */
tml_status tml_go_writer_emit(tml_go_writer *writer, tml_go_thread *thread, int64_t time,
                              tml_go2_record *record, const tml_go_event *event, tml_error *error);

/* Finds the thread whose record the event is, and refuses an event that would be read otherwise. */
tml_status tml_go_agree(tml_go_writer *writer, const tml_go_event *event, tml_go_thread **thread,
                        tml_error *error);

/* Supplies statuses for the proc and goroutine of an event's context, if they are new. */
tml_status tml_go_supply_context(tml_go_writer *writer, tml_go_thread *thread,
                                 const tml_go_event *event, tml_error *error);

/* Fills in a record's sequence number, thread and status, and writes it, after the status that
 * the number counts from. */
tml_status tml_go_supply_and_emit(tml_go_writer *writer, tml_go_thread *thread,
                                  tml_go2_record *record, const tml_go_event *event,
                                  tml_error *error);

/* Replaces the guess at a proc's status, if there is one, by the truth. */
void tml_go_correct_guess(tml_go_writer *writer, const tml_go_proc *truth);

/* How far before an event the writer starts to put what it supplies. */
enum { TML_GO_SUPPLY_LEAD = 4 };

static inline tml_id tml_go_proc_of(const tml_go_thread *thread) {
  return thread->proc ? thread->proc->id : (tml_id){0};
}

/* The thread that has the proc now, or NULL. */
static inline tml_go_thread *tml_go_holder_of(const tml_go_proc *proc) {
  return proc && proc->holder && proc->holder->proc == proc ? proc->holder : NULL;
}

/* Whether the event states what a goroutine is, and changes nothing. */
static inline bool tml_go_is_goroutine_status(const tml_go_event *event) {
  const tml_go_goroutine_transition *change = &event->goroutine_transition;
  return event->kind == TML_GO_GOROUTINE_TRANSITION &&
         (change->from == TML_GO_GOROUTINE_UNDETERMINED || change->from == change->to);
}

static inline bool tml_go_is_first_proc_status(const tml_go_event *event) {
  return event->kind == TML_GO_PROC_TRANSITION &&
         (event->proc_transition.from == TML_GO_PROC_UNDETERMINED ||
          event->proc_transition.from == TML_GO_PROC_NOT_EXIST);
}

#endif
