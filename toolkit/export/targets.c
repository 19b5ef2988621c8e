/* The table of exporters. */
#include "toolkit/export/targets.h"

#include <strings.h>

static const tml_export_target targets[] = {
    {"json", tml_json_exporter_open, NULL, {".json"}},
    {"perfetto", tml_perfetto_exporter_open, NULL, {".pftrace", ".perfetto-trace", ".perfetto"}},
    {"fxt", tml_fxt_exporter_open, NULL, {".fxt"}},
    {"folded", NULL, tml_folded_open, {".folded", ".collapsed"}},
    {"pprof", NULL, tml_pprof_open, {".pprof", ".prof", ".pb.gz", ".pprof.gz"}},
    {"svg", NULL, tml_flame_graph_open, {".svg"}},
};

static bool has_extension_of(const char *path, const tml_export_target *format) {
  size_t size = strlen(path);
  for (const char *const *extension = format->extensions; *extension; extension++)
    if (size >= strlen(*extension) && strcasecmp(path + size - strlen(*extension), *extension) == 0)
      return true;
  return false;
}

const tml_export_target *tml_find_export_target(const char *name, const char *path) {
  for (size_t i = 0; i < TML_COUNT(targets); i++)
    if (name ? strcmp(name, targets[i].name) == 0 : has_extension_of(path, &targets[i]))
      return &targets[i];
  return NULL;
}

tml_profile_options tml_usual_profile_options(const tml_export_target *target,
                                              tml_export_options common) {
  /* Folded stacks count samples, as the tools that read them expect. A graph shows true shares. */
  bool is_of_cpu = common.profile == TML_PROFILE_CPU;
  return (tml_profile_options){common, .folds_spans = is_of_cpu,
                               .counts_samples =
                                   is_of_cpu && target->open_profile == tml_folded_open};
}

tml_status tml_export_target_open(const tml_export_target *target, tml_sink *out,
                                  const tml_profile_options *options, tml_consumer **exporter,
                                  tml_error *error) {
  return target->open_profile ? target->open_profile(out, options, exporter, error)
                              : target->open_timeline(out, &options->common, exporter, error);
}
