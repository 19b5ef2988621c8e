/* Internal: a model in the making.
 *
 * A draft takes events in any order, and the halves of spans too. Finishing it is five steps:
 * 1. pair.c matches each begin with its end, and makes one span of them.
 * 2. threads.c puts threads and processes in order.
 * 3. nest.c finds, thread by thread, the duration that encloses each duration and flow step.
 * 4. chain.c joins flow steps into chains.
 * 5. finish.c copies the events that are left into their final order. */
#ifndef TML_MODEL_DRAFT_H
#define TML_MODEL_DRAFT_H

#include "toolkit/base/sort.h"
#include "toolkit/model/model.h"

/* What a draft must know that a tml_event does not say. */
typedef enum tml_draft_note {
  TML_DRAFT_BEGIN = 1,       /* Only the start of a span. */
  TML_DRAFT_END = 2,         /* Only the end of a span, at the time `start`. */
  TML_DRAFT_BY_ID = 4,       /* A flow step that is matched whatever its category and name are. */
  TML_DRAFT_LOCAL = 8,       /* A flow step that is matched within its process. */
  TML_DRAFT_BOUND = 16,      /* A flow step of the duration that was added just before it. */
  TML_DRAFT_DROPPED = 32,    /* Set while finishing. */
  TML_DRAFT_UNFINISHED = 64, /* A whole span that lacks its length. */
  TML_DRAFT_STEP = 128,      /* Set by the draft: a flow step. */
  /* A draft does not store the rest. */
  TML_DRAFT_NO_PID = 256,   /* The process is that of any other thread with this tid. */
  TML_DRAFT_ASIDE = 512,    /* A name that does not put its thread into the model. */
  TML_DRAFT_LONGEST = 1024, /* A name that replaces only a shorter one. */
  TML_DRAFT_DEFAULT = 2048  /* A name that replaces none. */
} tml_draft_note;

#define TML_DRAFT_EDGE (TML_DRAFT_BEGIN | TML_DRAFT_END)

/* Half of a typical trace is ends that say nothing but their time and thread. Unless open spans are
 * kept, such an end is no event, just an entry of `by_time`. Its index is this plus the number of
 * events before it. */
#define TML_DRAFT_BARE_END (UINT32_C(1) << 31)

typedef struct tml_draft_thread {
  tml_model_thread thread;
  bool lacks_pid, is_listed;
} tml_draft_thread;

/* Zeroed, it is empty. */
typedef struct tml_draft {
  tml_losses *losses;
  struct tml_sieve *sieve; /* Or NULL. Only the events that it admits are kept. Owned. */
  bool keep_open;
  bool has_times;  /* The model's timeline is set. */
  tml_model model; /* Its events are in the order that they came. It has no threads yet. */
  size_t process_capacity, event_capacity, scheduling_capacity, arg_capacity;
  uint8_t *notes; /* By event. */
  size_t note_capacity;
  tml_map process_of_pid; /* An index plus 1. */
  tml_strings thread_keys;
  tml_draft_thread *threads; /* By the id of a key, less 1. */
  size_t thread_capacity;
  uint32_t last_thread;
  tml_ranked
      *by_time; /* The events and bare ends that are still of use. tml_draft_pair sorts it. */
  size_t live_count, live_capacity;
  uint32_t *partners; /* By event: the other half of its span, or TML_NO_LINK. */
} tml_draft;

/* Copies the event. Its stacks are kept as they are. */
TML_MUST_USE tml_status tml_draft_add(tml_draft *draft, const tml_event *event, unsigned notes,
                                      tml_error *error);

/* Makes the model. All that the draft is good for afterwards is to be freed. */
TML_MUST_USE tml_status tml_draft_finish(tml_draft *draft, tml_model **model, tml_error *error);
void tml_draft_free(tml_draft *draft);

/* Finishes a draft into an importer that owns the model. `status` is how reading the input ended,
 * with `error` set to match: a failure is passed on, but TML_TRUNCATED only by the last step. */
TML_MUST_USE tml_status tml_draft_replay(tml_draft *draft, tml_trace_kind kind, tml_status status,
                                         tml_importer **importer, tml_error *error);

/* Closes what tml_draft_replay made, and returns how it would have ended. For checks. */
TML_MUST_USE tml_status tml_draft_verdict(tml_importer *importer, tml_status status,
                                          tml_error *error);

/* An event as it was added, but for any pairing. */
tml_event tml_draft_event_at(const tml_draft *draft, size_t index);

/* The rest serves the files of this folder. False means that there is no memory. */

TML_MUST_USE bool tml_draft_copy_args(tml_draft *draft, const tml_arg *args, size_t count,
                                      tml_run *copies);
TML_MUST_USE bool tml_draft_find_thread(tml_draft *draft, const tml_event *event, unsigned notes,
                                        uint32_t *index);
TML_MUST_USE bool tml_draft_name(tml_draft *draft, const tml_event *event, unsigned notes);
void tml_draft_drop(tml_draft *draft, uint32_t index, const char *reason);

/* Sorts `by_time` and sets `partners`. A begin with a bare end becomes a whole span at once. */
TML_MUST_USE bool tml_draft_pair(tml_draft *draft);
TML_MUST_USE bool tml_draft_join_pairs(tml_draft *draft);
TML_MUST_USE bool tml_draft_list_threads(tml_draft *draft);
TML_MUST_USE bool tml_draft_nest(tml_draft *draft, const tml_ranked *thread, size_t count);
TML_MUST_USE bool tml_draft_chain(tml_draft *draft);

/* Gives `model` the events of `from` that `order` names, which must go thread by thread. Links to
 * the others are cut. The model must have its threads. */
TML_MUST_USE bool tml_model_gather(tml_model *model, const tml_model *from, const tml_ranked *order,
                                   size_t count);

/* Sorts and links the scheduling records. The CPUs that the model has already stay. */
TML_MUST_USE bool tml_model_order_scheduling(tml_model *model);

tml_event tml_model_expand(const tml_model *model, const tml_model_event *event,
                           const tml_model_thread *thread);
void tml_model_clear(tml_model *model);

#endif
