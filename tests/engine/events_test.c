/* check and events. Each expected time is worked out from the dump and the spec's clock. */
#include "tests/engine/samples.h"

/* At 2 MHz. The timer wraps before Leave, and before each Tick and the second Switch. */
TEST(a_timer_that_wraps_keeps_counting) {
  ASSERT_PRINTS("rtos", "ours events in | sed -n '1p;5,8p'",
                "0.000005000 Task task=1 name=\"secret\"\n"
                "0.030000000 [task=1 heap=30000] Enter irq=Uart\n"
                "0.033000000 [task=1 heap=30000] Leave\n"
                "0.052768000 [task=1 heap=60000] Heap change=60000\n"
                "0.136072000 [task=2 heap=60000] Switch from=1 why=Blocked to=2\n");
}

TEST(a_running_value_may_fall_below_zero) {
  ASSERT_PRINTS("rtos", "assemble 'Heap timer=2 change=-4' | ours events -",
                "0.000001000 [heap=-4] Heap change=-4\n");
}

TEST(each_scope_has_its_own_time_and_tables) {
  ASSERT_PRINTS("cores", "ours events in | grep Take",
                "0.001110000 [cpu=0] Take lock=\"secret_zero\"\n"
                "0.001160000 [cpu=1] Take lock=\"secret_one\"\n"
                "0.009110000 [cpu=0] Take lock=\"secret_zero\"\n"
                "0.009350000 [cpu=1] Take lock=\"secret_one\"\n"
                "0.017110000 [cpu=0] Take lock=\"secret_zero\"\n");
}

TEST(a_definition_is_no_event_though_it_has_a_time) {
  ASSERT_PRINTS("cores", "ours check in; ours events in | grep -c Lock || true",
                "ok: 12 events\n0\n");
}

TEST(ids_resolve_through_tables_as_those_are_at_the_time) {
  ASSERT_PRINTS(
      "sampler", "ours events in | sed -E 's/ (file|line|cost)=[^ ]*//g'",
      "0.010000000 Sample tid=8 stack=[{ func=\"secret_main\" }]\n"
      "0.020000000 Raw tid=8 pcs=[0x401000,0x401064]\n"
      "0.020000000 Forget\n"
      "0.030000000 Sample tid=7 stack=[{ func=\"secret_work\" },{ func=\"secret_main\" }]\n"
      "0.040000000 Sample tid=7 stack=[{ func=\"secret_rest\" },{ func=\"secret_main\" }]\n"
      "0.050000000 Sample tid=7 stack=[{ func=\"secret_exit\" }]\n"
      "0.060000000 Sample tid=7 stack=[]\n");
}

TEST(json_lines_hold_names_lists_and_escapes) {
  ASSERT_PRINTS(
      "rpc", "ours events in --json | sed -n '1p;4p;6p;8p'",
      "{\"time_ns\":null,\"record\":\"Service\",\"fields\":{\"pid\":10,\"name\":\"front\"},"
      "\"running\":{\"pid\":10}}\n"
      "{\"time_ns\":110000,\"record\":\"Load\",\"fields\":{\"cpu\":0.1,\"queue\":2},"
      "\"running\":{\"pid\":10}}\n"
      "{\"time_ns\":190000,\"record\":\"Handled\",\"fields\":{\"took\":80,\"route\":\"/cart\","
      "\"tags\":[{\"record\":\"Number\",\"fields\":{\"key\":\"items\",\"value\":-3}},"
      "{\"record\":\"Text\",\"fields\":{\"key\":\"user\",\"value\":\"secret \\\"x\\\"\"}}]},"
      "\"running\":{\"pid\":20}}\n"
      "{\"time_ns\":200000,\"record\":\"Log\",\"fields\":{\"level\":\"Error\","
      "\"text\":\"secret\\u0009failure\"},\"running\":{\"pid\":20}}\n");
}

TEST(a_name_of_the_spec_is_escaped_where_it_must_be) {
  ASSERT_PRINTS("meter", "ours events in --json | sed -n 1p",
                "{\"time_ns\":100900000000,\"record\":\"Reading\",\"fields\":{\"volts\":3.3,"
                "\"\\\"\xc2\xb0"
                "C\\\"\":-4,\"grid\":[[1,2],[3,4]]}}\n");
}

TEST(a_window_counts_from_the_first_event) {
  ASSERT_PRINTS("meter", "ours events in --from 200ms --until 2s | cut -d' ' -f1,3",
                "101.100000000 volts=3\n101.100000000 volts=2.5\n");
  ASSERT_SAYS("meter", "ours events in --from 3s", 1, "the trace is 2.100000000s long");
}

TEST(files_of_one_format_are_merged_by_time) {
  ASSERT_PRINTS("meter",
                "assemble 'Reading seconds=101 millis=0 volts=7 celsius=0' "
                "'Reading seconds=102 millis=0 volts=8 celsius=0' >other; "
                "ours events in other | cut -d' ' -f3 | xargs",
                "volts=3.3 volts=7 volts=3 volts=2.5 volts=8 volts=1e+100\n");
}

TEST(a_pipe_and_a_compressed_file_give_the_same_events) {
  ASSERT_PRINTS("rpc", "gzip <in | ours events - | cmp - <(ours events in)", "");
}

TEST(a_supplied_table_names_ids) {
  ASSERT_PRINTS("batches",
                "printf '\\xef\\xbb\\xbf1\\tmain\\r\\n\\r\\n0x3\\tsleep\\r\\n' >names; "
                "ours events in --table functions=names | grep -o 'func=.*' | xargs",
                "func=main func=2 func=2 func=sleep\n");
}

/* The record 9 has no body. Only a format whose times are relative has cause for doubt. */
TEST(an_unknown_record_makes_later_relative_times_doubtful) {
  ASSERT_PRINTS("cores",
                "{ assemble 'Sync cpu=0 now=1'; printf '\\11\\0\\0'; "
                "  assemble 'Page cpu=0 number=0' '\tDrop dt=1' 'Sync cpu=0 now=9' "
                "  'Page cpu=0 number=1' '\tDrop dt=1' | tail -c +6; } | ours events - | grep Drop",
                "0.001002000? [cpu=0] Drop\n0.001010000 [cpu=0] Drop\n");
  ASSERT_PRINTS("sampler",
                "{ assemble; printf '\\11\\0'; tail -c +10 in; } | ours events - | tr -cd '?'", "");
}

TEST(check_counts_events_and_no_filler_or_definition) {
  ASSERT_PRINTS("rtos", "ours check in", "ok: 13 events\n");
  ASSERT_PRINTS("sampler", "ours check in", "ok: 6 events\n");
}

TEST(an_id_is_undefined_after_a_reset_and_in_another_scope) {
  ASSERT_SAYS("sampler",
              "assemble 'Stack id=1' Forget 'Sample at=1 tid=1 stack=1 cost=1' | ours check -", 1,
              "no earlier record defines the id 1 in the table of stacks");
  ASSERT_SAYS("cores",
              "assemble 'Page cpu=0 number=0' '\tLock dt=0 id=4' 'Page cpu=1 number=1' "
              "'\tTake dt=0 lock=4' | ours check -",
              1, "no earlier record of its cpu defines the id 4 in the table of locks");
}

TEST(a_time_that_does_not_fit_is_refused) {
  ASSERT_SAYS("sampler", "assemble 'Raw at=9223372036855 tid=1' | ours check -", 1,
              "past 292 years");
  ASSERT_SAYS("rtos", "{ head -c 4 in; printf '\\0'; tail -c +6 in; } | ours check -", 1,
              "a clock cannot stand still");
}

/* The decoder keeps the events of a packet once it has seen one as long. A Sync takes 8 bytes, a
 * Page 5 and then 2 for each Drop, so the Take starts at 5 + 8 + 3 * 205 + 5 + 20. */
#define MANY_PAGES                                                                                 \
  "drops() { yes '\tDrop dt=3' | head -$1; true; }; page() { echo Page cpu=0 number=$1; drops "    \
  "$2; }; "                                                                                        \
  "assemble 'Sync cpu=0 now=0' \"$(page 0 100; page 1 100; page 2 100; page 3 10)\" "

TEST(events_that_the_decoder_kept_have_their_times_and_offsets) {
  ASSERT_PRINTS("cores",
                MANY_PAGES "\"$(page 4 900)\" >in; ours check in; ours events in | tail -1",
                "ok: 1211 events\n0.004630000 [cpu=0] Drop\n");
  ASSERT_SAYS("cores", MANY_PAGES "'\tTake dt=0 lock=4' | ours check -", 1, "offset 653");
}

TEST(lost_packets_and_records_are_counted_once_across_files) {
  outcome run = with_sample("packets",
                            "assemble 'TracePacket size=0 stream=1 sequence=5 dropped=4 time=9000' "
                            ">later; ours events later in");
  ASSERT_CONTAINS(run.errors, "3 packets are missing");
  ASSERT_CONTAINS(run.errors, "4 records were dropped by the tracer");
}
