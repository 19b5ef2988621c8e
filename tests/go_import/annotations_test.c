/* Regions, tasks, logs and CPU samples. */
#include "tests/go_import/transcript.h"

// clang-format off
#define REGION(p, g, edge, time, task, type) AT(p, g, Region##edge, time) "Task=" #task " Type=\"" type "\"\n"
#define TASK(p, g, edge, time, id, parent, type) AT(p, g, Task##edge, time) "ID=" #id " Parent=" #parent " Type=\"" type "\"\n"
#define LOG(p, g, time, task, category, message) AT(p, g, Log, time) "Task=" #task " Category=\"" category "\" Message=\"" message "\"\n"
#define SAMPLE(p, g, time) AT(p, g, StackSample, time) "\n" STACK("main.fib")
#define ROOT_TASK(p, g, edge, time, id, type) TASK(p, g, edge, time, id, 18446744073709551615, type)

static const char edges[] = START
  REGION(0, 1, End, 110, 0, "early inner")
  REGION(0, 1, End, 120, 0, "early outer")
  ROOT_TASK(0, 1, End, 125, 8, "")
  REGION(0, 1, Begin, 130, 0, "late")
  ROOT_TASK(0, 1, Begin, 135, 9, "unended");

static const char requests[] = START
  PROC_STARTS(1, 103, Undetermined)
  GOES(1, -1, 104, 2, Undetermined, Running, "")
  ROOT_TASK(0, 1, Begin, 110, 5, "request")
  SAMPLE(0, 1, 111)
  REGION(0, 1, Begin, 112, 5, "outer")
  REGION(1, 2, Begin, 113, 0, "other")
  GOES(0, 1, 114, 3, NotExist, Runnable, "")
  TASK(0, 1, Begin, 115, 6, 5, "child")
  REGION(0, 1, Begin, 116, 6, "inner")
  SAMPLE(0, 1, 117)
  LOG(0, 1, 118, 6, "db", "query")
  LOG(1, 2, 119, 0, "", "plain")
  REGION(0, 1, End, 120, 6, "inner")
  REGION(0, 1, End, 122, 5, "outer")
  GOES(1, 2, 124, 2, Running, NotExist, "")
  GOES(1, -1, 126, 3, Runnable, Running, "")
  ROOT_TASK(0, 1, End, 128, 5, "request")
  TASK(1, 3, End, 130, 6, 5, "child")
  GOES(1, 3, 132, 3, Running, Runnable, "preempted")
  GOES(1, -1, 134, 3, Runnable, Running, "")
  REGION(1, 3, Begin, 136, 0, "after")
  REGION(1, 3, End, 138, 0, "after");
// clang-format on

TEST(what_is_open_at_an_edge_of_the_trace_is_clipped) {
  ASSERT_CONTAINS(transcript_of(trace_of(edges), ONLY(DURATION), DEFAULTS),
                  "Regions/1 130..~136 region \"late\" goroutine=1\n"
                  "Regions/1 ~100..120 region \"early outer\" goroutine=1\n"
                  "Regions/1 ~100..110 region \"early inner\" goroutine=1\n");
  ck_assert_str_eq(transcript_of(trace_of(edges), ONLY(ASYNC), DEFAULTS),
                   "Tasks/1 ~100..125 task \"(unknown task)\" id=8 end goroutine=1\n"
                   "Tasks/1 135..~136 task \"unended\" id=9 start goroutine=1\n");
}

TEST(regions_nest_on_a_borrowed_row_and_end_with_their_goroutine) {
  const char *text = transcript_of(trace_of(requests), ONLY(DURATION), DEFAULTS);
  ASSERT_CONTAINS(text, "Regions/1 116..120 region \"inner\" goroutine=1 task=6\n"
                        "Regions/1 112..122 region \"outer\" goroutine=1 task=5\n");
  ASSERT_CONTAINS(text, "Regions/2 113..124 region \"other\" goroutine=2\n");
  ASSERT_CONTAINS(text, "Regions/2 136..138 region \"after\" goroutine=3\n");
}

TEST(in_the_goroutine_view_regions_lie_below_their_goroutine) {
  const char *text = transcript_of(trace_of(requests), ONLY(DURATION) | ONLY(THREAD_NAME),
                                   (tml_import_options){.view = TML_VIEW_GOROUTINE});
  ASSERT_CONTAINS(text, "Goroutines/5 113..124 region \"other\" goroutine=2\n"
                        "Goroutines/4 \"G2\"\nGoroutines/5 \"G2 regions\"\n");
}

TEST(a_task_knows_its_parent_and_both_its_goroutines) {
  ck_assert_str_eq(
      transcript_of(trace_of(requests), ONLY(ASYNC), DEFAULTS),
      "Tasks/1 110..128 task \"request\" id=5 start goroutine=1 end goroutine=1\n"
      "Tasks/1 115..130 task \"child\" id=6 parent=5 start goroutine=1 end goroutine=3\n");
}

TEST(a_log_is_an_instant_where_its_goroutine_runs) {
  ASSERT_CONTAINS(transcript_of(trace_of(requests), ONLY(INSTANT), DEFAULTS),
                  "Procs/1 118 log \"[db] query\" goroutine=1 task=6\n"
                  "Procs/2 119 log \"plain\" goroutine=2\n");
}

TEST(cpu_samples_are_labelled) {
  ck_assert_str_eq(
      transcript_of(trace_of(requests), ONLY(SAMPLE), DEFAULTS),
      "Procs/1 111 count \"cpu\" goroutine=1 task=\"request\" x1 @main.fib\n"
      "Procs/1 117 count \"cpu\" goroutine=1 region=\"inner\" task=\"child\" x1 @main.fib\n");
}

TEST(a_task_brings_its_descendants_and_their_goroutines_until_all_have_ended) {
  ck_assert_str_eq(
      transcript_of(trace_of(requests), ONLY(DURATION) | ONLY(ASYNC) | ONLY(INSTANT) | ONLY(FLOW),
                    (tml_import_options){.task = 5}),
      "Procs/1 114 >1 sched \"go\"\n"
      "Procs/1 118 log \"[db] query\" goroutine=1 task=6\n"
      "Regions/1 116..120 region \"inner\" goroutine=1 task=6\n"
      "Regions/1 112..122 region \"outer\" goroutine=1 task=5\n"
      "Procs/2 126 <1 sched \"go\"\n"
      "Tasks/1 110..128 task \"request\" id=5 start goroutine=1 end goroutine=1\n"
      "Tasks/1 115..130 task \"child\" id=6 parent=5 start goroutine=1 end goroutine=3\n"
      "Procs/2 126..132 goroutine \"G3\"\n"
      "Procs/1 ~100..~139 goroutine \"G1\"\n");
}

TEST(a_task_does_not_bring_its_parent) {
  const char *text = transcript_of(trace_of(requests), ONLY(DURATION) | ONLY(ASYNC),
                                   (tml_import_options){.task = 6});
  ck_assert(strstr(text, "\"inner\"") && strstr(text, "\"child\""));
  ck_assert(!strstr(text, "\"outer\"") && !strstr(text, "\"request\""));
}
