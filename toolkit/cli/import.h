/* Streams a job's inputs into a consumer, for `convert` and the reports. */
#ifndef CLI_IMPORT_H
#define CLI_IMPORT_H

#include "toolkit/cli/job.h"

/* The options that cli_import reads. */
#define CLI_IMPORT_OPTIONS                                                                         \
  (CLI_WINDOW_OPTIONS | CLI_SYMBOL_OPTIONS | CLI_TAKES(VIEW) | CLI_TAKES(GOROUTINE) |              \
   CLI_TAKES(TASK) | CLI_TAKES(KEEP_OPEN) | CLI_TAKES(OFFSET) | CLI_TAKES(PID) | CLI_TAKES(TID) |  \
   CLI_TAKES(COMM))

/* Imports `count` of the job's inputs onto one timeline, as its options ask, and finishes the
 * consumer. After TML_TRUNCATED too, the consumer has had all that there is. */
tml_status cli_import(cli_job *job, cli_input *inputs, size_t count, tml_consumer *consumer);

/* Puts all the job's inputs on one timeline, and gives the time from its start to that of each.
 * This uses the inputs up. */
tml_status cli_place_inputs(cli_job *job, int64_t *leads);

static inline bool cli_has_result(tml_status status) {
  return status == TML_OK || status == TML_TRUNCATED;
}

/* The last input that was cut short, for a job that goes on past those. Zeroed, there is none. */
typedef struct cli_truncation {
  cli_input *input;
  tml_error error;
} cli_truncation;

/* Takes the status of work on `job->input`. A truncation is remembered, and gives TML_OK. */
tml_status cli_pass_truncation(cli_job *job, cli_truncation *cut, tml_status status);

/* Ends the job with the last truncation, if there was one. Earlier ones have had a note each. */
tml_status cli_end_truncation(cli_job *job, const cli_truncation *cut);

/* Reads --profile. */
tml_status cli_profile(cli_job *job, tml_profile *profile);

#endif
