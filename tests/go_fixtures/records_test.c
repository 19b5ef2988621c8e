/* The records of real Go traces, against what Go's own tool prints for them. */
#include "tests/support/support.h"

#define FOLDER "tests/fixtures/go/"

typedef struct fixture {
  const char *name;
  unsigned version;
} fixture;

/* Go's tool prints the records of these. */
static const fixture printed[] = {
    {"go1.22", 22}, {"go1.23", 23},       {"go1.23-generations", 23}, {"go1.25", 25},
    {"go1.26", 26}, {"go1.26-alloc", 26}, {"go1.26-generations", 26},
};

static const fixture older[] = {{"go1.11", 11}, {"go1.19", 19}, {"go1.20", 19}, {"go1.21", 21}};

enum { FIXTURE_COUNT = TML_COUNT(printed) + TML_COUNT(older) };

static fixture fixture_at(int number) {
  size_t index = (size_t)number;
  return index < TML_COUNT(printed) ? printed[index] : older[index - TML_COUNT(printed)];
}

LOOP_TEST(dump_is_what_go_prints, TML_COUNT(printed)) {
  const fixture *it = &printed[_i];
  outcome wanted =
      shell_ok("echo Trace Go1.%u; gzip -dc " FOLDER "%s.wire.gz", it->version, it->name);
  ASSERT_BYTES(shell_ok("tracemill dump " FOLDER "%s.trace", it->name).out, wanted.out);
}

LOOP_TEST(records_encode_to_the_same_bytes_without_verbatim_spans, FIXTURE_COUNT) {
  const char *path = text_of(FOLDER "%s.trace", fixture_at(_i).name);
  outcome report = shell_ok("tracemill roundtrip %s --json -o $T/again | tr -d ' \\n'", path);
  ASSERT_CONTAINS(report.text, "\"identical\":true");
  ASSERT_CONTAINS(report.text, "\"verbatim\":{}");
  ASSERT_BYTES(read_file(scratch("again")), read_file(path));
}

LOOP_TEST(a_dump_assembles_to_the_same_bytes, FIXTURE_COUNT) {
  const char *path = text_of(FOLDER "%s.trace", fixture_at(_i).name);
  ASSERT_BYTES(shell_ok("tracemill dump %s | tracemill assemble - -o -", path).out,
               read_file(path));
}

LOOP_TEST(the_header_gives_the_version, FIXTURE_COUNT) {
  fixture it = fixture_at(_i);
  ck_assert_str_eq(shell_ok("tracemill dump " FOLDER "%s.trace | sed -n 1p", it.name).text,
                   text_of("Trace Go1.%u\n", it.version));
}
