/* Reading: real recordings as perf reads them, and each way in which records are stored. */
#include "tests/perf_file/recordings.h"
#include "toolkit/perf/writer.h"

#include <inttypes.h>
#include <zstd.h>

/* Where the header keeps its numbers. */
enum { HEADER_SIZE = 8, ENTRY_SIZE = 16, ATTRS_OFFSET = 24, DATA_OFFSET = 40, DATA_SIZE = 48 };

static tml_error error;

static tml_bytes patched(tml_bytes bytes, uint64_t offset, uint64_t value, unsigned size) {
  uint8_t *copy = copy_of(bytes, 0);
  tml_store_le(copy + offset, value, size);
  return tml_bytes_of(copy, bytes.size);
}

static uint64_t word_at(tml_bytes bytes, uint64_t offset) {
  return tml_load_le(bytes.data + offset, 8);
}

static void assert_fault(tml_bytes recording, tml_status status, const char *words) {
  ck_assert_int_eq(checked(recording, &error), status);
  ASSERT_CONTAINS(error.message, words);
}

LOOP_TEST(records_are_counted_as_perf_counts_them, FIXTURE_COUNT) {
  outcome ours = shell_ok("tracemill stats %s | awk '/^[A-Z]/ { print $1, $2 }' | LC_ALL=C sort",
                          fixture_path(fixtures[_i], "data"));
  ASSERT_BYTES(ours.out, shell_ok("LC_ALL=C sort %s", fixture_path(fixtures[_i], "stats")).out);
}

LOOP_TEST(samples_have_the_values_that_perf_prints, FIXTURE_COUNT) {
  const char *script =
      shell_ok("awk '{ print $2, $3, $5 }' %s", fixture_path(fixtures[_i], "script")).text;
  sample_views samples = samples_of(fixture(fixtures[_i]));
  ck_assert_uint_eq(samples.count, count_of(script, "\n"));
  for (const sample_view *s = samples.at; s < samples.at + samples.count; s++)
    ASSERT_CONTAINS(script, text_of("%" PRIu32 " %" PRIu64 ".%09" PRIu64 ": %" PRIx64 "\n", s->tid,
                                    s->time / 1000000000, s->time % 1000000000, s->ip));
}

LOOP_TEST(a_pipe_or_gzip_gives_what_the_file_gives, FIXTURE_COUNT) {
  const char *path = fixture_path(fixtures[_i], "data");
  tml_bytes wanted = shell_ok("tracemill dump %s", path).out;
  ASSERT_BYTES(shell_ok("cat %s | tracemill dump -", path).out, wanted);
  ASSERT_BYTES(shell_ok("gzip <%s | tracemill dump -", path).out, wanted);
  ASSERT_CONTAINS(shell_ok("cat %s | tracemill check -", path).text, "ok");
}

TEST(each_sample_is_matched_to_its_event) {
  tml_perf_reader *reader;
  tml_perf_item item;
  size_t counts[2] = {0};
  ASSERT_OK(tml_perf_reader_open_bytes(fixture("two-events"), &reader, &error), &error);
  while (tml_perf_reader_next(reader, &item, &error) == TML_OK) {
    if (item.record.which != TML_PERF_SAMPLE)
      continue;
    counts[item.event->index]++;
    ck_assert_int_eq(item.record.sample.ips.count > 0, item.event->index == 0);
    ck_assert_ptr_eq(tml_perf_reader_find_event(reader, item.record.sample.identifier), item.event);
  }
  const char *script = (const char *)read_file(fixture_path("two-events", "script")).data;
  ck_assert_uint_eq(counts[0], count_of(script, "cpu-clock"));
  ck_assert_uint_eq(counts[1], count_of(script, "page-faults"));
  ck_assert(!tml_perf_reader_event(reader, 2) && !tml_perf_reader_is_simpleperf(reader));
  tml_perf_reader_close(reader);
}

LOOP_TEST(features_are_found_in_either_form, 2) {
  tml_perf_reader *reader;
  tml_perf_item item;
  tml_perf_feature_section section;
  ASSERT_OK(tml_perf_reader_open_bytes(fixture(_i ? "pipe" : "plain"), &reader, &error), &error);
  while (tml_perf_reader_next(reader, &item, &error) == TML_OK)
    continue;
  ck_assert(tml_perf_reader_feature(reader, TML_PERF_FEATURE_ID_HOSTNAME, &section));
  ASSERT_BYTES(section.feature_hostname.text, TML_TEXT("fixture"));
  ck_assert(!tml_perf_reader_feature(reader, TML_PERF_FEATURE_ID_META_INFO, &section));
  tml_perf_reader_close(reader);
}

#define TWO_EVENTS FILE_START ATTR_WITH("0x41", "[7]") ATTR_WITH("0x141", "[8]") "DATA\n"

TEST(an_id_that_is_no_identifier_also_finds_the_event) {
  tml_bytes file = assembled(TWO_EVENTS "SAMPLE misc=2 ip=1 id=8 period=5\n"
                                        "EVENT_ID\n\tattr=1 id=9\n"
                                        "SAMPLE misc=2 ip=1 id=9 period=6\n"
                                        "SAMPLE misc=2 ip=1 id=0\n");
  ASSERT_CONTAINS(dumped(file), "id=9 period=6\nSAMPLE misc=0x2 ip=0x1 id=0\n");
  assert_exact(file);
}

TEST(a_sample_of_no_event_is_invalid) {
  assert_fault(assembled(TWO_EVENTS "SAMPLE misc=2 ip=1 id=66\n"), TML_INVALID, "the id 66");
  ck_assert_str_eq(error.record, "SAMPLE");
  tml_bytes pipe = assembled(PIPE_START "FINISHED_ROUND misc=0\n");
  assert_fault(patched(pipe, 16, 9, 4), TML_INVALID, "no attr");
}

static const size_t attr_sizes[] = {64, 72, 80, 96, 104, 112, 120, 128, 136, 152};

LOOP_TEST(an_attr_of_any_length_is_kept, TML_COUNT(attr_sizes)) {
  tml_perf_event_attr attr = {.sample_type = TML_PERF_SAMPLE_TYPE_IP,
                              .extensions = (uint8_t)(_i < 8 ? _i : 8),
                              .tail = _i == 9 ? TML_TEXT("from the future!") : TML_TEXT("")};
  tml_perf_record sample = {.which = TML_PERF_SAMPLE, .sample.ip = 77};
  tml_perf_writer *writer;
  tml_sink out = {0};
  ASSERT_OK(tml_perf_writer_open(TML_PERF_FILE_FORM, &out, &writer, &error), &error);
  ASSERT_OK(tml_perf_writer_add_event(writer, &attr, (tml_perf_u64_list){0}, &error), &error);
  ASSERT_OK(tml_perf_writer_put(writer, &sample, &error), &error);
  ASSERT_OK(tml_perf_writer_finish(writer, &error), &error);
  tml_perf_writer_close(writer);

  tml_bytes file = keep_sink(&out);
  ck_assert_uint_eq(word_at(file, ENTRY_SIZE), attr_sizes[_i] + 16);
  ck_assert_uint_eq(samples_of(file).at[0].ip, 77);
  assert_exact(file);
  assert_exact(patched(file, word_at(file, ATTRS_OFFSET) + 4, 0, 4));
}

/* It is the same eight letters in both byte orders. */
LOOP_TEST(the_old_magic_is_kept, 2) {
  tml_bytes file = patched(fixture(_i ? "big-endian" : "plain"), 0, TML_PERF_MAGIC_V1, 8);
  ASSERT_OK(checked(file, &error), &error);
  assert_exact(file);
}

LOOP_TEST(concatenation_is_named, FIXTURE_COUNT) {
  tml_bytes one = fixture(fixtures[_i]);
  uint8_t *two = copy_of(one, one.size);
  memcpy(two + one.size, one.data, one.size);
  assert_fault(tml_bytes_of(two, 2 * one.size), TML_INVALID, "concatenated");
  ck_assert_uint_eq(error.offset, one.size);
}

LOOP_TEST(a_cut_at_any_byte_gives_the_records_before_it, 3) {
  tml_bytes file = fixture(fixtures[_i]);
  sample_views all = samples_of(file);
  bool is_pipe = word_at(file, HEADER_SIZE) == 16;
  for (size_t size = 8, whole = 0; size < file.size; size += 3) {
    while (whole < all.count && all.at[whole].end <= size)
      whole++;
    tml_status status = checked(tml_bytes_of(file.data, size), &error);
    if ((status != TML_TRUNCATED && !(is_pipe && status == TML_OK)) ||
        samples_of(tml_bytes_of(file.data, size)).count != whole)
      ck_abort_msg("cut at %zu: status %d, %s", size, status, error.message);
  }
}

TEST(a_killed_recording_is_read_as_far_as_it_goes) {
  tml_bytes file = fixture("chains"), killed = patched(file, DATA_SIZE, 0, 8);
  killed.size = word_at(file, DATA_OFFSET) + word_at(file, DATA_SIZE);
  assert_fault(killed, TML_TRUNCATED, "killed");
  ck_assert_uint_eq(samples_of(killed).count, samples_of(file).count);
  ck_assert_int_eq(shell("tracemill stats %s", write_scratch("killed", killed)).code, 3);
}

TEST(a_recording_without_records_is_not_a_killed_one) {
  ASSERT_OK(checked(assembled(FILE_START ATTR), &error), &error);
  ASSERT_OK(checked(assembled(FILE_START ATTR "FEATURE_ARCH text=\"arm\"\n"), &error), &error);
}

TEST(messages_after_a_pipe_cut_it_short) {
  outcome result = shell("(cat %s; echo '[ perf record: Woken up 1 times ]') | tracemill check -",
                         fixture_path("pipe", "data"));
  ck_assert_int_eq(result.code, 3);
  ASSERT_CONTAINS(result.errors, "recorder's messages");
}

TEST(a_damaged_container_is_explained) {
  tml_bytes file =
      assembled(FILE_START ATTR "DATA\n" SAMPLE(1, 5) "END\nFEATURE_ARCH text=\"a\"\n");
  uint64_t data = word_at(file, DATA_OFFSET), ids = data - 16, table = data + 32;
  assert_fault(patched(file, HEADER_SIZE, 1 << 20, 8), TML_INVALID, "limit");
  assert_fault(patched(file, ENTRY_SIZE, 0, 8), TML_INVALID, "entries of 0");
  assert_fault(patched(file, ids, 8, 8), TML_INVALID, "overlaps");
  assert_fault(patched(file, ids + 8, 12, 8), TML_INVALID, "inside an id");
  assert_fault(patched(file, table, data, 8), TML_INVALID, "overlaps");
  assert_fault(patched(file, data + 6, 40, 2), TML_INVALID, "past the end of the data section");
  assert_fault(patched(file, data + 6, 4000, 2), TML_INVALID, "past the end of the data section");
  assert_fault(patched(file, data + 6, 24, 2), TML_INVALID, "past the end of its record");
  ck_assert(error.offset == data && !strcmp(error.record, "SAMPLE") &&
            !strcmp(error.field, "time"));
}

static void put_record(tml_sink *sink, tml_perf_record record) {
  ASSERT_OK(tml_put_record(sink, &tml_perf_record_type, &(tml_perf_params){0}, &record, &error),
            &error);
}

/* A pipe whose records are one zstd frame, in payloads of `step` bytes with rounds between them. */
static tml_bytes compressed_pipe(tml_bytes records, size_t step, uint32_t which) {
  static uint8_t frame[1 << 16];
  size_t size = ZSTD_compress(frame, sizeof frame, records.data, records.size, 1);
  ck_assert(!ZSTD_isError(size));
  tml_sink out = {0};
  tml_put(&out, assembled(PIPE_START ATTR));
  for (size_t at = 0; at < size; at += step) {
    tml_bytes payload = tml_bytes_of(frame + at, size - at < step ? size - at : step);
    put_record(&out, (tml_perf_record){.which = which, .compressed.data = payload});
    put_record(&out, (tml_perf_record){.which = TML_PERF_FINISHED_ROUND});
  }
  return keep_sink(&out);
}

static tml_bytes records_of(const char *text) {
  size_t start = assembled(PIPE_START ATTR).size;
  tml_bytes pipe = assembled(text_of(PIPE_START ATTR "%s", text));
  return tml_bytes_of(pipe.data + start, pipe.size - start);
}

LOOP_TEST(a_compressed_record_may_straddle_payloads, 2) {
  uint32_t which = _i ? TML_PERF_COMPRESSED2 : TML_PERF_COMPRESSED;
  tml_bytes records = records_of(SAMPLE(1, 5) SAMPLE(2, 6) SAMPLE(3, 7));
  tml_bytes pipe = compressed_pipe(records, 5, which);
  sample_views samples = samples_of(pipe);
  ck_assert(samples.count == 3 && samples.at[2].time == 7);
  const char *path = write_scratch("in", pipe);
  ASSERT_BYTES(shell_ok("tracemill roundtrip %s -o -", path).out, pipe);

  assert_fault(compressed_pipe(tml_bytes_of(records.data, records.size - 1), 5, which),
               TML_TRUNCATED, "inside a compressed record");
  assert_fault(patched(pipe, assembled(PIPE_START ATTR).size + (_i ? 16 : 8), 0, 1), TML_INVALID,
               "zstd");
}

TEST(compressed_records_do_not_nest) {
  tml_sink inner = {0};
  put_record(&inner, (tml_perf_record){.which = TML_PERF_COMPRESSED});
  assert_fault(compressed_pipe(keep_sink(&inner), 99, TML_PERF_COMPRESSED), TML_INVALID, "inside");
}

/* Blocks of 4 bytes that each stand for 128 KiB of 8s, which read as records of 2056 bytes. */
TEST(expansion_is_limited) {
  tml_sink frame = {0}, pipe = {0};
  tml_put(&frame, TML_TEXT("\x28\xb5\x2f\xfd\x00\x58"));
  for (int i = 0; i < 1000; i++)
    tml_put(&frame, TML_TEXT("\x02\x00\x10\x08"));
  tml_put(&pipe, assembled(PIPE_START ATTR));
  put_record(&pipe,
             (tml_perf_record){.which = TML_PERF_COMPRESSED, .compressed.data = keep_sink(&frame)});
  assert_fault(keep_sink(&pipe), TML_INVALID, "limit of 10000 times");
}

TEST(a_long_simpleperf_record_is_split_and_joined) {
  const char *line = text_of("KERNEL_SYMBOL kallsyms=\"%0140000d\"\n", 1);
  tml_bytes file = assembled(text_of(FILE_START ATTR "DATA\n%s" SAMPLE(1, 5), line));
  uint64_t data = word_at(file, DATA_OFFSET);
  ck_assert_uint_eq(word_at(file, data), UINT64_C(0xffff000000008004));
  ck_assert_uint_eq(word_at(file, DATA_SIZE), 140012 + 4 * 8 + 32);
  ck_assert(strstr(dumped(file), line));
  assert_exact(file);

  assert_fault(patched(file, data + 14, 100, 2), TML_INVALID, "past the end");
  assert_fault(patched(file, data + 12, 3, 2), TML_INVALID, "not one whole record");
  assert_fault(patched(file, data + 65535, 99, 4), TML_INVALID, "among the pieces");
}

TEST(a_payload_outside_its_record_is_passed) {
  const char *records = "TRACING_DATA misc=0 data=\"12345678\"\n"
                        "AUXTRACE misc=0 offset=0 reference=0 index=0 tid=0 cpu=0 data=\"abc\"\n";
  ck_assert_uint_eq(records_of(records).size, 12 + 8 + 48 + 3);
  for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
    tml_bytes recording = assembled(text_of(
        "%s%s" SAMPLE(1, 5), is_pipe ? PIPE_START ATTR : FILE_START ATTR "DATA\n", records));
    ck_assert_uint_eq(samples_of(recording).count, 1);
    assert_exact(recording);
  }
  assert_exact(assembled(FILE_START ATTR "DATA\nINLINE_TRACING_DATA misc=0 data=\"old\"\n"));
}

TEST(the_index_of_aux_data_is_derived_and_checked) {
  const char *start = FILE_START ATTR "DATA\n" SAMPLE(
      1, 5) "AUXTRACE misc=0 offset=0 reference=0 index=0 tid=0 cpu=0 data=\"abc\"\nEND\n";
  tml_bytes file = assembled(text_of("%sFEATURE_AUXTRACE words=[0]\n", start));
  ASSERT_CONTAINS(dumped(file), "words=[1,232,48]");
  ASSERT_OK(checked(file, &error), &error);
  ASSERT_CONTAINS(dumped(assembled(text_of("%sFEATURE_AUXTRACE\n", start))), "words=[232,48]");

  file = patched(file, file.size - 16, 200, 8);
  assert_fault(file, TML_INVALID, "index of AUX data");
  assert_exact(file);
}

TEST(what_is_unknown_is_kept_and_counted) {
  tml_bytes file = assembled(FILE_START ATTR "DATA\nUnknownRecord type=999 misc=0 tail=\"abc\"\n"
                                             "FINISHED_ROUND misc=0 tail=\"de\"\n"
                                             "END\nFEATURE misc=0 id=77 data=\"xyz\"\n");
  const char *path = write_scratch("in", file);
  assert_exact(file);
  ASSERT_CONTAINS(shell_ok("tracemill stats --json %s", path).text, "\"trailing_bytes\":5");
  outcome result = shell_ok("tracemill check %s", path);
  ASSERT_CONTAINS(result.errors, "records are of an unknown type: 1");
  ASSERT_CONTAINS(result.errors, "have no known layout: 1");
}

#define BRANCHING(id, branch_sample_type)                                                          \
  "ATTR misc=0 attr.type=HARDWARE attr.config=4 attr.period=1 attr.sample_type=0x14800 "           \
  "attr.read_format=0 attr.flags=0 attr.wakeup=0 attr.bp_type=0 attr.config1=0 attr.extensions=2 " \
  "attr.config2=0 attr.branch_sample_type=" #branch_sample_type " ids=[" #id "]\n"

/* The kernel writes the counter, 3, before the weight, 777. */
TEST(a_sample_has_the_branch_counters_that_another_event_of_its_group_asks_for) {
#define BRANCH "\n\tbranches: from=0x10 to=0x20 flags=0x0\n"
  tml_bytes file =
      assembled(FILE_START BRANCHING(7, 0x8)
                    BRANCHING(8, 0x80000) "DATA\n"
                                          "SAMPLE misc=2 identifier=7 weight=3 "
                                          "tail=\"\\x09\\x03\\x00\\x00\\x00\\x00\\x00\\x00\"" BRANCH
                                          "SAMPLE misc=2 identifier=7 weight=5" BRANCH);
  ASSERT_CONTAINS(dumped(file), "identifier=7 branch_counters=[3] weight=777" BRANCH
                                "SAMPLE misc=0x2 identifier=7 weight=5\n");
  assert_exact(file);
}

/* The bytes follow the kernel's perf_record_schedstat_cpu and perf_record_schedstat_domain. */
TEST(the_records_and_features_of_linux_7_are_decoded) {
  tml_bytes file = assembled(
      PIPE_START
      "ATTR misc=0 attr.type=SOFTWARE attr.config=0 attr.period=1 attr.sample_type=0 "
      "attr.read_format=0 attr.flags=0 attr.wakeup=0 attr.bp_type=0 attr.config1=0 "
      "attr.extensions=8 attr.config2=0 attr.branch_sample_type=0 attr.sample_regs_user=0 "
      "attr.sample_stack_user=0 attr.clockid=0 attr.sample_regs_intr=0 attr.aux_watermark=0 "
      "attr.sample_max_stack=0 attr.aux_sample_size=0 attr.aux_action=0 attr.sig_data=0 "
      "attr.config3=0 attr.tail=\"\\x05\\x00\\x00\\x00\\x00\\x00\\x00\\x00\"\n"
      "FEATURE misc=0 id=33 data=\"\\x3e\\x00\\x00\\x00\\x02\\x00\\x00\\x00\"\n"
      "FEATURE misc=0 id=34 data=\"\\x40\\x00\\x00\\x00\"\n"
      "FEATURE_CPU_DOMAINS layout=17 most_domains=1\n\tcpu=3\n"
      "\t\tdomain=0 name.text=\"SMT\" mask.text=\"0c\" cpus.text=\"2-3\"\n");
  static const uint32_t records[] = {85, 72 << 16, 9, 0, 3, 17, 1,  0,        2, 3, 4, 5,
                                     6,  0,        7, 0, 8, 0,  86, 32 << 16, 9, 0, 3, 17 | 1 << 16,
                                     10, 11};
  tml_sink whole = {0};
  tml_put(&whole, file);
  tml_put(&whole, tml_bytes_of(records, sizeof records));
  file = keep_sink(&whole);
  const char *text = dumped(file);
  ASSERT_CONTAINS(text, "\n# attr_tail config4=0x5\nFEATURE_ELF_MACHINE machine=62 flags=0x2\n"
                        "FEATURE_CACHE_LINE size=64\n");
  ASSERT_CONTAINS(text,
                  "SCHEDSTAT_CPU misc=0x0 time=9 cpu=3 layout=17 yields=1 legacy=0 schedules=2 "
                  "went_idle=3 wakeups=4 local_wakeups=5 run_time=6 wait_time=7 slices=8\n"
                  "SCHEDSTAT_DOMAIN misc=0x0 time=9 cpu=3 layout=17 domain=1 counts=[10,11]\n");
  assert_exact(file);
}

TEST(a_piped_file_is_spooled_in_tmpdir) {
  const char *path = fixture_path("plain", "data");
  outcome result = shell("cat %s | TMPDIR=$T/absent tracemill check -", path);
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, scratch("absent"));
  ck_assert_str_eq(
      shell_ok("mkdir $T/tmp; cat %s | TMPDIR=$T/tmp tracemill check - >$T/out; ls $T/tmp", path)
          .text,
      "");
}
