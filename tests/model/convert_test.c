/* The convert command. */
#include "tests/model/models.h"

#define FXT "tests/fixtures/fxt/server.fxt"

static const struct {
  const char *name, *format;
} extensions[] = {{"a.json", "json"},     {"a.JSON", "json"},   {"a.fxt", "fxt"},
                  {"a.folded", "folded"}, {"a.pb.gz", "pprof"}, {"a.pftrace", "perfetto"}};

LOOP_TEST(the_extension_picks_the_format, TML_COUNT(extensions)) {
  shell_ok("tracemill convert " FXT " -o $T/%s && tracemill convert " FXT
           " --to %s -o - | cmp - $T/%s",
           extensions[_i].name, extensions[_i].format, extensions[_i].name);
}

static const struct {
  const char *options, *complaint;
} misuses[] = {
    {"-o $T/out.txt", "implies no format"},
    {"--to xml -o $T/out", "not \"xml\""},
    {"--from 2s --until 1s -o $T/out.json", "--from is later than --until"},
    {"--from soon -o $T/out.json", "soon"},
    {"--profile cpu -o $T/out.json", "--profile applies to"},
    {"--profile sched -o $T/out.pprof", "only a Go trace"},
    {"--view thread -o $T/out.json", "Go traces only"},
    {"--offset 1s -o $T/out.json", "for each file after the first"},
    {FXT " --offset never -o $T/out.json", "not \"never\""},
};

LOOP_TEST(a_misuse_is_explained_and_writes_nothing, TML_COUNT(misuses)) {
  outcome run = shell("tracemill convert " FXT " %s", misuses[_i].options);
  ck_assert_int_eq(run.code, 2);
  ASSERT_CONTAINS(run.errors, misuses[_i].complaint);
  shell_ok("! ls $T/out.*");
}

TEST(the_window_counts_from_the_first_event_and_clips_nothing) {
  const char *path = json_file("[{'ph':'X','ts':100,'dur':9,'name':'crosses'},{'ph':'i','ts':101},"
                               "{'ph':'X','ts':102,'dur':3,'name':'fills'},{'ph':'i','ts':106},"
                               "{'ph':'M','ts':0,'name':'thread_name','args':{'name':'main'}}]");
  outcome run = shell_ok("tracemill convert %s --from 2us --until 5us -o $T/out.json", path);
  ASSERT_CONTAINS(run.errors, "cross a bound of the window, dropped: 1");
  tml_model *model = load(scratch("out.json"), NULL);
  ck_assert_str_eq(string_in(model, model->threads[0].title.name), "main");
  ck_assert_str_eq(describe(model), "duration 0/0 :fills 102000+3000\n");
}

TEST(a_window_past_the_end_gives_the_length) {
  outcome run = shell("tracemill convert " FXT " --from 1s -o $T/out.json");
  ck_assert_int_eq(run.code, 1);
  ASSERT_CONTAINS(run.errors, "the trace is 0.002010000s long");
}

TEST(a_truncated_input_is_converted_up_to_the_cut) {
  outcome run =
      shell("tracemill convert %s -o $T/out.fxt", json_file("[{'ph':'i','ts':1},{'ph':'i"));
  ck_assert_int_eq(run.code, 3);
  ck_assert_str_eq(describe(load(scratch("out.fxt"), NULL)), "instant 0/0 : 1000\n");
}

TEST(a_file_cut_within_its_header_is_an_empty_trace_that_cannot_be_merged) {
  const char *path = write_scratch("short", TML_TEXT("PERFILE2h\0\0\0"));
  ck_assert_int_eq(shell("tracemill convert %s -o $T/out.json", path).code, 3);
  ck_assert_str_eq(shell_ok("tracemill check $T/out.json").text, "ok: 0 events\n");
  ck_assert_int_eq(shell("tracemill convert " FXT " %s -o $T/both.json", path).code, 1);
}

LOOP_TEST(a_full_disk_is_an_error, 2) {
  ck_assert_int_eq(
      shell("tracemill convert " FXT " --to %s -o - >/dev/full", _i ? "json" : "fxt").code, 1);
}

LOOP_TEST(a_refused_input_sends_nothing_down_a_pipe, 2) {
  outcome result =
      shell("tracemill convert tests/fixtures/pcap/big.pcapng --to %s -o -", _i ? "json" : "fxt");
  ck_assert_int_eq(result.code, 1);
  ck_assert_uint_eq(result.out.size, 0);
}
