/* The events of traces from Go 1.21 and earlier. Go 1.26 agrees, unless a test says otherwise.
 */
#include "tests/support/support.h"

static const char *const fixtures[] = {"go1.11", "go1.19", "go1.20", "go1.21"};

/* Go orders ties at random, so times are compared in order, and the rest in any order. */
#define ORDER_FREE                                                                                 \
  " >$T/all && grep -ao ' Time=[-0-9]*' $T/all && "                                                \
  "sed -E 's/ Time=[-0-9]+//; s/^(M=-1 P=-1 G=-1 StateTransition GoID=)[0-9]+/\\1/' $T/all | "     \
  "awk '/^M=/ { print \"\" } { printf \"%%s|\", $0 }' | LC_ALL=C sort"

LOOP_TEST(real_traces_give_the_events_that_go_gives, TML_COUNT(fixtures)) {
  ASSERT_BYTES(shell_ok("tracemill events tests/fixtures/go/%s.trace" ORDER_FREE, fixtures[_i]).out,
               shell_ok("gzip -dc tests/fixtures/go/%s.parsed.gz" ORDER_FREE, fixtures[_i]).out);
}

/* Goroutine 1 runs on proc 0, goroutine 2 waits, and the time is tick 110. */
#define START                                                                                      \
  "Trace Go1.21\nBatch p=0 ticks=100\n"                                                            \
  "GoCreate dt=0 g=1 new_stack=0 stack=0\nGoCreate dt=0 g=2 new_stack=0 stack=0\n"                 \
  "GoWaiting dt=0 g=2\nProcStart dt=1 thread=7\nGoStartLocal dt=1 g=1\n"                           \
  "Gomaxprocs dt=8 procs=2 stack=0\n"
#define FINISH "Batch p=0 ticks=0\nFrequency freq=1000000000\n"

static outcome run_on(const char *command, const char *text) {
  write_scratch("text", tml_text(text));
  return shell("tracemill assemble $T/text -o $T/trace && tracemill %s $T/trace", command);
}

static const struct {
  const char *records, *events;
} cases[] = {
    /* Within one tick, a start waits for its unblock, though its proc comes first in the file. */
    {"GoSched dt=0 stack=0\nGoStart dt=10 g=2 seq=3\n"
     "Batch p=1 ticks=115\nProcStart dt=0 thread=8\nGoUnblock dt=5 g=2 seq=2 stack=0\n",
     "M=8 P=1 G=-1 StateTransition Time=20 GoID=2 Waiting->Runnable Reason=\"\"\n"
     "M=7 P=0 G=2 StateTransition Time=21 GoID=2 Runnable->Running Reason=\"\"\n"},
    /* A syscall that keeps its proc lasts a nanosecond. */
    {"GoSysCall dt=10 stack=0\nGoEnd dt=10\n",
     "M=7 P=0 G=1 StateTransition Time=20 GoID=1 Running->Syscall Reason=\"\"\n"
     "M=7 P=0 G=1 StateTransition Time=21 GoID=1 Syscall->Running Reason=\"\"\n"
     "M=7 P=0 G=1 StateTransition Time=30 GoID=1 Running->NotExist Reason=\"\"\n"},
    /* One that blocks ends at its real time, not when that is written. */
    {"GoSysCall dt=10 stack=0\nGoSysBlock dt=10\nHeapGoal dt=20 mem=1\n"
     "GoSysExit dt=10 g=1 seq=2 ts=140\n",
     "M=7 P=0 G=1 StateTransition Time=20 GoID=1 Running->Syscall Reason=\"\"\n"
     "M=-1 P=1000003 G=1 StateTransition Time=40 GoID=1 Syscall->Runnable Reason=\"\"\n"
     "M=7 P=0 G=-1 Metric Time=50 "},
    /* A sample before it blocks makes Go's reader take it as one that returned. */
    {"GoSysCall dt=10 stack=0\nGoSysBlock dt=10\n"
     "Batch p=0 ticks=900\nCPUSample dt=0 ts=125 p=0 g=1 stack=0\n"
     "CPUSample dt=0 ts=115 p=0 g=1 stack=0\n",
     "M=7 P=0 G=1 StateTransition Time=21 GoID=1 Syscall->Running Reason=\"\"\n"
     "M=-1 P=0 G=1 StackSample Time=25"},
    {"TimerGoroutine g=1\nGoUnblockLocal dt=10 g=2 stack=0\n",
     "M=-1 P=1000001 G=1 StateTransition Time=20 GoID=2 Waiting->Runnable"},
    {"GoBlockNet dt=10 stack=0\nGoUnblockLocal dt=10 g=1 stack=0\n",
     "M=-1 P=1000002 G=-1 StateTransition Time=30 GoID=1 Waiting->Runnable"},
    {"GoBlockCond dt=10 stack=0\n", "Running->Waiting Reason=\"sync.(*Cond).Wait\"\n"},
    {"GoBlockSend dt=10 stack=0\n", "Running->Waiting Reason=\"chan send\"\n"},
    {"GoBlockGC dt=10 stack=0\n", "Running->Waiting Reason=\"GC mark assist wait for work\"\n"},
    {"GoCreate dt=1 g=3 new_stack=0 stack=0\nGoInSyscall dt=9 g=3\n",
     "M=7 P=0 G=3 StateTransition Time=20 GoID=3 Undetermined->Syscall"},
    {"Gomaxprocs dt=10 procs=5 stack=0\n", "Time=20 Name=\"/sched/gomaxprocs:threads\""},
    {"STWStart dt=10 kind=7\nSTWDone dt=10\n",
     "RangeEnd Time=30 Name=\"stop-the-world (read mem stats)\" Scope=Goroutine(1)"},
    {"STWStart dt=10 kind=99\n", "RangeBegin Time=20 Name=\"stop-the-world ()\""},
    {"GCMarkAssistDone dt=10\n", "RangeEnd Time=20 Name=\"GC mark assist\""},
    {"UserTaskEnd dt=10 task=4 stack=0\n", "ID=4 Parent=18446744073709551615 Type=\"\"\n"},
};

LOOP_TEST(records_give_their_events, TML_COUNT(cases)) {
  outcome run = run_on("events", text_of(START "%s" FINISH, cases[_i].records));
  ck_assert_msg(run.code == 0, "%s", run.errors);
  ASSERT_CONTAINS(run.text, cases[_i].events);
}

TEST(goroutines_that_start_out_runnable_keep_the_files_order) {
  outcome run = run_on("events", "Trace Go1.11\nBatch p=0 ticks=1\n"
                                 "GoCreate dt=0 g=9 new_stack=0 stack=0\n"
                                 "GoCreate dt=0 g=3 new_stack=0 stack=0\n"
                                 "Gomaxprocs dt=2 procs=1 stack=0\nFrequency freq=300000000\n");
  ck_assert_str_eq(
      run.text, "M=-1 P=-1 G=-1 Sync Time=-1 N=1\n"
                "M=-1 P=-1 G=-1 StateTransition Time=6 GoID=9 Undetermined->Runnable Reason=\"\"\n"
                "M=-1 P=-1 G=-1 StateTransition Time=7 GoID=3 Undetermined->Runnable Reason=\"\"\n"
                "M=-1 P=-1 G=-1 Sync Time=8 N=2\n");
}

/* Go's reader refuses this record. */
TEST(a_futile_wakeup_gives_no_event) {
  ck_assert_str_eq(run_on("events", START "FutileWakeup dt=1\n" FINISH).text,
                   run_on("events", START FINISH).text);
}

TEST(a_trace_without_events_is_one_sync) {
  ck_assert_str_eq(run_on("events", "Trace Go1.19\n" FINISH).text,
                   "M=-1 P=-1 G=-1 Sync Time=0 N=1\n");
}

static const struct {
  const char *records, *message;
} faults[] = {
    {"Batch p=1 ticks=120\nGoStart dt=0 g=2 seq=3\n",
     "record GoStart: the records cannot be ordered: proc 1 waits for goroutine 2 to be runnable "
     "at sequence number 3, but it is waiting at 2"},
    {"GoSysCall dt=10 stack=0\nGoSysBlock dt=10\nGoSysExit dt=10 g=1 seq=2 ts=125\n",
     "a syscall's exit waits for goroutine 1 to be waiting"},
    {"GCStart dt=1 seq=1 stack=0\n", "waits for collection 1, but the next is 0"},
    {"Batch p=0 ticks=105\nHeapGoal dt=0 mem=1\n", "time goes back from tick 110 to tick 105"},
    {"HeapGoal dt=9000000000000000000 mem=1\n", "146 years"},
    {"GoCreate dt=1 g=2 new_stack=0 stack=0\n",
     "goroutine 2 must be not created, but it is waiting"},
    {"GoCreate dt=1 g=0 new_stack=0 stack=0\n", "0 is not a goroutine's id"},
    {"GoUnblockLocal dt=1 g=1 stack=0\n", "goroutine 1 must be waiting, but it is running"},
    {"GoUnblockLocal dt=1 g=2 stack=0\nGoStartLocal dt=1 g=2\n", "while its proc runs goroutine 1"},
    {"GoEnd dt=1\nGoSleep dt=1 stack=0\n", "record GoSleep: its proc is running no goroutine"},
    {"GoEnd dt=1\nGoSysCall dt=1 stack=0\n", "record GoSysCall: its proc is running no goroutine"},
    {"ProcStart dt=1 thread=1\n", "already running"},
    {"ProcStop dt=1\n", "still running a goroutine"},
    {"Batch p=1 ticks=120\nProcStop dt=1\n", "its proc is not running"},
    {"Batch p=4294967296 ticks=120\n", "too large for a proc's id"},
    {"GCDone dt=1\n", "\"GC concurrent mark phase\" has not begun"},
    {"GCSweepStart dt=1 stack=0\nGCSweepStart dt=1 stack=0\n", "has already begun"},
    {"GCMarkAssistStart dt=1 stack=0\nGCMarkAssistStart dt=1 stack=0\n", "has already begun"},
    {"UserRegion dt=1 task=0 mode=2 name=0 stack=0\n", "neither Begin nor End"},
    {"UserLog dt=1 task=0 key=5 stack=0 message=\"\"\n", "string 5 is not defined"},
    {"Stack id=1\n\tpc=0x1 func=0 file=6 line=1\n", "record Stack: string 6 is not defined"},
    {"String id=1 data=\"a\"\nString id=1 data=\"b\"\n", "string 1 is already defined"},
    {"Frequency freq=0\n", "0 ticks a second"},
};

LOOP_TEST(an_impossible_record_is_named, TML_COUNT(faults)) {
  outcome run = run_on("events", text_of(START "%s" FINISH, faults[_i].records));
  ck_assert_int_eq(run.code, 1);
  ASSERT_CONTAINS(run.errors, faults[_i].message);
}

TEST(a_record_needs_a_batch) {
  ASSERT_CONTAINS(run_on("events", "Trace Go1.21\nGCDone dt=1\n").errors,
                  "offset 16: record GCDone: it is outside any batch");
}

TEST(without_a_frequency_nothing_can_be_saved) {
  outcome run = run_on("events", START);
  ck_assert_int_eq(run.code, 3);
  ASSERT_CONTAINS(run.errors, "nothing can be saved");
}

TEST(a_missing_stack_means_a_cut) {
  outcome run = run_on("events", START "GoSleep dt=1 stack=9\n" FINISH);
  ck_assert_int_eq(run.code, 3);
  ASSERT_CONTAINS(run.text, "Reason=\"sleep\"");
  ASSERT_CONTAINS(run.errors, "stack 9 is missing");
}

TEST(a_cut_among_the_stacks_loses_no_event) {
  const char *count = "grep -c ^M=";
  outcome run = shell("head -c -9 tests/fixtures/go/go1.19.trace | tracemill events - >$T/events");
  ck_assert_int_eq(run.code, 3);
  ck_assert_str_eq(shell_ok("%s $T/events", count).text,
                   shell_ok("gzip -dc tests/fixtures/go/go1.19.parsed.gz | %s", count).text);
}
