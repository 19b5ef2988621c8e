/* The stream that joins importers to consumers.
 *
 * An importer turns a trace into events, and hands them one at a time to a consumer: an exporter,
 * the builder of a model, or your own. Nothing in between holds the trace.
 *
 * Events come roughly in the order of time, and a consumer may rely on these rules only:
 * 1. A span comes once, whole: at any point from its start on.
 * 2. The durations of one thread and lane nest or follow each other. They never overlap in part.
 *    Of two that start together, the outer comes first.
 * 3. A flow step comes before the duration that it is bound to. That is the next one to come, on
 *    its thread, that does not end before the step, nor start after it unless TML_BINDS_NEXT.
 * 4. A name may come at any point, and the last one holds. A thread need not have one. */
#ifndef TML_MODEL_STREAM_H
#define TML_MODEL_STREAM_H

#include "runtime/tables.h"
#include "toolkit/io/detect.h"

TML_BEGIN_PUBLIC

typedef enum tml_event_kind {
  TML_EVENT_DURATION, /* A span of work on one thread. */
  TML_EVENT_ASYNC,    /* A span that `id` names, and that may overlap any other. */
  TML_EVENT_INSTANT,
  TML_EVENT_COUNTER, /* Each argument that is a number is one series. */
  TML_EVENT_FLOW,    /* One step of an arrow. No two chains of steps have the same `id`. */
  TML_EVENT_SAMPLE,  /* `name` is what was measured, `category` its unit, arguments are labels. */
  TML_EVENT_SWITCH,  /* `cpu` starts to run the thread `tid`. */
  TML_EVENT_WAKING,  /* The thread `tid` becomes ready to run on `cpu`. */
  TML_EVENT_PROCESS_NAME, /* With TML_HAS_ID, `id` is its place in a viewer. */
  TML_EVENT_THREAD_NAME,  /* The same. */
  /* A span that goroutine `id`, of the group `category`, spent in the state `name`. It is there to
   * be added up: it has no thread, and neither models nor exporters want it. */
  TML_EVENT_STATE
} tml_event_kind;

/* Sets of kinds. */
#define TML_WANT(kind) (1U << (kind))
#define TML_WANT_TIMELINE (TML_WANT(TML_EVENT_STATE) - 1)

/* Among the kinds that a consumer wants, this allows frames with no pc. Far fewer stacks differ. */
#define TML_WANT_NO_ADDRESSES (1U << 31)

typedef enum tml_event_flag {
  TML_HAS_ID = 1,      /* For counters and names. Async events and flows always have one. */
  TML_GLOBAL_ID = 2,   /* An async id holds across processes. */
  TML_OPEN_START = 4,  /* The span began before the trace did, and was clipped. */
  TML_OPEN_END = 8,    /* The span had not ended when the trace did, and was clipped. */
  TML_BINDS_NEXT = 16, /* A flow step points at the next duration to start. */
  TML_UNBOUND = 32,    /* A flow step has no duration. */
  TML_ATTRIBUTED = 64, /* A merge found the goroutine that a sample interrupted. */
  TML_LAST_WORD = 128  /* A thread's name, after which nothing more comes on that thread. */
} tml_event_flag;

/* What an instant applies to. TML_SCOPE_ASYNC is a moment in the async span of the same `id`. */
typedef enum tml_scope {
  TML_SCOPE_THREAD,
  TML_SCOPE_PROCESS,
  TML_SCOPE_GLOBAL,
  TML_SCOPE_ASYNC
} tml_scope;

typedef enum tml_flow_phase { TML_FLOW_START, TML_FLOW_STEP, TML_FLOW_END } tml_flow_phase;

/* The numbers are Zircon's. A thread that is preempted stays TML_THREAD_RUNNING. */
typedef enum tml_thread_state {
  TML_THREAD_NEW,
  TML_THREAD_RUNNING,
  TML_THREAD_SUSPENDED,
  TML_THREAD_BLOCKED, /* The low byte of each state below. */
  TML_THREAD_DYING,
  TML_THREAD_DEAD,
  TML_THREAD_BLOCKED_EXCEPTION = 0x103,
  TML_THREAD_BLOCKED_SLEEPING = 0x203,
  TML_THREAD_BLOCKED_FUTEX = 0x303,
  TML_THREAD_BLOCKED_PORT = 0x403,
  TML_THREAD_BLOCKED_CHANNEL = 0x503,
  TML_THREAD_BLOCKED_WAIT_ONE = 0x603,
  TML_THREAD_BLOCKED_WAIT_MANY = 0x703,
  TML_THREAD_BLOCKED_INTERRUPT = 0x803,
  TML_THREAD_BLOCKED_PAGER = 0x903
} tml_thread_state;

#define TML_PRIORITY_IDLE INT32_MIN
#define TML_PRIORITY_UNKNOWN INT32_MAX
#define TML_NO_CPU UINT32_MAX

/* What a switch or a waking says besides its thread. A waking has only `priority`. */
typedef struct tml_scheduling {
  uint64_t outgoing_tid;
  int32_t priority, outgoing_priority;
  tml_thread_state outgoing_state;
} tml_scheduling;

/* Whether the CPU has nothing to run after this switch. */
static inline bool tml_is_idle(const tml_scheduling *scheduling) {
  return scheduling->priority == TML_PRIORITY_IDLE;
}

typedef enum tml_arg_type {
  TML_ARG_NULL,
  TML_ARG_BOOL, /* In `number`. */
  TML_ARG_INT,  /* In `integer`. */
  TML_ARG_UINT, /* In `number`, as are the next two. */
  TML_ARG_POINTER,
  TML_ARG_KOID,
  TML_ARG_DOUBLE, /* In `real`. */
  TML_ARG_STRING, /* In `text`, as are the next two. Any bytes. */
  TML_ARG_JSON,   /* A well-formed array or object, in UTF-8 and on one line. */
  TML_ARG_BLOB
} tml_arg_type;

typedef struct tml_arg {
  tml_bytes name;
  tml_arg_type type;
  union {
    int64_t integer;
    uint64_t number;
    double real;
    tml_bytes text;
  } as;
} tml_arg;

/* All that an event points at is borrowed, for the one call that takes it. */
typedef struct tml_event {
  tml_event_kind kind;
  unsigned flags;
  int64_t start;    /* In nanoseconds. */
  int64_t duration; /* 0 unless it is a span. Never negative, and start + duration fits. */
  uint64_t pid, tid;
  uint64_t id;
  tml_bytes category, name;
  const tml_arg *args;
  size_t arg_count;
  uint32_t stack, end_stack; /* Ids in the consumer's symbols, or 0. */
  uint32_t lane;             /* Durations: above 0 for one that does not nest in lane 0. */
  uint32_t cpu;              /* Samples, switches and wakings. A sample may have TML_NO_CPU. */
  tml_scope scope;           /* Instants. */
  tml_flow_phase phase;      /* Flows. */
  int64_t delay;             /* With TML_BINDS_NEXT: how much later its duration starts. */
  uint64_t weight;           /* Samples: how much of the unit this one stands for. */
  tml_scheduling scheduling;
} tml_event;

/* Stacks, and the strings of their frames. An id keeps its meaning to the end of the stream, so a
 * consumer can work on each stack once. In a frame of machine code, `file` is the binary. */
typedef struct tml_symbols {
  tml_strings strings;
  tml_stacks stacks;
} tml_symbols;

void tml_symbols_free(tml_symbols *symbols);

/* The extent of a trace, and how its times relate to other clocks. */
typedef struct tml_timeline {
  int64_t start, end; /* The times of the first event, and of the latest that was read. */
  bool knows_monotonic, knows_wall;
  int64_t to_monotonic, to_wall; /* Add to a time to get CLOCK_MONOTONIC, or time since 1970. */
} tml_timeline;

/* To write a consumer, make this the first member of your own struct. */
typedef struct tml_consumer tml_consumer;
struct tml_consumer {
  unsigned wants; /* It is given no other kinds, and importers skip the work of making them. */
  tml_symbols *symbols; /* The consumer's own. Importers add to it. */
  tml_status (*take)(tml_consumer *self, const tml_event *event, tml_error *error);
  /* Called once, after the last event of a whole or truncated trace. May be NULL. */
  tml_status (*finish)(tml_consumer *self, const tml_timeline *timeline, tml_error *error);
  void (*close)(tml_consumer *self); /* Frees it. May be NULL. */
};

static inline bool tml_wants(const tml_consumer *consumer, tml_event_kind kind) {
  return consumer->wants & TML_WANT(kind);
}

TML_MUST_USE static inline tml_status tml_emit(tml_consumer *consumer, const tml_event *event,
                                               tml_error *error) {
  return tml_wants(consumer, event->kind) ? consumer->take(consumer, event, error) : TML_OK;
}

/* An importer is pulled in steps, so that several can be interleaved. Once it is open, `timeline`
 * is complete but for `end`, which each step moves on. */
typedef struct tml_importer tml_importer;
struct tml_importer {
  tml_trace_kind kind;
  tml_timeline timeline;
  size_t input; /* For a merge: which of its inputs the last failure is about. */
  /* Reads on a little and emits what that completes, always to the same consumer. Returns TML_OK
   * until all is emitted, and then TML_END, or TML_TRUNCATED if the input was cut short. */
  tml_status (*step)(tml_importer *self, tml_consumer *consumer, tml_error *error);
  void (*close)(tml_importer *self);
  uint64_t straddlers; /* From tml_stream_run: the spans left out for crossing a bound. */
};

/* Bounds of a window that exclude nothing. */
#define TML_EARLIEST INT64_MIN
#define TML_LATEST INT64_MAX

/* Runs an importer to its end, and finishes the consumer, even if that end is TML_TRUNCATED.
 * Only names, and events that lie wholly within `start` and `end`, get through. Both bounds are
 * inclusive. A state is clipped to them instead. */
TML_MUST_USE tml_status tml_stream_run(tml_importer *importer, tml_consumer *consumer,
                                       int64_t start, int64_t end, tml_error *error);

/* Both take NULL. */
void tml_importer_close(tml_importer *importer);
void tml_consumer_close(tml_consumer *consumer);

TML_END_PUBLIC
#endif
