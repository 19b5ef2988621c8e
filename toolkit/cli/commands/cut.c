/* cut. */
#include "toolkit/cli/job.h"

static tml_status run_cut(cli_job *job) {
  tml_job work = cli_library_job(job);
  return cli_delegate(job, &work, TML_JOB_CUT);
}

const cli_command cli_cut_command = {
    .name = "cut",
    .operands = "FILE -o OUT",
    .summary = "keep a window of time, as a file that stands alone",
    .run = run_cut,
    .takes = CLI_WINDOW_OPTIONS,
    .needs = CLI_TAKES(OUTPUT),
};
