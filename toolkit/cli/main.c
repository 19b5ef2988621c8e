/* The tracemill program. */
#include "toolkit/cli/job.h"

int main(int argc, char **argv) {
  cli_options options;
  int code = cli_parse(&options, argc, argv);
  if (code < 0)
    code = cli_run(&options);
  cli_options_free(&options);
  return code;
}
