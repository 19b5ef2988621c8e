/* Call chains whose user part lies elsewhere than in the chain. */
#include "tests/perf_samples/recording.h"

#define KERNEL_PART TML_PERF_CONTEXT_KERNEL, 0x90

static void start_with_branches(uint64_t branch_sample_type) {
  tml_perf_event_attr attr =
      clock_event(TML_PERF_SAMPLE_TYPE_CALLCHAIN | TML_PERF_SAMPLE_TYPE_BRANCH_STACK);
  attr.branch_sample_type = branch_sample_type;
  start_empty(TML_PERF_FILE_FORM);
  add_event(attr, 1);
  put((tml_perf_record){
      TML_PERF_SAMPLE, KERNEL,
      .sample = {.ip = 0x90,
                 .time = 1,
                 .ips = LIST(uint64_t, KERNEL_PART, TML_PERF_CONTEXT_USER, 0x310),
                 .branches = LIST(tml_perf_branch, {0x220, 0x300, 0}, {0x120, 0x200, 0})}});
}

TEST(the_branch_stack_is_the_call_stack_only_if_it_was_recorded_as_one) {
  start_with_branches(TML_PERF_BRANCH_SAMPLE_TYPE_CALL_STACK);
  ck_assert_str_eq(events("-F ip").text, "\n90\n300\n220\n120\n\n");
  start_with_branches(0);
  ck_assert_str_eq(events("-F ip").text, "\n90\n310\n\n");
}

static void put_deferred_sample(uint64_t time, uint64_t cookie) {
  put((tml_perf_record){
      TML_PERF_SAMPLE, KERNEL,
      .sample = {.ip = 0x90,
                 .time = time,
                 .ips = LIST(uint64_t, KERNEL_PART, TML_PERF_CONTEXT_USER_DEFERRED, cookie)}});
}

TEST(a_deferred_chain_joins_its_samples_however_many_rounds_later_it_comes) {
  start(TML_PERF_SAMPLE_TYPE_CALLCHAIN);
  put_deferred_sample(1, 7);
  put_deferred_sample(2, 7);
  for (int i = 0; i < 4; i++)
    put_round();
  put((tml_perf_record){TML_PERF_CALLCHAIN_DEFERRED,
                        USER,
                        {.time = 3},
                        .callchain_deferred = {7, LIST(uint64_t, 0x10, 0x20)}});
  put_deferred_sample(4, 8);
  outcome result = events("-F ip");
  ck_assert_str_eq(result.text, "\n90\n10\n20\n\n\n90\n10\n20\n\n\n90\n\n");
  ASSERT_CONTAINS(result.errors, "deferred user call chain never came: 1");
}

TEST(an_off_cpu_sample_is_the_wait_that_its_raw_data_tells_of) {
  tml_perf_event_attr attr = clock_event(TML_PERF_SAMPLE_TYPE_RAW | TML_PERF_SAMPLE_TYPE_PERIOD);
  attr.config = TML_PERF_SOFTWARE_EVENT_BPF_OUTPUT;
  start_empty(TML_PERF_FILE_FORM);
  add_event(attr, 1);
  put((tml_perf_record){TML_PERF_EVENT_UPDATE, .event_update = {TML_PERF_UPDATE_NAME, 1,
                                                                TML_TEXT("offcpu-time\0\0\0\0")}});
  const uint64_t wait[] = {
      UINT64_C(13) << 32 | 12, 900000, 3, TML_PERF_CONTEXT_USER, 0x10, 0x20, 0, 0};
  put((tml_perf_record){
      TML_PERF_SAMPLE, KERNEL,
      .sample = {.ip = 0x90, .time = 1, .period = 1, .raw = tml_bytes_of(wait, sizeof wait - 4)}});
  ck_assert_str_eq(events("-F pid,tid,period,ip").text, "12/13 900000\n10\n20\n\n");
}
