/* The importer of any spec. Ordering events and pairing them is the collector's work. */
#include "toolkit/engine/read/rows.h"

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

tml_status tml_engine_import(tml_engine_trace *trace, tml_trace_kind kind, bool keep_open,
                             tml_importer **importer, tml_error *error) {
  tml_collector collector = tml_collector_of(trace->losses, keep_open);
  tml_interpreter interpreter = {.collector = &collector};
  tml_status status = tml_require_clock(trace, error);
  if (status == TML_OK)
    status = tml_walk_files(trace, TML_ONLY_PASS, import_file, &interpreter, error);
  tml_interpreter_free(&interpreter);
  status = tml_collector_finish(&collector, kind, status, importer, error);
  tml_collector_free(&collector);
  return status;
}
