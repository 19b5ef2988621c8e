/* Internal: the inputs of one job, as the command line and tracemill.h both take them. */
#ifndef TML_INPUTS_H
#define TML_INPUTS_H

#include "toolkit/engine/read/trace.h"
#include "toolkit/registry.h"

/* Finds the format of an open file. Where there are several, `spec` is of those that it fits. */
TML_MUST_USE tml_status tml_trace_input_recognise(tml_trace_input *trace,
                                                  const tml_descriptor *spec, bool is_among_others,
                                                  uint32_t assumed_version, tml_error *error);

/* Makes it the input of a job. */
void tml_job_take_input(tml_job *job, const tml_trace_input *trace);

/* The one of `count` inputs that `more` can be streams of, or NULL. The engine must read both, by
 * one descriptor. */
tml_trace_input *tml_find_kin(tml_trace_input *inputs, size_t count, const tml_trace_input *more);

/* Adds the files of `more` to `trace`, and closes `more` whatever the status is. */
TML_MUST_USE tml_status tml_trace_input_join(tml_trace_input *trace, tml_trace_input *more,
                                             tml_error *error);

size_t tml_count_go_inputs(const tml_trace_input *inputs, size_t count);

/* Whether any of the inputs could use a supplied table of this name. */
bool tml_inputs_have_table(const tml_trace_input *inputs, size_t count, tml_bytes name);

/* Reads a table from a file. Free the table whatever the status is. */
TML_MUST_USE tml_status tml_supplied_table_load(tml_supplied_table *table, const char *path,
                                                tml_error *error);

/* Inputs on one timeline. */
typedef struct tml_import_plan {
  tml_job job; /* What the inputs have in common, with the window. It needs no input of its own. */
  tml_import_options options;
  const tml_trace_input *inputs;
  size_t count;
  const int64_t *offsets; /* As tml_merge_open takes them. */
  size_t offset_count;

  /* What the work leaves. */
  size_t culprit; /* The input that an error is about. */
  int64_t origin; /* The time that the window counts from. */
} tml_import_plan;

/* Streams the inputs into a consumer, and finishes it. After TML_TRUNCATED too, it has had all that
 * there is. */
TML_MUST_USE tml_status tml_import_inputs(tml_import_plan *plan, tml_consumer *consumer);

/* Gives the time from the timeline's start to that of each input. This uses the inputs up too. */
TML_MUST_USE tml_status tml_place_inputs(tml_import_plan *plan, int64_t *leads);

#endif
