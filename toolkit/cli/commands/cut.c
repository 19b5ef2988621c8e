/* cut. */
#include "toolkit/cli/job.h"

#include "toolkit/go/descriptor.h"
#include "toolkit/perf/descriptor.h"

/* Go and perf answer a reversed window as any empty one, and scripts may rely on that exit code. */
static tml_status run_cut(cli_job *job) {
  tml_job work = cli_library_job(job);
  if (!tml_is_go(work.format) && work.format != &tml_perf_descriptor)
    return cli_delegate(job, &work, TML_JOB_CUT);
  if (cli_duration(job, CLI_FROM, &work.from) != TML_OK ||
      cli_duration(job, CLI_UNTIL, &work.until) != TML_OK)
    return job->error.status;
  return tml_job_run(&work, TML_JOB_CUT);
}

const cli_command cli_cut_command = {
    .name = "cut",
    .operands = "FILE -o OUT",
    .summary = "keep a window of time, as a file that stands alone",
    .run = run_cut,
    .takes = CLI_WINDOW_OPTIONS,
    .needs = CLI_TAKES(OUTPUT),
    .rewrites = true,
};
