/* One format's tool, in ISO C so that it builds wherever the codec does. Only Windows needs more.
 */
#include "runtime/tool/tool.h"

#include "runtime/timeline/meaning.h"
#include "runtime/tool/commands.h"

#include <errno.h>

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

/* <windows.h> would bring thousands of names into a file that has a spec's too. */
__declspec(dllimport) int __stdcall MoveFileExA(const char *from, const char *to,
                                                unsigned long flags);

/* Otherwise line feeds are translated, and the byte 26 ends the input. */
static void use_binary_streams(void) {
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
}

static bool is_device(const char *path) {
  return _stricmp(path, "NUL") == 0 || _stricmp(path, "CON") == 0 ||
         strncmp(path, "\\\\.\\", 4) == 0;
}

/* The older of its C libraries has no "x" mode. */
static FILE *create_new_file(const char *path) {
  int descriptor = _open(path, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
}

/* Its rename refuses a name that is taken. */
static bool replace_file(const char *from, const char *to) {
  enum { REPLACE_EXISTING = 1 };
  errno = EACCES;
  return MoveFileExA(from, to, REPLACE_EXISTING) != 0;
}
#else
static void use_binary_streams(void) {}

/* ISO C cannot ask what a path is. A rename must never replace a device, so those go by name. */
static bool is_device(const char *path) {
  return strncmp(path, "/proc/", 6) == 0 ||
         (strncmp(path, "/dev/", 5) == 0 && strncmp(path, "/dev/shm/", 9) != 0);
}

static FILE *create_new_file(const char *path) {
  return fopen(path, "wbx");
}

static bool replace_file(const char *from, const char *to) {
  return rename(from, to) == 0;
}
#endif

typedef struct tool_job {
  const tml_format *format;
  const tml_meaning *meaning;
  const char *program, *input_path, *output_path;
  const struct tool_command *command;
  bool json, allows_loss;
  uint32_t assumed_version, target_version;
  tml_source source;
  tml_sink out, report;
  char temporary_path[FILENAME_MAX]; /* Where the output grows. Empty if it is written in place. */
  tml_error error;
} tool_job;

static tml_status find_and_assemble(const tml_tool_job *job) {
  tml_status status = tml_tool_find_dump(job->parser, job->error);
  if (status == TML_OK)
    status = tml_tool_assemble(job);
  if (status == TML_OK && job->json)
    tml_tool_report_assembled(job->format, job->out, job->report);
  return status;
}

static const struct tool_command {
  const char *name, *operands, *summary;
  tml_tool_command *run;
  bool writes, reports, needs_output;
} tool_commands[] = {
    {"stats", "FILE", "decode every record, and count them by type", tml_tool_stats, false, true,
     false},
    {"dump", "FILE [-o OUT]", "print the records as editable text", tml_tool_dump, true, false,
     false},
    {"assemble", "TEXT -o OUT", "turn a dump into a trace", find_and_assemble, true, true, true},
    {"roundtrip", "FILE [-o OUT]", "encode each record again, and compare", tml_tool_roundtrip,
     true, true, false},
    {"upgrade", "FILE -o OUT", "rewrite it in the newest version, or in that of --version N",
     tml_tool_upgrade, true, true, true},
};

static bool is_word(const char *argument, const char *word) {
  return argument && strcmp(argument, word) == 0;
}

static int print_help(const tool_job *job) {
  printf("usage: %s COMMAND [--json] [--assume-version N]\n\n"
         "Reads and writes traces of the %s format. - is standard input or output.\n\n",
         job->program, job->format->name);
  for (size_t i = 0; i < TML_COUNT(tool_commands); i++)
    printf("  %-9s %-14s %s\n", tool_commands[i].name, tool_commands[i].operands,
           tool_commands[i].summary);
  puts("\n`upgrade` fails on what the other version cannot hold. With --allow-loss it drops and "
       "counts that.\nExit codes: 0 done, 1 invalid input or an I/O error, 2 wrong usage, 3 the "
       "input was cut "
       "short.");
  return fflush(stdout) == 0 ? 0 : 1;
}

static bool misuse(const tool_job *job, const char *problem, const char *word) {
  fprintf(stderr, "%s: %s%s; see `%s --help`\n", job->program, problem, word, job->program);
  return false;
}

static bool set_version(tool_job *job, const char *option, const char *text) {
  bool is_target = is_word(option, "--version");
  uint32_t *version = is_target ? &job->target_version : &job->assumed_version;
  *version = tml_tool_parse_version(text);
  return *version || misuse(job,
                            is_target ? "--version takes a number, not "
                                      : "--assume-version takes a number, not ",
                            text);
}

static bool parse_options(tool_job *job, char **words) {
  bool upgrades = job->command->run == tml_tool_upgrade;
  for (; *words; words++) {
    bool is_output = job->command->writes && (is_word(*words, "-o") || is_word(*words, "--output"));
    if (is_output || is_word(*words, "--assume-version") ||
        (upgrades && is_word(*words, "--version"))) {
      if (!*++words || !**words)
        return misuse(job, "a value must follow ", words[-1]);
      if (is_output)
        job->output_path = *words;
      else if (!set_version(job, words[-1], *words))
        return false;
    } else if (job->command->reports && is_word(*words, "--json")) {
      job->json = true;
    } else if (upgrades && is_word(*words, "--allow-loss")) {
      job->allows_loss = true;
    } else if (**words == '-' && !is_word(*words, "-")) {
      return misuse(job, "this command has no option ", *words);
    } else if (job->input_path) {
      return misuse(job, "give one file only", "");
    } else {
      job->input_path = *words;
    }
  }
  return true;
}

static bool parse_arguments(tool_job *job, char **words) {
  for (size_t i = 0; i < TML_COUNT(tool_commands); i++)
    if (is_word(*words, tool_commands[i].name))
      job->command = &tool_commands[i];
  if (!job->command)
    return misuse(job, *words ? "there is no command " : "give a command", *words ? *words : "");
  if (!parse_options(job, words + 1))
    return false;
  if (!job->input_path)
    return misuse(job, "give a file, or - for standard input", "");
  if (job->command->needs_output && !job->output_path)
    return misuse(job, "this command needs -o", "");
  return true;
}

/* Output grows under a new name beside its target, and takes the target's name when it is whole.
 * A device is appended to, since /dev/stdout may lead to a file. */
static FILE *open_output(tool_job *job) {
  enum { MAX_TRIES = 100 };
  if (!job->output_path || is_word(job->output_path, "-"))
    return stdout;
  if (is_device(job->output_path))
    return fopen(job->output_path, "ab");
  FILE *file = NULL;
  for (int i = 0; !file && i < MAX_TRIES; i++) {
    errno = ERANGE;
    int size =
        snprintf(job->temporary_path, sizeof job->temporary_path, "%s.part%d", job->output_path, i);
    if (size > 0 && (size_t)size < sizeof job->temporary_path)
      file = create_new_file(job->temporary_path);
  }
  return file;
}

/* False if the output should have been kept and could not be. */
static bool close_output(tool_job *job, FILE *file, bool keep) {
  bool kept = (file == stdout || fclose(file) == 0) && keep &&
              (!*job->temporary_path || replace_file(job->temporary_path, job->output_path));
  int cause = errno;
  if (*job->temporary_path && !kept)
    remove(job->temporary_path);
  errno = cause;
  return kept == keep;
}

static int complain(const tool_job *job, const char *name, const tml_error *error) {
  char text[2048];
  tml_error_describe(error, name, text, sizeof text);
  fprintf(stderr, "%s: %s\n", job->program, text);
  return tml_tool_exit_code(error->status);
}

static int complain_of_errno(tool_job *job, const char *name, const char *verb) {
  tml_fail(&job->error, TML_IO, 0, "cannot %s: %s", verb, strerror(errno));
  return complain(job, name, &job->error);
}

static int run_command(tool_job *job, FILE *input, FILE *output) {
  const char *output_name = output == stdout ? "standard output" : job->output_path;
  job->source = tml_source_of_file(input);
  job->out = tml_sink_of_file(output);
  job->report = tml_sink_of_file(is_word(job->output_path, "-") ? stderr : stdout);
  tml_parser parser = tml_parser_of(&job->source);
  bool writes = job->output_path || job->command->run == tml_tool_dump;
  tml_status status = job->command->run(&(tml_tool_job){.format = job->format,
                                                        .meaning = job->meaning,
                                                        .source = &job->source,
                                                        .parser = &parser,
                                                        .assumed_version = job->assumed_version,
                                                        .target_version = job->target_version,
                                                        .allows_loss = job->allows_loss,
                                                        .out = writes ? &job->out : NULL,
                                                        .report = &job->report,
                                                        .json = job->json,
                                                        .error = &job->error});
  tml_parser_free(&parser);
  /* The output may take the input's name, and Windows replaces no file that is open. */
  bool is_piped = input == stdin;
  if (!is_piped)
    fclose(input);

  tml_error failure;
  bool written = tml_sink_flush(&job->out, &failure) == TML_OK;
  bool keeps =
      job->command->run == find_and_assemble ? status == TML_OK : tml_tool_keeps(status, &job->out);
  if (!keeps && job->output_path)
    status = tml_tool_without_output(status, &job->error);
  if (!close_output(job, output, written && keeps))
    return complain_of_errno(job, output_name, "write");
  if (!written || tml_sink_flush(&job->report, &failure) != TML_OK)
    return complain(job, written ? "standard output" : output_name, &failure);
  if (status != TML_OK)
    return complain(job, is_piped ? "standard input" : job->input_path, &job->error);
  return 0;
}

static int run_tool(const tml_format *format, const tml_meaning *meaning, int argc, char **argv) {
  tool_job job = {
      .format = format, .meaning = meaning, .program = argc > 0 ? argv[0] : format->name};
  for (int i = 1; i < argc; i++)
    if (is_word(argv[i], "--help") || is_word(argv[i], "-h"))
      return print_help(&job);
  if (!parse_arguments(&job, argv + (argc > 0)))
    return TML_EXIT_MISUSED;

  use_binary_streams();
  FILE *input = is_word(job.input_path, "-") ? stdin : fopen(job.input_path, "rb");
  if (!input)
    return complain_of_errno(&job, job.input_path, "open");
  FILE *output = open_output(&job);
  int code = output ? run_command(&job, input, output)
                    : complain_of_errno(&job, job.output_path, "create");
  if (!output && input != stdin)
    fclose(input);
  tml_source_free(&job.source);
  tml_sink_free(&job.out);
  tml_sink_free(&job.report);
  return code;
}

int tml_tool_run(const tml_meaning *meaning, int argc, char **argv) {
  return run_tool(meaning->format, meaning, argc, argv);
}

int tml_tool_main(const tml_format *format, int argc, char **argv) {
  return run_tool(format, NULL, argc, argv);
}
