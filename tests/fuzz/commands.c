/* The commands, in this process and in the current folder. An input's last byte chooses the
 * command. No command may crash, leak or hang, and a trace that one writes must pass `check`. */
#include "tests/fuzz/targets.h"

#include "tests/support/command.h"

#include <stdio.h>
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
};
static const char *const on_dumps[] = {"assemble in -o out"};
static const char *const on_scripts[] = {"!assemble --events in -o out"};

static const struct {
  const char *target;
  const char *const *commands;
  size_t count;
} targets[] = {
    {"go", on_traces, TML_COUNT(on_traces)},  {"perf", on_traces, TML_COUNT(on_traces)},
    {"fxt", on_traces, TML_COUNT(on_traces)}, {"json", on_traces, TML_COUNT(on_traces)},
    {"text", on_dumps, TML_COUNT(on_dumps)},  {"events", on_scripts, TML_COUNT(on_scripts)},
};

static void run_command(const char *command, tml_bytes input) {
  FILE *file = fopen("in", "wb");
  fuzz_require(file && fwrite(input.data, 1, input.size, file) == input.size && fclose(file) == 0,
               "the input is saved");
  unlink("out");
  int code = run_in_process(command + (*command == '!' || *command == '='));
  bool has_output = access("out", F_OK) == 0;
  fuzz_require(code == 0 || code == 3 || !has_output, "a failure leaves no output");
  /* `check` takes a quicker path through a Go trace than `events` does. */
  if (strcmp(command, "check in") == 0 && tml_starts_with(input, TML_TEXT("go 1.")))
    fuzz_require(run_in_process("events in -o out") == code, "check and events agree");
  if (has_output && (*command == '!' || (*command == '=' && run_in_process("check in") == 0)))
    fuzz_require(run_in_process("check out") == 0, "the output is a valid trace");
}

bool fuzz_command(const char *target, tml_bytes input) {
  for (size_t i = 0; i < TML_COUNT(targets); i++) {
    if (strcmp(target, targets[i].target) != 0)
      continue;
    if (input.size)
      run_command(targets[i].commands[input.data[input.size - 1] % targets[i].count],
                  tml_bytes_of(input.data, input.size - 1));
    return true;
  }
  return false;
}
