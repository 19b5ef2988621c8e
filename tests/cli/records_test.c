/* stats, dump, assemble and roundtrip, as a user runs them. */
#include "tests/support/support.h"
#include "toolkit/go/writer.h"

#define HEADER "go 1.26 trace\0\0\0"
#define BATCH(size) "\x01\x01\x02\x03" size "\x80\x80\x80\x80\x80\x80\x80\x80\x00"

static const char small_dump[] = "Trace Go1.26\n"
                                 "EventBatch gen=1 m=2 time=3 size=7\n"
                                 "Strings\n"
                                 "String id=1\n"
                                 "\tdata=\"abc\"\n"
                                 "EndOfGeneration\n";

static tml_bytes small_trace(void) {
  return TML_TEXT(HEADER BATCH("\x87") "\x04\x05\x01\x03"
                                       "abc"
                                       "\x34");
}

TEST(a_dump_and_its_bytes_give_each_other) {
  write_scratch("trace", small_trace());
  ck_assert_str_eq(shell_ok("tracemill dump $T/trace").text, small_dump);
  ASSERT_BYTES(shell_ok("tracemill dump $T/trace | tracemill assemble - -o -").out, small_trace());
}

TEST(lengths_follow_an_edit) {
  write_scratch("dump", tml_text(small_dump));
  ASSERT_BYTES(shell_ok("sed s/abc/abcde/ $T/dump | tracemill assemble - -o -").out,
               TML_TEXT(HEADER BATCH("\x89") "\x04\x05\x01\x05"
                                             "abcde"
                                             "\x34"));
}

static const char *const saved_forms[] = {
    "printf '\\357\\273\\277'; sed 's/$/  \\r\\n\\r/' $T/dump",
    "echo '# a comment'; sed 's/\\t/    /; s/ size=7//' $T/dump",
    "sed 's/^/  /' $T/dump | head -c -1",
    "printf -- '-- expect --\\nSUCCESS\\n-- trace --\\n'; cat $T/dump",
    "gzip -c $T/dump",
    "zstd -qc $T/dump",
};

LOOP_TEST(text_as_people_save_it_assembles_the_same, TML_COUNT(saved_forms)) {
  write_scratch("dump", tml_text(small_dump));
  ASSERT_BYTES(shell_ok("(%s) | tracemill assemble - -o -", saved_forms[_i]).out, small_trace());
}

static const char *const bad_texts[][2] = {
    {"", "the text holds no trace"},
    {"\xff\xfeT", "UTF-16"},
    {"Trace Go1.26\rEndOfGeneration\r", "text:1:1: a line ends in a carriage return alone"},
    {"Trace Go1.99\n", "Go1.99 is not a supported version (Go1.22, Go1.23, Go1.25, Go1.26"},
    {"Trace Go1.26\n  Strings\n", "the next line is indented"},
    {"Trace Go1.26\nStrings\n", "text:2:1: record Strings: it is outside any batch"},
    {"Trace Go1.22\nEventBatch gen=1 m=1 time=1\n\nSync\n",
     "text:4:1: record Sync: version 22 has no such record"},
    {"Trace Go1.22\nEventBatch gen=1 m=1 time=1\nStack id=1\n\n\tpc=1 func=x\n",
     "text:5:12: record Stack, field func: expected a whole number"},
    {"M=1 P=0 G=1 Log\n", "add --events"},
};

LOOP_TEST(bad_text_is_refused_with_its_place_and_writes_nothing, TML_COUNT(bad_texts)) {
  write_scratch("text", tml_text(bad_texts[_i][0]));
  outcome result = shell("tracemill assemble $T/text -o $T/out");
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, bad_texts[_i][1]);
  ck_assert_str_eq(shell_ok("ls -A $T | grep -v '^[.][eo]'").text, "text\n");
}

TEST(a_batch_that_an_edit_overfills_is_split) {
  tml_sink text = {0};
  tml_put_text(&text, "Trace Go1.26\nEventBatch gen=1 m=2 time=3\nStrings\n");
  for (int id = 1; id <= 100; id++)
    tml_put_format(&text, "String id=%d data=\"%1000s\"\n", id, "");
  tml_put_text(&text, "EventBatch gen=1 m=2 time=1000\n");
  for (int i = 0; i < 40000; i++)
    tml_put_text(&text, "ProcStop dt=2\n");
  write_scratch("text", keep_sink(&text));
  ck_assert_str_eq(
      shell_ok("tracemill assemble $T/text -o - | tracemill dump - | grep -e Batch -e Strings")
          .text,
      "EventBatch gen=1 m=2 time=3 size=65261\nStrings\n"
      "EventBatch gen=1 m=2 time=3 size=35141\nStrings\n"
      "EventBatch gen=1 m=2 time=1000 size=65536\n"
      "EventBatch gen=1 m=2 time=66536 size=14464\n");
}

TEST(a_batch_that_one_record_overfills_is_named) {
  write_scratch(
      "text",
      tml_text(text_of("Trace Go1.26\nEventBatch gen=1 m=2 time=3\nString id=1 data=\"%70000s\"\n",
                       "")));
  ASSERT_CONTAINS(shell("tracemill assemble $T/text -o $T/out").errors,
                  "text:2:1: record EventBatch: its records take 70005 bytes");
}

TEST(reports_have_their_json_keys) {
  write_scratch("trace", small_trace());
  ck_assert_str_eq(
      shell_ok("tracemill stats --json $T/trace").text,
      "{\"format\":\"go2\",\"version\":26,\"total\":4,\"trailing_bytes\":0,\"records\":{"
      "\"EventBatch\":{\"count\":1,\"bytes\":14},\"Strings\":{\"count\":1,\"bytes\":1},"
      "\"String\":{\"count\":1,\"bytes\":6},\"EndOfGeneration\":{\"count\":1,\"bytes\":1}}}\n");
  ck_assert_str_eq(shell_ok("tracemill roundtrip --json $T/trace").text,
                   "{\"identical\":true,\"records\":4,\"verbatim\":{}}\n");
  ck_assert_str_eq(shell_ok("tracemill dump $T/trace | tracemill assemble --json - -o $T/out").text,
                   "{\"format\":\"go2\",\"bytes\":38}\n");
  ASSERT_CONTAINS(shell_ok("tracemill stats $T/trace | tr -s ' '").text, "\ntotal 4 22\n");
}

TEST(an_odd_spelling_is_counted_and_kept_through_structs_and_text) {
  tml_bytes odd = TML_TEXT(HEADER "\x01\x01\x02\x03\x01"
                                  "\x04");
  write_scratch("trace", odd);
  outcome result = shell_ok("tracemill roundtrip $T/trace -o -");
  ASSERT_BYTES(result.out, odd);
  ASSERT_CONTAINS(result.errors, "EventBatch: 1 oddly spelt");
  ASSERT_BYTES(shell_ok("tracemill dump $T/trace | tracemill assemble - -o -").out, odd);
}

LOOP_TEST(a_cut_anywhere_in_a_batch_exits_3, 20) {
  write_scratch("trace", tml_bytes_of(small_trace().data, 17 + (size_t)_i));
  outcome result = shell("tracemill stats $T/trace");
  ck_assert_int_eq(result.code, 3);
  ASSERT_CONTAINS(result.errors, "truncated");
}

TEST(a_wrong_batch_size_is_named) {
  write_scratch("short", TML_TEXT(HEADER BATCH("\x82") "\x04\x05\x01\x00"));
  write_scratch("long", TML_TEXT(HEADER BATCH("\x82") "\x04\x34"));
  ASSERT_CONTAINS(shell("tracemill stats $T/short").errors,
                  "offset 31: record String: it runs past the end of its batch");
  ASSERT_CONTAINS(shell("tracemill stats $T/long").errors,
                  "record EndOfGeneration: it stands inside a batch");
}

TEST(concatenated_traces_are_named) {
  write_scratch("trace", small_trace());
  ASSERT_CONTAINS(shell("cat $T/trace $T/trace | tracemill stats -").errors,
                  "offset 38: another trace starts here");
}

TEST(an_unknown_version_can_be_assumed_to_be_a_known_one) {
  write_scratch("trace", small_trace());
  shell_ok("sed s/1.26/1.99/ $T/trace >$T/new");
  char hint[64];
  snprintf(hint, sizeof hint, "--assume-version %u tries anyway",
           (unsigned)tml_go_newest_version());
  ASSERT_CONTAINS(shell("tracemill stats $T/new").errors, hint);
  shell_ok("tracemill dump --assume-version 1.26 $T/new | tracemill assemble --assume-version 26 - "
           "-o - | cmp - $T/new");
}
