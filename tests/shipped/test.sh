#!/usr/bin/env bash
# The formats that are nothing but a spec, on files that their own producers wrote. What a test
# expects is what the format's own tool read, when the fixture was recorded.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh

fixtures=$root/tests/fixtures
logs=("$fixtures"/xray/*.xray)
everything=("${logs[@]}" "$fixtures"/pcap/*.pcap{,ng} "$fixtures"/jitdump/node.dump "$fixtures"/perfetto/*.pftrace)

format_of() { tracemill stats --json "$1" | sed 's/{"format":"\([a-z_]*\)".*/\1/'; }

# calls LOG OPTION...: the thread, the name, the start and the duration of each, in nanoseconds.
calls() {
  tracemill convert "$@" --to json -o - |
    sed -nE 's/.*"ph":"X".*"tid":([0-9]+),"name":"([^"]*)".*"ts":([0-9]+)\.([0-9]+),"dur":([0-9]+)\.([0-9]+).*/\1 \2 \3\4 \5\6/p' |
    sed -E 's/ 0+([0-9])/ \1/g' | LC_ALL=C sort
}

packets() { tracemill events "$1" | sed -E 's/ .*length=([0-9]+) .*/\t\1/'; }

test_each_file_is_recognised_by_its_content() {
  local file
  for file in "${everything[@]}"; do format_of - <"$file"; done | uniq | xargs >said
  said 'xray_basic xray_fdr pcap pcapng jitdump perfetto'
}

test_each_file_comes_back_through_text_with_no_record_copied() {
  local file
  for file in "${everything[@]}"; do
    exits 0 tracemill roundtrip --json "$file"
    said '"identical":true' '"verbatim":{}'
    tracemill dump "$file" | tracemill assemble - -o - | cmp - "$file"
  done
}

test_a_file_that_is_cut_short_is_reported() {
  local file
  for file in "${everything[@]}"; do
    head -c -3 "$file" >short
    exits 3 tracemill stats short
    said truncated
  done
}

test_what_only_starts_like_one_is_no_trace() {
  local start
  for start in '\nhello, this is text\n' '\n\r\r\n' '\5\0\1\0' '\11\0\0\0%032d' '\324\303\262\241\3\0%032d'; do
    # shellcheck disable=SC2059
    printf "$start" >stranger
    exits 1 tracemill stats stranger
    said 'nor another that tracemill knows'
  done
}

test_formats_with_no_timeline_say_so() {
  local file
  for file in pcap/little.pcapng jitdump/node.dump perfetto/chromium.pftrace; do
    exits 1 tracemill summary "$fixtures/$file"
    said 'no timeline'
    exits 1 tracemill cut "$fixtures/$file" --from 1ms -o out
    said 'no timeline'
    exits 0 tracemill check "$fixtures/$file"
  done
}

test_formats_with_no_timeline_are_listed_repaired_and_redacted() {
  local file
  for file in "$fixtures"/{pcap/big.pcapng,jitdump/node.dump,perfetto/chromium.pftrace}; do
    [ "$(tracemill events "$file" | wc -l)" = "$(tracemill check "$file" | tr -dc 0-9)" ]
    head -c -3 "$file" >short
    tracemill repair short -o mended
    [ "$(tracemill events mended)" = "$(tracemill events "$file" | sed '$d')" ]
    grep -qE 'secret|eval|CrBrowserMain' "$file"
    tracemill redact "$file" -o redacted
    exits 0 tracemill check redacted
    exits 1 grep -E 'secret|eval|CrBrowserMain' redacted
  done
}

test_a_sound_file_is_repaired_to_itself() {
  local file
  for file in "${everything[@]}"; do tracemill repair "$file" -o - | cmp - "$file"; done
}

test_the_library_exports_none_of_their_names() {
  nm -D --defined-only "$BUILD/libtracemill.so" >names
  grep -q tml_fxt_record_decode names
  exits 1 grep -E 'tml_(xray|pcap|jitdump|perfetto_(format|trace))' names
}

test_xray_calls_are_those_that_llvm_reads() {
  local log
  for log in "${logs[@]}"; do calls "$log" | cmp - "${log%.xray}.calls"; done
}

# A file's calls are paired as they are read, unless a thread goes back in time. A pipe's are sorted.
test_calls_are_paired_alike_from_a_file_and_from_a_pipe() {
  local edit option
  tracemill dump "$fixtures/xray/basic.xray" >text
  for edit in '' '3,9d; 200,203d' '3,40{H;d}; $G' '3d; 150{h;d}; 160G' 's/ tsc=[0-9]*/ tsc=7/; 5d'; do
    sed "$edit" text | tracemill assemble - -o log
    for option in --to=json '--to=json --keep-open'; do
      # shellcheck disable=SC2002,SC2086
      cmp <(tracemill convert log $option -o - 2>losses) <(cat log | tracemill convert - $option -o - 2>piped)
      cmp losses piped
    done
  done
}

test_xray_functions_are_named_by_a_table() {
  local log
  for log in "${logs[@]}"; do
    calls "$log" --table functions="$fixtures/xray/functions.tsv" | cut -d' ' -f2 >names
    [ "$(grep -cx add names) $(grep -cx add_twice names) $(grep -cx play names)" = '80 40 40' ]
  done
}

test_an_xray_argument_belongs_to_its_call() {
  local log
  for log in "${logs[@]}"; do
    [ "$(tracemill convert "$log" --to json -o - | grep -c '"name":"3".*"args":{"argument":19}')" = 2 ]
  done
}

test_a_cut_xray_log_has_the_same_calls() {
  local log start first
  for log in "${logs[@]}"; do
    first=$(cut -d' ' -f3 "${log%.xray}.calls" | sort | sed -n 1p)
    start=$(awk '$2 == 3 { print $3 }' "${log%.xray}.calls" | sort | sed -n 15p)
    tracemill cut "$log" --from $((start - first))ns --until $((start - first + 1))ns -o cut
    calls cut >kept
    grep -q " 3 $start " kept
    exits 1 grep -vxFf "${log%.xray}.calls" kept
    [ "$(wc -l <kept)" -lt 20 ]
  done
}

# llvm-xray refuses a buffer that does not start so.
test_each_buffer_of_a_cut_flight_recording_keeps_its_preamble() {
  tracemill cut "$fixtures/xray/fdr.xray" --from 1ns -o - | tracemill dump - | cut -d' ' -f1 >names
  [ "$(grep -A4 -x BufferExtents names | grep -vx -e -- | xargs -n5 | sort -u)" = \
    'BufferExtents NewBuffer WallClockTime Pid NewCpu' ]
}

test_redaction_takes_xray_events_and_packets_and_keeps_times() {
  grep -q secret "$fixtures/xray/fdr.xray"
  tracemill redact "$fixtures/xray/fdr.xray" -o log
  calls log | cmp - "$fixtures/xray/fdr.calls"
  grep -q secret "$fixtures/pcap/big.pcap"
  tracemill redact "$fixtures/pcap/big.pcap" -o capture
  packets capture | cmp - "$fixtures/pcap/nano.packets"
  [ "$(wc -c <capture)" = "$(wc -c <"$fixtures/pcap/big.pcap")" ]
  exits 1 grep secret log capture
}

test_packets_are_those_that_wireshark_reads() {
  local name
  for name in nano micro modified; do packets "$fixtures/pcap/$name.pcap" | cmp - "$fixtures/pcap/$name.packets"; done
  packets "$fixtures/pcap/big.pcap" | cmp - "$fixtures/pcap/nano.packets"
}

test_a_capture_is_cut_and_repaired_in_its_own_byte_order() {
  tracemill cut "$fixtures/pcap/big.pcap" --from 1s --until 2s -o cut
  cmp -n 24 cut "$fixtures/pcap/big.pcap"
  packets cut | cmp - <(sed -n 3,6p "$fixtures/pcap/nano.packets")
  head -c -3 "$fixtures/pcap/big.pcap" >short
  tracemill repair short -o mended
  packets mended | cmp - <(sed '$d' "$fixtures/pcap/nano.packets")
}

test_each_pcapng_section_has_its_own_byte_order() {
  cat "$fixtures"/pcap/{big,little,big}.pcapng >joined
  tracemill dump joined >text
  tracemill assemble text -o - | cmp - joined
  sed -nE 's/.*timestamp_high=([0-9]+) timestamp_low=([0-9]+) length=([0-9]+).*/\1 \2 \3/p' text |
    while read -r high low length; do printf '%d\t%d\n' $((high << 32 | low)) "$length"; done |
    cmp - <(cat "$fixtures"/pcap/nano{,,}.packets | tr -d .)
}

test_an_edit_of_a_pcapng_changes_both_lengths_and_the_padding() {
  local size
  tracemill dump "$fixtures/pcap/little.pcapng" | sed 's/"hello"/"hello, again!"/' | tracemill assemble - -o edited
  size=$(($(od -An -j4 -N4 -tu4 "$fixtures/pcap/little.pcapng") + 8))
  [ "$(od -An -j4 -N4 -tu4 edited | xargs) $(od -An -j$((size - 4)) -N4 -tu4 edited | xargs)" = "$size $size" ]
  cmp -n 20 -i 24:0 edited <(printf '\1\0\15\0hello, again!\0\0\0')
}

test_a_pcapng_block_whose_lengths_differ_is_refused() {
  { head -c -4 "$fixtures/pcap/little.pcapng" && printf '\1\0\0\0'; } >damaged
  exits 1 tracemill stats damaged
  said 'record EnhancedPacket, field total_length_again: it must repeat'
}

test_what_follows_the_last_option_of_a_pcapng_block_is_kept() {
  { cat "$fixtures/pcap/little.pcapng" && printf '\6\0\0\0\50\0\0\0' && head -c 24 /dev/zero &&
    printf 'more\50\0\0\0'; } >longer
  exits 0 tracemill dump longer
  said 'tail="more"'
  tracemill assemble said -o - | cmp - longer
}

test_a_pcapng_section_whose_header_is_damaged_is_not_saved() {
  local file=$fixtures/pcap/little.pcapng
  { head -c 26 "$file" && printf '\377' && tail -c +28 "$file"; } >damaged
  exits 1 tracemill repair damaged -o mended
  said 'nothing can be saved'
  cat damaged "$file" | tracemill repair - -o - | cmp - "$file"
}

test_jitdump_functions_and_lines_are_named() {
  tracemill dump "$fixtures/jitdump/node.dump" >text
  sed -n 's/^CodeLoad.* name="\(.*\)"$/\1/p' text | cmp - "$fixtures/jitdump/node.names"
  grep -q 'line=2 .*file="\[eval\]"' text
}

test_perfetto_times_are_those_that_protoc_reads() {
  tracemill dump "$fixtures/perfetto/chromium.pftrace" >text
  sed -n 's/^\tPacketTime value=//p' text | cmp - "$fixtures/perfetto/chromium.times"
  grep -q 'ThreadName value="CrBrowserMain"' text
}

test_the_perfetto_spec_names_all_that_the_exporter_writes() {
  local file
  for file in go/go1.26.trace perf/chains.data fxt/server.fxt; do
    tracemill convert "$fixtures/$file" --to perfetto -o export
    exits 0 tracemill stats export
    said TracePacket
    exits 1 grep Unknown <(tracemill stats export)
  done
}

test_stats_counts_the_records_within_others_and_each_byte_once() {
  exits 0 tracemill stats "$fixtures/perfetto/chromium.pftrace"
  grep -qE "^PacketTime +$(wc -l <"$fixtures/perfetto/chromium.times") " said
  grep -qE "^total .* $(wc -c <"$fixtures/perfetto/chromium.pftrace")$" said
}

test_a_fault_within_a_message_names_its_field_and_offset() {
  printf '\n\2\100\1%.0s' {1..16} >trace
  printf '\n\5\132\3\272\1\11' >>trace
  exits 1 tracemill stats trace
  said 'offset 68: record EventInlineName, field value: it runs past the end'
}

run_tests
