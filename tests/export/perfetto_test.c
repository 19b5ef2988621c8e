#include "tests/export/perfetto_reader.h"

static export run;

static void start(void) {
  start_export(&run, tml_perfetto_exporter_open, TML_PROFILE_CPU);
}

static perfetto_text finish(void) {
  return read_perfetto(finish_export(&run));
}

/* An event on thread 2 of process 1. */
#define FEED(kind, title, ...)                                                                     \
  feed(&run,                                                                                       \
       (tml_event){TML_EVENT_##kind, .pid = 1, .tid = 2, .name = tml_text(title), __VA_ARGS__})

TEST(a_duration_is_a_begin_and_an_end_with_their_stacks) {
  start();
  FEED(DURATION, "work", .start = 10, .duration = 5, .category = TML_TEXT("io"),
       .flags = TML_OPEN_END, .stack = stack_of(&run, "read main"),
       .end_stack = stack_of(&run, "main"));
  FEED(THREAD_NAME, "worker", .flags = TML_HAS_ID);
  FEED(PROCESS_NAME, "server", .start = 0);
  perfetto_text text = finish();
  ck_assert_str_eq(text.events, "10 B 1/2 io:work [main read] incomplete=s:end\n15 E 1/2 [main]\n");
  ck_assert_str_eq(text.titles, "1/2=worker rank 0\nby rank\n1=server\n");
}

TEST(arguments_keep_their_types) {
  start();
  tml_arg args[] = {ARG("b", BOOL, number, 1),
                    ARG("i", INT, integer, -3),
                    ARG("u", UINT, number, 4),
                    ARG("p", POINTER, number, 5),
                    ARG("d", DOUBLE, real, 0.5),
                    TEXT_ARG("s", "\xff"),
                    TEXT_ARG("", ""),
                    ARG("j", JSON, text, TML_TEXT("[1]")),
                    ARG("x", BLOB, text, TML_TEXT("\x01\xab")),
                    ARG("n", NULL, number, 0)};
  FEED(INSTANT, "all", ARGS(args));
  ck_assert_str_eq(finish().events, "0 I 1/2 all b=b:1 i=i:-3 u=u:4 p=p:5 d=d:0.5 s=s:\ufffd "
                                    "(unnamed)=s: j=j:[1] x=s:01ab n=s:null\n");
}

TEST(an_instant_goes_on_the_track_of_its_scope) {
  start();
  for (tml_scope scope = TML_SCOPE_THREAD; scope <= TML_SCOPE_ASYNC; scope++)
    FEED(INSTANT, "i", .scope = scope);
  ck_assert_str_eq(finish().events, "0 I 1/2 i\n0 I 1 i\n0 I .Global#3 i\n0 I 1.i#4 i\n");
}

TEST(a_duration_that_does_not_nest_keeps_its_times_on_another_track) {
  start();
  FEED(DURATION, "a", .start = 0, .duration = 10);
  FEED(DURATION, "b", .start = 5, .duration = 10, .lane = 1);
  ck_assert_str_eq(finish().events, "0 B 1/2 a\n10 E 1/2\n5 B 1/2.Overlapping#3 b\n"
                                    "15 E 1/2.Overlapping#3\n");
}

TEST(async_spans_share_a_track_only_if_they_do_not_overlap) {
  start();
  FEED(ASYNC, "a", .start = 2, .duration = 8);
  FEED(ASYNC, "a", .start = 0, .duration = 12);
  FEED(ASYNC, "a", .start = 10, .duration = 5);
  ck_assert_str_eq(finish().events, "2 B 1.a#2 a\n10 E 1.a#2\n0 B 1.a#3 a\n12 E 1.a#3\n"
                                    "10 B 1.a#2 a\n15 E 1.a#2\n");
}

TEST(one_long_span_among_short_ones_adds_one_track) {
  start();
  for (int64_t end = 10; end <= 5000; end += 10) {
    FEED(ASYNC, "a", .start = end - 10, .duration = 10);
    if (end % 500 == 0)
      FEED(ASYNC, "a", .start = end - 400, .duration = 400);
  }
  ck_assert_uint_eq(finish().track_count, 1 + 2);
}

TEST(any_number_of_async_spans_may_overlap) {
  start();
  for (int64_t i = 0; i < 1500; i++)
    FEED(ASYNC, "a", .start = i, .duration = 2000);
  ck_assert_uint_eq(finish().track_count, 1 + 1500);
}

TEST(each_series_of_a_counter_has_a_track) {
  start();
  tml_arg series[] = {ARG("a", INT, integer, -1), ARG("b", DOUBLE, real, 0.25), TEXT_ARG("c", "x")};
  FEED(COUNTER, "n", ARGS(series));
  series[0] = (tml_arg)ARG("a", UINT, number, UINT64_MAX);
  FEED(COUNTER, "n", .start = 1, ARGS(series));
  FEED(COUNTER, "n", .start = 2, .flags = TML_HAS_ID, .id = 7, .args = series + 1, .arg_count = 1);
  ck_assert_str_eq(finish().events, "0 C 1$n b#3 0.250\n0 C 1$n a#2 -1\n1 C 1$n a#2 1.84e+19\n"
                                    "2 C 1$n id: 7 b#4 0.250\n");
  ck_assert_uint_eq(tml_losses_count(&run.losses, "values of counters that are not numbers"), 2);
}

TEST(a_flow_goes_on_the_slices_that_it_is_bound_to) {
  start();
  FEED(FLOW, "f", .start = 8, .id = 9, .phase = TML_FLOW_START);
  FEED(DURATION, "earlier", .start = 1, .duration = 2);
  FEED(DURATION, "from", .start = 0, .duration = 10);
  FEED(FLOW, "f", .start = 15, .id = 9, .phase = TML_FLOW_END, .flags = TML_BINDS_NEXT);
  FEED(DURATION, "to", .start = 20, .duration = 1);
  ck_assert_str_eq(finish().events, "1 B 1/2 earlier\n3 E 1/2\n0 B 1/2 from >9\n10 E 1/2\n"
                                    "20 B 1/2 to <9\n21 E 1/2\n");
}

TEST(a_flow_is_not_ended_by_a_slice_that_may_start_before_its_source) {
  start();
  FEED(FLOW, "f", .start = 8, .id = 9, .phase = TML_FLOW_END);
  FEED(DURATION, "to", .duration = 10);
  ASSERT_CONTAINS(finish().events, "to >9\n");
}

TEST(a_slice_never_both_starts_and_ends_a_flow) {
  start();
  FEED(FLOW, "f", .id = 9, .phase = TML_FLOW_START);
  FEED(FLOW, "f", .id = 9, .phase = TML_FLOW_END);
  FEED(DURATION, "both", .duration = 10);
  ASSERT_CONTAINS(finish().events, "both >9\n");
}

TEST(a_flow_step_with_a_stack_or_without_a_slice_is_an_instant) {
  start();
  FEED(FLOW, "go", .start = 1, .id = 9, .stack = stack_of(&run, "main"));
  FEED(FLOW, "go", .start = 2, .id = 9, .phase = TML_FLOW_END);
  ck_assert_str_eq(finish().events, "1 I 1/2 go [main] >9\n2 I 1/2 go <9\n");
}

TEST(no_flow_step_is_lost_in_a_slice_that_has_very_many) {
  start();
  for (int i = 1; i <= 600; i++)
    FEED(FLOW, "f", .start = i, .id = (uint64_t)i);
  FEED(DURATION, "busy", .duration = 1000);
  size_t count = 0;
  for (const char *at = finish().events; *at; at++)
    count += *at == '>';
  ck_assert_uint_eq(count, 600);
}

TEST(a_sample_with_labels_is_also_an_instant) {
  start();
  tml_arg labels[] = {ARG("goroutine", UINT, number, 7)};
  FEED(SAMPLE, "cpu", .start = 1, .cpu = 3, .stack = stack_of(&run, "fib main"));
  FEED(SAMPLE, "cpu", .start = 2, .cpu = TML_NO_CPU, .stack = stack_of(&run, "fib main"),
       ARGS(labels));
  ck_assert_str_eq(finish().events, "1 cpu sample 1:3 2:1 3:2 4:1 6:0 [main fib]\n"
                                    "2 I 1/2 sample:cpu [main fib] goroutine=u:7\n"
                                    "2 cpu sample 2:1 3:2 4:1 6:0 [main fib]\n");
}

TEST(each_sampled_event_is_a_profile_whose_weights_add_up_on_each_cpu) {
  start();
  uint32_t stack = stack_of(&run, "main");
  FEED(SAMPLE, "cycles", .start = 1, .stack = stack, .weight = 100);
  FEED(SAMPLE, "faults", .start = 2, .stack = stack, .weight = 1);
  FEED(SAMPLE, "cycles", .start = 3, .stack = stack, .weight = 30, .cpu = 1);
  FEED(SAMPLE, "cycles", .start = 4, .stack = stack, .weight = 5);
  ck_assert_str_eq(finish().events, "1 cycles sample 1:0 2:1 3:2 4:1 6:100 [main]\n"
                                    "2 faults sample 1:0 2:1 3:2 4:1 6:1 [main]\n"
                                    "3 cycles sample 1:1 2:1 3:2 4:1 6:30 [main]\n"
                                    "4 cycles sample 1:0 2:1 3:2 4:1 6:105 [main]\n");
}

TEST(a_native_frame_has_its_binary_and_its_offset_there) {
  start();
  FEED(SAMPLE, "cycles", .stack = mapped_stack(&run));
  ASSERT_CONTAINS(finish().events, "[outer@/bin/app+2040 inlined@/bin/app+2040]");
}

TEST(a_switch_keeps_its_state_and_names_and_a_waking_its_waker) {
  start();
  tml_arg waking[] = {ARG("waker", INT, integer, 9), TEXT_ARG("comm", "new")};
  tml_arg change[] = {TEXT_ARG("prev_state", "D"), TEXT_ARG("prev_comm", "old"),
                      TEXT_ARG("next_comm", "new")};
  FEED(WAKING, "", .start = 1, .scheduling.priority = 120, ARGS(waking));
  FEED(SWITCH, "", .start = 2, .scheduling = {9, 120, 100, TML_THREAD_BLOCKED}, ARGS(change));
  ck_assert_str_eq(finish().events, "1 cpu0 in 9 waking 1:new 2:2 3:120 4:1 5:0\n"
                                    "2 cpu0 in 9 switch 1:old 2:9 3:100 4:2 5:new 6:2 7:120\n");
  ck_assert_uint_eq(run.losses.count, 0);
}

TEST(a_thread_that_leaves_a_cpu_is_first_put_on_it) {
  start();
  FEED(SWITCH, "", .start = 1, .scheduling = {9, 1, 1, TML_THREAD_RUNNING});
  FEED(SWITCH, "", .start = 5, .scheduling = {9, 1, 1, TML_THREAD_SUSPENDED});
  ASSERT_CONTAINS(finish().events,
                  "5 cpu0 in 2 switch 2:2 4:1 6:9 7:1\n5 cpu0 in 9 switch 2:9 3:1 4:4 6:2 7:1\n");
  ASSERT_CONTAINS(run.losses.entries[0].reason, "missing context switches");
}

TEST(a_trace_with_no_event_is_not_an_empty_file) {
  start();
  ck_assert_uint_eq(finish().clearings, 1);
}

TEST(integers_that_change_together_share_a_packet_and_time_may_go_back) {
  start();
  tml_arg series[] = {ARG("a", INT, integer, 1), ARG("b", INT, integer, 2)};
  FEED(COUNTER, "n", .start = 1000, ARGS(series));
  series[1].as.integer = 3;
  FEED(COUNTER, "n", .start = 1300, ARGS(series));
  tml_arg swapped[] = {series[1], ARG("a", INT, integer, 4)};
  FEED(COUNTER, "n", .start = 20, ARGS(swapped));
  FEED(COUNTER, "n", .start = 1301, ARGS(series));
  ck_assert_str_eq(finish().events, "1000 C 1$n a#2 1, 1$n b#3 2\n1300 C 1$n b#3 3\n"
                                    "20 C 1$n a#2 4\n1301 C 1$n a#2 1\n");
}

TEST(no_packet_has_more_series_than_perfetto_takes) {
  start();
  tml_arg series[10];
  for (int i = 0; i < 10; i++)
    series[i] = (tml_arg){tml_text(text_of("%d", i)), TML_ARG_INT, {.integer = -1 - i}};
  FEED(COUNTER, "n", ARGS(series));
  ASSERT_CONTAINS(finish().events, ", 1$n 8#10 -9\n0 C 1$n 9#11 -10\n");
}

TEST(times_before_0_are_shifted_and_the_shift_is_reported) {
  const char *path = write_scratch(
      "in.json", TML_TEXT("[{\"ph\":\"X\",\"pid\":1,\"name\":\"a\",\"ts\":-5,\"dur\":2}]"));
  outcome done = shell_ok("tracemill convert %s --to perfetto -o -", path);
  ck_assert_str_eq(read_perfetto(done.out).events, "0 B 1/1 a\n2000 E 1/1\n");
  ASSERT_CONTAINS(done.errors, "5000 nanoseconds added to every time");
  done = shell_ok("tracemill convert %s --to fxt -o - | tracemill convert - --to json -o -", path);
  ASSERT_CONTAINS(done.text, "\"ts\":0,\"dur\":2}");
}

TEST(scheduling_is_written_as_linux_reports_it) {
  start();
  FEED(WAKING, "", .start = 1, .cpu = 4, .scheduling.priority = TML_PRIORITY_UNKNOWN);
  FEED(SWITCH, "", .start = 2, .cpu = 4,
       .scheduling = {9, 20, TML_PRIORITY_IDLE, TML_THREAD_RUNNING});
  FEED(SWITCH, "", .start = 3, .cpu = 4,
       .scheduling = {2, TML_PRIORITY_IDLE, 20, TML_THREAD_BLOCKED_FUTEX});
  FEED(SWITCH, "", .cpu = TML_NO_CPU);
  ck_assert_str_eq(finish().events,
                   "1 cpu4 in 0 waking 2:2 4:1 5:4\n2 cpu4 in 0 switch 2:0 4:0 6:2 7:20\n"
                   "3 cpu4 in 2 switch 2:2 3:20 4:1 6:0\n");
  ck_assert_uint_eq(run.losses.count, 1);
}

TEST(numbers_that_perfetto_cannot_take_get_others) {
  start();
  feed(&run, (tml_event){TML_EVENT_INSTANT, .start = -5, .pid = UINT64_C(1) << 40, .tid = 0});
  feed(&run, (tml_event){TML_EVENT_INSTANT, .pid = UINT64_C(1) << 40, .tid = UINT64_MAX});
  ck_assert_str_eq(finish().events, "0 I 1073741824/1073741825\n0 I 1073741824/1073741826\n");
  ck_assert_uint_eq(tml_losses_count(&run.losses, "negative times, which Perfetto shows as 0"), 1);
}

TEST(a_finished_thread_is_named_only_if_it_had_events) {
  start();
  FEED(THREAD_NAME, "idle", .flags = TML_LAST_WORD);
  FEED(FLOW, "f", .id = 1);
  FEED(THREAD_NAME, "busy", .flags = TML_LAST_WORD);
  perfetto_text text = finish();
  ck_assert_str_eq(text.titles, "1/2=busy\n");
  ck_assert_str_eq(text.events, "0 I 1/2 f >1\n");
}

TEST(all_that_is_interned_is_defined_again_after_the_tables_start_afresh) {
  start();
  uint32_t stack = stack_of(&run, "log main");
  char name[1024];
  for (int i = 0; i < 5000; i++) {
    snprintf(name, sizeof name, "%1000d", i);
    FEED(INSTANT, name, .category = TML_TEXT("log"), .stack = stack);
  }
  perfetto_text text = finish();
  ck_assert_uint_eq(text.clearings, 2);
  ck_assert(strstr(text.events, " 4999 [main log]\n"));
}

TEST(a_go_trace_converts_by_the_outputs_extension) {
  shell_ok("tracemill convert tests/fixtures/go/go1.26.trace -o $T/out.pftrace");
  perfetto_text text = read_perfetto(read_file(scratch("out.pftrace")));
  ASSERT_CONTAINS(text.titles, "=Proc 0 rank 1\n");
  ASSERT_CONTAINS(text.events, "region:secret outer region [");
  ASSERT_CONTAINS(text.events, "$Heap Allocated#");
}
