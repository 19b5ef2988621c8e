/* Gives each job to its format's hook, or else to the engine. */
#include "toolkit/engine/format.h"

#include "toolkit/engine/jobs.h"

#include <stdarg.h>

static const struct {
  const char *command;
  tml_job_hook *engine;
  bool needs_meaning;
} jobs[TML_JOB_COUNT] = {
    [TML_JOB_STATS] = {"stats", tml_stats_job, false},
    [TML_JOB_DUMP] = {"dump", tml_dump_job, false},
    [TML_JOB_ASSEMBLE] = {"assemble", tml_assemble_job, false},
    [TML_JOB_ROUNDTRIP] = {"roundtrip", tml_roundtrip_job, false},
    [TML_JOB_UPGRADE] = {"upgrade", tml_upgrade_job, true},
    [TML_JOB_CHECK] = {"check", tml_check_job, true},
    [TML_JOB_EVENTS] = {"events", tml_events_job, true},
    [TML_JOB_CUT] = {"cut", tml_cut_job, true},
    [TML_JOB_REPAIR] = {"repair", tml_repair_job, true},
};

tml_job_hook *tml_find_job(const tml_descriptor *format, tml_job_kind kind) {
  if (format->jobs[kind])
    return format->jobs[kind];
  bool has_records = format->spec && format->spec->file;
  return tml_has_meaning(format) || (has_records && !jobs[kind].needs_meaning) ? jobs[kind].engine
                                                                               : NULL;
}

tml_status tml_job_run(tml_job *job, tml_job_kind kind) {
  tml_job_hook *hook = tml_find_job(job->format, kind);
  return hook ? hook(job) : tml_refuse_job(job->format, jobs[kind].command, job->error);
}

tml_status tml_job_import(tml_job *job, const tml_import_options *options,
                          tml_importer **importer) {
  *importer = NULL;
  if (job->format->import_for_job)
    return job->format->import_for_job(job, options, importer);
  if (job->format->import)
    return job->format->import(job->input, options, importer, job->error);
  return tml_has_meaning(job->format) ? tml_import_job(job, options->keep_open, importer)
                                      : tml_refuse_job(job->format, "convert", job->error);
}

tml_status tml_job_start_copy(tml_job *job, const tml_stream_file *file, tml_sink **out) {
  tml_outputs_note_input(job->outputs, file->path);
  return tml_outputs_add_to_folder(job->outputs, file->name, out, job->error);
}

tml_status tml_job_complete_folder(tml_job *job, tml_status status, struct tml_redactor *redactor) {
  if (!job->outputs || !job->format->complete_folder ||
      (status != TML_OK && status != TML_TRUNCATED))
    return status;
  tml_error cut = *job->error;
  if (job->format->complete_folder(job, redactor) != TML_OK) {
    job->culprit = NULL;
    return job->error->status;
  }
  *job->error = cut;
  return status;
}

tml_status tml_refuse_job(const tml_descriptor *format, const char *command, tml_error *error) {
  return tml_fail(error, TML_INVALID, 0, "`%s` does not apply to %s", command, format->plural);
}

tml_status tml_job_misuse(tml_job *job, const char *format, ...) {
  char text[sizeof job->error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  job->is_misused = true;
  return tml_fail(job->error, TML_INVALID, 0, "%s", text);
}

void tml_tell(const tml_listener *listener, const char *format, ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (listener->note)
    listener->note(listener->context, text);
}
