/* convert, to the formats that are written from the stream of events. */
#include "toolkit/cli/commands/convert_go.h"
#include "toolkit/cli/import.h"
#include "toolkit/export/targets.h"

static tml_status open_exporter(cli_job *job, const tml_export_target *format,
                                tml_consumer **exporter) {
  static const char *const weights[] = {"period", "samples", NULL};
  tml_export_options common = {.losses = &job->losses};
  if (cli_profile(job, &common.profile) != TML_OK)
    return job->error.status;
  tml_profile_options options = tml_usual_profile_options(format, common);
  unsigned counts = options.counts_samples;
  if (cli_choice(job, CLI_WEIGHT, weights, &counts) != TML_OK)
    return job->error.status;
  options.counts_samples = counts;
  options.takes_totals = true;
  options.folds_spans = !job->options->value[CLI_PROFILE];
  options.labels_threads = tml_count_go_inputs(job->inputs, job->input_count) < job->input_count;
  return tml_export_target_open(format, job->out, &options, exporter, &job->error);
}

static tml_status run_convert(cli_job *job) {
  static const char choices[] = TML_EXPORT_TARGETS " or, for a Go trace, go1.NN";
  const char *name = job->options->value[CLI_TO], *path = job->options->value[CLI_OUTPUT];
  if (name && tml_starts_with(tml_text(name), TML_TEXT(CLI_GO_TARGET)))
    return cli_convert_to_go(job);
  const tml_export_target *format = tml_find_export_target(name, path);
  if (!format && name)
    return cli_misuse(job, "--to takes %s; not \"%s\"", choices, name);
  if (!format)
    return cli_misuse(job, "the name \"%s\" implies no format; add --to with %s", path, choices);
  if (job->options->value[CLI_PROFILE] && !format->open_profile)
    return cli_misuse(job, "--profile applies to pprof, folded and svg output only");
  if (job->options->value[CLI_WEIGHT] &&
      (!format->open_profile || format->open_profile == tml_pprof_open))
    return cli_misuse(job, "--weight applies to folded and svg output only");

  tml_consumer *exporter = NULL;
  tml_status status = open_exporter(job, format, &exporter);
  if (status == TML_OK)
    status = cli_import(job, job->inputs, job->input_count, exporter);
  tml_consumer_close(exporter);
  if (!cli_has_result(status))
    job->out->size = 0; /* A pipe gets no opening of a file that will not follow. */
  return status;
}

const cli_command cli_convert_command = {
    .name = "convert",
    .operands = "FILE... -o OUT",
    .summary = "write traces in another format, on one timeline",
    .run = run_convert,
    .takes = CLI_TAKES(TO) | CLI_TAKES(PROFILE) | CLI_TAKES(WEIGHT) | CLI_IMPORT_OPTIONS,
    .needs = CLI_TAKES(OUTPUT),
    .takes_many_files = true,
};
