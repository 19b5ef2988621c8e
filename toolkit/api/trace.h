/* Internal: what tracemill.h keeps opaque. */
#ifndef TML_API_TRACE_H
#define TML_API_TRACE_H

#include "toolkit/inputs.h"
#include "tracemill.h"

struct tml_spec {
  const tml_descriptor *format;
  tml_module module; /* Where that may lie. */
};

/* A file or a folder as it was given, so that it can be opened for each job. */
typedef struct tml_trace_path {
  const char *path;
  const tml_descriptor *spec;
  bool has_offset;
  int64_t offset;
} tml_trace_path;

struct tml_trace {
  tml_trace_path *paths;
  size_t path_count, path_capacity;
  tml_trace_input *inputs; /* The first so many paths, open and not yet read. */
  size_t input_count, input_capacity;
  tml_supplied_table *tables;
  size_t table_count, table_capacity;
  tml_arena names; /* Of paths and tables. */
  tml_import_options options;
  int64_t from, until;
  tml_listener listener;
  int64_t *offsets; /* During a job. */
  char culprit[PATH_MAX];
};

/* Opens the inputs for one job, joined and in the order that a merge takes them. End the job
 * whatever the status is. That notes the culprit, closes them, and returns the status. */
TML_MUST_USE tml_status tml_trace_start_job(tml_trace *trace, tml_import_plan *plan,
                                            tml_error *error);
TML_MUST_USE tml_status tml_trace_end_job(tml_trace *trace, const tml_import_plan *plan,
                                          tml_status status);

#endif
