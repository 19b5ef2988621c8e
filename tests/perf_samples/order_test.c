/* Samples come in the order of time, as perf gives them. */
#include "tests/perf_samples/recording.h"
#include "toolkit/perf/samples/order.h"
#include "toolkit/perf/session.h"

static const char *const fixtures[] = {"plain",      "chains",          "pipe",
                                       "compressed", "two-events",      "stack-dump",
                                       "big-endian", "big-endian-pipe", "big-endian-compressed"};

LOOP_TEST(real_recordings_print_as_in_perf_script, TML_COUNT(fixtures)) {
  const char *stem = text_of("tests/fixtures/perf/%s", fixtures[_i]);
  ASSERT_BYTES(shell_ok("tracemill events -G -F comm,tid,time,event,ip %s.data", stem).out,
               read_file(text_of("%s.script", stem)));
}

TEST(a_record_may_be_older_than_the_round_before) {
  start(0);
  put_sample(30, 1, 1, USER, 0xc);
  put_sample(10, 1, 1, USER, 0xa);
  put_round();
  put_sample(50, 1, 1, USER, 0xe);
  put_sample(20, 1, 1, USER, 0xb);
  put_round();
  put_sample(40, 1, 1, USER, 0xd);
  outcome result = events("-F ip");
  ck_assert_str_eq(result.text, "a\nb\nc\nd\ne\n");
  ck_assert_str_eq(result.errors, "");
}

TEST(a_sample_two_rounds_late_is_kept_and_counted) {
  start(0);
  put_sample(30, 1, 1, USER, 0xb);
  put_round();
  put_round();
  put_sample(10, 1, 1, USER, 0xa);
  outcome result = events("-F ip");
  ck_assert_str_eq(result.text, "b\na\n");
  ASSERT_CONTAINS(result.errors, "came too late to be put in order: 1");
}

/* Each CPU's buffer is emptied up to a moment of its own, which lies within the round. */
LOOP_TEST(any_rounds_come_out_sorted_and_stable_in_bounded_memory, 8) {
  enum { CPUS = 5, ROUNDS = 40, ROUND_TIME = 20 };
  uint64_t seed = (uint64_t)_i, times[CPUS] = {0}, written = 0;
  start(0);
  for (uint64_t round = 1; round <= ROUNDS; round++) {
    for (size_t cpu = 0; cpu < CPUS; cpu++)
      for (uint64_t end = round * ROUND_TIME + next_random(&seed) % (ROUND_TIME / 2);
           times[cpu] < end;)
        put_sample(times[cpu] += 1 + next_random(&seed) % 3, 1, 1, USER, ++written);
    put_round();
  }
  tml_error error;
  tml_perf_order order = {0};
  ASSERT_OK(tml_perf_reader_open_bytes(read_file(finish()), &order.reader, &error), &error);
  tml_perf_sample last = {0};
  tml_perf_item item;
  for (; tml_perf_order_next(&order, &item, &error) == TML_OK;
       last = item.record.sample, written--) {
    const tml_perf_sample *sample = &item.record.sample;
    ck_assert(sample->time > last.time || (sample->time == last.time && sample->ip > last.ip));
    ck_assert_uint_le(order.count, 3 * CPUS * ROUND_TIME);
  }
  ck_assert_int_eq(error.status, TML_END);
  ck_assert_uint_eq(written, 0);
  tml_perf_order_free(&order);
  tml_perf_reader_close(order.reader);
}

TEST(a_cut_file_gives_its_whole_samples_and_exit_3) {
  start_empty(TML_PERF_PIPE_FORM);
  add_event(clock_event(0), 1);
  put_sample(20, 1, 1, USER, 0xb);
  put_sample(10, 1, 1, USER, 0xa);
  put_sample(30, 1, 1, USER, 0xc);
  shell_ok("truncate -s -4 %s", finish());
  outcome result = events("-F ip");
  ck_assert_str_eq(result.text, "a\nb\n");
  ck_assert_int_eq(result.code, 3);
  result = shell("tracemill convert $T/perf.data --to folded -o -");
  ck_assert_str_eq(result.text, "[unknown] 2\n");
  ck_assert_int_eq(result.code, 3);
}

TEST(a_killed_recording_is_read_as_far_as_it_goes) {
  enum { DATA_SIZE_AT = 48 };
  start(0);
  put_sample(20, 1, 1, USER, 0xb);
  put_sample(10, 1, 1, USER, 0xa);
  shell_ok("dd if=/dev/zero of=%s bs=1 seek=%d count=8 conv=notrunc", finish(), DATA_SIZE_AT);
  outcome result = events("-F ip");
  ck_assert_str_eq(result.text, "a\nb\n");
  ck_assert_int_eq(result.code, 3);
}

TEST(what_the_recorder_lost_is_summed) {
  start(0);
  put((tml_perf_record){TML_PERF_LOST_SAMPLES, .lost_samples = {3}});
  put((tml_perf_record){TML_PERF_LOST, .sample_id = {.time = 5}, .lost = {.count = 20}});
  put((tml_perf_record){TML_PERF_LOST_SAMPLES, .lost_samples = {4}});
  outcome result = events("");
  ASSERT_CONTAINS(result.errors, " 7 samples lost");
  ASSERT_CONTAINS(result.errors, " 20 records lost");
  ck_assert_int_eq(result.code, 0);
}

TEST(stack_dumps_are_mentioned_once) {
  ck_assert_str_eq(
      shell_ok("tracemill events tests/fixtures/perf/stack-dump.data 2>&1 | grep -c 'not unwound'")
          .text,
      "1\n");
}

TEST(the_library_gives_a_sample_its_thread_event_and_frame) {
  start(0);
  put_sample(20, 7, 7, USER, 0x1010);
  put_comm(10, 7, 7, "server", 0);
  put_mmap(15, 7, 0x1000, 0x1000, 0x4000, "/nowhere/server");
  tml_error error;
  tml_perf_reader *reader;
  tml_perf_session *session;
  tml_perf_entry entry;
  ASSERT_OK(tml_perf_reader_open_bytes(read_file(finish()), &reader, &error), &error);
  ASSERT_OK(tml_perf_session_open(reader, NULL, &session, &error), &error);
  for (int i = 0; i < 3; i++)
    ASSERT_OK(tml_perf_session_next(session, &entry, &error), &error);
  ASSERT_BYTES(entry.thread.name, TML_TEXT("server"));
  ASSERT_BYTES(entry.event_name, TML_TEXT("cpu-clock"));
  ck_assert_uint_eq(entry.period, 1000);

  tml_perf_chain chain = tml_perf_chain_of(&entry);
  tml_perf_address address;
  tml_perf_frame frame;
  ck_assert(tml_perf_chain_next(&chain, &address));
  ASSERT_OK(tml_perf_session_locate(session, address, &frame, &error), &error);
  ASSERT_BYTES(frame.binary, TML_TEXT("/nowhere/server"));
  ck_assert_uint_eq(frame.binary_offset, 0x4010);
  ck_assert(!tml_perf_chain_next(&chain, &address));
  ck_assert_int_eq(tml_perf_session_next(session, &entry, &error), TML_END);
  tml_perf_session_close(session);
  tml_perf_reader_close(reader);
}
