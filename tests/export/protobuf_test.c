/* The expected bytes are those of the protocol buffer encoding guide. */
#include "tests/export/message.h"
#include "toolkit/base/protobuf.h"

TEST(scalars_are_spelt_as_the_guide_says) {
  tml_sink sink = {0};
  tml_proto_unsigned(&sink, 1, 150);
  tml_proto_string(&sink, 2, TML_TEXT("testing"));
  tml_proto_signed(&sink, 1, -2);
  tml_proto_fixed64(&sink, 47, 0x0102);
  ASSERT_BYTES(keep_sink(&sink), TML_TEXT("\x08\x96\x01\x12\x07testing"
                                          "\x08\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"
                                          "\xf9\x02\x02\x01\0\0\0\0\0\0"));
}

static const size_t sizes[] = {0, 123, 124, 125, 127, 128, 16383, 16384, 70000};

LOOP_TEST(a_nested_message_gets_its_length_whatever_that_takes, TML_COUNT(sizes)) {
  const char *text = text_of("%*s", (int)sizes[_i], "");
  tml_sink sink = {0};
  size_t outer = tml_proto_open(&sink, 3);
  tml_proto_string(&sink, 1, tml_text(text));
  tml_proto_unsigned(&sink, 2, 7);
  tml_proto_close(&sink, outer);
  tml_bytes inner = field_of(keep_sink(&sink), 3).bytes;
  ASSERT_BYTES(field_of(inner, 1).bytes, tml_text(text));
  ck_assert_uint_eq(field_of(inner, 2).value, 7);
}

TEST(a_string_is_always_utf8) {
  tml_sink sink = {0};
  tml_proto_string(&sink, 1, TML_TEXT("\xff\0é\xe2\x82"));
  ASSERT_BYTES(field_of(keep_sink(&sink), 1).bytes, TML_TEXT("\ufffd\0é\ufffd\ufffd"));
}

TEST(a_stored_number_of_any_width_reads_back) {
  for (unsigned bits = 0; bits < 128; bits++) {
    uint64_t value = (UINT64_C(1) << bits / 2) - bits % 2;
    uint8_t bytes[TML_PROTO_FIELD_ROOM], plain[TML_MAX_ULEB];
    tml_bytes field = tml_bytes_of(bytes, (size_t)(tml_proto_store(bytes, 56, value) - bytes));
    ck_assert_uint_eq(field_of(field, 56).value, value);
    ck_assert_uint_eq(field.size, 2 + (size_t)(tml_store_uleb(plain, value) - plain));
  }
}
