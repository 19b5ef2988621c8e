/* Redacting Go traces. Every name that the fixtures' workload chooses holds the word "secret". */
#include "tests/redact/helpers.h"

static const char *const fixtures[] = {
    "go1.11",
    "go1.19",
    "go1.20",
    "go1.21",
    "go1.22",
    "go1.23",
    "go1.25",
    "go1.26",
    "go1.26-alloc",
    "go1.23-generations",
    "go1.26-generations",
};

static const char *redact_fixture(const char *name, const char *flags) {
  return shell_ok("tracemill redact " GO_FIXTURES "%s.trace -o $T/out --map $T/map %s", name, flags)
      .text;
}

LOOP_TEST(no_planted_secret_is_left, TML_COUNT(fixtures)) {
  static const char *const secrets[] = {"secret",  "秘密",      "main.",       "example.com",
                                        "main.go", "runtime.g", "runtime.main"};
  tml_bytes before = read_file(text_of(GO_FIXTURES "%s.trace", fixtures[_i]));
  redact_fixture(fixtures[_i], "");
  tml_bytes after = read_file(scratch("out"));
  ck_assert(has_text(before, "runtime.secretThatLooksLikeTheRuntime"));
  for (size_t i = 0; i < TML_COUNT(secrets); i++)
    ASSERT_LACKS(after, secrets[i]);
}

#define WITHOUT_PRIVATE_PARTS                                                                      \
  "sed -E 's/ (Type|Category|Wall|Args)=.*//; s/^\t[^\t].*/function/; s/^\t\t.*:/file:/'"

LOOP_TEST(events_labels_and_lines_stay, TML_COUNT(fixtures)) {
  redact_fixture(fixtures[_i], "");
  ASSERT_BYTES(
      shell_ok("tracemill events $T/out >$T/e && " WITHOUT_PRIVATE_PARTS " $T/e").out,
      shell_ok("tracemill events " GO_FIXTURES "%s.trace | " WITHOUT_PRIVATE_PARTS, fixtures[_i])
          .out);
}

LOOP_TEST(keeping_everything_changes_no_event, TML_COUNT(fixtures)) {
  ck_assert(!strstr(redact_fixture(fixtures[_i], KEEP_ALL), "Replaced"));
  ASSERT_BYTES(shell_ok("tracemill events $T/out").out,
               shell_ok("tracemill events " GO_FIXTURES "%s.trace", fixtures[_i]).out);
}

LOOP_TEST(no_real_address_is_left_and_none_merge, TML_COUNT(fixtures)) {
  redact_fixture(fixtures[_i], "");
  shell_ok("pcs() { tracemill dump $1 | grep -o 'pc=[0-9a-fx]\\{4,\\}' | sort -u; }; "
           "pcs " GO_FIXTURES "%s.trace >$T/old; pcs $T/out >$T/new; test -s $T/old && "
           "test $(wc -l <$T/old) = $(wc -l <$T/new) && test -z \"$(comm -12 $T/old $T/new)\"",
           fixtures[_i]);
}

TEST(a_string_is_private_only_where_it_is_user_text) {
  redact_fixture("go1.26", "");
  const char *events = shell_ok("tracemill events $T/out").text;
  ASSERT_CONTAINS(events, "Running->Waiting Reason=\"chan receive\"");
  ASSERT_CONTAINS(events, text_of("Type=\"%s\"", pseudonym_of("t_", "\"chan receive\"")));
  ck_assert(!strstr(events, "Type=\"chan receive\""));
}

#define GENERATION(records, strings)                                                               \
  "Trace Go1.22\n"                                                                                 \
  "EventBatch gen=1 m=0 time=0 size=0\nFrequency freq=1000000000\n"                                \
  "EventBatch gen=1 m=0 time=0 size=0\nProcStatus dt=1 p=0 pstatus=1\n"                            \
  "GoStatus dt=1 g=1 m=0 gstatus=2\n" records                                                      \
  "EventBatch gen=1 m=0 time=0 size=0\nStrings\n" strings

TEST(one_id_with_two_uses_becomes_two_ids) {
  outcome dump = redact_dump(GENERATION("UserLog dt=1 task=0 key_string=1 value_string=2 stack=0\n"
                                        "GoLabel dt=1 label_string=1\n"
                                        "GoBlock dt=1 reason_string=3 stack=0\n",
                                        "String id=1\n\tdata=\"both\"\n"
                                        "String id=2\n\tdata=\"user\"\n"
                                        "String id=3\n\tdata=\"label\"\n"
                                        "String id=4\n\tdata=\"never used\"\n"),
                             "");
  ASSERT_LACKS(dump.out, "never used");
  const char *events = shell_ok("tracemill events $T/out").text;
  ASSERT_CONTAINS(events, text_of("Category=\"%s\" Message=\"%s\"", pseudonym_of("t_", "\"both\""),
                                  pseudonym_of("t_", "\"user\"")));
  ASSERT_CONTAINS(events, "Label=\"both\"");
  ASSERT_CONTAINS(events, "Reason=\"label\"");
}

TEST(a_name_keeps_its_pseudonym_in_every_generation) {
  redact_fixture("go1.26-generations", "");
  const char *name = pseudonym_of("f_", "\"main.main\"");
  ck_assert_str_eq(shell_ok("tracemill dump $T/out | grep -c %s", name).text,
                   shell_ok("tracemill dump " GO_FIXTURES "go1.26-generations.trace | "
                            "grep -c '\"main.main\"'")
                       .text);
}

TEST(the_wall_clock_and_an_experiments_data_go) {
  redact_fixture("go1.26-alloc", "");
  outcome dump = shell_ok("tracemill dump $T/out");
  ASSERT_CONTAINS(dump.text, " sec=0 nsec=0\n");
  ASSERT_LACKS(dump.out, "ExperimentalBatch");
}

/* Each id grows from one byte to seven, and each string from two to fifteen. */
TEST(a_batch_that_outgrows_the_limit_is_split_and_keeps_its_times) {
  tml_sink text = {0};
  tml_put_text(&text, "Trace Go1.23\nEventBatch gen=1 m=0 time=0 size=0\nFrequency freq=1000000\n"
                      "EventBatch gen=1 m=0 time=5 size=0\nProcStatus dt=1 p=0 pstatus=1\n"
                      "GoStatus dt=1 g=1 m=0 gstatus=2\n");
  for (unsigned i = 1; i <= 6000; i++)
    tml_put_format(
        &text, "SpanFree dt=3 id=1\nUserLog dt=2 task=0 key_string=0 value_string=%u stack=0\n", i);
  tml_put_text(&text, "EventBatch gen=1 m=0 time=0 size=0\nStrings\n");
  for (unsigned i = 1; i <= 6000; i++)
    tml_put_format(&text, "String id=%u\n\tdata=\"%u\"\n", i, i);
  redact_dump((const char *)keep_sink(&text).data, "");
  ck_assert_str_eq(shell_ok("tracemill dump $T/out | grep -c '^Strings'").text, "2\n");
  ck_assert_str_eq(shell_ok("tracemill dump $T/out | grep -c '^EventBatch'").text, "5\n");
  ASSERT_BYTES(shell_ok("tracemill events $T/out | cut -d' ' -f1-5").out,
               shell_ok("tracemill events $T/in | cut -d' ' -f1-5").out);
}

TEST(the_standard_library_can_stay) {
  ASSERT_CONTAINS(redact_fixture("go1.21", "--keep stdlib"), "standard library");
  outcome events = shell_ok("tracemill events $T/out");
  ASSERT_CONTAINS(events.text, "\tsync.(*WaitGroup).Wait @ 0x");
  ASSERT_CONTAINS(events.text, "\t\tsync/waitgroup.go:");
  ASSERT_LACKS(read_file(scratch("out")), "secret");
}

static const struct {
  const char *function, *file, *kept_file;
} frames[] = {
    {"net/http.(*conn).serve", "/home/alice/src/go/src/net/http/server.go", "net/http/server.go"},
    {"time.Sleep", "runtime/time.go", "runtime/time.go"},
    {"slices.Sort[...]", "C:/Go/src/slices/sort.go", "slices/sort.go"},
    {"slices.Sort[main.alice]", "slices/sort.go", NULL},
    {"internal/alice.Run", "internal/alice/run.go", NULL},
    {"alice/runtime.Run", "/src/runtime/run.go", NULL},
    {"runtime.alice", "/home/alice/linkname.go", NULL},
    {"runtime", "runtime/alice.go", NULL},
};

LOOP_TEST(a_frame_is_standard_only_if_its_package_and_its_file_are, TML_COUNT(frames)) {
  const char *strings = text_of("String id=1\n\tdata=\"%s\"\nString id=2\n\tdata=\"%s\"\n",
                                frames[_i].function, frames[_i].file);
  const char *stacks = "EventBatch gen=1 m=0 time=0 size=0\nStacks\n"
                       "Stack id=1 nframes=1\n\tpc=1 func=1 file=2 line=3\n";
  outcome dump = redact_dump(text_of(GENERATION("", "%s%s"), strings, stacks), "--keep stdlib");
  ASSERT_LACKS(dump.out, "alice");
  ck_assert_int_eq(has_text(dump.out, frames[_i].function), frames[_i].kept_file != NULL);
  if (frames[_i].kept_file)
    ASSERT_CONTAINS(dump.text, text_of("\"%s\"", frames[_i].kept_file));
}

TEST(bytes_hidden_in_a_records_size_go) {
  redact_dump("Trace Go1.21\nBatch p=0 ticks=1\n"
              "GoCreate dt=1 g=1 new_stack=0 stack=0 tail=\"secret\"\nFrequency freq=1\n",
              "");
  ck_assert(has_text(read_file(scratch("in")), "secret"));
  ASSERT_LACKS(read_file(scratch("out")), "secret");
}

static const char *const cut_fixtures[] = {"go1.21", "go1.22", "go1.26-generations"};

LOOP_TEST(a_cut_trace_is_redacted_up_to_the_cut, 12) {
  uint64_t seed = (uint64_t)_i + 1;
  tml_bytes trace = read_file(text_of(GO_FIXTURES "%s.trace", cut_fixtures[_i % 3]));
  trace.size = 100 + next_random(&seed) % (trace.size / 2);
  write_scratch("cut", trace);
  outcome run = shell("tracemill redact $T/cut -o $T/out");
  ck_assert_int_eq(run.code, 3);
  ASSERT_CONTAINS(run.errors, "truncated");
  ASSERT_LACKS(read_file(scratch("out")), "secret");
  shell_ok("tracemill dump $T/out");
}

TEST(a_cut_between_batches_is_noticed) {
  write_scratch("text", tml_text(GENERATION("GoLabel dt=1 label_string=1\n", "")));
  ck_assert_int_eq(shell("tracemill assemble $T/text -o - | tracemill redact - -o $T/out").code, 3);
}

TEST(a_trace_with_no_events_stays_valid) {
  shell_ok("for v in 22 23 25 26; do echo 'Sync Time=1000' | tracemill assemble --events - -o - |"
           "  tracemill convert - --to go1.$v -o - | tracemill redact - -o - | tracemill check - "
           "|| exit;"
           "done");
}
