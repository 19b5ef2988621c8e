/* perf's commands. The current folder must hold a copy of the fixtures' threads/ and of all that is
 * in native/. Symbols come from there and from a list of two, since reading this machine's would
 * take a hundred times as long as the rest of a run. An input's last byte chooses the command. */
#include "tests/fuzz/targets.h"

#include "tests/support/command.h"

#include <stdio.h>
#include <unistd.h>

#define SYMBOLS " --symfs . --kallsyms kallsyms"

typedef enum promise {
  NONE,
  INPUT_IS_READABLE,  /* If the command succeeds. */
  OUTPUT_IS_READABLE, /* If there is one. */
  OUTPUT_IS_AS_VALID  /* As the input. */
} promise;

typedef struct job {
  const char *place; /* Of the input. */
  const char *command;
  promise promise;
} job;

static const job on_recordings[] = {
    {"in", "check in", INPUT_IS_READABLE},
    {"in", "events in -F +srcline -o out" SYMBOLS, NONE},
    {"in", "summary in" SYMBOLS, NONE},
    {"in", "roundtrip in", NONE},
    {"in", "dump in -o out", NONE},
    {"in", "convert in --to json -o out" SYMBOLS, OUTPUT_IS_READABLE},
    {"in", "convert in --to perfetto -o out" SYMBOLS, NONE},
    {"in", "convert in --to fxt --from 1us --until 1s -o out" SYMBOLS, OUTPUT_IS_READABLE},
    {"in", "convert in --to folded --weight period -o out" SYMBOLS, NONE},
    {"in", "convert in --to pprof -o out" SYMBOLS, NONE},
    {"in", "convert in --to svg --comm child -o out" SYMBOLS, NONE},
    {"in", "events in --json --from 1us -o out" SYMBOLS, NONE},
    {"in", "cut in --from 20us --until 9ms -o out", OUTPUT_IS_READABLE},
    {"in", "repair in -o out", OUTPUT_IS_READABLE},
    {"in", "redact in -o out", OUTPUT_IS_AS_VALID},
    {"in", "edit in --exclude-kernel --adjust-callchains --rename-comm child=b -o out",
     OUTPUT_IS_AS_VALID},
};

/* The files that a recording leads to. Those of the first two are the programs that were run. */
static const job on_companions[] = {
    {"mnt/shapes", "events shapes.data -F +srcline -o out" SYMBOLS, NONE},
    {"mnt/tills", "convert tills.data --to pprof -o out" SYMBOLS, NONE},
    {"list", "summary threads --symfs threads --kallsyms list", NONE},
    {"threads/data.0", "repair threads -o out", OUTPUT_IS_READABLE},
};

static void save(const char *path, tml_bytes bytes) {
  FILE *file = fopen(path, "wb");
  fuzz_require(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0,
               "the input is saved");
}

static void run_job(const job *chosen, tml_bytes input) {
  if (access("kallsyms", F_OK) != 0)
    save("kallsyms", TML_TEXT("ffffffff81000000 T _text\nffffffff81800000 t _ZN4rust4initE\n"));
  save(chosen->place, input);
  unlink("out");
  int code = run_in_process(chosen->command);
  bool has_output = access("out", F_OK) == 0;
  fuzz_require(code == 0 || code == 3 || !has_output, "a failure leaves no output");
  if (chosen->promise == INPUT_IS_READABLE && code == 0)
    fuzz_require(run_in_process("summary in" SYMBOLS) == 0, "what `check` accepts can be read");
  if (chosen->promise == OUTPUT_IS_READABLE && has_output)
    fuzz_require(run_in_process("check out") == 0 && run_in_process("summary out" SYMBOLS) == 0,
                 "the output is valid, and can be read");
  if (chosen->promise == OUTPUT_IS_AS_VALID && has_output && run_in_process("check in") == 0)
    fuzz_require(run_in_process("check out") == 0, "the output is valid");
}

bool fuzz_perf(const char *target, tml_bytes input) {
  bool is_recording = strcmp(target, "perf") == 0;
  if (!is_recording && strcmp(target, "perf-companions") != 0)
    return false;
  if (input.size) {
    uint8_t choice = input.data[--input.size];
    run_job(is_recording ? &on_recordings[choice % TML_COUNT(on_recordings)]
                         : &on_companions[choice % TML_COUNT(on_companions)],
            input);
  }
  return true;
}
