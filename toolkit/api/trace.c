/* A tml_trace is a list of paths. A job uses their inputs up, and the next one opens them again. */
#include "toolkit/api/trace.h"

#include <stdlib.h>
#include <sys/stat.h>

static tml_status blame(tml_trace *trace, const char *path, tml_status status) {
  if (status != TML_OK)
    snprintf(trace->culprit, sizeof trace->culprit, "%s", path);
  return status;
}

static tml_status open_next_input(tml_trace *trace, tml_error *error) {
  const tml_trace_path *given = &trace->paths[trace->input_count];
  if (!TML_RESERVE(trace->inputs, trace->input_capacity, trace->input_count + 1))
    return blame(trace, given->path, tml_fail_no_memory(error));
  tml_trace_input *input = &trace->inputs[trace->input_count];
  tml_status status =
      tml_trace_input_open(input, given->path, given->spec, &trace->listener, error);
  if (status == TML_OK && input->input)
    status =
        tml_trace_input_recognise(input, given->spec, false, trace->options.assumed_version, error);
  if (blame(trace, input->name, status) == TML_OK)
    trace->input_count++;
  else
    tml_trace_input_close(input);
  return status;
}

static bool is_pipe(const char *path) {
  struct stat facts;
  return strcmp(path, "-") == 0 ||
         (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode));
}

static tml_status reopen_inputs(tml_trace *trace, tml_error *error) {
  tml_status status = TML_OK;
  while (status == TML_OK && trace->input_count < trace->path_count) {
    const char *path = trace->paths[trace->input_count].path;
    status = is_pipe(path)
                 ? blame(trace, path,
                         tml_fail(error, TML_IO, 0, "this is a pipe, and an earlier job read it"))
                 : open_next_input(trace, error);
  }
  return status;
}

static tml_status add_path(tml_trace *trace, tml_trace_path given, tml_error *error) {
  if (reopen_inputs(trace, error) != TML_OK)
    return error->status;
  tml_bytes copy = tml_text(given.path);
  if (!TML_RESERVE(trace->paths, trace->path_capacity, trace->path_count + 1) ||
      !tml_arena_copy(&trace->names, &copy))
    return blame(trace, given.path, tml_fail_no_memory(error));
  given.path = (const char *)copy.data;
  trace->paths[trace->path_count] = given;
  tml_status status = open_next_input(trace, error);
  trace->path_count += status == TML_OK;
  return status;
}

tml_status tml_trace_add(tml_trace *trace, const char *path, const tml_spec *spec,
                         tml_error *error) {
  return add_path(trace, (tml_trace_path){path, spec ? spec->format : NULL, false, 0}, error);
}

tml_status tml_trace_add_at(tml_trace *trace, const char *path, const tml_spec *spec,
                            int64_t offset, tml_error *error) {
  return add_path(trace, (tml_trace_path){path, spec ? spec->format : NULL, true, offset}, error);
}

tml_status tml_trace_open(tml_trace **trace, const char *path, const tml_spec *spec,
                          const tml_import_options *options, tml_error *error) {
  tml_trace *made = *trace = calloc(1, sizeof *made);
  if (!made)
    return tml_fail_no_memory(error);
  if (options)
    made->options = *options;
  tml_trace_set_window(made, TML_EARLIEST, TML_LATEST);
  return tml_trace_add(made, path, spec, error);
}

static tml_status add_table(tml_trace *trace, const char *name, const char *path,
                            tml_error *error) {
  tml_supplied_table table = {.name = tml_text(name)};
  if (!tml_inputs_have_table(trace->inputs, trace->input_count, table.name))
    return tml_fail(error, TML_INVALID, 0, "the trace has no table \"%s\" to fill", name);
  for (size_t i = 0; i < trace->table_count; i++)
    if (tml_bytes_equal(trace->tables[i].name, table.name))
      return tml_fail(error, TML_INVALID, 0, "the table \"%s\" is supplied already", name);
  if (!TML_RESERVE(trace->tables, trace->table_capacity, trace->table_count + 1) ||
      !tml_arena_copy(&trace->names, &table.name))
    return tml_fail_no_memory(error);
  tml_status status = tml_supplied_table_load(&table, path, error);
  if (status == TML_OK)
    trace->tables[trace->table_count++] = table;
  else
    tml_supplied_table_free(&table);
  return status;
}

tml_status tml_trace_add_table(tml_trace *trace, const char *name, const char *path,
                               tml_error *error) {
  tml_status status = reopen_inputs(trace, error);
  return status == TML_OK ? blame(trace, path, add_table(trace, name, path, error)) : status;
}

void tml_trace_set_window(tml_trace *trace, int64_t from, int64_t until) {
  trace->from = from;
  trace->until = until;
}

void tml_trace_listen(tml_trace *trace, tml_note_hook *note, void *context) {
  trace->listener = (tml_listener){.note = note, .context = context};
}

const char *tml_trace_culprit(const tml_trace *trace) {
  return trace ? trace->culprit : "tracemill";
}

static void close_inputs(tml_trace *trace) {
  while (trace->input_count)
    tml_trace_input_close(&trace->inputs[--trace->input_count]);
}

/* A merge takes the inputs that have offsets right after the first. */
static void put_shifted_first(tml_trace *trace, tml_import_plan *plan) {
  for (size_t i = 1; i < trace->path_count; i++) {
    if (!trace->paths[i].has_offset)
      continue;
    size_t place = plan->offset_count + 1;
    tml_trace_input shifted = trace->inputs[i];
    memmove(&trace->inputs[place + 1], &trace->inputs[place], (i - place) * sizeof shifted);
    trace->inputs[place] = shifted;
    trace->offsets[plan->offset_count++] = trace->paths[i].offset;
  }
}

/* Those with an offset stay apart, since all the streams of a trace have one clock. */
static tml_status join_kin(tml_trace *trace, tml_import_plan *plan, tml_error *error) {
  tml_trace_input *inputs = trace->inputs, *unshifted = inputs + 1 + plan->offset_count;
  plan->count = 1 + plan->offset_count;
  for (size_t i = plan->count; i < trace->input_count; i++) {
    tml_trace_input next = inputs[i];
    inputs[i] = (tml_trace_input){0};
    tml_trace_input *kin = tml_find_kin(inputs, 1, &next);
    if (!kin)
      kin = tml_find_kin(unshifted, (size_t)(inputs + plan->count - unshifted), &next);
    if (!kin)
      inputs[plan->count++] = next;
    else if (tml_trace_input_join(kin, &next, error) != TML_OK)
      return error->status;
  }
  return TML_OK;
}

tml_status tml_trace_start_job(tml_trace *trace, tml_import_plan *plan, tml_error *error) {
  const tml_import_options *options = &trace->options;
  *plan = (tml_import_plan){{.losses = options->losses,
                             .error = error,
                             .listener = trace->listener,
                             .assumed_version = options->assumed_version,
                             .from = trace->from,
                             .until = trace->until,
                             .symfs = options->symfs,
                             .kallsyms = options->kallsyms,
                             .tables = trace->tables,
                             .table_count = trace->table_count},
                            .options = *options};
  if (!trace->path_count)
    return tml_fail(error, TML_INVALID, 0, "the trace could not be opened");
  if (reopen_inputs(trace, error) != TML_OK)
    return error->status;
  plan->inputs = trace->inputs;
  plan->offsets = trace->offsets = calloc(trace->path_count, sizeof *trace->offsets);
  if (!trace->offsets)
    return tml_fail_no_memory(error);
  put_shifted_first(trace, plan);
  tml_status status = join_kin(trace, plan, error);
  tml_job_take_input(&plan->job, plan->inputs);
  return status;
}

tml_status tml_trace_end_job(tml_trace *trace, const tml_import_plan *plan, tml_status status) {
  if (plan->inputs)
    blame(trace, plan->job.culprit ? plan->job.culprit : plan->inputs[plan->culprit].name, status);
  close_inputs(trace);
  free(trace->offsets);
  trace->offsets = NULL;
  return status;
}

void tml_trace_close(tml_trace *trace) {
  if (!trace)
    return;
  close_inputs(trace);
  for (size_t i = 0; i < trace->table_count; i++)
    tml_supplied_table_free(&trace->tables[i]);
  free(trace->paths);
  free(trace->inputs);
  free(trace->tables);
  tml_arena_free(&trace->names);
  free(trace);
}
