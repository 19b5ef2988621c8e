/* --table. */
#include "toolkit/cli/job.h"

#include <stdlib.h>

static tml_status read_table(cli_job *job, const char *text) {
  const char *equals = strchr(text, '=');
  if (!equals || equals == text || !equals[1])
    return cli_misuse(job, "--table takes NAME=FILE, not \"%s\"", text);
  const char *path = equals + 1, *output = job->options->value[CLI_OUTPUT];
  int size = (int)(equals - text);
  tml_bytes name = tml_bytes_of(text, (size_t)size);
  if (!tml_inputs_have_table(job->inputs, job->input_count, name))
    return cli_misuse(job, "%s have no table \"%.*s\" for --table to fill",
                      job->inputs->format->plural, size, text);
  for (size_t i = 0; i < job->table_count; i++)
    if (tml_bytes_equal(job->tables[i].name, name))
      return cli_misuse(job, "--table gives \"%.*s\" twice", size, text);
  if (output && tml_is_same_file(path, output))
    return cli_misuse(job, "-o would replace the file of --table");

  tml_supplied_table *table = &job->tables[job->table_count++];
  table->name = name;
  tml_status status = tml_supplied_table_load(table, path, &job->error);
  job->culprit = status == TML_OK ? NULL : path;
  return status;
}

tml_status cli_read_tables(cli_job *job) {
  const cli_options *options = job->options;
  job->tables = calloc(options->given_count + 1, sizeof *job->tables);
  if (!job->tables)
    return tml_fail_no_memory(&job->error);
  tml_status status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < options->given_count; i++)
    if (options->given[i].option == CLI_TABLE)
      status = read_table(job, options->given[i].value);
  return status;
}

void cli_free_tables(cli_job *job) {
  for (size_t i = 0; i < job->table_count; i++)
    tml_supplied_table_free(&job->tables[i]);
  free(job->tables);
}
