/* What `summary`, `spans` and `diff` share. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "toolkit/cli/import.h"
#include "toolkit/report/summary/summary.h"

/* Reads a number of rows, which is at least 1. Leaves `count` alone if the option is absent. */
tml_status cli_row_count(cli_job *job, cli_option option, size_t *count);

/* Reads --top. Without it, text shows TML_TEXT_ROWS rows, and JSON and CSV all. */
tml_status cli_top(cli_job *job, size_t *top);

/* Starts a summary, as --by asks. */
void cli_start_summary(const cli_job *job, tml_summary *summary);

#endif
