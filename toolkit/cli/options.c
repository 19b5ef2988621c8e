/* The command line. Its options and its list of commands are the two tables here. */
#include "toolkit/cli/options.h"

#include "toolkit/cli/job.h"

#include <getopt.h>
#include <stdlib.h>

static const struct {
  const char *name;
  char letter;
  const char *argument;
  const char *help;
} option_table[CLI_OPTION_COUNT] = {
    [CLI_OUTPUT] = {"output", 'o', "OUT", "the file or folder to write, or - for standard output"},
    [CLI_TO] = {"to", 0, "FORMAT",
                "json, perfetto, fxt, folded, pprof, svg or go1.NN; else by OUT's name"},
    [CLI_FROM] = {"from", 0, "T", "start this long after the first event, such as 20ms or 1.5s"},
    [CLI_UNTIL] = {"until", 0, "T", "end this long after the first event, inclusive"},
    [CLI_EVENTS] = {"events", 0, NULL, "TEXT holds Go events, as `events` prints them"},
    [CLI_FIELDS] = {"fields", 'F', "LIST", "perf: the fields to print, as for perf script"},
    [CLI_HIDE_CALL_GRAPH] = {"hide-call-graph", 'G', NULL, "perf: print no call chains"},
    [CLI_EXCLUDE_KERNEL] = {"exclude-kernel", 0, NULL,
                            "take the kernel out of samples and their call chains"},
    [CLI_ADJUST_CALLCHAINS] = {"adjust-callchains", 0, NULL,
                               "move return addresses back into their calls"},
    [CLI_RENAME_COMM] = {"rename-comm", 0, "OLD=NEW", "rename threads; may be repeated"},
    [CLI_PROFILE] = {"profile", 0, "KIND", "Go: cpu, sched, sync, net or syscall"},
    [CLI_WEIGHT] = {"weight", 0, "BY", "period or samples: what folded and svg output add up"},
    [CLI_PID] = {"pid", 0, "LIST", "only these processes"},
    [CLI_TID] = {"tid", 0, "LIST", "only these threads"},
    [CLI_COMM] = {"comm", 0, "LIST", "only the threads of these names"},
    [CLI_VIEW] = {"view", 0, "VIEW", "Go: a track for each proc, thread or goroutine"},
    [CLI_GOROUTINE] = {"goroutine", 0, "ID", "Go: show this goroutine only"},
    [CLI_TASK] = {"task", 0, "ID", "Go: this task only"},
    [CLI_KEEP_OPEN] = {"keep-open", 0, NULL,
                       "clip and mark unfinished spans, which are otherwise dropped"},
    [CLI_OFFSET] = {"offset", 0, "T",
                    "add T to the times of the next file after the first; may be repeated"},
    [CLI_SYMFS] = {"symfs", 0, "DIR", "perf: look for binaries under DIR"},
    [CLI_KALLSYMS] = {"kallsyms", 0, "FILE", "perf: the kernel's symbols"},
    [CLI_NO_DEMANGLE] = {"no-demangle", 0, NULL, "perf: leave C++ and Rust names mangled"},
    [CLI_KEEP] = {"keep", 0, "KINDS",
                  "kinds of field to leave as they are, or stdlib; may be repeated"},
    [CLI_KEY] = {"key", 0, "FILE",
                 "take the secret from an earlier --map, to get the same pseudonyms"},
    [CLI_MAP] = {"map", 0, "FILE",
                 "write the secret and each pseudonym's meaning; keep it private"},
    [CLI_NAME] = {"name", 0, "NAME", "only spans of this name"},
    [CLI_CATEGORY] = {"category", 0, "NAME", "only spans of this category, such as task or region"},
    [CLI_SLOWEST] = {"slowest", 0, "K", "list the K longest spans"},
    [CLI_BY] = {"by", 0, "ARG", "give spans a row for each value of this argument"},
    [CLI_TOP] = {"top", 0, "N", "show N rows of each table"},
    [CLI_FAIL_ABOVE] = {"fail-above", 0, "PERCENT",
                        "exit with 4 if a span's p50 or p99 rose by more"},
    [CLI_CSV] = {"csv", 0, NULL, "report as CSV"},
    [CLI_VERSION] = {"version", 0, "N", "the version to write; else the newest"},
    [CLI_ALLOW_LOSS] = {"allow-loss", 0, NULL, "drop and count what that version cannot hold"},
    [CLI_JSON] = {"json", 0, NULL, "report as JSON"},
    [CLI_SPEC] = {"spec", 0, "SPEC",
                  "the format: a spec's file or folder, a module, or a shipped name"},
    [CLI_TABLE] = {"table", 0, "NAME=FILE",
                   "a table that the trace lacks, as lines of id, tab and text; may be repeated"},
    [CLI_ASSUME_VERSION] = {"assume-version", 0, "N",
                            "read a trace of an unknown version as version N"},
    [CLI_HELP] = {"help", 'h', NULL, "show this help"},
};

#define ALWAYS (CLI_TAKES(HELP) | CLI_TAKES(SPEC) | CLI_TAKES(ASSUME_VERSION))

extern const cli_command cli_stats_command, cli_dump_command, cli_assemble_command,
    cli_roundtrip_command, cli_check_command, cli_events_command, cli_summary_command,
    cli_spans_command, cli_diff_command, cli_convert_command, cli_edit_command, cli_cut_command,
    cli_redact_command, cli_repair_command, cli_upgrade_command;

static const cli_command *const command_table[] = {
    &cli_stats_command,  &cli_dump_command,    &cli_assemble_command, &cli_roundtrip_command,
    &cli_check_command,  &cli_events_command,  &cli_summary_command,  &cli_spans_command,
    &cli_diff_command,   &cli_convert_command, &cli_edit_command,     &cli_cut_command,
    &cli_redact_command, &cli_repair_command,  &cli_upgrade_command,
};

const char *cli_option_name(cli_option option) {
  return option_table[option].name;
}

const char **cli_values(const cli_options *options, cli_option option) {
  const char **values = calloc(options->given_count + 1, sizeof *values);
  for (size_t i = 0, count = 0; values && i < options->given_count; i++)
    if (options->given[i].option == option)
      values[count++] = options->given[i].value;
  return values;
}

static bool takes(const cli_command *command, int option) {
  /* The commands that take several files are those that resolve ids. */
  uint64_t tables = command->takes_many_files ? CLI_TAKES(TABLE) : 0;
  return (command->takes | command->needs | tables | ALWAYS) >> option & 1;
}

static int finish_printing(void) {
  return fflush(stdout) == 0 ? 0 : 1;
}

static int print_commands(void) {
  puts("usage: tracemill COMMAND [OPTION...] FILE...\n\n"
       "Reads Go execution traces, perf.data, FXT, Chrome JSON, CTF folders, XRay, pcap, pcapng, "
       "jitdump\nand Perfetto, and with --spec any format of your own: plain, gzip or zstd, from a "
       "file or -.\n");
  for (size_t i = 0; i < TML_COUNT(command_table); i++)
    printf("  %-10s %s\n", command_table[i]->name, command_table[i]->summary);
  puts("\n`tracemill COMMAND --help` shows a command's options, and `tracemill --version` the "
       "version.\n"
       "Environment: CC compiles specs, XDG_CACHE_HOME holds the results, TMPDIR holds temporary "
       "files.\n"
       "Exit codes: 0 done, 1 invalid input or an I/O error, 2 wrong usage, 3 the input was cut "
       "short,\n4 a limit of `diff` was passed.");
  return finish_printing();
}

static int print_options(const cli_command *command) {
  printf("usage: tracemill %s %s [OPTION...]\n\n%c%s.\n\n", command->name, command->operands,
         command->summary[0] - 'a' + 'A', command->summary + 1);
  for (int i = 0; i < CLI_OPTION_COUNT; i++) {
    char letter[5] = "    ", words[40];
    if (option_table[i].letter)
      snprintf(letter, sizeof letter, "-%c, ", option_table[i].letter);
    snprintf(words, sizeof words, "%s--%s %s", letter, option_table[i].name,
             option_table[i].argument ? option_table[i].argument : "");
    if (takes(command, i))
      printf("  %-26s %s\n", words, option_table[i].help);
  }
  return finish_printing();
}

static int misuse(const cli_command *command, const char *problem, const char *word) {
  cli_note("%s%s; see `tracemill %s%s--help`", problem, word, command ? command->name : "",
           command ? " " : "");
  return TML_EXIT_MISUSED;
}

/* getopt returns a letter, or for an option that has none a code past all letters. */
static int code_of(int option) {
  return option_table[option].letter ? option_table[option].letter : 256 + option;
}

static int parse_options(cli_options *options, int argc, char **argv) {
  const cli_command *command = options->command;
  struct option longs[CLI_OPTION_COUNT + 1] = {0};
  char shorts[2 * CLI_OPTION_COUNT + 2] = ":", *next_short = shorts + 1;
  for (int i = 0, count = 0; i < CLI_OPTION_COUNT; i++) {
    if (!takes(command, i))
      continue;
    longs[count++] =
        (struct option){option_table[i].name, option_table[i].argument != NULL, NULL, code_of(i)};
    if (option_table[i].letter)
      *next_short++ = option_table[i].letter;
    if (option_table[i].letter && option_table[i].argument)
      *next_short++ = ':';
  }
  for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
    cli_option option = 0;
    while (option < CLI_OPTION_COUNT && code_of((int)option) != code)
      option++;
    if (option == CLI_OPTION_COUNT)
      return misuse(command, code == ':' ? "a value must follow " : "this command has no option ",
                    argv[optind - 1]);
    options->value[option] = optarg ? optarg : "";
    if (optarg)
      options->given[options->given_count++] = (cli_given){option, optarg};
  }
  options->files = argv + optind;
  options->file_count = (size_t)(argc - optind);
  return -1;
}

static const cli_command *find_command(const char *name) {
  for (size_t i = 0; i < TML_COUNT(command_table); i++)
    if (strcmp(name, command_table[i]->name) == 0)
      return command_table[i];
  return NULL;
}

int cli_parse(cli_options *options, int argc, char **argv) {
  *options = (cli_options){0};
  if (argc < 2)
    return misuse(NULL, "give a command", "");
  if (strcmp(argv[1], "--version") == 0)
    return puts("tracemill " TML_VERSION) < 0 || finish_printing();
  bool asks_for_help =
      strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0;
  const cli_command *command = options->command =
      find_command(argv[asks_for_help && argc > 2 ? 2 : 1]);
  if (asks_for_help)
    return command ? print_options(command) : print_commands();
  if (!command)
    return misuse(NULL, "there is no command ", argv[1]);

  options->given = calloc((size_t)argc, sizeof *options->given);
  if (!options->given) {
    cli_note("out of memory");
    return 1;
  }
  int code = parse_options(options, argc - 1, argv + 1);
  if (code >= 0)
    return code;
  if (options->value[CLI_HELP])
    return print_options(command);
  if (options->file_count == 0 || (options->file_count > 1 && !command->takes_many_files))
    return misuse(
        command,
        options->file_count ? "give one file only" : "give a file, or - for standard input", "");
  for (int i = 0; i < CLI_OPTION_COUNT; i++)
    if (command->needs >> i & 1 && !options->value[i])
      return misuse(command, "this command needs --", option_table[i].name);
  return -1;
}

void cli_options_free(cli_options *options) {
  free(options->given);
}
