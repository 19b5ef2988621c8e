#!/usr/bin/env bash
# The test program that a spec gets: it passes on sound code, and fails on each kind of mistake.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
# shellcheck source=tests/support/pages.sh
source tests/support/pages.sh
everything=$root/tests/generated_tests/specs/everything.lua
read -ra check_flags <<<"$(pkg-config --cflags --libs check)"

# compile FLAG...: makes the program `tests` from the folder `t`.
compile() {
  rm -f t/*_tool.c
  cc -std=c11 "${strict[@]}" "${sanitize[@]}" -I"$root" "$@" t/*.c "$BUILD/sanitized/libtesting.a" \
    "${check_flags[@]}" -o tests
}

# tests_of SPEC FLAG...
tests_of() {
  "$generate" "$1" -o t
  compile "${@:2}"
}

# with_tracer OPTION SEED: a random spec, whose params have become fields of the header.
with_tracer() {
  lua5.4 "$root/tests/generator/random_spec.lua" "$2" |
    sed "1s/params = .*/file = \"record\", tracer = $1, header = { prefix = \"R\", version = u8, { \"mask\", u64 }, { \"level\", u32 } } }/"
}

test_the_page() {
  PATH=$root/gen:$PATH follow_page "$root/docs/guides/testing.md"
}

test_every_kind_of_emit_call_passes() {
  tests_of "$everything"
  ./tests
  sed 's/tracer = true/tracer = { packets = true, clock_hook = true }/' "$everything" >packets.lua
  tests_of packets.lua
  CK_RUN_CASE='emit calls' ./tests
}

test_the_tracers_of_random_specs_pass() {
  local seed
  for seed in ${SEEDS-7 8}; do
    with_tracer "$([ $((seed % 2)) = 0 ] && echo '{ packets = true }' || echo true)" "$seed" >random.lua
    tests_of random.lua
    CK_RUN_CASE='emit calls' ./tests
  done
}

# planted FILE EDIT SAID
planted() {
  "$generate" "$root/tests/generated_tests/specs/shop.lua" -o t
  cp "t/$1" sound
  sed -i "$2" "t/$1"
  exits 1 cmp -s sound "t/$1"
  compile -w
  exits 1 ./tests
  said "$3"
}

test_a_bug_in_a_tracer_is_caught() {
  planted shop_tracer.h 's/tracer->time = time;//' 'the reader gives another running value'
  planted shop_tracer.c 's/out->sale.till = r->sale.till/out->sale.till = 0/' 'the reader gives other fields'
}

# Two sales, as the shop's own program wrote them.
stored_trace() {
  mkdir -p traces
  printf 'SHOP\1''\1\5\3\4\x10\0''\1\2\3\4\x20\1' >traces/monday
}

test_a_stored_trace_outlives_a_mistake_in_the_spec() {
  stored_trace
  tests_of "$root/tests/generated_tests/specs/shop.lua"
  exits 1 ./tests traces
  said 'traces/monday.dump: cannot open' '--record writes it'
  ./tests --record traces
  diff traces/monday.dump <(printf '%s\n' 'Trace shop v1' 'Sale dt=5 till=3 item=4 cents=16' 'Sale dt=2 till=3 item=4 cents=288')
  sed -i 's/$/\r/; 1a # Checked against the receipts.\n' traces/monday.dump
  ./tests traces

  local mistake
  for mistake in 's/u16/u16be/' 's/{ "till", u8 }, { "item", u8 }/{ "item", u8 }, { "till", u8 }/'; do
    sed "$mistake" "$root/tests/generated_tests/specs/shop.lua" >mistaken.lua
    tests_of mistaken.lua
    ./tests
    exits 1 ./tests traces
    said 'traces/monday.dump:4: the trace now reads differently' 'stored: Sale dt=5 till=3 item=4 cents=16'
  done
}

test_a_folder_that_cannot_be_tested_is_refused() {
  tests_of "$root/tests/generated_tests/specs/shop.lua"
  exits 2 ./tests --record
  exits 1 ./tests missing
  said 'missing: No such file'
  mkdir traces
  exits 1 ./tests traces
  said 'holds no trace'
  printf 'SHOP\1''\7' >traces/damaged
  exits 1 ./tests --record traces
  said traces/damaged 'offset 5'
  [ ! -e traces/damaged.dump ]
}

# A `main` stands in for libFuzzer, which only clang has.
test_the_entry_point_for_a_fuzzer_aborts_on_a_broken_law() {
  "$generate" "$root/tests/generated_tests/specs/shop.lua" -o t
  cat >t/driver.c <<'END'
#include <stddef.h>
#include <stdint.h>
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int main(void) {
  static const uint8_t input[] = {0, 0, 1, 5, 3, 4, 16, 1, 9};
  for (size_t size = 0; size <= sizeof input; size++)
    LLVMFuzzerTestOneInput(input, size);
}
END
  compile -DTML_FUZZER -Wno-unused-function
  ./tests
  sed -i 's/tml_read_u16(/tml_read_u16be(/' t/shop.c
  compile -DTML_FUZZER -Wno-unused-function
  exits 134 ./tests
  said 'broken:'
}

# Only that the run works: the score of a sample this small says nothing.
test_a_mutation_run_catches_some() {
  (cd "$root" && tests/mutants/run "$OLDPWD/run" 20 1 tests/generated_tests/specs/shop.lua) >said || true
  grep -E '^shop: (1[5-9]|20) of 20 caught' said
}

run_tests
