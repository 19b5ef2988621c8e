/* redact. */
#include "toolkit/redact/redact.h"

#include "toolkit/cli/job.h"
#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/io/folder.h"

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

static tml_status read_map(const char *path, tml_redactor *redactor, tml_error *error) {
  tml_input *input;
  tml_status status = tml_input_open(path, &input, error);
  if (status == TML_OK)
    status = tml_redactor_read_map(redactor, tml_input_source(input), error);
  tml_input_close(input);
  return status == TML_TRUNCATED ? error->status = TML_INVALID : status;
}

/* Nothing else can undo the redaction that a map came from, so an earlier one is added to. */
static tml_status read_earlier_map(cli_job *job, tml_redactor *redactor) {
  const char *path = job->options->value[CLI_MAP], *key = job->options->value[CLI_KEY];
  struct stat facts;
  if (!path || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
      (key && tml_is_same_file(key, path)))
    return TML_OK;
  tml_siphash_key before = redactor->pseudonyms.secret;
  tml_status status = read_map(path, redactor, &job->error);
  bool is_same_secret = memcmp(&before, &redactor->pseudonyms.secret, sizeof before) == 0;
  if (status == TML_INVALID && is_same_secret)
    return TML_OK; /* It is no map, and is replaced as any file is. */
  if (status == TML_OK && key && !is_same_secret)
    status = tml_fail(&job->error, TML_INVALID, 0,
                      "this map has another secret than --key, and is kept; give --map a new file");
  if (status != TML_OK)
    job->culprit = path;
  else if (!key)
    cli_note("%s is an earlier map: it is added to, and its pseudonyms are used again", path);
  return status;
}

static tml_status read_options(cli_job *job, tml_redaction *redaction) {
  const cli_options *options = job->options;
  const char *map = options->value[CLI_MAP], *key = options->value[CLI_KEY];
  *redaction = (tml_redaction){.assumed_version = job->assumed_version, .makes_map = map != NULL};
  if (map && (strcmp(map, "-") == 0 || tml_is_same_file(map, options->value[CLI_OUTPUT]) ||
              (tml_is_standard_output(map) && tml_is_standard_output(options->value[CLI_OUTPUT])) ||
              tml_is_same_file(map, options->files[0])))
    return cli_misuse(job, "--map needs a file of its own");
  if (key && strcmp(key, "-") == 0 && strcmp(options->files[0], "-") == 0)
    return cli_misuse(job, "the trace and --key cannot both be standard input");
  tml_status status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < options->given_count; i++)
    if (options->given[i].option == CLI_KEEP)
      status = read_kinds(job, options->given[i].value, &redaction->keep);
  return status;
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

static tml_status redact(cli_job *job, tml_redactor *redactor) {
  const char *path = job->options->value[CLI_MAP];
  tml_sink *map = NULL;
  job->files.secrecy = TML_SECRET;
  if (path && tml_outputs_add(&job->files, path, &map, &job->error) != TML_OK) {
    job->input = NULL;
    return job->error.status;
  }
  job->files.secrecy = TML_SHAREABLE;
  tml_job work = cli_library_job(job);
  tml_status status = tml_job_redact(&work, redactor);
  job->culprit = work.culprit;
  if (!cli_keeps(job, status))
    return status;
  if (map)
    tml_redactor_write_map(redactor, map);
  report(job, redactor);
  return status;
}

static tml_status run_redact(cli_job *job) {
  const char *key = job->options->value[CLI_KEY];
  tml_redaction redaction;
  tml_redactor *redactor = NULL;
  tml_status status = read_options(job, &redaction);
  if (status == TML_OK)
    status = tml_redactor_open(&redactor, &redaction, &job->error);
  if (status == TML_OK && key && (status = read_map(key, redactor, &job->error)) != TML_OK)
    job->culprit = key;
  if (status == TML_OK)
    status = read_earlier_map(job, redactor);
  if (status == TML_OK)
    status = redact(job, redactor);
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
    .rewrites = true,
    .redacts = true,
};
