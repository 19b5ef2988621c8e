/* cut and repair, for Go traces. */
#include "toolkit/cli/job.h"

#include "toolkit/go/rewrite.h"

#include <inttypes.h>

static tml_status run_cut(cli_job *job) {
  int64_t from = 0, until = INT64_MAX;
  if (cli_duration(job, CLI_FROM, &from) != TML_OK ||
      cli_duration(job, CLI_UNTIL, &until) != TML_OK)
    return job->error.status;
  tml_go_reader *reader;
  tml_status status =
      tml_go_reader_open(&reader, job->input->source, job->assumed_version, &job->error);
  if (status == TML_OK)
    status = tml_go_cut(reader, from, until, tml_go_reader_version(reader), job->out, &job->losses,
                        &job->error);
  tml_go_reader_close(reader);
  return status;
}

static tml_status run_repair(cli_job *job) {
  tml_go_repair_report report;
  tml_status status = tml_go_repair(job->input->source, job->assumed_version, job->out, &report,
                                    &job->losses, &job->error);
  if (status != TML_OK)
    return status;
  cli_note("saved %" PRIu64 " events over %.6fs; lost %" PRIu64 " of %" PRIu64
           " bytes, and %.6fs that the file shows",
           report.events, (double)report.saved_nanoseconds / 1e9, report.lost_bytes, report.bytes,
           (double)report.lost_nanoseconds / 1e9);
  return TML_OK;
}

const cli_handler cli_go_surgery_handlers[] = {
    {"cut", CLI_GO, run_cut, NULL},
    {"repair", CLI_GO, run_repair, NULL},
    {0},
};
