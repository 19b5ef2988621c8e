/* Internal: builds a model.
 *
 * A builder takes events in any order, and the halves of spans too. Finishing it is five steps:
 * 1. pair.c matches each begin with its end, and makes one span of them.
 * 2. threads.c puts threads and processes in order.
 * 3. nest.c finds, thread by thread, the duration that encloses each duration and flow step.
 * 4. chain.c joins flow steps into chains.
 * 5. finish.c copies the events that are left into their final order. */
#ifndef TML_MODEL_BUILDER_H
#define TML_MODEL_BUILDER_H

#include "toolkit/base/keyed.h"
#include "toolkit/base/named.h"
#include "toolkit/base/sort.h"
#include "toolkit/model/model.h"

/* What a builder must know that a tml_event does not say. */
typedef enum tml_note {
  TML_NOTE_BEGIN = 1,       /* Only the start of a span. */
  TML_NOTE_END = 2,         /* Only the end of a span, at the time `start`. */
  TML_NOTE_BY_ID = 4,       /* A flow step that is matched whatever its category and name are. */
  TML_NOTE_LOCAL = 8,       /* A flow step that is matched within its process. */
  TML_NOTE_BOUND = 16,      /* A flow step of the duration that was added just before it. */
  TML_NOTE_DROPPED = 32,    /* Set while finishing. */
  TML_NOTE_UNFINISHED = 64, /* A whole span that lacks its length. */
  TML_NOTE_STEP = 128,      /* Set by the builder: a flow step. */
  /* The rest apply only while an event is added. */
  TML_NOTE_NO_PID = 256,        /* The process is that of any other thread with this tid. */
  TML_NOTE_NAME_ONLY = 512,     /* A name that does not put its thread into the model. */
  TML_NOTE_LONGEST_NAME = 1024, /* A name that replaces only a shorter one. */
  TML_NOTE_DEFAULT_NAME = 2048  /* A name that replaces none. */
} tml_note;

#define TML_NOTE_EDGE (TML_NOTE_BEGIN | TML_NOTE_END)

/* Half of a typical trace is ends that say nothing but their time and thread. Unless open spans are
 * kept, such an end is no event, just an entry of `by_time`. Its index is this plus the number of
 * events before it. */
#define TML_BARE_END (UINT32_C(1) << 31)

/* An end closes the innermost open begin of its track. A duration's track is its thread. An async
 * span's is its process, category, name and id. It has no padding, so it can be a key. */
typedef struct tml_track {
  uint64_t kind, pid, id, names;
} tml_track;

/* `category` and `name` are ids in any one table, and count only for an async span. */
static inline tml_track tml_track_of(const tml_event *event, unsigned notes, uint32_t category,
                                     uint32_t name) {
  enum { THREAD, THREAD_WITHOUT_PID, ASYNC, GLOBAL_ASYNC };
  bool lacks_pid = notes & TML_NOTE_NO_PID;
  uint64_t pid = lacks_pid ? event->tid : event->pid, names = (uint64_t)category << 32 | name;
  if (event->kind != TML_EVENT_ASYNC)
    return (tml_track){lacks_pid ? THREAD_WITHOUT_PID : THREAD, pid, event->tid, 0};
  return event->flags & TML_GLOBAL_ID ? (tml_track){GLOBAL_ASYNC, 0, event->id, names}
                                      : (tml_track){ASYNC, pid, event->id, names};
}

typedef struct tml_builder_thread {
  tml_model_thread thread;
  bool lacks_pid, is_listed;
} tml_builder_thread;

typedef struct tml_builder {
  tml_losses *losses;
  struct tml_cut_filter *filter; /* Or NULL. Only the events that it admits are kept. Owned. */
  bool keep_open;
  bool has_times;  /* The model's timeline is set. */
  tml_model model; /* Its events are in the order that they came. It has no threads yet. */
  size_t event_capacity, scheduling_capacity, arg_capacity;
  uint8_t *notes; /* By event. */
  size_t note_capacity;
  tml_keyed processes; /* Of tml_model_process: those that have a name or a place. */
  tml_named threads;   /* Of tml_builder_thread, by tml_track. */
  uint32_t last_thread;
  tml_ranked *by_time; /* The live events and bare ends. tml_builder_pair sorts it. */
  size_t live_count, live_capacity;
  uint32_t *partners; /* By event: the other half of its span, or TML_NO_LINK. */
} tml_builder;

tml_builder tml_builder_of(tml_losses *losses, bool keep_open);

/* Copies the event. Its stacks are kept as they are. */
TML_MUST_USE tml_status tml_builder_add(tml_builder *builder, const tml_event *event,
                                        unsigned notes, tml_error *error);

/* Makes the model. Afterwards the builder can only be freed. */
TML_MUST_USE tml_status tml_builder_finish(tml_builder *builder, tml_model **model,
                                           tml_error *error);
void tml_builder_free(tml_builder *builder);

/* Finishes a builder into an importer that owns the model. `status` is how reading the input ended,
 * with `error` set to match: a failure is passed on, but TML_TRUNCATED only by the last step. */
TML_MUST_USE tml_status tml_builder_replay(tml_builder *builder, tml_trace_kind kind,
                                           tml_status status, tml_importer **importer,
                                           tml_error *error);

/* Closes what tml_builder_replay made, and returns how it would have ended. For checks. */
TML_MUST_USE tml_status tml_replay_close(tml_importer *importer, tml_status status,
                                         tml_error *error);

/* An event as it was added, but for any pairing. */
tml_event tml_builder_event_at(const tml_builder *builder, size_t index);

/* The rest serves the files of this folder. False means that there is no memory. */

static inline tml_builder_thread *tml_builder_thread_at(const tml_builder *builder, uint32_t id) {
  return tml_named_at(&builder->threads, id);
}

TML_MUST_USE bool tml_builder_copy_args(tml_builder *builder, const tml_arg *args, size_t count,
                                        tml_run *copies);
TML_MUST_USE bool tml_builder_find_thread(tml_builder *builder, const tml_event *event,
                                          unsigned notes, uint32_t *id);
TML_MUST_USE bool tml_builder_name(tml_builder *builder, const tml_event *event, unsigned notes);
void tml_builder_drop(tml_builder *builder, uint32_t index, const char *reason);

/* Sorts `by_time` and sets `partners`. A begin with a bare end becomes a whole span at once. */
TML_MUST_USE bool tml_builder_pair(tml_builder *builder);
TML_MUST_USE bool tml_builder_join_pairs(tml_builder *builder);
TML_MUST_USE bool tml_builder_list_threads(tml_builder *builder);
TML_MUST_USE bool tml_builder_nest(tml_builder *builder, const tml_ranked *thread, size_t count);
TML_MUST_USE bool tml_builder_chain(tml_builder *builder);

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
