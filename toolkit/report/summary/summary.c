/* Each event adds to a count or a row. Whatever needs the whole trace waits for the end. */
#include "toolkit/report/summary/summary.h"

#include "toolkit/model/args.h"

#include <stdlib.h>

/* A group of goroutines, a category of spans, or an event that samples measure. It has no name. */
typedef struct group_row {
  tml_report_row row;
  uint64_t members, total, running;
  tml_hits hits;
} group_row;

typedef struct stack_hits {
  uint64_t key; /* The index of a measure, and then a stack. */
  tml_hits hits;
} stack_hits;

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

static void add_hits(tml_hits *total, tml_hits more) {
  total->samples += more.samples;
  total->weight = tml_capped_sum(total->weight, more.weight);
}

static group_row *find_group(tml_table *table, tml_bytes name) {
  return tml_table_row(table, name, TML_TEXT(""));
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

static tml_state_row *find_state(tml_summary *self, const tml_event *event) {
  uint64_t known = event->weight ? tml_map_get(&self->row_of_state, event->weight) : 0;
  if (known)
    return tml_table_at(&self->states, known - 1);
  const group_row *group = find_group(&self->groups, event->category);
  tml_state_row *state = tml_table_row(&self->states, event->category, event->name);
  if (!group || !state ||
      tml_map_put(&self->row_of_state, event->weight, tml_table_index(&self->states, state) + 1U) !=
          TML_OK)
    return NULL;
  state->group = tml_table_index(&self->groups, group);
  return state;
}

static bool add_state(tml_summary *self, const tml_event *event) {
  if (event->flags & TML_FOCUS_EXTENT) {
    self->has_extent = true;
    self->duration = (uint64_t)event->duration;
    return true;
  }
  tml_state_row *state = find_state(self, event);
  if (!state)
    return false;
  add_time(&state->total, (uint64_t)event->duration);
  if (tml_map_get(&self->group_of_goroutine, event->id) == state->group + 1U)
    return true;
  ((group_row *)tml_table_at(&self->groups, state->group))->members++;
  return tml_map_put(&self->group_of_goroutine, event->id, state->group + 1U) == TML_OK;
}

static tml_bytes name_of_span(tml_summary *self, const tml_event *event) {
  for (size_t i = 0; self->by.size && i < event->arg_count; i++) {
    if (!tml_bytes_equal(event->args[i].name, self->by))
      continue;
    self->name.size = 0;
    tml_put(&self->name, event->name);
    tml_put_char(&self->name, ' ');
    if (event->args[i].type == TML_ARG_STRING)
      tml_put(&self->name, event->args[i].as.text);
    else
      tml_put_json_value(&self->name, &event->args[i]);
    return tml_sink_bytes(&self->name);
  }
  return event->name;
}

static bool add_span(tml_summary *self, const tml_event *event) {
  tml_span_row *spans = tml_table_row(&self->spans, event->category, name_of_span(self, event));
  if (!spans || self->name.failure ||
      !TML_RESERVE(spans->durations, spans->capacity, spans->count + 1))
    return false;
  if (tml_is_clipped(event))
    spans->incomplete++;
  else
    spans->durations[spans->count++] = (uint64_t)event->duration;
  if (event->flags & TML_NEVER_DRAWN) {
    /* These never nest, and are most of a Go trace's spans. */
    add_time(&spans->total, tml_is_clipped(event) ? 0 : (uint64_t)event->duration);
    add_time(&spans->self, tml_is_clipped(event) ? 0 : (uint64_t)event->duration);
    return true;
  }
  return tml_nesting_add(&self->nesting, event, tml_table_index(&self->spans, spans));
}

static bool add_sample(tml_summary *self, const tml_event *event) {
  group_row *measure = find_group(&self->measures, event->name);
  uint64_t index = measure ? tml_table_index(&self->measures, measure) : 0;
  stack_hits *stack = tml_keyed_obtain(&self->hits, index << 32 | event->stack);
  if (!measure || !stack)
    return false;
  tml_hits hits = {tml_tally_of(event), event->weight ? event->weight : 1};
  add_hits(&measure->hits, hits);
  add_hits(&stack->hits, hits);
  self->counts[TML_COUNT_SAMPLES_ATTRIBUTED] += (event->flags & TML_ATTRIBUTED) != 0;
  return true;
}

static bool add_event(tml_summary *self, const tml_event *event) {
  uint64_t *counts = self->counts, count = tml_tally_of(event);
  switch (event->kind) {
  case TML_EVENT_DURATION:
  case TML_EVENT_ASYNC:
    if (event->flags & TML_NEVER_DRAWN)
      return add_span(self, event);
    counts[event->kind == TML_EVENT_ASYNC ? TML_COUNT_ASYNC : TML_COUNT_DURATIONS] += count;
    return (event->flags & TML_ONLY_DRAWN || add_span(self, event)) && note_thread(self, event);
  case TML_EVENT_SAMPLE:
    counts[TML_COUNT_SAMPLES] += count;
    return add_sample(self, event) && note_thread(self, event);
  case TML_EVENT_INSTANT:
    counts[TML_COUNT_INSTANTS] += count;
    return note_thread(self, event);
  case TML_EVENT_COUNTER:
    counts[TML_COUNT_COUNTERS] += count;
    return note_thread(self, event);
  case TML_EVENT_FLOW:
    counts[TML_COUNT_FLOWS] += count;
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

static void finish_states(tml_summary *self) {
  for (size_t i = 0; i < self->states.count; i++) {
    const tml_state_row *state = tml_table_at(&self->states, i);
    group_row *group = tml_table_at(&self->groups, state->group);
    add_time(&group->total, state->total);
    if (tml_bytes_equal(state->row.name, TML_TEXT("running")))
      group->running = state->total;
  }
  for (size_t i = 0; i < self->states.count; i++) {
    tml_state_row *state = tml_table_at(&self->states, i);
    const group_row *group = tml_table_at(&self->groups, state->group);
    state->goroutines = group->members;
    state->group_total = group->total;
    state->row.group_rank = state->group_running = group->running;
    state->row.rank = state->total;
  }
}

static bool enter_span(void *context, tml_nested_span *span, const tml_nested_span *parent) {
  (void)parent;
  tml_span_row *spans = tml_table_at(context, span->key);
  if (!span->is_clipped && spans->open_count++ == 0)
    add_time(&spans->total, span->duration);
  return true;
}

static bool leave_span(void *context, const tml_nested_span *span) {
  tml_span_row *spans = tml_table_at(context, span->key);
  if (!span->is_clipped) {
    spans->open_count--;
    add_time(&spans->self, span->self);
  }
  return true;
}

/* The least duration that `percent` of the spans do not exceed. It is found a byte at a time, from
 * the highest, and the durations that agree with it so far are moved to the front. */
static uint64_t percentile(tml_span_row *spans, uint64_t percent) {
  uint64_t *values = spans->durations;
  size_t count = spans->count, rank = (size_t)((count * percent + 99) / 100);
  int bits = spans->max ? 64 - __builtin_clzll(spans->max) : 0;
  for (; bits > 0 && count > 1; bits -= 8) {
    int shift = bits > 8 ? bits - 8 : 0;
    size_t counts[256] = {0}, digit = 0, kept = 0;
    for (size_t i = 0; i < count; i++)
      counts[values[i] >> shift & 255]++;
    for (; counts[digit] < rank; digit++)
      rank -= counts[digit];
    for (size_t i = 0; i < count; i++) {
      uint64_t value = values[i];
      values[i] = values[kept];
      values[kept] = value;
      kept += (value >> shift & 255) == digit;
    }
    count = kept;
  }
  return count ? values[0] : 0;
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
    spans->max = duration > spans->max ? duration : spans->max;
    spans->histogram[bucket_of(duration)]++;
  }
  spans->p50 = percentile(spans, 50);
  spans->p99 = percentile(spans, 99);
  spans->row.rank = spans->total;
}

static bool finish_spans(tml_summary *self) {
  if (!tml_nesting_walk(&self->nesting,
                        (tml_nesting_visitor){enter_span, leave_span, &self->spans}))
    return false;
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

static bool credit_functions(tml_summary *self, uint64_t key, tml_hits hits) {
  const group_row *measure = tml_table_at(&self->measures, key >> 32);
  tml_stack stack = tml_stacks_get(&self->symbols.stacks, (uint32_t)key);
  for (size_t i = 0; i == 0 || i < stack.count; i++) {
    uint32_t name = stack.count ? stack.frames[i].function : 0;
    tml_function_row *function =
        tml_table_row(&self->functions, measure->row.group,
                      name ? tml_strings_get(&self->symbols.strings, name) : TML_TEXT("[unknown]"));
    if (!function)
      return false;
    if (i == 0)
      add_hits(&function->self, hits);
    if (function->last_stack != key + 1)
      add_hits(&function->with_callees, hits);
    function->last_stack = key + 1;
    function->group_total = measure->hits;
    function->row.group_rank = measure->hits.samples;
    function->row.rank = function->self.weight;
  }
  return true;
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  tml_summary *self = (tml_summary *)consumer;
  if (!self->has_extent && timeline->end > timeline->start)
    self->duration = (uint64_t)timeline->end - (uint64_t)timeline->start;
  self->counts[TML_COUNT_PROCESSES] = self->processes.count;
  self->counts[TML_COUNT_THREADS] = self->threads.count;
  for (size_t i = 0; i < self->hits.count; i++) {
    const stack_hits *stack = tml_keyed_at(&self->hits, i);
    if (!credit_functions(self, stack->key, stack->hits))
      return tml_fail_no_memory(error);
  }
  finish_states(self);
  if (!finish_spans(self))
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
  tml_map_free(&self->row_of_state);
  tml_keyed_free(&self->hits);
  tml_nesting_free(&self->nesting);
  tml_sink_free(&self->name);
}

void tml_summary_start(tml_summary *summary) {
  *summary = (tml_summary){
      .consumer = {TML_WANT_TIMELINE | TML_WANT(TML_EVENT_STATE) | TML_WANT_NO_ADDRESSES |
                       TML_WANT_WHOLE_SPANS | TML_WANT_TOTALS,
                   &summary->symbols, take, finish, close_summary},
      .states = TML_TABLE(tml_state_row),
      .spans = TML_TABLE(tml_span_row),
      .functions = TML_TABLE(tml_function_row),
      .groups = TML_TABLE(group_row),
      .categories = TML_TABLE(group_row),
      .measures = TML_TABLE(group_row),
      .hits = TML_KEYED(stack_hits),
  };
}
