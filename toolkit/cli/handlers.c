/* Which code runs a command. Each file of commands/ defines one list of handlers. */
#include "toolkit/cli/job.h"

#define HANDLERS(name) extern const cli_handler cli_##name##_handlers[];
#include "handlers.inc"
#undef HANDLERS

static const cli_handler *const lists[] = {
#define HANDLERS(name) cli_##name##_handlers,
#include "handlers.inc"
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
