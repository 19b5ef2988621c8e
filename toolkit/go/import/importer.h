/* Internal: what the parts of the Go importer share.
 *
 * Each part follows the events that concern it, and emits a span when it ends. The first failure
 * sticks in `status`, after which nothing more is emitted, so the parts return none. */
#ifndef TML_GO_IMPORT_IMPORTER_H
#define TML_GO_IMPORT_IMPORTER_H

#include "toolkit/base/keyed.h"
#include "toolkit/go/read/reader_parts.h"
#include "toolkit/model/formats.h"
#include "toolkit/model/statistics.h"
#include "toolkit/model/traits.h"

/* The processes that a viewer shows, from the top. */
typedef enum go_section {
  GO_SECTION_RUNTIME = 1,
  GO_SECTION_PROCS,
  GO_SECTION_THREADS,
  GO_SECTION_GOROUTINES,
  GO_SECTION_REGIONS,
  GO_SECTION_TASKS
} go_section;

/* The rows of the runtime's section. */
typedef enum go_runtime_row {
  GO_ROW_GC = 1,
  GO_ROW_PAUSES,
  GO_ROW_NETWORK,
  GO_ROW_SYSCALLS,
  GO_ROW_TIMERS
} go_runtime_row;

/* A row of a section, in one number that is never 0. */
typedef uint64_t go_place;
enum { GO_SECTION_BITS = 3 };

static inline go_place go_place_of(go_section section, uint64_t row) {
  return row << GO_SECTION_BITS | section;
}

/* Viewers treat thread 0 specially, so the rows of procs count from 1. */
static inline go_place go_place_of_proc(tml_id proc) {
  return go_place_of(GO_SECTION_PROCS, tml_id_number(proc) + 1);
}

/* Before Go 1.22, events that no proc caused are given to procs from a million on. */
static inline bool go_is_real_proc(tml_id proc) {
  return tml_id_number(proc) < 1000000;
}

/* A goroutine has two rows, so that viewers show its regions just below its runs. */
static inline go_place go_place_of_goroutine(uint64_t goroutine, bool for_regions) {
  return go_place_of(GO_SECTION_GOROUTINES, 2 * goroutine + for_regions);
}

typedef enum go_slice_kind {
  GO_SLICE_RUN,
  GO_SLICE_SYSCALL,
  GO_SLICE_ASSIST,
  GO_SLICE_SWEEP,
  GO_SLICE_MARK_PHASE,
  GO_SLICE_PAUSE
} go_slice_kind;

static inline go_slice_kind go_kind_of_range(tml_go_range_name name) {
  return name == TML_GO_RANGE_STOP_THE_WORLD ? GO_SLICE_PAUSE
         : name == TML_GO_RANGE_MARK_PHASE   ? GO_SLICE_MARK_PHASE
         : name == TML_GO_RANGE_SWEEP        ? GO_SLICE_SWEEP
                                             : GO_SLICE_ASSIST;
}

/* What the event that opens or closes a slice says of it. */
typedef struct go_edge {
  int64_t time;
  uint32_t stack;
  bool is_clipped; /* The true edge lies outside the trace. */
  bool is_blocked; /* A syscall ends, having lost its proc. */
  bool has_bytes;  /* A sweep ends, and says what it did. */
  uint64_t swept, reclaimed;
} go_edge;

typedef struct go_slice {
  go_slice_kind kind;
  uint32_t reason;    /* Of a pause: an id in `words`. */
  uint64_t goroutine; /* 0 for none. */
  int64_t start;
  uint32_t stack;
  bool is_clipped;
} go_slice;

typedef enum go_cause { GO_CAUSE_CREATE, GO_CAUSE_UNBLOCK, GO_CAUSE_SYSCALL_EXIT } go_cause;

/* What the counters tell apart. */
typedef enum go_class {
  GO_CLASS_OTHER,
  GO_CLASS_RUNNABLE,
  GO_CLASS_RUNNING,
  GO_CLASS_SYSCALL,
  GO_CLASS_GC_WAITING,
  GO_CLASS_COUNT
} go_class;

typedef struct go_delay {
  int64_t start, duration;
  uint32_t stack;
  bool is_open;
} go_delay;

/* Time that a goroutine has spent in a state, and that is yet to be sent. */
typedef struct go_total {
  uint32_t reason;
  int64_t time; /* 1 more than was spent, so that a state of no length is sent too; or 0. */
} go_total;

static inline void go_add_time(go_total *total, int64_t time) {
  total->time += time + !total->time;
}

/* One total for each of the three states with no reason, and the rest for waits. */
enum { GO_TOTAL_RUNNABLE, GO_TOTAL_RUNNING, GO_TOTAL_SYSCALL, GO_TOTAL_WAITING, GO_TOTALS = 7 };

typedef struct go_goroutine {
  uint64_t id;
  tml_go_goroutine_state state; /* 0 until its first transition. */
  go_class counted_as;
  int64_t since;
  uint32_t function;      /* The outermost: an id in the consumer's strings. */
  uint32_t stack;         /* Where it will go on from. */
  uint32_t reason, label; /* Ids in `words`. */
  go_place place;         /* Of its run, or 0. */
  tml_id thread;          /* While it executes. */
  uint64_t arrow;         /* The flow that its next run ends, or 0. */
  uint64_t task;          /* The last that it began. */
  struct go_held_states *held;
  go_slice syscall; /* For statistics: the whole of the one that it is in. */
  go_delay delay;
  uint32_t labels;        /* Of its delays: an id in `label_sets`, or 0 until that is looked up. */
  uint64_t labelled_task; /* The task that those name. */
  go_total totals[GO_TOTALS];
  go_cause cause;
  bool is_assisting, has_run, has_joined_focus, was_created_in_focus;
} go_goroutine;

typedef struct go_counters {
  uint64_t goroutines[GO_CLASS_COUNT];
  uint64_t procs, most_procs, heap, heap_goal;
  uint64_t tally;  /* If it adds up: how many were not emitted. */
  tml_event event; /* The last, which spares the next its clearing. The first names the row. */
  bool has_most_procs_changed;
} go_counters;

/* How far --goroutine or --task has come. */
typedef struct go_focus {
  bool is_set, has_goroutine, has_task; /* The last two: it has been met. */
  int64_t start, end;                   /* 0 and TML_LATEST until they are known. */
  int64_t task_end;                     /* Of the task itself, which its descendants may outlive. */
  tml_map tasks;                        /* The task and its descendants. */
  uint64_t open_tasks;
} go_focus;

/* By the generation's own id: the importer's, or 0. */
typedef struct go_id_cache {
  uint32_t *ids;
  size_t count, capacity;
} go_id_cache;

enum { GO_RECENT_NAME_BITS = 9 };

/* A name that was put together: that of a goroutine, or if it has a `head`, a phrase. */
typedef struct go_name {
  const char *head;
  uint64_t goroutine;
  uint32_t function, word;
  size_t size; /* 0 for none. */
  uint8_t text[96];
} go_name;

typedef struct go_importer {
  tml_own_importer base;
  tml_import_options options;
  tml_go_reader *reader;
  const tml_go_event *event; /* Read, and not yet done with. NULL when the reader has stopped. */
  tml_error stop;            /* Why it did. */
  int64_t now;               /* Never negative, and never decreasing. */

  tml_consumer *consumer;
  tml_status status;
  tml_error *error;
  bool draws;          /* The consumer wants a timeline, and not only samples or states. */
  bool measures;       /* It wants whole spans, and only counts the slices of the view. */
  bool adds_up;        /* It takes totals for those, and for states. */
  bool labels_samples; /* Regions, tasks and threads are followed for the samples' sake. */
  bool sums_delays;    /* It takes one sample for all the delays of a stack, region and task. */
  bool expects_samples, is_finished;

  go_id_cache stack_ids, word_ids, symbol_ids;
  tml_frame *frames;
  size_t frame_capacity;
  tml_strings words; /* The runtime's reasons and labels, which are few. */
  tml_sink text;     /* A name being put together. */

  tml_keyed goroutines, threads, tracks, nests, tasks, whole_spans;
  tml_map state_names;     /* From a state and its reason to an id in the consumer's strings. */
  tml_map sweep_of_proc;   /* The place of a proc's open sweep. */
  unsigned named_sections; /* As bits. */
  uint64_t arrow_count;
  uint64_t *free_rows; /* Of the regions' section. */
  size_t free_row_count, free_row_capacity;
  uint64_t region_row_count;
  tml_event state_event; /* Kept, as clearing it costs as much as filling it. */
  tml_strings label_sets;
  tml_keyed delay_totals;
  go_counters counters;
  go_focus focus;
  tml_go_lookahead ahead; /* Holds `event`. */
  go_name recent_names[1 << GO_RECENT_NAME_BITS];
} go_importer;

static inline go_goroutine *go_find_goroutine(const go_importer *self, tml_id id) {
  return tml_id_is_none(id) ? NULL : tml_keyed_find(&self->goroutines, tml_id_number(id));
}

static inline uint64_t go_number_or_0(tml_id id) {
  return tml_id_is_none(id) ? 0 : tml_id_number(id);
}

static inline bool go_is_executing(tml_go_goroutine_state state) {
  return state == TML_GO_GOROUTINE_RUNNING || state == TML_GO_GOROUTINE_SYSCALL;
}

static inline unsigned go_clip_flags(bool at_start, bool at_end) {
  return (at_start ? TML_OPEN_START : 0U) | (at_end ? TML_OPEN_END : 0U);
}

static inline tml_arg go_number_arg(const char *name, uint64_t number) {
  return (tml_arg){tml_text(name), TML_ARG_UINT, {.number = number}};
}

static inline tml_arg go_text_arg(const char *name, tml_bytes text) {
  return (tml_arg){tml_text(name), TML_ARG_STRING, {.text = text}};
}

/* symbols.c: ids for what must outlive a generation. Each gives 0 after a failure. */
static inline bool tml_go_import_check(go_importer *self, bool has_memory) {
  if (!has_memory && self->status == TML_OK)
    self->status = tml_fail_no_memory(self->error);
  return has_memory;
}

uint32_t tml_go_import_new_stack(go_importer *self, tml_calls stack);
uint32_t tml_go_import_symbol(go_importer *self, tml_bytes text);
uint32_t tml_go_import_word(go_importer *self, tml_string word);
void tml_go_spell_name(go_importer *self, const go_name *name); /* In `text`. */
/* "head (word)", or the head alone for word 0. Both last until the next call of either. */
tml_bytes tml_go_import_phrase(go_importer *self, const char *head, uint32_t word);
tml_bytes tml_go_import_name(go_importer *self, const go_goroutine *goroutine);

static inline uint32_t tml_go_import_sampled_stack(go_importer *self, tml_calls stack) {
  uint32_t known = stack.id < self->stack_ids.count ? self->stack_ids.ids[stack.id] : 0;
  return known || !stack.count ? known : tml_go_import_new_stack(self, stack);
}

/* Totals need no stacks but those of samples. */
static inline uint32_t tml_go_import_stack(go_importer *self, tml_calls stack) {
  return self->adds_up ? 0 : tml_go_import_sampled_stack(self, stack);
}

/* tracks.c: rows, their names, and the slices that are open on them. */
void tml_go_tracks_init(go_importer *self);

/* Names no row. */
static inline void tml_go_send(go_importer *self, go_place place, tml_event *event) {
  event->pid = place & ((1U << GO_SECTION_BITS) - 1);
  event->tid = place >> GO_SECTION_BITS;
  if (self->status == TML_OK)
    self->status = tml_emit(self->consumer, event, self->error);
}

void tml_go_emit(go_importer *self, go_place place, tml_event *event);
void tml_go_tally(go_importer *self, go_place place, tml_event_kind kind,
                  uint64_t count); /* If it adds up. */
enum { GO_MAX_SLICE_ARGS = 3 };
tml_event tml_go_event_of_slice(go_importer *self, const go_slice *slice, const go_edge *end,
                                const go_goroutine *owner, tml_arg *args);
void tml_go_slice_open(go_importer *self, go_place place, go_slice slice);
void tml_go_slice_close(go_importer *self, go_place place, go_slice_kind kind, const go_edge *end);
const go_slice *tml_go_slice_find(const go_importer *self, go_place place, go_slice_kind kind);
void tml_go_tracks_clip(go_importer *self);
void tml_go_tracks_retire(go_importer *self, const go_goroutine *goroutine);
void tml_go_tracks_free(go_importer *self);

/* runs.c: what procs and goroutines do. The goroutine still has its old state. */
go_place tml_go_place_of_event(const go_importer *self);
go_slice tml_go_slice_here(go_importer *self, go_slice_kind kind, uint64_t goroutine,
                           bool is_restated);
go_slice tml_go_start_of_range(go_importer *self, uint64_t goroutine);
go_edge tml_go_end_of_range(go_importer *self);
void tml_go_draw_goroutine(go_importer *self, go_goroutine *goroutine);
void tml_go_draw_proc(go_importer *self);
void tml_go_draw_range(go_importer *self);

/* whole_spans.c: syscalls and the collector's work, for statistics. */
void tml_go_whole_spans_init(go_importer *self);
void tml_go_measure_syscall(go_importer *self, go_goroutine *goroutine);
void tml_go_measure_range(go_importer *self);
void tml_go_whole_spans_clip(go_importer *self);

/* states.c: a goroutine's states wait until its function is known, or they are released. */
void tml_go_end_state(go_importer *self, go_goroutine *goroutine, bool is_last);
void tml_go_release_states(go_importer *self, go_goroutine *goroutine);
void tml_go_send_totals(go_importer *self, go_goroutine *goroutine);

/* counters.c */
void tml_go_count_goroutine(go_importer *self, go_goroutine *goroutine);
void tml_go_count_proc(go_importer *self);
void tml_go_count_metric(go_importer *self);

/* annotations.c: tasks, regions and logs. */
void tml_go_annotations_init(go_importer *self);
void tml_go_annotate(go_importer *self);
void tml_go_regions_end(go_importer *self, const go_goroutine *goroutine, bool is_clipped);
uint64_t tml_go_task_of(const go_importer *self, const go_goroutine *goroutine);
size_t tml_go_labels_of(const go_importer *self, const go_goroutine *goroutine, tml_arg *labels);
void tml_go_tasks_finish(go_importer *self);
void tml_go_annotations_free(go_importer *self);

/* delays.c */
void tml_go_delays_init(go_importer *self);
void tml_go_follow_delay(go_importer *self, go_goroutine *goroutine);
void tml_go_settle_delay(go_importer *self, go_goroutine *goroutine);
void tml_go_send_delay_totals(go_importer *self);

/* samples.c: CPU samples, and who runs on each thread. */
void tml_go_samples_init(go_importer *self);
void tml_go_take_sample(go_importer *self);
void tml_go_follow_thread(go_importer *self, go_goroutine *goroutine);
void tml_go_look_up_thread(const go_importer *self, uint64_t thread, int64_t time,
                           tml_attribution *attribution);

/* focus.c: what --goroutine and --task leave. */
void tml_go_focus_on_transition(go_importer *self, go_goroutine *goroutine);
void tml_go_focus_on_annotation(go_importer *self, go_goroutine *goroutine);
bool tml_go_focus_holds(const go_importer *self, const go_goroutine *goroutine, int64_t start);
bool tml_go_shows_task(const go_importer *self, uint64_t task, uint64_t goroutine);
unsigned tml_go_task_flags(const go_importer *self, const go_goroutine *goroutine);
void tml_go_focus_finish(go_importer *self);

/* Whether to show what began at `start`: of a goroutine, or with NULL, of the whole program. */
static inline bool go_shows(const go_importer *self, const go_goroutine *goroutine, int64_t start) {
  return !self->focus.is_set || tml_go_focus_holds(self, goroutine, start);
}

#endif
