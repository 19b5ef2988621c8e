/* Redacting FXT. */
#include "tests/redact/helpers.h"

#define SERVER "tests/fixtures/fxt/server.fxt"

static outcome redact_server(const char *flags) {
  return shell_ok("tracemill redact " SERVER " -o $T/out --map $T/map %s >$T/report && "
                  "tracemill dump $T/out",
                  flags);
}

TEST(every_text_but_the_formats_own_becomes_a_pseudonym) {
  redact_server("");
  ck_assert_str_eq(shell_ok("tracemill dump $T/out | grep -o '=\"[^\"]*\"' | "
                            "grep -Ev '^=\"(t|f|/p)_[0-9a-z]{13}\"$' | LC_ALL=C sort -u")
                       .text,
                   "=\"incoming_weight\"\n=\"outgoing_weight\"\n=\"process\"\n=\"weight\"\n");
  ASSERT_LACKS(read_file(scratch("out")), "alice");
}

TEST(keeping_everything_changes_no_fxt_record) {
  ASSERT_BYTES(redact_server(KEEP_ALL).out, shell_ok("tracemill dump " SERVER).out);
}

TEST(a_backtrace_stays_inside_its_mapping) {
  const char *dump = redact_server("").text;
  uint64_t start = number_in(dump, "Mapping", " address="),
           frame = number_in(dump, "Backtrace", "[");
  ck_assert_uint_ne(start, 0x500000);
  ck_assert_uint_lt(frame - start, number_in(dump, "Mapping", " size="));
  ck_assert_uint_eq(frame, strtoull(pseudonym_of("0x", "0x500100"), NULL, 0));
}

TEST(an_arguments_name_is_the_formats_only_in_its_own_record_and_provider) {
  outcome dump = redact_dump("Trace fxt\nMagic\n"
                             "ProviderInfo id=1 name=\"a\"\nString index=1 text=\"process\"\n"
                             "ProviderInfo id=2 name=\"b\"\nString index=1 text=\"other\"\n"
                             "KernelObject object=Thread name_ref=0 koid=1\n"
                             "\tKoidArg name_ref=1 value=11\n"
                             "ProviderSection id=1\n"
                             "KernelObject object=Thread name_ref=0 koid=2\n"
                             "\tKoidArg name_ref=1 value=22\n"
                             "Wakeup cpu=0 ticks=1 tid=2\n\tKoidArg name_ref=1 value=33\n",
                             "");
  ASSERT_CONTAINS(dump.text, "KoidArg name_ref=1 value=11");
  ASSERT_CONTAINS(dump.text, "KoidArg name_inline=1 name=\"process\" value=22");
  ASSERT_CONTAINS(dump.text, "KoidArg name_ref=1 value=33");
  ASSERT_LACKS(dump.out, "text=\"process\"");
}

static const char undecodable[] = "Trace fxt\nMagic\n"
                                  "UnknownRecord type=12 tail=\"secret 1\"\n"
                                  "Wakeup cpu=0 ticks=1 tid=2 tail=\"secret 2\"\n"
                                  "\tUnknownArg type=15 name_ref=0 tail=\"secret 3\"\n"
                                  "\tBlobArg name_ref=0 value=\"secret 4\"\n"
                                  "\tBoolArg name_ref=0 value=1\n";

TEST(what_cannot_be_decoded_is_removed_and_counted) {
  outcome dump = redact_dump(undecodable, "");
  ASSERT_CONTAINS(dump.errors, "2 records or parts of unknown kinds were removed");
  ck_assert_str_eq(dump.text, "Trace fxt\nMagic\nWakeup cpu=0 ticks=1 tid=2\n"
                              "\tBlobArg name_ref=0\n\tBoolArg name_ref=0 value=1\n");
}

TEST(what_cannot_be_decoded_can_stay) {
  outcome dump = redact_dump(undecodable, "--keep unknown");
  ASSERT_CONTAINS(dump.text, "secret 1");
  ASSERT_CONTAINS(dump.text, "secret 2");
  ASSERT_CONTAINS(dump.text, "secret 3");
  ASSERT_LACKS(dump.out, "secret 4");
}

TEST(dirty_padding_goes_even_if_the_text_stays) {
  write_scratch("in", TML_TEXT("\x10\x00\x04\x46\x78\x54\x16\x00"
                               "\x22\x00\x01\x00\x02\x00\x00\x00"
                               "oksecret"));
  shell_ok("tracemill redact $T/in -o $T/out " KEEP_ALL);
  ASSERT_LACKS(read_file(scratch("out")), "secret");
  ASSERT_CONTAINS(shell_ok("tracemill dump $T/out").text, "text=\"ok\"");
}

TEST(a_cut_fxt_file_keeps_its_whole_records) {
  ck_assert_int_eq(shell("head -c 1001 " SERVER " | tracemill redact - -o $T/out").code, 3);
  ck_assert_str_eq(shell_ok("tracemill dump $T/out | wc -l").text,
                   shell("head -c 1001 " SERVER " | tracemill dump - | wc -l").text);
}
