#!/usr/bin/env bash
# The examples for servers and firmware, as their pages run them, and every command on their packets.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
# shellcheck source=tests/support/pages.sh
source tests/support/pages.sh
PATH=$root/gen:$PATH
export XDG_CACHE_HOME=$work/cache
server=$root/spec/examples/server

# The threaded example's trace, the crashed one's ring, and the vendored tool.
mkdir "$work/made" && (
  cd "$work/made" || exit
  "$generate" "$server" -o . --prefix acme --amalgamate
  cc -std=c11 "${strict[@]}" -c acme.c acme_posix.c
  for name in threads mapped_ring; do
    cc -pthread -I. "$root/docs/examples/server/$name.c" acme.o acme_posix.o -o "$name"
  done
  cc acme.o acme_tool.c -o tool
  ./threads
  sh -c './mapped_ring; :' 2>/dev/null
)
threads=$work/made/threads.trace ring=$work/made/crash.trace tool=$work/made/tool

mill() { tracemill "$1" --spec "$server" "${@:2}"; }

test_the_page_on_servers() {
  cp -r "$server" "$root"/docs/examples/server/* .
  follow_page "$root/docs/guides/servers.md"
}

test_the_page_on_firmware() {
  cp "$root"/docs/examples/firmware/* .
  follow_page "$root/docs/guides/firmware.md"
}

# ThreadSanitizer needs addresses that some kernels randomise too far.
test_threads_are_clean_under_thread_sanitizer() {
  gcc -g -O1 -fsanitize=thread -pthread -I"$work/made" "$root/docs/examples/server/threads.c" "$work"/made/acme{,_posix}.c
  if setarch -R true 2>/dev/null; then exits 0 setarch -R ./a.out; else exits 0 ./a.out; fi
  [ ! -s said ]
  [ "$(mill events threads.trace | wc -l)" = 60000 ]
}

test_each_stream_is_a_thread_of_the_timeline() {
  mill convert "$threads" --to json -o - | grep '"ph":"[BX]"' | grep -o '"tid":[0-9]*' | sort | uniq -c | xargs >counts
  [ "$(cat counts)" = '5000 tid:1 5000 tid:2 5000 tid:3 5000 tid:4' ]
  mill events "$threads" | cut -d' ' -f1 | sort -c -n
}

test_every_command_reads_a_ring_as_it_reads_its_packets() {
  local command
  mill dump "$ring" | mill assemble - -o packets
  [ "$(wc -c <packets)" -lt "$(wc -c <"$ring")" ]
  { head -c 5000 /dev/zero; cat packets; head -c 77 /dev/zero; } >padded
  gzip <"$ring" >ring.gz
  for command in events dump 'spans --slowest 5' 'convert --to json -o -' 'convert --to perfetto -o -' \
    'convert --to fxt -o -' 'cut --from 9us -o -' 'repair -o -' 'upgrade -o -' 'roundtrip -o -'; do
    # shellcheck disable=SC2086
    for input in "$ring" packets padded ring.gz; do mill $command - <"$input" 2>>errors | cksum; done >sums
    [ "$(sort -u sums | wc -l)" = 1 ] || { echo "$command"; false; }
  done
  for input in "$ring" padded; do
    for command in check stats summary; do exits 0 mill "$command" "$input"; done
    exits 0 mill diff "$input" packets
  done
}

test_the_vendored_tool_reads_packets_and_rings() {
  "$tool" roundtrip "$threads" -o copy
  cmp copy "$threads"
  "$tool" dump "$threads" | "$tool" assemble - -o - | cmp - "$threads"
  "$tool" dump "$ring" | cmp - <(mill dump "$ring")
  exits 0 "$tool" stats --json "$threads"
  said '"Request":{"count":20000,'
}

test_a_cut_and_a_redacted_trace_are_packets_too() {
  mill cut "$threads" --from 200us --until 400us -o window
  exits 0 mill check window
  [ "$(wc -c <window)" -lt "$(wc -c <"$threads")" ]
  mill events "$threads" --from 200us --until 400us | sort >wanted
  [ -s wanted ]
  [ -z "$(mill events window | sort | comm -13 - wanted)" ]
  mill redact "$ring" -o redacted
  exits 1 grep -a -e /search -e 'last words' redacted
  [ "$(mill events redacted | wc -l)" = "$(mill events "$ring" | wc -l)" ]
}

test_gaps_and_drops_are_reported() {
  mill assemble - -o trace <<'END'
Trace server v1
TracePacket stream=1 sequence=4 dropped=7 time=40
Reply dt=0 code=4
TracePacket stream=1 sequence=0 dropped=2 time=10
Reply dt=0 code=1
END
  exits 0 mill events trace
  grep -E '\b3\b.*packets are missing|packets are missing.*\b3\b' said
  grep -E '\b7\b.*dropped by the tracer|dropped by the tracer.*\b7\b' said
}

test_a_topic_that_is_compiled_out_leaves_no_call_and_evaluates_nothing() {
  cat >main.c <<'END'
#include "acme.h"
uint32_t nowhere_defined(void);
void trace(acme_server_tracer *tracer);
void trace(acme_server_tracer *tracer) {
  acme_server_emit_allocate(tracer, 1, nowhere_defined(), 2, 3);
  acme_server_emit_log(tracer, 2, ACME_TEXT("kept"));
}
END
  local compiler
  for compiler in gcc clang; do
    "$compiler" "${strict[@]}" -I"$work/made" -DACME_SERVER_TOPICS=ACME_SERVER_TOPIC_LOG -c main.c
    [ "$(nm -uj main.o | grep -e nowhere -e emit)" = acme_server_emit_log ]
  done
}

# refused EDIT MESSAGE
refused() {
  sed "$1" "$server/format.lua" >spec.lua
  exits 1 "$generate" spec.lua -o out
  said spec.lua: "$2"
}

test_a_spec_that_cannot_have_packets_or_topics_is_told_why() {
  refused 's/prefix = "SRVR", //' "packets are known by the header's prefix"
  refused 's/"code", u16/&, sets = "stream"/' 'packets have a running value "stream" of their own'
  refused 's/packets = true/packet = true/' packets
  refused 's/tracer = .*//' 'only a tracer has topics'
  refused 's/number = 1,/& topic = "log",/' 'so they have no topic'
}

run_tests
