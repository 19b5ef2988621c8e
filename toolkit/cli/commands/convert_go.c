/* convert --to go1.NN. */
#include "toolkit/cli/commands/convert_go.h"

#include "toolkit/go/descriptor.h"
#include "toolkit/go/rewrite.h"
#include "toolkit/go/writer.h"

#include <inttypes.h>

static tml_status read_target_version(cli_job *job, uint32_t *version) {
  const char *format = job->options->value[CLI_TO];
  for (*version = tml_go2_format.versions[0]; *version <= tml_go_newest_version(); ++*version) {
    char name[32];
    snprintf(name, sizeof name, "%s%" PRIu32, CLI_GO_TARGET, *version);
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

tml_status cli_convert_to_go(cli_job *job) {
  uint32_t version;
  int64_t from = 0, until = INT64_MAX;
  if (read_target_version(job, &version) != TML_OK || refuse_model_options(job) != TML_OK ||
      cli_duration(job, CLI_FROM, &from) != TML_OK ||
      cli_duration(job, CLI_UNTIL, &until) != TML_OK)
    return job->error.status;
  if (!tml_is_go(job->input->format))
    return tml_fail(&job->error, TML_INVALID, 0, "only a Go trace converts to %s",
                    job->options->value[CLI_TO]);
  tml_go_reader *reader;
  tml_status status = tml_go_reader_open(&reader, tml_input_source(job->input->input),
                                         job->assumed_version, &job->error);
  bool has_window = (from || until < INT64_MAX) && job->input->format == &tml_go2_descriptor;
  if (status == TML_OK)
    status = has_window
                 ? tml_go_cut(reader, from, until, version, job->out, &job->losses, &job->error)
                 : tml_go_convert(reader, version, job->out, &job->losses, &job->error);
  tml_go_reader_close(reader);
  return status;
}
