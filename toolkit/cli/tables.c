/* --table. */
#include "toolkit/cli/job.h"
#include "toolkit/engine/engine.h"

#include <stdlib.h>

static bool has_table(const cli_input *input, tml_bytes name) {
  for (size_t i = 0; i < input->streams.count; i++)
    if (tml_find_table(input->streams.files[i].meaning, name))
      return true;
  return input->format->kind == TML_TRACE_SPEC && input->format->meaning &&
         tml_find_table(input->format->meaning, name);
}

static tml_status read_table(cli_job *job, const char *text) {
  const char *equals = strchr(text, '=');
  if (!equals || equals == text || !equals[1])
    return cli_misuse(job, "--table takes NAME=FILE, not \"%s\"", text);
  const char *path = equals + 1, *output = job->options->value[CLI_OUTPUT];
  int size = (int)(equals - text);
  tml_bytes name = tml_bytes_of(text, (size_t)size);
  bool is_known = false;
  for (size_t i = 0; i < job->input_count; i++)
    is_known |= has_table(&job->inputs[i], name);
  if (!is_known)
    return cli_misuse(job, "%s have no table \"%.*s\" for --table to fill",
                      job->inputs->format->plural, size, text);
  for (size_t i = 0; i < job->table_count; i++)
    if (tml_bytes_equal(job->tables[i].name, name))
      return cli_misuse(job, "--table gives \"%.*s\" twice", size, text);
  if (output && tml_is_same_file(path, output))
    return cli_misuse(job, "-o would replace the file of --table");

  tml_supplied_table *table = &job->tables[job->table_count++];
  tml_input *input;
  table->name = name;
  tml_status status = tml_input_open(path, &input, &job->error);
  if (status == TML_OK)
    status = tml_supplied_table_read(table, tml_input_source(input), &job->error);
  tml_input_close(input);
  job->culprit = status == TML_OK ? NULL : path;
  return status == TML_TRUNCATED ? (job->error.status = TML_INVALID) : status;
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
