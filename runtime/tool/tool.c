/* One format's tool, in ISO C so that it builds wherever the codec does. */
#include "runtime/tool/tool.h"

#include "runtime/tool/tally.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct tool_job {
  const tml_format *format;
  const char *program, *input_path, *output_path;
  const struct tool_command *command;
  bool json;
  uint32_t assumed_version;
  tml_source source;
  tml_sink out, report;
  char draft_path[FILENAME_MAX]; /* Where the output grows. Empty if it is written in place. */
  tml_error error;
} tool_job;

static tml_status run_tally(tool_job *job, bool encodes) {
  tml_file file;
  tml_tally tally = {0};
  tml_status status =
      tml_file_open(&file, job->format, &job->source, job->assumed_version, &job->error);
  if (status != TML_OK)
    return status;
  status =
      encodes ? tml_tally_roundtrip(&tally, &file, job->output_path ? &job->out : NULL, &job->error)
              : tml_tally_stats(&tally, &file, &job->error);
  if (status == TML_OK || status == TML_TRUNCATED)
    (encodes ? tml_tally_print_roundtrip : tml_tally_print_stats)(&tally, &job->report, job->json);
  if (tally.differs) {
    job->error = tally.difference;
    status = TML_INVALID;
  }
  tml_tally_free(&tally);
  return status;
}

static tml_status run_stats(tool_job *job) {
  return run_tally(job, false);
}

static tml_status run_roundtrip(tool_job *job) {
  return run_tally(job, true);
}

static tml_status run_dump(tool_job *job) {
  tml_file file;
  tml_status status =
      tml_file_open(&file, job->format, &job->source, job->assumed_version, &job->error);
  return status == TML_OK ? tml_file_dump(&file, &job->out, &job->error) : status;
}

static tml_status run_assemble(tool_job *job) {
  tml_parser parser = tml_parser_of(&job->source);
  tml_status status = tml_parser_next(&parser, &job->error);
  if (status == TML_END) {
    tml_fail(&job->error, TML_INVALID, 0, "the text holds no trace");
    status = tml_parser_blame(&parser, &job->error);
  }
  if (status == TML_OK)
    status = tml_file_assemble(job->format, &parser, job->assumed_version, &job->out, &job->error);
  if (status == TML_OK && job->json)
    tml_put_format(&job->report, "{\"format\":\"%s\",\"bytes\":%" PRIu64 "}\n", job->format->name,
                   job->out.flushed + job->out.size);
  tml_parser_free(&parser);
  return status;
}

static const struct tool_command {
  const char *name, *operands, *summary;
  tml_status (*run)(tool_job *job);
  bool writes, reports;
} tool_commands[] = {
    {"stats", "FILE", "decode every record, and count them by type", run_stats, false, true},
    {"dump", "FILE [-o OUT]", "print the records as editable text", run_dump, true, false},
    {"assemble", "TEXT -o OUT", "turn a dump into a trace", run_assemble, true, true},
    {"roundtrip", "FILE [-o OUT]", "encode each record again, and compare", run_roundtrip, true,
     true},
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
  puts("\nExit codes: 0 done, 1 invalid input or an I/O error, 2 wrong usage, 3 the input was cut "
       "short.");
  return fflush(stdout) == 0 ? 0 : 1;
}

static bool misuse(const tool_job *job, const char *problem, const char *word) {
  fprintf(stderr, "%s: %s%s; see `%s --help`\n", job->program, problem, word, job->program);
  return false;
}

static bool set_assumed_version(tool_job *job, const char *text) {
  size_t digits = strspn(text, "0123456789");
  job->assumed_version = digits <= 9 && !text[digits] ? (uint32_t)strtoul(text, NULL, 10) : 0;
  return job->assumed_version || misuse(job, "--assume-version takes a number, not ", text);
}

static bool parse_options(tool_job *job, char **words) {
  for (; *words; words++) {
    bool is_output = job->command->writes && (is_word(*words, "-o") || is_word(*words, "--output"));
    if (is_output || is_word(*words, "--assume-version")) {
      if (!*++words || !**words)
        return misuse(job, "a value must follow ", words[-1]);
      if (is_output)
        job->output_path = *words;
      else if (!set_assumed_version(job, *words))
        return false;
    } else if (job->command->reports && is_word(*words, "--json")) {
      job->json = true;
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
  if (job->command->run == run_assemble && !job->output_path)
    return misuse(job, "this command needs -o", "");
  return true;
}

/* ISO C cannot ask what a path is. A rename must never replace a device, so those go by name. */
static bool is_device(const char *path) {
  return strncmp(path, "/proc/", 6) == 0 ||
         (strncmp(path, "/dev/", 5) == 0 && strncmp(path, "/dev/shm/", 9) != 0);
}

/* Output grows under a new name beside its target, and takes the target's name when it is whole. */
static FILE *open_output(tool_job *job) {
  enum { MAX_DRAFTS = 100 };
  if (!job->output_path || is_word(job->output_path, "-"))
    return stdout;
  if (is_device(job->output_path))
    return fopen(job->output_path, "wb");
  FILE *file = NULL;
  for (int i = 0; !file && i < MAX_DRAFTS; i++) {
    errno = ERANGE;
    int size = snprintf(job->draft_path, sizeof job->draft_path, "%s.part%d", job->output_path, i);
    if (size > 0 && (size_t)size < sizeof job->draft_path)
      file = fopen(job->draft_path, "wbx");
  }
  return file;
}

/* False if the output should have been kept and could not be. */
static bool close_output(tool_job *job, FILE *file, bool keep) {
  bool kept = (file == stdout || fclose(file) == 0) && keep &&
              (!*job->draft_path || rename(job->draft_path, job->output_path) == 0);
  int cause = errno;
  if (*job->draft_path && !kept)
    remove(job->draft_path);
  errno = cause;
  return kept == keep;
}

static int complain(const tool_job *job, const char *name, const tml_error *error) {
  char text[2048];
  tml_error_describe(error, name, text, sizeof text);
  fprintf(stderr, "%s: %s\n", job->program, text);
  return error->status == TML_TRUNCATED ? 3 : 1;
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
  tml_status status = job->command->run(job);

  tml_error failure;
  bool written = tml_sink_flush(&job->out, &failure) == TML_OK;
  bool is_worth_keeping = status == TML_OK || (status == TML_TRUNCATED && job->out.flushed);
  if (!close_output(job, output, written && is_worth_keeping))
    return complain_of_errno(job, output_name, "write");
  if (!written || tml_sink_flush(&job->report, &failure) != TML_OK)
    return complain(job, written ? "standard output" : output_name, &failure);
  if (status != TML_OK)
    return complain(job, input == stdin ? "standard input" : job->input_path, &job->error);
  return 0;
}

int tml_tool_main(const tml_format *format, int argc, char **argv) {
  tool_job job = {.format = format, .program = argc > 0 ? argv[0] : format->name};
  for (int i = 1; i < argc; i++)
    if (is_word(argv[i], "--help") || is_word(argv[i], "-h"))
      return print_help(&job);
  if (!parse_arguments(&job, argv + (argc > 0)))
    return 2;

  FILE *input = is_word(job.input_path, "-") ? stdin : fopen(job.input_path, "rb");
  if (!input)
    return complain_of_errno(&job, job.input_path, "open");
  FILE *output = open_output(&job);
  int code = output ? run_command(&job, input, output)
                    : complain_of_errno(&job, job.output_path, "create");
  if (input != stdin)
    fclose(input);
  tml_source_free(&job.source);
  tml_sink_free(&job.out);
  tml_sink_free(&job.report);
  return code;
}
