#!/usr/bin/env bash
# `tracemill-gen diff`: each test edits a copy of a spec, as its owner might.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh

# edited SPEC CODE EDIT SAID...: kinds and rows are left out, since they would have to follow each edit.
edited() {
  rm -rf old new
  cp -r "$1" old
  rm -f old/kinds.lua old/timeline.lua
  sed -i 's/tracer = true/tracer = false/' old/*.lua
  cp -r old new
  sed -i "$3" new/*.lua
  exits 1 diff -rq old new
  exits "$2" "$generate" diff old new
  said "${@:4}"
}

harmful() { edited "$example" 1 "$@"; }
harmless() { edited "$example" 0 "$@"; }

test_a_spec_does_not_differ_from_itself() {
  local spec
  for spec in "$root"/spec/*/format.lua "$example/format.lua"; do
    exits 0 "$generate" diff "${spec%/*}" "${spec%/*}"
    [ "$(cat said)" = 'No record or field has changed.' ]
  done
}

# tiny NAME CODE EDIT SAID...: an edit of one of the generator's tiny specs.
tiny() {
  mkdir -p "$1" && cp "$root/tests/generator/specs/$1.lua" "$1"
  edited "$@"
}

test_no_tiny_spec_differs_from_itself() {
  local spec
  for spec in "$root"/tests/generator/specs/*.lua; do
    exits 0 "$generate" diff "$spec" "$spec"
    said 'No record or field has changed.'
  done
}

test_other_bits_or_another_alignment_are_misread() {
  tiny bit_fields 1 's/"b", u27 /"b", u28 /' 'field "b" is widened from u27 to u28'
  tiny bit_fields 1 's/u5be/u5/' 'changes from u5be to u5'
  tiny alignment 1 's/align(4), { "b"/align(8), { "b"/' 'field "b" was aligned to 4 bytes, and is now aligned to 8'
  tiny alignment 1 's/align(1), //' 'was aligned to 1 byte, and is now aligned to nothing'
  tiny alignment 1 's/{ "a", u32 }/&, align(8)/' 'Plain: its end was aligned to nothing'
}

test_other_extents_or_repeats_are_misread() {
  tiny used_extents 1 's/, unit = bit//' 'was the used length in bits, and is now the used length in bytes'
  tiny used_extents 1 's/len = "whole",$/len = "used",/; s/used = "used", unit/used = "whole", unit/' 'is now the used length'
  tiny repeats 1 's/, repeats = "a"//' 'was a repeat of another, and is now a value of its own'
  tiny repeats 1 's/repeats = "a"/repeats = "type"/' 'repeated "a", and now repeats "type"'
  tiny repeats 0 's/"a"/"first"/g' 'is renamed "first"'
}

test_other_tags_are_misread() {
  tiny escapes 1 's/escape = 31/escape = 30/' 'had the escape 31, and now has 30'
  tiny wider_heads 1 's/word(u32)/word(u64)/' 'Call: field "id" changes'
  tiny protobuf 1 's/"varint", uleb/"varint", u8/' 'unknown records: field "varint" changes from uleb to u8'
}

test_a_list_must_end_where_it_did() {
  tiny list_ends 1 's/is("code", 0)/is("code", 1)/' 'group option: now ends its list where code is 1'
  tiny list_ends 1 's/ends_list = is("code", 0),//' 'no longer ends its list'
}

test_a_bound_may_grow_and_a_byte_order_be_added() {
  tiny protobuf 1 's/depth = 2/depth = 1/' 'frame record: has its depth changed from 2 to 1'
  tiny protobuf 0 's/depth = 2/depth = 3/' 'has its depth changed from 2 to 3'
  tiny byte_order 1 's/byte_order = "either",//; s/sets_order = true,//' 'no longer sets the byte order' \
    'big-endian data would be misread'
  exits 0 "$generate" diff new old
  said 'may now be either'
}

test_a_field_of_another_form_is_misread() {
  harmful 's/"worker", u32be/"worker", u64be/' 'Versions 1 and 2:' \
    '! Start: field "worker" is widened from u32be to u64be' 'before = 3' 'since = 3' 'add 3 to'
  harmful 's/"worker", u32be/"worker", u32/' 'changes from u32be to u32'
  harmful 's/"priority", zigzag/"priority", uleb/' 'changes from zigzag to uleb'
  harmful 's/"slack", zigzag/"slack", i64/' 'Version 2:'
  harmful 's/"pc", u64be/"pc", u32be/' 'group call: field "pc" is narrowed'
}

test_swapped_fields_are_misread_even_if_they_have_one_type() {
  harmful 's/{ "job", u32be }, { "worker", u32be }/{ "worker", u32be }, { "job", u32be }/' \
    'Start: fields "job" and "worker" are swapped'
}

test_a_dropped_or_an_added_field_is_misread() {
  harmful 's/ { "worker", u32be },//' 'field "worker" is dropped' 'keep it, with before = 3'
  harmful 's/{ "worker", u32be },/& { "core", u8 },/' 'field "core" is added, as u8' 'give it since = 3'
  harmful 's/zigzag, since = 2/zigzag/' 'Version 1:' 'field "slack" is added'
}

test_a_change_that_records_share_is_one_line() {
  harmful 's/"dt", uleb/"dt", u64/' 'Queue, Start and Finish: field "dt" changes from uleb to u64'
}

test_a_changed_or_reused_number_is_misread() {
  harmful 's/number = 4/number = 9/' 'Start: changes from number 4 to number 9'
  harmful 's/"Start"/"Pause"/; s/"worker", u32be/"pause", u8/' 'Start: is renamed Pause' 'field "worker" is dropped'
  harmful 's/number = 4/number = X/; s/number = 5/number = 4/; s/number = X/number = 5/' 'is reused for Finish'
  harmful '/^record "Preempt"/,/holds/d' 'Preempt: is removed'
}

test_a_changed_or_reused_enum_value_is_misread() {
  harmful 's/Failed = 1/Failed = 7/' 'enum outcome: Failed changes from 1 to 7'
  harmful 's/Failed = 1, Cancelled = 2/Failed = 2, Cancelled = 1/' 'Cancelled changes from 2 to 1'
  harmless 's/Failed = 1/Lost = 1/' 'Failed is renamed Lost'
  harmless 's/Failed = 1/&, Lost = 3/' 'Lost is added, as 3'
}

test_a_changed_meaning_is_misread() {
  harmful 's/delta = "time", //' 'was a change in time, and is now a plain value'
  harmful 's/"name", uleb, index = "strings"/"name", uleb, index = "stacks"/' 'now an id in stacks'
  harmful 's/"worker", u32be/&, when = is("job", 0)/' 'was present always, and is now present if job is 0'
  harmful 's/max = 64/max = 32/' 'limit changed from 64 to 32'
  harmless 's/max = 64/max = 99/' 'limit changed from 64 to 99'
}

test_a_changed_header_or_a_removed_version_is_refused() {
  harmful 's/"JOBS"/"JOBZ"/' 'header: changes'
  harmful 's/versions = { 1, 2 }/versions = { 2 }/' 'Version 1:' 'its files would be refused'
}

test_following_the_hints_keeps_both_versions() {
  harmless 's/{ 1, 2 }/{ 1, 2, 3 }/; s/{ "worker", u32be }/{ "worker", u32be, before = 3 }, { "agent", uleb, since = 3 }/' \
    'Version 3:' 'field "worker" is dropped' 'field "agent" is added, as uleb' 'Old data is read as before.'
  harmless 's/{ 1, 2 }/{ 1, 2, 3 }/; s/^record "Start" {/record "Pause" { number = 4, since = 3, doc = "x" }\n& before = 3,/' \
    'Pause: is added, with number 4' 'Start: is removed'
}

test_new_records_names_and_words_do_no_harm() {
  harmless 's/^-- Version 2/record "Tick" { number = 7, doc = "x" }/' 'Tick: is added, with number 7'
  harmless 's/"Start"/"Begin"/' 'Start: is renamed Begin'
  harmless 's/"len"/"size"/g' 'field "len" is renamed "size"'
  harmless 's/A job ends/It is over/' 'No record or field has changed.'
}

test_bits_lengths_and_optional_blocks() {
  local probe=$root/tests/vendoring/specs
  edited "$probe" 1 's/"status", 4, 1/"status", 5, 1/' 'from bit 4 of a u8 to bit 5 of a u8'
  edited "$probe" 0 's/{ "status", 4, 1 }/&, { "flag", 5, 1 }/' 'in bits that were spare'
  edited "$probe" 0 's/when(more) { { "extra", u8 } }/&, when(more) { { "late", u8 } }/' 'in an optional block'
  edited "$probe" 1 's/region { body,/region { { "size", u8 }, body,/; /^  { "size", uleb }/d' 'from uleb to u8'
  edited "$probe" 1 's/"keep"/"reject"/' 'now rejects unknown records'
  edited "$probe" 1 's/array(u32)/array(u64)/' 'from u32[the rest] to u64[the rest]' 'needs `versions'
}

test_it_objects_exactly_when_the_meaning_of_old_bytes_changes() {
  cd "$root"
  lua5.4 tests/diff/proof.lua "${SEED:-1}" "${EDITS:-96}"
}

# whole CODE EDIT SAID...: the example with its kinds and its tracer.
whole() {
  rm -rf new
  cp -r "$example" new
  sed -i "$2" new/*.lua
  exits 1 diff -rq "$example" new
  exits "$1" "$generate" diff "$example" new "${json[@]}"
  said "${@:3}"
}

test_what_breaks_callers_is_listed_apart() {
  whole 0 's/"Start"/"Begin"/' 'Old data is read as before.' "C that uses the old spec's code must change:" \
    'TML_JOBS_START: is gone' 'tml_jobs_emit_start: is gone' 'tml_jobs_record.start: is gone'
  whole 0 's/{ 1, 2 }/{ 1, 2, 3 }/; s/{ "outcome", u8, enum = "outcome" },/& { "code", u8, since = 3 },/; s/"slack" }/"slack", "code" }/' \
    'tml_jobs_emit_finish: took (' 'uint8_t outcome, uint8_t code'
}

test_packets_neither_come_nor_go() {
  whole 1 's/tracer = true/tracer = { packets = true }/' '! tracer: now writes packets' 'another format'
  exits 1 "$generate" diff new "$example"
  said '! tracer: no longer writes packets'
}

test_a_row_may_use_a_field_that_only_some_versions_have() {
  whole 0 's/{ 1, 2 }/{ 1, 2, 3 }/; s/{ "worker", u32be/&, before = 3/' 'is wire "worker", which is now absent'
}

test_json_says_the_same() {
  local json=(--json)
  whole 1 's/"worker", u32be/"worker", u16/' '{"misreads":true,"breaks_callers":true,"changes":[{"subject":"Start",' \
    '"text":"field \"worker\" is narrowed from u32be to u16","versions":[1,2],"misreads":true,"hint":"keep the old' \
    '"callers":[{"name":"tml_jobs_start.worker","text":"changes from uint32_t to uint16_t"}'
  whole 0 's/A job ends/It is over/' '{"misreads":false,"breaks_callers":false,"changes":[],"callers":[]}'
}

test_a_faulty_spec_is_reported_and_fails() {
  exits 1 "$generate" diff "$example" nowhere
  said 'nowhere: cannot read the spec'
}

run_tests
