#!/usr/bin/env bash
# The generator's tests. SEEDS='1 2 3' chooses the random specs, and MANGLES how many damaged ones.
set -uo pipefail
here=tests/generator
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
read -ra cc <<<"${CC:-cc}"
read -ra check_flags <<<"$(pkg-config --cflags --libs check)"
strict=(-std=c11 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -I.)
sanitize=(-fsanitize=address,undefined -fno-sanitize-recover=all)
passed=0 failed=0

try() {
  if "$@" >"$work/said" 2>&1; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "FAILED: $*"
    head -40 "$work/said"
  fi
}

runtime=${BUILD:-build}/sanitized/libtesting.a
"${cc[@]}" "${strict[@]}" "${sanitize[@]}" -c $here/examples.c -o "$work/examples.o" || exit

passes_its_generated_tests() {
  rm -rf "$work/t"
  gen/tracemill-gen "$1" -o "$work/t" &&
    cat "$work/t/t.c" "$work/t/t_reflect.c" >"$work/t/codec.c" &&
    "${cc[@]}" "${strict[@]}" "${sanitize[@]}" -c "$work/t/codec.c" -o "$work/t/codec.o" &&
    "${cc[@]}" "${strict[@]}" "${sanitize[@]}" "$work/t/t_test.c" "$work/t/codec.o" "$runtime" \
      "${check_flags[@]}" -o "$work/t/test" &&
    "$work/t/test"
}

matches_its_examples() {
  passes_its_generated_tests "$1" &&
    "${cc[@]}" "${sanitize[@]}" "$work/examples.o" "$work/t/codec.o" "$runtime" \
      "${check_flags[@]}" -o "$work/t/examples" &&
    "$work/t/examples" "$1"
}

random_spec_works() {
  lua5.4 $here/random_spec.lua "$1" >"$work/random.lua" && passes_its_generated_tests "$work/random.lua"
}

saved_on_windows_gives_the_same_code() {
  mkdir "$work/windows"
  { printf '\xef\xbb\xbf' && sed 's/$/ \r\n\r/' $here/specs/bytes.lua; } >"$work/windows/bytes.lua"
  gen/tracemill-gen $here/specs/bytes.lua -o "$work/clean" &&
    gen/tracemill-gen "$work/windows" -o "$work/clean" --check
}

# Generated tests share the spec's mistakes, and so does a round trip. Go's own words do not.
swapped_fields_are_caught_by_a_fixture() {
  local trace=tests/fixtures/go/go1.26.trace
  cp -r spec/go2 "$work/swapped"
  sed -i 's/{ "p", uleb }, { "p_seq", uleb }/{ "p_seq", uleb }, { "p", uleb }/' "$work/swapped/records.lua"
  for spec in spec/go2 "$work/swapped"; do
    gen/tracemill-gen "$spec" -o "$work/tool" --prefix acme --amalgamate &&
      "${cc[@]}" "$work/tool/acme.c" "$work/tool/acme_tool.c" -o "$work/tool/go" &&
      "$work/tool/go" roundtrip $trace || return
    "$work/tool/go" dump $trace | tail -n +2 | cmp -s - <(gzip -dc "${trace%.trace}.wire.gz")
    [ $? = "$([ "$spec" = spec/go2 ] && echo 0 || echo 1)" ] || return
  done
}

try lua5.4 $here/faults.lua
try lua5.4 $here/mangle.lua 1 "${MANGLES:-1500}" $here/specs/*.lua
try saved_on_windows_gives_the_same_code
try swapped_fields_are_caught_by_a_fixture
for spec in ${SPECS-$here/specs/*.lua}; do try matches_its_examples "$spec"; done
for seed in ${SEEDS-1 2 3 4 5 6}; do try random_spec_works "$seed"; done
echo "$passed passed, $failed failed"
[ $failed = 0 ]
