/* repair. */
#include "toolkit/cli/job.h"

static tml_status run_repair(cli_job *job) {
  tml_job work = cli_library_job(job);
  return cli_delegate(job, &work, TML_JOB_REPAIR);
}

const cli_command cli_repair_command = {
    .name = "repair",
    .operands = "FILE -o OUT",
    .summary = "save all that can be saved of a damaged trace",
    .run = run_repair,
    .needs = CLI_TAKES(OUTPUT),
    .rewrites = true,
};
