/* The jobs of tracemill.h. */
#include "runtime/tool/commands.h"
#include "toolkit/api/trace.h"
#include "toolkit/export/targets.h"
#include "toolkit/report/cells.h"
#include "toolkit/report/summary/summary.h"

/* A job while it runs. */
typedef struct run {
  tml_trace *trace;
  tml_import_plan plan;
  tml_outputs outputs;
  tml_sink report; /* For a job whose report nobody asked for. */
} run;

static tml_status start(run *self, tml_trace *trace, tml_error *error) {
  *self = (run){.trace = trace};
  tml_status status = tml_trace_start_job(trace, &self->plan, error);
  self->plan.job.report = &self->report;
  return status;
}

static tml_status start_on_one(run *self, tml_trace *trace, tml_error *error) {
  tml_status status = start(self, trace, error);
  return status == TML_OK && self->plan.count > 1
             ? tml_fail(error, TML_INVALID, 0,
                        "this job takes one file, or the files of one trace that has a spec")
             : status;
}

static tml_status open_output(run *self, const char *path, bool is_folder) {
  tml_job *job = &self->plan.job;
  for (size_t i = 0; i < self->trace->path_count; i++)
    tml_outputs_note_input(&self->outputs, self->trace->paths[i].path);
  job->outputs = is_folder ? &self->outputs : NULL;
  tml_status status = is_folder ? tml_outputs_add_folder(&self->outputs, path, job->error)
                                : tml_outputs_add(&self->outputs, path, &job->out, job->error);
  job->culprit = status == TML_OK ? NULL : path;
  return status;
}

/* For a job that writes one input again, in its own format. */
static tml_status start_copy(run *self, tml_trace *trace, const char *path, tml_secrecy secrecy,
                             tml_error *error) {
  if (start_on_one(self, trace, error) != TML_OK)
    return error->status;
  self->outputs.secrecy = secrecy;
  return open_output(self, path, self->plan.job.streams != NULL);
}

static tml_status end(run *self, tml_status status) {
  status = tml_trace_end_job(self->trace, &self->plan, status);
  tml_outputs_close(&self->outputs);
  tml_sink_free(&self->report);
  return status;
}

static tml_status end_with_text(run *self, tml_sink *out, tml_status status) {
  tml_error failure;
  if (tml_sink_flush(out, &failure) != TML_OK)
    status = (*self->plan.job.error = failure).status;
  return end(self, status);
}

static tml_status end_with_output(run *self, tml_status status) {
  tml_job *job = &self->plan.job;
  tml_error failure;
  int cause;
  bool keeps = job->out ? tml_tool_keeps(status, job->out)
                        : job->outputs && (status == TML_OK || status == TML_TRUNCATED);
  if (!keeps)
    status = tml_tool_without_output(status, job->error);
  else if (tml_outputs_keep(&self->outputs, &failure) != TML_OK)
    status = (*job->error = failure).status;
  const char *unwritten = tml_outputs_failure(&self->outputs, &cause);
  job->culprit = unwritten ? unwritten : job->culprit;
  return end(self, status);
}

static tml_status run_on_whole(run *self, tml_job_kind kind) {
  self->plan.job.from = TML_EARLIEST;
  self->plan.job.until = TML_LATEST;
  return tml_job_run(&self->plan.job, kind);
}

tml_status tml_trace_check(tml_trace *trace, uint64_t *events, tml_error *error) {
  run self;
  tml_status status = start_on_one(&self, trace, error);
  if (status == TML_OK)
    status = run_on_whole(&self, TML_JOB_CHECK);
  *events = self.plan.job.events;
  return end(&self, status);
}

tml_status tml_trace_stream(tml_trace *trace, tml_consumer *consumer, tml_error *error) {
  run self;
  tml_status status = start(&self, trace, error);
  return end(&self, status == TML_OK ? tml_import_inputs(&self.plan, consumer) : status);
}

static tml_status print(tml_trace *trace, tml_job_kind kind, tml_style style, tml_sink *out,
                        tml_error *error) {
  run self;
  tml_status status = start_on_one(&self, trace, error);
  self.plan.job.out = self.plan.job.report = out;
  self.plan.job.json = style == TML_STYLE_JSON;
  if (status == TML_OK)
    status = kind == TML_JOB_EVENTS ? tml_job_run(&self.plan.job, kind) : run_on_whole(&self, kind);
  return end_with_text(&self, out, status);
}

tml_status tml_trace_stats(tml_trace *trace, tml_style style, tml_sink *out, tml_error *error) {
  return print(trace, TML_JOB_STATS, style, out, error);
}

tml_status tml_trace_events(tml_trace *trace, tml_style style, tml_sink *out, tml_error *error) {
  return print(trace, TML_JOB_EVENTS, style, out, error);
}

tml_status tml_trace_dump(tml_trace *trace, tml_sink *out, tml_error *error) {
  return print(trace, TML_JOB_DUMP, TML_STYLE_TEXT, out, error);
}

/* Its JSON lists the losses of this job alone, and the trace's own count gets them afterwards. */
tml_status tml_trace_summary(tml_trace *trace, tml_style style, tml_sink *out, tml_error *error) {
  run self;
  tml_losses losses = {0};
  tml_summary summary;
  tml_summary_start(&summary);
  tml_status status = start(&self, trace, error);
  self.plan.job.losses = self.plan.options.losses = &losses;
  if (status == TML_OK) {
    status = tml_import_inputs(&self.plan, &summary.consumer);
    bool has_result = status == TML_OK || status == TML_TRUNCATED;
    if (has_result && style == TML_STYLE_JSON)
      tml_summary_print_json(&summary, &losses, SIZE_MAX, out);
    else if (has_result)
      tml_summary_print_text(&summary, TML_TEXT_ROWS, out);
  }
  tml_consumer_close(&summary.consumer);
  for (size_t i = 0; i < losses.count; i++)
    tml_losses_add(trace->options.losses, losses.entries[i].reason, losses.entries[i].count);
  return end_with_text(&self, out, status);
}

tml_status tml_trace_cut(tml_trace *trace, const char *path, tml_error *error) {
  run self;
  tml_status status = start_copy(&self, trace, path, TML_AS_INPUTS, error);
  if (status == TML_OK)
    status = tml_job_run(&self.plan.job, TML_JOB_CUT);
  return end_with_output(&self, status);
}

tml_status tml_trace_repair(tml_trace *trace, const char *path, tml_error *error) {
  run self;
  tml_status status = start_copy(&self, trace, path, TML_AS_INPUTS, error);
  if (status == TML_OK)
    status = run_on_whole(&self, TML_JOB_REPAIR);
  return end_with_output(&self, status);
}

tml_status tml_trace_redact(tml_trace *trace, tml_redactor *redactor, const char *path,
                            tml_error *error) {
  run self;
  tml_status status = start_copy(&self, trace, path, TML_SHAREABLE, error);
  if (status == TML_OK)
    status = tml_job_redact(&self.plan.job, redactor);
  return end_with_output(&self, status);
}

tml_status tml_trace_upgrade(tml_trace *trace, uint32_t version, bool allows_loss, const char *path,
                             tml_error *error) {
  run self;
  tml_status status = start_copy(&self, trace, path, TML_AS_INPUTS, error);
  self.plan.job.target_version = version;
  self.plan.job.allows_loss = allows_loss;
  if (status == TML_OK)
    status = run_on_whole(&self, TML_JOB_UPGRADE);
  return end_with_output(&self, status);
}

static tml_status convert(run *self, const char *to, const char *path) {
  tml_import_plan *plan = &self->plan;
  const tml_export_target *target = tml_find_export_target(to, path);
  if (!target)
    return tml_fail(plan->job.error, TML_INVALID, 0,
                    "\"%s\" names no format to convert to; those are " TML_EXPORT_TARGETS,
                    to ? to : path);
  tml_profile_options options = tml_usual_profile_options(
      target, (tml_export_options){plan->options.losses, plan->options.profile});
  options.labels_threads = tml_count_go_inputs(plan->inputs, plan->count) < plan->count;
  tml_consumer *exporter = NULL;
  tml_status status = open_output(self, path, false);
  if (status == TML_OK)
    status = tml_export_target_open(target, plan->job.out, &options, &exporter, plan->job.error);
  if (status == TML_OK)
    status = tml_import_inputs(plan, exporter);
  tml_consumer_close(exporter);
  return status;
}

tml_status tml_trace_convert(tml_trace *trace, const char *to, const char *path, tml_error *error) {
  run self;
  tml_status status = start(&self, trace, error);
  return end_with_output(&self, status == TML_OK ? convert(&self, to, path) : status);
}
