/* From a parsed command line to an exit code. */
#include "toolkit/cli/job.h"

#include "toolkit/cli/terminal.h"
#include "toolkit/go/descriptor.h"
#include "toolkit/io/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

tml_status cli_misuse(cli_job *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  job->error = (tml_error){.status = TML_INVALID};
  vsnprintf(job->error.message, sizeof job->error.message, format, arguments);
  va_end(arguments);
  job->is_misused = true;
  return TML_INVALID;
}

tml_job cli_library_job(cli_job *job) {
  const char *const *value = job->options->value;
  tml_job work = {.error = &job->error, .from = TML_EARLIEST, .until = TML_LATEST};
  tml_job_take_input(&work, job->input);
  work.parser = &job->parser;
  work.out = job->out;
  work.outputs = job->writes_folder ? &job->files : NULL;
  work.report = job->report;
  work.losses = &job->losses;
  work.listener = cli_listener;
  work.assumed_version = job->assumed_version;
  work.json = value[CLI_JSON] != NULL;
  work.tables = job->tables;
  work.table_count = job->table_count;
  work.symfs = value[CLI_SYMFS];
  work.kallsyms = value[CLI_KALLSYMS];
  work.keeps_mangled_names = value[CLI_NO_DEMANGLE] != NULL;
  return work;
}

tml_status cli_delegate(cli_job *job, tml_job *work, tml_job_kind kind) {
  tml_status status = cli_window(job, &work->from, &work->until);
  if (status == TML_OK)
    status = tml_job_run(work, kind);
  job->is_misused |= work->is_misused;
  job->culprit = work->culprit;
  return status;
}

static tml_status read_assumed_version(cli_job *job) {
  const char *text = job->options->value[CLI_ASSUME_VERSION];
  job->assumed_version = text ? tml_tool_parse_version(text) : 0;
  return !text || job->assumed_version
             ? TML_OK
             : cli_misuse(job, "--assume-version takes a version such as 26, not \"%s\"", text);
}

static tml_status open_spec(cli_job *job) {
  const char *name = job->options->value[CLI_SPEC];
  if (name && job->options->value[CLI_EVENTS])
    return cli_misuse(job, "--events writes a Go trace, so --spec does not apply");
  if (!name || tml_find_spec(name, &job->module, &cli_listener, &job->spec, &job->error) == TML_OK)
    return TML_OK;
  job->culprit = name;
  return job->error.status;
}

static tml_status recognise_text(cli_job *job, cli_input *input) {
  job->parser = tml_parser_of(tml_input_source(input->input));
  if (job->options->value[CLI_EVENTS]) {
    input->format = &tml_go2_descriptor;
    return TML_OK;
  }
  tml_status status = tml_tool_find_dump(&job->parser, &job->error);
  return status == TML_OK && !job->spec
             ? tml_recognise_dump(&job->parser, job->assumed_version, &input->format, &job->error)
             : status;
}

static tml_status open_input(cli_job *job, cli_input *input, const char *path) {
  job->input = input;
  tml_outputs_note_input(&job->files, path);
  const cli_command *command = job->options->command;
  if (command->reads_text && tml_is_folder(path) && strcmp(path, "-") != 0)
    return cli_misuse(job, "%s is a folder, and `%s` reads text", path, command->name);
  tml_status status = tml_trace_input_open(input, path, job->spec, &cli_listener, &job->error);
  for (size_t i = 0; status == TML_OK && !command->prints && i < input->streams.count; i++)
    cli_watch_progress(input->streams.files[i].input);
  if (status != TML_OK || !input->input)
    return status;
  if (!command->prints || job->options->value[CLI_OUTPUT] || !isatty(STDOUT_FILENO))
    cli_watch_progress(input->input);
  return command->reads_text
             ? recognise_text(job, input)
             : tml_trace_input_recognise(input, job->spec, job->options->file_count > 1,
                                         job->assumed_version, &job->error);
}

/* Files of one spec are the streams of one trace, unless a command is to take each by itself or to
 * move it in time. */
static tml_status join_last_input(cli_job *job) {
  const cli_options *options = job->options;
  cli_input *last = &job->inputs[job->input_count - 1];
  bool merges = options->command->takes & CLI_TAKES(OFFSET) && !options->value[CLI_OFFSET] &&
                !options->value[CLI_CSV];
  bool needs_to = options->command->reads_one_trace && last > job->inputs;
  cli_input *kin =
      merges || needs_to ? tml_find_kin(job->inputs, job->input_count - 1, last) : NULL;
  if (kin) {
    job->input = kin;
    job->input_count--;
    return tml_trace_input_join(kin, last, &job->error);
  }
  return needs_to ? cli_misuse(job, "give one file only, or the files of one trace that has a spec")
                  : TML_OK;
}

static tml_status open_inputs(cli_job *job) {
  job->inputs = calloc(job->options->file_count, sizeof *job->inputs);
  if (!job->inputs)
    return tml_fail_no_memory(&job->error);
  for (size_t i = 0; i < job->options->file_count; i++) {
    tml_status status = open_input(job, &job->inputs[job->input_count++], job->options->files[i]);
    if (status == TML_OK)
      status = join_last_input(job);
    if (status != TML_OK)
      return status;
  }
  job->input = job->inputs;
  return TML_OK;
}

static const tml_outputs *unfinished;

static void abandon_outputs(int number) {
  if (unfinished) /* NOLINTNEXTLINE(bugprone-signal-handler): it only unlinks. */
    tml_outputs_abandon(unfinished);
  signal(number, SIG_DFL);
  raise(number);
}

static void abandon_on_signals(const tml_outputs *outputs) {
  static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
  unfinished = outputs;
  for (size_t i = 0; i < TML_COUNT(fatal); i++)
    if (signal(fatal[i], abandon_outputs) == SIG_IGN)
      signal(fatal[i], SIG_IGN);
}

/* A trace may be rewritten in place, but what explains it is no trace, and would be lost. */
static tml_status check_output_path(cli_job *job, const char *path) {
  static const cli_option sources[] = {CLI_SPEC, CLI_KEY, CLI_KALLSYMS};
  for (size_t i = 0; i < TML_COUNT(sources); i++) {
    const char *source = job->options->value[sources[i]];
    if (source && access(source, F_OK) == 0 && tml_is_same_file(source, path))
      return cli_misuse(job, "-o would replace the file of --%s", cli_option_name(sources[i]));
  }
  return TML_OK;
}

static tml_status open_output(cli_job *job) {
  const char *path = job->options->value[CLI_OUTPUT];
  abandon_on_signals(&job->files);
  job->writes_folder =
      path && job->options->command->rewrites && (!job->input->input || job->input_count > 1);
  if (!path || (tml_is_standard_output(path) && !job->writes_folder))
    return TML_OK;
  job->files.secrecy = job->options->command->redacts ? TML_SHAREABLE : TML_AS_INPUTS;
  tml_status status = check_output_path(job, path);
  if (status == TML_OK)
    status = job->writes_folder ? tml_outputs_add_folder(&job->files, path, &job->error)
                                : tml_outputs_add(&job->files, path, &job->out, &job->error);
  if (status != TML_OK)
    job->input = NULL;
  return status;
}

/* Half of a text is not worth assembling. */
bool cli_keeps(const cli_job *job, tml_status status) {
  if (status != TML_TRUNCATED || job->options->command->reads_text)
    return status == TML_OK;
  return job->writes_folder || tml_tool_keeps(status, job->out);
}

/* The files take their places last, so that they appear only if all else has worked. */
static tml_status deliver(cli_job *job, tml_status status, tml_outputs *standard) {
  bool keeps = cli_keeps(job, status);
  tml_error failure;
  cli_hide_progress();
  if (tml_outputs_keep(standard, &failure) != TML_OK ||
      (job->report && tml_sink_flush(job->report, &failure) != TML_OK) ||
      (keeps && tml_outputs_keep(&job->files, &failure) != TML_OK)) {
    job->error = failure;
    return failure.status;
  }
  return keeps || !job->options->value[CLI_OUTPUT] ? status
                                                   : tml_tool_without_output(status, &job->error);
}

/* Reasons are in the plural, so a count of one stands after its reason. */
static void note_losses(const tml_losses *losses) {
  for (const tml_loss *loss = losses->entries; loss < losses->entries + losses->count; loss++)
    if (loss->count == 1)
      cli_note("%s: 1", loss->reason);
    else
      cli_note("%" PRIu64 " %s", loss->count, loss->reason);
}

static int conclude(cli_job *job, tml_status status, const tml_outputs *standard) {
  if (status == TML_OK || status == TML_TRUNCATED)
    note_losses(&job->losses);
  if (status == TML_OK)
    return job->is_over_limit ? CLI_EXIT_OVER_LIMIT : TML_EXIT_DONE;
  int cause = 0;
  const char *name = status == TML_IO ? tml_outputs_failure(standard, &cause) : NULL;
  if (!name && status == TML_IO)
    name = tml_outputs_failure(&job->files, &cause);
  if (!name)
    name = job->culprit ? job->culprit : job->input ? job->input->name : NULL;
  char text[2048];
  if (name && !job->is_misused)
    tml_error_describe(&job->error, name, text, sizeof text);
  /* A reader that has seen enough, such as head, is no reason to complain. */
  if (cause != EPIPE)
    cli_note("%s", name && !job->is_misused ? text : job->error.message);
  return job->is_misused ? TML_EXIT_MISUSED : tml_tool_exit_code(status);
}

static tml_status run(cli_job *job) {
  const cli_command *command = job->options->command;
  tml_status status = read_assumed_version(job);
  if (status == TML_OK)
    status = open_spec(job);
  if (status != TML_OK)
    return status;
  status = open_inputs(job);
  if (status != TML_OK)
    return command->report_unread && !job->is_misused ? command->report_unread(job, status)
                                                      : status;
  status = cli_read_tables(job);
  if (status == TML_OK)
    status = open_output(job);
  return status == TML_OK ? command->run(job) : status;
}

int cli_run(const cli_options *options) {
  const char *path = options->value[CLI_OUTPUT];
  tml_outputs standard = {0};
  tml_sink aside = tml_sink_of_file(stderr);
  cli_job job = {.options = options};
  tml_status status = tml_outputs_add(&standard, "-", &job.out, &job.error);
  job.report = path && tml_is_standard_output(path) ? &aside : job.out;
  if (status == TML_OK)
    status = run(&job);
  int code = conclude(&job, deliver(&job, status, &standard), &standard);

  tml_parser_free(&job.parser);
  for (size_t i = 0; i < job.input_count; i++)
    tml_trace_input_close(&job.inputs[i]);
  free(job.inputs);
  cli_free_tables(&job);
  tml_outputs_close(&job.files);
  unfinished = NULL;
  tml_outputs_close(&standard);
  tml_sink_free(&aside);
  return code;
}
