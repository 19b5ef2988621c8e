/* Gives each job to its format's hook, or else to the engine. */
#include "toolkit/engine/format.h"

#include "runtime/tool/commands.h"

#include <stdarg.h>

static tml_status run_on_records(const tml_job *job, tml_tool_command *command) {
  return command(&(tml_tool_job){.format = job->format->spec,
                                 .source = job->source,
                                 .parser = job->parser,
                                 .assumed_version = job->assumed_version,
                                 .split = job->format->split,
                                 .out = job->out,
                                 .report = job->report,
                                 .json = job->json,
                                 .error = job->error});
}

static tml_status stats(tml_job *job) {
  return run_on_records(job, tml_tool_stats);
}

static tml_status dump(tml_job *job) {
  return run_on_records(job, tml_tool_dump);
}

static tml_status assemble(tml_job *job) {
  return run_on_records(job, tml_tool_assemble);
}

static tml_status roundtrip(tml_job *job) {
  return run_on_records(job, tml_tool_roundtrip);
}

static const struct {
  const char *command;
  tml_job_hook *engine;
} jobs[TML_JOB_COUNT] = {
    [TML_JOB_STATS] = {"stats", stats},
    [TML_JOB_DUMP] = {"dump", dump},
    [TML_JOB_ASSEMBLE] = {"assemble", assemble},
    [TML_JOB_ROUNDTRIP] = {"roundtrip", roundtrip},
    [TML_JOB_CHECK] = {"check", NULL},
    [TML_JOB_EVENTS] = {"events", NULL},
    [TML_JOB_CUT] = {"cut", NULL},
    [TML_JOB_REPAIR] = {"repair", NULL},
};

tml_job_hook *tml_find_job(const tml_descriptor *format, tml_job_kind kind) {
  if (format->jobs[kind])
    return format->jobs[kind];
  return format->spec && format->spec->file ? jobs[kind].engine : NULL;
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
  return job->format->import ? job->format->import(job->input, options, importer, job->error)
                             : tml_refuse_job(job->format, "convert", job->error);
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
