/* From a parsed command line to an exit code. */
#include "toolkit/cli/job.h"

#include "toolkit/cli/output.h"
#include "toolkit/cli/terminal.h"
#include "toolkit/go/descriptor.h"
#include "toolkit/registry.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static const char standard_name[] = "standard output";

tml_status cli_misuse(cli_job *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  job->error = (tml_error){.status = TML_INVALID};
  vsnprintf(job->error.message, sizeof job->error.message, format, arguments);
  va_end(arguments);
  job->is_misused = true;
  return TML_INVALID;
}

static void show_note(void *context, const char *text) {
  (void)context;
  cli_note("%s", text);
}

tml_job cli_library_job(cli_job *job) {
  const char *const *value = job->options->value;
  return (tml_job){.format = job->input->format,
                   .name = job->input->name,
                   .input = job->input->input,
                   .source = tml_input_source(job->input->input),
                   .parser = &job->parser,
                   .out = job->out,
                   .report = job->report,
                   .losses = &job->losses,
                   .error = &job->error,
                   .note = show_note,
                   .assumed_version = job->assumed_version,
                   .json = value[CLI_JSON] != NULL,
                   .from = TML_EARLIEST,
                   .until = TML_LATEST,
                   .symfs = value[CLI_SYMFS],
                   .kallsyms = value[CLI_KALLSYMS]};
}

tml_status cli_delegate(cli_job *job, tml_job *work, tml_job_kind kind) {
  tml_status status = cli_window(job, &work->from, &work->until);
  if (status == TML_OK)
    status = tml_job_run(work, kind);
  job->is_misused |= work->is_misused;
  return status;
}

static tml_status read_assumed_version(cli_job *job) {
  const char *text = job->options->value[CLI_ASSUME_VERSION];
  job->assumed_version = text ? tml_tool_parse_version(text) : 0;
  return !text || job->assumed_version
             ? TML_OK
             : cli_misuse(job, "--assume-version takes a version such as 26, not \"%s\"", text);
}

static tml_status recognise_text(cli_job *job, cli_input *input) {
  job->parser = tml_parser_of(tml_input_source(input->input));
  if (job->options->value[CLI_EVENTS]) {
    input->format = &tml_go2_descriptor;
    return TML_OK;
  }
  tml_status status = tml_tool_find_dump(&job->parser, &job->error);
  return status == TML_OK
             ? tml_recognise_dump(&job->parser, job->assumed_version, &input->format, &job->error)
             : status;
}

static tml_status open_input(cli_job *job, cli_input *input, const char *path) {
  job->input = input;
  input->name = strcmp(path, "-") == 0 ? "standard input" : path;
  tml_status status = tml_input_open(path, &input->input, &job->error);
  if (status != TML_OK)
    return status;
  const cli_command *command = job->options->command;
  if (!command->prints || job->options->value[CLI_OUTPUT] || !isatty(STDOUT_FILENO))
    cli_watch_progress(input->input);
  return command->reads_text ? recognise_text(job, input)
                             : tml_recognise(tml_input_source(input->input), job->assumed_version,
                                             &input->format, &job->error);
}

static tml_status open_inputs(cli_job *job) {
  job->inputs = calloc(job->options->file_count, sizeof *job->inputs);
  if (!job->inputs)
    return tml_fail_no_memory(&job->error);
  for (size_t i = 0; i < job->options->file_count; i++) {
    tml_status status = open_input(job, &job->inputs[job->input_count++], job->options->files[i]);
    if (status != TML_OK)
      return status;
  }
  job->input = job->inputs;
  return TML_OK;
}

static tml_status open_output(cli_job *job, cli_output *file) {
  const char *path = job->options->value[CLI_OUTPUT];
  if (!path || strcmp(path, "-") == 0)
    return TML_OK;
  tml_status status = cli_output_open(file, path, false, &job->error);
  if (status != TML_OK) {
    job->input = NULL;
    return status;
  }
  job->out = &file->sink;
  job->out_name = path;
  return TML_OK;
}

/* Half of a text is not worth assembling. */
static bool is_worth_keeping(const cli_job *job, tml_status status) {
  return job->options->command->reads_text ? status == TML_OK : tml_tool_keeps(status, job->out);
}

/* The file takes its place last, so that it appears only if all else has worked. */
static tml_status deliver(cli_job *job, tml_status status, cli_output *standard, cli_output *file) {
  tml_error failure;
  cli_hide_progress();
  if (tml_sink_flush(job->report, &failure) != TML_OK ||
      cli_output_keep(standard, &failure) != TML_OK) {
    job->out = &standard->sink;
    job->out_name = standard_name;
  } else if (job->out != &file->sink || !is_worth_keeping(job, status) ||
             cli_output_keep(file, &failure) == TML_OK) {
    return status;
  }
  job->error = failure;
  return failure.status;
}

static int conclude(cli_job *job, tml_status status) {
  for (size_t i = 0; i < job->losses.count && (status == TML_OK || status == TML_TRUNCATED); i++)
    cli_note("%" PRIu64 " %s", job->losses.entries[i].count, job->losses.entries[i].reason);
  if (status == TML_OK)
    return job->is_over_limit ? CLI_EXIT_OVER_LIMIT : TML_EXIT_DONE;
  char text[2048];
  const char *name = job->input ? job->input->name : NULL;
  if (job->out->failure && status == TML_IO)
    name = job->out_name;
  if (name && !job->is_misused)
    tml_error_describe(&job->error, name, text, sizeof text);
  /* A reader that has seen enough, such as head, is no reason to complain. */
  if (job->out->failure != EPIPE)
    cli_note("%s", name && !job->is_misused ? text : job->error.message);
  return job->is_misused ? TML_EXIT_MISUSED : tml_tool_exit_code(status);
}

int cli_run(const cli_options *options) {
  const char *path = options->value[CLI_OUTPUT];
  cli_output standard, file = {0};
  tml_sink aside = tml_sink_of_file(stderr);
  cli_job job = {.options = options,
                 .out = &standard.sink,
                 .out_name = standard_name,
                 .report = path && strcmp(path, "-") == 0 ? &aside : &standard.sink};

  tml_status status = cli_output_open(&standard, "-", false, &job.error);
  if (status == TML_OK)
    status = read_assumed_version(&job);
  if (status == TML_OK)
    status = open_inputs(&job);
  if (status == TML_OK)
    status = open_output(&job, &file);
  if (status == TML_OK)
    status = options->command->run(&job);
  else if (options->command->report_unread && !job.is_misused)
    status = options->command->report_unread(&job, status);

  int code = conclude(&job, deliver(&job, status, &standard, &file));

  tml_parser_free(&job.parser);
  for (size_t i = 0; i < job.input_count; i++)
    tml_input_close(job.inputs[i].input);
  free(job.inputs);
  cli_output_close(&file);
  cli_output_close(&standard);
  tml_sink_free(&aside);
  return code;
}
