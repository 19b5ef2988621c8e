#!/usr/bin/env bash
# Amalgamations, prefixes, the generator's command line and the vendored tool, as a user meets them.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
read -ra check_flags <<<"$(pkg-config --cflags --libs check)"

# The example's tool, which several tests share, and a trace for it.
"$generate" "$example" -o "$work/acme" --prefix acme --amalgamate
cc -std=c11 "${strict[@]}" "${sanitize[@]}" "$work"/acme/acme{,_tool}.c -o "$work/tool"
tool=$work/tool
printf 'JOBS\0\2\1\1\0\2hi\6\5\0\0\0\7\1' >"$work/trace"
trace=$work/trace

test_every_amalgamation_is_clean_as_c_and_its_header_as_cxx() {
  local spec
  echo '#include "v.h"' >header.cc
  for spec in "$root"/spec/*/format.lua "$example/format.lua"; do
    rm -f v*
    "$generate" "${spec%/*}" -o . --prefix v --amalgamate
    gcc -std=c11 "${strict[@]}" -fsyntax-only v*.c
    clang -std=c11 "${strict[@]}" -fsyntax-only v*.c
    clang -std=c11 "${strict[@]}" -fsyntax-only -ffreestanding -nostdlibinc v.c
    g++ -std=c++11 "${strict[@]}" -fsyntax-only header.cc
    clang++ -std=c++20 "${strict[@]}" -fsyntax-only header.cc
  done
}

test_a_freestanding_codec_needs_only_the_four_memory_functions() {
  gcc -std=c11 -O2 "${strict[@]}" -ffreestanding -fno-stack-protector -c "$work/acme/acme.c"
  [ "$(nm -uj acme.o | xargs)" = 'memcmp memcpy memmove memset' ]
  nm -gj --defined-only acme.o >symbols
  grep -qx acme_jobs_emit_queue symbols
  exits 1 grep -v ^acme_ symbols
}

test_one_test_program_runs_the_tests_of_records_and_of_kinds() {
  cc "${sanitize[@]}" "$work"/acme/acme{,_test}.c "${check_flags[@]}" -o tests
  CK_VERBOSITY=verbose exits 0 ./tests
  said Preempt each_change_reads_back
}

test_two_copies_share_a_folder_and_a_program() {
  "$generate" "$example" -o . --prefix one --amalgamate
  "$generate" "$example" -o . --prefix two --amalgamate
  "$generate" "$example" -o . --prefix one --amalgamate --check
  printf '#include "%s.h"\n' one two >main.c
  echo 'int main(void) { return (const void *)&one_jobs_format == &two_jobs_format; }' >>main.c
  cc "${strict[@]}" main.c one.c two.c
  ./a.out
}

test_a_prefix_leaves_string_literals_alone() {
  sed 's/prefix = "P"/prefix = "tml_\\"TML_x"/' "$root/tests/vendoring/specs/probe.lua" >spec.lua
  "$generate" spec.lua -o . --prefix acme --amalgamate
  grep -qF '"tml_\"TML_x"' acme.c
}

test_a_prefixed_folder_builds_against_the_shared_runtime() {
  "$generate" "$example" -o . --prefix acme
  cc -I"$root" jobs.c jobs_{reflect,tracer,events,tool}.c "$root"/runtime/{.,text,tool,tracer}/*.c \
    "$root/generated/lexers/text_lexer.c"
  ./a.out roundtrip "$trace"
  exits 0 nm a.out
  said acme_jobs_emit_start acme_jobs_lift tml_file_open
  exits 1 grep -i tml_jobs ./*.[ch]
}

test_a_codec_does_not_compile_with_another_runtime() {
  "$generate" "$example" -o .
  cp -r "$root/runtime" .
  sed -i 's/define TML_RUNTIME_INTERFACE .*/&00/' runtime/base.h
  exits 1 cc -I. -fsyntax-only jobs.c
  said 'generated for another tracemill runtime'
}

test_output_is_the_same_from_anywhere() {
  cp -r "$example" 'a b'
  LC_ALL=C.UTF-8 LUA_PATH=/nowhere "$generate" 'a b/' --output=again --amalgamate --prefix=acme
  diff -r again "$work/acme"
}

test_check_finds_stale_missing_and_orphaned_files_and_writes_nothing() {
  exits 1 "$generate" "$example" -o out --check
  [ ! -e out ]
  "$generate" "$example" -o out
  echo mine >out/mine.c
  "$generate" "$example" -o out --check
  cp out/jobs.c out/old.c
  echo >>out/jobs.h
  rm out/jobs.md
  exits 1 "$generate" "$example" -o out --check
  said 'jobs.h is stale' 'jobs.md is missing' 'old.c is no longer generated'
  "$generate" "$example" -o out
  "$generate" "$example" -o out --check
  [ -e out/mine.c ]
}

test_a_users_file_is_never_overwritten() {
  echo mine >app.c
  exits 1 "$generate" "$example" -o . --prefix app --amalgamate
  said 'app.c was not generated'
  [ "$(cat app.c)" = mine ]
  [ ! -e app.h ]
}

test_wrong_usage_exits_2_in_one_line() {
  local words
  for words in '' spec 'spec -o' 'spec -o --check' 'a b -o x' 'spec -o x --nope' 'diff a' \
    'spec -o x --prefix 9' 'spec -o x --prefix Acme' 'spec -o x --prefix a_' 'spec -o x --check=1'; do
    # shellcheck disable=SC2086
    exits 2 "$generate" $words
    [ "$(wc -l <said)" = 1 ]
  done
}

test_failures_are_plain_words_and_never_a_traceback() {
  exits 1 "$generate" nowhere -o x
  said 'nowhere: cannot read the spec'
  exits 1 "$generate" "$example" -o x --prefix va --amalgamate
  said va_list
  touch file
  exits 1 "$generate" "$example" -o file/x
  said 'cannot make the folder'
  cp -r "$root/gen" .
  exits 1 gen/tracemill-gen "$example" -o x --amalgamate
  said 'cannot read' runtime/
  echo 'local x = nil + 1' >gen/emit/codec.lua
  exits 1 gen/tracemill-gen "$example" -o x
  said 'a bug in the generator'
  [ "$(wc -l <said)" = 1 ]
  [ ! -e x ]
}

test_a_tracer_of_any_layout_reads_back() {
  "$generate" "$root/tests/vendoring/specs/probe.lua" -o . --prefix acme --amalgamate
  cp "$root/tests/vendoring/probe.c.in" probe.c
  clang -std=c11 "${strict[@]}" -fsyntax-only acme.c
  cc -std=c11 "${strict[@]}" "${sanitize[@]}" acme.c probe.c
  ./a.out
}

# refused EDIT MESSAGE
refused() {
  sed "$1" "$root/tests/vendoring/specs/probe.lua" >spec.lua
  exits 1 "$generate" spec.lua -o out
  said spec.lua: "$2"
}

test_a_spec_that_cannot_have_a_tracer_is_told_why() {
  refused 's/file = "record",//' 'a tracer writes a file of records'
  refused 's/"dt", uleb/"dt", u16/' '"dt" cannot be a delta'
  refused 's/, value = "text"//' 'a tracer needs the "value" of "names"'
  refused 's/{ "id", u16 }/&, { "more", u8 }/' 'with only a key and a value'
  refused 's/"y", i16be/"y", u8, index = "names"/' 'a tracer cannot find ids for "y"'
  refused 's/"Idle"/"Reader"/' 'keeps the C name tml_probe_reader'
  refused 's/delta = "address"/delta = "time"/' 'two parameters called "time"'
  refused 's/"extra", u8/&, index = "names"/' 'its emit call is not given'
}

test_the_reference_lists_records_and_keeps_prose_from_being_markup() {
  sed 's/"Nothing."/"a | <b>"/' "$root/tests/vendoring/specs/probe.lua" >spec.lua
  "$generate" spec.lua -o .
  exits 0 cat probe.md
  # shellcheck disable=SC2016
  said '| [Idle](#idle) | number 3 |  | a \| \<b\> |' '| `to` | `u8` | status is 1 | An id in [names]'
}

test_the_annotations_know_every_word_of_the_specs() {
  printf 'std = "none"\nread_globals = { %s }\n' \
    "$(sed -n 's/^\(function \)\?\([a-z0-9_]*\)\((\| =\).*/"\2",/p' "$root/spec/annotations.lua" | xargs -d'\n')" >rc
  # The names that a spec itself gives, to kinds and to a group's bare parameters, start with a capital.
  luacheck --config rc --only 113 --ignore '113/[A-Z].*' '113/[ui]%d+b?e?' -- "$root"/spec/*/
}

test_the_tool_dumps_assembles_and_counts() {
  "$tool" dump - <"$trace" >text
  printf 'Trace jobs v2\nString id=1 text="hi"\nPreempt dt=5 job=7 reason=1\n' | cmp - text
  { printf '\xef\xbb\xbf'; sed 's/$/\r\n/' text; } | "$tool" assemble - -o copy
  cmp copy "$trace"
  "$tool" roundtrip "$trace" -o - 2>report | cmp - "$trace"
  grep -q identical report
  exits 0 "$tool" stats --json "$trace"
  said '"version":2,"total":2' '"Preempt":{"count":1,"bytes":7}'
}

test_the_tool_exits_3_after_all_before_a_cut() {
  head -c -1 "$trace" >short
  exits 3 "$tool" dump short -o text
  said 'short: offset 12: record Preempt, field reason'
  grep -q String text
}

test_the_tool_leaves_no_partial_output() {
  printf 'Trace jobs v2\nString id=1\nNonsense\n' >text
  echo precious >out
  exits 1 "$tool" assemble text -o out
  said 'text:3:1'
  [ "$(cat out*)" = precious ]
  exits 1 "$tool" dump "$trace" -o /dev/full
  said '/dev/full: cannot write'
  exits 1 "$tool" dump "$trace" -o no/folder
  mkdir folder
  exits 1 "$tool" dump "$trace" -o folder
  [ "$(echo folder*)" = folder ]
}

test_the_tool_names_an_unknown_version_and_can_try_anyway() {
  { printf 'JOBS\0\3'; tail -c +7 "$trace"; } >future
  exits 1 "$tool" stats future
  said 'jobs v3 is not a supported version (jobs v1, jobs v2)'
  exits 0 "$tool" roundtrip future --assume-version 2
}

test_the_tool_refuses_wrong_usage_and_wrong_files() {
  local words
  for words in '' nope stats 'stats a b' 'stats a -o b' 'assemble a' 'dump a -o' 'dump a --assume-version x'; do
    # shellcheck disable=SC2086
    exits 2 "$tool" $words
  done
  exits 0 "$tool" --help
  for words in nowhere /dev/null . "$generate"; do
    exits 1 "$tool" stats "$words"
    exits 1 "$tool" assemble "$words" -o out
  done
}

test_the_go_amalgamation_copies_a_trace_with_only_libc() {
  make -sC "$root" amalgamation BUILD="$PWD" NAME=acme
  cp amalgamation/acme_go.[ch] "$root/tests/vendoring/copy_go.c.in" .
  mv copy_go.c.in copy.c
  clang -std=c11 "${strict[@]}" -fsyntax-only acme_go.c
  echo '#include "acme_go.h"' | g++ "${strict[@]}" -fsyntax-only -x c++ -
  gcc -std=c11 "${strict[@]}" -c acme_go.c
  nm -gj --defined-only acme_go.o >symbols
  exits 1 grep -v ^acme_ symbols
  gcc -std=c11 "${strict[@]}" copy.c acme_go.o
  local original=$root/tests/fixtures/go/go1.26.trace
  ./a.out <"$original" >copy
  tracemill events copy | grep -c ^M= >ours
  tracemill events "$original" | grep -c ^M= | cmp - ours
}

run_tests
