#!/usr/bin/env bash
# CTF: traces of real producers against what babeltrace2 said of them, bytes that were laid out from
# CTF's specification, and metadata that must be refused. If babeltrace2 is installed, it also reads
# each folder that is written here.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
PATH=$BUILD:$PATH
here=$root/tests/ctf fixtures=$root/tests/fixtures/ctf

lua() { (cd "$root" && lua5.4 "$here/$1" "${@:2}"); }
bytes() { printf '%b' "$(tr -d ' \n' <<<"$*" | sed 's/../\\x&/g')"; }

is_valid() {
  tracemill check "$1"
  ! command -v babeltrace2 || [ "$(babeltrace2 "$1" | wc -l)" = "$(tracemill events "$1" | wc -l)" ]
}

test_events_are_those_that_babeltrace_prints() {
  for name in barectf lttng perf; do
    tracemill events "$fixtures/$name" >events
    lua compare.lua "$PWD/events" "$fixtures/$name.txt"
  done
}

test_losses_are_those_that_babeltrace_reports() {
  tail -2 "$fixtures/barectf.txt" | diff - <(printf 'discarded %s\n' '15 events' '1 packet')
  exits 0 tracemill check "$fixtures/barectf"
  said '15 records were dropped by the tracer' 'packets are missing between those that the trace has: 1'
}

test_each_stream_comes_back_from_its_fields_and_from_its_dump() {
  for name in barectf lttng perf; do
    tracemill roundtrip --json "$fixtures/$name" | grep '"identical": *true'
  done
  "$generate" import "$fixtures/barectf/metadata" -o spec.lua
  tracemill dump --spec spec.lua "$fixtures/barectf/motor" >text
  tracemill assemble --spec spec.lua text -o - | cmp - "$fixtures/barectf/motor"
}

test_a_cut_has_the_events_of_its_window() {
  for name in barectf lttng perf; do
    tracemill events "$fixtures/$name" | tr -d . >all
    first=$(sed -n '1s/ .*//p' all) from=$(sed -n '20s/ .*//p' all) until=$(sed -n '30s/ .*//p' all)
    tracemill cut "$fixtures/$name" --from $((from - first))ns --until $((until - first))ns -o $name
    is_valid $name
    tracemill events $name | tr -d . >kept
    sed -n "/^$from /,/^$until /p" kept | diff - <(sed -n 20,30p all)
    [ "$(wc -l <kept)" -lt 20 ]
  done
}

test_redaction_leaves_no_text_no_host_and_no_date() {
  for name in barectf lttng perf; do
    grep -rqE 'secret|workload' "$fixtures/$name"
    tracemill redact "$fixtures/$name" -o $name
    is_valid $name
    exits 1 grep -raE 'secret|workload|fixture|20[0-9]{2}-?[01][0-9]-?[0-3][0-9]T|1[78][0-9]{8}' $name
    diff <(tracemill stats "$fixtures/$name" | awk '{ print $1, $2 }' | sort) <(tracemill stats $name | awk '{ print $1, $2 }' | sort)
  done
}

test_a_stream_that_is_cut_short_costs_only_its_last_packet() {
  cp -r "$fixtures/barectf" trace
  truncate -s -10 trace/motor
  exits 3 tracemill events trace
  said 'trace/motor: offset 768' 'line="café"'
  tracemill repair trace -o whole
  is_valid whole
  cmp whole/host trace/host
  cmp whole/motor <(head -c 768 trace/motor)
}

# count_of KEY: a count in the summary that was said.
count_of() { awk -v key="$1" '$1 == key { print $2 }' said; }

test_the_kernels_scheduling_and_syscalls_reach_the_timeline() {
  exits 0 tracemill summary "$fixtures/perf"
  [ "$(count_of context_switches)" = "$(grep -c sched_switch: "$fixtures/perf.txt")" ]
  [ "$(count_of wakings)" = "$(grep -c sched_waking: "$fixtures/perf.txt")" ]
  [ "$(count_of durations)" = "$(grep -c sys_exit_ "$fixtures/perf.txt")" ]
  exits 0 tracemill summary "$fixtures/lttng"
  [ "$(count_of durations)" = 17 ]
}

# stream FILE: assembles one stream of the kernel's trace in this folder.
stream() {
  mkdir -p trace && cp "$here/metadata/kernel.tsdl" trace/metadata
  [ -e spec.lua ] || "$generate" import trace -o spec.lua
  { echo 'Trace ctf' && cat; } | tracemill assemble --spec spec.lua - -o "trace/$1"
}

# packet CPU NUMBER DROPPED TIME
packet() {
  echo "Packet stream_instance_id=$1 timestamp_begin=$4 timestamp_end=$(($4 + 900)) packet_seq_num=$2 events_discarded=$3 cpu_id=$1"
}

comm() { printf '"%s%s"' "$1" "$(printf '\\x00%.0s' $(seq $((16 - ${#1}))))"; }

test_a_syscall_belongs_to_the_thread_that_its_cpu_switched_to() {
  local switch="prev_prio=20 next_prio=20 prev_comm=$(comm idle) next_comm=$(comm editor)"
  stream cpu0 <<END
$(packet 0 0 0 1000)
  SchedSwitch v_compact_timestamp=1100 prev_tid=0 prev_state=0 next_tid=42 $switch
  SyscallEntryOpenat v_compact_timestamp=1200 dfd=-100 filename="/etc/motd"
  SchedSwitch v_compact_timestamp=1300 prev_tid=42 prev_state=2 next_tid=7 $switch
  SchedWaking v_compact_timestamp=1400 comm=$(comm editor) tid=42 prio=20 target_cpu=1
END
  stream cpu1 <<END
$(packet 1 0 0 1000)
  SchedSwitch v_compact_timestamp=1500 prev_tid=0 prev_state=0 next_tid=42 $switch
  SyscallExitOpenat v_extended_timestamp=1700 ret=3
  NetIfRx v_compact_timestamp=1800 version_field=4 length=5 protocol=6 saddr=[0xfe80,1] transport_tcp_port=443
  NetIfRx v_compact_timestamp=1850 version_field=4 length=5 protocol=17 saddr=[0xfe80,1]
END
  is_valid trace
  exits 0 tracemill spans --json trace
  tr -d ' ' <said | grep '"name":"openat","category":"syscall".*"duration_ns":500,.*"tid":42,.*/etc/motd.*"ret":3'
  tracemill convert trace -o trace.pftrace
  exits 0 tracemill summary trace
  [ "$(count_of context_switches) $(count_of wakings)" = '3 1' ]
  exits 0 tracemill events trace
  said '1600000000.000001800 ' 'protocol=tcp saddr=[0xfe80,0x1] transport.tcp.port=443'
  tracemill redact trace -o safe
  is_valid safe
  exits 1 grep -E 'motd|editor|0xfe80' <(tracemill events safe)
}

test_a_stream_that_was_rotated_over_files_counts_its_losses_once() {
  { packet 0 0 0 1000 && packet 0 1 10 2000; } | stream cpu0_0
  packet 0 4 15 5000 | stream cpu0_1
  packet 1 0 0 1000 | stream cpu1_0
  exits 0 tracemill check trace
  said '15 records were dropped' '2 packets are missing'
}

test_each_type_reads_as_the_specification_lays_it_out() {
  mkdir trace
  cp "$here/metadata/types.tsdl" trace/metadata
  bytes 00 bffd 010203 3fc00000 \
    01 01 0001fffe 00030004 00050006 610000 070809 00060c \
    02 05 0100 02 f6 07 02 50 08 \
    03 0102030405060708 68690078 >trace/stream
  tracemill events --json trace | sed 's/^{"time_ns":null,"record"://; s/"fields"://' | diff - <(
    cat <<'END'
"bits",{"high":5,"middle":-2,"low":1,"little":197121,"real":1.5}}
"a:nested one",{"count":1,"at.x":1,"at.y":-2,"both":[3,4],"path":[{"x":5,"y":6}],"names":["a",""],"row":[7,8,9],"first":"red","second":"dark_blue","third":12}}
"choice",{"kind":"large","value.large":256}}
"choice",{"kind":246,"value.small":7}}
"choice",{"kind":80,"value.small":8}}
"keywords",{"struct":1,"end":2,"_end":3,"errno":4,"which":5,"_two":6,"3d":7,"Mixed":8,"text":"hi"}}
END
  )
  exits 1 tracemill convert trace -o out.json
  said 'no clock'
}

test_a_tag_past_all_the_options_is_an_error() {
  mkdir trace
  {
    echo 'typealias integer { size = 8; } := byte; trace { byte_order = le; };'
    with_fields 'enum : byte { a, b } kind; variant <kind> { byte a; string b; } value;'
  } >trace/metadata
  bytes 00 07 02 07 >trace/stream
  exits 1 tracemill check trace
  said 'trace/stream: offset 2' 'field kind'
}

test_metadata_reads_the_same_as_windows_saves_it() {
  "$generate" import "$here/metadata/kernel.tsdl" -o plain.lua
  { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$here/metadata/kernel.tsdl"; } >metadata
  "$generate" import metadata | cmp - plain.lua
}

# refused MESSAGE: the metadata on standard input, which follows two lines of its own.
refused() {
  { printf 'typealias integer { size = 8; } := byte;\ntrace { byte_order = le; };\n' && cat; } >metadata
  exits 1 "$generate" import metadata -o spec.lua
  said "$1"
  [ ! -e spec.lua ]
}

with_fields() { echo "event { name = e; fields := struct { $1 }; };"; }

test_what_cannot_be_expressed_is_refused_with_its_line() {
  with_fields 'integer { size = 65; } x;' | refused 'metadata:3: an integer needs a "size" of 1 to 64 bits'
  with_fields 'floating_point { exp_dig = 5; mant_dig = 11; } x;' | refused 'metadata:3: only IEEE 754'
  with_fields 'word x;' | refused 'metadata:3: no type is called "word"'
  with_fields 'byte x[n];' | refused 'metadata:3: no earlier field is called "n"'
  with_fields 'byte n; byte x[n][n];' | refused 'metadata:3: "n" lies outside'
  with_fields 'byte n; variant <n> { byte a; } v;' | refused 'metadata:3: "n" is no enum'
  with_fields 'byte x; byte x;' | refused 'metadata:3: there is already a field "x"'
  printf '\n\n/* open' | refused 'metadata:5: this comment never ends'
  { with_fields 'byte x;' && with_fields 'byte y;'; } | refused 'metadata:4: the event on line 3 has the same id'
}

test_each_limit_is_refused_by_name() {
  head -c 9000000 /dev/zero | refused 'limit'
  with_fields "$(printf 'struct { %.0s' {1..40})" | refused 'nest deeper than the limit of 32'
  with_fields "byte x$(printf '[1]%.0s' {1..40});" | refused 'nest deeper than the limit of 32'
  with_fields "byte $(printf 'x%.0s' {1..5000});" | refused 'longer than the limit of 4096'
  with_fields 'byte x; integer { size = 8; align = 1024; } y;' | refused 'above the limit of 512'
  seq -f 'event { name = e; id = %g; };' 8001 | refused '8000 of event'
  # These few lines would unfold to 2^28 fields.
  {
    echo 'struct s0 { byte a; };'
    for i in {1..28}; do echo "struct s$i { struct s$((i - 1)) a, b; };"; done
    with_fields 'struct s28 x;'
  } | refused 'more fields than the limit of 100000'
}

test_what_is_no_ctf_1_folder_is_named() {
  mkdir two empty
  printf '\x1e{"type": "preamble", "version": 2}' >two/metadata
  exits 1 tracemill check two
  said 'CTF 2'
  exits 1 tracemill check empty
  said 'no CTF metadata'
  exits 1 tracemill check "$fixtures/barectf/motor"
  said 'give the folder that holds it'
}

test_no_text_of_the_metadata_becomes_code() {
  mkdir trace
  lua escape.lua 1 60 "$PWD/trace/metadata"
  bytes 00 0100000000000000 00 01 0200000000000000 >trace/stream
  [ "$(tracemill events --json trace | wc -l)" = 2 ]
}

test_no_name_clashes_with_one_of_c_or_of_the_generated_code() {
  local names='main int errno linux NULL EOF assert in out r params start item count place record event
    packet event_list event_next record_decode format meaning tml_put decode_record u8 type events id
    which unknown tail size_t header version _ __ _1 x_ X x'
  {
    echo 'typealias integer { size = 8; } := byte; trace { byte_order = le; };'
    echo 'stream { event.header := struct { byte id; }; packet.context := struct { byte cpu_id; }; };'
    local id=0 name
    for name in $names; do
      echo "event { name = \"$name\"; id = $((id += 1));"
      echo "  fields := struct { enum : byte { \"$name\" } $name; struct { byte $name; } list[$name]; }; };"
    done
  } >metadata
  "$generate" import metadata -o spec.lua
  "$generate" spec.lua -o made
  cc -std=gnu11 "${strict[@]}" -fsyntax-only -I"$root" made/ctf.c made/ctf_reflect.c
}

test_damaged_metadata_gives_code_or_a_located_fault() {
  lua mangle.lua 1 150 "$here"/metadata/*.tsdl "$fixtures"/barectf/metadata "$fixtures"/lttng/*/*/*/*/metadata
}

run_tests
