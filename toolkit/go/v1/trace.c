/* Loads a trace: finds each proc's batches and the late records, and builds the tables. */
#include "toolkit/go/v1/trace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

typedef struct v1_loader {
  tml_go_v1_trace *trace;
  tml_error *error;
  size_t place;   /* Of the record in hand. */
  uint64_t ticks; /* Of the last timed record. */
  size_t *stack_places;
  size_t stack_count, stack_capacity;
  tml_map calls; /* From a PC to the first tml_call that had it. */
} v1_loader;

typedef struct v1_string {
  uint64_t id;
  tml_string string;
} v1_string;

typedef struct v1_stack {
  uint64_t id;
  tml_calls calls;
} v1_stack;

size_t tml_go_v1_trace_record(const tml_go_v1_trace *trace, size_t place, tml_go1_record *record) {
  tml_reader in = tml_reader_of(tml_bytes_of(trace->bytes.data + place, trace->bytes.size - place));
  /* Each record was decoded once as it was loaded, so this cannot fail. */
  if (tml_go1_record_decode(&in, &trace->params, record) != TML_OK)
    return trace->bytes.size;
  return (size_t)(in.at - trace->bytes.data);
}

tml_status tml_go_v1_refuse(const tml_go_v1_trace *trace, size_t place, tml_error *error,
                            const char *format, ...) {
  tml_fail(error, TML_INVALID, place, "refused");
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  tml_go1_record record;
  tml_go_v1_trace_record(trace, place, &record);
  error->record = tml_layout_of(&tml_go1_record_type, &record)->name;
  return TML_INVALID;
}

bool tml_go_v1_trace_string(const tml_go_v1_trace *trace, uint64_t id, tml_string *string) {
  const v1_string *entry = tml_keyed_find(&trace->strings, id);
  *string = entry ? entry->string : tml_string_of(TML_TEXT(""));
  return entry || !id;
}

bool tml_go_v1_trace_stack(const tml_go_v1_trace *trace, uint64_t id, tml_calls *stack) {
  const v1_stack *entry = id ? tml_keyed_find(&trace->stacks, id) : NULL;
  *stack = entry ? entry->calls : (tml_calls){0};
  return entry || !id;
}

static tml_status v1_add_proc(v1_loader *loader, uint64_t number) {
  tml_go_v1_trace *trace = loader->trace;
  if (number > INT32_MAX && number != UINT64_MAX)
    return tml_go_v1_refuse(trace, loader->place, loader->error,
                            "%" PRIu64 " is too large for a proc's id", number);
  if (trace->procs.count == TML_GO_V1_MAX_PROCS)
    return tml_go_v1_refuse(trace, loader->place, loader->error,
                            "the trace has more than the limit of %d procs", TML_GO_V1_MAX_PROCS);
  tml_go_v1_proc *proc = tml_keyed_obtain(&trace->procs, number);
  if (!proc)
    return tml_fail_no_memory(loader->error);
  proc->first_batch = proc->last_batch = trace->batch_count;
  return TML_OK;
}

static tml_status v1_add_batch(v1_loader *loader, const tml_go1_batch *batch) {
  tml_go_v1_trace *trace = loader->trace;
  if (!TML_RESERVE(trace->batches, trace->batch_capacity, trace->batch_count + 1))
    return tml_fail_no_memory(loader->error);
  tml_go_v1_proc *proc = tml_keyed_find(&trace->procs, batch->p);
  if (proc) {
    trace->batches[proc->last_batch].next = trace->batch_count;
    proc->last_batch = trace->batch_count;
  }
  tml_status status = proc ? TML_OK : v1_add_proc(loader, batch->p);
  trace->batches[trace->batch_count++] = (tml_go_v1_batch){.start = loader->place};
  loader->ticks = batch->ticks;
  return status;
}

static tml_status v1_add_string(v1_loader *loader, const tml_go1_string *entry) {
  tml_go_v1_trace *trace = loader->trace;
  if (!entry->id || tml_keyed_find(&trace->strings, entry->id))
    return tml_go_v1_refuse(trace, loader->place, loader->error,
                            "string %" PRIu64 " is already defined", entry->id);
  v1_string *added = tml_keyed_obtain(&trace->strings, entry->id);
  tml_string string = {entry->data, (uint32_t)trace->strings.count};
  if (!added || !string.id || !tml_arena_copy(&trace->arena, &string.text))
    return tml_fail_no_memory(loader->error);
  added->string = string;
  return TML_OK;
}

static tml_status v1_add_late(v1_loader *loader, tml_go_v1_late_list *list, uint64_t ticks) {
  if (!TML_RESERVE(list->items, list->capacity, list->count + 1))
    return tml_fail_no_memory(loader->error);
  list->items[list->count++] = (tml_go_v1_late){ticks, loader->ticks, loader->place};
  return TML_OK;
}

/* A stack may stand before the strings that it names, so it is only read at the end. */
static tml_status v1_note_stack(v1_loader *loader) {
  if (!TML_RESERVE(loader->stack_places, loader->stack_capacity, loader->stack_count + 1))
    return tml_fail_no_memory(loader->error);
  loader->stack_places[loader->stack_count++] = loader->place;
  return TML_OK;
}

static tml_status v1_index(v1_loader *loader, const tml_go1_record *record) {
  tml_go_v1_trace *trace = loader->trace;
  if (!trace->batch_count && record->which != TML_GO1_BATCH && record->which != TML_GO1_STRING)
    return tml_go_v1_refuse(trace, loader->place, loader->error, "it is outside any batch");
  loader->ticks += record->dt;
  switch (record->which) {
  case TML_GO1_BATCH:
    return v1_add_batch(loader, &record->batch);
  case TML_GO1_STRING:
    return v1_add_string(loader, &record->string);
  case TML_GO1_STACK:
    return v1_note_stack(loader);
  case TML_GO1_CPU_SAMPLE:
    return v1_add_late(loader, &trace->samples, record->cpu_sample.ts);
  case TML_GO1_TIMER_GOROUTINE:
    if (tml_map_put(&trace->timers, record->timer_goroutine.g, true) != TML_OK)
      return tml_fail_no_memory(loader->error);
    return TML_OK;
  case TML_GO1_FREQUENCY:
    trace->frequency = record->frequency.freq;
    if (trace->frequency == 0 || trace->frequency > INT64_MAX)
      return tml_go_v1_refuse(trace, loader->place, loader->error,
                              "%" PRId64 " ticks a second is no rate: the CPUs' clocks disagreed",
                              (int64_t)trace->frequency);
    return TML_OK;
  default:
    if (tml_go_v1_exit_ticks(record))
      return v1_add_late(loader, &trace->exits, tml_go_v1_exit_ticks(record));
    return TML_OK;
  }
}

/* Returns TML_END, or the failure that ended the file. */
static tml_status v1_read_records(v1_loader *loader, tml_file *file) {
  tml_go_v1_trace *trace = loader->trace;
  while (trace->bytes.size < tml_source_offset(file->source) && !trace->bytes.failure)
    tml_put_char(&trace->bytes, 0); /* In the header's stead, so that places are offsets. */
  tml_go1_record record;
  tml_status status;
  while ((status = tml_file_next(file, &record, loader->error)) == TML_OK) {
    loader->place = trace->bytes.size;
    tml_put(&trace->bytes, file->wire);
    if (trace->bytes.failure)
      return tml_fail_no_memory(loader->error);
    status = v1_index(loader, &record);
    if (status != TML_OK)
      break;
    if (trace->batch_count)
      trace->batches[trace->batch_count - 1].end = trace->bytes.size;
  }
  return status;
}

/* As in Go's reader, the first frame with a PC says what that PC means. */
static tml_status v1_resolve_call(v1_loader *loader, const tml_go1_frame *frame, tml_call *call) {
  const tml_go_v1_trace *trace = loader->trace;
  uint64_t first = tml_map_get(&loader->calls, frame->pc);
  if (first) {
    *call = *(const tml_call *)(uintptr_t)first; /* NOLINT(performance-no-int-to-ptr): a map. */
    return TML_OK;
  }
  *call = (tml_call){.pc = frame->pc, .line = frame->line};
  bool has_function = tml_go_v1_trace_string(trace, frame->func, &call->function);
  if (!has_function || !tml_go_v1_trace_string(trace, frame->file, &call->file))
    return tml_go_v1_refuse(trace, loader->place, loader->error,
                            "string %" PRIu64 " is not defined",
                            has_function ? frame->file : frame->func);
  if (tml_map_put(&loader->calls, frame->pc, (uintptr_t)call) != TML_OK)
    return tml_fail_no_memory(loader->error);
  return TML_OK;
}

static tml_status v1_resolve_stack(v1_loader *loader) {
  tml_go_v1_trace *trace = loader->trace;
  tml_go1_record record;
  tml_go_v1_trace_record(trace, loader->place, &record);
  tml_go1_frame_list frames = record.stack.frames;
  v1_stack *entry = tml_keyed_obtain(&trace->stacks, record.stack.id);
  tml_call *calls = tml_arena_alloc(&trace->arena, frames.count + 1, sizeof *calls);
  if (!entry || !calls)
    return tml_fail_no_memory(loader->error);
  size_t number = (size_t)(entry - (v1_stack *)tml_keyed_at(&trace->stacks, 0)) + 1;
  entry->calls = (tml_calls){calls, (uint32_t)frames.count, frames.count ? (uint32_t)number : 0};
  tml_status status = TML_OK;
  for (tml_go1_frame frame;
       status == TML_OK && tml_go1_frame_next(&frames, &trace->params, &frame);)
    status = v1_resolve_call(loader, &frame, calls++);
  return status;
}

/* Among equal times, the order of writing is one in which no record waits for a later one. */
static int v1_compare_late(const void *left, const void *right) {
  const tml_go_v1_late *a = left, *b = right;
  if (a->ticks != b->ticks)
    return a->ticks < b->ticks ? -1 : 1;
  if (a->written != b->written)
    return a->written < b->written ? -1 : 1;
  return (a->place > b->place) - (a->place < b->place);
}

static void v1_sort_late(tml_go_v1_late_list *list) {
  if (list->count)
    qsort(list->items, list->count, sizeof *list->items, v1_compare_late);
}

static tml_status v1_load(v1_loader *loader, tml_file *file) {
  tml_go_v1_trace *trace = loader->trace;
  tml_status status = v1_read_records(loader, file);
  if (status != TML_END && status != TML_TRUNCATED)
    return status;
  if (!trace->frequency)
    return tml_fail(loader->error, TML_TRUNCATED, tml_source_offset(file->source),
                    "the trace is truncated, and nothing can be saved: before Go 1.22 the tick "
                    "rate and all stacks are only written when tracing stops, and without the "
                    "rate no record has a time");
  if (status == TML_TRUNCATED)
    trace->cut = *loader->error;
  v1_sort_late(&trace->samples);
  v1_sort_late(&trace->exits);
  status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < loader->stack_count; i++) {
    loader->place = loader->stack_places[i];
    status = v1_resolve_stack(loader);
  }
  return status;
}

tml_status tml_go_v1_trace_load(tml_go_v1_trace *trace, tml_file *file, tml_error *error) {
  trace->procs = TML_KEYED(tml_go_v1_proc);
  trace->strings = TML_KEYED(v1_string);
  trace->stacks = TML_KEYED(v1_stack);
  memcpy(&trace->params, &file->params, sizeof trace->params);
  v1_loader loader = {.trace = trace, .error = error};
  tml_status status = v1_load(&loader, file);
  tml_map_free(&loader.calls);
  free(loader.stack_places);
  return status;
}

void tml_go_v1_trace_free(tml_go_v1_trace *trace) {
  tml_sink_free(&trace->bytes);
  free(trace->batches);
  tml_keyed_free(&trace->procs);
  free(trace->samples.items);
  free(trace->exits.items);
  tml_map_free(&trace->timers);
  tml_keyed_free(&trace->strings);
  tml_keyed_free(&trace->stacks);
  tml_arena_free(&trace->arena);
}
