/* From a parsed command line to an exit code. */
#include "toolkit/cli/job.h"

#include "generated/fxt/fxt.h"
#include "generated/go1/go1.h"
#include "generated/go2/go2.h"
#include "generated/perf/perf.h"
#include "runtime/file.h"
#include "toolkit/cli/output.h"
#include "toolkit/cli/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
  const char *plural;
  const tml_format *format;
} kinds[] = {
    [TML_TRACE_GO1] = {"traces from before Go 1.22", &tml_go1_format},
    [TML_TRACE_GO2] = {"Go traces", &tml_go2_format},
    [TML_TRACE_PERF] = {"perf files", &tml_perf_format},
    [TML_TRACE_FXT] = {"FXT traces", &tml_fxt_format},
    [TML_TRACE_JSON] = {"Chrome JSON, which has no binary records", NULL},
};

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

static bool is_command(const cli_job *job, const char *name) {
  return strcmp(job->options->command->name, name) == 0;
}

/* People write a Go version as 26, 1.26 or go1.26. */
static tml_status read_assumed_version(cli_job *job) {
  const char *text = job->options->value[CLI_ASSUME_VERSION];
  if (!text)
    return TML_OK;
  const char *dot = strrchr(text, '.'), *digits = dot ? dot + 1 : text;
  size_t size = strspn(digits, "0123456789");
  job->assumed_version = size <= 9 && !digits[size] ? (uint32_t)strtoul(digits, NULL, 10) : 0;
  return job->assumed_version
             ? TML_OK
             : cli_misuse(job, "--assume-version takes a version such as 26, not \"%s\"", text);
}

/* Moves the parser to the dump's first line. In one of Go's test archives, that is its last part.
 */
static tml_status detect_dump(cli_job *job, tml_trace_kind *kind) {
  tml_parser *parser = &job->parser;
  tml_status status = tml_parser_next(parser, &job->error);
  if (status == TML_OK && tml_starts_with(parser->first_line, TML_TEXT("-- "))) {
    while (status == TML_OK && !tml_bytes_equal(parser->first_line, TML_TEXT("-- trace --")))
      status = tml_parser_next(parser, &job->error);
    if (status == TML_OK)
      status = tml_parser_next(parser, &job->error);
  }
  if (status != TML_OK && status != TML_END)
    return status;

  for (*kind = 0; status == TML_OK && kinds[*kind].format; ++*kind) {
    uint32_t version;
    if (tml_is_dump_of(kinds[*kind].format, parser, &version) &&
        (*kind != TML_TRACE_GO1 || version < tml_go2_format.versions[0]))
      return TML_OK;
  }
  tml_fail(&job->error, TML_INVALID, 0, "%s",
           status == TML_END ? "the text holds no trace"
                             : "a dump starts with \"Trace Go1.NN\", \"Trace perf\" or \"Trace "
                               "fxt\"; for a script of Go events, add --events");
  return tml_parser_blame(parser, &job->error);
}

static tml_status open_input(cli_job *job, cli_input *input, const char *path) {
  job->input = input;
  input->name = strcmp(path, "-") == 0 ? "standard input" : path;
  tml_status status = tml_input_open(path, &input->input, &job->error);
  if (status != TML_OK)
    return status;
  input->source = tml_input_source(input->input);
  bool prints =
      (is_command(job, "dump") || is_command(job, "events")) && !job->options->value[CLI_OUTPUT];
  if (!prints || !isatty(STDOUT_FILENO))
    cli_watch_progress(input->input);

  if (is_command(job, "assemble")) {
    job->parser = tml_parser_of(input->source);
    input->kind = TML_TRACE_GO2;
    status = job->options->value[CLI_EVENTS] ? TML_OK : detect_dump(job, &input->kind);
  } else {
    status = tml_detect(input->source, &input->kind, &job->error);
  }
  if (status == TML_OK && job->assumed_version && CLI_KIND(input->kind) & CLI_GO)
    input->kind = job->assumed_version < tml_go2_format.versions[0] ? TML_TRACE_GO1 : TML_TRACE_GO2;
  input->format = status == TML_OK ? kinds[input->kind].format : NULL;
  return status;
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

static tml_status run_handler(cli_job *job, cli_output *file) {
  const char *command = job->options->command->name, *path = job->options->value[CLI_OUTPUT];
  const cli_handler *handler = cli_find_handler(command, job->input->kind, job->options);
  if (!handler)
    return tml_fail(&job->error, TML_INVALID, 0, "`%s` does not apply to %s", command,
                    kinds[job->input->kind].plural);
  if (!path || strcmp(path, "-") == 0)
    return handler->run(job);

  tml_status status = cli_output_open(file, path, false, &job->error);
  if (status != TML_OK) {
    job->input = NULL;
    return status;
  }
  job->out = &file->sink;
  job->out_name = path;
  return handler->run(job);
}

/* Half of a text is not worth assembling, and a cut that left nothing gives no file. */
static bool is_worth_keeping(const cli_job *job, tml_status status) {
  return status == TML_OK || (status == TML_TRUNCATED && !is_command(job, "assemble") &&
                              (job->out->size || job->out->flushed));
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
    return 0;
  char text[2048];
  const char *name = job->input ? job->input->name : NULL;
  if (job->out->failure && status == TML_IO)
    name = job->out_name;
  if (name && !job->is_misused)
    tml_error_describe(&job->error, name, text, sizeof text);
  /* A reader that has seen enough, such as head, is no reason to complain. */
  if (job->out->failure != EPIPE)
    cli_note("%s", name && !job->is_misused ? text : job->error.message);
  return job->is_misused ? 2 : status == TML_TRUNCATED ? 3 : 1;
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
    status = run_handler(&job, &file);
  if (is_command(&job, "check") && !job.is_misused)
    status = cli_report_check(&job, status);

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
