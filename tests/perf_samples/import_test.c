/* What a recording becomes in the stream of events. */
#include "runtime/bits.h"
#include "tests/perf_samples/recording.h"
#include "toolkit/model/formats.h"

#include <inttypes.h>
#include <time.h>

typedef struct diary {
  tml_consumer consumer;
  tml_sink text;
} diary;

static tml_timeline timeline;
static tml_losses losses;

static const char *priority_text(int32_t priority) {
  return priority == TML_PRIORITY_IDLE      ? "idle"
         : priority == TML_PRIORITY_UNKNOWN ? "?"
                                            : text_of("%d", (int)priority);
}

static void describe_sample(tml_sink *out, const tml_symbols *symbols, const tml_event *event) {
  tml_put_format(out, "%" PRIu64 " %.*s of %.*s", event->weight, (int)event->category.size,
                 event->category.data, (int)event->name.size, event->name.data);
  tml_stack stack = tml_stacks_get(&symbols->stacks, event->stack);
  for (const tml_frame *frame = stack.frames; frame < stack.frames + stack.count; frame++)
    tml_put_format(out, " %" PRIx64 "=%s", frame->pc,
                   tml_strings_get(&symbols->strings, frame->function).data);
}

static tml_status describe(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  tml_sink *out = &((diary *)consumer)->text;
  const tml_scheduling *change = &event->scheduling;
  tml_put_format(out, "%" PRId64 " %" PRIu64 "/%" PRIu64 " ", event->start, event->pid, event->tid);
  if (event->kind == TML_EVENT_SAMPLE)
    describe_sample(out, consumer->symbols, event);
  else if (event->kind == TML_EVENT_SWITCH)
    tml_put_format(out, "(%s) takes cpu %u from %" PRIu64 " (%s, %s)",
                   priority_text(change->priority), (unsigned)event->cpu, change->outgoing_tid,
                   priority_text(change->outgoing_priority),
                   change->outgoing_state == TML_THREAD_RUNNING ? "ready" : "blocked");
  else if (event->kind == TML_EVENT_WAKING)
    tml_put_format(out, "(%s) wakes on cpu %u", priority_text(change->priority),
                   (unsigned)event->cpu);
  else
    tml_put(out, event->name);
  for (const tml_arg *arg = event->args; arg && arg < event->args + event->arg_count; arg++) {
    tml_put_format(out, " %.*s=", (int)arg->name.size, arg->name.data);
    if (arg->type == TML_ARG_STRING)
      tml_put(out, arg->as.text);
    else
      tml_put_unsigned(out, arg->as.number);
  }
  tml_put_char(out, '\n');
  return tml_sink_check(out, error);
}

static const char *import(unsigned wants) {
  tml_symbols symbols = {0};
  diary seen = {.consumer = {.wants = wants, .symbols = &symbols, .take = describe}};
  tml_error error;
  tml_input *input;
  tml_importer *importer;
  ASSERT_OK(tml_input_open(finish(), &input, &error), &error);
  ASSERT_OK(
      tml_perf_importer_open(input, &(tml_import_options){.losses = &losses}, &importer, &error),
      &error);
  ASSERT_OK(tml_stream_run(importer, &seen.consumer, TML_EARLIEST, TML_LATEST, &error), &error);
  timeline = importer->timeline;
  tml_importer_close(importer);
  tml_input_close(input);
  tml_symbols_free(&symbols);
  return (const char *)keep_sink(&seen.text).data;
}

TEST(samples_follow_the_names_of_their_threads) {
  start(0);
  put_comm(1, 5, 5, "server", 0);
  put_fork(2, 5, 5, 6);
  put_mmap(3, 5, 0x1000, 0x1000, 0, "/one");
  put_sample(10, 5, 6, USER, 0x1010);
  put_comm(11, 5, 6, "worker", 0);
  put_mmap(12, 5, 0x1000, 0x1000, 0, "/two");
  put_sample(20, 5, 6, USER, 0x1010);
  ck_assert_str_eq(import(TML_WANT_TIMELINE),
                   "0 5/0 server\n0 5/6 server\n"
                   "10 5/6 1000 nanoseconds of cpu-clock 1010=one+0x10\n"
                   "0 5/6 worker\n"
                   "20 5/6 1000 nanoseconds of cpu-clock 1010=two+0x10\n");
  ck_assert_int_eq(timeline.start, 10);
  ck_assert_int_eq(timeline.end, 20);
  ck_assert(!timeline.knows_monotonic && !timeline.knows_wall);
}

LOOP_TEST(only_simpleperf_counts_an_address_apart_from_its_chain, 2) {
  start(TML_PERF_SAMPLE_TYPE_CALLCHAIN);
  put((tml_perf_record){
      TML_PERF_SAMPLE, USER,
      .sample = {.ip = 1, .time = 1, .ips = LIST(uint64_t, TML_PERF_CONTEXT_USER, 2)}});
  if (_i)
    put_feature(TML_PERF_FEATURE_ID_META_INFO,
                (tml_perf_feature_section){.which = TML_PERF_FEATURE_META_INFO});
  ASSERT_CONTAINS(import(TML_WANT(TML_EVENT_SAMPLE)),
                  _i ? "clock 1=[unknown] 2=[unknown]\n" : "clock 2=[unknown]\n");
}

TEST(the_clock_is_known_when_the_recorder_chose_it) {
  tml_perf_event_attr attr = clock_event(0);
  attr.flags |= TML_PERF_ATTR_FLAG_USE_CLOCKID;
  attr.clockid = CLOCK_MONOTONIC;
  start_empty(TML_PERF_FILE_FORM);
  add_event(attr, 1);
  put_sample(10, 5, 5, USER, 1);
  put_feature(TML_PERF_FEATURE_ID_CLOCK_DATA,
              (tml_perf_feature_section){TML_PERF_FEATURE_CLOCK_DATA,
                                         .feature_clock_data = {1, CLOCK_MONOTONIC, 5000, 7}});
  import(0);
  ck_assert(timeline.knows_monotonic && timeline.knows_wall);
  ck_assert_int_eq(timeline.to_monotonic, 0);
  ck_assert_int_eq(timeline.to_wall, 4993);
}

/* perf record --off-cpu gives its totals such times. */
TEST(a_wild_time_goes_last_and_disturbs_no_other) {
  start(0);
  put_sample(UINT64_C(0xffffffff00000000), 1, 1, USER, 0xa);
  put_round();
  put_sample(30, 1, 1, USER, 0xb);
  put_round();
  put_sample(20, 1, 1, USER, 0xc);
  put_sample(UINT64_C(0xffffffff00000001), 1, 1, USER, 0xd);
  outcome result = events("-F ip");
  ck_assert_str_eq(result.text, "a\nc\nb\nd\n");
  ck_assert_str_eq(result.errors, "");
  result = shell_ok("tracemill convert $T/perf.data --to folded -o -");
  ck_assert_str_eq(result.text, "[unknown] 4\n");
  ASSERT_CONTAINS(result.errors, "2 samples or switches with no real time");
}

#define OUT TML_PERF_MISC_SWITCH_OUT

static void put_wide_switch(uint64_t time, uint32_t own, uint16_t misc, uint32_t other) {
  put((tml_perf_record){TML_PERF_SWITCH_CPU_WIDE,
                        misc,
                        {own, own, time, .cpu = 2},
                        .switch_cpu_wide = {other, other}});
}

TEST(the_two_records_of_a_switch_make_one_event) {
  start(TML_PERF_SAMPLE_TYPE_CPU);
  put_wide_switch(10, 5, OUT | TML_PERF_MISC_SWITCH_OUT_PREEMPT, 6);
  put_wide_switch(11, 6, 0, 5);
  put_wide_switch(20, 6, OUT, 0);
  put_wide_switch(31, 5, 0, 0);
  ck_assert_str_eq(import(TML_WANT(TML_EVENT_SWITCH)),
                   "10 6/6 (?) takes cpu 2 from 5 (?, ready)\n"
                   "20 0/0 (idle) takes cpu 2 from 6 (?, blocked)\n"
                   "31 5/5 (?) takes cpu 2 from 0 (idle, ready)\n");
}

TEST(threads_that_run_at_once_get_cpus_of_their_own) {
  static const struct {
    uint32_t tid;
    uint16_t misc;
  } steps[] = {{5, 0}, {6, 0}, {5, OUT}, {7, 0}};
  start(0);
  for (size_t i = 0; i < TML_COUNT(steps); i++)
    put((tml_perf_record){.which = TML_PERF_SWITCH,
                          .misc = steps[i].misc,
                          .sample_id = {.pid = 5, .tid = steps[i].tid, .time = i + 1}});
  ck_assert_str_eq(import(TML_WANT(TML_EVENT_SWITCH)), "1 5/5 (?) takes cpu 0 from 0 (?, ready)\n"
                                                       "2 5/6 (?) takes cpu 1 from 0 (?, ready)\n"
                                                       "3 0/0 (?) takes cpu 0 from 5 (?, blocked)\n"
                                                       "4 5/7 (?) takes cpu 0 from 0 (?, ready)\n");
  ASSERT_CONTAINS(losses.entries[0].reason, "made-up CPUs");
}

static void put_sized(tml_sink *out, uint64_t value, unsigned size) {
  uint8_t bytes[8];
  tml_store_le(bytes, value, size);
  tml_put(out, tml_bytes_of(bytes, size));
}

#define FIELD(declaration, offset, size)                                                           \
  "\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:1;\n"

static const char *const formats[] = {
    "name: sched_switch\nID: 0\nformat:\n" FIELD("int common_pid", 0, 4)
        FIELD("pid_t prev_pid", 0, 4) FIELD("int prev_prio", 4, 4) FIELD("long prev_state", 8, 4)
            FIELD("pid_t next_pid", 12, 4)
                FIELD("int next_prio", 16, 4) "\nprint fmt: \"%s\", __print_flags(REC->prev_state, "
                                              "\"|\", { 1, \"D\"} , { 0x2, \"S\" })\n",
    "name: sched_waking\nID: 1\nformat:\n" FIELD("pid_t pid", 0, 4) FIELD("int prio", 4, 4)
        FIELD("int target_cpu", 8, 4) FIELD("__data_loc char[] comm", 12, 4)
            FIELD("u8 mask[2]", 4, 2) FIELD("void * key", 0, 4) FIELD("int beyond", 99, 4),
};

static void record_tracepoints(void) {
  tml_sink data = {0};
  tml_put(&data, TML_TEXT("\x17\x08\x44tracing0.6\0\0\x08\0\x10\0\0header_page\0\0\0\0\0\0\0\0\0"
                          "header_event\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0sched\0\2\0\0\0"));
  start_empty(TML_PERF_FILE_FORM);
  for (size_t i = 0; i < TML_COUNT(formats); i++) {
    tml_perf_event_attr attr = clock_event(TML_PERF_SAMPLE_TYPE_IDENTIFIER |
                                           TML_PERF_SAMPLE_TYPE_CPU | TML_PERF_SAMPLE_TYPE_RAW);
    attr.type = TML_PERF_EVENT_SOURCE_TRACEPOINT;
    attr.config = i;
    add_event(attr, i + 1);
    put_sized(&data, strlen(formats[i]), 8);
    tml_put_text(&data, formats[i]);
  }
  put_feature(TML_PERF_FEATURE_ID_TRACING_DATA,
              (tml_perf_feature_section){TML_PERF_FEATURE_TRACING_DATA,
                                         .feature_tracing_data = {keep_sink(&data)}});
  put((tml_perf_record){
      TML_PERF_SAMPLE,
      .sample = {2, .pid = 5, .tid = 5, .time = 10,
                 .raw = TML_TEXT("\6\0\0\0\xff\xff\xff\xff\1\0\0\0\x10\0\4\0cat\0")}});
  put((tml_perf_record){
      TML_PERF_SAMPLE,
      .sample = {1, .pid = 5, .tid = 5, .time = 20,
                 .raw = TML_TEXT("\5\0\0\0\x78\0\0\0\1\0\0\0\6\0\0\0\x64\0\0\0")}});
}

TEST(scheduler_tracepoints_are_switches_and_wakings) {
  record_tracepoints();
  ck_assert_str_eq(import(TML_WANT(TML_EVENT_SWITCH) | TML_WANT(TML_EVENT_WAKING)),
                   "10 6/6 (-1) wakes on cpu 1 comm=cat waker=5\n"
                   "20 6/6 (100) takes cpu 0 from 5 (120, blocked) prev_state=D\n");
}

TEST(a_tracepoint_prints_its_fields) {
  record_tracepoints();
  ck_assert_str_eq(
      events("-F -comm,-tid,-cpu,-time").text,
      "sched:sched_waking: pid=6 prio=-1 target_cpu=1 comm=cat mask=ffff key=0x6 beyond=\n"
      "sched:sched_switch: prev_pid=5 prev_prio=120 prev_state=1 next_pid=6 next_prio=100\n");
}
