/* The events of a Go trace, of any version. */
#ifndef TML_GO_EVENT_H
#define TML_GO_EVENT_H

#include "generated/go2/go2.h"
#include "runtime/event.h"

TML_BEGIN_PUBLIC

/* Every choice counts from 1, and has a function that gives its label, or NULL if out of range. */
typedef enum tml_go_goroutine_state {
  TML_GO_GOROUTINE_UNDETERMINED = 1,
  TML_GO_GOROUTINE_NOT_EXIST,
  TML_GO_GOROUTINE_RUNNABLE,
  TML_GO_GOROUTINE_RUNNING,
  TML_GO_GOROUTINE_WAITING,
  TML_GO_GOROUTINE_SYSCALL,
} tml_go_goroutine_state;
const char *tml_go_goroutine_state_label(tml_go_goroutine_state value);

typedef enum tml_go_proc_state {
  TML_GO_PROC_UNDETERMINED = 1,
  TML_GO_PROC_NOT_EXIST,
  TML_GO_PROC_RUNNING,
  TML_GO_PROC_IDLE,
} tml_go_proc_state;
const char *tml_go_proc_state_label(tml_go_proc_state value);

typedef enum tml_go_metric_name {
  TML_GO_METRIC_GOMAXPROCS = 1, /* "/sched/gomaxprocs:threads" */
  TML_GO_METRIC_HEAP_OBJECTS,   /* "/memory/classes/heap/objects:bytes" */
  TML_GO_METRIC_HEAP_GOAL,      /* "/gc/heap/goal:bytes" */
} tml_go_metric_name;
const char *tml_go_metric_name_label(tml_go_metric_name value);

typedef enum tml_go_range_name {
  TML_GO_RANGE_STOP_THE_WORLD = 1, /* "stop-the-world"; Go appends " (REASON)" */
  TML_GO_RANGE_MARK_PHASE,         /* "GC concurrent mark phase" */
  TML_GO_RANGE_SWEEP,              /* "GC incremental sweep" */
  TML_GO_RANGE_MARK_ASSIST,        /* "GC mark assist" */
} tml_go_range_name;
const char *tml_go_range_name_label(tml_go_range_name value);

typedef enum tml_go_experimental_name {
  TML_GO_EXPERIMENTAL_SPAN = 1,
  TML_GO_EXPERIMENTAL_SPAN_ALLOC,
  TML_GO_EXPERIMENTAL_SPAN_FREE,
  TML_GO_EXPERIMENTAL_HEAP_OBJECT,
  TML_GO_EXPERIMENTAL_HEAP_OBJECT_ALLOC,
  TML_GO_EXPERIMENTAL_HEAP_OBJECT_FREE,
  TML_GO_EXPERIMENTAL_GOROUTINE_STACK,
  TML_GO_EXPERIMENTAL_GOROUTINE_STACK_ALLOC,
  TML_GO_EXPERIMENTAL_GOROUTINE_STACK_FREE,
} tml_go_experimental_name;
const char *tml_go_experimental_name_label(tml_go_experimental_name value);

typedef enum tml_go_kind {
  TML_GO_SYNC = 1,
  TML_GO_METRIC,
  TML_GO_LABEL,
  TML_GO_STACK_SAMPLE,
  TML_GO_RANGE_BEGIN,
  TML_GO_RANGE_ACTIVE,
  TML_GO_RANGE_END,
  TML_GO_TASK_BEGIN,
  TML_GO_TASK_END,
  TML_GO_REGION_BEGIN,
  TML_GO_REGION_END,
  TML_GO_LOG,
  TML_GO_GOROUTINE_TRANSITION, /* Both have the label "StateTransition". */
  TML_GO_PROC_TRANSITION,
  TML_GO_EXPERIMENTAL,
} tml_go_kind;
const char *tml_go_kind_label(tml_go_kind value);

typedef struct tml_go_batch {
  uint64_t experiment; /* TML_GO2_EXPERIMENT_*: ALLOC_FREE is 1. */
  tml_id thread;
  uint64_t ticks;
  tml_bytes data;
} tml_go_batch;

typedef struct tml_go_batch_list {
  size_t count;
  const tml_go_batch *items;
} tml_go_batch_list;

typedef struct tml_go_sync {
  uint64_t n;         /* Counts from 1. */
  uint64_t frequency; /* Ticks per second of the generation that starts here; 0 if none does. */
  bool has_clocks;
  int64_t trace_time;
  uint64_t mono;
  int64_t wall_seconds;
  uint64_t wall_nanoseconds;
  tml_go_batch_list batches;
} tml_go_sync;

typedef struct tml_go_metric {
  tml_go_metric_name name;
  tml_value value;
} tml_go_metric;

typedef struct tml_go_label {
  tml_id goroutine;
  tml_string label;
} tml_go_label;

typedef struct tml_go_range {
  tml_go_range_name name;
  tml_string reason; /* Why the world stopped. */
  tml_id goroutine;  /* The scope is a goroutine, a proc or neither. */
  tml_id proc;
  tml_attribute attributes[TML_MAX_ATTRIBUTES];
} tml_go_range;

typedef struct tml_go_task {
  uint64_t id;
  uint64_t parent; /* 0 for none, which Go prints as 2^64-1. */
  tml_string type;
} tml_go_task;

typedef struct tml_go_region {
  uint64_t task;
  tml_string type;
} tml_go_region;

typedef struct tml_go_log {
  uint64_t task;
  tml_string category;
  tml_string message;
} tml_go_log;

typedef struct tml_go_goroutine_transition {
  tml_id goroutine;
  tml_go_goroutine_state from;
  tml_go_goroutine_state to;
  tml_string reason;
  tml_calls stack; /* Of the goroutine that changes. */
} tml_go_goroutine_transition;

typedef struct tml_go_proc_transition {
  tml_id proc;
  tml_go_proc_state from;
  tml_go_proc_state to;
} tml_go_proc_transition;

typedef struct tml_go_experimental {
  tml_go_experimental_name name;
  uint64_t experiment;
  tml_attribute arguments[TML_MAX_ATTRIBUTES];
} tml_go_experimental;

typedef struct tml_go_event {
  tml_go_kind kind;
  uint32_t origin; /* The tml_go2_record_which that it was read from, or 0. */
  int64_t time;    /* Nanoseconds. */
  tml_id thread;   /* The context: what was running just before the event. */
  tml_id proc;
  tml_id goroutine;
  bool implied; /* It has no record of its own: a coroutine switch or a cgo exit gave it. */
  tml_calls stack;
  union {
    tml_go_sync sync;
    tml_go_metric metric;
    tml_go_label label;
    tml_go_range range;
    tml_go_task task;
    tml_go_region region;
    tml_go_log log;
    tml_go_goroutine_transition goroutine_transition;
    tml_go_proc_transition proc_transition;
    tml_go_experimental experimental;
  };
} tml_go_event;

/* What a record does not say, and only the order of all records decides. */
typedef struct tml_go_facts {
  bool known;            /* A status restates what is known. */
  bool first_generation; /* Otherwise an unknown proc did not exist before. */
  bool abandoned;        /* A stolen proc had no thread. */
  uint64_t stop_reason;  /* The string id that STWBegin gave. */
  uint64_t task_parent;
  tml_string task_type;
} tml_go_facts;

typedef struct tml_go_lowered {
  tml_go2_record record; /* Its dt, sequence numbers, `m` and table ids are 0. */
  tml_go_facts facts;    /* What must be so for it to read back the same. */
  size_t reference_count;
  tml_reference references[3];
} tml_go_lowered;

/* Sets all of `e` but its time, context and `implied`, which the caller sets first. */
TML_MUST_USE tml_status tml_go_lift(const tml_go2_record *r, const tml_go_facts *facts,
                                    const tml_entries *entries, tml_go_event *e, tml_fault *fault);

/* Chooses the record: the event's origin if that fits, else the best row of this version. */
TML_MUST_USE tml_status tml_go_lower(const tml_go_event *e, const tml_go2_params *params,
                                     tml_go_lowered *out, tml_fault *fault);

/* Whether two events say the same. Origins and table ids do not count. */
bool tml_go_event_equal(const tml_go_event *a, const tml_go_event *b);

TML_END_PUBLIC
#endif
