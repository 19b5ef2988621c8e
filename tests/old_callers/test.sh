#!/usr/bin/env bash
# What a program sees of a spec that changes: its emit calls stay, and a lost record is warned of.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh

# spec VERSIONS [FIELDS_OF_SALE [OPTIONS_OF_REFUND]]
spec() {
  cat <<END
format "shop" { language = 1, versions = { $1 }, file = "record", tracer = true,
  header = { prefix = "SHOP", version = u8 } }
frame "record" { { "number", u8, tag = true }, body }
record "Sale" { number = 1, doc = "x", ${2:-} { "cents", u16 } }
record "Refund" { number = 2, doc = "x", ${3:-} { "cents", u16 } }
END
}

# program STATEMENTS [FLAG...]: builds `calls` with new.lua. It writes the trace `out`.
program() {
  "$generate" new.lua -o . --prefix acme --amalgamate
  cat >calls.c <<END
#include "acme.h"
int main(void) {
  uint8_t buffer[256];
  FILE *out = fopen("out", "wb");
  acme_tracer_setup setup = {.buffer = buffer, .buffer_size = 256, .flush = acme_flush_to_file, .context = out};
  acme_shop_tracer t;
  if (acme_shop_tracer_open(&t, &setup) != ACME_OK)
    return 1;
  $1
  return acme_shop_tracer_close(&t) != ACME_OK;
}
END
  cc "${strict[@]}" "${@:2}" acme.c calls.c -o calls
}

test_each_added_field_with_a_default_gets_a_further_call() {
  spec '1, 2, 3' '{ "tip", i8, since = 3, default = -1 }, { "tax", u8, since = 2, default = 5 },' >new.lua
  program 'acme_shop_emit_sale(&t, 1); (acme_shop_emit_sale)(&t, 2);
    acme_shop_emit_sale_with_tax(&t, 3, 6); acme_shop_emit_sale_with_tip(&t, 4, 7, 8);'
  ./calls
  cmp out <(printf 'SHOP\3''\1\377\5\1\0''\1\377\5\2\0''\1\377\6\3\0''\1\10\7\4\0')
}

test_a_topic_and_a_default_go_together() {
  spec '1, 2' 'topic = "money", { "note", bytes, nul = true, since = 2, default = "ok" },' >new.lua
  program 'acme_shop_emit_sale(&t, 1); acme_shop_tracer_set_topics(&t, 0);
    acme_shop_emit_sale(&t, 2); acme_shop_emit_sale_with_note(&t, 3, ACME_TEXT("no"));'
  ./calls
  cmp out <(printf 'SHOP\2''\1ok\0\1\0')
}

test_diff_sees_no_call_break_as_defaults_come_and_go() {
  local tax='{ "tax", u8, since = 2, default = 5 },' step
  spec 1 '{ "till", u8 },' >1.lua
  spec '1, 2' "{ \"till\", u8 }, $tax" >2.lua
  spec '1, 2, 3' "{ \"till\", u8, before = 3, default = 1 }, { \"tip\", u8, since = 3, default = 0 }, $tax" >3.lua
  for step in 1:2 2:3 1:3; do
    exits 0 "$generate" diff "${step%:*}.lua" "${step#*:}.lua" --json
    said '"breaks_callers":false'
  done
  spec '1, 2' '{ "till", u8 }, { "tax", u8, since = 2 },' >new.lua
  exits 0 "$generate" diff 1.lua new.lua
  said tml_shop_emit_sale 'now takes'
}

test_a_call_to_a_record_that_the_written_version_lacks_is_warned_of() {
  spec '1, 2' 'since = 2,' 'before = 2,' >new.lua
  program 'acme_shop_emit_sale(&t, 1);'
  exits 1 program 'acme_shop_emit_refund(&t, 1);'
  said 'the version that is written has no record Refund'
  program 'acme_shop_emit_refund(&t, 1);' -DACME_SHOP_TRACER_VERSION=1
  exits 1 program 'acme_shop_emit_sale(&t, 1);' -DACME_SHOP_TRACER_VERSION=1
  said 'has no record Sale'
  program 'acme_shop_emit_sale(&t, 1); acme_shop_emit_refund(&t, 1);' -DACME_SHOP_TRACER_VERSION=0
  local part
  for part in tracer codec reader; do
    "$generate" new.lua -o $part --prefix acme --amalgamate --only $part
    cc -ffreestanding -c $part/acme.c
  done
}

test_a_common_field_is_common_in_the_resolved_record() {
  spec 1 '{ "till", u8, common = true },' >new.lua
  program 'acme_source source = acme_source_of_bytes(ACME_TEXT("SHOP\1" "\1\7\1\0" "\2\1\0"));
    acme_shop_reader reader; acme_shop_resolved r; acme_error error;
    if (acme_shop_reader_open(&reader, &source, 0, &error) != ACME_OK)
      return 1;
    while (acme_shop_reader_next(&reader, &r, &error) == ACME_OK)
      printf("%d %d, ", r.till, r.which == ACME_SHOP_SALE ? r.sale.till : -1);'
  [ "$(./calls)" = '7 7, 0 -1, ' ]
}

test_an_id_is_not_taken_for_a_plain_number() {
  echo '#include "toolkit/go/event.h"
    tml_go_event event = {.kind = TML_GO_TASK_BEGIN, .task = {.id = ID}};' >task.c
  cc -I"$root" -DID=1 -c task.c
  exits 1 cc -I"$root" '-DID=TML_ID(1)' -c task.c
}

run_tests
