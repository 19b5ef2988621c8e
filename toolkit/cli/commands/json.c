/* check and cut, for Chrome JSON. */
#include "toolkit/json/json.h"
#include "toolkit/cli/job.h"

static tml_status run_check(cli_job *job) {
  return tml_json_check(job->input->source, &job->events, &job->losses, &job->error);
}

const cli_handler cli_json_handlers[] = {
    {"check", CLI_KIND(TML_TRACE_JSON), run_check, NULL},
    {0},
};
