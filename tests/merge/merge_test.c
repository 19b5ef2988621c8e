/* A Go trace from a script, merged with samples from a stand-in for the perf importer. */
#include "tests/support/support.h"
#include "toolkit/model/formats.h"

/* The monotonic clock is 5000 ahead of the trace's. */
static const char script[] =
    "M=-1 P=-1 G=-1 Sync Time=100 N=1 Trace=100 Mono=5100 Wall=2024-01-01T00:00:00Z\n"
    "M=10 P=-1 G=-1 StateTransition Time=101 ProcID=0 Undetermined->Running Reason=\"\"\n"
    "M=10 P=0 G=-1 StateTransition Time=102 GoID=1 Undetermined->Running Reason=\"\"\n"
    "M=10 P=0 G=1 TaskBegin Time=110 ID=5 Parent=18446744073709551615 Type=\"request\"\n"
    "M=10 P=0 G=1 RegionBegin Time=120 Task=5 Type=\"decode\"\n"
    "M=10 P=0 G=1 StackSample Time=125\nStack=\n\tmain.fib @ 0x1\n\t\tf.go:1\n\n"
    "M=10 P=0 G=1 RegionEnd Time=130 Task=5 Type=\"decode\"\n"
    "M=10 P=0 G=1 TaskEnd Time=135 ID=5 Parent=18446744073709551615 Type=\"request\"\n"
    "M=10 P=0 G=1 StateTransition Time=140 GoID=2 NotExist->Runnable Reason=\"\"\n"
    "M=10 P=0 G=1 StateTransition Time=150 GoID=1 Running->Waiting Reason=\"sleep\"\n"
    "M=10 P=0 G=-1 StateTransition Time=160 GoID=2 Runnable->Running Reason=\"\"\n"
    "M=10 P=0 G=2 StateTransition Time=170 GoID=2 Running->Syscall Reason=\"\"\n"
    "M=10 P=0 G=2 StateTransition Time=190 GoID=2 Syscall->Running Reason=\"\"\n";

#define NEW_YEAR_2024 INT64_C(1704067200000000000)
#define SAMPLES TML_WANT(TML_EVENT_SAMPLE)

typedef struct moment {
  int64_t time;
  uint64_t tid;
} moment;

typedef struct sampler {
  tml_importer importer;
  const moment *next; /* A time of 0 ends them. */
  tml_status ending;
} sampler;

static tml_status step_sampler(tml_importer *importer, tml_consumer *consumer, tml_error *error) {
  sampler *self = (sampler *)importer;
  if (!self->next->time)
    return tml_fail(error, self->ending, 7, "the sampler stopped");
  const moment *now = self->next++;
  importer->timeline.end = now->time;
  return tml_emit(consumer,
                  &(tml_event){TML_EVENT_SAMPLE, .start = now->time, .pid = 9, .tid = now->tid},
                  error);
}

static sampler sampler_of(const moment *moments) {
  return (sampler){{TML_TRACE_PERF,
                    {moments->time, moments->time, .knows_monotonic = true},
                    .step = step_sampler},
                   moments,
                   TML_END};
}

typedef struct listing {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_sink text;
} listing;

/* A line for each sample: its time, a star if it was attributed, and its labels. */
static tml_status list_sample(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  tml_sink *text = &((listing *)consumer)->text;
  if (event->kind != TML_EVENT_SAMPLE)
    return TML_OK;
  tml_put_signed(text, event->start);
  tml_put_text(text, event->flags & TML_ATTRIBUTED ? "*" : "");
  for (size_t i = 0; i < event->arg_count; i++) {
    const tml_arg *label = &event->args[i];
    tml_put_format(text, " %.*s=", (int)label->name.size, label->name.data);
    if (label->type == TML_ARG_STRING)
      tml_put(text, label->as.text);
    else
      tml_put_unsigned(text, label->as.number);
  }
  tml_put_char(text, '\n');
  return tml_sink_check(text, error);
}

typedef struct trial {
  sampler perf;
  bool is_perf_first;
  const int64_t *offset;
  unsigned wants;
  tml_import_options options;
  tml_losses losses;
  tml_error error;
  size_t blamed;
  const char *text;
} trial;

static tml_status run_trial(trial *t) {
  shell_ok("tracemill assemble --events %s -o $T/go", write_scratch("script", tml_text(script)));
  tml_input *input;
  tml_importer *go, *merged;
  t->options.losses = &t->losses;
  ASSERT_OK(tml_input_open(scratch("go"), &input, &t->error), &t->error);
  ASSERT_OK(tml_go_importer_open(input, &t->options, &go, &t->error), &t->error);
  tml_importer *both[] = {go, &t->perf.importer, go};
  listing list = {.consumer = {t->wants | SAMPLES, &list.symbols, .take = list_sample}};
  tml_status status = tml_merge_open(both + t->is_perf_first, 2, t->offset, t->offset != NULL,
                                     &t->losses, &merged, &t->error);
  if (status == TML_OK)
    status = tml_stream_run(merged, &list.consumer, TML_EARLIEST, TML_LATEST, &t->error);
  t->blamed = merged->input;
  t->text = (const char *)keep_sink(&list.text).data;
  tml_symbols_free(&list.symbols);
  tml_importer_close(merged);
  tml_importer_close(go);
  tml_input_close(input);
  return status;
}

static const moment through_the_run[] = {{5050, 10}, {5105, 10}, {5115, 10}, {5126, 10}, {5127, 11},
                                         {5155, 10}, {5180, 10}, {5900, 10}, {0, 0}};
static const moment in_the_region[] = {{5126, 10}, {0, 0}};

TEST(each_sample_gets_what_ran_on_its_thread_then) {
  trial t = {.perf = sampler_of(through_the_run)};
  ASSERT_OK(run_trial(&t), &t.error);
  ck_assert_str_eq(t.text, "50\n105* goroutine=1\n115* goroutine=1 task=request\n"
                           "126* goroutine=1 region=decode task=request\n127\n155\n"
                           "180* goroutine=2\n900\n");
  ck_assert_uint_eq(t.losses.count, 1);
  ck_assert_uint_eq(
      tml_losses_count(&t.losses, "CPU samples of the Go trace, which perf's replace"), 1);
}

TEST(the_first_file_gives_the_clock_and_a_timeline_keeps_both_kinds_of_sample) {
  trial t = {sampler_of(in_the_region), .is_perf_first = true, .wants = TML_WANT_TIMELINE};
  ASSERT_OK(run_trial(&t), &t.error);
  ck_assert_str_eq(t.text, "5125 goroutine=1 region=decode task=request task id=5\n"
                           "5126* goroutine=1 region=decode task=request task id=5\n");
}

TEST(narrowing_to_a_goroutine_narrows_the_samples) {
  trial t = {sampler_of(through_the_run), .options.goroutine = 2};
  ASSERT_OK(run_trial(&t), &t.error);
  ck_assert_str_eq(t.text, "180* goroutine=2\n");
}

TEST(a_sample_that_comes_too_late_is_counted_and_not_guessed_at) {
  trial t = {.perf = sampler_of((const moment[]){{5180, 10}, {5126, 10}, {0, 0}})};
  ASSERT_OK(run_trial(&t), &t.error);
  ck_assert_str_eq(t.text, "180* goroutine=2\n126\n");
  ck_assert(tml_losses_count(&t.losses, "samples too far out of order to find their goroutine"));
}

TEST(an_offset_overrides_the_clocks) {
  trial t = {sampler_of(in_the_region), .offset = &(int64_t){-4946}};
  ASSERT_OK(run_trial(&t), &t.error);
  ck_assert_str_eq(t.text, "180* goroutine=2\n");
}

TEST(clocks_that_cannot_be_related_ask_for_an_offset) {
  trial t = {.perf = sampler_of(in_the_region)};
  t.perf.importer.timeline.knows_monotonic = false;
  ck_assert_int_eq(run_trial(&t), TML_INVALID);
  ASSERT_CONTAINS(t.error.message, "-k mono; give --offset");
  ck_assert_uint_eq(t.blamed, 1);
}

TEST(the_wall_clock_serves_only_when_the_monotonic_clocks_are_of_different_boots) {
  trial near = {.perf = sampler_of(in_the_region)}, far = near;
  near.perf.importer.timeline.knows_wall = far.perf.importer.timeline.knows_wall = true;
  near.perf.importer.timeline.to_wall = NEW_YEAR_2024 - 5100 + 1000000;
  far.perf.importer.timeline.to_wall = NEW_YEAR_2024 - 5100 + 3600000000000;
  ASSERT_OK(run_trial(&near), &near.error);
  ASSERT_CONTAINS(near.text, "126* ");
  ASSERT_OK(run_trial(&far), &far.error);
  ck_assert_str_eq(far.text, "3600000000126\n");
  ck_assert(tml_losses_count(&far.losses, "files that share no moment with the first"));
  ck_assert(tml_losses_count(&far.losses, "files aligned by the wall clock, which is not exact"));
  ck_assert(
      tml_losses_count(&far.losses, "perf samples, of which none fell on a running goroutine"));
}

TEST(an_offset_that_overflows_is_refused) {
  trial t = {sampler_of(in_the_region), .offset = &(int64_t){INT64_MAX}};
  ck_assert_int_eq(run_trial(&t), TML_INVALID);
  ASSERT_CONTAINS(t.error.message, "does not fit in 64 bits");
}

TEST(one_cut_input_does_not_stop_the_others) {
  trial t = {sampler_of((const moment[]){{5105, 10}, {0, 0}}), .wants = TML_WANT_TIMELINE};
  t.perf.ending = TML_TRUNCATED;
  ck_assert_int_eq(run_trial(&t), TML_TRUNCATED);
  ASSERT_CONTAINS(t.text, "\n125 goroutine=1");
  ck_assert(t.blamed == 1 && t.error.offset == 7);
}

/* A kind of zero is also that of a trace from before Go 1.22. */
TEST(a_users_importer_is_merged_as_any_other_whatever_its_kind_says) {
  for (tml_trace_kind kind = 0; kind < TML_TRACE_PERF; kind++) {
    sampler own = sampler_of(in_the_region), perf = sampler_of(in_the_region);
    own.importer.kind = kind;
    tml_importer *both[] = {&own.importer, &perf.importer}, *merged;
    listing list = {.consumer = {SAMPLES, &list.symbols, .take = list_sample}};
    tml_losses losses = {0};
    tml_error error;
    ASSERT_OK(tml_merge_open(both, 2, NULL, 0, &losses, &merged, &error), &error);
    ASSERT_OK(tml_stream_run(merged, &list.consumer, TML_EARLIEST, TML_LATEST, &error), &error);
    ASSERT_BYTES(keep_sink(&list.text), TML_TEXT("5126\n5126\n"));
    tml_symbols_free(&list.symbols);
    tml_importer_close(merged);
  }
}
