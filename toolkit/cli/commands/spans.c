/* spans. */
#include "toolkit/report/spans/spans.h"

#include "toolkit/cli/report.h"
#include "toolkit/report/cells.h"

static tml_status run_spans(cli_job *job) {
  const char *const *value = job->options->value;
  if (value[CLI_CSV] && value[CLI_JSON])
    return cli_misuse(job, "give --csv or --json, not both");
  if (value[CLI_TASK] && job->input_count > 1)
    return cli_misuse(job, "--task tells of one trace: give one file only");
  tml_spans_form form = value[CLI_JSON]  ? TML_SPANS_JSON
                        : value[CLI_CSV] ? TML_SPANS_CSV
                                         : TML_SPANS_TEXT;
  tml_spans_query query = {.filter = {value[CLI_CATEGORY], value[CLI_NAME]},
                           .slowest = form == TML_SPANS_TEXT && !value[CLI_TASK] ? TML_TEXT_ROWS
                                                                                 : SIZE_MAX,
                           .keeps_clipped = value[CLI_KEEP_OPEN] || value[CLI_TASK],
                           .is_story = value[CLI_TASK] != NULL};
  tml_status status = cli_row_count(job, CLI_SLOWEST, &query.slowest);
  if (status != TML_OK)
    return status;

  tml_spans spans;
  tml_spans_start(&spans, query);
  status = cli_import(job, job->inputs, job->input_count, &spans.consumer);
  tml_losses_add(&job->losses, "spans with no true length, which --keep-open lists",
                 spans.clipped_count);
  if (cli_has_result(status) &&
      tml_spans_print(&spans, form, job->origin, job->report, &job->error) != TML_OK)
    status = job->error.status;
  tml_consumer_close(&spans.consumer);
  return status;
}

const cli_command cli_spans_command = {
    .name = "spans",
    .operands = "FILE...",
    .summary = "list the slowest spans, or tell why a Go task was slow",
    .run = run_spans,
    .takes = CLI_TAKES(JSON) | CLI_TAKES(CSV) | CLI_TAKES(NAME) | CLI_TAKES(CATEGORY) |
             CLI_TAKES(SLOWEST) | CLI_IMPORT_OPTIONS,
    .takes_many_files = true,
};
