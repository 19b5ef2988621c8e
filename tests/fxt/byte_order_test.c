/* The same trace in both byte orders, from a writer that shares nothing with the spec. */
#include "tests/support/support.h"

#define LITTLE "tests/fixtures/fxt/server.fxt"
#define BIG "tests/fixtures/fxt/server-big-endian.fxt"

static const char *const commands[] = {
    "tracemill convert - --to json -o -",
    "tracemill events -",
    "tracemill summary -",
    "tracemill cut - --from 150us --until 900us -o - | tracemill dump - | grep -v ^Magic",
    "head -c 5001 | tracemill repair - -o - | tracemill dump - | grep -v ^Magic",
    "tracemill redact - -o $T/out >/dev/null && tracemill stats $T/out",
};

LOOP_TEST(a_big_endian_trace_gives_the_same_results, TML_COUNT(commands)) {
  ck_assert_str_eq(shell_ok("cat " BIG " | %s", commands[_i]).text,
                   shell_ok("cat " LITTLE " | %s", commands[_i]).text);
}

TEST(a_big_endian_trace_comes_back_through_text) {
  shell_ok("tracemill dump " BIG " | tracemill assemble - -o - | cmp - " BIG);
}

TEST(a_cut_keeps_the_byte_order) {
  shell_ok("tracemill cut " BIG " --from 150us -o $T/out && cmp -n 8 $T/out " BIG);
}

TEST(a_file_of_both_orders_is_cut_as_if_it_had_one) {
  const char *cut = "tracemill cut - --from 150us --until 900us -o - | tracemill events -";
  ck_assert_str_eq(shell_ok("cat " LITTLE " " BIG " | %s", cut).text,
                   shell_ok("cat " LITTLE " " LITTLE " | %s", cut).text);
}
