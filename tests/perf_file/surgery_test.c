/* Editing and cutting whole recordings. */
#include "tests/perf_file/recordings.h"
#include "toolkit/perf/surgery.h"

static tml_error error;

static const char *after(const char *command, const char *text) {
  return dumped(
      shell_ok("tracemill %s -o - %s", command, write_scratch("in", assembled(text))).out);
}

static void assert_refused(const char *command, const char *text, int code, const char *words) {
  outcome result =
      shell("tracemill %s -o $T/out %s", command, write_scratch("in", assembled(text)));
  ck_assert_int_eq(result.code, code);
  ASSERT_CONTAINS(result.errors, words);
  ck_assert_int_ne(shell("test -e $T/out").code, 0);
}

static const char *const with_chains[] = {"chains", "pipe", "compressed"};

LOOP_TEST(excluding_the_kernel_leaves_no_kernel_address, TML_COUNT(with_chains)) {
  const char *path = fixture_path(with_chains[_i], "data");
  tml_bytes edited =
      shell_ok("tracemill edit %s --exclude-kernel --rename-comm child=a-longer-name -o -", path)
          .out;
  ASSERT_OK(checked(edited, &error), &error);
  ck_assert_uint_ge(samples_of(edited).count + 2, samples_of(read_file(path)).count);
  ck_assert(strstr(dumped(read_file(path)), " ip=0xffffffff") &&
            !strstr(dumped(edited), " ip=0xf"));
  ck_assert(strstr(dumped(edited), "\"a-longer-name\"") && !strstr(dumped(edited), "\"child\""));
  ck_assert(!strstr(dumped(edited), "COMPRESSED"));
}

#define CHAINS FILE_START ATTR_WITH("0x21", "[]") "DATA\n"
#define K "0xffffffffffffff80"
#define U "0xfffffffffffffe00"

TEST(a_sample_with_no_user_part_is_dropped_and_counted) {
  const char *text = CHAINS "SAMPLE misc=1 ip=0x90 ips=[" K ",0x90]\n"
                            "SAMPLE misc=2 ip=0x10 ips=[" K ",0x90," U ",0x12]\n";
  ASSERT_CONTAINS(after("edit --exclude-kernel", text),
                  "DATA\nSAMPLE misc=0x2 ip=0x10 ips=[" U "," U "," U ",0x12]\nEND");
  ASSERT_CONTAINS(shell_ok("tracemill edit --exclude-kernel $T/in -o $T/out").errors,
                  "have no user part, and were dropped: 1");
}

TEST(chains_are_adjusted_by_the_recordings_architecture) {
#define ONE_CHAIN CHAINS "SAMPLE misc=2 ip=0x10 ips=[0x10,0x24]\nEND\n"
  const char *command = "edit --adjust-callchains";
  ASSERT_CONTAINS(after(command, ONE_CHAIN "FEATURE_ARCH text=\"aarch64\"\n"), "[0x10,0x22]");
  ASSERT_CONTAINS(after(command, ONE_CHAIN "FEATURE_ARCH text=\"x86_64\"\n"), "[0x10,0x23]");
  assert_refused(command, ONE_CHAIN, 1, "architecture");
  assert_refused(command, ONE_CHAIN "FEATURE_META_INFO\n", 1, "already adjusted");
  assert_refused(command, CHAINS "EVENT_ID\n", 1, "already adjusted");
}

#define COMM(pid, name, time)                                                                      \
  "COMM misc=0 pid=" #pid " tid=" #pid " name=\"" name "\"" TRAILER(pid, time)

TEST(renames_apply_once_and_one_that_matches_nothing_is_told) {
  const char *text = FILE_START ATTR "DATA\n" COMM(1, "a", 1) COMM(2, "b", 2);
  const char *swapped = after("edit --rename-comm a=b --rename-comm b=a", text);
  ck_assert(strstr(swapped, "tid=1 name=\"b\"") && strstr(swapped, "tid=2 name=\"a\""));
  ASSERT_CONTAINS(shell_ok("tracemill edit --rename-comm c=d $T/in -o -").errors, "called \"c\"");
  assert_refused("edit --rename-comm a", text, 2, "OLD=NEW");
  assert_refused(text_of("edit --rename-comm a=%070000d", 0), text, 1, "record COMM");
}

LOOP_TEST(a_file_that_is_cut_short_still_gives_a_valid_one, 2) {
  tml_bytes file = fixture("chains");
  file.size /= 3;
  outcome result =
      shell("tracemill %s %s -o $T/out", _i ? "cut" : "edit", write_scratch("in", file));
  ck_assert_int_eq(result.code, 3);
  ASSERT_OK(checked(read_file(scratch("out")), &error), &error);
  ck_assert_uint_eq(samples_of(read_file(scratch("out"))).count, samples_of(file).count);
}

static bool same_sample(const sample_view *a, const sample_view *b) {
  return a->time == b->time && a->ip == b->ip && a->tid == b->tid;
}

static tml_status cut(const char *path, int64_t from, int64_t until, tml_bytes *result) {
  tml_input *input;
  tml_sink out = {0};
  ASSERT_OK(tml_input_open(path, &input, &error), &error);
  tml_status status = tml_perf_cut(input, from, until, &out, NULL, &error);
  tml_input_close(input);
  *result = keep_sink(&out);
  return status;
}

LOOP_TEST(any_window_cuts_to_a_valid_file_with_its_samples, FIXTURE_COUNT) {
  sample_views all = samples_of(fixture(fixtures[_i]));
  ck_assert(all.count > 0);
  uint64_t first = UINT64_MAX, seed = 1 + (uint64_t)_i;
  for (size_t i = 0; i < all.count; i++)
    first = all.at[i].time < first ? all.at[i].time : first;

  for (int round = 0; round < 40; round++) {
    uint64_t start = all.at[next_random(&seed) % all.count].time + next_random(&seed) % 2;
    uint64_t end = all.at[next_random(&seed) % all.count].time;
    tml_bytes window;
    tml_status status = cut(fixture_path(fixtures[_i], "data"), (int64_t)(start - first),
                            (int64_t)(end - first), &window);
    ck_assert_int_eq(status, start <= end ? TML_OK : TML_INVALID);
    if (status != TML_OK)
      continue;
    ASSERT_OK(checked(window, &error), &error);
    sample_views kept = samples_of(window);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
      if (all.at[i].time >= start && all.at[i].time <= end)
        ck_assert(same_sample(&all.at[i], &kept.at[count++]));
    ck_assert_uint_eq(kept.count, count);
    ck_assert(count < 3 || strstr(dumped(window), "path=\"/mnt/workload\""));
  }
}

#define FORK(child, parent, time)                                                                  \
  "FORK misc=0 pid=" #child " ppid=" #parent " tid=" #child " ptid=" #parent                       \
  " time=" #time TRAILER(parent, time)
#define MMAP(mode, pid, path, time)                                                                \
  "MMAP misc=" #mode " pid=" #pid " tid=" #pid " addr=0 len=1 pgoff=0 path=\"" path                \
  "\"" TRAILER(pid, time)
#define ROUND "FINISHED_ROUND misc=0\n"

TEST(a_cut_keeps_the_state_of_ancestors_and_drops_that_of_strangers) {
  static const char *const lines[] = {
      FILE_START ATTR "DATA\n",
      MMAP(1, 0, "kernel", 0),
      MMAP(2, 1, "inherited", 10),
      MMAP(2, 9, "stranger", 10),
      FORK(3, 2, 30),
      FORK(2, 1, 20),
      SAMPLE(9, 100),
      "SWITCH misc=0" TRAILER(3, 101),
      ROUND ROUND,
      SAMPLE(3, 200),
      MMAP(2, 3, "later", 201),
      SAMPLE(3, 300),
      "END\nFEATURE_SAMPLE_TIME first=100 last=300\n",
  };
  const char *text = "";
  for (size_t i = 0; i < TML_COUNT(lines); i++)
    text = text_of("%s%s", text, lines[i]);
  const char *window = after("cut --from 50ns --until 100ns", text);
  ck_assert(strstr(window, "kernel") && strstr(window, "inherited"));
  ck_assert(!strstr(window, "stranger") && !strstr(window, "later") && !strstr(window, "SWITCH"));
  ck_assert(count_of(window, "FORK") == 2 && count_of(window, "FINISHED_ROUND") == 1);
  ASSERT_CONTAINS(window, "first=200 last=200");
  assert_refused("cut --from 1s", text, 1, "the trace is 0.000000200s long");
}

TEST(a_cut_goes_by_a_records_own_time_and_counts_aux_data) {
  const char *text =
      FILE_START ATTR "DATA\n"
                      "SAMPLE misc=2 ip=1 pid=1 tid=1 time=100\n"
                      "SAMPLE misc=2 ip=1 pid=1 tid=1 time=200\n"
                      "CALLCHAIN pid=1 tid=1 kind=0 time=100\n"
                      "CALLCHAIN pid=1 tid=1 kind=0 time=200\n"
                      "DEBUG time=150 text=\"early\"\n"
                      "AUXTRACE misc=0 offset=0 reference=0 index=0 tid=0 cpu=0 data=\"abc\"\n";
  ASSERT_CONTAINS(after("cut --from 100ns", text),
                  "DATA\nSAMPLE misc=0x2 ip=0x1 pid=1 tid=1 time=200\n"
                  "CALLCHAIN pid=1 tid=1 kind=0 time=200\nEND");
  ASSERT_CONTAINS(shell_ok("tracemill cut $T/in -o $T/out").errors,
                  "AUX data have no time, and were dropped: 1");
}

TEST(a_cut_needs_times) {
  assert_refused("cut", CHAINS "SAMPLE misc=2 ip=1\n", 1, "no sample has a time");
}

TEST(a_cut_keeps_the_deferred_chains_of_its_samples) {
  const char *window = after(
      "cut --until 0",
      FILE_START ATTR_WITH("0x24", "[]") "DATA\n"
                                         "SAMPLE misc=1 time=5 ips=[0xfffffffffffffd80,1]\n"
                                         "SAMPLE misc=1 time=6 ips=[0xfffffffffffffd80,2]\n"
                                         "CALLCHAIN_DEFERRED misc=0 cookie=1 sample_id.time=7\n"
                                         "CALLCHAIN_DEFERRED misc=0 cookie=2 sample_id.time=8\n");
  ck_assert(strstr(window, "cookie=0x1") && !strstr(window, "cookie=0x2"));
}

#define DEFERRED "0xfffffffffffffd80"

TEST(a_deferred_user_chain_takes_the_place_of_the_kernels) {
  const char *edited = after(
      "edit --exclude-kernel",
      FILE_START ATTR_WITH(
          "0x25", "[]") "DATA\n"
                        "SAMPLE misc=1 ip=0x90 time=5 ips=[" K ",0x90," DEFERRED ",1]\n"
                        "SAMPLE misc=1 ip=0x91 time=6 ips=[" K ",0x91," DEFERRED
                        ",2]\n" ROUND ROUND ROUND "SAMPLE misc=1 ip=0x92 time=7 ips=[" K
                        ",0x92," DEFERRED ",1]\n"
                        "CALLCHAIN_DEFERRED misc=2 cookie=1 ips=[0x10,0x20] sample_id.time=8\n");
  ASSERT_CONTAINS(edited, "DATA\nSAMPLE misc=0x2 ip=0x10 time=5 ips=[" U "," U "," U ",0x10,0x20]\n"
                          "SAMPLE misc=0x2 ip=0x10 time=7 ips=[" U "," U "," U ",0x10,0x20]\nEND");
}

TEST(a_kernel_sample_with_a_copy_of_the_stack_moves_to_its_user_registers) {
  const char *edited =
      after("edit --exclude-kernel", FILE_START
            "ATTR misc=0 attr.type=SOFTWARE attr.config=0 attr.period=1 "
            "attr.sample_type=0x3021 attr.read_format=0 attr.flags=0 attr.wakeup=0 "
            "attr.bp_type=0 attr.config1=0 attr.extensions=3 attr.config2=0 "
            "attr.branch_sample_type=0 attr.sample_regs_user=0x180 attr.sample_stack_user=8 "
            "attr.clockid=0\nDATA\n"
            "SAMPLE misc=1 ip=0x90 ips=[" K ",0x90] user_abi=2 user_regs=[0x7000,0x10]\n"
            "SAMPLE misc=1 ip=0x91 ips=[" K ",0x91] user_abi=0\n"
            "END\nFEATURE_ARCH text=\"x86_64\"\n");
  ASSERT_CONTAINS(edited, "DATA\nSAMPLE misc=0x2 ip=0x10 user_abi=2 user_regs=[0x7000,0x10]\nEND");
}

#define COUNTED(id)                                                                                \
  "ATTR misc=0 attr.type=SOFTWARE attr.config=" #id " attr.period=1 attr.sample_type=0x55 "        \
  "attr.read_format=0xc attr.flags=0 attr.wakeup=0 attr.bp_type=0 attr.config1=0 ids=[" #id "]\n"
#define TOTALS(mode, time, first, second)                                                          \
  "SAMPLE misc=" #mode " ip=1 time=" #time " id=1\n\tvalue=" #first " id=1\n\tvalue=" #second      \
  " id=2\n"

LOOP_TEST(samples_that_read_counters_keep_their_periods_when_others_go, 2) {
  write_scratch("in", assembled(FILE_START COUNTED(1) COUNTED(2) "DATA\n" TOTALS(1, 100, 500, 7)
                                    TOTALS(2, 200, 530, 9) TOTALS(2, 300, 570, 12)));
  ck_assert_str_eq(shell_ok("tracemill %s $T/in -o - | tracemill events -F period - | xargs",
                            _i ? "cut --from 1ns" : "edit --exclude-kernel")
                       .text,
                   "30 2 40 3\n");
}

TEST(a_wild_time_does_not_stretch_what_is_cut) {
  const char *text = FILE_START ATTR "DATA\n" SAMPLE(1, 100) SAMPLE(1, 300)
      SAMPLE(1, 0xffffffff00000000) "END\nFEATURE_SAMPLE_TIME first=100 last=300\n";
  ASSERT_CONTAINS(after("cut --from 1ns", text), "first=300 last=300");
  assert_refused("cut --from 1s", text, 1, "the trace is 0.000000200s long");
}
