/* What a summary makes of a stream of events, and how it prints that. */
#include "toolkit/report/summary/summary.h"

#include "tests/support/support.h"
#include "toolkit/report/cells.h"

#include <stdlib.h>

static tml_summary summary;
static tml_error error;

static void feed(tml_event event) {
  if (!summary.consumer.take)
    tml_summary_start(&summary);
  ASSERT_OK(tml_emit(&summary.consumer, &event, &error), &error);
}

static void feed_span(const char *category, const char *name, int64_t duration, unsigned flags) {
  static uint64_t tid; /* Each on its own thread, so that none nests in another. */
  feed((tml_event){TML_EVENT_DURATION, flags, .duration = duration, .tid = ++tid,
                   .category = tml_text(category), .name = tml_text(name)});
}

static void feed_state(uint64_t goroutine, const char *group, const char *state, int64_t duration) {
  feed((tml_event){TML_EVENT_STATE, .duration = duration, .id = goroutine,
                   .category = tml_text(group), .name = tml_text(state)});
}

/* Each letter is a function, innermost first. */
static void feed_weighed(const char *measure, const char *functions, uint64_t weight) {
  feed((tml_event){.kind = TML_EVENT_PROCESS_NAME});
  tml_frame frames[8] = {{0}};
  tml_symbols *symbols = summary.consumer.symbols;
  tml_event sample = {TML_EVENT_SAMPLE, .name = tml_text(measure), .weight = weight};
  for (size_t i = 0; functions[i]; i++)
    ck_assert(tml_strings_intern(&symbols->strings, tml_bytes_of(functions + i, 1),
                                 &frames[i].function) == TML_OK);
  ck_assert(tml_stacks_intern(&symbols->stacks, (tml_stack){frames, strlen(functions)},
                              &sample.stack) == TML_OK);
  feed(sample);
}

static void feed_sample(const char *measure, const char *functions) {
  feed_weighed(measure, functions, 0);
}

typedef struct reports {
  const char *text, *json, *csv;
} reports;

static reports finish(void) {
  tml_sink text = {0}, json = {0}, csv = {0};
  tml_losses losses = {0};
  tml_losses_add(&losses, "ends with no begin", 2);
  ASSERT_OK(summary.consumer.finish(&summary.consumer, &(tml_timeline){.start = -500, .end = 1500},
                                    &error),
            &error);
  tml_summary_print_text(&summary, TML_TEXT_ROWS, &text);
  tml_summary_print_json(&summary, &losses, SIZE_MAX, &json);
  tml_summary_print_csv(&summary, &losses, TML_TEXT("f"), SIZE_MAX, &csv);
  tml_consumer_close(&summary.consumer);
  summary.consumer.take = NULL;
  return (reports){(const char *)keep_sink(&text).data, (const char *)keep_sink(&json).data,
                   (const char *)keep_sink(&csv).data};
}

TEST(each_kind_is_counted_under_its_key) {
  for (tml_event_kind kind = 0; kind <= TML_EVENT_WAKING; kind++)
    for (uint64_t i = 0; i <= kind; i++)
      feed((tml_event){kind, i == 0 ? TML_ATTRIBUTED : 0, .pid = i % 2, .tid = i});
  reports got = finish();
  ASSERT_CONTAINS(got.json,
                  "{\"length_ns\":2000,\"processes\":2,\"threads\":6,\"durations\":1,\"async\":2,"
                  "\"instants\":3,"
                  "\"counters\":4,\"flows\":5,\"samples\":6,\"samples_attributed\":1,\"context_"
                  "switches\":7,\"wakings\":8,\"dropped\":{\"ends with no begin\":2}");
  ASSERT_CONTAINS(got.csv,
                  "f,counts,,wakings,8,,,,,,,,,\nf,dropped,,ends with no begin,2,,,,,,,,,\n");
  ASSERT_CONTAINS(got.text, "length                  2.00us\n");
  ASSERT_CONTAINS(got.text, "\nprocesses                    2\n");
}

TEST(spans_have_percentiles_and_a_histogram_of_decades) {
  for (int64_t i = 200; i > 0; i--)
    feed_span("region", "query", i * 100, 0);
  feed_span("region", "query", 1000000000, TML_OPEN_END);
  reports got = finish();
  ASSERT_CONTAINS(
      got.json,
      "{\"category\":\"region\",\"name\":\"query\",\"count\":200,\"incomplete\":1,\"total_ns\":"
      "2010000,"
      "\"p50_ns\":10000,\"p99_ns\":19800,\"max_ns\":20000,\"histogram\":[9,90,101,0,0,0,0,0],"
      "\"self_ns\":2010000}");
  ASSERT_CONTAINS(got.text, "       200    2.01ms    2.01ms    10.0us    19.8us    20.0us  "
                            "▁██.....  query (and 1 incomplete)\n");
  ASSERT_CONTAINS(got.csv, "f,spans,region,query,200,1,,2010000,10000,19800,20000,2010000,,\n");
}

static int by_value(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

LOOP_TEST(percentiles_are_the_nearest_ranks_of_the_sorted_durations, 12) {
  uint64_t seed = (uint64_t)_i;
  int64_t durations[300];
  size_t count = _i < 3 ? (size_t)_i + 1 : 1 + next_random(&seed) % TML_COUNT(durations);
  for (size_t i = 0; i < count; i++) {
    uint64_t shift = 1 + next_random(&seed) % 63;
    feed_span("task", "t", durations[i] = (int64_t)(next_random(&seed) >> shift), 0);
  }
  qsort(durations, count, sizeof *durations, by_value);
  ASSERT_CONTAINS(finish().csv, text_of(",%lld,%lld,%lld,", (long long)durations[(count - 1) / 2],
                                        (long long)durations[count - 1 - count / 100],
                                        (long long)durations[count - 1]));
}

TEST(spans_that_are_all_clipped_have_no_percentiles) {
  feed_span("task", "t", 5, TML_OPEN_START);
  reports got = finish();
  ASSERT_CONTAINS(got.json, "\"p50_ns\":null");
  ASSERT_CONTAINS(got.csv, "f,spans,task,t,0,1,,,,,,,,\n");
  ASSERT_CONTAINS(got.text, "         0         -         -");
}

TEST(groups_of_goroutines_are_listed_by_their_running_time) {
  feed_state(1, "idler", "waiting", 9000);
  feed_state(2, "worker", "running", 100);
  feed_state(3, "worker", "runnable", 600);
  feed_state(2, "worker", "running", 300);
  feed_span("goroutine", "worker", 100, TML_ONLY_DRAWN);
  reports got = finish();
  ASSERT_CONTAINS(got.text, "worker: 2 goroutines\n     600ns   60.0%  runnable\n     400ns   "
                            "40.0%  running\n\nidler: 1 goroutine\n");
  ASSERT_CONTAINS(got.json,
                  "{\"group\":\"worker\",\"state\":\"running\",\"goroutines\":2,\"total_ns\":400}");
  ASSERT_CONTAINS(got.json, "\"spans\":[]");
}

TEST(a_recursive_function_counts_once_in_a_sample_and_events_are_kept_apart) {
  feed_sample("cycles", "ffm");
  feed_sample("cycles", "ffm");
  feed_sample("cycles", "gfm");
  feed_sample("faults", "");
  reports got = finish();
  ASSERT_CONTAINS(got.csv,
                  "f,functions,cycles,f,2,,3,,,,,,2,3\nf,functions,cycles,g,1,,1,,,,,,1,1\nf,"
                  "functions,cycles,m,0,,3,,,,,,0,3\n"
                  "f,functions,faults,[unknown],1,,1,,,,,,1,1\n");
  ASSERT_CONTAINS(got.text, "         2   66.7%         3  100.0%  f\n");
  ASSERT_CONTAINS(got.json, "{\"event\":\"cycles\",\"name\":\"f\",\"self\":2,\"with_callees\":3,");
}

TEST(the_text_says_how_much_it_leaves_out) {
  for (int i = 0; i < TML_TEXT_ROWS + 3; i++) {
    feed_span("big", text_of("name%d", i), 1000, 0);
    feed_span(text_of("a%d", i), "name", 1, 0);
  }
  reports got = finish();
  ASSERT_CONTAINS(got.text, "\nand 3 more, ");
  ASSERT_CONTAINS(got.text, "\nand 4 more groups, ");
}

TEST(names_stay_text_in_every_form) {
  feed_span("=1+1", "a,\"b\"\n\033\xff", 1, 0);
  reports got = finish();
  ASSERT_CONTAINS(got.text, "a,\"b\"\\x0a\\x1b\\xff\n");
  ASSERT_CONTAINS(got.json, "\"a,\\\"b\\\"\\u000a\\u001b\\ufffd\"");
  ASSERT_CONTAINS(got.csv, "f,spans,'=1+1,\"a,\"\"b\"\"\\x0a\\x1b\\xff\",1,");
}

static void feed_at(uint64_t tid, const char *name, int64_t start, int64_t end) {
  feed((tml_event){TML_EVENT_DURATION, .start = start, .duration = end - start, .tid = tid,
                   .category = TML_TEXT("c"), .name = tml_text(name)});
}

TEST(a_span_inside_one_of_its_own_name_counts_once_in_the_total) {
  feed_at(1, "parse", 20, 30);
  feed_at(1, "source", 10, 50);
  feed_at(1, "source", 0, 100);
  feed_at(2, "source", 10, 17);
  reports got = finish();
  ASSERT_CONTAINS(got.csv, "f,spans,c,source,3,0,,107,40,100,100,97,,\n");
  ASSERT_CONTAINS(got.csv, "f,spans,c,parse,1,0,,10,10,10,10,10,,\n");
}

/* Each nanosecond belongs to the deepest span that covers it, which is the last one painted. */
static void paint_spans(uint64_t *seed, char *owners, int64_t start, int64_t end, char name) {
  for (int64_t at = start; name < 'e' && end - at > 2;) {
    int64_t from = at + (int64_t)(next_random(seed) % 2);
    at = from + 1 + (int64_t)(next_random(seed) % (uint64_t)(end - from - 1));
    bool comes_first = next_random(seed) % 2;
    memset(owners + from, name, (size_t)(at - from));
    if (comes_first)
      feed_at(1, text_of("%c", name), from, at);
    paint_spans(seed, owners, from, at, (char)(name + 1));
    if (!comes_first)
      feed_at(1, text_of("%c", name), from, at);
  }
}

LOOP_TEST(self_time_is_what_no_inner_span_covers_in_whatever_order_spans_come, 20) {
  uint64_t seed = (uint64_t)_i, painted['e'] = {0};
  char owners[500] = {0};
  paint_spans(&seed, owners, 0, sizeof owners, 'a');
  for (size_t i = 0; i < sizeof owners; i++)
    painted[(size_t)owners[i]]++;
  ASSERT_OK(summary.consumer.finish(&summary.consumer, &(tml_timeline){0}, &error), &error);
  ck_assert_uint_gt(summary.spans.count, 1);
  for (size_t i = 0; i < summary.spans.count; i++) {
    const tml_span_row *spans = tml_table_at(&summary.spans, i);
    ck_assert_uint_eq(spans->self, painted[spans->row.name.data[0]]);
  }
  tml_consumer_close(&summary.consumer);
  summary.consumer.take = NULL;
}

TEST(async_spans_nest_only_within_their_id) {
  const int64_t spans[][3] = {{1, 0, 100}, {1, 10, 40}, {2, 50, 70}};
  for (size_t i = 0; i < TML_COUNT(spans); i++)
    feed((tml_event){TML_EVENT_ASYNC, .id = (uint64_t)spans[i][0], .start = spans[i][1],
                     .duration = spans[i][2] - spans[i][1], .name = tml_text(i ? "in" : "out")});
  ASSERT_CONTAINS(finish().csv, "f,spans,,out,1,0,,100,100,100,100,70,,\n");
}

TEST(functions_are_ranked_by_the_periods_of_their_samples) {
  feed_weighed("cycles", "o", 10);
  feed_weighed("cycles", "o", 10);
  feed_weighed("cycles", "h", 80);
  ASSERT_CONTAINS(finish().text, "         1   80.0%         1   80.0%  h\n"
                                 "         2   20.0%         2   20.0%  o\n");
}
