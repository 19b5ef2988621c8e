/* Cut, joined and damaged files. */
#include "tests/go_reader/traces.h"

#include <stdlib.h>

static const char *const several_generations[] = {"tests/fixtures/go/go1.23-generations.trace",
                                                  "tests/fixtures/go/go1.26-generations.trace"};

LOOP_TEST(a_cut_gives_the_whole_generations_before_it, TML_COUNT(several_generations)) {
  tml_bytes trace = read_file(several_generations[_i]);
  verdict whole = read_all(trace), before = {0};
  ck_assert_uint_eq(whole.progress, trace.size);
  for (size_t size = 17; size < trace.size; size += 53) {
    verdict cut = read_all(tml_bytes_of(trace.data, size));
    ck_assert_msg(cut.status == TML_TRUNCATED || cut.progress == size, "at %zu: %s", size,
                  cut.error.message);
    ck_assert_int_eq(cut.last_kind, TML_GO_SYNC);
    ck_assert_uint_ge(cut.events, before.events);
    /* What was read is a trace of its own, with nothing missing. */
    if (cut.progress != before.progress && cut.syncs > 1) {
      verdict head = read_all(tml_bytes_of(trace.data, (size_t)cut.progress));
      ASSERT_OK(head.status, &head.error);
      ck_assert_uint_eq(head.events, cut.events);
    }
    before = cut;
  }
  ck_assert_uint_eq(before.syncs, whole.syncs - 1);
}

TEST(a_generation_that_lacks_its_tables_is_cut) {
  verdict v = read_all(assemble("Trace Go1.23\n" BARE_BATCH(1) "Frequency freq=1\n" RUNNING(
      1) "GoStop dt=1 reason_string=1 stack=0\n"));
  ck_assert_int_eq(v.status, TML_TRUNCATED);
  ck_assert_uint_eq(v.events, 1);
  ASSERT_CONTAINS(v.error.message, "generation 1 starts here, and is unfinished");
}

TEST(a_generation_of_only_its_frequency_is_cut) {
  verdict v = read_all(
      assemble("Trace Go1.23\n" RUNNING(1) TABLES(1, "a", "b") BARE_BATCH(2) "Frequency freq=1\n"));
  ck_assert_int_eq(v.status, TML_TRUNCATED);
  ck_assert_uint_eq(v.events, 4);
}

TEST(the_tool_reports_what_a_cut_leaves_unread) {
  tml_bytes trace = read_file(several_generations[1]);
  trace.size -= 1;
  verdict v = read_all(trace);
  outcome said = shell("tracemill check --json %s", write_scratch("cut", trace));
  ck_assert_int_eq(said.code, 3);
  ASSERT_CONTAINS(said.text, text_of("\"truncated\",\"events\":%zu,\"bytes_unread\":%zu,",
                                     (size_t)v.events, trace.size - (size_t)v.error.offset));
}

LOOP_TEST(the_first_of_two_joined_traces_is_read, TML_COUNT(several_generations)) {
  const char *path = several_generations[_i];
  tml_bytes one = read_file(path);
  verdict v = read_all(shell_ok("cat %s %s", path, path).out);
  ck_assert_int_eq(v.status, TML_INVALID);
  ASSERT_CONTAINS(v.error.message, "concatenated");
  ck_assert_uint_eq(v.error.offset, one.size);
  ck_assert_uint_eq(v.events, read_all(one).events);
}

TEST(a_failure_is_given_again) {
  tml_source source = tml_source_of_bytes(assemble("Trace Go1.23\n" BATCH(0, 1)));
  tml_go_reader *reader;
  const tml_go_event *event;
  tml_error first, second;
  uint64_t count;
  ASSERT_OK(tml_go_reader_open(&reader, &source, 0, &first), &first);
  ck_assert_int_eq(tml_go_reader_check(reader, &count, &first), TML_INVALID);
  ck_assert_int_eq(tml_go_reader_next(reader, &event, &second), TML_INVALID);
  ck_assert_str_eq(first.message, second.message);
  tml_go_reader_close(reader);
}

LOOP_TEST(checking_and_reading_agree_on_any_damage, TML_COUNT(several_generations)) {
  tml_bytes trace = read_file(several_generations[_i]);
  uint8_t *copy = malloc(trace.size);
  uint64_t dice = (uint64_t)_i + 1, refused = 0;
  ck_assert_ptr_nonnull(copy);
  for (int round = 0; round < 1000; round++) {
    memcpy(copy, trace.data, trace.size);
    size_t place = 16 + (size_t)(next_random(&dice) % (trace.size - 16));
    copy[place] = (uint8_t)(round % 2 ? next_random(&dice) : copy[place] + 1U);
    verdict read = read_all(tml_bytes_of(copy, trace.size));
    verdict checked = check_all(tml_bytes_of(copy, trace.size));
    ck_assert_int_eq(checked.status, read.status);
    ck_assert_uint_eq(checked.events, read.events);
    if (read.status != TML_OK) {
      ck_assert_str_eq(checked.error.message, read.error.message);
      refused++;
    }
  }
  ck_assert_uint_gt(refused, 100);
  free(copy);
}
