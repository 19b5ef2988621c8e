/* Fails each allocation of a command in turn, and then each write. Every run must end in an error
 * that says so and leave no file behind, or else give the same output as if nothing had failed.
 * The sanitized build finds what such a run leaks. */
#include "generated/server/server_tracer.h"
#include "tests/support/command.h"
#include "tests/support/support.h"
#include "toolkit/base/sorter.h"
#include "toolkit/io/folder.h"
#include "tracemill.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum resource { MEMORY, DISK } resource;

static resource failing;
static long countdown; /* The call that takes it to 0 fails. */

static bool fails_now(resource asked) {
  bool fails = asked == failing && countdown > 0 && --countdown == 0;
  if (fails)
    errno = asked == MEMORY ? ENOMEM : ENOSPC;
  return fails;
}

/* The linker's --wrap sends the project's calls here, and fixes these names. */
#define WRAP(type, name, parameters, arguments, asked, failure)                                    \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    return fails_now(asked) ? (failure) : __real_##name arguments;                                 \
  }

/* NOLINTBEGIN(bugprone-reserved-identifier) */
WRAP(void *, malloc, (size_t size), (size), MEMORY, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), MEMORY, NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), MEMORY, NULL)
WRAP(ssize_t, write, (int to, const void *data, size_t size), (to, data, size), DISK, -1)
WRAP(size_t, fwrite, (const void *data, size_t size, size_t count, FILE *to),
     (data, size, count, to), to == stderr ? failing + 1 : DISK, 0)
/* NOLINTEND(bugprone-reserved-identifier) */

#define GO "go/go1.26-generations.trace"
#define OLD_GO "go/go1.21.trace"
#define FXT "fxt/server.fxt"
#define PERF "perf/chains.data"
#define PIPE "perf/pipe.data"
#define BIG_PERF "perf/big-endian.data"
#define ZSTD "perf/compressed.data"
/* Prints a sample of tests/engine, and gives its format the name `spec`. */
#define SAMPLE(name)                                                                               \
  "cp $BUILD/specs/" name ".so $T/spec; tracemill assemble --spec $T/spec ../engine/specs/" name   \
  ".txt -o -"
#define VERSIONED(name)                                                                            \
  "cp $BUILD/upgrade/" name                                                                        \
  ".so $T/spec; tracemill assemble --spec $T/spec ../upgrade/specs/" name ".txt -o -"
#define FOLDER(name) "cp -r ctf/" name " $T/folder"

/* A shell command that makes the input from the fixtures, and the command to run on it. */
static const char *const jobs[][2] = {
    {"cat " GO, "stats in"},
    {"gzip -c " GO, "roundtrip in -o out/file"},
    {"zstd -qc " FXT, "dump in -o out/file"},
    {"tracemill dump " GO, "assemble in -o out/file"},
    {"tracemill dump " PERF, "assemble in -o out/file"},
    {"tracemill events go/go1.26.trace", "assemble --events in -o out/file"},
    {"cat " GO, "events in -o out/file"},
    {"cat " OLD_GO, "events in -o out/file"},
    {"cat " GO, "convert in --to go1.22 -o out/file"},
    {"cat " GO, "convert in --to json -o out/file"},
    {"cat " GO, "convert in --to perfetto -o out/file"},
    {"cat " GO, "convert in --to fxt --from 1ms -o out/file"},
    {"cat " GO, "convert in --to pprof --profile sched -o out/file"},
    {"cat " GO, "convert in in --offset 1ms --to json -o out/file"},
    {"cat " GO, "cut in --from 1ms -o out/file"},
    {"head -c -900 " GO, "repair in -o out/file"},
    {"cat " GO, "redact in --key key -o out/file"},
    {"cat " OLD_GO, "redact in --key key -o out/file"},
    {"cat " GO, "summary in"},
    {"cat " GO, "spans in --slowest 3"},
    {"cat " GO, "spans in --task 1"},
    {"cat " GO, "diff in in --by goroutine"},
    {"cat " GO, "events in --json -o out/file"},
    {"cat " GO, "cut in --task 1 -o out/file"},
    {"cat " GO, "cut in --from 1ms --until 70ms -o out/file"},
    {"gzip -c " PERF, "roundtrip in -o out/file"},
    {"cat " ZSTD, "check in"},
    {"cat " PIPE, "events in -o out/file"},
    {"cat " PERF, "convert in --to folded -o out/file"},
    {"cat " PERF, "edit in --exclude-kernel -o out/file"},
    {"cat " PERF, "cut in --from 1ms -o out/file"},
    {"head -c 6000 " PERF, "repair in -o out/file"},
    {"cat " PERF, "redact in --key key -o out/file"},
    {"cat " BIG_PERF, "events in --json -o out/file"},
    {"cat " BIG_PERF, "cut in --from 1ms -o out/file"},
    {"cp -r perf/threads $T", "repair threads -o out/file"},
    {"cp -r perf/native $T", "events native/tills.data --symfs native -F +srcline -o out/file"},
    {"cp -r perf/native $T", "convert native/shapes.data --symfs native --to pprof -o out/file"},
    {"cat " FXT, "convert in --to json -o out/file"},
    {"cat " FXT, "cut in --from 1us -o out/file"},
    {"head -c -9 " FXT, "repair in -o out/file"},
    {"cat " FXT, "redact in --key key -o out/file"},
    {"cat " FXT, "events in --json -o out/file"},
    {"cat xray/fdr.xray", "convert in --to json -o out/file"},
    /* A thread goes back in time, so the log is read again. */
    {"tracemill dump xray/basic.xray | sed '3,9{H;d}; $G' | tracemill assemble - -o -",
     "convert in --keep-open --to json -o out/file"},
    {"cat perfetto/chromium.pftrace", "stats in"},
    {"cat pcap/big.pcapng", "redact in --key key -o out/file"},
    {SAMPLE("packets"), "check --spec spec in"},
    {SAMPLE("meter"), "events --spec spec in in -o out/file"},
    {SAMPLE("cores"), "events --spec spec in --json --from 1us -o out/file"},
    {"printf '1\\tmain\\n' >$T/names; " SAMPLE("batches"),
     "convert --spec spec in --table functions=names --to json -o out/file"},
    {SAMPLE("sampler"), "convert --spec spec in --to perfetto -o out/file"},
    {SAMPLE("rpc"), "summary --spec spec in in"},
    {SAMPLE("rtos"), "cut --spec spec in --from 136.2ms -o out/file"},
    {SAMPLE("cores"), "cut --spec spec in --from 8.1ms -o out/file"},
    {SAMPLE("batches"), "cut --spec spec in --from 40ms -o out/file"},
    {SAMPLE("sampler"), "redact --spec spec in --key key -o out/file"},
    {SAMPLE("cores"), "redact --spec spec in --key key -o out/file"},
    {SAMPLE("packets"), "redact --spec spec in --key key -o out/file"},
    {SAMPLE("sampler") " | sed s/secret_m/m/", "repair --spec spec in -o out/file"},
    {SAMPLE("packets") " | tail -c +3", "repair --spec spec in -o out/file"},
    {VERSIONED("shop"), "upgrade --spec spec in --version 1 --allow-loss -o out/file"},
    {VERSIONED("packets"), "upgrade --spec spec in --version 1 --allow-loss -o out/file"},
    {VERSIONED("batches"), "upgrade --spec spec in -o out/file"},
    {"cat " GO, "upgrade in --version 1.22 --allow-loss -o out/file"},
    {FOLDER("lttng"), "events folder -o out/file"},
    {FOLDER("barectf"), "stats folder"},
    {FOLDER("barectf"), "convert folder folder --to json -o out/file"},
    {FOLDER("barectf"), "cut folder --from 1ms -o out/file"},
    {FOLDER("lttng"), "redact folder --key key -o out/file"},
    {"tracemill convert " FXT " --to json -o -", "summary in --json"},
    {"tracemill convert " FXT " --to json -o -", "cut in --from 1us -o out/file"},
    {"cat json/sloppy.json", "convert in --to perfetto -o out/file"},
    {"cat json/sloppy.json", "convert in --to svg --pid 1 -o out/file"},
    {"cat json/sloppy.json", "convert in --to pprof -o out/file"},
    {"cat json/node.cpuprofile", "convert in --to perfetto -o out/file"},
    {"cat json/node.json", "cut in --from 1ms -o out/file"},
    {"cat " PERF, "convert in --to svg --comm child -o out/file"},
};

static void redirect(int descriptor, const char *path) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (file < 0 || dup2(file, descriptor) < 0)
    abort();
  close(file);
}

enum { MOST_OPEN = 8 };

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  return remove(path);
}

/* A folder's content is that of its files. */
static tml_bytes content_of(const char *path) {
  return tml_is_folder(path) ? shell_ok("find %s -type f | sort | xargs cat", path).out
                             : read_file(path);
}

/* Says in `has_failed` whether the command got as far as its `nth` call. */
static int run_failing(const char *line, long nth, bool *has_failed) {
  int out = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO);
  nftw("out/file", remove_entry, MOST_OPEN, FTW_DEPTH);
  redirect(STDOUT_FILENO, "said");
  redirect(STDERR_FILENO, "errors");
  countdown = nth;
  int code = run_in_process(line);
  *has_failed = nth > 0 && countdown == 0;
  countdown = 0;
  dup2(out, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  close(out);
  close(errors);
  return code;
}

static size_t count_outputs(void) {
  size_t count = 0;
  DIR *folder = opendir("out");
  ck_assert_ptr_nonnull(folder);
  while (readdir(folder))
    count++;
  closedir(folder);
  return count - 2;
}

static void fail_each_in_turn(const char *const job[2], const char *words) {
  shell_ok("cd tests/fixtures; mkdir $T/out; %s >$T/in && tracemill redact " FXT
           " --map $T/key -o /dev/null",
           job[0]);
  ck_assert_int_eq(chdir(scratch("")), 0);
  const char *result = strstr(job[1], "-o ") ? "out/file" : "said";
  bool has_failed;
  ck_assert_msg(run_failing(job[1], 0, &has_failed) == 0, "%s: %s", job[1],
                read_file("errors").data);
  tml_bytes wanted = content_of(result);

  for (long nth = 1;; nth++) {
    int code = run_failing(job[1], nth, &has_failed);
    ck_assert_msg(has_failed || nth > 1, "%s: nothing was there to fail", job[1]);
    if (code == 0)
      ck_assert_msg(tml_bytes_equal(content_of(result), wanted),
                    "%s: failing call %ld changes the output in silence", job[1], nth);
    if (!has_failed)
      break;
    const char *errors = (const char *)read_file("errors").data;
    ck_assert_msg(code == 0 || (code == 1 && strstr(errors, words) && count_outputs() == 0),
                  "%s: failing call %ld gives exit code %d, %zu files and: %s", job[1], nth, code,
                  count_outputs(), errors);
  }
}

LOOP_TEST(every_allocation_may_fail, TML_COUNT(jobs)) {
  failing = MEMORY;
  fail_each_in_turn(jobs[_i], "memory");
}

LOOP_TEST(every_write_may_fail, TML_COUNT(jobs)) {
  failing = DISK;
  fail_each_in_turn(jobs[_i], strerror(ENOSPC));
}

static tml_status merge_through_the_one_header(tml_error *error) {
  tml_spec *spec;
  tml_trace *trace = NULL;
  tml_sink text = {0};
  tml_status status = tml_spec_open(&spec, "fxt", error);
  if (status == TML_OK)
    status = tml_trace_open(&trace, "tests/fixtures/ctf/lttng", NULL, NULL, error);
  if (status == TML_OK)
    status = tml_trace_add_at(trace, "tests/fixtures/" FXT, spec, 0, error);
  if (status == TML_OK)
    status = tml_trace_add(trace, "tests/fixtures/ctf/barectf", NULL, error);
  if (status == TML_OK)
    status = tml_trace_summary(trace, TML_STYLE_JSON, &text, error);
  if (status == TML_OK)
    status = tml_trace_convert(trace, "fxt", "/dev/null", error);
  tml_sink_free(&text);
  tml_trace_close(trace);
  tml_spec_close(spec);
  return status;
}

TEST(every_allocation_of_the_one_header_may_fail) {
  tml_error error;
  failing = MEMORY;
  ASSERT_OK(merge_through_the_one_header(&error), &error);
  for (long nth = 1, left = 0; left == 0; nth++) {
    countdown = nth;
    tml_status status = merge_through_the_one_header(&error);
    left = countdown;
    countdown = 0;
    ck_assert_msg(status == TML_OK || strstr(error.message, "memory"), "failing call %ld gives: %s",
                  nth, error.message);
  }
}

static bool keep_packet(void *sink, tml_bytes packet) {
  tml_put(sink, packet);
  return true;
}

/* Returns how many of 20 requests were dropped. `trace` must have room already. */
static uint64_t trace_requests(tml_sink *trace, uint32_t stream) {
  uint8_t buffer[100];
  tml_server_tracer tracer;
  tml_tracer_setup setup = {buffer, sizeof buffer, keep_packet, trace, .stream = stream};
  bool is_open = tml_server_tracer_open(&tracer, &setup) == TML_OK;
  for (uint32_t id = 0; id < 20; id++)
    tml_server_emit_request(&tracer, id, TML_TEXT("/cart"), id);
  return is_open && tml_server_tracer_close(&tracer) == TML_OK ? 0 : tracer.base.dropped;
}

TEST(every_allocation_of_a_tracer_and_of_its_reader_may_fail) {
  failing = MEMORY;
  bool has_failed = true;
  for (long nth = 1; has_failed; nth++) {
    tml_sink trace = {0};
    ck_assert_ptr_nonnull(tml_sink_room(&trace, 4096));
    countdown = nth;
    uint64_t count = trace_requests(&trace, 1) + trace_requests(&trace, 2);
    tml_source source = tml_source_of_bytes(tml_sink_bytes(&trace));
    tml_server_reader reader;
    tml_server_resolved record;
    tml_error error;
    tml_status status = tml_server_reader_open(&reader, &source, 0, &error);
    for (; status == TML_OK; count += status == TML_OK)
      status = tml_server_reader_next(&reader, &record, &error);
    tml_server_reader_close(&reader);
    has_failed = countdown == 0;
    countdown = 0;
    tml_sink_free(&trace);
    ck_assert_msg((status == TML_END && count == 40) || (has_failed && status == TML_NO_MEMORY),
                  "failing call %ld gives status %d and %d records", nth, status, (int)count);
  }
}

/* No trace above is large enough to be sorted through a temporary file. */
static tml_status sort_through_a_file(int64_t *missing, tml_error *error) {
  static const uint8_t record[1000];
  enum { RECORDS = 2500 };
  tml_sorter sorter = {.memory = 1 << 19};
  tml_status status = TML_OK;
  for (int64_t rank = RECORDS; status == TML_OK && rank-- > 0;) {
    tml_put(&sorter.sink, tml_bytes_of(record, sizeof record));
    status = tml_sorter_add(&sorter, rank, error);
  }
  if (status == TML_OK)
    status = tml_sorter_rewind(&sorter, error);
  for (*missing = RECORDS; status == TML_OK && sorter.current;) {
    *missing -= sorter.current->rank == RECORDS - *missing;
    status = tml_sorter_advance(&sorter, error);
  }
  tml_sorter_free(&sorter);
  return status;
}

LOOP_TEST(a_sorter_that_spills_fails_whole_or_not_at_all, 2) {
  failing = _i ? DISK : MEMORY;
  for (long nth = 1;; nth++) {
    tml_error error;
    int64_t missing;
    countdown = nth;
    tml_status status = sort_through_a_file(&missing, &error);
    bool has_failed = countdown == 0;
    countdown = 0;
    ck_assert_int_eq(status, !has_failed ? TML_OK : _i ? TML_IO : TML_NO_MEMORY);
    if (!has_failed) {
      ck_assert(nth > 1 && missing == 0);
      break;
    }
  }
}
