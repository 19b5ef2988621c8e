#!/usr/bin/env bash
# Kinds in formats of the tests' own. Go's have their generated tests.
# shellcheck source=tests/support/script.sh
. tests/support/script.sh
read -ra check_flags <<<"$(pkg-config --cflags --libs check)"

build_tests() {
  cc -std=c11 "${strict[@]}" "${sanitize[@]}" acme.c acme_test.c "${check_flags[@]}" -o tests
}

generated_tests_pass() {
  "$generate" "$root/tests/kinds/specs/$1.lua" -o . --prefix acme --amalgamate
  build_tests
  ./tests
}

test_every_feature_passes_its_generated_tests() {
  generated_tests_pass everything
}

test_the_least_spec_passes_its_generated_tests() {
  generated_tests_pass least
}

test_quick_headers_compile() {
  for spec in least everything; do
    "$generate" "$root/tests/kinds/specs/$spec.lua" -o "$spec"
    printf '#include "%s"\n' "$spec"/*_quick.h >use.c
    cc -std=c11 "${strict[@]}" -I"$root" -c use.c
  done
}

test_generated_tests_catch_a_dropped_member() {
  "$generate" "$root/tests/kinds/specs/everything.lua" -o . --prefix acme --amalgamate
  sed -i 's/if (e->stack.count != 0)/if (false)/' acme.c
  build_tests
  exits 1 ./tests
  said no_row_drops_a_member 'it reads back changed'
}

test_faults_are_located() {
  cd "$root"
  lua5.4 tests/kinds/faults.lua
}

test_a_damaged_spec_never_crashes_the_generator() {
  cd "$root"
  lua5.4 tests/generator/mangle.lua 1 "${MANGLES:-300}" tests/kinds/specs/*.lua
}

run_tests
