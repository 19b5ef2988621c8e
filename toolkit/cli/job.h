/* One run of a command: what its handler is given, and how it answers. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "runtime/text.h"
#include "toolkit/cli/options.h"
#include "toolkit/io/detect.h"
#include "toolkit/io/input.h"
#include "toolkit/io/losses.h"

typedef struct cli_input {
  const char *name; /* For messages. */
  tml_input *input;
  tml_source *source;
  tml_trace_kind kind;
  const tml_format *format; /* NULL for JSON. */
} cli_input;

typedef struct cli_job {
  const cli_options *options;
  uint32_t assumed_version; /* 0 unless --assume-version is given. */
  cli_input *inputs;        /* All open, recognised, and not yet read. */
  size_t input_count;
  cli_input *input;  /* The one that an error is about: the first, until a handler moves it. */
  tml_parser parser; /* For `assemble`: at the dump's first line. With --events, not started. */
  tml_sink *out; /* The file of -o, else standard output. Kept if the job is done or truncated. */
  const char *out_name; /* For messages. */
  tml_sink *report;     /* Standard output, or standard error when -o has taken that. */
  tml_losses losses;    /* Shown on standard error when the job ends. */
  tml_error error;
  bool is_misused; /* The error is one of usage. */
  uint64_t events; /* For `check`, whose handlers only count and return a status. */
  uint64_t
      bytes_read; /* For `check`: the bytes that were of use, if not all those before the error. */
} cli_job;

#define CLI_KIND(kind) (1U << (kind))
#define CLI_GO (CLI_KIND(TML_TRACE_GO1) | CLI_KIND(TML_TRACE_GO2))
#define CLI_ANY (~0U)

/* How a command runs when its first input is of some kinds. A list of them ends with a zeroed one.
 */
typedef struct cli_handler {
  const char *command;
  unsigned kinds;
  tml_status (*run)(cli_job *job);
  /* NULL, or a test of the options. A handler whose test passes goes before one that has none. */
  bool (*applies)(const cli_options *options);
} cli_handler;

/* The handler for a job, or NULL. */
const cli_handler *cli_find_handler(const char *command, tml_trace_kind kind,
                                    const cli_options *options);

/* Opens the inputs, runs the handler, keeps or discards the output. Returns the exit code. */
int cli_run(const cli_options *options);

/* Fails the job with exit code 2. */
tml_status cli_misuse(cli_job *job, const char *format, ...) TML_PRINTF(2, 3);

/* Writes a line on standard error, safe for a terminal whatever its arguments hold. */
void cli_note(const char *format, ...) TML_PRINTF(1, 2);

/* Reads an option such as "20ms" or "-1.5s" exactly. Leaves `nanoseconds` alone if it is absent. */
tml_status cli_duration(cli_job *job, cli_option option, int64_t *nanoseconds);

/* The same for any text. False if it is no time. Digits below the nanosecond are dropped. */
bool cli_parse_duration(const char *text, int64_t *nanoseconds);

/* Reads a decimal option. Leaves `value` alone if it is absent. */
tml_status cli_number(cli_job *job, cli_option option, uint64_t *value);

/* Reads an option that is one of `choices`, which NULL ends. Leaves `index` alone if it is absent.
 */
tml_status cli_choice(cli_job *job, cli_option option, const char *const *choices, unsigned *index);

/* Writes the result of `check`, and returns the status to exit with. */
tml_status cli_report_check(cli_job *job, tml_status status);

#endif
