/* The tracemill program. */
#include "toolkit/cli/job.h"

#include <sys/resource.h>

/* All the streams of a folder are open at once, and the usual soft limit is only 1,024 files. */
static void allow_many_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
    return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv) {
  allow_many_files();
  cli_options options;
  int code = cli_parse(&options, argc, argv);
  if (code < 0)
    code = cli_run(&options);
  cli_options_free(&options);
  return code;
}
