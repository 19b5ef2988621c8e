/* Samples to folded stacks: "thread;outermost;...;innermost count", sorted, for flame graphs. */
#include "toolkit/export/profile/lines.h"

static tml_status write_lines(tml_profiler *profiler, const tml_timeline *timeline,
                              tml_error *error) {
  tml_line_exporter *self = (tml_line_exporter *)profiler;
  tml_sink *out = profiler->out;
  (void)timeline;
  if (!tml_lines_sort(self, true))
    return tml_fail_no_memory(error);
  for (const tml_line *line = self->lines; line < self->lines + self->count; line++) {
    for (size_t i = 0; i < line->count; i++) {
      tml_put(out, tml_strings_get(line->texts, line->words[i]));
      tml_put_char(out, i + 1 < line->count ? ';' : ' ');
    }
    tml_put_unsigned(out, line->total);
    tml_put_char(out, '\n');
  }
  return tml_sink_check(out, error);
}

tml_status tml_folded_open(tml_sink *out, const tml_profile_options *options,
                           tml_consumer **exporter, tml_error *error) {
  static const tml_profiler_hooks hooks = {sizeof(tml_line_exporter), TML_WANT_NO_ADDRESSES,
                                           tml_lines_add, write_lines, tml_lines_free};
  return tml_profiler_open(&hooks, out, options, exporter, error);
}

tml_status tml_folded_exporter_open(tml_sink *out, const tml_export_options *options,
                                    tml_consumer **exporter, tml_error *error) {
  tml_profile_options all = {*options, .counts_samples = options->profile == TML_PROFILE_CPU};
  return tml_folded_open(out, &all, exporter, error);
}
