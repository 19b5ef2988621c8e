/* upgrade. */
#include "toolkit/cli/job.h"

static tml_status run_upgrade(cli_job *job) {
  const char *version = job->options->value[CLI_VERSION];
  tml_job work = cli_library_job(job);
  work.allows_loss = job->options->value[CLI_ALLOW_LOSS] != NULL;
  if (version && (work.target_version = tml_tool_parse_version(version)) == 0)
    return cli_misuse(job, "--version takes a version such as 2, not \"%s\"", version);
  return cli_delegate(job, &work, TML_JOB_UPGRADE);
}

const cli_command cli_upgrade_command = {
    .name = "upgrade",
    .operands = "FILE -o OUT",
    .summary = "rewrite a trace in a newer or an older version of its format",
    .run = run_upgrade,
    .takes = CLI_TAKES(VERSION) | CLI_TAKES(ALLOW_LOSS) | CLI_TAKES(JSON),
    .needs = CLI_TAKES(OUTPUT),
};
