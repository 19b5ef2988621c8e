/* Runs, syscalls, ranges, arrows and counters, in each view. */
#include "tests/go_import/transcript.h"

// clang-format off
static const char handover[] = START
  GOES(0, 1, 110, 2, NotExist, Runnable, "") OWN_STACK("main.work") STACK("main.spawn")
  GOES(0, 1, 120, 1, Running, Waiting, "chan receive") OWN_STACK("main.wait") STACK("main.wait")
  GOES(0, -1, 130, 2, Runnable, Running, "")
  GOES(0, 2, 140, 1, Waiting, Runnable, "") STACK("main.send")
  GOES(0, 2, 150, 2, Running, NotExist, "")
  GOES(0, -1, 160, 1, Runnable, Running, "")
  GOES(0, 1, 170, 1, Running, Waiting, "network") OWN_STACK("main.read") STACK("main.read")
  GOES(0, -1, 180, 1, Waiting, Runnable, "");

static const char syscalls[] = START
  GOES(0, 1, 110, 1, Running, Syscall, "") OWN_STACK("main.quick") STACK("main.quick")
  GOES(0, 1, 115, 1, Syscall, Running, "")
  GOES(0, 1, 120, 1, Running, Syscall, "") OWN_STACK("main.slow") STACK("main.slow")
  AT(0, 1, StateTransition, 130) "ProcID=0 Running->Idle Reason=\"\"\n"
  "M=10 P=-1 G=1 StateTransition Time=150 GoID=1 Syscall->Runnable Reason=\"\"\n";

#define RANGE(g, edge, time, name, scope) AT(0, g, Range##edge, time) "Name=\"" name "\" Scope=" scope
#define ASSIST(edge, time) RANGE(1, edge, time, "GC mark assist", "Goroutine(1)") "\n"
#define SWEEP(g, edge, time) RANGE(g, edge, time, "GC incremental sweep", "Proc(0)")
#define SWEPT " Attributes=[\"bytes swept\"=Value{Uint64(8)} \"bytes reclaimed\"=Value{Uint64(3)}]\n"
#define PAUSE(edge, time) RANGE(1, edge, time, "stop-the-world (GC sweep termination)", "Goroutine(1)") "\n"
#define METRIC(time, name, value) AT(0, 1, Metric, time) "Name=\"" name "\" Value=Value{Uint64(" #value ")}\n"

static const char collection[] = START
  RANGE(1, Begin, 105, "GC concurrent mark phase", "None") "\n"
  PAUSE(Begin, 106) PAUSE(End, 108)
  ASSIST(Begin, 110)
  GOES(0, 1, 120, 1, Running, Waiting, "GC mark assist wait for work")
  GOES(0, -1, 125, 1, Waiting, Runnable, "")
  GOES(0, -1, 130, 1, Runnable, Running, "")
  AT(0, 1, Label, 131) "Label=\"GC (idle)\" Resource=Goroutine(1)\n"
  ASSIST(End, 140)
  SWEEP(1, Begin, 150) "\n" SWEEP(1, End, 160) SWEPT;

static const char crossing[] = START
  ASSIST(Begin, 110) SWEEP(1, Begin, 120) "\n" ASSIST(End, 130) SWEEP(1, End, 140) SWEPT;

static const char sweeping_already[] = SYNC(100) PROC_STARTS(0, 101, Undetermined)
  SWEEP(-1, Active, 102) "\n"
  GOES(0, -1, 103, 1, Undetermined, Running, "")
  SWEEP(1, End, 110) SWEPT;

static const char metrics[] = START
  METRIC(110, "/gc/heap/goal:bytes", 100)
  METRIC(120, "/memory/classes/heap/objects:bytes", 30)
  METRIC(125, "/memory/classes/heap/objects:bytes", 30)
  METRIC(130, "/gc/heap/goal:bytes", 18446744073709551615)
  METRIC(140, "/sched/gomaxprocs:threads", 4)
  METRIC(150, "/sched/gomaxprocs:threads", 4)
  METRIC(160, "/sched/gomaxprocs:threads", 2);
// clang-format on

static const char *slices_of(const char *script, tml_view view) {
  return transcript_of(trace_of(script), ONLY(DURATION), (tml_import_options){.view = view});
}

TEST(runs_have_names_and_stacks_and_arrows_come_before_their_slices) {
  ck_assert_str_eq(transcript_of(trace_of(handover), ONLY(DURATION) | ONLY(FLOW), DEFAULTS),
                   "Procs/1 110 >1 sched \"go\" @main.spawn\n"
                   "Procs/1 ~100..120 goroutine \"G1 main.wait\" ..main.wait\n"
                   "Procs/1 130 <1 sched \"go\"\n"
                   "Procs/1 140 >2 sched \"unblock (chan receive)\" @main.send\n"
                   "Procs/1 130..150 goroutine \"G2 main.work\" @main.work\n"
                   "Procs/1 160 <2 sched \"unblock (chan receive)\"\n"
                   "Procs/1 160..170 goroutine \"G1 main.wait\" @main.wait ..main.read\n"
                   "Runtime/3 180 >3 sched \"unblock (network)\"\n"
                   "Runtime/3 180 sched \"unblock (network)\" goroutine=1\n");
}

TEST(each_view_names_its_rows) {
  static const char *const names[] = {[TML_VIEW_PROC] = "Procs/1 \"Procs\"\nProcs/1 \"Proc 0\"\n",
                                      [TML_VIEW_THREAD] =
                                          "Threads/10 \"Threads\"\nThreads/10 \"Thread 10\"\n",
                                      [TML_VIEW_GOROUTINE] = "Goroutines/4 \"G2 main.work\"\n"};
  for (tml_view view = 0; view < TML_COUNT(names); view++)
    ASSERT_CONTAINS(
        transcript_of(trace_of(handover), TML_WANT_TIMELINE, (tml_import_options){.view = view}),
        names[view]);
}

TEST(on_a_proc_a_syscall_ends_when_it_loses_the_proc) {
  ck_assert_str_eq(slices_of(syscalls, TML_VIEW_PROC),
                   "Procs/1 110..115 syscall \"syscall\" blocked=0 @main.quick\n"
                   "Procs/1 120..130 syscall \"syscall\" blocked=1 @main.slow\n"
                   "Procs/1 ~100..130 goroutine \"G1 main.quick\" ..main.slow\n"
                   "Runtime/4 150 sched \"exit blocked syscall\" goroutine=1\n");
}

TEST(on_a_thread_or_a_goroutine_a_syscall_lasts_until_it_returns) {
  ASSERT_CONTAINS(slices_of(syscalls, TML_VIEW_THREAD),
                  "Threads/10 120..150 syscall \"syscall\" blocked=1 @main.slow\n"
                  "Threads/10 ~100..150 goroutine");
  ASSERT_CONTAINS(slices_of(syscalls, TML_VIEW_GOROUTINE), "Goroutines/2 120..150 syscall");
}

TEST(procs_start_and_stop) {
  ck_assert_str_eq(transcript_of(trace_of(syscalls), ONLY(INSTANT), DEFAULTS),
                   "Procs/1 100 sched \"proc start\" proc=0 thread=10\n"
                   "Procs/1 130 sched \"proc stop\" proc=0 thread=10\n");
}

TEST(an_assist_is_drawn_in_each_run_and_after_the_run_that_starts_with_it) {
  ck_assert_str_eq(slices_of(collection, TML_VIEW_PROC),
                   "Runtime/2 106..108 gc \"stop-the-world (GC sweep termination)\" goroutine=1\n"
                   "Procs/1 110..120 gc \"GC mark assist\"\n"
                   "Procs/1 ~100..120 goroutine \"G1\"\n"
                   "Procs/1 125 sched \"unblock (GC mark assist wait for work)\" goroutine=1\n"
                   "Procs/1 150..160 gc \"GC incremental sweep\" bytes swept=8 bytes reclaimed=3\n"
                   "Procs/1 130..~161 goroutine \"G1 (GC (idle))\"\n"
                   "Procs/1 130..140 gc \"GC mark assist\"\n"
                   "Runtime/1 105..~161 gc \"GC concurrent mark phase\"\n");
}

TEST(ranges_that_cross_are_split_so_that_they_nest) {
  ASSERT_CONTAINS(slices_of(crossing, TML_VIEW_PROC),
                  "Procs/1 120..130 gc \"GC incremental sweep\"\n"
                  "Procs/1 110..130 gc \"GC mark assist\"\n"
                  "Procs/1 130..140 gc \"GC incremental sweep\"");
}

TEST(a_sweep_from_before_the_trace_lies_inside_the_run) {
  ASSERT_CONTAINS(slices_of(sweeping_already, TML_VIEW_PROC),
                  "Procs/1 ~100..~111 goroutine \"G1\"\nProcs/1 ~100..110 gc");
}

TEST(counters_follow_goroutines_and_threads) {
  ck_assert_str_eq(transcript_of(trace_of(syscalls), ONLY(COUNTER), DEFAULTS),
                   "Runtime/1 101 \"Threads\" InSyscall=0 Running=1\n"
                   "Runtime/1 102 \"Goroutines\" GCWaiting=0 Runnable=0 Running=1\n"
                   "Runtime/1 110 \"Threads\" InSyscall=1 Running=1\n"
                   "Runtime/1 115 \"Threads\" InSyscall=0 Running=1\n"
                   "Runtime/1 120 \"Threads\" InSyscall=1 Running=1\n"
                   "Runtime/1 130 \"Threads\" InSyscall=1 Running=0\n"
                   "Runtime/1 150 \"Goroutines\" GCWaiting=0 Runnable=1 Running=0\n"
                   "Runtime/1 150 \"Threads\" InSyscall=0 Running=0\n");
  ASSERT_CONTAINS(transcript_of(trace_of(collection), ONLY(COUNTER), DEFAULTS),
                  "120 \"Goroutines\" GCWaiting=1 Runnable=0 Running=0\n");
}

TEST(the_heap_counter_shows_the_distance_to_a_real_goal) {
  ASSERT_CONTAINS(transcript_of(trace_of(metrics), ONLY(COUNTER), DEFAULTS),
                  "Runtime/1 110 \"Heap\" Allocated=0 NextGC=100\n"
                  "Runtime/1 120 \"Heap\" Allocated=30 NextGC=70\n"
                  "Runtime/1 130 \"Heap\" Allocated=30 NextGC=0\n");
}

TEST(gomaxprocs_is_drawn_once_it_changes) {
  ASSERT_CONTAINS(
      transcript_of(trace_of(metrics), ONLY(COUNTER), DEFAULTS),
      "NextGC=0\nRuntime/1 100 \"GOMAXPROCS\" Procs=4\nRuntime/1 160 \"GOMAXPROCS\" Procs=2\n");
}

TEST(states_cover_each_goroutines_life) {
  ck_assert_str_eq(transcript_of(trace_of(handover), ONLY(STATE), DEFAULTS),
                   "G1 100..120 main.wait \"running\"\n"
                   "G2 110..130 main.work \"runnable\"\n"
                   "G1 120..140 main.wait \"waiting (chan receive)\"\n"
                   "G2 130..150 main.work \"running\"\n"
                   "G1 140..160 main.wait \"runnable\"\n"
                   "G1 160..170 main.wait \"running\"\n"
                   "G1 170..180 main.wait \"waiting (network)\"\n"
                   "G1 180..181 main.wait \"runnable\"\n");
}

TEST(each_profile_takes_its_own_delays) {
  static const char *const delays[] = {
      [TML_PROFILE_SCHED] = "Goroutines/2 140 nanoseconds \"delay\" x20 @main.send\n",
      [TML_PROFILE_SYNC] = "Goroutines/2 120 nanoseconds \"delay\" x20 @main.wait\n",
      [TML_PROFILE_NET] = "Goroutines/2 170 nanoseconds \"delay\" x10 @main.read\n",
      [TML_PROFILE_SYSCALL] = ""};
  tml_losses losses = {0};
  const char *path = trace_of(handover);
  for (tml_profile profile = TML_PROFILE_SCHED; profile < TML_COUNT(delays); profile++)
    ck_assert_str_eq(
        transcript_of(path, ONLY(SAMPLE), (tml_import_options){&losses, .profile = profile}),
        delays[profile]);
  ck_assert_uint_eq(losses.count, 2);
  ASSERT_CONTAINS(losses.entries[0].reason, "before a goroutine's first run");
  ASSERT_CONTAINS(losses.entries[1].reason, "had not ended");
}

TEST(one_goroutine_can_be_shown_alone) {
  const char *path = trace_of(handover);
  tml_import_options options = {.goroutine = 2};
  ck_assert_str_eq(transcript_of(path, ONLY(DURATION) | ONLY(FLOW) | ONLY(INSTANT), options),
                   "Procs/1 130..150 goroutine \"G2 main.work\" @main.work\n");
  const char *counters = transcript_of(path, ONLY(COUNTER), options);
  ck_assert(tml_starts_with(tml_text(counters), TML_TEXT("Runtime/1 110 ")));
  ck_assert(strstr(counters, " 150 ") && !strstr(counters, " 160 "));
}

TEST(asking_for_what_the_trace_lacks_is_an_error) {
  const char *path = trace_of(handover);
  outcome result = shell("tracemill convert %s --goroutine 9 -o $T/out.json", path);
  ck_assert_int_eq(result.code, 1);
  ASSERT_CONTAINS(result.errors, "the trace has no goroutine 9");
  ASSERT_CONTAINS(shell("tracemill convert %s --task 4 -o $T/out.json", path).errors, "no task 4");
}

LOOP_TEST(statistics_count_whole_spans_whatever_the_view_draws, 3) {
  static const char *const views[] = {"proc", "thread", "goroutine"};
  const char *rows = text_of("tracemill summary --csv --view %s", views[_i]);
  ASSERT_CONTAINS(shell_ok("%s %s", rows, trace_of(collection)).text,
                  ",spans,gc,GC mark assist,1,0,,30,");
  ASSERT_CONTAINS(shell_ok("%s %s", rows, trace_of(syscalls)).text,
                  ",spans,syscall,syscall,2,0,,35,5,30,30,");
}
