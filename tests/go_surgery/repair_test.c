/* repair. */
#include "tests/go_surgery/traces.h"

#include <stdlib.h>

/* Repairs, and validates the result. False for a refusal. */
static bool repair(tml_bytes damaged, tml_go_repair_report *report) {
  tml_source source = tml_source_of_bytes(damaged);
  tml_sink out = {0};
  tml_error error;
  tml_status status = tml_go_repair(&source, 0, &out, report, NULL, &error);
  if (status == TML_OK) {
    walk repaired;
    walk_open(&repaired, tml_sink_bytes(&out));
    ck_assert_uint_gt(walk_close(&repaired), 0);
    ck_assert_uint_eq(report->bytes, damaged.size);
    ck_assert_uint_le(report->lost_bytes, damaged.size);
  } else {
    ck_assert_int_eq(status, TML_INVALID);
    ASSERT_CONTAINS(error.message, "nothing can be saved: ");
  }
  tml_sink_free(&out);
  return status == TML_OK;
}

/* Syncs do not count. */
static uint64_t count_readable(tml_bytes bytes) {
  tml_source source = tml_source_of_bytes(bytes);
  tml_go_reader *reader;
  tml_error error;
  const tml_go_event *event;
  uint64_t count = 0;
  if (tml_go_reader_open(&reader, &source, 0, &error) == TML_OK)
    while (tml_go_reader_next(reader, &event, &error) == TML_OK)
      count += event->kind != TML_GO_SYNC;
  tml_go_reader_close(reader);
  return count;
}

LOOP_TEST(a_sound_trace_loses_nothing, RECORDING_COUNT) {
  const char *path = write_scratch("sound", recording(_i));
  outcome result = shell_ok("tracemill repair %s -o - | tracemill events -", path);
  ASSERT_BYTES(result.out, shell_ok("tracemill events %s", path).out);
  ASSERT_CONTAINS(result.errors, "lost 0 of");
  ck_assert_str_eq(strchr(result.errors, '\n'), "\n");
}

LOOP_TEST(truncation_at_any_byte_gives_a_valid_repair_or_a_refusal, RECORDING_COUNT) {
  tml_bytes whole = recording(_i);
  uint64_t seed = 11 + (uint64_t)_i, gains = 0;
  for (size_t round = 0; round < 200; round++) {
    tml_bytes cut = {whole.data, round < 80 ? round + 1 : next_random(&seed) % whole.size + 1};
    tml_go_repair_report report;
    uint64_t saved = repair(cut, &report) ? report.events : 0, readable = count_readable(cut);
    ck_assert_uint_ge(saved, readable);
    gains += saved > readable;
  }
  ck_assert_uint_gt(gains, 40);
}

LOOP_TEST(damage_anywhere_gives_a_valid_repair_or_a_refusal, RECORDING_COUNT) {
  enum { HEADER = 16 };
  tml_bytes whole = recording(_i);
  uint8_t *bytes = malloc(whole.size);
  uint64_t seed = 13 + (uint64_t)_i, repairs = 0;
  for (int round = 0; round < 150; round++) {
    memcpy(bytes, whole.data, whole.size);
    for (int i = 0; i <= round % 4; i++) {
      size_t at = HEADER + next_random(&seed) % (whole.size - HEADER);
      size_t size = round % 5 ? 1 : next_random(&seed) % (whole.size - at) % 2000;
      memset(bytes + at, (uint8_t)next_random(&seed), size);
    }
    tml_go_repair_report report;
    repairs += repair(tml_bytes_of(bytes, whole.size), &report);
  }
  free(bytes);
  ck_assert_uint_gt(repairs, 120);
}

static outcome repair_dump(const char *records) {
  write_scratch("dump", tml_text(text_of("Trace Go1.22\n%s", records)));
  return shell_ok("tracemill assemble $T/dump -o $T/damaged && "
                  "tracemill repair $T/damaged -o $T/repaired");
}

#define FREQUENCY(generation)                                                                      \
  "EventBatch gen=" generation " m=0 time=" generation "000 size=0\nFrequency freq=1000000000\n"
#define RUNNING(generation)                                                                        \
  "EventBatch gen=" generation " m=1 time=" generation "000 size=0\n"                              \
  "ProcStatus dt=10 p=0 pstatus=1\nGoStatus dt=10 g=1 m=1 gstatus=2\n"

TEST(misnested_regions_end_together) {
  outcome result = repair_dump(
      FREQUENCY("1") RUNNING("1") "UserRegionBegin dt=10 task=0 name_string=1 stack=0\n"
                                  "UserRegionBegin dt=10 task=0 name_string=2 stack=0\n"
                                  "UserRegionEnd dt=10 task=0 name_string=1 stack=0\n"
                                  "UserRegionEnd dt=10 task=0 name_string=2 stack=0\n"
                                  "EventBatch gen=1 m=0 time=1000 size=0\nStrings\n"
                                  "String id=1\n\tdata=\"outer\"\nString id=2\n\tdata=\"inner\"\n");
  ASSERT_CONTAINS(result.errors, "misnested regions now end with the region around them: 1");
  ASSERT_CONTAINS(result.errors, "misnested region ends dropped: 1");
  ck_assert_str_eq(strstr(events_in("repaired"), "RegionEnd"),
                   "RegionEnd Time=1049 Task=0 Type=\"inner\"\n"
                   "M=1 P=0 G=1 RegionEnd Time=1050 Task=0 Type=\"outer\"\n");
}

TEST(undefined_ids_get_placeholders_and_an_end_gets_the_name_of_its_begin) {
  outcome result = repair_dump(
      FREQUENCY("1") RUNNING("1") "UserRegionBegin dt=10 task=0 name_string=1 stack=0\n"
                                  "EventBatch gen=1 m=0 time=1000 size=0\nStrings\n"
                                  "String id=1\n\tdata=\"known\"\n" RUNNING(
                                      "2") "UserLog dt=10 task=0 key_string=0 value_string=7 "
                                           "stack=3\n"
                                           "UserRegionEnd dt=10 task=0 name_string=1 stack=0\n");
  ASSERT_CONTAINS(result.errors, "2 lost strings");
  ASSERT_CONTAINS(result.errors, "\"(lost stack)\": 1");
  ASSERT_CONTAINS(result.errors, "generations had no frequency, and got the one before: 1");
  const char *events = events_in("repaired");
  ASSERT_CONTAINS(events, "Message=\"(lost string 7)\"\nStack=\n\t(lost stack) @ 0x0");
  ASSERT_CONTAINS(events, "RegionEnd Time=2040 Task=0 Type=\"known\"");
}

TEST(the_loss_is_the_records_that_cannot_be_ordered_and_their_time) {
  outcome result = repair_dump(FREQUENCY("1") RUNNING("1") "GoUnblock dt=3000 g=2 g_seq=1 stack=0\n"
                                                           "HeapGoal dt=2000 heapgoal_value=1\n");
  ASSERT_CONTAINS(result.errors, "saved 2 events");
  ASSERT_CONTAINS(result.errors, "lost 10 of");
  ASSERT_CONTAINS(result.errors, "0.000005s that the file shows");
}

TEST(the_generations_after_a_lost_one_are_saved) {
  outcome result = repair_dump(FREQUENCY("1") RUNNING(
      "1") "GoCreate dt=10 new_g=2 new_stack=0 stack=0\n"
           "GoStatus dt=10 g=3 m=0 gstatus=4\n"
           "EventBatch gen=1 m=2 time=1000 size=0\n"
           "GoCreateSyscall dt=100 new_g=4\n" FREQUENCY("3") RUNNING(
               "3") "GoStatus dt=10 g=2 m=0 gstatus=4\nGoStatus dt=10 g=3 m=0 gstatus=4\n"
                    "GoStatus dt=10 g=5 m=0 gstatus=1\nGoStatus dt=10 g=4 m=2 gstatus=3\n"
                    "GCActive dt=10 gc_seq=4\nGoUnblock dt=10 g=2 g_seq=1 stack=0\n"
                    "GoDestroy dt=10\nGoStart dt=10 g=5 g_seq=1\n"
                    "EventBatch gen=3 m=2 time=3200 size=0\nGoSyscallEndBlocked dt=0\n");
  ASSERT_CONTAINS(result.errors, "stopping every thread, and starting again: 1");
  ASSERT_CONTAINS(result.errors, "cannot follow those saved before them: 1");
  const char *events = events_in("repaired");
  ASSERT_CONTAINS(events, "GoID=1 Running->Waiting Reason=\"(lost events)\"");
  ASSERT_CONTAINS(events, "M=1 P=0 G=1 StateTransition Time=3080 GoID=2 Waiting->Runnable");
  ASSERT_CONTAINS(events, "M=1 P=0 G=-1 StateTransition Time=3100 GoID=5 Runnable->Running");
  ASSERT_CONTAINS(events, "M=2 P=-1 G=4 StateTransition Time=3200 GoID=4 Syscall->Runnable");
}

TEST(a_hole_in_a_recording_spares_its_last_generation) {
  shell_ok("cp " FIXTURES "go1.26-generations.trace $T/holed && chmod u+w $T/holed && "
           "dd if=/dev/zero of=$T/holed bs=1 seek=300 count=200 conv=notrunc && "
           "tracemill repair $T/holed -o $T/repaired");
  static const char ending[] = "grep -v ' Sync ' | tail -n 40";
  ASSERT_BYTES(shell_ok("tracemill events $T/repaired | %s", ending).out,
               shell_ok("zcat " FIXTURES "go1.26-generations.parsed.gz | %s", ending).out);
}

TEST(of_two_traces_in_one_file_the_first_is_kept) {
  outcome result = shell_ok("cd " FIXTURES " && cat go1.26.trace go1.22.trace | "
                            "tracemill repair - -o - | TZ=UTC tracemill events -");
  ASSERT_BYTES(result.out, shell_ok("zcat " FIXTURES "go1.26.parsed.gz").out);
  ASSERT_CONTAINS(result.errors, text_of("%zu bytes dropped from the end: another trace",
                                         read_file(FIXTURES "go1.22.trace").size));
}

TEST(a_truncated_gzip_file_is_repaired) {
  shell_ok("gzip <" FIXTURES "go1.26-generations.trace | head -c -500 | "
           "tracemill repair - -o $T/repaired && tracemill check $T/repaired");
}

TEST(an_old_trace_is_refused_with_the_reason) {
  outcome result = shell("head -c 2000 " FIXTURES "go1.21.trace | tracemill repair - -o $T/out");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "lacks its frequency");
  result = shell("tracemill repair " FIXTURES "go1.21.trace -o $T/out");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "ordered as a whole");
}
