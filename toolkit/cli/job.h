/* One run of a command: what it is given, and how it answers. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "runtime/tool/commands.h"
#include "toolkit/cli/options.h"
#include "toolkit/inputs.h"

/* After the codes of runtime/tool/commands.h: the work is done, and passed a limit that was set. */
enum { CLI_EXIT_OVER_LIMIT = 4 };

typedef tml_trace_input cli_input;

struct cli_job {
  const cli_options *options;
  uint32_t assumed_version;   /* 0 unless --assume-version is given. */
  const tml_descriptor *spec; /* NULL unless --spec is given. */
  tml_module module;          /* Where that may lie. */
  cli_input *inputs;          /* All open, recognised, and not yet read. */
  size_t input_count;
  struct tml_supplied_table *tables;
  size_t table_count;
  cli_input *input;    /* The one that an error is about: the first, until a command moves it. */
  tml_parser parser;   /* For `assemble`: at the dump's first line. With --events, not started. */
  const char *culprit; /* NULL, or the file that an error is about if that is no input. */
  tml_outputs files;   /* Kept together, if the job is done or truncated. */
  bool writes_folder;  /* -o is a folder among those, and `out` is not used. */
  tml_sink *out;       /* The file of -o, else standard output. */
  tml_sink *report;    /* Standard output, or standard error when -o has taken that. */
  tml_losses losses;   /* Shown on standard error when the job ends. */
  int64_t origin;      /* After cli_import: the time that --from counts from. */
  tml_error error;
  bool is_misused;    /* The error is one of usage. */
  bool is_over_limit; /* A job that is done exits with CLI_EXIT_OVER_LIMIT. */
};

/* Opens the inputs, runs the command, keeps or discards the output. Returns the exit code. */
int cli_run(const cli_options *options);

/* The library's job on `job->input`, with the options that any format may use but the window. */
tml_job cli_library_job(cli_job *job);

/* Whether a job that ends so has an output to keep. */
bool cli_keeps(const cli_job *job, tml_status status);

/* Runs one, with the window of --from and --until. */
tml_status cli_delegate(cli_job *job, tml_job *work, tml_job_kind kind);

/* Reads each --table, once the inputs are open. Free them whatever the status is. */
tml_status cli_read_tables(cli_job *job);
void cli_free_tables(cli_job *job);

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

/* Reads --from and --until. One that is absent is TML_EARLIEST or TML_LATEST. */
tml_status cli_window(cli_job *job, int64_t *from, int64_t *until);

#endif
