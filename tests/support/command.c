/* What main does, with getopt reset so that it can be done again. */
#include "tests/support/command.h"

#include "toolkit/cli/job.h"

#include <getopt.h>

int run_in_process(const char *line) {
  char words[1000], *argv[30] = {"tracemill"};
  int argc = 1;
  snprintf(words, sizeof words, "%s", line);
  for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
    argv[argc++] = word;
  optind = 0;
  cli_options options;
  int code = cli_parse(&options, argc, argv);
  if (code < 0)
    code = cli_run(&options);
  cli_options_free(&options);
  return code;
}
