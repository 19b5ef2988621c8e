/* The layout of `events`, and the names of events. Expected text is as perf 6.1 lays it out. */
#include "tests/perf_samples/recording.h"

static void record_chain(void) {
  start(TML_PERF_SAMPLE_TYPE_CALLCHAIN | TML_PERF_SAMPLE_TYPE_CPU | TML_PERF_SAMPLE_TYPE_ADDR);
  write_scratch("kallsyms", TML_TEXT("ffffffff81000000 T schedule\n"));
  put_comm(0, 12, 34, "server", 0);
  put_mmap(0, 12, 0x400000, 0x1000, 0x2000, "/absent/server");
  put((tml_perf_record){TML_PERF_SAMPLE, KERNEL,
                        .sample = {.ip = UINT64_C(0xffffffff81000010),
                                   .pid = 12,
                                   .tid = 34,
                                   .time = 5000000007,
                                   .cpu = 3,
                                   .addr = 0xbeef,
                                   .ips = LIST(uint64_t, TML_PERF_CONTEXT_KERNEL,
                                               UINT64_C(0xffffffff81000010), TML_PERF_CONTEXT_USER,
                                               0x400020, TML_PERF_CONTEXT_USER_DEFERRED, 77)}});
  finish();
}

static const struct {
  const char *options, *text;
} layouts[] = {
    {"", "server    34 [003]     5.000000007:       1000 cpu-clock: \n"
         "\tffffffff81000010 schedule+0x10 ([kernel.kallsyms])\n"
         "\t            2020 server+0x2020 (/absent/server)\n\n"},
    {"-G", "          server    34 [003]     5.000000007:       1000 cpu-clock:  ffffffff81000010 "
           "schedule+0x10 ([kernel.kallsyms])\n"},
    {"-F pid,tid", "   12/34    \n"},
    {"-F tid -F pid", "   12 \n"},
    {"-F ip", "\n\tffffffff81000010\n\t            2020\n\n"},
    {"-G -F addr,ip,sym", "            beef ffffffff81000010 schedule\n"},
    {"-F -ip,-period,+pid -F -cpu", "          server    12/34        5.000000007: cpu-clock: \n"},
};

LOOP_TEST(fields_lie_in_perfs_columns, TML_COUNT(layouts)) {
  record_chain();
  ck_assert_str_eq(
      shell_ok("tracemill events $T/perf.data --kallsyms $T/kallsyms %s", layouts[_i].options).text,
      layouts[_i].text);
}

TEST(a_field_that_cannot_be_shown_is_named) {
  start(0);
  put_sample(1, 5, 5, USER, 1);
  outcome result = events("-F tid,colour");
  ck_assert_int_eq(result.code, 2);
  ASSERT_CONTAINS(result.errors, "no field \"colour\"");
  ck_assert_int_eq(events("-F tid,+pid").code, 2);
  result = events("-F cpu");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "recorded with no cpu");
}

TEST(names_from_the_recording_stay_text) {
  start(0);
  put_comm(0, 5, 5, "a\033[2J\nb", 0);
  put_mmap(0, 5, 0, 0x1000, 0, "/c\nd");
  put_sample(1, 5, 5, USER, 1);
  ck_assert_str_eq(events("-F comm,ip,sym,dso").text, "a\\x1b[2J\\x0ab 1 c\\x0ad+0x1 (/c\\x0ad)\n");
}

static void add_sampled_event(uint32_t type, uint64_t config, uint64_t flags, uint64_t id) {
  tml_perf_event_attr attr = clock_event(TML_PERF_SAMPLE_TYPE_IDENTIFIER);
  attr.type = type;
  attr.config = config;
  attr.flags |= flags;
  add_event(attr, id);
  put((tml_perf_record){TML_PERF_SAMPLE, .sample = {.identifier = id, .time = id}});
}

TEST(events_are_named_by_the_recording_or_else_by_their_attr) {
  start_empty(TML_PERF_PIPE_FORM);
  put((tml_perf_record){TML_PERF_EVENT_TYPE, .event_type = {47, TML_TEXT("old:name")}});
  add_sampled_event(TML_PERF_EVENT_SOURCE_HARDWARE, 1, TML_PERF_ATTR_FLAG_EXCLUDE_KERNEL, 1);
  add_sampled_event(TML_PERF_EVENT_SOURCE_RAW, 0x1c2, TML_PERF_ATTR_FLAG_EXCLUDE_USER, 2);
  add_sampled_event(9, 0x11, 0, 3);
  add_sampled_event(9, 0x12, 0, 4);
  add_sampled_event(TML_PERF_EVENT_SOURCE_TRACEPOINT, 47, 0, 5);
  put((tml_perf_record){TML_PERF_EVENT_UPDATE,
                        .event_update = {TML_PERF_UPDATE_NAME, 4, TML_TEXT("updated\0")}});
  ck_assert_str_eq(events("-F event").text,
                   "instructions:u:\nr1c2:k:\ntype9/config=0x11/:\nupdated:\nold:name:\n");
}

TEST(simpleperf_names_events_in_its_meta_info) {
  start_empty(TML_PERF_FILE_FORM);
  add_sampled_event(TML_PERF_EVENT_SOURCE_HARDWARE, 0, 0, 1);
  add_sampled_event(TML_PERF_EVENT_SOURCE_TRACEPOINT, 47, 0, 2);
  put_feature(
      TML_PERF_FEATURE_ID_META_INFO,
      (tml_perf_feature_section){
          TML_PERF_FEATURE_META_INFO,
          .feature_meta_info = {LIST(tml_perf_meta_entry, {TML_TEXT("clockid"), TML_TEXT("perf")},
                                     {TML_TEXT("event_type_info"),
                                      TML_TEXT("sched:sched_switch,2,47\ncpu-cycles,0,0")})}});
  ck_assert_str_eq(events("-F event").text, "cpu-cycles:\nsched:sched_switch:\n");
}

TEST(a_group_sample_is_shown_for_each_counter_that_rose) {
  tml_perf_event_attr attr = clock_event(TML_PERF_SAMPLE_TYPE_READ | TML_PERF_SAMPLE_TYPE_ID);
  attr.read_format = TML_PERF_READ_FORMAT_GROUP | TML_PERF_READ_FORMAT_ID;
  start_empty(TML_PERF_FILE_FORM);
  add_event(attr, 1);
  attr.config = TML_PERF_SOFTWARE_EVENT_PAGE_FAULTS;
  add_event(attr, 2);
  for (uint64_t time = 1; time <= 2; time++)
    put((tml_perf_record){
        TML_PERF_SAMPLE,
        .sample = {.id = 1,
                   .time = time,
                   .read.counters = LIST(tml_perf_counter, {100 * time * time, 1, 0}, {7, 2, 0})}});
  ck_assert_str_eq(events("-F period,event").text,
                   "100 cpu-clock:\n7 page-faults:\n300 cpu-clock:\n");
}

TEST(folded_stacks_keep_different_events_apart) {
  start_empty(TML_PERF_FILE_FORM);
  add_sampled_event(TML_PERF_EVENT_SOURCE_HARDWARE, 1, 0, 1);
  add_sampled_event(TML_PERF_EVENT_SOURCE_HARDWARE, 0, 0, 2);
  ck_assert_str_eq(shell_ok("tracemill convert %s --to folded -o -", finish()).text,
                   "cycles;swapper;[unknown] 1\ninstructions;swapper;[unknown] 1\n");
}

TEST(json_has_the_same_fields_as_the_text) {
  record_chain();
  ck_assert_str_eq(
      events("--json --kallsyms $T/kallsyms").text,
      "{\"time_ns\":5000000007,\"record\":\"SAMPLE\",\"fields\":{\"comm\":\"server\",\"pid\":12,"
      "\"tid\":34,\"cpu\":3,\"period\":1000,\"event\":\"cpu-clock\",\"addr\":\"0xbeef\",\"stack\":["
      "{\"ip\":\"0xffffffff81000010\",\"sym\":\"schedule\",\"symoff\":16,\"dso\":\"[kernel."
      "kallsyms]\","
      "\"dsoff\":\"0xffffffff81000010\"},"
      "{\"ip\":\"0x400020\",\"sym\":null,\"dso\":\"/absent/server\",\"dsoff\":\"0x2020\"}]}}\n");
  ck_assert_str_eq(events("--json -F tid,ip -G").text,
                   "{\"time_ns\":5000000007,\"record\":\"SAMPLE\",\"fields\":{\"tid\":34,"
                   "\"stack\":[{\"ip\":\"0xffffffff81000010\"}]}}\n");
}

TEST(json_keeps_names_as_text_and_has_null_for_what_is_not_known) {
  start(0);
  put_comm(0, 5, 5, "a\"\n\xff", 0);
  put_sample(1, 5, 5, USER, 1);
  put_sample(UINT64_C(0xffffffff00000000), 6, 6, USER, 1);
  ck_assert_str_eq(
      events("--json -F comm").text,
      "{\"time_ns\":1,\"record\":\"SAMPLE\",\"fields\":{\"comm\":\"a\\\"\\u000a\\ufffd\"}}\n"
      "{\"time_ns\":null,\"record\":\"SAMPLE\",\"fields\":{\"comm\":null}}\n");
}

TEST(a_window_counts_from_the_first_sample_and_keeps_earlier_names) {
  start(0);
  put_comm(50, 5, 5, "early", 0);
  for (uint64_t time = 100; time <= 400; time += 100)
    put_sample(time, 5, 5, USER, 1);
  ck_assert_str_eq(events("-F comm,time --from 100ns --until 200ns").text,
                   "early 0.000000200:\nearly 0.000000300:\n");
  outcome result = events("--from 301ns");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "the trace is 0.000000300s long");
}
