/* Big-endian recordings. Those of a real machine are also among the fixtures of the other tests. */
#include "tests/perf_file/recordings.h"

#define BIG_START "Trace perf\nHEADER form=FILE magic=PERFILE2 big_endian=1\n"

/* Where the header keeps the first word of its bitmap, and where the only attr keeps its flags. */
enum { BITMAP = 72, ATTRS_OFFSET = 24, FLAGS_IN_ATTR = 40 };

static uint64_t big_word_at(tml_bytes bytes, uint64_t offset) {
  return tml_swap(tml_load_le(bytes.data + offset, 8), 8);
}

TEST(the_fields_of_tracepoints_are_those_that_perf_prints) {
  ASSERT_BYTES(
      shell_ok("tracemill events -G %s | grep -o 'filename=.*'", fixture_path("big-endian", "data"))
          .out,
      read_file(fixture_path("big-endian", "trace")));
}

LOOP_TEST(a_recording_means_the_same_in_either_order, FIXTURE_COUNT) {
  const char *path = fixture_path(fixtures[_i], "data");
  shell_ok("tracemill dump %s | sed '2 { s/ big_endian=1//; t; s/$/ big_endian=1/ }' | "
           "tracemill assemble - -o $T/other && tracemill check $T/other",
           path);
  ck_assert_uint_ne(read_file(scratch("other")).data[0], read_file(path).data[0]);
  ASSERT_BYTES(shell_ok("tracemill events --json $T/other").out,
               shell_ok("tracemill events --json %s", path).out);
}

static const char *const rewrites[] = {"cut --from 1ms", "repair", "redact",
                                       "edit --rename-comm child=other"};

LOOP_TEST(what_is_rewritten_stays_big_endian, TML_COUNT(rewrites)) {
  shell_ok("tracemill %s %s -o $T/out && tracemill check $T/out", rewrites[_i],
           fixture_path("big-endian", "data"));
  ck_assert(tml_starts_with(read_file(scratch("out")), TML_TEXT("2ELIFREP")));
}

/* The flags are DISABLED and a precise_ip of 1, whose two bits are the 16th and the 17th. */
TEST(the_bit_fields_of_an_attr_fill_their_word_from_the_top) {
  tml_bytes file = assembled(
      BIG_START "ATTR misc=0 attr.type=SOFTWARE attr.config=0 attr.period=1 attr.sample_type=0 "
                "attr.read_format=0 attr.flags=0x8001 attr.wakeup=0 attr.bp_type=0 attr.config1=0 "
                "ids=[]\nDATA\nEND\n");
  ck_assert_uint_eq(big_word_at(file, big_word_at(file, ATTRS_OFFSET) + FLAGS_IN_ATTR),
                    UINT64_C(1) << 63 | UINT64_C(1) << (63 - 16));
  assert_exact(file);
}

/* The branch was mispredicted, which is the first bit, and took 5 cycles, in the 16 after 4. */
TEST(so_do_those_of_a_branch) {
  tml_bytes file =
      assembled(BIG_START ATTR_WITH("0x800", "[]") "DATA\nSAMPLE misc=2\n"
                                                   "\tbranches: from=1 to=2 flags=0x51\nEND\n");
  ck_assert_uint_eq(big_word_at(file, samples_of(file).at[0].end - 8),
                    UINT64_C(1) << 63 | UINT64_C(5) << (64 - 20));
  ASSERT_CONTAINS(dumped(file), "flags=0x51");
}

TEST(a_32_bit_machine_writes_its_bitmap_in_words_of_32_bits) {
  tml_bytes wide = fixture("big-endian");
  uint8_t *bytes = copy_of(wide, 0);
  memcpy(bytes + BITMAP, wide.data + BITMAP + 4, 4);
  memcpy(bytes + BITMAP + 4, wide.data + BITMAP, 4);
  tml_bytes narrow = tml_bytes_of(bytes, wide.size);
  ASSERT_CONTAINS(dumped(narrow), "narrow_bitmap=1");
  ck_assert_str_eq(strstr(dumped(narrow), "\nATTR "), strstr(dumped(wide), "\nATTR "));
  assert_exact(narrow);
}
