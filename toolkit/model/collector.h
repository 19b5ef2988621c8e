/* Internal: makes a stream of events that come in any order, and of the halves of spans.
 *
 * Events wait in sorters, so memory does not follow the length of a trace. In collector/:
 * 1. pair.c matches each begin with its end, and makes one span of them.
 * 2. threads.c puts threads and processes in order.
 * 3. flows.c binds each flow step to a duration, and joins steps into chains.
 * 4. ordered.c gives the events by time, while nest.c finds each duration's parent and lane. */
#ifndef TML_MODEL_COLLECTOR_H
#define TML_MODEL_COLLECTOR_H

#include "toolkit/base/keyed.h"
#include "toolkit/base/named.h"
#include "toolkit/model/model.h"
#include "toolkit/model/stored.h"

/* What a collector must know that a tml_event does not say. */
typedef enum tml_note {
  TML_NOTE_BEGIN = 1,       /* Only the start of a span. */
  TML_NOTE_END = 2,         /* Only the end of a span, at the time `start`. */
  TML_NOTE_UNFINISHED = 4,  /* A whole span that lacks its length. */
  TML_NOTE_ANY_PROCESS = 8, /* An async begin or end that may pair with one of another process. */
  TML_NOTE_BY_ID = 16,      /* A flow step that is matched whatever its category and name are. */
  TML_NOTE_LOCAL = 32,      /* A flow step that is matched within its process. */
  TML_NOTE_FANS_OUT = 64,   /* A flow step of a chain that may have several ends. */
  TML_NOTE_BOUND = 128,     /* A flow step of the duration that was added just before it. */
  TML_NOTE_NO_PID = 256,    /* The process is that of any other thread with this tid. */
  TML_NOTE_NAME_ONLY = 512, /* A name that does not put its thread into the trace. */
  TML_NOTE_LONGEST_NAME = 1024, /* A name that replaces only a shorter one. */
  TML_NOTE_DEFAULT_NAME = 2048  /* A name that replaces none. */
} tml_note;

#define TML_NOTE_EDGE (TML_NOTE_BEGIN | TML_NOTE_END)

enum { TML_RECENT_THREADS = 256 };

typedef struct tml_collected_thread {
  tml_model_thread thread;
  bool lacks_pid, is_listed;
  uint64_t tallies[TML_EVENT_FLOW + 1]; /* By kind: the events that were only counted. */
  uint32_t place;                       /* Its index in the model, once threads are in order. */
} tml_collected_thread;

typedef struct tml_collector {
  tml_losses *losses;
  bool keep_open;
  /* Set it to spare the begins and ends of durations their sorting. If those of a thread then go
   * back in time, adding fails and clears it: start again with a new collector. */
  bool pairs_on_arrival;
  /* 0, or all that the consumer will want. Instants and counters are then stored only if it needs
   * each one, and arguments only if it wants them. */
  unsigned wants;
  bool has_times;   /* The model's timeline is set. */
  tml_model model;  /* Its symbols and timeline, and later its processes and threads. No events. */
  uint64_t ordinal; /* Of the last event that had a time. */
  /* NULL if the stacks of events are ids in the model's symbols. Otherwise they are indexes into
   * this array of such ids, which may be set after the last event. Owned. */
  uint32_t *stack_ids;
  /* The rest serves the files of collector/. */
  tml_sorter edges, steps, events; /* Begins and ends; flow steps; all the rest. */
  struct tml_arrivals *arrivals;   /* The begins that are open, with `pairs_on_arrival`. */
  tml_keyed processes;             /* Of tml_model_process: those that have a name or a place. */
  tml_named threads;               /* Of tml_collected_thread. */
  uint32_t recent_threads[TML_RECENT_THREADS]; /* Ids there, by the low bits of pid and tid. */
  tml_map thread_of_tid;                       /* An id in `threads`, once they are in order. */
} tml_collector;

tml_collector tml_collector_of(tml_losses *losses, bool keep_open);
void tml_collector_free(tml_collector *collector);

/* Copies the event. */
TML_MUST_USE tml_status tml_collector_add(tml_collector *collector, const tml_event *event,
                                          unsigned notes, tml_error *error);

/* Moves all that was collected into an importer. `status` is how reading the input ended, with
 * `error` set to match: a failure is passed on, but TML_TRUNCATED only by the last step. */
TML_MUST_USE tml_status tml_collector_finish(tml_collector *collector, tml_trace_kind kind,
                                             tml_status status, tml_importer **importer,
                                             tml_error *error);

/* Takes the results of tml_collector_finish. Counts all that the importer would drop, closes it,
 * and returns how it would have ended. */
TML_MUST_USE tml_status tml_collector_check(tml_importer *importer, tml_status status,
                                            tml_error *error);

/* The rest serves the files of collector/. False means that there is no memory. */

static inline tml_collected_thread *tml_collector_thread(const tml_collector *collector,
                                                         uint32_t id) {
  return tml_named_at(&collector->threads, id);
}

/* The slow path of tml_collector_find_thread. */
TML_MUST_USE bool tml_collector_obtain_thread(tml_collector *collector, uint64_t pid, uint64_t tid,
                                              bool lacks_pid, uint32_t *id);

TML_MUST_USE static inline bool tml_collector_find_thread(tml_collector *collector,
                                                          const tml_event *event, unsigned notes,
                                                          uint32_t *id) {
  bool lacks_pid = notes & TML_NOTE_NO_PID;
  uint64_t pid = lacks_pid ? event->tid : event->pid;
  uint32_t *recent = &collector->recent_threads[(pid * 37 + event->tid) % TML_RECENT_THREADS];
  const tml_collected_thread *guess = *recent ? tml_collector_thread(collector, *recent) : NULL;
  if ((!guess || guess->thread.tid != event->tid || guess->thread.pid != pid ||
       guess->lacks_pid != lacks_pid) &&
      !tml_collector_obtain_thread(collector, pid, event->tid, lacks_pid, recent))
    return false;
  *id = *recent;
  tml_collector_thread(collector, *id)->is_listed |= !(notes & TML_NOTE_NAME_ONLY);
  return true;
}

TML_MUST_USE bool tml_collector_name(tml_collector *collector, const tml_event *event,
                                     unsigned notes);
TML_MUST_USE bool tml_collector_list_threads(tml_collector *collector);

/* Takes a begin and its end. One of them is NULL if the other has no partner. */
typedef tml_status tml_pair_visitor(void *context, tml_stored *begin, tml_stored *end,
                                    tml_error *error);

/* Visits each pair, and empties `edges`. */
TML_MUST_USE tml_status tml_collector_pair(tml_collector *collector, tml_pair_visitor *visit,
                                           void *context, tml_error *error);

/* Takes a duration's edge that was just added, with `pairs_on_arrival`. */
TML_MUST_USE tml_status tml_collector_pair_now(tml_collector *collector, tml_stored *edge,
                                               tml_error *error);
void tml_collector_free_arrivals(tml_collector *collector);

/* Pairs `edges`, and adds the spans to `events`. */
TML_MUST_USE tml_status tml_collector_join(tml_collector *collector, tml_error *error);

#endif
