/* Real traces keep the stream's rules, and agree with Go's own tools. */
#include "tests/go_import/transcript.h"

#include <stdlib.h>

static const char *const fixtures[] = {"go1.11",
                                       "go1.19",
                                       "go1.21",
                                       "go1.22",
                                       "go1.23-generations",
                                       "go1.25",
                                       "go1.26-generations",
                                       "go1.26-alloc"};

enum { VIEWS = 3, MAX_EVENTS = 20000 };

typedef struct recording {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_event *events; /* Without what they borrowed. */
  size_t count;
  uint64_t regions, tasks, logs, runs, samples, weight;
} recording;

static bool is_of(const tml_event *event, const char *category) {
  return tml_bytes_equal(event->category, tml_text(category));
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  recording *self = (recording *)consumer;
  self->regions += is_of(event, "region");
  self->tasks += is_of(event, "task");
  self->logs += is_of(event, "log");
  self->runs += is_of(event, "goroutine");
  self->samples += event->kind == TML_EVENT_SAMPLE;
  self->weight += event->weight;
  if (self->count == MAX_EVENTS)
    return tml_fail(error, TML_FULL, 0, "the fixture is too large");
  if (event->kind == TML_EVENT_DURATION || event->kind == TML_EVENT_FLOW)
    self->events[self->count++] = *event;
  return TML_OK;
}

static tml_status record(recording *self, const char *path, tml_import_options options) {
  static tml_event events[MAX_EVENTS];
  tml_error error;
  *self = (recording){{TML_WANT_TIMELINE, &self->symbols, .take = take}, .events = events};
  tml_status status = import_into(&self->consumer, path, options, &error);
  tml_symbols_free(&self->symbols);
  return status;
}

static const char *path_of(const char *fixture) {
  return text_of("tests/fixtures/go/%s.trace", fixture);
}

static int64_t end_of(const tml_event *event) {
  return event->start + event->duration;
}

static bool is_duration_beside(const tml_event *a, const tml_event *b) {
  return b->kind == TML_EVENT_DURATION && a->pid == b->pid && a->tid == b->tid;
}

/* `a` came first. */
static bool are_well_placed(const tml_event *a, const tml_event *b) {
  if (end_of(a) <= b->start || end_of(b) <= a->start)
    return true;
  return (a->start <= b->start && end_of(b) <= end_of(a)) ||
         (b->start < a->start && end_of(a) <= end_of(b));
}

/* Whether event `index` keeps the rules towards those that came after it. */
static bool keeps_rules(const recording *trace, size_t index) {
  const tml_event *event = &trace->events[index];
  for (const tml_event *later = event + 1; later < trace->events + trace->count; later++) {
    if (!is_duration_beside(event, later))
      continue;
    if (event->kind == TML_EVENT_DURATION && !are_well_placed(event, later))
      return false;
    if (event->kind == TML_EVENT_FLOW && later->start <= event->start &&
        event->start <= end_of(later))
      return true;
  }
  return event->kind == TML_EVENT_DURATION;
}

static void expect_rules_kept(const recording *trace) {
  size_t kept = 0;
  while (kept < trace->count && keeps_rules(trace, kept))
    kept++;
  ck_assert_uint_eq(kept, trace->count);
}

LOOP_TEST(slices_nest_and_each_arrow_has_its_slice, VIEWS *TML_COUNT(fixtures)) {
  const tml_import_options narrowings[] = {{0}, {.goroutine = 1}, {.task = 1}};
  for (size_t i = 0; i < TML_COUNT(narrowings); i++) {
    recording trace;
    tml_import_options options = narrowings[i];
    options.view = (tml_view)(_i % VIEWS);
    ck_assert_int_eq(record(&trace, path_of(fixtures[_i / VIEWS]), options), TML_OK);
    ck_assert_uint_gt(trace.runs, 0);
    expect_rules_kept(&trace);
  }
}

static uint64_t count_in_gos_listing(const char *fixture, const char *pattern) {
  return strtoull(
      shell("gzip -dc tests/fixtures/go/%s.parsed.gz | grep -acE '^M=.*%s'", fixture, pattern).text,
      NULL, 10);
}

LOOP_TEST(nothing_that_go_lists_is_missing, TML_COUNT(fixtures)) {
  const char *fixture = fixtures[_i];
  recording trace;
  ck_assert_int_eq(record(&trace, path_of(fixture), DEFAULTS), TML_OK);
  ck_assert_uint_eq(trace.regions, count_in_gos_listing(fixture, " RegionBegin "));
  ck_assert_uint_eq(trace.tasks, count_in_gos_listing(fixture, " TaskBegin "));
  ck_assert_uint_eq(trace.logs, count_in_gos_listing(fixture, " Log "));
  ck_assert_uint_eq(trace.samples, count_in_gos_listing(fixture, " StackSample "));
  ck_assert_uint_eq(trace.runs,
                    count_in_gos_listing(fixture, "GoID=[0-9]+ (Runnable|Undetermined)->Running"));
}

/* The totals of `go tool trace -pprof=KIND`, in nanoseconds: sched, sync, net and syscall. */
static const struct {
  const char *fixture;
  uint64_t totals[4];
} gos_delays[] = {
    {"go1.21", {2895582, 36237329, 25750253, 25699723}},
    {"go1.22", {2364032, 27709824, 25205888, 25650624}},
    {"go1.23-generations", {2330127, 110948736, 26040128, 25436550}},
    {"go1.26", {14573902, 139617344, 25219840, 26261120}},
};

LOOP_TEST(delays_add_up_to_gos, TML_COUNT(gos_delays)) {
  for (tml_profile profile = TML_PROFILE_SCHED; profile <= TML_PROFILE_SYSCALL; profile++) {
    recording trace;
    tml_import_options options = {.profile = profile};
    ck_assert_int_eq(record(&trace, path_of(gos_delays[_i].fixture), options), TML_OK);
    ck_assert_uint_eq(trace.weight, gos_delays[_i].totals[profile - TML_PROFILE_SCHED]);
  }
}

TEST(a_cut_trace_gives_its_whole_generations_with_their_slices_closed) {
  tml_bytes bytes = read_file(path_of("go1.26-generations"));
  recording whole, cut;
  ck_assert_int_eq(record(&whole, path_of("go1.26-generations"), DEFAULTS), TML_OK);
  const char *path = write_scratch("cut", tml_bytes_of(bytes.data, bytes.size - 100));
  ck_assert_int_eq(record(&cut, path, DEFAULTS), TML_TRUNCATED);
  ck_assert(0 < cut.runs && cut.runs < whole.runs);
  expect_rules_kept(&cut);
}

TEST(experimental_events_are_counted_as_lost) {
  tml_losses losses = {0};
  recording trace;
  ck_assert_int_eq(record(&trace, path_of("go1.26-alloc"), (tml_import_options){.losses = &losses}),
                   TML_OK);
  ck_assert_uint_eq(losses.entries[0].count,
                    count_in_gos_listing("go1.26-alloc", " Experimental "));
}

/* Without a window the importer adds the delays up by itself, and with one it sends each. */
LOOP_TEST(a_delay_profile_is_the_same_whoever_adds_it_up, 4) {
  static const char *const profiles[] = {"sched", "sync", "syscall", "net"};
  const char *command =
      text_of("tracemill convert tests/fixtures/go/go1.26.trace --to pprof --profile %s -o -",
              profiles[_i]);
  ASSERT_BYTES(shell_ok("%s", command).out, shell_ok("%s --from 0s --until 999s", command).out);
}
