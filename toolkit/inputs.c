/* Recognises, joins and imports inputs. */
#include "toolkit/inputs.h"

#include "toolkit/engine/jobs.h"
#include "toolkit/go/descriptor.h"
#include "toolkit/merge/merge.h"
#include "toolkit/model/statistics.h"
#include "toolkit/model/times.h"

#include <stdlib.h>

tml_status tml_trace_input_recognise(tml_trace_input *trace, const tml_descriptor *spec,
                                     bool is_among_others, uint32_t assumed_version,
                                     tml_error *error) {
  tml_source *source = tml_input_source(trace->input);
  if (!spec)
    return tml_recognise(source, assumed_version, &trace->format, error);
  trace->format = is_among_others ? tml_recognise_beside(spec, source, assumed_version) : spec;
  return TML_OK;
}

void tml_job_take_input(tml_job *job, const tml_trace_input *trace) {
  job->format = trace->format;
  job->name = trace->name;
  job->input = trace->input;
  job->source = trace->input ? tml_input_source(trace->input) : NULL;
  job->streams = trace->input ? NULL : &trace->streams;
}

tml_trace_input *tml_find_kin(tml_trace_input *inputs, size_t count, const tml_trace_input *more) {
  if (more->format->kind != TML_TRACE_SPEC || !tml_has_meaning(more->format))
    return NULL;
  for (size_t i = 0; i < count; i++)
    if (inputs[i].format == more->format)
      return &inputs[i];
  return NULL;
}

static tml_status adopt_file(tml_streams *streams, tml_trace_input *owner, tml_error *error) {
  tml_stream_file file = {owner->name, owner->name, owner->input, owner->format->meaning};
  tml_status status = file.input ? tml_streams_adopt(streams, &file, error) : TML_OK;
  owner->input = file.input;
  return status;
}

tml_status tml_trace_input_join(tml_trace_input *trace, tml_trace_input *more, tml_error *error) {
  tml_streams *streams = &trace->streams;
  streams->folder = streams->folder ? streams->folder : more->streams.folder;
  tml_status status = adopt_file(streams, trace, error);
  if (status == TML_OK)
    status = adopt_file(streams, more, error);
  for (size_t i = 0; status == TML_OK && i < more->streams.count; i++)
    status = tml_streams_adopt(streams, &more->streams.files[i], error);
  tml_trace_input_close(more);
  return status;
}

size_t tml_count_go_inputs(const tml_trace_input *inputs, size_t count) {
  size_t found = 0;
  for (size_t i = 0; i < count; i++)
    found += tml_is_go(inputs[i].format);
  return found;
}

bool tml_inputs_have_table(const tml_trace_input *inputs, size_t count, tml_bytes name) {
  for (const tml_trace_input *input = inputs; input < inputs + count; input++) {
    const tml_descriptor *format = input->format;
    if (format->kind == TML_TRACE_SPEC && format->meaning && tml_find_table(format->meaning, name))
      return true;
    for (size_t i = 0; i < input->streams.count; i++)
      if (tml_find_table(input->streams.files[i].meaning, name))
        return true;
  }
  return false;
}

tml_status tml_supplied_table_load(tml_supplied_table *table, const char *path, tml_error *error) {
  tml_input *input;
  tml_status status = tml_input_open(path, &input, error);
  if (status == TML_OK)
    status = tml_supplied_table_read(table, tml_input_source(input), error);
  tml_input_close(input);
  return status == TML_TRUNCATED ? (error->status = TML_INVALID) : status;
}

/* The importer of each input, and the one that gives the events of them all. */
typedef struct importers {
  tml_importer **each, *merged, *whole;
} importers;

static tml_status open_importers(importers *self, tml_import_plan *plan) {
  tml_error *error = plan->job.error;
  *self = (importers){.each = calloc(plan->count, sizeof(tml_importer *))};
  if (!self->each) {
    tml_fail_no_memory(error);
    return TML_NO_MEMORY;
  }
  for (size_t i = 0; i < plan->count; i++) {
    tml_job job = plan->job;
    tml_job_take_input(&job, &plan->inputs[plan->culprit = i]);
    tml_status status = tml_job_import(&job, &plan->options, &self->each[i]);
    /* A file that is cut short of its first event has no clock to be merged by. */
    if (status == TML_TRUNCATED && plan->count > 1)
      return error->status = TML_INVALID;
    if (status != TML_OK)
      return status;
  }
  tml_status status = TML_OK;
  if (plan->count > 1)
    status = tml_merge_open(self->each, plan->count, plan->offsets, plan->offset_count,
                            plan->options.losses, &self->merged, error);
  self->whole = plan->count > 1 ? self->merged : self->each[0];
  return status;
}

static void close_importers(importers *self, tml_import_plan *plan) {
  if (self->whole)
    plan->culprit = self->whole->input;
  tml_importer_close(self->merged);
  for (size_t i = 0; self->each && i < plan->count; i++)
    tml_importer_close(self->each[i]);
  free((void *)self->each);
}

static tml_status run_window(tml_import_plan *plan, tml_importer *importer,
                             tml_consumer *consumer) {
  const tml_timeline *timeline = &importer->timeline;
  plan->origin = timeline->start;
  int64_t start = tml_bound_at(timeline->start, plan->job.from);
  int64_t end = tml_bound_at(timeline->start, plan->job.until);
  tml_status status = tml_stream_run(importer, consumer, start, end, plan->job.error);
  tml_losses_add(plan->options.losses, "spans that cross a bound of the window, dropped",
                 importer->straddlers);
  return status == TML_OK && (start > timeline->end || end < timeline->start)
             ? tml_fail_empty_window(timeline, plan->job.error)
             : status;
}

/* A file that is cut short of its first event is an empty trace. */
static tml_status finish_empty(tml_consumer *consumer, tml_error *error) {
  tml_error failure;
  if (consumer->finish && consumer->finish(consumer, &(tml_timeline){0}, &failure) != TML_OK)
    *error = failure;
  return error->status;
}

tml_status tml_import_inputs(tml_import_plan *plan, tml_consumer *consumer) {
  bool is_whole = plan->job.from == TML_EARLIEST && plan->job.until == TML_LATEST;
  plan->job.wants = is_whole ? consumer->wants : consumer->wants & ~TML_WANT_TOTALS;
  importers self;
  tml_status status = open_importers(&self, plan);
  if (status == TML_OK)
    status = run_window(plan, self.whole, consumer);
  else if (status == TML_TRUNCATED && !self.whole)
    status = finish_empty(consumer, plan->job.error);
  close_importers(&self, plan);
  return status;
}

tml_status tml_place_inputs(tml_import_plan *plan, int64_t *leads) {
  importers self;
  tml_status status = open_importers(&self, plan);
  for (size_t i = 0; status == TML_OK && i < plan->count; i++)
    if (__builtin_sub_overflow(tml_merge_start_of(self.whole, i), self.whole->timeline.start,
                               &leads[i]))
      status = tml_fail(plan->job.error, TML_INVALID, 0, "the files are more than 292 years apart");
  close_importers(&self, plan);
  return status;
}
