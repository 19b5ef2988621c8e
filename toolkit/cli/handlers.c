/* Which code runs a command. Each file of commands/ defines one list of handlers. */
#include "toolkit/cli/job.h"

extern const cli_handler cli_convert_handlers[];
extern const cli_handler cli_fxt_handlers[];
extern const cli_handler cli_go_events_handlers[];
extern const cli_handler cli_go_surgery_handlers[];
extern const cli_handler cli_go_write_handlers[];
extern const cli_handler cli_json_handlers[];
extern const cli_handler cli_perf_edit_handlers[];
extern const cli_handler cli_perf_events_handlers[];
extern const cli_handler cli_perf_records_handlers[];
extern const cli_handler cli_perf_surgery_handlers[];
extern const cli_handler cli_records_handlers[];
extern const cli_handler cli_redact_handlers[];
extern const cli_handler cli_summary_handlers[];

static const cli_handler *const lists[] = {
    cli_convert_handlers,      cli_fxt_handlers,         cli_go_events_handlers,
    cli_go_surgery_handlers,   cli_go_write_handlers,    cli_json_handlers,
    cli_perf_edit_handlers,    cli_perf_events_handlers, cli_perf_records_handlers,
    cli_perf_surgery_handlers, cli_records_handlers,     cli_redact_handlers,
    cli_summary_handlers,
};

const cli_handler *cli_find_handler(const char *command, tml_trace_kind kind,
                                    const cli_options *options) {
  const cli_handler *general = NULL;
  for (size_t i = 0; i < TML_COUNT(lists); i++) {
    for (const cli_handler *handler = lists[i]; handler->command; handler++) {
      if (strcmp(handler->command, command) != 0 || !(handler->kinds & CLI_KIND(kind)))
        continue;
      if (!handler->applies)
        general = handler;
      else if (handler->applies(options))
        return handler;
    }
  }
  return general;
}
