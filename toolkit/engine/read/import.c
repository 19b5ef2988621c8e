/* The importer of any spec. Ordering events and pairing them is the collector's work. */
#include "toolkit/engine/read/rows.h"
#include "toolkit/io/made_input.h"

static tml_status import_file(tml_walk *walk, void *context) {
  tml_interpreter *interpreter = context;
  tml_event process = {.kind = TML_EVENT_PROCESS_NAME,
                       .pid = TML_ONLY_PROCESS,
                       .name = tml_text(walk->file.format->name)};
  if (!walk->traits.has_processes &&
      tml_collector_add(interpreter->collector, &process, TML_NOTE_DEFAULT_NAME, walk->error) !=
          TML_OK)
    return walk->error->status;
  return tml_interpret_file(walk, interpreter);
}

static tml_status collect(tml_engine_trace *trace, tml_pass pass, tml_collector *collector,
                          tml_error *error) {
  tml_interpreter interpreter = {.collector = collector};
  collector->wants = trace->wants;
  tml_status status = tml_walk_files(trace, pass, import_file, &interpreter, error);
  tml_interpreter_free(&interpreter);
  return status;
}

static bool can_read_again(const tml_engine_trace *trace) {
  for (size_t i = 0; i < trace->file_count; i++)
    if (!tml_input_can_seek(trace->files[i].input))
      return false;
  return true;
}

/* A thread's records are nearly always in the order of time, which makes pairing them quick. Where
 * that turns out not to hold, the trace is read again. */
static tml_status collect_in_order(tml_engine_trace *trace, tml_collector *collector,
                                   tml_error *error) {
  tml_collector fresh = *collector;
  tml_losses losses = trace->losses ? *trace->losses : (tml_losses){0};
  collector->pairs_on_arrival = true;
  tml_status status = collect(trace, TML_ONLY_PASS, collector, error);
  if (collector->pairs_on_arrival)
    return status;
  tml_collector_free(collector);
  *collector = fresh;
  if (trace->losses)
    *trace->losses = losses;
  return collect(trace, TML_LAST_PASS, collector, error);
}

tml_status tml_engine_import(tml_engine_trace *trace, tml_trace_kind kind, bool keep_open,
                             tml_importer **importer, tml_error *error) {
  tml_collector collector = tml_collector_of(trace->losses, keep_open);
  tml_status status = tml_require_clock(trace, error);
  if (status == TML_OK)
    status = can_read_again(trace) ? collect_in_order(trace, &collector, error)
                                   : collect(trace, TML_ONLY_PASS, &collector, error);
  status = tml_collector_finish(&collector, kind, status, importer, error);
  tml_collector_free(&collector);
  return status;
}
