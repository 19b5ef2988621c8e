/* Cutting and repairing FXT. */
#include "tests/engine/traces.h"
#include "tests/model/models.h"
#include "toolkit/fxt/descriptor.h"

#define SERVER "tests/fixtures/fxt/server.fxt"

LOOP_TEST(any_window_cuts_to_a_valid_file_with_the_same_events, 40) {
  assert_random_cut(SERVER, (uint64_t)_i);
}

TEST(a_cut_keeps_names_and_mappings_and_no_unused_string) {
  const char *dump = shell_ok("tracemill cut " SERVER " --from 1205us --until 1300us -o - | "
                              "tracemill dump -")
                         .text;
  ASSERT_CONTAINS(dump, "name=\"frontend.cm\"");
  ASSERT_CONTAINS(dump, "libsqlx.so");
  ASSERT_CONTAINS(dump, "text=\"parse again\"");
  ck_assert(!strstr(dump, "text=\"parse\"") && !strstr(dump, "never used") &&
            !strstr(dump, "hunter2"));
}

/* The blob is the last record to set the time before one that stays. */
TEST(a_cut_keeps_no_record_with_an_undefined_id) {
  shell_ok("printf '%%s\\n' 'Trace fxt' Magic "
           "'Event phase=Instant thread=0 category_ref=0 name_ref=0 ticks=5 pid=7 tid=8' "
           "'LargeBlob category_ref=1 name_ref=2 thread=1 ticks=90' "
           "'ProviderEvent id=0 notice=BufferFull' | tracemill assemble - -o - | "
           "tracemill cut - --until 1ns -o - | tracemill check -");
}

TEST(an_empty_window_gives_the_length) {
  outcome run = shell("tracemill cut " SERVER " --from 1s -o $T/out");
  ck_assert_int_eq(run.code, 1);
  ASSERT_CONTAINS(run.errors, "the trace is 0.002010000s long");
}

TEST(a_truncated_file_cuts_to_a_whole_one) {
  ck_assert_int_eq(shell("head -c 5001 " SERVER " | tracemill cut - --from 100us -o $T/out").code,
                   3);
  ASSERT_CONTAINS(describe(load(scratch("out"), NULL)), "sql:query 1135000+40001\n");
}

/* Repairs some bytes, checks the result, and returns its events: 0 after a refusal. */
static uint64_t repair(tml_bytes bytes, tml_engine_salvage *salvage) {
  return repair_and_check(&tml_fxt_descriptor, bytes, salvage);
}

/* The first 1,500 bytes hold most kinds of record. After them, every 13th place will do. */
TEST(truncation_anywhere_gives_all_that_came_before) {
  tml_bytes whole = read_file(SERVER);
  for (size_t size = 8; size < whole.size; size += size < 1500 ? 1 : 13) {
    tml_engine_salvage salvage;
    tml_error error;
    uint64_t events = 0;
    tml_status status =
        check_bytes(&tml_fxt_descriptor, tml_bytes_of(whole.data, size), &events, &error);
    ck_assert_uint_eq(repair(tml_bytes_of(whole.data, size), &salvage), events);
    ck_assert(salvage.bytes == (status == TML_OK ? size : error.offset) &&
              salvage.lacks_end == (status == TML_TRUNCATED));
  }
}

TEST(a_sound_file_is_repaired_to_itself) {
  outcome run = shell_ok("tracemill repair " SERVER " -o - | cmp - " SERVER);
  ASSERT_CONTAINS(run.errors, "saved 377 records over 0.002010s; lost 0 of 12096 bytes");
}

LOOP_TEST(damage_costs_little_more_than_itself, 10) {
  tml_bytes whole = read_file(SERVER);
  tml_engine_salvage salvage;
  uint64_t seed = (uint64_t)_i, all = repair(whole, &salvage), saved = 0;
  for (int round = 0; round < 20; round++) {
    tml_sink damaged = {0};
    size_t at = 1500 + next_random(&seed) % 9000;
    tml_put(&damaged, tml_bytes_of(whole.data, at));
    for (uint64_t i = next_random(&seed) % 40; i > 0; i--)
      tml_put_char(&damaged, (char)next_random(&seed));
    at += next_random(&seed) % 40;
    tml_put(&damaged, tml_bytes_of(whole.data + at, whole.size - at));
    saved += repair(keep_sink(&damaged), &salvage);
  }
  ck_assert_uint_ge(saved, 20 * all * 97 / 100);
}

/* The hole is four requests long, 400us, but the records before it reach 65us into that. */
TEST(a_hole_is_reported_in_bytes_and_time) {
  outcome run = shell_ok("{ head -c 4000 " SERVER "; head -c 2200 /dev/zero | tr '\\0' '\\377'; "
                         " tail -c +6201 " SERVER "; } | tracemill repair - -o $T/out");
  ASSERT_CONTAINS(run.errors, "damaged or unfinished stretches, dropped: 1");
  ASSERT_CONTAINS(run.errors, " of 12096 bytes, and 0.000335s");
}

/* Each span is followed by a counter whose argument has no size, so no three records in a row
 * decode. */
TEST(a_record_with_a_sound_size_is_dropped_alone) {
  tml_sink file = {0};
  for (int i = 0; i < 10; i++) {
    tml_put(
        &file,
        shell_ok(
            "printf 'Trace fxt\\nMagic\\nEvent phase=Complete thread=0 category_ref=0 name_ref=0 "
            "ticks=%d pid=7 tid=8 end_ticks=%d\\n' | tracemill assemble - -o - | tail -c +%d",
            10 * i, 10 * i + 5, i ? 9 : 1)
            .out);
    static const uint8_t counter[56] = {0x74, 0, 0x11, [32] = 2};
    tml_put(&file, tml_bytes_of(counter, sizeof counter));
  }
  outcome run = shell_ok("tracemill repair %s -o - | tracemill check -",
                         write_scratch("in", keep_sink(&file)));
  ASSERT_CONTAINS(run.errors, "10 records that do not decode");
  ASSERT_CONTAINS(run.text, "ok: 10 events");
}
