/* The part of `convert` that writes a Go trace, which comes from Go's events and not the model's.
 */
#ifndef CLI_COMMANDS_CONVERT_GO_H
#define CLI_COMMANDS_CONVERT_GO_H

#include "toolkit/cli/job.h"

/* What --to starts with. */
#define CLI_GO_TARGET "go1."

tml_status cli_convert_to_go(cli_job *job);

#endif
