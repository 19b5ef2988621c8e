/* redact. */
#include "toolkit/redact/redact.h"

#include "toolkit/cli/job.h"
#include "toolkit/cli/output.h"

#include <limits.h>
#include <sys/stat.h>

static const struct {
  const char *name;
  uint32_t data;
  const char *meaning;
} kinds[] = {
    {"label", TML_DATA(TML_HOLDS_LABEL), "the tracer's own labels"},
    {"user", TML_DATA(TML_HOLDS_USER), "user text"},
    {"symbol", TML_DATA(TML_HOLDS_SYMBOL), "function names and build ids"},
    {"path", TML_DATA(TML_HOLDS_PATH), "paths"},
    {"address", TML_DATA(TML_HOLDS_ADDRESS), "addresses"},
    {"command", TML_DATA(TML_HOLDS_COMMAND), "command lines and thread names"},
    {"host", TML_DATA(TML_HOLDS_HOST), "host names, kernel releases, CPU models and inodes"},
    {"clock", TML_DATA(TML_HOLDS_CLOCK), "wall-clock time"},
    {"memory", TML_DATA(TML_HOLDS_MEMORY), "stack and register dumps"},
    {"payload", TML_DATA(TML_HOLDS_PAYLOAD), "raw payloads"},
    {"unknown", TML_DATA(TML_HOLDS_UNDECLARED), "records and bytes of unknown meaning"},
    {"stdlib", TML_DATA_STDLIB, "the functions and files of Go's standard library"},
};

/* A name may be in the plural. 0 for any other word. */
static uint32_t find_kind(tml_bytes word) {
  for (size_t i = 0; i < TML_COUNT(kinds); i++) {
    tml_bytes name = tml_text(kinds[i].name);
    if (!tml_starts_with(word, name))
      continue;
    tml_bytes ending = tml_bytes_of(word.data + name.size, word.size - name.size);
    if (!ending.size || tml_bytes_equal(ending, TML_TEXT("s")) ||
        tml_bytes_equal(ending, TML_TEXT("es")))
      return kinds[i].data;
  }
  return 0;
}

static tml_status read_kinds(cli_job *job, const char *list, uint32_t *keep) {
  do {
    size_t size = strcspn(list, ",");
    uint32_t data = find_kind(tml_bytes_of(list, size));
    if (!data)
      return cli_misuse(job,
                        "--keep takes user, symbol, path, address, command, host, clock, memory, "
                        "payload, unknown or stdlib, not \"%.*s\"",
                        (int)size, list);
    *keep |= data;
    list += size;
  } while (*list++);
  return TML_OK;
}

static bool are_one_inode(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

/* Returns a path's last part, and writes the rest in `folder`. */
static const char *split_path(const char *path, char folder[PATH_MAX]) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
  return name;
}

/* The files need not exist yet. */
static bool is_same_file(const char *a, const char *b) {
  char folder_a[PATH_MAX], folder_b[PATH_MAX];
  return are_one_inode(a, b) || (strcmp(split_path(a, folder_a), split_path(b, folder_b)) == 0 &&
                                 are_one_inode(folder_a, folder_b));
}

static tml_status read_options(cli_job *job, tml_redaction *redaction) {
  const cli_options *options = job->options;
  const char *map = options->value[CLI_MAP], *key = options->value[CLI_KEY];
  *redaction = (tml_redaction){.assumed_version = job->assumed_version, .makes_map = map != NULL};
  if (map && (strcmp(map, "-") == 0 || is_same_file(map, options->value[CLI_OUTPUT]) ||
              is_same_file(map, options->files[0])))
    return cli_misuse(job, "--map needs a file of its own");
  if (key && strcmp(key, "-") == 0 && strcmp(options->files[0], "-") == 0)
    return cli_misuse(job, "the trace and --key cannot both be standard input");
  tml_status status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < options->given_count; i++)
    if (options->given[i].option == CLI_KEEP)
      status = read_kinds(job, options->given[i].value, &redaction->keep);
  return status;
}

static tml_status read_key(cli_job *job, tml_redactor *redactor, const char *path) {
  tml_input *input;
  tml_status status = tml_input_open(path, &input, &job->error);
  if (status == TML_OK)
    status = tml_redactor_read_map(redactor, tml_input_source(input), &job->error);
  tml_input_close(input);
  if (status == TML_OK)
    return TML_OK;
  job->input->name = path;
  return status == TML_TRUNCATED ? TML_INVALID : status;
}

static void put_kinds(tml_sink *out, uint32_t data, bool as_json) {
  const char *separator = "";
  for (size_t i = 0; i < TML_COUNT(kinds); i++) {
    if (!(data & kinds[i].data))
      continue;
    if (as_json)
      tml_put_format(out, "%s\"%s\"", separator, kinds[i].name);
    else
      tml_put_format(out, "  %s\n", kinds[i].meaning);
    separator = ",";
  }
}

static void report(cli_job *job, const tml_redactor *redactor) {
  tml_sink *out = job->report;
  bool as_json = job->options->value[CLI_JSON];
  uint32_t hidden = tml_redactor_hidden(redactor);
  tml_put_text(out, as_json ? "{\"hidden\":[" : hidden ? "Replaced or removed:\n" : "");
  put_kinds(out, hidden, as_json);
  tml_put_text(out, as_json ? "],\"remaining\":["
                            : "What remains:\n"
                              "  the kinds, order and times of events, and the shapes of stacks\n"
                              "  numbers: ids, counts, sizes, line numbers and numeric values\n");
  put_kinds(out, tml_redactor_remaining(redactor), as_json);
  tml_put_text(out, as_json ? "]}\n" : "");
}

/* The map is opened first and kept first, so that no trace is left without the map it was to have.
 */
static tml_status redact(cli_job *job, tml_redactor *redactor, cli_output *map) {
  const char *path = job->options->value[CLI_MAP];
  if (path && cli_output_open(map, path, true, &job->error) != TML_OK) {
    job->input = NULL;
    return job->error.status;
  }
  tml_job work = cli_library_job(job);
  tml_status status = tml_job_redact(&work, redactor);
  if (status != TML_OK && status != TML_TRUNCATED)
    return status;
  if (path) {
    tml_redactor_write_map(redactor, &map->sink);
    if (cli_output_keep(map, &job->error) != TML_OK) {
      job->input->name = path;
      return job->error.status;
    }
  }
  report(job, redactor);
  return status;
}

static tml_status run_redact(cli_job *job) {
  const char *key = job->options->value[CLI_KEY];
  tml_redaction redaction;
  tml_redactor *redactor = NULL;
  cli_output map = {0};
  tml_status status = read_options(job, &redaction);
  if (status == TML_OK)
    status = tml_redactor_open(&redactor, &redaction, &job->error);
  if (status == TML_OK && key)
    status = read_key(job, redactor, key);
  if (status == TML_OK)
    status = redact(job, redactor, &map);
  cli_output_close(&map);
  tml_redactor_close(redactor);
  return status;
}

const cli_command cli_redact_command = {
    .name = "redact",
    .operands = "FILE -o OUT",
    .summary = "replace private text and addresses",
    .run = run_redact,
    .takes = CLI_TAKES(KEEP) | CLI_TAKES(KEY) | CLI_TAKES(MAP) | CLI_TAKES(JSON),
    .needs = CLI_TAKES(OUTPUT),
};
