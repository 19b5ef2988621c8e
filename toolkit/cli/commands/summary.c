/* summary, of all inputs on one timeline, or with --csv of each by itself. */
#include "toolkit/cli/report.h"
#include "toolkit/merge/merge.h"

static tml_status run_together(cli_job *job, size_t top) {
  tml_summary summary;
  cli_start_summary(job, &summary);
  tml_status status = cli_import(job, job->inputs, job->input_count, &summary.consumer);
  if (cli_has_result(status) && job->options->value[CLI_JSON])
    tml_summary_print_json(&summary, &job->losses, top, job->report);
  else if (cli_has_result(status))
    tml_summary_print_text(&summary, top, job->report);
  tml_consumer_close(&summary.consumer);
  if (tml_losses_count(&job->losses, TML_LOSS_NO_SHARED_MOMENT) ||
      tml_losses_count(&job->losses, TML_LOSS_NO_SHARED_CLOCK))
    cli_note("to compare two runs, use `tracemill diff BEFORE AFTER`");
  return status;
}

/* The rows hold this input's losses alone, and the job ends up with those of all. */
static tml_status add_rows(cli_job *job, cli_input *input, size_t top, tml_sink *rows) {
  tml_losses earlier = job->losses;
  job->losses.count = 0;
  tml_summary summary;
  cli_start_summary(job, &summary);
  tml_status status = cli_import(job, input, 1, &summary.consumer);
  if (cli_has_result(status))
    tml_summary_print_csv(&summary, &job->losses, tml_text(input->name), top, rows);
  tml_consumer_close(&summary.consumer);
  for (size_t i = 0; i < earlier.count; i++)
    tml_losses_add(&job->losses, earlier.entries[i].reason, earlier.entries[i].count);
  return status;
}

static tml_status run_csv(cli_job *job, size_t top) {
  if (job->options->value[CLI_JSON])
    return cli_misuse(job, "give --csv or --json, not both");
  if (job->options->value[CLI_OFFSET])
    return cli_misuse(job, "--csv takes each file by itself, so --offset does not apply");
  tml_sink rows = {0};
  tml_summary_print_csv_header(&rows);
  cli_truncation cut = {0};
  tml_status status = TML_OK;
  for (size_t i = 0; i < job->input_count && status == TML_OK; i++)
    status = cli_pass_truncation(job, &cut, add_rows(job, &job->inputs[i], top, &rows));
  if (status == TML_OK)
    status = tml_sink_check(&rows, &job->error);
  if (status == TML_OK)
    tml_put(job->report, tml_sink_bytes(&rows));
  tml_sink_free(&rows);
  return status == TML_OK ? cli_end_truncation(job, &cut) : status;
}

static tml_status run_summary(cli_job *job) {
  size_t top;
  if (cli_top(job, &top) != TML_OK)
    return job->error.status;
  return job->options->value[CLI_CSV] ? run_csv(job, top) : run_together(job, top);
}

const cli_command cli_summary_command = {
    .name = "summary",
    .operands = "FILE...",
    .summary = "show what traces hold, with latencies and hot functions",
    .run = run_summary,
    .takes = CLI_TAKES(JSON) | CLI_TAKES(CSV) | CLI_TAKES(TOP) | CLI_TAKES(BY) | CLI_IMPORT_OPTIONS,
    .takes_many_files = true,
};
