/* The reports of `stats`, `roundtrip` and `assemble`, which are alike for every format. */
#ifndef CLI_RECORDS_H
#define CLI_RECORDS_H

#include "runtime/tool/tally.h"
#include "toolkit/cli/job.h"

/* Each takes the status of the work and returns the job's. Those with a tally free it. */
tml_status cli_report_stats(cli_job *job, tml_tally *tally, tml_status status);
tml_status cli_report_roundtrip(cli_job *job, tml_tally *tally, tml_status status);
tml_status cli_report_assembled(cli_job *job, tml_status status);

#endif
