/* The options of reports. */
#include "toolkit/cli/report.h"

#include "toolkit/report/cells.h"

tml_status cli_row_count(cli_job *job, cli_option option, size_t *count) {
  uint64_t number = *count;
  tml_status status = cli_number(job, option, &number);
  *count = number < SIZE_MAX ? (size_t)number : SIZE_MAX;
  return status == TML_OK && !number
             ? cli_misuse(job, "--%s takes a number from 1 up", cli_option_name(option))
             : status;
}

tml_status cli_top(cli_job *job, size_t *top) {
  *top = job->options->value[CLI_JSON] || job->options->value[CLI_CSV] ? SIZE_MAX : TML_TEXT_ROWS;
  return cli_row_count(job, CLI_TOP, top);
}

void cli_start_summary(const cli_job *job, tml_summary *summary) {
  tml_summary_start(summary);
  if (job->options->value[CLI_BY])
    summary->by = tml_text(job->options->value[CLI_BY]);
  else
    summary->consumer.wants |= TML_WANT_NO_ARGS;
}
