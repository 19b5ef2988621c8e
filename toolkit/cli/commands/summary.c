/* summary, of all inputs on one timeline, or with --csv of each by itself. */
#include "toolkit/report/summary/summary.h"

#include "toolkit/cli/import.h"

static bool has_result(tml_status status) {
  return status == TML_OK || status == TML_TRUNCATED;
}

static tml_status run_together(cli_job *job) {
  tml_summary summary;
  tml_summary_start(&summary);
  tml_status status = cli_import(job, job->inputs, job->input_count, &summary.consumer);
  if (has_result(status) && job->options->value[CLI_JSON])
    tml_summary_print_json(&summary, &job->losses, job->report);
  else if (has_result(status))
    tml_summary_print_text(&summary, job->report);
  tml_consumer_close(&summary.consumer);
  return status;
}

/* The rows hold this input's losses alone, and the job ends up with those of all. */
static tml_status add_rows(cli_job *job, cli_input *input, tml_sink *rows) {
  tml_losses earlier = job->losses;
  job->losses.count = 0;
  tml_summary summary;
  tml_summary_start(&summary);
  tml_status status = cli_import(job, input, 1, &summary.consumer);
  if (has_result(status) && tml_summary_print_csv(&summary, &job->losses, tml_text(input->name),
                                                  rows, &job->error) != TML_OK)
    status = job->error.status;
  tml_consumer_close(&summary.consumer);
  for (size_t i = 0; i < earlier.count; i++)
    tml_losses_add(&job->losses, earlier.entries[i].reason, earlier.entries[i].count);
  return status;
}

/* Goes on past inputs that were cut short. The job reports the last of them, and this the others.
 */
static tml_status add_all_rows(cli_job *job, tml_sink *rows) {
  cli_input *cut = NULL;
  tml_error where = {0};
  for (cli_input *input = job->inputs; input < job->inputs + job->input_count; input++) {
    tml_status status = add_rows(job, input, rows);
    if (!has_result(status))
      return status;
    if (status == TML_OK)
      continue;
    if (cut) {
      char text[2048];
      tml_error_describe(&where, cut->name, text, sizeof text);
      cli_note("%s", text);
    }
    cut = input;
    where = job->error;
  }
  job->input = cut;
  job->error = where;
  return where.status;
}

static tml_status run_csv(cli_job *job) {
  if (job->options->value[CLI_JSON])
    return cli_misuse(job, "give --csv or --json, not both");
  if (job->options->value[CLI_OFFSET])
    return cli_misuse(job, "--csv takes each file by itself, so --offset does not apply");
  tml_sink rows = {0};
  tml_summary_print_csv_header(&rows);
  tml_status status = add_all_rows(job, &rows);
  if (has_result(status))
    tml_put(job->report, tml_sink_bytes(&rows));
  tml_sink_free(&rows);
  return status;
}

static tml_status run_summary(cli_job *job) {
  return job->options->value[CLI_CSV] ? run_csv(job) : run_together(job);
}

const cli_command cli_summary_command = {
    .name = "summary",
    .operands = "FILE...",
    .summary = "show what traces hold, with latencies and hot functions",
    .run = run_summary,
    .takes = CLI_TAKES(JSON) | CLI_TAKES(CSV) | CLI_IMPORT_OPTIONS,
    .takes_many_files = true,
};
