/* Picks the importer for some input. */
#include "toolkit/model/formats.h"

tml_status tml_importer_open(tml_input *input, const tml_import_options *options,
                             tml_importer **importer, tml_error *error) {
  static tml_importer_opener *const openers[] = {
      [TML_TRACE_GO1] = tml_go_importer_open,    [TML_TRACE_GO2] = tml_go_importer_open,
      [TML_TRACE_PERF] = tml_perf_importer_open, [TML_TRACE_FXT] = tml_fxt_importer_open,
      [TML_TRACE_JSON] = tml_json_importer_open,
  };
  *importer = NULL;
  tml_trace_kind kind;
  tml_status status = tml_detect(tml_input_source(input), &kind, error);
  return status == TML_OK ? openers[kind](input, options, importer, error) : status;
}
