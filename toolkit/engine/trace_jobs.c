/* From a job on a trace of any spec to the engine's calls. A folder is rewritten as a folder. */
#include "runtime/text/plural.h"
#include "toolkit/engine/jobs.h"

#include <stdlib.h>

tml_status tml_job_start_trace(tml_job *job, tml_engine_trace *trace) {
  const tml_streams *streams = job->streams;
  size_t count = streams ? streams->count : 1;
  tml_engine_file *files = calloc(count + 1, sizeof *files);
  *trace = (tml_engine_trace){.files = files,
                              .file_count = count,
                              .is_folder = streams && streams->folder,
                              .tables = job->tables,
                              .table_count = job->table_count,
                              .assumed_version = job->assumed_version,
                              .losses = job->losses,
                              .quirks = job->format->quirks};
  if (!files)
    return tml_fail_no_memory(job->error);
  if (!streams)
    *files = (tml_engine_file){job->format->meaning, job->input, job->out};
  for (size_t i = 0; streams && i < count; i++) {
    files[i] = (tml_engine_file){streams->files[i].meaning, streams->files[i].input, NULL};
    if (job->outputs && tml_job_start_copy(job, &streams->files[i], &files[i].out) != TML_OK)
      return job->error->status;
  }
  return TML_OK;
}

tml_status tml_job_end_trace(tml_job *job, tml_engine_trace *trace, tml_status status) {
  if (status != TML_OK && job->streams && trace->culprit < job->streams->count) {
    job->culprit = job->streams->files[trace->culprit].path;
    job->source = tml_input_source(job->streams->files[trace->culprit].input);
  }
  free((void *)trace->files);
  return status;
}

tml_status tml_check_job(tml_job *job) {
  tml_engine_trace trace;
  tml_status status = tml_job_start_trace(job, &trace);
  if (status == TML_OK)
    status = tml_engine_check(&trace, &job->events, job->error);
  return tml_job_end_trace(job, &trace, status);
}

tml_status tml_events_job(tml_job *job) {
  if ((job->fields && *job->fields) || job->hides_call_graph)
    return tml_job_misuse(job, "-F and -G apply to perf recordings only");
  tml_engine_trace trace;
  tml_status status = tml_job_start_trace(job, &trace);
  if (status == TML_OK)
    status = tml_engine_events(&trace, (tml_engine_window){job->from, job->until}, job->json,
                               job->out, job->error);
  return tml_job_end_trace(job, &trace, status);
}

tml_status tml_import_job(tml_job *job, bool keep_open, tml_importer **importer) {
  tml_engine_trace trace;
  tml_status status = tml_job_start_trace(job, &trace);
  trace.wants = job->wants;
  if (status == TML_OK)
    status = tml_engine_import(&trace, job->format->kind, keep_open, importer, job->error);
  return tml_job_end_trace(job, &trace, status);
}

tml_status tml_cut_job(tml_job *job) {
  tml_engine_trace trace;
  tml_status status = tml_job_start_trace(job, &trace);
  if (status == TML_OK)
    status = tml_engine_cut(&trace, (tml_engine_window){job->from, job->until}, job->error);
  return tml_job_complete_folder(job, tml_job_end_trace(job, &trace, status), NULL);
}

tml_status tml_repair_job(tml_job *job) {
  tml_engine_trace trace;
  tml_engine_salvage salvage = {0};
  tml_status status = tml_job_start_trace(job, &trace);
  if (status == TML_OK)
    status = tml_engine_repair(&trace, &salvage, job->error);
  if (status == TML_OK)
    tml_job_note(job,
                 "saved " TML_COUNTED " over %.6fs; lost %" PRIu64 " of " TML_COUNTED
                 ", and %.6fs that the file shows%s",
                 TML_COUNT_OF(salvage.records, "record"), (double)salvage.length / 1e9,
                 salvage.bytes_lost, TML_COUNT_OF(salvage.bytes + salvage.bytes_lost, "byte"),
                 (double)salvage.time_lost / 1e9,
                 salvage.lacks_end ? "; nothing shows how much time is missing from its end" : "");
  return tml_job_complete_folder(job, tml_job_end_trace(job, &trace, status), NULL);
}
