/* The commands, in this process and in the current folder. An input's last byte chooses the
 * command. No command may crash, leak or hang, and a trace that one writes must pass `check`. */
#include "tests/fuzz/targets.h"

#include "tests/support/command.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A leading ! marks the commands whose output is a valid trace, whatever their input was, and a
 * leading = those whose output is valid if their input was. */
static const char *const on_traces[] = {
    "check in",
    "events in -o out",
    "summary in",
    "roundtrip in",
    "dump in -o out",
    "!convert in --to json -o out",
    "convert in --to perfetto -o out",
    "!convert in --to fxt --from 1us --until 1s -o out",
    "convert in --to folded -o out",
    "convert in --to pprof --profile sched -o out",
    "convert in in --offset 1ms --keep-open --view goroutine --to perfetto -o out",
    "!convert in --to go1.22 -o out",
    "!cut in --from 20us --until 2ms -o out",
    "!repair in -o out",
    "=redact in -o out",
    "events in --json --from 1us -o out",
    "spans in --slowest 3 --keep-open",
    "spans in --task 1 --json",
    "diff in in --by name --fail-above 1",
    "!cut in --task 1 -o out",
    "!cut in --from 1ns -o out",
    "edit in --exclude-kernel --adjust-callchains --rename-comm a=b -o out",
    "convert in --to svg --keep-open -o out",
    "convert in --to pprof --pid 1,2 --comm reader,node,workload -o out",
};
/* For the engine, the last byte but one chooses one of the formats of tests/engine/specs. */
static const char *const with_a_spec[] = {
    "check in",
    "events in -o out",
    "events in in --json --from 1us --until 1s -o out",
    "summary in",
    "convert in --to perfetto -o out",
    "convert in in --keep-open --to json -o out",
    "=cut in --from 100ns -o out",
    "=cut in --from 60us --until 9ms -o out",
    "=cut in --from 30ms --until 2s -o out",
    "!repair in -o out",
    "=redact in -o out",
};
/* The same, for those of tests/upgrade/specs. */
static const char *const on_versions[] = {
    "=upgrade in -o out",
    "=upgrade in --version 1 -o out",
    "=upgrade in --version 1 --allow-loss -o out",
    "=upgrade in --version 2 --allow-loss --json -o out",
};
static const char *const on_dumps[] = {"assemble in -o out"};
static const char *const on_scripts[] = {"!assemble --events in -o out"};

static const struct {
  const char *target;
  const char *const *commands;
  size_t count;
  const char *modules; /* The folder in BUILD that has its formats, unless they are shipped. */
} targets[] = {
    {"go", on_traces, TML_COUNT(on_traces), NULL},
    {"perf", on_traces, TML_COUNT(on_traces), NULL},
    {"fxt", on_traces, TML_COUNT(on_traces), NULL},
    {"json", on_traces, TML_COUNT(on_traces), NULL},
    {"text", on_dumps, TML_COUNT(on_dumps), NULL},
    {"events", on_scripts, TML_COUNT(on_scripts), NULL},
    {"shipped", on_traces, TML_COUNT(on_traces), NULL},
    {"engine", with_a_spec, TML_COUNT(with_a_spec), "specs"},
    {"upgrade", on_versions, TML_COUNT(on_versions), "upgrade"},
};

static const char *choose_module(size_t target, uint8_t choice) {
  static glob_t found[TML_COUNT(targets)];
  glob_t *modules = &found[target];
  char pattern[PATH_MAX];
  if (!modules->gl_pathc) {
    snprintf(pattern, sizeof pattern, "%s/%s/*.so", getenv("BUILD"), targets[target].modules);
    fuzz_require(glob(pattern, 0, NULL, modules) == 0, "BUILD has the target's modules");
  }
  return modules->gl_pathv[choice % modules->gl_pathc];
}

/* `spec` is NULL for a shipped format. */
static int run(const char *command, const char *spec) {
  char line[1000];
  snprintf(line, sizeof line, "%s%s%s", command, spec ? " --spec " : "", spec ? spec : "");
  return run_in_process(line);
}

void fuzz_save(const char *path, tml_bytes bytes) {
  FILE *file = fopen(path, "wb");
  fuzz_require(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0,
               "the input is saved");
}

/* A cut of JSON copies the text of events, so it has whatever faults the reader got past. */
static bool is_cut_of_json(const char *command) {
  FILE *out = strstr(command, "cut in") ? fopen("out", "rb") : NULL;
  int first = out ? fgetc(out) : EOF;
  if (out)
    fclose(out);
  return first == '[' || first == '{';
}

static void run_command(const char *command, const char *spec, tml_bytes input) {
  fuzz_save("in", input);
  unlink("out");
  int code = run(command + (*command == '!' || *command == '='), spec);
  bool has_output = access("out", F_OK) == 0;
  fuzz_require(code == 0 || code == 3 || !has_output, "a failure leaves no output");
  /* `check` takes a quicker path through a Go trace than `events` does. */
  if (strcmp(command, "check in") == 0 && !spec && tml_starts_with(input, TML_TEXT("go 1.")))
    fuzz_require(run("events in", spec) == code, "check and events agree");
  bool needs_valid_input = *command == '=' || (!spec && is_cut_of_json(command));
  if (has_output && (needs_valid_input ? run("check in", spec) == 0 : *command == '!'))
    fuzz_require(run("check out", spec) == 0, "the output is a valid trace");
}

bool fuzz_command(const char *target, tml_bytes input) {
  for (size_t i = 0; i < TML_COUNT(targets); i++) {
    if (strcmp(target, targets[i].target) != 0)
      continue;
    size_t choices = targets[i].modules ? 2 : 1;
    if (input.size >= choices)
      run_command(targets[i].commands[input.data[input.size - 1] % targets[i].count],
                  choices == 2 ? choose_module(i, input.data[input.size - 2]) : NULL,
                  tml_bytes_of(input.data, input.size - choices));
    return true;
  }
  return false;
}
