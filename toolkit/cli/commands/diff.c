/* diff. */
#include "toolkit/report/diff/diff.h"

#include "toolkit/cli/report.h"

#include <stdlib.h>

static tml_status read_limit(cli_job *job, double *percent) {
  const char *text = job->options->value[CLI_FAIL_ABOVE];
  char *end = NULL;
  if (!text)
    return TML_OK;
  *percent = strtod(text, &end);
  return end > text && end == text + strspn(text, "0123456789.") && (!*end || strcmp(end, "%") == 0)
             ? TML_OK
             : cli_misuse(job, "--fail-above takes a percentage such as 20, not \"%s\"", text);
}

static void judge(cli_job *job, tml_diff *diff, double percent) {
  tml_diff_judge(diff, percent);
  job->is_over_limit = diff->over_limit_count;
  if (!diff->judged_count)
    cli_note("nothing was judged: no span occurs %d times in both traces", TML_LEAST_FOR_P50);
  else if (job->is_over_limit)
    cli_note("over the limit of %g%%: %zu of %zu judged", percent, diff->over_limit_count,
             diff->judged_count);
}

static tml_status compare(cli_job *job, const tml_summary *sides, size_t top, double percent) {
  const char *const *value = job->options->value;
  tml_diff diff;
  tml_status status =
      tml_diff_make(&diff, &sides[0], &sides[1],
                    &(tml_row_filter){value[CLI_CATEGORY], value[CLI_NAME]}, &job->error);
  if (status == TML_OK && value[CLI_FAIL_ABOVE])
    judge(job, &diff, percent);
  if (status == TML_OK)
    (value[CLI_JSON] ? tml_diff_print_json : tml_diff_print_text)(&diff, top, job->report);
  tml_diff_free(&diff);
  return status;
}

static tml_status run_diff(cli_job *job) {
  size_t top;
  double percent = 0;
  if (job->input_count != 2)
    return cli_misuse(job, "give two files: BEFORE and AFTER");
  if (cli_top(job, &top) != TML_OK || read_limit(job, &percent) != TML_OK)
    return job->error.status;

  tml_summary sides[2];
  cli_truncation cut = {0};
  tml_status status = TML_OK;
  for (size_t i = 0; i < TML_COUNT(sides); i++)
    cli_start_summary(job, &sides[i]);
  for (size_t i = 0; i < TML_COUNT(sides) && status == TML_OK; i++)
    status =
        cli_pass_truncation(job, &cut, cli_import(job, &job->inputs[i], 1, &sides[i].consumer));
  if (status == TML_OK)
    status = compare(job, sides, top, percent);
  for (size_t i = 0; i < TML_COUNT(sides); i++)
    tml_consumer_close(&sides[i].consumer);
  return status == TML_OK ? cli_end_truncation(job, &cut) : status;
}

const cli_command cli_diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "compare two runs: latencies, states and hot functions",
    .run = run_diff,
    .takes = CLI_TAKES(JSON) | CLI_TAKES(FAIL_ABOVE) | CLI_TAKES(TOP) | CLI_TAKES(BY) |
             CLI_TAKES(NAME) | CLI_TAKES(CATEGORY) | (CLI_IMPORT_OPTIONS & ~CLI_TAKES(OFFSET)),
    .takes_many_files = true,
};
