/* Building and editing records. The values are those of simpleperf's own tests. */
#include "tests/support/support.h"
#include "toolkit/perf/record.h"

#define U TML_PERF_CONTEXT_USER
#define K TML_PERF_CONTEXT_KERNEL
#define LIST(...)                                                                                  \
  ((tml_perf_u64_list){.count = sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t),              \
                       .items = (uint64_t[]){__VA_ARGS__}})
#define BASE                                                                                       \
  (TML_PERF_SAMPLE_TYPE_IP | TML_PERF_SAMPLE_TYPE_TID | TML_PERF_SAMPLE_TYPE_TIME |                \
   TML_PERF_SAMPLE_TYPE_ID | TML_PERF_SAMPLE_TYPE_CPU | TML_PERF_SAMPLE_TYPE_PERIOD)

static const tml_perf_params plain = {.sample_type = BASE, .sample_id_all = true};
static const tml_perf_params chains = {.sample_type = BASE | TML_PERF_SAMPLE_TYPE_CALLCHAIN};
static const tml_perf_params stacks = {.sample_type = BASE | TML_PERF_SAMPLE_TYPE_CALLCHAIN |
                                                      TML_PERF_SAMPLE_TYPE_REGS_USER |
                                                      TML_PERF_SAMPLE_TYPE_STACK_USER,
                                       .sample_regs_user = 0x3};
static const uint64_t zeros[8192];
static tml_error error;

static tml_arena *arena(void) {
  static uint64_t room[32768];
  static tml_arena own;
  if (!own.block)
    own = tml_arena_of(room, sizeof room);
  return &own;
}

static tml_perf_record sample_at(uint64_t ip, tml_perf_u64_list chain) {
  return tml_perf_make_sample((tml_perf_sample){
      .ip = ip, .pid = 2, .tid = 3, .time = 4, .cpu = 5, .period = 6, .ips = chain});
}

/* Encodes a record, and checks its size and that it decodes to an equal one, which it returns. */
static tml_perf_record through_bytes(const tml_perf_params *params, tml_perf_record record,
                                     size_t size) {
  tml_sink sink = {0};
  size_t measured;
  ASSERT_OK(tml_put_record(&sink, &tml_perf_record_type, params, &record, &error), &error);
  ASSERT_OK(tml_perf_record_size(params, &record, &measured, &error), &error);
  ck_assert_uint_eq(sink.size, size);
  ck_assert_uint_eq(measured, size);
  tml_reader in = tml_reader_of(keep_sink(&sink));
  tml_perf_record decoded;
  ck_assert_int_eq(tml_perf_record_decode(&in, params, &decoded), TML_OK);
  ck_assert(!tml_left(&in) && tml_perf_record_equal(params, &record, &decoded));
  return decoded;
}

#define ASSERT_SAME(params, record, wanted)                                                        \
  ck_assert(tml_perf_record_equal(params, &(record), (tml_perf_record[]){wanted}))

static bool exclude(const tml_perf_params *params, tml_perf_record *record) {
  bool has_user_part;
  ASSERT_OK(tml_perf_exclude_kernel_chain(params, record, arena(), &has_user_part, &error), &error);
  return has_user_part;
}

TEST(mmap_matches_its_bytes) {
  tml_perf_mmap mapping = {1, 2, 0x1000, 0x2000, 0x3000, TML_TEXT("MmapRecord")};
  tml_perf_record record = through_bytes(&plain, tml_perf_make_mmap(mapping, true, 0, 0), 88);
  ck_assert_uint_eq(record.misc, 1);
  ck_assert_uint_eq(record.mmap.pgoff, 0x3000);
  ck_assert_uint_eq(tml_perf_make_mmap(mapping, false, 0, 0).misc, 2);
}

TEST(comm_matches_its_bytes) {
  tml_perf_comm comm = {1, 2, TML_TEXT("CommRecord")};
  ck_assert_uint_eq(through_bytes(&plain, tml_perf_make_comm(comm, 0, 7), 64).sample_id.time, 7);
}

TEST(sample_matches_its_bytes) {
  tml_perf_sample sample = {.id = 1,
                            .ip = 2,
                            .pid = 3,
                            .tid = 4,
                            .time = 5,
                            .cpu = 6,
                            .period = 7,
                            .ips = LIST(8, 9, 10)};
  tml_perf_record record = through_bytes(&chains, tml_perf_make_sample(sample), 88);
  ck_assert_uint_eq(record.misc, 2);
  ck_assert_uint_eq(tml_perf_u64_at(&record.sample.ips, 2), 10);
}

TEST(equality_sees_misc_and_chains_but_no_absent_field) {
  tml_perf_record a = sample_at(1, LIST(1, 2)), b = sample_at(1, LIST(1, 3));
  ck_assert(!tml_perf_record_equal(&chains, &a, &b));
  ck_assert(tml_perf_record_equal(&plain, &a, &b));
  b.misc = TML_PERF_CPU_MODE_KERNEL;
  ck_assert(!tml_perf_record_equal(&plain, &a, &b));
}

TEST(excluding_leaves_a_sample_without_a_chain_alone) {
  tml_perf_record record = sample_at(1, (tml_perf_u64_list){0});
  ck_assert(exclude(&plain, &record));
  ck_assert_uint_eq(through_bytes(&plain, record, 56).sample.ip, 1);
}

TEST(excluding_moves_the_ip_to_the_first_user_address) {
  tml_perf_record record = sample_at(1, LIST(U, 2));
  ck_assert(exclude(&chains, &record));
  record = through_bytes(&chains, record, 80);
  ASSERT_SAME(&chains, record, sample_at(2, LIST(U, 2)));

  record = through_bytes(&chains, sample_at(1, LIST(1, U, 2)), 88);
  ck_assert(exclude(&chains, &record));
  record = through_bytes(&chains, record, 88);
  ASSERT_SAME(&chains, record, sample_at(2, LIST(U, U, 2)));
}

TEST(excluding_reports_a_chain_with_no_user_address_and_still_overwrites_it) {
  tml_perf_record record = sample_at(1, LIST(1, 2));
  ck_assert(!exclude(&chains, &record));
  ASSERT_SAME(&chains, record, sample_at(1, LIST(U, U)));
  record = sample_at(1, LIST(1, 2, U));
  ck_assert(!exclude(&chains, &record));
}

TEST(excluding_passes_consecutive_markers_and_sets_user_mode) {
  tml_perf_record record = sample_at(1, LIST(1, 2, U, U, 3, 4));
  record.misc = TML_PERF_CPU_MODE_KERNEL;
  ck_assert(exclude(&chains, &record));
  ASSERT_SAME(&chains, record, sample_at(3, LIST(U, U, U, U, 3, 4)));
}

TEST(excluding_keeps_the_identifier_and_the_other_flags) {
  tml_perf_params params = {.sample_type = chains.sample_type | TML_PERF_SAMPLE_TYPE_IDENTIFIER};
  tml_perf_record record = tml_perf_make_sample((tml_perf_sample){.id = 9, .ips = LIST(1, U, 2)});
  record.misc = TML_PERF_CPU_MODE_KERNEL | TML_PERF_MISC_EXACT_IP;
  ck_assert(exclude(&params, &record));
  record = through_bytes(&params, record, 96);
  ck_assert(record.sample.identifier == 9 && record.sample.ip == 2 && record.misc == 0x4002);
}

TEST(a_trailer_has_its_identifier) {
  tml_perf_params params = {.sample_type = BASE | TML_PERF_SAMPLE_TYPE_IDENTIFIER,
                            .sample_id_all = true};
  tml_perf_record record = tml_perf_make_comm((tml_perf_comm){1, 2, TML_TEXT("a")}, 9, 0);
  ck_assert_uint_eq(through_bytes(&params, record, 64).sample_id.identifier, 9);
}

static const struct { size_t stack, record; } stack_sizes[] = {{8, 104}, {1024, 1120}, {0, 88}};

LOOP_TEST(a_chain_replaces_a_stack_of_any_size, TML_COUNT(stack_sizes)) {
  tml_perf_record record = sample_at(1, LIST(1));
  record.sample.stack = tml_bytes_of(zeros, stack_sizes[_i].stack);
  record.sample.stack_used = 10;
  record = through_bytes(&stacks, record, stack_sizes[_i].record);
  ASSERT_OK(tml_perf_replace_stack_with_chain(&stacks, &record, LIST(2, 3, 4, 5), arena(), &error),
            &error);
  record = through_bytes(&stacks, record, 128);
  ASSERT_SAME(&stacks, record, sample_at(1, LIST(1, U, 2, 3, 4, 5)));
}

TEST(replacing_empties_the_registers_and_keeps_raw_data) {
  tml_perf_params params = stacks;
  params.sample_type |= TML_PERF_SAMPLE_TYPE_RAW;
  tml_perf_record record = sample_at(1, LIST(1));
  record.sample.raw = TML_TEXT("abcd");
  record.sample.user_abi = 2;
  record.sample.user_regs = LIST(11, 12);
  record = through_bytes(&params, record, 112);
  ASSERT_OK(tml_perf_replace_stack_with_chain(&params, &record, LIST(2), arena(), &error), &error);
  record = through_bytes(&params, record, 112);
  ck_assert(!record.sample.user_abi && record.sample.ips.count == 3);
  ASSERT_BYTES(record.sample.raw, TML_TEXT("abcd"));
}

TEST(a_longer_user_chain_takes_the_place_of_the_old_one) {
  tml_perf_record record = through_bytes(&stacks, sample_at(1, LIST(1, U, 2)), 104);
  ASSERT_OK(tml_perf_update_user_chain(&stacks, &record, LIST(3, 4, 5), arena(), &error), &error);
  record = through_bytes(&stacks, record, 120);
  ASSERT_SAME(&stacks, record, sample_at(1, LIST(1, U, 3, 4, 5)));
}

TEST(a_user_chain_that_is_no_longer_changes_nothing) {
  tml_perf_record record = sample_at(1, LIST(1, U, 2));
  ASSERT_OK(tml_perf_update_user_chain(&stacks, &record, LIST(9), arena(), &error), &error);
  ASSERT_SAME(&stacks, record, sample_at(1, LIST(1, U, 2)));
}

static const struct {
  const char *name;
  uint64_t step;
} architectures[] = {{"x86_64", 1}, {"riscv64", 1}, {"aarch64", 2}, {"armv7l", 2}, {"arm64", 2}};

LOOP_TEST(a_chain_is_adjusted_for_the_recordings_architecture, TML_COUNT(architectures)) {
  uint64_t step = architectures[_i].step;
  tml_perf_record record = sample_at(1, LIST(1, 5, 0, U, 6, 0));
  tml_perf_record wanted = sample_at(1, LIST(1, 5 - step, K, U, 6 - step, U));
  record.misc = wanted.misc = TML_PERF_CPU_MODE_KERNEL;
  ASSERT_OK(
      tml_perf_adjust_chain(&stacks, &record, tml_text(architectures[_i].name), arena(), &error),
      &error);
  ASSERT_SAME(&stacks, record, wanted);
}

TEST(a_longer_command_name_grows_the_record_and_keeps_its_trailer) {
  tml_perf_comm comm = {1, 2, TML_TEXT("init_name")};
  tml_perf_record record = through_bytes(&plain, tml_perf_make_comm(comm, 3, 4), 64);
  ASSERT_OK(tml_perf_set_command_name(&plain, &record, TML_TEXT("a_much_longer_name"), &error),
            &error);
  record = through_bytes(&plain, record, 72);
  ASSERT_BYTES(record.comm.name, TML_TEXT("a_much_longer_name"));
  ck_assert(record.comm.pid == 1 && record.comm.tid == 2);
  ck_assert(record.sample_id.id == 3 && record.sample_id.time == 4);
}

TEST(an_edit_that_overflows_the_size_fails_and_changes_nothing) {
  tml_perf_u64_list too_many = {.count = (65528 - 88) / 8, .items = zeros};
  tml_perf_record record = sample_at(1, LIST(1));
  ck_assert_int_eq(tml_perf_update_user_chain(&stacks, &record, too_many, arena(), &error),
                   TML_INVALID);
  ASSERT_CONTAINS(error.message, "65535");
  ck_assert_int_eq(tml_perf_replace_stack_with_chain(&stacks, &record, too_many, arena(), &error),
                   TML_INVALID);
  ASSERT_SAME(&stacks, record, sample_at(1, LIST(1)));
  too_many.count--;
  ASSERT_OK(tml_perf_update_user_chain(&stacks, &record, too_many, arena(), &error), &error);
  through_bytes(&stacks, record, 65528);

  record = tml_perf_make_comm((tml_perf_comm){1, 2, TML_TEXT("a")}, 0, 0);
  tml_bytes name = tml_text(text_of("%065536d", 0));
  ck_assert_int_eq(tml_perf_set_command_name(&plain, &record, name, &error), TML_INVALID);
  ASSERT_BYTES(record.comm.name, TML_TEXT("a"));
}

TEST(an_edit_refuses_a_record_that_it_does_not_fit) {
  tml_perf_record record = sample_at(1, LIST(1));
  ck_assert_int_eq(tml_perf_set_command_name(&plain, &record, TML_TEXT("a"), &error), TML_INVALID);
  ASSERT_CONTAINS(error.message, "COMM");
  ck_assert_int_eq(tml_perf_update_user_chain(&plain, &record, LIST(1), arena(), &error),
                   TML_INVALID);
  ASSERT_CONTAINS(error.message, "no call chain");
}
