/* Repairing recordings. */
#include "tests/perf_file/recordings.h"
#include "tests/support/command.h"
#include "toolkit/perf/surgery.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static tml_error error;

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
  tml_bytes file = assembled(FILE_START ATTR "DATA\nUnknownRecord type=98 misc=0\n" SAMPLE(1, 100)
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
  ASSERT_CONTAINS(result.errors, "formats, and are now raw events: 1");
}

enum { HOLE = 512 };

/* A block of zeros, of ones or of noise, as a failing disk leaves; or a few bytes of those. */
static void damage(uint8_t *bytes, size_t size, uint64_t *seed) {
  uint64_t kind = next_random(seed) % 3;
  bool is_hole = next_random(seed) % 2;
  for (size_t i = 0, at = next_random(seed) % size; i < (is_hole ? HOLE : 4); i++) {
    at = is_hole ? at + 1 : next_random(seed) % size;
    if (at < size)
      bytes[at] = (uint8_t)(kind == 0 ? 0 : kind == 1 ? UINT8_MAX : next_random(seed));
  }
}

static void assert_readable(const char *name, int round) {
  static const char *const commands[] = {"summary", "convert --to perfetto -o /dev/null",
                                         "convert --to pprof -o /dev/null", "events --json"};
  for (size_t i = 0; i < TML_COUNT(commands); i++)
    ck_assert_msg(
        run_in_process(text_of("%s %s --kallsyms kallsyms --symfs .", commands[i], name)) == 0,
        "round %d: `%s` refuses the file \"%s\"", round, commands[i], name);
}

LOOP_TEST(what_check_accepts_and_what_repair_writes_can_be_read, FIXTURE_COUNT) {
  tml_bytes file = fixture(fixtures[_i]);
  uint8_t *damaged = copy_of(file, 0);
  uint64_t seed = 1 + (uint64_t)_i;
  int accepted = 0, repaired = 0, nowhere = open("/dev/null", O_WRONLY);
  write_scratch("kallsyms", TML_TEXT("ffffffff81000000 T _text\n"));
  ck_assert(chdir(scratch("")) == 0 && dup2(nowhere, STDOUT_FILENO) >= 0 &&
            dup2(nowhere, STDERR_FILENO) >= 0);
  for (int round = 0; round < 100; round++) {
    damage(memcpy(damaged, file.data, file.size), file.size, &seed);
    write_scratch("damaged", tml_bytes_of(damaged, file.size));
    if (run_in_process("check damaged") == 0 && ++accepted)
      assert_readable("damaged", round);
    if (run_in_process("repair damaged -o repaired") == 0 && ++repaired)
      assert_readable("repaired", round);
  }
  ck_assert(accepted > 10 && repaired > 70);
}

LOOP_TEST(no_hole_makes_a_loss_larger_than_the_file, FIXTURE_COUNT) {
  tml_bytes file = fixture(fixtures[_i]);
  uint8_t *damaged = copy_of(file, HOLE);
  for (size_t at = 0; at < file.size; at += 61) {
    tml_perf_repair_report report;
    memset((uint8_t *)memcpy(damaged, file.data, file.size) + at, at % 2 ? 0xa5 : 0, HOLE);
    if (repair(tml_bytes_of(damaged, file.size), &report) >= 0)
      ck_assert_msg(report.lost_bytes + report.missing_bytes < file.size &&
                        report.lost_time + report.saved_time < 1000000000,
                    "a hole at %zu", at);
  }
}

/* Overwrites `size` bytes from the first place where `landmark` stands, and repairs the result. */
static outcome repair_hole(const char *text, tml_bytes landmark, int filler, size_t size) {
  tml_bytes file = assembled(text);
  uint8_t *damaged = copy_of(file, 0);
  size_t at = 0;
  while (!tml_starts_with(tml_bytes_of(file.data + at, file.size - at), landmark))
    ck_assert_uint_lt(++at, file.size);
  memset(damaged + at, filler, size);
  return shell_ok("tracemill repair %s -o - | tracemill dump -",
                  write_scratch("in", tml_bytes_of(damaged, file.size)));
}

#define MACHINE                                                                                    \
  FILE_START ATTR "DATA\n" SAMPLE(                                                                 \
      1, 5) "END\n"                                                                                \
            "FEATURE_HOSTNAME text=\"host\"\nFEATURE_ARCH text=\"x86_64\"\n"                       \
            "FEATURE_CPU_COUNT present=2 online=2\nFEATURE_CPU_NAME text=\"model\"\n"              \
            "FEATURE_COMMAND_LINE\n\ttext=\"perf\"\n\ttext=\"record\"\nFEATURE_CPU_TOPOLOGY\n"

TEST(a_damaged_feature_section_is_dropped_with_those_that_depend_on_it) {
  outcome result = repair_hole(MACHINE, TML_TEXT("x86_64"), 0xff, 64 + 2);
  ASSERT_CONTAINS(result.text,
                  "END\nFEATURE_HOSTNAME text=\"host\"\nFEATURE_CPU_NAME text=\"model\"\n"
                  "FEATURE_COMMAND_LINE\n\ttext=\"perf\"\n\ttext=\"record\"\nPLACE");
  ASSERT_CONTAINS(result.errors, "the section of feature 6 is damaged");
  ASSERT_CONTAINS(result.errors, "3 feature sections are missing or damaged");
}

TEST(a_feature_section_that_zeros_have_emptied_is_dropped) {
  outcome result = repair_hole(MACHINE, TML_TEXT("\2\0\0\0\100\0\0\0perf"), 0, 20);
  ck_assert(strstr(result.text, "FEATURE_CPU_NAME") && !strstr(result.text, "COMMAND_LINE"));
}

TEST(attrs_that_zeros_have_emptied_come_back_from_their_copy) {
  outcome result = shell_ok("cp %s $T/in && dd if=/dev/zero of=$T/in bs=1 seek=104 count=300 "
                            "conv=notrunc 2>/dev/null && tracemill repair $T/in -o $T/out",
                            fixture_path("two-events", "data"));
  ASSERT_CONTAINS(result.errors, "restored from EVENT_DESC");
  ck_assert_str_eq(
      dumped(read_file(scratch("out"))),
      dumped(shell_ok("tracemill repair %s -o -", fixture_path("two-events", "data")).out));
}

TEST(the_record_that_a_hole_starts_in_is_dropped_if_it_looks_odd) {
  outcome result = repair_hole(FILE_START ATTR "DATA\n" SAMPLE(1, 100) SAMPLE(1, 0x4142)
                                   SAMPLE(1, 0x4200) SAMPLE(1, 0x4300),
                               TML_TEXT("\x42\x41"), 0x77, 16);
  ASSERT_CONTAINS(result.text, "time=100\nSAMPLE misc=0x2 ip=0x1000 pid=1 tid=1 time=17152\nEND");
}

TEST(a_record_that_perf_would_stop_at_is_dropped) {
  const char *text = FILE_START ATTR_WITH("0x10004", "[7]") ATTR_WITH(
      "0x10004",
      "[8]") "DATA\n"
             "COMM misc=0 pid=1 tid=1 name=\"a\" sample_id.time=1 sample_id.identifier=9\n"
             "ID_INDEX misc=0\n\tid=9 index=0 cpu=0 tid=0\n"
             "UnknownRecord type=234 misc=0\n"
             "SAMPLE misc=2 identifier=8 time=2\n";
  outcome result = shell_ok("tracemill repair %s -o -", write_scratch("in", assembled(text)));
  ASSERT_CONTAINS(dumped(result.out), "DATA\nSAMPLE misc=0x2 identifier=8 time=2\nEND");
}

#define BUILD_ID(size)                                                                             \
  "misc=0x8002 pid=1 build_id=\"01234567890123456789\" build_id_size=" #size " path=\"/a\"\n"

/* perf copies that many bytes into 20. */
TEST(a_build_id_that_is_longer_than_its_field_is_dropped) {
  const char *text = FILE_START ATTR "DATA\nBUILD_ID " BUILD_ID(21) "BUILD_ID " BUILD_ID(20)
      SAMPLE(1, 5) "END\nFEATURE_BUILD_ID\n\ttype=0 " BUILD_ID(21);
  outcome result =
      shell_ok("tracemill repair %s -o - | tracemill dump -", write_scratch("in", assembled(text)));
  ck_assert(strstr(result.text, "build_id_size=20") && !strstr(result.text, "build_id_size=21"));
}

/* Only simpleperf may use more stack than a sample holds. */
TEST(a_file_that_has_lost_its_version_is_not_taken_for_simpleperfs) {
  outcome result = shell("tracemill dump %s | sed '/^FEATURE_VERSION/d; /^FEATURE_CPU_COUNT/d; "
                         "s/stack_used=[0-9]*/stack_used=999/' | tracemill assemble - -o - | "
                         "tracemill check -",
                         fixture_path("stack-dump", "data"));
  ASSERT_CONTAINS(result.errors, "the stack has only 256 bytes");
}

TEST(attrs_that_zeros_have_emptied_with_their_copy_are_refused) {
  outcome result = shell("cp %s $T/in && dd if=/dev/zero of=$T/in bs=1 seek=72 count=512 "
                         "conv=notrunc 2>/dev/null && tracemill repair $T/in -o $T/out",
                         fixture_path("two-events", "data"));
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "the attr of event 0 is all zeros");
}

TEST(a_big_endian_file_keeps_the_section_by_which_perf_reads_its_bitmap) {
  outcome result = repair_hole(dumped(fixture("big-endian")), TML_TEXT("fixture"), 0xff, 64);
  ASSERT_CONTAINS(result.text, "\nFEATURE_HOSTNAME\n");
}
