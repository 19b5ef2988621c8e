/* convert, to the formats that are written from the stream of events. */
#include "toolkit/cli/commands/convert_go.h"
#include "toolkit/cli/import.h"

#include <strings.h>

typedef struct target {
  const char *name;
  tml_exporter_opener *open;
  bool is_profile;
  const char *extensions[5];
} target;

static const target targets[] = {
    {"json", tml_json_exporter_open, false, {".json"}},
    {"perfetto", tml_perfetto_exporter_open, false, {".pftrace", ".perfetto-trace", ".perfetto"}},
    {"fxt", tml_fxt_exporter_open, false, {".fxt"}},
    {"folded", tml_folded_exporter_open, true, {".folded", ".collapsed"}},
    {"pprof", tml_pprof_exporter_open, true, {".pprof", ".prof", ".pb.gz", ".pprof.gz"}},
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

static tml_status run_convert(cli_job *job) {
  static const char choices[] = "json, perfetto, fxt, folded, pprof or, for a Go trace, go1.NN";
  const char *name = job->options->value[CLI_TO], *path = job->options->value[CLI_OUTPUT];
  if (name && tml_starts_with(tml_text(name), TML_TEXT(CLI_GO_TARGET)))
    return cli_convert_to_go(job);
  const target *format = find_target(name, path);
  if (!format && name)
    return cli_misuse(job, "--to takes %s; not \"%s\"", choices, name);
  if (!format)
    return cli_misuse(job, "the name \"%s\" implies no format; add --to with %s", path, choices);
  if (job->options->value[CLI_PROFILE] && !format->is_profile)
    return cli_misuse(job, "--profile applies to pprof and folded output only");

  tml_export_options options = {.losses = &job->losses};
  tml_consumer *exporter = NULL;
  tml_status status = cli_profile(job, &options.profile);
  if (status == TML_OK)
    status = format->open(job->out, &options, &exporter, &job->error);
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
    .takes = CLI_TAKES(TO) | CLI_TAKES(PROFILE) | CLI_IMPORT_OPTIONS,
    .needs = CLI_TAKES(OUTPUT),
    .takes_many_files = true,
};
