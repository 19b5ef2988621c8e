/* tracemill.h gives what the commands of the same names give. */
#include "generated/jobs/jobs.h"
#include "tests/support/support.h"
#include "tracemill.h"

#define GO "tests/fixtures/go/go1.26.trace"
#define PERF "tests/fixtures/perf/chains.data"
#define FXT "tests/fixtures/fxt/server.fxt"
#define CTF "tests/fixtures/ctf/barectf"

static const char *const traces[] = {GO, PERF, FXT, CTF};
static tml_error error;

static tml_trace *open_trace(const char *path, const tml_spec *spec) {
  tml_trace *trace;
  ASSERT_OK(tml_trace_open(&trace, path, spec, NULL, &error), &error);
  return trace;
}

typedef tml_status printer(tml_trace *trace, tml_style style, tml_sink *out, tml_error *error);

static tml_bytes printed(printer *print, tml_trace *trace, tml_style style) {
  tml_sink out = {0};
  ASSERT_OK(print(trace, style, &out, &error), &error);
  return keep_sink(&out);
}

LOOP_TEST(one_trace_serves_each_job_that_prints, TML_COUNT(traces)) {
  const char *path = traces[_i];
  tml_trace *trace = open_trace(path, NULL);
  uint64_t events;
  ASSERT_OK(tml_trace_check(trace, &events, &error), &error);
  ck_assert_str_eq(shell_ok("tracemill check %s", path).text,
                   text_of("ok: %llu events\n", (unsigned long long)events));
  ASSERT_BYTES(printed(tml_trace_stats, trace, TML_STYLE_JSON),
               shell_ok("tracemill stats --json %s", path).out);
  ASSERT_BYTES(printed(tml_trace_events, trace, TML_STYLE_TEXT),
               shell_ok("tracemill events %s", path).out);
  ASSERT_BYTES(printed(tml_trace_events, trace, TML_STYLE_JSON),
               shell_ok("tracemill events --json %s", path).out);
  ASSERT_BYTES(printed(tml_trace_summary, trace, TML_STYLE_TEXT),
               shell_ok("tracemill summary %s", path).out);
  ASSERT_BYTES(printed(tml_trace_summary, trace, TML_STYLE_JSON),
               shell_ok("tracemill summary --json %s", path).out);
  tml_sink dump = {0};
  ASSERT_OK(tml_trace_dump(trace, &dump, &error), &error);
  ASSERT_BYTES(keep_sink(&dump), shell_ok("tracemill dump %s", path).out);
  tml_trace_close(trace);
}

LOOP_TEST(one_trace_serves_each_job_that_writes, TML_COUNT(traces)) {
  const char *path = traces[_i];
  tml_trace *trace = open_trace(path, NULL);
  tml_trace_set_window(trace, 1000, TML_LATEST);
  ASSERT_OK(tml_trace_cut(trace, scratch("cut"), &error), &error);
  shell_ok("tracemill cut %s --from 1us -o $T/cut2 && diff -r $T/cut $T/cut2", path);
  ASSERT_OK(tml_trace_repair(trace, scratch("whole"), &error), &error);
  shell_ok("tracemill repair %s -o $T/whole2 && diff -r $T/whole $T/whole2", path);
  ASSERT_OK(tml_trace_convert(trace, NULL, scratch("a.pftrace"), &error), &error);
  shell_ok("tracemill convert %s --from 1us --to perfetto -o - | cmp - $T/a.pftrace", path);
  ASSERT_OK(tml_trace_convert(trace, "folded", scratch("stacks"), &error), &error);
  shell_ok("tracemill convert %s --from 1us --to folded -o - | cmp - $T/stacks", path);

  tml_redactor *redactor;
  tml_sink map = {0};
  ASSERT_OK(tml_redactor_open(&redactor, &(tml_redaction){0}, &error), &error);
  ASSERT_OK(tml_trace_redact(trace, redactor, scratch("safe"), &error), &error);
  tml_redactor_write_map(redactor, &map);
  write_scratch("key", keep_sink(&map));
  shell_ok("tracemill redact %s --key $T/key -o $T/safe2 && diff -r $T/safe $T/safe2", path);
  tml_redactor_close(redactor);
  tml_trace_close(trace);
}

static const char *assemble_jobs(const char *name, unsigned job) {
  shell_ok("printf 'Trace jobs v1\\nStart dt=%u job=%u worker=1 memory=0\\nFinish dt=50 job=%u "
           "outcome=Done\\n'"
           " | tracemill assemble --spec jobs - -o $T/%s",
           100 * job, job, job, name);
  return scratch(name);
}

static tml_spec *open_jobs(int how) {
  tml_spec *spec = NULL;
  if (how == 0)
    ASSERT_OK(tml_spec_open_linked(&spec, &tml_jobs_meaning, TML_VERSION, &error), &error);
  if (how == 1)
    ASSERT_OK(tml_spec_open(&spec, "spec/examples/jobs", &error), &error);
  if (how == 2) {
    shell_ok("tracemill-gen spec/examples/jobs --module -o $T/jobs.so");
    ASSERT_OK(tml_spec_open(&spec, scratch("jobs.so"), &error), &error);
  }
  return spec;
}

LOOP_TEST(files_of_a_linked_compiled_or_loaded_spec_are_one_trace, 3) {
  tml_spec *spec = open_jobs(_i);
  tml_trace *trace = open_trace(assemble_jobs("late", 2), spec);
  ASSERT_OK(tml_trace_add(trace, assemble_jobs("early", 1), spec, &error), &error);
  tml_bytes events = printed(tml_trace_events, trace, TML_STYLE_TEXT);
  ASSERT_BYTES(events, shell_ok("tracemill events --spec jobs $T/late $T/early").out);
  ck_assert(tml_starts_with(events, TML_TEXT("0.000000100 Start")));
  tml_trace_close(trace);
  tml_spec_close(spec);
}

TEST(a_trace_is_upgraded) {
  tml_spec *spec = open_jobs(0);
  tml_trace *trace = open_trace(assemble_jobs("old", 1), spec);
  ASSERT_OK(tml_trace_upgrade(trace, 0, false, scratch("new"), &error), &error);
  ASSERT_CONTAINS(shell_ok("tracemill dump --spec jobs $T/new").text, "Trace jobs v2");
  tml_trace_close(trace);
  tml_spec_close(spec);
}

TEST(a_linked_format_of_another_release_is_refused) {
  tml_spec *spec;
  ck_assert_int_eq(tml_spec_open_linked(&spec, &tml_jobs_meaning, "0.9.0", &error), TML_INVALID);
  ck_assert_ptr_null(spec);
  ASSERT_CONTAINS(error.message, "release 0.9.0");
}

TEST(a_fault_in_a_spec_comes_with_its_line) {
  tml_spec *spec;
  const char *path = write_scratch("bad.lua", TML_TEXT("\nformat 7 7"));
  ck_assert_int_eq(tml_spec_open(&spec, path, &error), TML_INVALID);
  ASSERT_CONTAINS(error.message, "bad.lua:2");
}

typedef struct latest {
  tml_consumer consumer;
  tml_symbols symbols;
  size_t count;
  int64_t start;
} latest;

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *failure) {
  latest *self = (latest *)consumer;
  (void)failure;
  self->count++;
  self->start = event->start > self->start ? event->start : self->start;
  return TML_OK;
}

TEST(an_offset_moves_its_own_file_only) {
  tml_spec *spec = open_jobs(0);
  tml_trace *trace = open_trace(assemble_jobs("first", 1), spec);
  ASSERT_OK(tml_trace_add(trace, assemble_jobs("second", 2), spec, &error), &error);
  ASSERT_OK(tml_trace_add_at(trace, assemble_jobs("third", 3), spec, 5000, &error), &error);
  latest seen = {.consumer = {TML_WANT(TML_EVENT_ASYNC), &seen.symbols, .take = take}};
  ASSERT_OK(tml_trace_stream(trace, &seen.consumer, &error), &error);
  ck_assert_uint_eq(seen.count, 3);
  ck_assert_int_eq(seen.start, 5300);

  uint64_t events;
  ck_assert_int_eq(tml_trace_check(trace, &events, &error), TML_INVALID);
  ASSERT_CONTAINS(error.message, "this job takes one file");
  tml_symbols_free(&seen.symbols);
  tml_trace_close(trace);
  tml_spec_close(spec);
}

TEST(a_supplied_table_names_ids) {
  tml_spec *spec = open_jobs(0);
  shell_ok("printf 'Trace jobs v1\\nQueue dt=1 job=1 name=7 priority=0 stack=0\\n'"
           " | tracemill assemble --spec jobs - -o $T/in");
  const char *names = write_scratch("names", TML_TEXT("7\tbackup\n"));
  tml_trace *trace = open_trace(scratch("in"), spec);
  ck_assert_int_eq(tml_trace_add_table(trace, "colours", names, &error), TML_INVALID);
  ASSERT_OK(tml_trace_add_table(trace, "strings", names, &error), &error);
  ck_assert_int_eq(tml_trace_add_table(trace, "strings", names, &error), TML_INVALID);
  ASSERT_CONTAINS((const char *)printed(tml_trace_events, trace, TML_STYLE_TEXT).data,
                  "name=\"backup\"");
  tml_trace_close(trace);
  tml_spec_close(spec);
}

TEST(a_file_that_cannot_be_added_is_named_and_changes_nothing) {
  tml_trace *trace = open_trace(GO, NULL);
  uint64_t events;
  ck_assert_int_eq(tml_trace_add(trace, "README.md", NULL, &error), TML_INVALID);
  ck_assert_str_eq(tml_trace_culprit(trace), "README.md");
  ASSERT_OK(tml_trace_check(trace, &events, &error), &error);
  tml_trace_close(trace);
}

TEST(a_trace_that_did_not_open_refuses_jobs) {
  tml_trace *trace;
  ck_assert_int_eq(tml_trace_open(&trace, "missing", NULL, NULL, &error), TML_IO);
  ck_assert_int_eq(tml_trace_cut(trace, scratch("made"), &error), TML_INVALID);
  ck_assert_str_eq(tml_trace_culprit(trace), "missing");
  tml_trace_close(trace);
}

TEST(a_pipe_serves_one_job) {
  ck_assert_ptr_nonnull(freopen(GO, "rb", stdin));
  tml_trace *trace = open_trace("-", NULL);
  uint64_t events;
  ASSERT_OK(tml_trace_check(trace, &events, &error), &error);
  ck_assert_int_eq(tml_trace_check(trace, &events, &error), TML_IO);
  ASSERT_CONTAINS(error.message, "an earlier job read it");
  tml_trace_close(trace);
}

TEST(a_failed_job_leaves_no_file) {
  tml_trace *trace = open_trace(FXT, NULL);
  ck_assert_int_eq(tml_trace_convert(trace, "gif", scratch("made"), &error), TML_INVALID);
  tml_trace_set_window(trace, INT64_C(1) << 60, TML_LATEST);
  ck_assert_int_eq(tml_trace_convert(trace, "json", scratch("made"), &error), TML_INVALID);
  ck_assert_str_eq(shell_ok("ls -A $T | grep -c 'made\\|tracemill' || true").text, "0\n");
  ck_assert_int_eq(tml_trace_cut(trace, "missing/out", &error), TML_IO);
  ck_assert_str_eq(tml_trace_culprit(trace), "missing/out");
  tml_trace_close(trace);
}

static void hear(void *context, const char *text) {
  tml_put_text(context, text);
}

TEST(a_cut_trace_is_used_as_far_as_it_goes) {
  shell_ok("head -c -5 " FXT " >$T/short");
  tml_trace *trace = open_trace(scratch("short"), NULL);
  tml_sink notes = {0};
  tml_trace_listen(trace, hear, &notes);
  ck_assert_int_eq(tml_trace_convert(trace, NULL, scratch("a.json"), &error), TML_TRUNCATED);
  ck_assert_str_eq(tml_trace_culprit(trace), scratch("short"));
  ASSERT_OK(tml_trace_repair(trace, scratch("whole"), &error), &error);
  shell_ok("tracemill check $T/a.json && tracemill check $T/whole");
  ASSERT_CONTAINS((const char *)keep_sink(&notes).data, "saved ");
  tml_trace_close(trace);
}
