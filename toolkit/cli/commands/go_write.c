/* assemble --events, and convert --to go1.NN. */
#include "toolkit/cli/records.h"

#include "toolkit/go/rewrite.h"
#include "toolkit/go/script.h"

#include <inttypes.h>

static const char version_prefix[] = "go1.";

static bool is_script(const cli_options *options) {
  return options->value[CLI_EVENTS];
}

static tml_status run_assemble(cli_job *job) {
  tml_go_writer *writer;
  tml_status status = tml_go_writer_open(
      &writer, job->out, job->assumed_version ? job->assumed_version : tml_go_newest_version(),
      &job->error);
  if (status == TML_INVALID)
    return cli_misuse(job, "%s", job->error.message);
  if (status == TML_OK)
    status = tml_go_script_write(job->input->source, writer, &job->error);
  if (status == TML_OK)
    status = tml_go_writer_finish(writer, &job->error);
  tml_go_writer_close(writer);
  return cli_report_assembled(job, status);
}

static bool is_to_go(const cli_options *options) {
  const char *format = options->value[CLI_TO];
  return format && tml_starts_with(tml_text(format), tml_text(version_prefix));
}

static tml_status read_target_version(cli_job *job, uint32_t *version) {
  const char *format = job->options->value[CLI_TO];
  for (*version = tml_go2_format.versions[0]; *version <= tml_go_newest_version(); ++*version) {
    char name[32];
    snprintf(name, sizeof name, "%s%" PRIu32, version_prefix, *version);
    if (strcmp(format, name) == 0)
      return TML_OK;
  }
  return cli_misuse(job, "--to takes go1.%" PRIu32 " to go1.%" PRIu32 ", not \"%s\"",
                    tml_go2_format.versions[0], tml_go_newest_version(), format);
}

static tml_status refuse_model_options(cli_job *job) {
  if (job->input_count > 1)
    return cli_misuse(job, "a Go trace is written from one file, not %zu", job->input_count);
  for (size_t i = 0; i < job->options->given_count; i++) {
    cli_option option = job->options->given[i].option;
    if (option != CLI_OUTPUT && option != CLI_TO && option != CLI_FROM && option != CLI_UNTIL &&
        option != CLI_ASSUME_VERSION)
      return cli_misuse(job, "--%s does not apply to --to %s", cli_option_name(option),
                        job->options->value[CLI_TO]);
  }
  return TML_OK;
}

static tml_status run_convert(cli_job *job) {
  uint32_t version;
  int64_t from = 0, until = INT64_MAX;
  if (read_target_version(job, &version) != TML_OK || refuse_model_options(job) != TML_OK ||
      cli_duration(job, CLI_FROM, &from) != TML_OK ||
      cli_duration(job, CLI_UNTIL, &until) != TML_OK)
    return job->error.status;
  if (!(CLI_KIND(job->input->kind) & CLI_GO))
    return tml_fail(&job->error, TML_INVALID, 0, "only a Go trace converts to %s",
                    job->options->value[CLI_TO]);
  tml_go_reader *reader;
  tml_status status =
      tml_go_reader_open(&reader, job->input->source, job->assumed_version, &job->error);
  bool has_window = (from || until < INT64_MAX) && job->input->kind == TML_TRACE_GO2;
  if (status == TML_OK)
    status = has_window
                 ? tml_go_cut(reader, from, until, version, job->out, &job->losses, &job->error)
                 : tml_go_convert(reader, version, job->out, &job->losses, &job->error);
  tml_go_reader_close(reader);
  return status;
}

const cli_handler cli_go_write_handlers[] = {
    {"assemble", CLI_ANY, run_assemble, is_script},
    {"convert", CLI_ANY, run_convert, is_to_go},
    {0},
};
