/* Writing: exact copies, and edited dumps. */
#include "tests/perf_file/recordings.h"
#include "toolkit/perf/writer.h"

static tml_error error;

LOOP_TEST(a_recording_comes_back_the_same_with_nothing_copied, FIXTURE_COUNT) {
  const char *path = fixture_path(fixtures[_i], "data");
  outcome result = shell_ok("tracemill roundtrip --json %s -o $T/copy", path);
  ASSERT_CONTAINS(result.text, "\"identical\":true");
  ASSERT_CONTAINS(result.text, "\"verbatim\":{}");
  ASSERT_BYTES(read_file(scratch("copy")), read_file(path));
  ck_assert(!strstr(dumped(read_file(path)), "tail="));
}

LOOP_TEST(a_dump_assembles_to_the_same_bytes, PLAIN_FIXTURE_COUNT) {
  const char *path = fixture_path(fixtures[_i], "data");
  ASSERT_BYTES(shell_ok("tracemill dump %s | tracemill assemble - -o -", path).out,
               read_file(path));
}

TEST(the_dump_of_a_compressed_file_assembles_uncompressed) {
  tml_bytes plain = assembled(dumped(fixture("compressed")));
  const char *stats = shell_ok("tracemill stats %s", write_scratch("plain", plain)).text;
  ck_assert(!strstr(stats, "COMPRESSED") && !strstr(dumped(plain), "FEATURE_COMPRESSED"));
  const char *records = "tracemill dump %s | sed -n '1,/^END/p'";
  ASSERT_BYTES(shell_ok(records, scratch("plain")).out,
               shell_ok(records, fixture_path("compressed", "data")).out);
}

LOOP_TEST(an_edited_dump_is_a_valid_file, FIXTURE_COUNT) {
  tml_bytes edited = shell_ok("tracemill dump %s | sed 's/\"child\"/\"a much longer name\"/; "
                              "s/\"fixture\"/\"%0100d\"/; /^FEATURE_CPU_NAME/d; /^EXIT/d' | "
                              "tracemill assemble - -o -",
                              fixture_path(fixtures[_i], "data"), 7)
                         .out;
  ASSERT_OK(checked(edited, &error), &error);
  const char *text = dumped(edited);
  ASSERT_CONTAINS(text, "name=\"a much longer name\"");
  ck_assert(strstr(text, text_of("FEATURE_HOSTNAME text=\"%0100d\"", 7)));
  ck_assert(!strstr(text, "FEATURE_CPU_NAME") && strstr(text, "FEATURE_CPU_ID"));
  ck_assert_uint_eq(samples_of(edited).count, samples_of(fixture(fixtures[_i])).count);
}

TEST(a_small_file_has_the_bytes_that_the_format_says) {
  static const uint64_t words[] = {
      0x32454c4946524550,
      104,
      80,
      120,
      80,
      200,
      32,
      0,
      0,
      1 << 10,
      0,
      0,
      0, /* header */
      7,
      8, /* ids */
      0x4000000001,
      0,
      1,
      7,
      0,
      0x40000,
      0,
      0,
      104,
      16, /* attr */
      0x0020000200000009,
      0x1000,
      0x100000001,
      5, /* sample */
      248,
      8,
      4096, /* feature */
  };
  uint8_t wanted[sizeof words];
  for (size_t i = 0; i < TML_COUNT(words); i++)
    tml_store_le(wanted + 8 * i, words[i], 8);
  ASSERT_BYTES(
      assembled(FILE_START ATTR "DATA\n" SAMPLE(1, 5) "END\nFEATURE_TOTAL_MEMORY kilobytes=4096\n"),
      tml_bytes_of(wanted, sizeof wanted));
}

static const char *const arrangements[] = {
    "PLACE part=DATA\nPLACE part=FEATURE index=6\nPLACE part=FEATURE index=3\n"
    "PLACE part=FEATURE index=19\nPLACE part=IDS\nPLACE part=ATTRS\n",
    "GAP bytes=\"a\"\nPLACE part=IDS\nPLACE part=ATTRS\nPLACE part=EVENT_NAMES\nPLACE part=DATA\n"
    "GAP bytes=\"b\"\nPLACE part=FEATURE index=19\nGAP bytes=\"c\"\nPLACE part=FEATURE index=3\n"
    "PLACE part=FEATURE index=6\nGAP bytes=\"d\"\n",
    "ATTR_SIZE event=0 size=0\nPIN part=FEATURE index=19 offset=0\n",
    "PIN part=FEATURE index=19 offset=99999\n",
};

LOOP_TEST(any_arrangement_of_sections_is_kept, TML_COUNT(arrangements)) {
  tml_bytes file = assembled(
      text_of(FILE_START ATTR "DATA\n" SAMPLE(1, 5) "END\nFEATURE_HOSTNAME text=\"h\"\n"
                                                    "FEATURE_ARCH text=\"a\"\nFEATURE_STAT\n%s",
              arrangements[_i]));
  ASSERT_CONTAINS(dumped(file), arrangements[_i]);
  ASSERT_OK(checked(file, &error), &error);
  assert_exact(file);
}

TEST(the_oldest_files_are_kept) {
  tml_bytes file = assembled("Trace perf\nHEADER form=FILE magic=PERFFILE no_bitmap=1\n" ATTR
                             "event_names\n\tconfig=0 name=\"cycles\"\nDATA\n" SAMPLE(1, 5));
  ASSERT_BYTES(tml_bytes_of(file.data, 10), TML_TEXT("PERFFILE\x48\0"));
  assert_exact(file);
  assert_exact(assembled(FILE_START ATTR "EVENT_NAMES bytes=\"odd\"\n"));
  assert_exact(assembled("Trace perf\nHEADER form=PIPE magic=PERFFILE\n" ATTR));

  tml_perf_reader *reader;
  tml_perf_event_name name;
  ASSERT_OK(tml_perf_reader_open_bytes(file, &reader, &error), &error);
  tml_perf_event_name_list names = tml_perf_reader_event_names(reader);
  ck_assert(tml_perf_event_name_next(&names, &(tml_perf_params){0}, &name));
  ASSERT_BYTES(name.name, TML_TEXT("cycles"));
  tml_perf_reader_close(reader);
}

static const struct {
  const char *text, *complaint;
} bad_dumps[] = {
    {"Trace perf\n" ATTR, ":2:1: expected a line such as \"HEADER"},
    {FILE_START "HEADER form=FILE magic=PERFILE2\n", ":3:1: a dump has one HEADER"},
    {FILE_START ATTR SAMPLE(1, 5), ":4:1: a record stands between the lines DATA and END"},
    {FILE_START "DATA\n" SAMPLE(1, 5), ":4:1: record SAMPLE: no attr"},
    {FILE_START ATTR "DATA\nSAMPLE misc=2 ip=1 pid=1 tid=1\n", "field time: it is missing"},
    {FILE_START ATTR "DATA\n" SAMPLE(1, 5) "END\n" ATTR, ":7:1: a file's events stand before"},
    {FILE_START ATTR "DATA\nSPLIT_END\n", ":5:1: write the records themselves"},
    {FILE_START "FEATURE misc=0 id=256\n", ":3:1: a feature's id is below 256"},
    {FILE_START ATTR "DATA\nEVENT_ID\n\tattr=1 id=1\n", "it names event 1, but there are 1"},
    {FILE_START "SAMPEL\n", ":3:1: no record is called SAMPEL"},
    {PIPE_START "DATA\n", ":3:1: the pipe form has nothing but records"},
};

LOOP_TEST(a_bad_dump_is_refused_at_its_place, TML_COUNT(bad_dumps)) {
  outcome result = shell("tracemill assemble %s -o $T/out; code=$?; ls $T; exit $code",
                         write_scratch("in", tml_text(bad_dumps[_i].text)));
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, bad_dumps[_i].complaint);
  ck_assert(!strstr(result.text, "\nout\n"));
}

LOOP_TEST(the_writer_takes_more_records_than_it_keeps_in_memory, 2) {
  enum { COUNT = 200000 };
  tml_perf_event_attr attr = {.sample_type = TML_PERF_SAMPLE_TYPE_IP};
  tml_perf_feature_section arch = {.which = TML_PERF_FEATURE_ARCH,
                                   .feature_arch.text = TML_TEXT("arm")};
  tml_perf_writer *writer;
  tml_sink out = {0};
  ASSERT_OK(tml_perf_writer_open((tml_perf_form)_i, &out, &writer, &error), &error);
  ASSERT_OK(tml_perf_writer_add_event(writer, &attr, (tml_perf_u64_list){0}, &error), &error);
  tml_status status = TML_OK;
  for (uint64_t ip = 0; ip < COUNT && status == TML_OK; ip++)
    status = tml_perf_writer_put(
        writer, &(tml_perf_record){.which = TML_PERF_SAMPLE, .sample.ip = ip}, &error);
  ASSERT_OK(status, &error);
  ASSERT_OK(tml_perf_writer_set_feature(writer, TML_PERF_FEATURE_ID_ARCH, &arch, &error), &error);
  ASSERT_OK(tml_perf_writer_finish(writer, &error), &error);
  tml_perf_writer_close(writer);

  tml_perf_reader *reader;
  tml_perf_item item;
  uint64_t in_order = 0;
  ASSERT_OK(tml_perf_reader_open_bytes(keep_sink(&out), &reader, &error), &error);
  while (tml_perf_reader_next(reader, &item, &error) == TML_OK)
    in_order += item.record.which == TML_PERF_SAMPLE && item.record.sample.ip == in_order;
  ck_assert_uint_eq(in_order, COUNT);
  ck_assert(tml_perf_reader_feature(reader, TML_PERF_FEATURE_ID_ARCH, &arch));
  ASSERT_BYTES(arch.feature_arch.text, TML_TEXT("arm"));
  tml_perf_reader_close(reader);
}
