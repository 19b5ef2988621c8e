/* Each event adds to a count or a row. Whatever needs the whole trace waits for the end. */
#include "toolkit/report/summary/summary.h"

#include <stdlib.h>

/* A group of goroutines, a category of spans, or an event that samples measure. It has no name. */
typedef struct group_row {
  tml_row row;
  uint64_t number; /* Counted from 1. */
  uint64_t members, total, running;
} group_row;

const char *tml_count_name(tml_count count) {
  static const char *const names[TML_COUNT_KINDS] = {
      "processes",          "threads",          "durations", "async",
      "instants",           "counters",         "flows",     "samples",
      "samples_attributed", "context_switches", "wakings"};
  return names[count];
}

static void add_time(uint64_t *total, uint64_t time) {
  *total = tml_capped_sum(*total, time);
}

static group_row *find_group(tml_table *table, tml_bytes name) {
  group_row *group = tml_table_row(table, name, TML_TEXT(""));
  if (group && !group->number)
    group->number = table->count;
  return group;
}

static bool note_thread(tml_summary *self, const tml_event *event) {
  uint32_t known = self->threads.count, id;
  if (known && self->last_thread[0] == event->pid && self->last_thread[1] == event->tid)
    return true;
  self->last_thread[0] = event->pid;
  self->last_thread[1] = event->tid;
  tml_bytes key = tml_bytes_of(self->last_thread, sizeof self->last_thread);
  return tml_strings_intern(&self->threads, key, &id) == TML_OK &&
         (id <= known || tml_map_put(&self->processes, event->pid, 1) == TML_OK);
}

static bool add_state(tml_summary *self, const tml_event *event) {
  group_row *group = find_group(&self->groups, event->category);
  tml_state_row *state = tml_table_row(&self->states, event->category, event->name);
  if (!group || !state)
    return false;
  add_time(&state->total, (uint64_t)event->duration);
  add_time(&group->total, (uint64_t)event->duration);
  if (tml_bytes_equal(event->name, TML_TEXT("running")))
    group->running = state->total;
  if (tml_map_get(&self->group_of_goroutine, event->id) == group->number)
    return true;
  group->members++;
  return tml_map_put(&self->group_of_goroutine, event->id, group->number) == TML_OK;
}

static bool add_span(tml_summary *self, const tml_event *event) {
  /* The runs of goroutines are most of a Go trace, and the states tell of them. The spans that
   * only mark where an arrow starts have no length. */
  if (tml_bytes_equal(event->category, TML_TEXT("goroutine")) ||
      (!event->duration && tml_bytes_equal(event->category, TML_TEXT("sched"))))
    return true;
  tml_span_row *spans = tml_table_row(&self->spans, event->category, event->name);
  if (!spans || !TML_RESERVE(spans->durations, spans->capacity, spans->count + 1))
    return false;
  if (event->flags & (TML_OPEN_START | TML_OPEN_END))
    spans->incomplete++;
  else
    spans->durations[spans->count++] = (uint64_t)event->duration;
  return true;
}

static bool add_sample(tml_summary *self, const tml_event *event) {
  group_row *measure = find_group(&self->measures, event->name);
  if (!measure)
    return false;
  measure->total++;
  self->counts[TML_COUNT_SAMPLES_ATTRIBUTED] += (event->flags & TML_ATTRIBUTED) != 0;
  uint64_t key = measure->number << 32 | event->stack;
  return tml_map_put(&self->hits, key, tml_map_get(&self->hits, key) + 1) == TML_OK;
}

static bool add_event(tml_summary *self, const tml_event *event) {
  uint64_t *counts = self->counts;
  switch (event->kind) {
  case TML_EVENT_DURATION:
  case TML_EVENT_ASYNC:
    counts[event->kind == TML_EVENT_ASYNC ? TML_COUNT_ASYNC : TML_COUNT_DURATIONS]++;
    return add_span(self, event) && note_thread(self, event);
  case TML_EVENT_SAMPLE:
    counts[TML_COUNT_SAMPLES]++;
    return add_sample(self, event) && note_thread(self, event);
  case TML_EVENT_INSTANT:
    counts[TML_COUNT_INSTANTS]++;
    return note_thread(self, event);
  case TML_EVENT_COUNTER:
    counts[TML_COUNT_COUNTERS]++;
    return note_thread(self, event);
  case TML_EVENT_FLOW:
    counts[TML_COUNT_FLOWS]++;
    return note_thread(self, event);
  case TML_EVENT_THREAD_NAME:
    return note_thread(self, event);
  case TML_EVENT_STATE:
    return add_state(self, event);
  default:
    counts[TML_COUNT_CONTEXT_SWITCHES] += event->kind == TML_EVENT_SWITCH;
    counts[TML_COUNT_WAKINGS] += event->kind == TML_EVENT_WAKING;
    return true;
  }
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  return add_event((tml_summary *)consumer, event) ? TML_OK : tml_fail_no_memory(error);
}

static bool finish_states(tml_summary *self) {
  for (size_t i = 0; i < self->states.count; i++) {
    tml_state_row *state = tml_table_at(&self->states, i);
    const group_row *group = find_group(&self->groups, state->row.group);
    if (!group)
      return false;
    state->goroutines = group->members;
    state->group_total = group->total;
    state->row.group_rank = group->running;
    state->row.rank = state->total;
  }
  return true;
}

/* The least duration that `percent` of the spans do not exceed. Halving the range of values takes
 * fewer passes than sorting would. */
static uint64_t percentile(const tml_span_row *spans, uint64_t percent) {
  uint64_t wanted = (spans->count * percent + 99) / 100, low = 0, high = spans->max;
  while (low < high && wanted < spans->count) {
    uint64_t middle = low + (high - low) / 2, within = 0;
    for (size_t i = 0; i < spans->count; i++)
      within += spans->durations[i] <= middle;
    if (within < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return high;
}

static size_t bucket_of(uint64_t duration) {
  size_t bucket = 0;
  for (uint64_t end = 1000; bucket + 1 < TML_BUCKETS && duration >= end; end *= 10)
    bucket++;
  return bucket;
}

static void measure_spans(tml_span_row *spans) {
  for (size_t i = 0; i < spans->count; i++) {
    uint64_t duration = spans->durations[i];
    add_time(&spans->total, duration);
    spans->max = duration > spans->max ? duration : spans->max;
    spans->histogram[bucket_of(duration)]++;
  }
  spans->p50 = percentile(spans, 50);
  spans->p99 = percentile(spans, 99);
  spans->row.rank = spans->total;
}

static bool finish_spans(tml_summary *self) {
  tml_span_row *rows = self->spans.count ? tml_table_at(&self->spans, 0) : NULL;
  for (size_t i = 0; i < self->spans.count; i++) {
    group_row *category = find_group(&self->categories, rows[i].row.group);
    if (!category)
      return false;
    measure_spans(&rows[i]);
    add_time(&category->total, rows[i].total);
  }
  for (size_t i = 0; i < self->spans.count; i++) {
    const group_row *category = find_group(&self->categories, rows[i].row.group);
    if (!category)
      return false;
    rows[i].row.group_rank = category->total;
  }
  return true;
}

static bool add_hits(tml_summary *self, uint64_t key, uint64_t samples) {
  const group_row *measure = tml_table_at(&self->measures, (key >> 32) - 1);
  tml_stack stack = tml_stacks_get(&self->symbols.stacks, (uint32_t)key);
  for (size_t i = 0; i == 0 || i < stack.count; i++) {
    uint32_t name = stack.count ? stack.frames[i].function : 0;
    tml_function_row *function =
        tml_table_row(&self->functions, measure->row.group,
                      name ? tml_strings_get(&self->symbols.strings, name) : TML_TEXT("[unknown]"));
    if (!function)
      return false;
    function->self += i == 0 ? samples : 0;
    function->with_callees += function->last_stack != key ? samples : 0;
    function->last_stack = key;
    function->row.group_rank = function->group_total = measure->total;
    function->row.rank = function->self;
  }
  return true;
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  tml_summary *self = (tml_summary *)consumer;
  if (timeline->end > timeline->start)
    self->duration = (uint64_t)timeline->end - (uint64_t)timeline->start;
  self->counts[TML_COUNT_PROCESSES] = self->processes.count;
  self->counts[TML_COUNT_THREADS] = self->threads.count;
  for (size_t i = 0; i < self->hits.capacity; i++) {
    const tml_map_entry *hit = &self->hits.entries[i];
    if (hit->value && !add_hits(self, hit->key, hit->value))
      return tml_fail_no_memory(error);
  }
  if (!finish_states(self) || !finish_spans(self))
    return tml_fail_no_memory(error);
  tml_table_sort(&self->states);
  tml_table_sort(&self->spans);
  tml_table_sort(&self->functions);
  return TML_OK;
}

static void close_summary(tml_consumer *consumer) {
  tml_summary *self = (tml_summary *)consumer;
  for (size_t i = 0; i < self->spans.count; i++)
    free(((tml_span_row *)tml_table_at(&self->spans, i))->durations);
  tml_table *tables[] = {&self->states, &self->spans,      &self->functions,
                         &self->groups, &self->categories, &self->measures};
  for (size_t i = 0; i < TML_COUNT(tables); i++)
    tml_table_free(tables[i]);
  tml_symbols_free(&self->symbols);
  tml_strings_free(&self->threads);
  tml_map_free(&self->processes);
  tml_map_free(&self->group_of_goroutine);
  tml_map_free(&self->hits);
}

void tml_summary_start(tml_summary *summary) {
  *summary = (tml_summary){
      .consumer = {TML_WANT_TIMELINE | TML_WANT(TML_EVENT_STATE) | TML_WANT_NO_ADDRESSES,
                   &summary->symbols, take, finish, close_summary},
      .states = {.row_size = sizeof(tml_state_row)},
      .spans = {.row_size = sizeof(tml_span_row)},
      .functions = {.row_size = sizeof(tml_function_row)},
      .groups = {.row_size = sizeof(group_row)},
      .categories = {.row_size = sizeof(group_row)},
      .measures = {.row_size = sizeof(group_row)},
  };
}
