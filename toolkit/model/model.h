/* A whole trace in memory, the same for every format: processes, their threads, and their events.
 *
 * A model is arrays that refer to each other by index. Read it, and change nothing. Each `name` and
 * `category` is an id in `symbols.strings`. All that it points at lives until tml_model_free. */
#ifndef TML_MODEL_MODEL_H
#define TML_MODEL_MODEL_H

#include "toolkit/io/losses.h"
#include "toolkit/model/stream.h"

TML_BEGIN_PUBLIC

/* A link to nothing. */
#define TML_NO_LINK UINT32_MAX

/* The most events, scheduling records or arguments that a model holds. */
#define TML_MODEL_MAX_ITEMS (UINT32_C(1) << 30)

/* Neighbours in one of the model's arrays. */
typedef struct tml_run {
  uint32_t first, count;
} tml_run;

/* What a process or a thread is called, and where a viewer should put it. */
typedef struct tml_model_title {
  uint32_t name;
  bool has_place;
  int64_t place;
} tml_model_title;

typedef struct tml_model_process {
  uint64_t pid;
  tml_model_title title;
  tml_run threads; /* By tid. */
} tml_model_process;

typedef struct tml_model_thread {
  uint64_t pid, tid;
  tml_model_title title;
  tml_run events; /* By start. At equal starts durations come first, and the longest of them. */
} tml_model_thread;

/* A duration, an async span, an instant, a counter, a flow step or a sample. See tml_event. */
typedef struct tml_model_event {
  int64_t start, duration;
  uint64_t id; /* For a sample, its weight. */
  uint32_t thread;
  uint32_t category, name;
  tml_run args;
  uint32_t stack, end_stack;
  uint8_t kind, flags, scope, phase;
  uint32_t parent;       /* For a duration or a flow step: the duration that encloses it. */
  uint32_t next_sibling; /* The next of its kind that has the same parent. */
  union {
    struct {
      uint32_t first_child, first_flow; /* Steps that are TML_BINDS_NEXT are listed too. */
      uint32_t lane;
    } duration;
    struct {
      uint32_t previous, next;
    } flow;
    struct {
      uint32_t cpu;
    } sample;
  } as;
} tml_model_event;

/* A context switch or a waking. Where the trace gives pid 0, the model looks for the thread's. */
typedef struct tml_model_scheduling {
  int64_t start;
  uint64_t pid, tid;
  tml_scheduling details;
  tml_event_kind kind;
  uint32_t cpu;
  tml_run args;
  uint32_t next; /* On the same CPU. */
} tml_model_scheduling;

typedef struct tml_model_cpu {
  uint32_t cpu;
  uint32_t first; /* Of its scheduling records, or TML_NO_LINK. */
} tml_model_cpu;

typedef struct tml_model {
  tml_model_process *processes; /* By pid. */
  tml_model_thread *threads;
  tml_model_event *events;          /* All of them, thread by thread. */
  tml_model_cpu *cpus;              /* By number. */
  tml_model_scheduling *scheduling; /* By time. */
  tml_arg *args;
  size_t process_count, thread_count, event_count, cpu_count, scheduling_count, arg_count;
  tml_symbols symbols;
  tml_timeline timeline;
} tml_model;

/* Builds a model of all that a newly opened importer gives. After TML_TRUNCATED there is a model of
 * what came before the cut, and after any other failure there is none. `losses` may be NULL. */
TML_MUST_USE tml_status tml_model_load(tml_importer *importer, tml_losses *losses,
                                       tml_model **model, tml_error *error);

/* A consumer that sets `*model` when it is finished. Close it whatever the status is. */
TML_MUST_USE tml_status tml_model_builder_open(tml_losses *losses, tml_model **model,
                                               tml_consumer **builder, tml_error *error);

/* An importer that gives a model's events again, by time. It borrows the model. */
TML_MUST_USE tml_status tml_model_replay_open(const tml_model *model, tml_importer **importer,
                                              tml_error *error);

/* A new model of the events that lie wholly within two inclusive bounds, which may be TML_EARLIEST
 * and TML_LATEST. Nothing is clipped, and all processes, threads and CPUs remain. A link to an
 * event that was left out is cut: a child gets no other parent, and a flow is not bridged. The
 * slice shares nothing with `model`. */
TML_MUST_USE tml_status tml_model_slice(const tml_model *model, int64_t start, int64_t end,
                                        tml_model **slice, tml_error *error);

/* An event as a stream would give it. Its stacks are ids in the model's symbols. */
tml_event tml_model_event_at(const tml_model *model, size_t index);

/* Takes NULL. */
void tml_model_free(tml_model *model);

TML_END_PUBLIC
#endif
