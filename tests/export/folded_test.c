#include "tests/export/message.h"

static void feed_sample(export *run, uint64_t tid, const char *functions, uint64_t weight) {
  feed(run, (tml_event){TML_EVENT_SAMPLE, .tid = tid, .stack = stack_of(run, functions),
                        .weight = weight});
}

TEST(folded_lines_are_counted_sorted_and_start_at_the_root) {
  export run;
  start_export(&run, tml_folded_exporter_open, TML_PROFILE_CPU);
  feed_sample(&run, 1, "write main", 500);
  feed_sample(&run, 1, "read main", 500);
  feed_sample(&run, 2, "write main", 500);
  feed_sample(&run, 2, "", 500);
  ASSERT_BYTES(finish_export(&run), TML_TEXT("[unknown] 1\nmain;read 1\nmain;write 2\n"));
}

TEST(a_sample_goes_under_the_name_that_its_thread_had_then) {
  export run;
  start_export(&run, tml_folded_exporter_open, TML_PROFILE_CPU);
  const char *const names[] = {"sh", "ls", ""};
  for (size_t i = 0; i < TML_COUNT(names); i++) {
    feed(&run, (tml_event){TML_EVENT_THREAD_NAME, .tid = 1, .name = tml_text(names[i])});
    feed_sample(&run, 1, "main", 1);
  }
  ASSERT_BYTES(finish_export(&run), TML_TEXT("ls;main 1\nmain 1\nsh;main 1\n"));
}

TEST(a_name_cannot_break_a_folded_line) {
  export run;
  start_export(&run, tml_folded_exporter_open, TML_PROFILE_CPU);
  feed_sample(&run, 1, "a;b\n\xff", 1);
  ASSERT_BYTES(finish_export(&run), TML_TEXT("a:b\\x0a\\xff 1\n"));
}

TEST(code_without_a_symbol_goes_under_its_binary) {
  export run;
  start_export(&run, tml_folded_exporter_open, TML_PROFILE_CPU);
  tml_symbols *symbols = run.exporter->symbols;
  tml_frame frame = {0};
  ck_assert(!tml_strings_intern(&symbols->strings, TML_TEXT("/lib/libc.so"), &frame.file));
  for (frame.pc = 1; frame.pc <= 2; frame.pc++) {
    tml_event sample = {.kind = TML_EVENT_SAMPLE};
    ck_assert(!tml_stacks_intern(&symbols->stacks, (tml_stack){&frame, 1}, &sample.stack));
    feed(&run, sample);
  }
  ASSERT_BYTES(finish_export(&run), TML_TEXT("[libc.so] 2\n"));
}

TEST(folded_delays_are_in_nanoseconds) {
  export run;
  start_export(&run, tml_folded_exporter_open, TML_PROFILE_SYNC);
  feed_sample(&run, 1, "lock", 300);
  feed_sample(&run, 2, "lock", 45);
  ASSERT_BYTES(finish_export(&run), TML_TEXT("lock 345\n"));
}
