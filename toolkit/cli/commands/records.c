/* stats, dump, assemble and roundtrip, for the formats whose file is a header and a run of records.
 */
#include "toolkit/cli/records.h"

#include "toolkit/go/write/split.h"

#include <inttypes.h>

tml_status cli_report_stats(cli_job *job, tml_tally *tally, tml_status status) {
  if (tally->format && (status == TML_OK || status == TML_TRUNCATED))
    tml_tally_print_stats(tally, job->report, job->options->value[CLI_JSON]);
  tml_tally_free(tally);
  return status;
}

tml_status cli_report_roundtrip(cli_job *job, tml_tally *tally, tml_status status) {
  if (tally->format && (status == TML_OK || status == TML_TRUNCATED))
    tml_tally_print_roundtrip(tally, job->report, job->options->value[CLI_JSON]);
  if (tally->differs) {
    job->error = tally->difference;
    status = TML_INVALID;
  }
  tml_tally_free(tally);
  return status;
}

tml_status cli_report_assembled(cli_job *job, tml_status status) {
  if (status == TML_OK && job->options->value[CLI_JSON])
    tml_put_format(job->report, "{\"format\":\"%s\",\"bytes\":%" PRIu64 "}\n",
                   job->input->format->name, job->out->flushed + job->out->size);
  return status;
}

static tml_status open_file(cli_job *job, tml_file *file) {
  return tml_file_open(file, job->input->format, job->input->source, job->assumed_version,
                       &job->error);
}

static tml_status run_stats(cli_job *job) {
  tml_file file;
  tml_tally tally = {0};
  tml_status status = open_file(job, &file);
  if (status == TML_OK)
    status = tml_tally_stats(&tally, &file, &job->error);
  return cli_report_stats(job, &tally, status);
}

static tml_status run_roundtrip(cli_job *job) {
  tml_file file;
  tml_tally tally = {0};
  tml_status status = open_file(job, &file);
  if (status == TML_OK)
    status = tml_tally_roundtrip(&tally, &file, job->options->value[CLI_OUTPUT] ? job->out : NULL,
                                 &job->error);
  return cli_report_roundtrip(job, &tally, status);
}

static tml_status run_dump(cli_job *job) {
  tml_file file;
  tml_status status = open_file(job, &file);
  return status == TML_OK ? tml_file_dump(&file, job->out, &job->error) : status;
}

static tml_status run_assemble(cli_job *job) {
  tml_split_hook *split = job->input->kind == TML_TRACE_GO2 ? tml_go_split_batch : NULL;
  return cli_report_assembled(job, tml_file_assemble_splitting(job->input->format, &job->parser,
                                                               job->assumed_version, split,
                                                               job->out, &job->error));
}

#define PLAIN (CLI_GO | CLI_KIND(TML_TRACE_FXT))

const cli_handler cli_records_handlers[] = {
    {"stats", PLAIN, run_stats, NULL},
    {"roundtrip", PLAIN, run_roundtrip, NULL},
    {"dump", PLAIN, run_dump, NULL},
    {"assemble", PLAIN, run_assemble, NULL},
    {0},
};
