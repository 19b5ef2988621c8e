#!/usr/bin/env bash
# Every command, under the sanitizers, on random traces of random formats. SEEDS='1 2 3' chooses the
# formats, and the trace of each of EVERY_BYTE_SEEDS is truncated at all its bytes, not just at some.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
PATH=$root/gen:$PATH

properties_hold() {
  lua5.4 "$root/tests/random_formats/properties.lua" "$BUILD/sanitized/tracemill" "$@"
}

for seed in ${SEEDS-1 2 3 4 5 6 16 31}; do
  eval "test_seed_$seed() { properties_hold $seed; }"
done
for seed in ${EVERY_BYTE_SEEDS-}; do
  eval "test_every_byte_of_seed_$seed() { properties_hold $seed every-byte; }"
done

run_tests
