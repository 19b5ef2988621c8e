/* Each broken rule is refused in words, alike by tml_go_reader_next and tml_go_reader_check. */
#include "tests/go_reader/traces.h"

/* The records follow those by which thread 1 runs goroutine 1 on proc 0. */
static const struct {
  const char *record, *words, *records;
} broken_rules[] = {
    {"ProcStatus", "9 is no status of a proc", "ProcStatus dt=1 p=1 pstatus=9\n"},
    {"ProcStatus", "proc 0 is in another state", "ProcStatus dt=1 p=0 pstatus=2\n"},
    {"ProcStop", "thread 1 has no proc",
     "ProcStop dt=1\n"
     "ProcStop dt=1\n"},
    {"ProcStop", "it needs a thread", BARE_BATCH(1) "ProcStop dt=1\n"},
    {"ProcStop", "proc 0 is not running",
     BATCH(1, 2) "ProcStatus dt=9 p=0 pstatus=1\n"
                 "ProcStop dt=1\n" BATCH(1, 1) "ProcStop dt=50\n"},
    {"ProcStart", "thread 1 waits at ProcStart because proc 5 does not exist",
     "ProcStart dt=1 p=5 p_seq=1\n"},
    {"ProcStart", "proc 0 is not idle", "ProcStart dt=1 p=0 p_seq=1\n"},
    {"ProcStart", "proc 0 is not ready for sequence number 2",
     "ProcStop dt=1\n"
     "ProcStart dt=1 p=0 p_seq=2\n"},
    {"ProcStart", "thread 1 still has proc 0",
     "ProcStatus dt=1 p=1 pstatus=2\n"
     "ProcStart dt=1 p=1 p_seq=1\n"},
    {"ProcStart", "proc 1 has no status in this generation",
     "ProcStatus dt=1 p=1 pstatus=2\n" TABLES(1, "a", "b")
         RUNNING(2) "ProcStart dt=1 p=1 p_seq=1\n"},
    {"ProcSteal", "proc 0 is not in a syscall", "ProcSteal dt=1 p=0 p_seq=1 m=1\n"},
    {"ProcSteal", "thread 4 does not have proc 0",
     "GoSyscallBegin dt=1 p_seq=1 stack=0\n"
     "ProcSteal dt=1 p=0 p_seq=2 m=4\n"},
    {"GoStatus", "7 is no status of a goroutine", "GoStatus dt=1 g=2 m=1 gstatus=7\n"},
    {"GoStatus", "goroutine 1 is in another state", "GoStatus dt=1 g=1 m=1 gstatus=4\n"},
    {"GoStatus", "goroutine 2 is new after the first generation",
     TABLES(1, "a", "b") RUNNING(2) "GoStatus dt=1 g=2 m=1 gstatus=4\n"},
    {"GoStatus", "goroutine 2 is in a syscall on no thread",
     "GoStatus dt=1 g=2 m=" NOBODY " gstatus=3\n"},
    {"GoStatus", "goroutine 2 is not on thread 1", BATCH(1, 2) "GoStatus dt=9 g=2 m=1 gstatus=3\n"},
    {"GoCreate", "goroutine 1 exists already", "GoCreate dt=1 new_g=1 new_stack=0 stack=0\n"},
    {"GoCreate", "goroutine 1 is not running",
     "GoSyscallBegin dt=1 p_seq=1 stack=0\n"
     "GoCreate dt=1 new_g=2 new_stack=0 stack=0\n"},
    {"GoCreate", "stack 3 is not in the table", "GoCreate dt=1 new_g=2 new_stack=3 stack=0\n"},
    {"GoStart", "goroutine 2 does not exist", "GoStart dt=1 g=2 g_seq=1\n"},
    {"GoStart", "goroutine 1 is not runnable",
     "GoBlock dt=1 reason_string=0 stack=0\n"
     "GoStart dt=1 g=1 g_seq=1\n"},
    {"GoStart", "thread 1 still has goroutine 1",
     "GoStatus dt=1 g=2 m=0 gstatus=1\n"
     "GoStart dt=1 g=2 g_seq=1\n"},
    {"GoUnblock", "goroutine 1 is not waiting", "GoUnblock dt=1 g=1 g_seq=1 stack=0\n"},
    {"GoUnblock", "goroutine 1 is not ready for sequence number 5",
     "GoBlock dt=1 reason_string=0 stack=0\n"
     "GoUnblock dt=1 g=1 g_seq=5 stack=0\n"},
    {"GoUnblock", "goroutine 2 has no status in this generation",
     "GoStatus dt=1 g=2 m=0 gstatus=4\n" TABLES(1, "a", "b")
         RUNNING(2) "GoUnblock dt=1 g=2 g_seq=1 stack=0\n"},
    {"GoBlock", "thread 1 has no goroutine",
     "GoDestroy dt=1\n"
     "GoBlock dt=1 reason_string=0 stack=0\n"},
    {"GoBlock", "goroutine 1 is not running",
     "GoSyscallBegin dt=1 p_seq=1 stack=0\n"
     "GoBlock dt=1 reason_string=0 stack=0\n"},
    {"GoStop", "string 3 is not in the table", "GoStop dt=1 reason_string=3 stack=0\n"},
    {"GoSwitch", "goroutine 1 is not running",
     "GoSyscallBegin dt=1 p_seq=1 stack=0\n"
     "GoSwitch dt=1 g=2 g_seq=1\n"},
    {"GoSwitch", "goroutine 2 does not exist", "GoSwitch dt=1 g=2 g_seq=1\n"},
    {"GoSyscallBegin", "proc 0 is not ready for sequence number 2",
     "GoSyscallBegin dt=1 p_seq=2 stack=0\n"},
    {"GoSyscallBegin", "goroutine 1 is not running",
     "GoSyscallBegin dt=1 p_seq=1 stack=0\n"
     "GoSyscallBegin dt=1 p_seq=2 stack=0\n"},
    {"GoSyscallEnd", "goroutine 1 is not in a syscall", "GoSyscallEnd dt=1\n"},
    {"GoSyscallEnd", "proc 0 is not in a syscall",
     "GoSyscallBegin dt=1 p_seq=1 stack=0\n"
     "ProcStop dt=1\n"
     "ProcStart dt=1 p=0 p_seq=2\n"
     "GoSyscallEnd dt=1\n"},
    {"GoSyscallEndBlocked", "proc 0 is not yet stolen from thread 1",
     "GoSyscallBegin dt=1 p_seq=1 stack=0\n"
     "GoSyscallEndBlocked dt=1\n"},
    {"GoSyscallEndBlocked", "goroutine 1 is not in a syscall", "GoSyscallEndBlocked dt=1\n"},
    {"GoCreateSyscall", "thread 1 still has goroutine 1", "GoCreateSyscall dt=1 new_g=2\n"},
    {"GoDestroySyscall", "goroutine 1 is not in a syscall", "GoDestroySyscall dt=1\n"},
    {"GCBegin", "a collection is under way already",
     "GCBegin dt=1 gc_seq=1 stack=0\n"
     "GCBegin dt=1 gc_seq=2 stack=0\n"},
    {"GCEnd", "no collection is under way", "GCEnd dt=1 gc_seq=1\n"},
    {"GCEnd", "the collector is not ready for sequence number 3",
     "GCBegin dt=1 gc_seq=1 stack=0\n"
     "GCEnd dt=1 gc_seq=3\n"},
    {"GCActive", "state is known already",
     "GCBegin dt=1 gc_seq=1 stack=0\n"
     "GCActive dt=1 gc_seq=2\n"},
    {"GCSweepBegin", "proc 0 is sweeping already",
     "GCSweepActive dt=1 p=0\n"
     "GCSweepBegin dt=1 stack=0\n"},
    {"GCSweepActive", "proc 0 is not sweeping",
     TABLES(1, "a", "b") RUNNING(2) "GCSweepActive dt=1 p=0\n"},
    {"GCSweepActive", "proc 3 does not exist", "GCSweepActive dt=1 p=3\n"},
    {"GCMarkAssistEnd", "goroutine 1 is not assisting", "GCMarkAssistEnd dt=1\n"},
    {"GCMarkAssistActive", "goroutine 3 does not exist", "GCMarkAssistActive dt=1 g=3\n"},
    {"STWEnd", "goroutine 1 has not stopped the world", "STWEnd dt=1\n"},
    {"UserLog", "thread 1 has no goroutine",
     "GoBlock dt=1 reason_string=0 stack=0\n"
     "UserLog dt=1 task=0 key_string=1 value_string=2 stack=0\n"},
    {"UserTaskBegin", "task 4 has begun already",
     "UserTaskBegin dt=1 task=4 parent_task=0 name_string=1 stack=0\n"
     "UserTaskBegin dt=1 task=4 parent_task=0 name_string=1 stack=0\n"},
    {"UserRegionEnd",
     "ends the region \"a\" of task 0, but its innermost open region is \"b\" of task 0",
     "UserRegionBegin dt=1 task=0 name_string=1 stack=0\n"
     "UserRegionBegin dt=1 task=0 name_string=2 stack=0\n"
     "UserRegionEnd dt=1 task=0 name_string=1 stack=0\n"},
    {"UserRegionEnd", "\"a\" of task 2, but its innermost open region is \"a\" of task 1",
     "UserRegionBegin dt=1 task=1 name_string=1 stack=0\n"
     "UserRegionEnd dt=1 task=2 name_string=1 stack=0\n"},
    {"Strings", "it cannot stand among a thread's events", "Strings\n"},
};

static const struct {
  const char *words, *records;
} broken_generations[] = {
    {"has no Frequency record", BARE_BATCH(1) "Strings\n" BATCH(2, 1)},
    {"record Frequency: it is 0", BARE_BATCH(1) "Frequency freq=0\n"},
    {"the generation has one already", BARE_BATCH(1) "Frequency freq=1\n"
                                                     "Frequency freq=2\n"},
    {"cannot stand among a generation's clocks", BARE_BATCH(1) "Frequency freq=1\n"
                                                               "Stacks\n"},
    {"string 1 is in the table already",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(1) "Strings\n"
                                                      "String id=1\n"
                                                      "String id=1\n"},
    {"string 0 is in the table already",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(1) "Strings\n"
                                                      "String id=0\n"},
    {"cannot stand in the table of strings",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(1) "Strings\n"
                                                      "ProcStop dt=1\n"},
    {"stack 9999 is in the table already",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(1) "Stacks\n"
                                                      "Stack id=9999 nframes=0\n"
                                                      "Stack id=9999 nframes=0\n"},
    {"cannot stand in the table of stacks",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(1) "Stacks\n"
                                                      "Stacks\n"},
    {"a frame's string 5 is not in the table",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(1) "Stacks\n"
                                                      "Stack id=1 nframes=1\n"
                                                      " pc=1 func=0 file=5 line=1\n" BATCH(2, 1)},
    {"cannot stand among CPU samples",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(1) "CPUSamples\n"
                                                      "Stacks\n"},
    {"field stack: stack 2 is not in the table",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(
         1) "CPUSamples\n"
            "CPUSample time=1 m=1 p=1 g=1 stack=2\n" BATCH(2, 1)},
    {"its time passes the limit",
     BARE_BATCH(1) "Frequency freq=1\n" BATCH(1, 1) "SpanFree dt=9999999999 id=1\n"},
    {"generations count from 1", BATCH(0, 1)},
    {"generation 3 cannot follow an unfinished generation 1",
     BARE_BATCH(1) "Frequency freq=1\n" BATCH(3, 1)},
    {"generation 1 cannot follow the batches of generation 2",
     BARE_BATCH(1) "Frequency freq=1\n" BARE_BATCH(2) "Frequency freq=1\n" BATCH(1, 1)},
};

static verdict refusal_of(const char *text) {
  tml_bytes trace = assemble(text);
  verdict read = read_all(trace), checked = check_all(trace);
  ck_assert_int_eq(read.status, TML_INVALID);
  ck_assert_int_eq(checked.status, TML_INVALID);
  ck_assert_str_eq(checked.error.message, read.error.message);
  ck_assert_uint_eq(checked.error.offset, read.error.offset);
  ck_assert_uint_eq(checked.events, read.events);
  return read;
}

/* The quick loop leaves the end of a batch alone, so this keeps a fault away from it. */
#define PADDING "SpanFree dt=99 id=" NOBODY "\n"

LOOP_TEST(a_broken_rule_is_named, TML_COUNT(broken_rules)) {
  const char *records = broken_rules[_i].records;
  verdict v = refusal_of(
      text_of("Trace Go1.23\n" RUNNING(1) "%s" PADDING PADDING PADDING PADDING "%s", records,
              strstr(records, "gen=2") ? TABLES(2, "a", "b") : TABLES(1, "a", "b")));
  ASSERT_CONTAINS(v.error.message, broken_rules[_i].words);
  ck_assert_str_eq(v.error.record, broken_rules[_i].record);
}

LOOP_TEST(a_broken_generation_is_named, TML_COUNT(broken_generations)) {
  verdict v = refusal_of(text_of("Trace Go1.23\n%s", broken_generations[_i].records));
  char message[600];
  tml_error_describe(&v.error, "trace", message, sizeof message);
  ASSERT_CONTAINS(message, broken_generations[_i].words);
}

TEST(a_fault_is_placed_at_its_record) {
  /* The header, a batch's header with two bytes of time and ten of size, and two statuses. */
  verdict v = refusal_of("Trace Go1.23\n" RUNNING(1) "GoSyscallEnd dt=1\n" TABLES(1, "a", "b"));
  ck_assert_uint_eq(v.error.offset, 16 + 15 + 4 + 5);
}

TEST(a_deadlock_says_who_waits_for_what) {
  verdict v = refusal_of("Trace Go1.23\n" RUNNING(1) "GoUnblock dt=1 g=2 g_seq=1 stack=0\n" BATCH(
      1, 2) "ProcStart dt=9 p=0 p_seq=1\n" TABLES(1, "a", "b"));
  ck_assert_str_eq(v.error.message,
                   "generation 1 cannot be ordered: thread 1 waits at GoUnblock because goroutine "
                   "2 does not exist; thread 2 waits at ProcStart because proc 0 is not idle");
}

TEST(threads_that_wait_for_too_long_pass_a_limit) {
  tml_sink text = {0};
  tml_put_text(&text, "Trace Go1.23\n" BATCH(1, 1) "GoUnblock dt=1 g=2 g_seq=1 stack=0\n");
  for (int m = 2; m < 30000; m++)
    tml_put_format(&text, "EventBatch gen=1 m=%d time=%d size=0\nSpanFree dt=1 id=1\n", m,
                   9000 + m);
  tml_put_text(&text, TABLES(1, "a", "b"));
  verdict v = check_all(assemble((const char *)keep_sink(&text).data));
  ASSERT_CONTAINS(v.error.message, "passes the limit on the work of ordering");
}

LOOP_TEST(a_string_may_be_as_long_as_go_allows, 2) {
  const char *text = text_of("Trace Go1.23\n" TABLES(1, "%0*d", "b"), 1024 + _i, 0);
  ck_assert_int_eq(read_all(assemble(text)).status, _i ? TML_INVALID : TML_OK);
}
