/* edit. */
#include "toolkit/cli/job.h"
#include "toolkit/perf/descriptor.h"
#include "toolkit/perf/surgery.h"

#include <stdlib.h>

static tml_status read_renames(cli_job *job, tml_perf_edits *edits) {
  const cli_options *options = job->options;
  edits->renames = calloc(options->given_count + 1, sizeof *edits->renames);
  if (!edits->renames)
    return tml_fail_no_memory(&job->error);
  for (const cli_given *given = options->given; given < options->given + options->given_count;
       given++) {
    if (given->option != CLI_RENAME_COMM)
      continue;
    const char *equals = strchr(given->value, '=');
    if (!equals || !equals[1])
      return cli_misuse(job, "--rename-comm takes OLD=NEW, not \"%s\"", given->value);
    edits->renames[edits->rename_count++] = (tml_perf_rename){
        tml_bytes_of(given->value, (size_t)(equals - given->value)), tml_text(equals + 1), 0};
  }
  return TML_OK;
}

static tml_status run_edit(cli_job *job) {
  if (job->input->format != &tml_perf_descriptor)
    return tml_refuse_job(job->input->format, "edit", &job->error);
  tml_perf_edits edits = {.exclude_kernel = job->options->value[CLI_EXCLUDE_KERNEL],
                          .adjust_chains = job->options->value[CLI_ADJUST_CALLCHAINS]};
  tml_perf_reader *reader = NULL;
  tml_status status = read_renames(job, &edits);
  if (status == TML_OK)
    status = tml_perf_reader_open(job->input->input, &reader, &job->error);
  if (status == TML_OK)
    status = tml_perf_edit(reader, &edits, job->out, &job->losses, &job->error);
  for (size_t i = 0; i < edits.rename_count && status == TML_OK; i++)
    if (!edits.renames[i].count)
      cli_note("no thread is called \"%.*s\"", (int)edits.renames[i].from.size,
               (const char *)edits.renames[i].from.data);
  tml_perf_reader_close(reader);
  free(edits.renames);
  return status;
}

const cli_command cli_edit_command = {
    .name = "edit",
    .operands = "FILE -o OUT",
    .summary = "change the samples and thread names of a perf file",
    .run = run_edit,
    .takes = CLI_TAKES(EXCLUDE_KERNEL) | CLI_TAKES(ADJUST_CALLCHAINS) | CLI_TAKES(RENAME_COMM),
    .needs = CLI_TAKES(OUTPUT),
};
