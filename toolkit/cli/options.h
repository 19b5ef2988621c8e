/* The command line: commands, options and their help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "runtime/sink.h"

typedef enum cli_option {
  CLI_OUTPUT,
  CLI_TO,
  CLI_FROM,
  CLI_UNTIL,
  CLI_EVENTS,
  CLI_FIELDS,
  CLI_HIDE_CALL_GRAPH,
  CLI_EXCLUDE_KERNEL,
  CLI_ADJUST_CALLCHAINS,
  CLI_RENAME_COMM,
  CLI_PROFILE,
  CLI_WEIGHT,
  CLI_PID,
  CLI_TID,
  CLI_COMM,
  CLI_VIEW,
  CLI_GOROUTINE,
  CLI_TASK,
  CLI_KEEP_OPEN,
  CLI_OFFSET,
  CLI_SYMFS,
  CLI_KALLSYMS,
  CLI_NO_DEMANGLE,
  CLI_KEEP,
  CLI_KEY,
  CLI_MAP,
  CLI_NAME,
  CLI_CATEGORY,
  CLI_SLOWEST,
  CLI_BY,
  CLI_TOP,
  CLI_FAIL_ABOVE,
  CLI_CSV,
  CLI_VERSION,
  CLI_ALLOW_LOSS,
  CLI_JSON,
  CLI_SPEC,
  CLI_TABLE,
  CLI_ASSUME_VERSION,
  CLI_HELP,
  CLI_OPTION_COUNT
} cli_option;

/* Sets of options, as bits. */
#define CLI_TAKES(option) (UINT64_C(1) << CLI_##option)
_Static_assert(CLI_OPTION_COUNT <= 64, "a set of options fits in 64 bits");
#define CLI_WINDOW_OPTIONS (CLI_TAKES(FROM) | CLI_TAKES(UNTIL))
#define CLI_SYMBOL_OPTIONS (CLI_TAKES(SYMFS) | CLI_TAKES(KALLSYMS) | CLI_TAKES(NO_DEMANGLE))

typedef struct cli_job cli_job;

/* Each is defined in commands/, and listed in options.c. */
typedef struct cli_command {
  const char *name;
  const char *operands;
  const char *summary;
  tml_status (*run)(cli_job *job);
  uint64_t takes, needs;
  bool takes_many_files;
  bool reads_one_trace; /* Its files must then be the streams of one trace. */
  bool reads_text;      /* Its input is a dump or a script, and no trace. */
  bool rewrites;        /* Its output has the form of its input, so a folder gives a folder. */
  bool redacts;         /* Its output may be more open than its input. */
  bool prints;          /* Its output is text, which a progress line must not disturb. */
  /* NULL, or what runs instead if an input cannot be opened or recognised. */
  tml_status (*report_unread)(cli_job *job, tml_status status);
} cli_command;

typedef struct cli_given {
  cli_option option;
  const char *value;
} cli_given;

typedef struct cli_options {
  const cli_command *command;
  const char *value[CLI_OPTION_COUNT]; /* The last one given: NULL if none, and "" for a flag. */
  cli_given *given;                    /* All of them in order, for those that may be repeated. */
  size_t given_count;
  char **files;
  size_t file_count;
} cli_options;

/* Returns -1 if there is a job to run, or else an exit code: it has shown help or an error. */
int cli_parse(cli_options *options, int argc, char **argv);
void cli_options_free(cli_options *options);

/* Every value of a repeated option, and then NULL. Free it. NULL for lack of memory. */
const char **cli_values(const cli_options *options, cli_option option);

/* Without its dashes. */
const char *cli_option_name(cli_option option);

#endif
