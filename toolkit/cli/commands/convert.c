/* convert, to the formats that are written from the stream of events. */
#include "toolkit/cli/commands/convert_go.h"
#include "toolkit/cli/import.h"
#include "toolkit/export/profile/profile.h"

#include <strings.h>

typedef struct target {
  const char *name;
  tml_exporter_opener *open_timeline; /* One of these two is NULL. */
  tml_profile_opener *open_profile;
  const char *extensions[5];
} target;

static const target targets[] = {
    {"json", tml_json_exporter_open, NULL, {".json"}},
    {"perfetto", tml_perfetto_exporter_open, NULL, {".pftrace", ".perfetto-trace", ".perfetto"}},
    {"fxt", tml_fxt_exporter_open, NULL, {".fxt"}},
    {"folded", NULL, tml_folded_open, {".folded", ".collapsed"}},
    {"pprof", NULL, tml_pprof_open, {".pprof", ".prof", ".pb.gz", ".pprof.gz"}},
    {"svg", NULL, tml_flame_graph_open, {".svg"}},
};

static bool has_extension_of(const char *path, const target *format) {
  size_t size = strlen(path);
  for (const char *const *extension = format->extensions; *extension; extension++)
    if (size >= strlen(*extension) && strcasecmp(path + size - strlen(*extension), *extension) == 0)
      return true;
  return false;
}

static const target *find_target(const char *name, const char *path) {
  for (size_t i = 0; i < TML_COUNT(targets); i++)
    if (name ? strcmp(name, targets[i].name) == 0 : has_extension_of(path, &targets[i]))
      return &targets[i];
  return NULL;
}

/* Folded stacks count samples, as the tools that read them expect. A graph shows true shares. */
static tml_status open_profile(cli_job *job, const target *format, tml_consumer **exporter) {
  static const char *const weights[] = {"period", "samples", NULL};
  tml_profile_options options = {{.losses = &job->losses},
                                 .folds_spans = !job->options->value[CLI_PROFILE],
                                 .labels_threads = cli_count_go_inputs(job) < job->input_count};
  tml_status status = cli_profile(job, &options.common.profile);
  unsigned counts =
      format->open_profile == tml_folded_open && options.common.profile == TML_PROFILE_CPU;
  if (status == TML_OK)
    status = cli_choice(job, CLI_WEIGHT, weights, &counts);
  options.counts_samples = counts;
  return status == TML_OK ? format->open_profile(job->out, &options, exporter, &job->error)
                          : status;
}

static tml_status run_convert(cli_job *job) {
  static const char choices[] =
      "json, perfetto, fxt, folded, pprof, svg or, for a Go trace, go1.NN";
  const char *name = job->options->value[CLI_TO], *path = job->options->value[CLI_OUTPUT];
  if (name && tml_starts_with(tml_text(name), TML_TEXT(CLI_GO_TARGET)))
    return cli_convert_to_go(job);
  const target *format = find_target(name, path);
  if (!format && name)
    return cli_misuse(job, "--to takes %s; not \"%s\"", choices, name);
  if (!format)
    return cli_misuse(job, "the name \"%s\" implies no format; add --to with %s", path, choices);
  if (job->options->value[CLI_PROFILE] && !format->open_profile)
    return cli_misuse(job, "--profile applies to pprof, folded and svg output only");
  if (job->options->value[CLI_WEIGHT] &&
      (!format->open_profile || format->open_profile == tml_pprof_open))
    return cli_misuse(job, "--weight applies to folded and svg output only");

  tml_export_options options = {.losses = &job->losses};
  tml_consumer *exporter = NULL;
  tml_status status = format->open_profile
                          ? open_profile(job, format, &exporter)
                          : format->open_timeline(job->out, &options, &exporter, &job->error);
  if (status == TML_OK)
    status = cli_import(job, job->inputs, job->input_count, exporter);
  tml_consumer_close(exporter);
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
