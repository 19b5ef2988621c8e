/* Streams a job's inputs into a consumer, for `convert` and `summary`. */
#ifndef CLI_IMPORT_H
#define CLI_IMPORT_H

#include "toolkit/cli/job.h"

/* The options that cli_import reads. */
#define CLI_IMPORT_OPTIONS                                                                         \
  (CLI_WINDOW_OPTIONS | CLI_SYMBOL_OPTIONS | CLI_TAKES(VIEW) | CLI_TAKES(GOROUTINE) |              \
   CLI_TAKES(TASK) | CLI_TAKES(KEEP_OPEN) | CLI_TAKES(OFFSET))

/* Imports `count` of the job's inputs onto one timeline, as its options ask, and finishes the
 * consumer. After TML_TRUNCATED too, the consumer has had all that there is. */
tml_status cli_import(cli_job *job, cli_input *inputs, size_t count, tml_consumer *consumer);

/* Reads --profile. */
tml_status cli_profile(cli_job *job, tml_profile *profile);

#endif
