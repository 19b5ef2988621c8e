/* An output file that appears whole or not at all, even if the program is interrupted. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "runtime/sink.h"

typedef struct cli_output {
  tml_sink sink;
  /* The rest is private. */
  int descriptor;
  char *path, *temporary; /* Both NULL when bytes go straight to their place. */
  struct cli_output *next;
} cli_output;

/* Starts writing to `path`, or to standard output for "-". With `is_private`, only the owner may
 * read the file. The struct must stay where it is, and be closed whatever the status is. */
tml_status cli_output_open(cli_output *output, const char *path, bool is_private, tml_error *error);

/* Flushes the sink, and puts the file in its place. */
tml_status cli_output_keep(cli_output *output, tml_error *error);

/* Discards the file, unless it was kept. A zeroed output may be closed too. */
void cli_output_close(cli_output *output);

#endif
