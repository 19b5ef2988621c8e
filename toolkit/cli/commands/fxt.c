/* check, cut and repair, for FXT. */
#include "toolkit/fxt/fxt.h"
#include "toolkit/cli/import.h"

#include <inttypes.h>

static tml_status run_check(cli_job *job) {
  return tml_fxt_check(job->input->source, &job->events, &job->losses, &job->error);
}

static tml_status run_cut(cli_job *job) {
  int64_t from, until;
  tml_status status = cli_window(job, &from, &until);
  return status == TML_OK
             ? tml_fxt_cut(job->input->input, from, until, job->out, &job->losses, &job->error)
             : status;
}

static tml_status run_repair(cli_job *job) {
  tml_fxt_salvage salvage;
  tml_status status =
      tml_fxt_repair(job->input->source, job->out, &salvage, &job->losses, &job->error);
  if (status == TML_OK)
    cli_note("saved %" PRIu64 " records over %.6fs; lost %" PRIu64 " of %" PRIu64
             " bytes, and %.6fs that the file shows%s",
             salvage.records, (double)salvage.length / 1e9, salvage.bytes_lost,
             salvage.bytes + salvage.bytes_lost, (double)salvage.time_lost / 1e9,
             salvage.lacks_end ? "; nothing shows how much time is missing from its end" : "");
  return status;
}

const cli_handler cli_fxt_handlers[] = {
    {"check", CLI_KIND(TML_TRACE_FXT), run_check, NULL},
    {"cut", CLI_KIND(TML_TRACE_FXT), run_cut, NULL},
    {"repair", CLI_KIND(TML_TRACE_FXT), run_repair, NULL},
    {0},
};
