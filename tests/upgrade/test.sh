#!/usr/bin/env bash
# `upgrade`, in a format's own tool and in tracemill. Each case is a dump before and after.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
specs=$root/tests/upgrade/specs
export XDG_CACHE_HOME=$work/cache

# own_tool SPEC NAME
own_tool() {
  "$generate" "$1" -o "$work/$2" --prefix acme --amalgamate
  cc "${strict[@]}" "${@:3}" "$work/$2/acme.c" "$work/$2/acme_tool.c" -o "$work/$2/tool"
}
own_tool "$specs/shop.lua" shop "${sanitize[@]}" || exit
shop=$work/shop/tool

# given VERSION STATEMENT...: makes the trace `in`.
given() {
  local town=
  [ "$1" -lt 3 ] || town=' town="here"'
  printf '%b\n' "Trace shop v$1" "FileHeader hz=1000$town" "${@:2}" | "$shop" assemble - -o in
}

# becomes VERSION STATEMENT...: what follows the header of the result. LOSS=1 allows losses.
becomes() {
  exits 0 "$shop" upgrade in --version "$1" ${LOSS:+--allow-loss} -o out
  "$shop" dump out | tail -n +3 | diff - <(printf '%b\n' "${@:2}")
}

# refused VERSION SAID...
refused() {
  rm -f out
  exits 1 "$shop" upgrade in --version "$1" ${LOSS:+--allow-loss} -o out
  said "${@:2}"
  [ ! -e out ]
}

test_a_trace_goes_up_and_comes_back_the_same() {
  given 1 'Name id=1 text="tea"' 'Sale dt=3 item=1 cents=200' 'Weigh kilos=1.5' 'Basket codes=[1,255]\n\tBag'
  becomes 3 'Name id=1 text="tea"' 'Sale dt=3 item=1 cents=200 tax=5' 'Weigh kilos=1.5' \
    'Basket codes=[1,255]\n\tBag litres=9'
  said 'version 1 to 3: 4 records written'
  "$shop" dump out | grep -Fx 'FileHeader hz=1000 town="here"'
  "$shop" upgrade out --version 1 -o - | cmp - in
  "$shop" upgrade in -o - | cmp - out
}

test_a_value_that_does_not_fit_costs_its_record() {
  given 2 'Sale dt=3 item=0 cents=256 tax=5' 'Sale dt=4 item=0 cents=255 tax=5'
  refused 1 'offset 9: record Sale, field cents: version 1 cannot hold it: it is above the limit of 255' --allow-loss
  LOSS=1 becomes 1 'Sale dt=7 item=0 cents=255'
  said 'Sale: 1 dropped, since cents does not fit'
}

test_a_field_that_is_gone_is_a_loss_unless_it_has_its_default() {
  given 2 'Sale dt=1 item=0 cents=1 tax=6' 'Sale dt=1 item=0 cents=2 tax=0' 'Sale dt=1 item=0 cents=3 tax=5'
  refused 1 'record Sale, field tax: version 1 does not keep its value'
  LOSS=1 becomes 1 'Sale dt=1 item=0 cents='{1,2,3}
  said 'Sale: 2 lost the value of tax'
}

test_a_float_that_would_be_rounded_is_a_loss() {
  given 3 'Weigh kilos=0.1'
  refused 2 'record Weigh, field kilos'
}

test_a_dropped_record_leaves_later_times_as_they_were() {
  given 2 'Refund dt=10' 'Refund dt=20' 'Sale dt=1 item=0 cents=1 tax=5' 'Sale dt=1 item=0 cents=1 tax=5'
  refused 1 'record Refund: version 1 has no such record'
  LOSS=1 becomes 1 'Sale dt='{31,1}' item=0 cents=1'
  exits 0 "$shop" upgrade in --version 1 --allow-loss --json -o out
  said '{"format":"shop","from":2,"to":1,"records":2,"lost":[{"what":"record","record":"Refund","field":null,"count":2}]}'
}

test_a_running_value_is_carried_in_its_own_scope() {
  given 2 'Till till=1' 'Tip more=5' 'Till till=2' 'Pay more=1' 'Till till=1' 'Pay more=1'
  LOSS=1 becomes 1 'Till till=1' 'Till till=2' 'Pay more=1' 'Till till=1' 'Pay more=6'
}

test_whole_times_become_changes_and_back() {
  given 2 'Door now=100' 'Refund dt=10' 'Door now=105'
  becomes 3 'Door wait=100' 'Refund dt=10' 'Door wait=-5'
  "$shop" upgrade out --version 2 -o - | cmp - in
  given 3 'Door wait=4294967296'
  LOSS=1 refused 2 'record Door, field now' 'later records depend on it'
}

test_what_later_records_depend_on_is_never_dropped() {
  given 2 'Till till=256'
  LOSS=1 refused 1 'record Till, field till' 'later records depend on it'
  given 2 'Refund dt=255' 'Sale dt=1 item=0 cents=1 tax=5'
  LOSS=1 refused 1 'record Sale, field dt' 'later records depend on it'
}

test_an_entry_that_is_too_long_keeps_its_id() {
  given 2 'Name id=1 text="coffee"'
  refused 1 'record Name, field len'
  LOSS=1 becomes 1 'Name id=1'
  said 'Name: 1 lost the value of text'
}

test_the_items_of_lists_are_judged_too() {
  given 2 'Basket codes=[256]'
  refused 1 'record Basket' 'above the limit of 255'
  given 2 'Basket\n\tCoupon\n\tBag litres=1'
  refused 1 'record Coupon: version 1 has no such record'
  LOSS=1 becomes 1 'Basket\n\tBag'
  said 'Coupon: 1 dropped' 'Bag: 1 lost the value of litres'
}

test_the_header_is_judged_too() {
  printf 'Trace shop v3\nFileHeader hz=1 town="there"\n' | "$shop" assemble - -o in
  refused 2 'record FileHeader, field town'
  exits 0 "$shop" upgrade in --version 2 --allow-loss -o out
  printf 'Trace shop v2\nFileHeader hz=65536\n' | "$shop" assemble - -o in
  LOSS=1 refused 1 'field hz' 'later records depend on it'
}

test_unknown_records_and_tails_are_kept() {
  printf 'SHOP\1\1\0''\x63\1\0x''\7\2\0\1y' >in
  exits 0 "$shop" upgrade in --version 2 -o out
  cmp out <(printf 'SHOP\2\1\0\0\0''\x63\1\0x''\7\3\0\1\0y')
}

test_a_trace_that_is_cut_short_gives_its_whole_records() {
  given 1 'Pay more=1' 'Pay more=2'
  head -c -1 in | exits 3 "$shop" upgrade - -o out
  [ "$("$shop" dump out | tail -n +3)" = 'Pay more=1' ]
}

test_a_wrong_request_is_refused() {
  given 1
  refused 4 'has no version 4; its oldest is 1 and its newest 3'
  exits 2 "$shop" upgrade in --version new -o out
  exits 2 "$shop" upgrade in
  exits 2 "$shop" dump in --allow-loss
  exits 2 tracemill upgrade --spec "$specs/shop.lua" in --version new -o out
  exits 1 tracemill upgrade "$root/tests/fixtures/fxt/server.fxt" -o out
  said 'does not apply to FXT traces'
}

test_tracemill_does_the_same() {
  given 2 'Refund dt=10' 'Sale dt=1 item=0 cents=1 tax=6'
  exits 1 tracemill upgrade --spec "$specs/shop.lua" in --version 1 -o out
  said 'record Refund: version 1 has no such record'
  gzip -c in | exits 0 tracemill upgrade --spec "$specs/shop.lua" - --version 1 --allow-loss -o out
  said 'Refund: 1 dropped' 'Sale: 1 lost the value of tax'
  "$shop" upgrade in --version 1 --allow-loss -o - | cmp - out
}

test_batches_are_measured_again() {
  local upgrade=(tracemill upgrade --spec "$specs/batches.lua")
  printf 'B\1''\1\2\2\7''\1\0' >in
  "${upgrade[@]}" in -o - | cmp - <(printf 'B\2''\1\x09\2\7\0\0\0\0\0\0\0''\1\0')
  { printf 'B\1\1\x3a' && printf '\2\7%.0s' {1..29}; } >in
  exits 1 "${upgrade[@]}" in -o out
  said 'record Batch: its records take 261 bytes'
}

# Version 2 brings a running value, which its packets hold and those of version 1 do not.
test_packets_of_any_versions_are_upgraded() {
  local spec=(--spec "$specs/packets.lua") start='TracePacket size=3 stream=1 sequence=0 dropped=0 time=9'
  sed '/Move/d; s/{ 1, 2 }/{ 1 }/; s/, before = 2 }, .*since = 2//' "$specs/packets.lua" >old.lua
  exits 0 "$generate" diff old.lua "$specs/packets.lua"
  printf '%s\n' 'Trace shop v1' "$start" 'Sale dt=1 cents=2' | tracemill assemble --spec old.lua - -o in
  tracemill upgrade "${spec[@]}" in -o out
  tracemill dump "${spec[@]}" out | diff - <(printf '%s\n' 'Trace shop v2' "${start/3/4} till=0" 'Sale dt=1 cents=2')
  tracemill upgrade "${spec[@]}" out --version 1 -o - | cmp - in
  cat out in | tracemill dump "${spec[@]}" - | tracemill assemble "${spec[@]}" - -o - | cmp - <(cat out in)
  cat out in out | tracemill upgrade "${spec[@]}" - -o - | cmp - <(cat out out out)

  printf '%s\n' 'Trace shop v2' "$start till=4" 'Move till=5' 'Sale dt=1 cents=2' | tracemill assemble "${spec[@]}" - -o out
  exits 1 tracemill upgrade "${spec[@]}" out --version 1 -o back
  tracemill upgrade "${spec[@]}" out --version 1 --allow-loss -o - | cmp - in
}

test_go_traces_are_written_anew_from_their_events() {
  local go=$root/tests/fixtures/go
  exits 1 tracemill upgrade "$go/go1.26.trace" --version 1.22 -o old
  said 'Go 1.22 cannot hold all of it' --allow-loss
  exits 0 tracemill upgrade "$go/go1.26.trace" --version 1.22 --allow-loss --json -o old
  said '"from":26,"to":22' '{"what":"clock snapshots dropped'
  tracemill upgrade old -o new
  tracemill check new
  tracemill convert old --to "go1.$(tracemill stats --json new | sed 's/.*"version":\([0-9]*\).*/\1/')" -o - | cmp - new
  exits 1 tracemill upgrade --spec "$root/spec/go2" old -o new
  said 'differ in more than its spec says'
}

run_tests
