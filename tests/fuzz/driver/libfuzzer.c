/* libFuzzer's way in. FUZZ_TARGET names the target. */
#include "tests/fuzz/targets.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *target = getenv("FUZZ_TARGET");
  tml_bytes input = tml_bytes_of(data, size);
  fuzz_require(target && (fuzz_codec(target, input) || fuzz_perf(target, input) ||
                          fuzz_command(target, input) || fuzz_folder(target, input)),
               "FUZZ_TARGET names a target");
  return 0;
}
