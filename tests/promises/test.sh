#!/usr/bin/env bash
# The two promises: a program written against a release keeps working, and what users stored opens.
# With the argument `add`, today's names join the lists. Nothing here is ever removed or rewritten.
BUILD=${BUILD:-$PWD/build}
PATH=$BUILD:$PATH
. tests/support/script.sh
here=$root/tests/promises frozen=$root/tests/promises/frozen fixtures=$root/tests/fixtures

list_symbols() {
  nm -D --defined-only "$BUILD/libtracemill.so" | awk '{ print $3 }'
}

public_headers() {
  (cd "$root" && grep -rl '^TML_BEGIN_PUBLIC' tracemill.h runtime generated toolkit --include='*.h' | grep -v -e /jobs/ -e /server/)
}

# Types, functions, constants and macros, and then the members of structs as TYPE.MEMBER.
list_names() {
  for header in $(public_headers); do
    sed '/The rest is private/,/^}/{/^}/!d}; /[Tt]his header serves generated code/,$d' "$root/$header" |
      gcc -w -fpreprocessed -dD -E -P -x c - ||
      return
  done >declarations
  grep -oE '\b(tml|TML)_[A-Za-z0-9_]+' declarations | grep -v '_H$'
  list_members | sed 's/\..*\././'
}

# Each member of the structs in `declarations`, as TYPE.MEMBER or TYPE.INNER.MEMBER. A bit field has
# no offset, so its name ends in a colon.
list_members() {
  sed 's/\[[^]]*\]//; s/ : [0-9]*;/:;/' declarations | awk '
    /^(typedef )?struct tml_[a-z0-9_]* \{/ { type = $(NF - 1); count = 0; next }
    /^}/ { for (i = 1; type && i <= count; i++) print type "." paths[i]; type = "" }
    !type { next }
    /\{$/ { first[++depth] = count + 1 }
    $1 == "}" { for (i = first[depth]; i <= count; i++) paths[i] = substr($2, 1, length($2) - 1) "." paths[i] }
    $1 ~ /^}/ { depth-- }
    match($0, /([a-z0-9_]+, \*?)*[a-z0-9_]+:?;$/) {
      for (i = split(substr($0, RSTART, RLENGTH - 1), members, /, \*?/); i; i--) paths[++count] = members[i]
    }'
}

# What a binary has compiled in: each constant's value, each struct's size and each member's place.
list_numbers() {
  list_names >names
  public_headers | sed 's/.*/#include "&"/' >numbers.c
  # A macro is a number if it has no arguments and starts like one.
  gcc -I"$root" -dM -E numbers.c | awk '$2 ~ /\(/ || $3 !~ /^(-?[0-9]|\(|U?INT)/ { sub(/\(.*/, "", $2); print $2 }' >others
  {
    echo '#include <stdio.h>'
    echo 'int main(void) {'
    grep '^TML_' names | sort -u | grep -vxFf others | sed 's/.*/printf("& = %lld\\n", (long long)(&));/'
    sed -nE 's/^(typedef )?(struct|union) (tml_[a-z0-9_]*) \{.*/printf("\3 takes %zu\\n", sizeof(\2 \3));/p' declarations
    list_members | grep -v : | sed -E 's/^([^.]*)\.(.*)/printf("& at %zu takes %zu\\n", offsetof(\1, \2), sizeof(((\1 *)0)->\2));/'
    echo '}'
  } >>numbers.c
  cc -I"$root" numbers.c -o numbers && ./numbers
}

list_flags() {
  for command in $(tracemill --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'); do
    tracemill "$command" --help | grep -oE '^  (-[A-Za-z], | +)--[a-z-]+' | grep -oE -- '-[-A-Za-z]+' | sed "s/^/$command /"
  done
  "$generate" --help | grep -oE -- ' --?[a-z]+' | sed 's/^/tracemill-gen/'
}

keys_of() {
  { tracemill "$@" --json 2>/dev/null || true; } | grep -oE '"[a-z][a-z0-9_]*" ?:' | tr -d '": ' | sed "s/^/$1 /"
}

list_keys() {
  local trace=$fixtures/go/go1.26.trace
  head -c 5000 "$trace" >cut.trace
  keys_of stats "$trace"
  keys_of roundtrip "$trace"
  keys_of check cut.trace
  keys_of assemble "$frozen/go2.dump" -o out
  keys_of redact "$trace" -o out
  keys_of summary "$trace"
  keys_of spans "$fixtures/go/prices/before.trace" --task 56
  keys_of diff "$trace" "$fixtures/go/prices/before.trace"
  keys_of events "$trace"
}

lists=(symbols names flags keys)
export LC_ALL=C

if [[ ${1-} == add ]]; then
  cd "$work" || exit
  for list in "${lists[@]}" numbers; do "list_$list" | sort -u - "$here/$list.txt" -o "$here/$list.txt"; done
  exit
fi

test_no_public_symbol_name_flag_or_key_has_gone() {
  for list in "${lists[@]}"; do
    [ -s "$here/$list.txt" ]
    "list_$list" | sort -u >now
    comm -23 "$here/$list.txt" now | sed "s/^/gone from the $list: /" | { ! grep .; }
  done
}

# The sizes are those of 64-bit machines. grown.txt has the structs that grew, and why that is safe.
test_constants_keep_their_values_and_structs_their_layout() {
  local held=.
  [ "$(getconf LONG_BIT)" = 64 ] || held=' = '
  list_numbers | sort -u - "$here/grown.txt" >now
  grep "$held" "$here/numbers.txt" >released
  comm -23 released now | sed 's/^/no longer true: /' | { ! grep .; }
}

test_a_record_or_a_kind_added_in_front_renumbers_nothing() {
  cp -r "$root/spec/perf" "$root/spec/go2" .
  echo 'record "EARLY" { type = 23, doc = "New." }' >perf/a.lua
  echo 'kind "Early" { doc = "New.", rows = false }' >go2/a.lua
  "$generate" perf -o generated/perf
  "$generate" go2 -o generated/go2
  {
    printf '#include "generated/%s"\n' perf/perf.h go2/go2_events.h
    sed -nE 's/^(TML_(PERF_ATTR|PERF_MMAP|GO_SYNC)) = (.*)/_Static_assert(\1 == \3, "");/p' "$here/numbers.txt"
    echo '_Static_assert(TML_PERF_EARLY > TML_PERF_DEBUG && TML_GO_EARLY > 1, "");'
  } >same.c
  cc -I"$root" -fsyntax-only same.c
}

test_the_library_neither_exits_nor_prints_nor_keeps_state() {
  nm -u "$BUILD/libtracemill.a" | { ! grep -wE '_?exit|abort|__assert_fail|printf|puts|putchar|perror|stdout|stderr|strtok'; }
  objdump -t "$BUILD/libtracemill.a" | { ! grep -E ' O \.(t?bss|t?data|data\.rel|data\.rel\.local)\s' | grep -v __compound_literal; }
}

test_frozen_dumps_assemble_to_their_traces() {
  for format in go1 go2 perf fxt; do
    tracemill assemble "$frozen/$format.dump" -o - | cmp - "$frozen/$format.trace"
  done
}

test_a_frozen_script_and_the_trace_written_from_it_give_their_events() {
  TZ=UTC tracemill events "$frozen/written.trace" | cmp - "$frozen/written.events"
  tracemill assemble --events "$frozen/written.script" -o again
  diff <(grep -c '^M=' "$frozen/written.events") <(tracemill events again | grep -c '^M=')
}

test_frozen_exports_open_whole() {
  for file in exported.fxt exported.json; do
    tracemill summary --json "$frozen/$file" | grep -oE '"(durations|async|instants|counters|flows)":[0-9]+' | cmp - "$frozen/$file.counts"
  done
}

test_a_frozen_map_gives_the_same_pseudonyms() {
  tracemill redact "$frozen/written.trace" --key "$frozen/written.map" -o redacted
  TZ=UTC tracemill events redacted | cmp - "$frozen/redacted.events"
}

test_a_frozen_spec_generates_a_tool_that_reads_its_frozen_trace() {
  "$generate" "$frozen/spec" -o vendor --prefix acme --amalgamate
  cc "${strict[@]}" vendor/acme.c vendor/acme_tool.c -o tool
  ./tool dump "$frozen/spec.trace" | cmp - "$frozen/spec.dump"
  ./tool assemble "$frozen/spec.dump" -o - | cmp - "$frozen/spec.trace"
}

test_frozen_specs_with_rows_give_their_traces_the_same_events() {
  for name in cafe packets; do
    tracemill events --json --spec "$frozen/$name.lua" "$frozen/$name.trace" | cmp - "$frozen/$name.events"
  done
}

test_the_example_in_the_api_page_is_a_program_that_runs() {
  awk '/^```c$/ { text = ""; next } /^```$/ && text ~ /GoStart|GO_START/ { printf "%s", text; exit } { text = text $0 "\n" }' \
    "$root/docs/reference/c-api.md" >example.c
  cc "${strict[@]}" -I"$root" example.c "$BUILD/libtracemill.a" -o example
  [ "$(./example)" = 'GoStart dt=300 g=7 g_seq=1' ]
}

run_tests
