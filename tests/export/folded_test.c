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

static const char *fold(const char *path, const char *flags) {
  return shell_ok("tracemill convert %s %s --to folded -o -", path, flags).text;
}

TEST(a_trace_with_no_samples_folds_its_spans_by_self_time) {
  ck_assert_str_eq(fold(write_spans(), ""), "disk;write 7000\nidle 1000\nmain;parse 50000\n"
                                            "main;parse;parse 20000\nmain;parse;parse;lex 30000\n");
}

TEST(spans_that_nest_too_deep_keep_their_time) {
  shell_ok("for i in $(seq 600); do echo "
           "\"{\\\"ph\\\":\\\"X\\\",\\\"name\\\":\\\"f\\\",\\\"ts\\\":$i,\\\"dur\\\":$((1202 - 2 * "
           "i))},\"; done | sed '1s/^/[/' >$T/deep.json");
  outcome done = shell_ok("tracemill convert $T/deep.json --to folded -o - | awk '{ sum += $2 } "
                          "END { print NR, sum }'");
  ck_assert_str_eq(done.text, "512 1200000\n");
  ASSERT_CONTAINS(done.errors, "88 spans nested too deep");
}

TEST(samples_are_counted_unless_they_are_to_be_weighed_and_they_hide_spans) {
  const char *path = write_scratch(
      "in.json", TML_TEXT("[{\"ph\":\"X\",\"name\":\"span\",\"ts\":0,\"dur\":9},"
                          "{\"ph\":\"P\",\"ts\":1,\"stack\":[\"hot\"],\"weight\":990},{\"ph\":"
                          "\"P\",\"ts\":2,\"stack\":[\"cold\"],\"weight\":10}]"));
  ck_assert_str_eq(fold(path, ""), "cold 1\nhot 1\n");
  ck_assert_str_eq(fold(path, "--weight period"), "cold 10\nhot 990\n");
  ASSERT_CONTAINS(shell_ok("tracemill convert %s --to svg -o -", path).text,
                  "hot (990 events, 99.00%)");
  ASSERT_CONTAINS(shell_ok("tracemill convert %s --weight samples --to svg -o -", path).text,
                  "hot (1 sample, 50.00%)");
  ck_assert_int_eq(shell("tracemill convert %s --weight period -o $T/out.pprof", path).code, 2);
}
