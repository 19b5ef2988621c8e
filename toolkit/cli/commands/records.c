/* stats, dump and roundtrip. */
#include "toolkit/cli/job.h"

static tml_status run_stats(cli_job *job) {
  tml_job work = cli_library_job(job);
  return cli_delegate(job, &work, TML_JOB_STATS);
}

static tml_status run_dump(cli_job *job) {
  tml_job work = cli_library_job(job);
  return cli_delegate(job, &work, TML_JOB_DUMP);
}

static tml_status run_roundtrip(cli_job *job) {
  tml_job work = cli_library_job(job);
  if (!job->options->value[CLI_OUTPUT])
    work.out = NULL;
  return cli_delegate(job, &work, TML_JOB_ROUNDTRIP);
}

const cli_command cli_stats_command = {
    .name = "stats",
    .operands = "FILE",
    .summary = "decode every record, and count them by type",
    .run = run_stats,
    .takes = CLI_TAKES(JSON),
};

const cli_command cli_dump_command = {
    .name = "dump",
    .operands = "FILE",
    .summary = "print the records as text that can be edited",
    .run = run_dump,
    .takes = CLI_TAKES(OUTPUT),
    .prints = true,
};

const cli_command cli_roundtrip_command = {
    .name = "roundtrip",
    .operands = "FILE",
    .summary = "decode and encode every record, and compare the bytes",
    .run = run_roundtrip,
    .takes = CLI_TAKES(OUTPUT) | CLI_TAKES(JSON),
    .rewrites = true,
};
