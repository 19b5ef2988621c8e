/* Streams a job's inputs into a consumer, for `convert` and `summary`. */
#ifndef CLI_IMPORT_H
#define CLI_IMPORT_H

#include "toolkit/cli/job.h"
#include "toolkit/model/formats.h"

/* Imports `count` of the job's inputs onto one timeline, as its options ask, and finishes the
 * consumer. After TML_TRUNCATED too, the consumer has had all that there is. */
tml_status cli_import(cli_job *job, cli_input *inputs, size_t count, tml_consumer *consumer);

/* Reads --from and --until. One that is absent is TML_EARLIEST or TML_LATEST. */
tml_status cli_window(cli_job *job, int64_t *from, int64_t *until);

/* Reads --profile. */
tml_status cli_profile(cli_job *job, tml_profile *profile);

#endif
