/* The list grows to twice what is asked for, and is then cut back to the slowest. Every span,
 * listed or not, is also noted for the self times, which are known only at the end. */
#include "toolkit/report/spans/spans.h"

#include "toolkit/base/escape.h"
#include "toolkit/model/args.h"

#include <stdlib.h>

static int by_start(const void *left, const void *right) {
  const tml_listed_span *a = left, *b = right;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  if (a->duration != b->duration)
    return a->duration > b->duration ? -1 : 1;
  return (a->serial > b->serial) - (a->serial < b->serial);
}

static int by_duration(const void *left, const void *right) {
  const tml_listed_span *a = left, *b = right;
  return a->duration == b->duration ? by_start(a, b) : a->duration > b->duration ? -1 : 1;
}

static void keep_slowest(tml_spans *self) {
  if (self->count)
    qsort(self->spans, self->count, sizeof *self->spans, by_duration);
  while (self->count > self->query.slowest)
    free((void *)self->spans[--self->count].args.data);
  if (self->count && self->count == self->query.slowest)
    self->least_duration = self->spans[self->count - 1].duration;
}

static bool copy_args(tml_spans *self, const tml_arg *args, size_t count, tml_bytes *copy) {
  tml_sink *text = &self->text;
  text->size = 0;
  tml_put_char(text, '{');
  for (size_t i = 0; i < count; i++) {
    tml_put_text(text, i ? "," : "");
    tml_put_json_string(text, args[i].name);
    tml_put_char(text, ':');
    tml_put_json_value(text, &args[i]);
  }
  tml_put_char(text, '}');
  void *bytes = text->failure ? NULL : malloc(text->size);
  if (bytes)
    *copy = tml_bytes_of(memcpy(bytes, text->data, text->size), text->size);
  return bytes;
}

/* Lists the event if it is wanted, and then sets `*serial`. False if there is no memory. */
static bool list_span(tml_spans *self, const tml_event *event, size_t state, uint32_t *serial) {
  if (event->flags & TML_OUTSIDE_TASK ||
      !tml_row_passes(&self->query.filter, event->category, event->name))
    return true;
  if (tml_is_clipped(event) && !self->query.keeps_clipped) {
    self->clipped_count++;
    return true;
  }
  self->match_count++;
  if ((uint64_t)event->duration < self->least_duration)
    return true;
  if (self->count / 2 >= self->query.slowest)
    keep_slowest(self);
  tml_listed_span span = {event->start,
                          (uint64_t)event->duration,
                          (uint64_t)event->duration,
                          event->pid,
                          event->tid,
                          event->id,
                          .stack = event->stack,
                          .serial = ++self->last_serial,
                          .state = state,
                          .has_id = event->kind == TML_EVENT_ASYNC || state,
                          .is_clipped = tml_is_clipped(event)};
  tml_strings *strings = &self->symbols.strings;
  if (!span.serial || !TML_RESERVE(self->spans, self->capacity, self->count + 1) ||
      tml_strings_intern(strings, event->category, &span.category) != TML_OK ||
      tml_strings_intern(strings, event->name, &span.name) != TML_OK ||
      !copy_args(self, event->args, event->arg_count, &span.args))
    return false;
  self->spans[self->count++] = span;
  *serial = span.serial;
  return true;
}

/* A syscall comes as a span too, and running is what is left between the waits. */
static bool add_state(tml_spans *self, const tml_event *state) {
  if (!tml_history_add(&self->history, state, &self->symbols.strings))
    return false;
  if (tml_bytes_equal(state->name, TML_TEXT("running")) ||
      tml_bytes_equal(state->name, TML_TEXT("syscall")))
    return true;
  tml_arg goroutine = {TML_TEXT("goroutine"), TML_ARG_UINT, {.number = state->id}};
  tml_event wait = *state;
  wait.category = TML_TEXT("wait");
  wait.args = &goroutine;
  wait.arg_count = 1;
  uint32_t serial;
  return list_span(self, &wait, self->history.count, &serial);
}

static bool add_event(tml_spans *self, const tml_event *event) {
  uint32_t serial = 0;
  if (event->kind == TML_EVENT_STATE)
    return event->flags & TML_FOCUS_EXTENT || add_state(self, event);
  if (event->kind == TML_EVENT_INSTANT)
    return list_span(self, event, 0, &serial);
  return !tml_is_measured_span(event) ||
         (list_span(self, event, 0, &serial) && tml_nesting_add(&self->nesting, event, serial));
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  return add_event((tml_spans *)consumer, event) ? TML_OK : tml_fail_no_memory(error);
}

static bool note_self_time(void *context, const tml_nested_span *span) {
  tml_spans *self = context;
  uint64_t index = span->key ? tml_map_get(&self->index_of_serial, span->key) : 0;
  if (index)
    self->spans[index - 1].self = span->self;
  return true;
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  (void)timeline;
  tml_spans *self = (tml_spans *)consumer;
  keep_slowest(self);
  if (self->query.is_story && self->count)
    qsort(self->spans, self->count, sizeof *self->spans, by_start);
  for (size_t i = 0; i < self->count; i++)
    if (tml_map_put(&self->index_of_serial, self->spans[i].serial, i + 1) != TML_OK)
      return tml_fail_no_memory(error);
  return tml_nesting_walk(&self->nesting, (tml_nesting_visitor){NULL, note_self_time, self}) &&
                 tml_history_finish(&self->history)
             ? TML_OK
             : tml_fail_no_memory(error);
}

static void close_spans(tml_consumer *consumer) {
  tml_spans *self = (tml_spans *)consumer;
  while (self->count)
    free((void *)self->spans[--self->count].args.data);
  free(self->spans);
  tml_history_free(&self->history);
  tml_symbols_free(&self->symbols);
  tml_nesting_free(&self->nesting);
  tml_map_free(&self->index_of_serial);
  tml_sink_free(&self->text);
}

void tml_spans_start(tml_spans *spans, tml_spans_query query) {
  unsigned wants = TML_WANT(TML_EVENT_DURATION) | TML_WANT(TML_EVENT_ASYNC) | TML_WANT_WHOLE_SPANS;
  if (query.is_story)
    wants |= TML_WANT(TML_EVENT_INSTANT) | TML_WANT(TML_EVENT_STATE) | TML_WANT_CAUSES;
  *spans = (tml_spans){.consumer = {wants, &spans->symbols, take, finish, close_spans}, query};
}
