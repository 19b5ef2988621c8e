/* stats, dump, assemble, roundtrip and upgrade: of one file by the driver that a format's own tool
 * has too, and of a folder stream by stream. */
#include "runtime/timeline/meaning.h"
#include "runtime/tool/commands.h"
#include "toolkit/engine/jobs.h"

static tml_tool_job tool_job(const tml_job *job) {
  return (tml_tool_job){.format = job->format->spec,
                        .meaning = job->format->meaning,
                        .source = job->source,
                        .parser = job->parser,
                        .assumed_version = job->assumed_version,
                        .target_version = job->target_version,
                        .allows_loss = job->allows_loss,
                        .split = job->format->split,
                        .out = job->out,
                        .report = job->report,
                        .json = job->json,
                        .error = job->error};
}

static tml_status run_on_file(const tml_job *job, tml_tool_command *command) {
  tml_tool_job work = tool_job(job);
  return command(&work);
}

static tml_status add_tally(tml_tally *sum, const tml_tally *part, tml_error *error) {
  for (const tml_tally_row *row = part->rows; row < part->rows + part->row_count; row++) {
    size_t i = 0;
    while (row->count && i < sum->row_count && strcmp(sum->rows[i].name, row->name) != 0)
      i++;
    if (!row->count)
      continue;
    if (i == sum->row_count && tml_tally_add_row(sum, row->name, error) != TML_OK)
      return error->status;
    sum->rows[i].count += row->count;
    sum->rows[i].bytes += row->bytes;
    sum->rows[i].verbatim += row->verbatim;
  }
  sum->format = part->format ? part->format : sum->format;
  sum->version = part->version;
  sum->trailing_bytes += part->trailing_bytes;
  sum->differs = part->differs;
  sum->difference = part->difference;
  return TML_OK;
}

static tml_status run_on_stream(tml_job *job, tml_job_kind kind, const tml_stream_file *stream,
                                tml_tally *sum) {
  tml_source *source = tml_input_source(stream->input);
  tml_sink *copy = NULL;
  tml_file file;
  tml_tally part = {0};
  tml_status status = job->outputs ? tml_job_start_copy(job, stream, &copy) : TML_OK;
  if (status != TML_OK || tml_source_need(source, 1, job->error) == TML_END)
    return status;
  status = tml_file_open(&file, stream->meaning->format, source, job->assumed_version, job->error);
  if (status == TML_OK && kind == TML_JOB_DUMP) {
    tml_put_text(job->out, "# ");
    tml_put_quoted(job->out, tml_text(stream->name));
    tml_put_char(job->out, '\n');
    return tml_file_dump(&file, job->out, job->error);
  }
  if (status == TML_OK)
    status = kind == TML_JOB_STATS ? tml_tally_stats(&part, &file, job->error)
                                   : tml_tally_roundtrip(&part, &file, copy, job->error);
  if (add_tally(sum, &part, job->error) != TML_OK)
    status = job->error->status;
  tml_tally_free(&part);
  return status;
}

/* A stream that is cut short does not stop the others. */
static tml_status run_on_folder(tml_job *job, tml_job_kind kind, tml_tally *sum) {
  tml_error cut = {0};
  const char *cut_path = NULL;
  for (size_t i = 0; i < job->streams->count; i++) {
    job->culprit = job->streams->files[i].path;
    tml_status status = run_on_stream(job, kind, &job->streams->files[i], sum);
    if (sum->differs || (status != TML_OK && status != TML_TRUNCATED))
      return status;
    if (status == TML_TRUNCATED && !cut_path) {
      cut = *job->error;
      cut_path = job->culprit;
    }
  }
  job->culprit = cut_path;
  *job->error = cut;
  return tml_job_complete_folder(job, cut.status, NULL);
}

tml_status tml_stats_job(tml_job *job) {
  if (!job->streams)
    return run_on_file(job, tml_tool_stats);
  tml_tally sum = {.format = "none"};
  tml_status status = run_on_folder(job, TML_JOB_STATS, &sum);
  return tml_tool_report_stats(&sum, status, job->report, job->json);
}

tml_status tml_roundtrip_job(tml_job *job) {
  if (!job->streams)
    return run_on_file(job, tml_tool_roundtrip);
  tml_tally sum = {.format = "none"};
  tml_status status = run_on_folder(job, TML_JOB_ROUNDTRIP, &sum);
  return tml_tool_report_roundtrip(&sum, status, job->report, job->json, job->error);
}

tml_status tml_dump_job(tml_job *job) {
  return job->streams ? run_on_folder(job, TML_JOB_DUMP, &(tml_tally){0})
                      : run_on_file(job, tml_tool_dump);
}

tml_status tml_assemble_job(tml_job *job) {
  return run_on_file(job, tml_tool_assemble);
}

tml_status tml_upgrade_job(tml_job *job) {
  return job->streams || !job->format->spec->version_count
             ? tml_refuse_job(job->format, "upgrade", job->error)
             : run_on_file(job, tml_tool_upgrade);
}
