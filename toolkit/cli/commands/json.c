/* check and cut, for Chrome JSON. */
#include "toolkit/json/json.h"
#include "toolkit/cli/import.h"

static tml_status run_check(cli_job *job) {
  return tml_json_check(job->input->source, &job->events, &job->losses, &job->error);
}

static tml_status run_cut(cli_job *job) {
  int64_t from, until;
  tml_status status = cli_window(job, &from, &until);
  return status == TML_OK
             ? tml_json_cut(job->input->input, from, until, job->out, &job->losses, &job->error)
             : status;
}

const cli_handler cli_json_handlers[] = {
    {"check", CLI_KIND(TML_TRACE_JSON), run_check, NULL},
    {"cut", CLI_KIND(TML_TRACE_JSON), run_cut, NULL},
    {0},
};
