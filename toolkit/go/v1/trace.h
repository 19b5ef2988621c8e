/* Internal: a trace from Go 1.21 or earlier, in memory.
 * Its tick rate and its stacks come last in the file, so no event is known before all is read. */
#ifndef TML_GO_V1_TRACE_H
#define TML_GO_V1_TRACE_H

#include "generated/go1/go1.h"
#include "runtime/event.h"
#include "runtime/file.h"
#include "toolkit/base/keyed.h"

#define TML_GO_V1_MAX_PROCS 65536

/* A place is an offset in the file, and so an index in `bytes`. None is 0. */

typedef struct tml_go_v1_batch {
  size_t start, end;
  size_t next; /* The index of its proc's next batch, or 0. */
} tml_go_v1_batch;

typedef struct tml_go_v1_proc {
  uint64_t number; /* UINT64_MAX for the batches of threads without a proc. */
  size_t first_batch, last_batch;
} tml_go_v1_proc;

/* A record that was written some time after it happened. */
typedef struct tml_go_v1_late {
  uint64_t ticks, written;
  size_t place;
} tml_go_v1_late;

typedef struct tml_go_v1_late_list {
  tml_go_v1_late *items; /* In the order of time. */
  size_t count, capacity;
} tml_go_v1_late_list;

/* A zeroed trace is empty. */
typedef struct tml_go_v1_trace {
  tml_go1_params params;
  tml_sink bytes;
  uint64_t frequency;
  tml_error cut; /* Its status is TML_TRUNCATED if the file lacks some of its stacks. */

  tml_go_v1_batch *batches;
  size_t batch_count, batch_capacity;
  tml_keyed procs;
  tml_go_v1_late_list samples, exits;
  tml_map timers; /* The goroutines that run timers. */

  tml_keyed strings, stacks; /* By the file's ids. */
  tml_arena arena;
} tml_go_v1_trace;

static inline const tml_go_v1_proc *tml_go_v1_proc_at(const tml_go_v1_trace *trace, size_t index) {
  return tml_keyed_at(&trace->procs, index);
}

/* Reads the rest of `file`. Free the trace whatever the status is. */
TML_MUST_USE tml_status tml_go_v1_trace_load(tml_go_v1_trace *trace, tml_file *file,
                                             tml_error *error);
void tml_go_v1_trace_free(tml_go_v1_trace *trace);

/* Decodes the record at a place, and returns the place of the next one. */
size_t tml_go_v1_trace_record(const tml_go_v1_trace *trace, size_t place, tml_go1_record *record);

/* Id 0 is the empty entry. These give false, and the empty entry, for an id that is not defined. */
bool tml_go_v1_trace_string(const tml_go_v1_trace *trace, uint64_t id, tml_string *string);
bool tml_go_v1_trace_stack(const tml_go_v1_trace *trace, uint64_t id, tml_calls *stack);

/* When a syscall really ended. 0 if that is when its record was written, and for other records. */
static inline uint64_t tml_go_v1_exit_ticks(const tml_go1_record *record) {
  if (record->which == TML_GO1_GO_SYS_EXIT)
    return record->go_sys_exit.ts;
  return record->which == TML_GO1_GO_SYS_EXIT_LOCAL ? record->go_sys_exit_local.ts : 0;
}

/* Fails with TML_INVALID, naming the record at a place. */
TML_COLD tml_status tml_go_v1_refuse(const tml_go_v1_trace *trace, size_t place, tml_error *error,
                                     const char *format, ...) TML_PRINTF(4, 5);

#endif
