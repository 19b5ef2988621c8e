/* Editing, cutting and repairing whole recordings. */
#include "tests/perf_file/recordings.h"
#include "toolkit/perf/surgery.h"

#include <inttypes.h>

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
                  "1 samples of the kernel have no user part");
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
  ASSERT_CONTAINS(shell_ok("tracemill cut $T/in -o $T/out").errors, "1 samples or pieces of AUX");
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

/* Whatever is written must be valid. Returns the number of its samples, or -1 for a refusal. */
static int64_t repair(tml_bytes damaged, tml_perf_repair_report *report) {
  tml_perf_reader *reader;
  tml_sink out = {0};
  tml_status status = tml_perf_reader_open_bytes(damaged, &reader, &error);
  if (status == TML_OK)
    status = tml_perf_repair(reader, &out, report, NULL, &error);
  tml_perf_reader_close(reader);
  if (status == TML_OK && checked(tml_sink_bytes(&out), &error) != TML_OK)
    ck_abort_msg("the repair of %zu bytes is not valid: %s", damaged.size, error.message);
  if (status != TML_OK && status != TML_INVALID && status != TML_TRUNCATED)
    ck_abort_msg("%s", error.message);
  int64_t count = status == TML_OK ? (int64_t)samples_of(tml_sink_bytes(&out)).count : -1;
  tml_sink_free(&out);
  return count;
}

LOOP_TEST(a_cut_at_any_byte_is_repaired_or_refused, FIXTURE_COUNT) {
  tml_bytes file = fixture(fixtures[_i]);
  uint64_t seed = 1 + (uint64_t)_i;
  for (size_t size = 0; size < file.size; size += 1 + next_random(&seed) % 24) {
    tml_perf_repair_report report;
    tml_bytes start = tml_bytes_of(file.data, size);
    int64_t whole = (int64_t)samples_of(start).count, saved = repair(start, &report);
    if (saved != whole && !(saved == -1 && whole == 0))
      ck_abort_msg("cut at %zu: saved %" PRId64 " of %" PRId64, size, saved, whole);
  }
}

LOOP_TEST(any_damage_is_repaired_or_refused, FIXTURE_COUNT) {
  tml_bytes file = fixture(fixtures[_i]);
  uint8_t *damaged = copy_of(file, 0);
  uint64_t seed = 1 + (uint64_t)_i;
  int repaired = 0;
  for (int round = 0; round < 300; round++) {
    tml_perf_repair_report report;
    memcpy(damaged, file.data, file.size);
    for (int i = 0; i < 6; i++)
      damaged[next_random(&seed) % file.size] = (uint8_t)next_random(&seed);
    repaired += repair(tml_bytes_of(damaged, file.size), &report) >= 0;
  }
  ck_assert_int_gt(repaired, 200);
}

LOOP_TEST(records_after_a_hole_are_saved_and_the_loss_is_measured, 3) {
  tml_bytes file = assembled(FILE_START ATTR "DATA\n" SAMPLE(1, 100) SAMPLE(1, 200) SAMPLE(1, 300)
                                 SAMPLE(1, 450));
  uint8_t *damaged = copy_of(file, 0);
  memset(damaged + samples_of(file).at[0].end, (int[]){0, 0xff, 0x20}[_i], 45);
  tml_perf_repair_report report;
  ck_assert_int_eq(repair(tml_bytes_of(damaged, file.size), &report), 2);
  ck_assert(report.lost_bytes == 64 && report.lost_time == 350 && !report.has_lost_end);
}

TEST(damage_that_looks_like_an_unknown_record_is_not_kept) {
  tml_bytes file = assembled(FILE_START ATTR "DATA\nUnknownRecord type=999 misc=0\n" SAMPLE(1, 100)
                                 SAMPLE(1, 200) SAMPLE(1, 300));
  uint8_t *damaged = copy_of(file, 0);
  memcpy(damaged + samples_of(file).at[1].end, (uint8_t[]){99, 0, 0, 0, 0, 0, 16, 0}, 8);
  tml_perf_repair_report report;
  ck_assert(repair(file, &report) == 3 && report.records == 4 && report.fault.status == TML_OK);
  ck_assert(repair(tml_bytes_of(damaged, file.size), &report) == 2 && report.lost_bytes >= 32);
}

TEST(the_loss_of_a_cut_file_is_reported) {
  tml_bytes file =
      assembled(FILE_START ATTR "DATA\n" SAMPLE(1, 1000) SAMPLE(1, 3000) SAMPLE(1, 4000));
  file.size -= 12;
  outcome result = shell_ok("tracemill repair %s -o $T/out", write_scratch("in", file));
  ASSERT_CONTAINS(result.errors, "saved 2 records, with 2 samples over 0.000002s");
  ASSERT_CONTAINS(result.errors, "lost 20 bytes of the file, 12 more that it lacks");
  ASSERT_CONTAINS(result.errors, "unknown time");
  ASSERT_CONTAINS(shell_ok("tracemill repair $T/out -o -").errors, "nothing needed repair");
  ASSERT_CONTAINS(shell("head -c 150 $T/in | tracemill repair - -o -").errors, "nothing can be");
  ASSERT_CONTAINS(shell("head -c 210 $T/in | tracemill repair - -o -").errors,
                  "no record is whole");
}

TEST(a_tracepoint_without_its_format_becomes_a_raw_event) {
  tml_bytes file =
      assembled(FILE_START ATTR "DATA\n" SAMPLE(1, 5) "END\nFEATURE_TRACING_DATA data=\"ab\"\n");
  outcome result = shell_ok("tracemill dump %s | sed s/SOFTWARE/TRACEPOINT/ | "
                            "tracemill assemble - -o - | head -c %zu | tracemill repair - -o -",
                            write_scratch("in", file), file.size - 1);
  ASSERT_CONTAINS(dumped(result.out), "attr.type=RAW");
  ASSERT_CONTAINS(result.errors, "1 tracepoints have lost their formats");
}
