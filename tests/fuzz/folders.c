/* The commands on a CTF folder. An input is a stream of tests/ctf/metadata/kernel.tsdl, then text
 * for the file `metadata`, that text's size in one byte, and a byte that chooses the command. The
 * decoder is compiled beforehand, so only `redact` looks into that text. */
#include "tests/fuzz/targets.h"

#include "tests/support/command.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const commands[] = {
    "events folder --json",
    "roundtrip folder",
    "convert folder --to perfetto -o /dev/null",
    "cut folder --from 200ns --until 600ns -o copy",
    "repair folder -o copy",
    "redact folder -o copy",
};

static int run(const char *command) {
  char line[PATH_MAX];
  snprintf(line, sizeof line, "%s --spec %s/ctf/kernel.so", command, getenv("BUILD"));
  return run_in_process(line);
}

bool fuzz_folder(const char *target, tml_bytes input) {
  if (strcmp(target, "ctf") != 0)
    return false;
  if (input.size < 2 || input.data[input.size - 2] > input.size - 2)
    return true;
  size_t text_size = input.data[input.size - 2], stream_size = input.size - 2 - text_size;
  size_t choice = input.data[input.size - 1] % TML_COUNT(commands);
  mkdir("folder", S_IRWXU);
  fuzz_save("folder/stream", tml_bytes_of(input.data, stream_size));
  fuzz_save("folder/metadata", tml_bytes_of(input.data + stream_size, text_size));

  int code = run(commands[choice]);
  if (access("copy", F_OK) != 0)
    return true;
  fuzz_require(code == 0 || code == 3, "a failure leaves no output");
  fuzz_require(run("check folder") != 0 || run("check copy") == 0, "the copy is a valid trace");
  fuzz_require(unlink("copy/stream") == 0 && unlink("copy/metadata") == 0 && rmdir("copy") == 0,
               "the copy has the files of its input");
  return true;
}
