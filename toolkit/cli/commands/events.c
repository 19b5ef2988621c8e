/* events. */
#include "toolkit/cli/job.h"

#include <stdlib.h>

static tml_status run_events(cli_job *job) {
  const char **fields = cli_values(job->options, CLI_FIELDS);
  if (!fields)
    return tml_fail_no_memory(&job->error);
  tml_job work = cli_library_job(job);
  work.fields = fields;
  work.hides_call_graph = job->options->value[CLI_HIDE_CALL_GRAPH];
  tml_status status = cli_delegate(job, &work, TML_JOB_EVENTS);
  free(fields);
  return status;
}

const cli_command cli_events_command = {
    .name = "events",
    .operands = "FILE...",
    .summary = "print the events in time order, as text or as JSON lines",
    .run = run_events,
    .takes = CLI_TAKES(JSON) | CLI_WINDOW_OPTIONS | CLI_TAKES(OUTPUT) | CLI_TAKES(FIELDS) |
             CLI_TAKES(HIDE_CALL_GRAPH) | CLI_SYMBOL_OPTIONS,
    .prints = true,
    .takes_many_files = true,
    .reads_one_trace = true,
};
