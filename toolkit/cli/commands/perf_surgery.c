/* cut and repair, for perf. */
#include "toolkit/cli/job.h"
#include "toolkit/perf/surgery.h"

#include <inttypes.h>

static tml_status run_cut(cli_job *job) {
  int64_t from = 0, until = INT64_MAX;
  if (cli_duration(job, CLI_FROM, &from) != TML_OK ||
      cli_duration(job, CLI_UNTIL, &until) != TML_OK)
    return job->error.status;
  return tml_perf_cut(job->input->input, from, until, job->out, &job->losses, &job->error);
}

static void tell(const cli_job *job, const tml_perf_repair_report *report) {
  char fault[1024];
  if (report->fault.status == TML_OK) {
    cli_note("nothing needed repair: %" PRIu64 " records were copied", report->records);
    return;
  }
  tml_error_describe(&report->fault, job->input->name, fault, sizeof fault);
  cli_note("%s", fault);
  cli_note("saved %" PRIu64 " records, with %" PRIu64 " samples over %.6fs", report->records,
           report->samples, (double)report->saved_time / 1e9);
  cli_note("lost %" PRIu64 " bytes of the file, %" PRIu64 " more that it lacks, and %.6fs%s",
           report->lost_bytes, report->missing_bytes, (double)report->lost_time / 1e9,
           report->has_lost_end ? " besides an unknown time after the last sample" : "");
}

static tml_status run_repair(cli_job *job) {
  tml_perf_reader *reader;
  tml_perf_repair_report report;
  tml_status status = tml_perf_reader_open(job->input->input, &reader, &job->error);
  if (status == TML_OK)
    status = tml_perf_repair(reader, job->out, &report, &job->losses, &job->error);
  else if (status == TML_INVALID || status == TML_TRUNCATED)
    tml_fail(&job->error, status, job->error.offset,
             "nothing can be saved, since records cannot be read without the header and the "
             "attrs: %s",
             job->error.message);
  if (status == TML_OK)
    tell(job, &report);
  tml_perf_reader_close(reader);
  return status;
}

const cli_handler cli_perf_surgery_handlers[] = {
    {"cut", CLI_KIND(TML_TRACE_PERF), run_cut, NULL},
    {"repair", CLI_KIND(TML_TRACE_PERF), run_repair, NULL},
    {0},
};
