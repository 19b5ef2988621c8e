#include "tests/perf_file/recordings.h"

#include "toolkit/perf/check.h"
#include "toolkit/perf/file/tally.h"
#include "toolkit/perf/text/text.h"

const char *const fixtures[] = {"plain",           "chains",     "pipe",
                                "two-events",      "stack-dump", "big-endian",
                                "big-endian-pipe", "compressed", "big-endian-compressed"};

const char *fixture_path(const char *name, const char *ending) {
  return text_of("tests/fixtures/perf/%s.%s", name, ending);
}

tml_bytes fixture(const char *name) {
  return read_file(fixture_path(name, "data"));
}

tml_bytes assembled(const char *text) {
  tml_source source = tml_source_of_bytes(tml_text(text));
  tml_parser parser = tml_parser_of(&source);
  tml_sink out = {0};
  tml_error error;
  ASSERT_OK(tml_parser_next(&parser, &error), &error);
  tml_status status = tml_perf_assemble(&parser, &out, &error);
  ck_assert_msg(status == TML_OK, "line %d, %s: %s", (int)error.line, error.field, error.message);
  tml_parser_free(&parser);
  return keep_sink(&out);
}

const char *dumped(tml_bytes recording) {
  tml_perf_reader *reader;
  tml_sink out = {0};
  tml_error error;
  ASSERT_OK(tml_perf_reader_open_bytes(recording, &reader, &error), &error);
  ASSERT_OK(tml_perf_dump(reader, &out, &error), &error);
  tml_perf_reader_close(reader);
  return (const char *)keep_sink(&out).data;
}

tml_status checked(tml_bytes recording, tml_error *error) {
  tml_perf_reader *reader;
  uint64_t records;
  tml_status status = tml_perf_reader_open_bytes(recording, &reader, error);
  if (status == TML_OK)
    status = tml_perf_check(reader, &records, NULL, error);
  tml_perf_reader_close(reader);
  return status;
}

void assert_exact(tml_bytes recording) {
  tml_perf_reader *reader;
  tml_tally tally = {0};
  tml_sink copy = {0};
  tml_error error;
  ASSERT_OK(tml_perf_reader_open_bytes(recording, &reader, &error), &error);
  ASSERT_OK(tml_perf_roundtrip(reader, &tally, &copy, &error), &error);
  ck_assert_msg(!tally.differs, "%s", tally.difference.message);
  tml_perf_reader_close(reader);
  tml_tally_free(&tally);
  ASSERT_BYTES(keep_sink(&copy), recording);
  ASSERT_BYTES(assembled(dumped(recording)), recording);
}

uint8_t *copy_of(tml_bytes bytes, size_t extra) {
  tml_sink copy = {0};
  tml_put(&copy, bytes);
  while (extra--)
    tml_put_char(&copy, 0);
  return (uint8_t *)keep_sink(&copy).data;
}

sample_views samples_of(tml_bytes recording) {
  sample_views views = {0};
  tml_perf_reader *reader;
  tml_perf_item item;
  tml_error error;
  tml_status status = tml_perf_reader_open_bytes(recording, &reader, &error);
  while (status == TML_OK && views.count < TML_COUNT(views.at) &&
         (status = tml_perf_reader_next(reader, &item, &error)) == TML_OK) {
    const tml_perf_sample *sample = &item.record.sample;
    if (item.record.which == TML_PERF_SAMPLE)
      views.at[views.count++] =
          (sample_view){sample->time, sample->ip, sample->tid, item.offset + item.wire.size};
  }
  tml_perf_reader_close(reader);
  return views;
}

size_t count_of(const char *text, const char *part) {
  size_t count = 0;
  for (; (text = strstr(text, part)) != NULL; text++)
    count++;
  return count;
}
