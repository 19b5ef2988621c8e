/* Sources, sinks and quoting. */
#include "generated/go2/go2.h"
#include "runtime/file.h"
#include "tests/support/support.h"

#include <errno.h>

static tml_status read_one_byte(void *context, uint8_t *buffer, size_t *size, tml_error *error) {
  (void)error;
  tml_reader *in = context;
  *size = tml_left(in) ? 1 : 0;
  buffer[0] = *size ? *in->at++ : 0;
  return *size ? TML_OK : TML_END;
}

TEST(a_record_longer_than_the_buffer_is_read_from_a_trickle) {
  tml_sink file = {0};
  tml_error error;
  const tml_go2_params params = {.version = 26};
  tml_bytes text = tml_text(text_of("%*s", 1000000, "end"));
  tml_go2_record record = {.which = TML_GO2_STRING, .string = {.id = 1, .data = text}};
  ASSERT_OK(tml_put_record(&file, &tml_go2_record_type, &params, &record, &error), &error);

  tml_reader in = tml_reader_of(keep_sink(&file));
  tml_source source = tml_source_of_hook(read_one_byte, &in);
  tml_bytes wire;
  ASSERT_OK(tml_source_decode(&source, &tml_go2_record_type, &params, &record, &wire, &error),
            &error);
  ASSERT_BYTES(record.string.data, text);
  ck_assert_int_eq(
      tml_source_decode(&source, &tml_go2_record_type, &params, &record, &wire, &error), TML_END);
  tml_source_free(&source);
}

TEST(a_length_past_the_record_limit_is_refused_before_it_is_read) {
  tml_source source = tml_source_of_bytes(TML_TEXT("\x05\x01\xff\xff\xff\xff\x7f"));
  tml_go2_record record;
  tml_bytes wire;
  tml_error error;
  ck_assert_int_eq(tml_source_decode(&source, &tml_go2_record_type, &(tml_go2_params){26}, &record,
                                     &wire, &error),
                   TML_INVALID);
  ASSERT_CONTAINS(error.message, "limit of 268435456 bytes");
  ck_assert_str_eq(error.field, "data");
}

TEST(skipping_past_the_end_says_how_much_is_missing) {
  tml_source source = tml_source_of_bytes(TML_TEXT("abcdef"));
  tml_error error;
  ASSERT_OK(tml_source_skip(&source, 2, &error), &error);
  ck_assert_uint_eq(tml_source_offset(&source), 2);
  ck_assert_int_eq(tml_source_skip(&source, 10, &error), TML_TRUNCATED);
  ASSERT_CONTAINS(error.message, "6 bytes are missing");
}

static int refuse_writing(void *context, tml_bytes bytes) {
  (void)bytes;
  ++*(int *)context;
  return ENOSPC;
}

TEST(a_failed_write_sticks_and_is_not_tried_again) {
  int calls = 0;
  tml_error error;
  tml_sink sink = tml_sink_of_hook(refuse_writing, &calls);
  for (int i = 0; i < 100000; i++)
    tml_put_text(&sink, "0123456789");
  ck_assert_int_eq(tml_sink_flush(&sink, &error), TML_IO);
  ck_assert_int_eq(calls, 1);
  ASSERT_CONTAINS(error.message, strerror(ENOSPC));
  tml_sink_free(&sink);
}

TEST(numbers_print_as_printf_prints_them) {
  uint64_t seed = 2;
  for (int i = 0; i < 2000; i++) {
    uint64_t power = 1;
    for (int digits = i / 2; digits && i < 40; digits--)
      power *= 10;
    unsigned long long value = i < 40 ? power - (uint64_t)i % 2 : next_random(&seed) >> i % 64;
    tml_sink sink = {0};
    tml_put_unsigned(&sink, value);
    tml_put_signed(&sink, (int64_t)~value);
    tml_put_hex(&sink, value);
    ASSERT_BYTES(keep_sink(&sink),
                 tml_text(text_of("%llu%lld%llx", value, (long long)~value, value)));
  }
}

/* What Go's strconv.Quote gives. */
static const char *const quotations[][2] = {
    {"\a\b\f\n\r\t\v\\\"'", "\"\\a\\b\\f\\n\\r\\t\\v\\\\\\\"'\""},
    {"\x1b\x7f", "\"\\x1b\\x7f\""},
    {"\xc2\x85\xc2\xa0\xc2\xa1", "\"\\u0085\\u00a0\xc2\xa1\""},
    {"\xe2\x80\x8b\xef\xbf\xbd", "\"\\u200b\xef\xbf\xbd\""},
    {"\xf0\x9f\xab\xa8\xf0\x9f\xab\xa9",
     "\"\xf0\x9f\xab\xa8\\U0001fae9\""}, /* Unicode 15.0, then 16.0. */
    {"\xc0\x80\xed\xa0\x80\xf4\x90\x80\x80", "\"\\xc0\\x80\\xed\\xa0\\x80\\xf4\\x90\\x80\\x80\""},
    {"\xe4\xb8", "\"\\xe4\\xb8\""},
};

LOOP_TEST(text_is_quoted_as_go_quotes_it, TML_COUNT(quotations)) {
  tml_sink sink = {0};
  tml_put_quoted(&sink, tml_text(quotations[_i][0]));
  ASSERT_BYTES(keep_sink(&sink), tml_text(quotations[_i][1]));
}

TEST(any_bytes_come_back_from_their_quotation) {
  const tml_go2_params params = {.version = 26};
  uint64_t seed = 3;
  for (int i = 0; i < 2000; i++) {
    uint64_t bytes[] = {next_random(&seed), next_random(&seed) | UINT64_C(0x8080c0808080e080)};
    tml_go2_record record = {.which = TML_GO2_STRING,
                             .string.data = tml_bytes_of(bytes, sizeof bytes)},
                   parsed;
    tml_sink text = {0};
    tml_error error;
    tml_print(&text, &tml_go2_record_type, &params, &record);
    tml_source source = tml_source_of_bytes(keep_sink(&text));
    tml_parser parser = tml_parser_of(&source);
    if (tml_parser_next(&parser, &error) != TML_OK ||
        tml_parser_read(&parser, &tml_go2_record_type, &params, &parsed, &error) != TML_OK)
      ck_abort_msg("%s", error.message);
    ASSERT_BYTES(parsed.string.data, record.string.data);
    tml_parser_free(&parser);
  }
}
