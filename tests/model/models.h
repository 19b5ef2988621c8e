/* Loading and describing models, for the tests of the model, of JSON and of FXT. */
#ifndef TESTS_MODEL_MODELS_H
#define TESTS_MODEL_MODELS_H

#include "tests/support/support.h"
#include "toolkit/model/formats.h"
#include "toolkit/model/model.h"

#include <inttypes.h>
#include <stdlib.h>

#define ASSERT_LOSS(losses, reason, count)                                                         \
  ck_assert_uint_eq(tml_losses_count(losses, reason), count)

/* Writes JSON that a test spells with single quotes. */
static inline const char *json_file(const char *text) {
  tml_sink sink = {0};
  for (; *text; text++)
    tml_put_char(&sink, (char)(*text == '\'' ? '"' : *text));
  return write_scratch("in.json", keep_sink(&sink));
}

static inline tml_status try_load(const char *path, tml_import_options options, tml_model **model,
                                  tml_error *error) {
  tml_input *input;
  tml_importer *importer = NULL;
  *model = NULL;
  tml_status status = tml_input_open(path, &input, error);
  if (status == TML_OK)
    status = tml_importer_open(input, &options, &importer, error);
  if (status == TML_OK)
    status = tml_model_load(importer, options.losses, model, error);
  tml_importer_close(importer);
  tml_input_close(input);
  return status;
}

static inline tml_model *load(const char *path, tml_losses *losses) {
  tml_model *model;
  tml_error error;
  ASSERT_OK(try_load(path, (tml_import_options){.losses = losses}, &model, &error), &error);
  return model;
}

static inline const char *string_in(const tml_model *model, uint32_t id) {
  return (const char *)tml_strings_get(&model->symbols.strings, id).data;
}

static inline void put_args(tml_sink *out, const tml_model *model, tml_run args) {
  for (uint32_t i = 0; i < args.count; i++) {
    const tml_arg *arg = &model->args[args.first + i];
    tml_put_format(out, " %s=", (const char *)arg->name.data);
    if (arg->type >= TML_ARG_STRING)
      tml_put_quoted(out, arg->as.text);
    else if (arg->type == TML_ARG_DOUBLE)
      tml_put_format(out, "%gf", arg->as.real);
    else if (arg->type == TML_ARG_INT)
      tml_put_signed(out, arg->as.integer);
    else if (arg->type == TML_ARG_NULL)
      tml_put_text(out, "null");
    else
      tml_put_unsigned(out, arg->as.number);
  }
}

/* A line such as "duration 1/2 cat:name 1000+500 key=3". */
static inline void put_event(tml_sink *out, const tml_model *model, const tml_model_event *event) {
  static const char *const kinds[] = {"duration", "async", "instant", "counter", "flow", "sample"};
  const tml_model_thread *thread = &model->threads[event->thread];
  tml_put_format(out, "%s %" PRId64 "/%" PRId64 " %s:%s %" PRId64, kinds[event->kind],
                 (int64_t)thread->pid, (int64_t)thread->tid, string_in(model, event->category),
                 string_in(model, event->name), event->start);
  if (event->kind <= TML_EVENT_ASYNC)
    tml_put_format(out, "+%" PRId64, event->duration);
  if (event->id)
    tml_put_format(out, " #%" PRIu64, event->id);
  if (event->scope)
    tml_put_format(out, " scope %d", event->scope);
  tml_stack stack = tml_stacks_get(&model->symbols.stacks, event->stack);
  for (size_t i = 0; i < stack.count; i++)
    if (stack.frames[i].function)
      tml_put_format(out, " <%s", string_in(model, stack.frames[i].function));
    else
      tml_put_format(out, " <%#" PRIx64, stack.frames[i].pc);
  put_args(out, model, event->args);
  tml_put_char(out, '\n');
}

static inline void put_record(tml_sink *out, const tml_model *model,
                              const tml_model_scheduling *record) {
  tml_put_format(out, "%s cpu %" PRIu32 " %" PRId64 " %" PRIu64 "/%" PRIu64 " at %" PRId32,
                 record->kind == TML_EVENT_SWITCH ? "switch" : "waking", record->cpu, record->start,
                 record->pid, record->tid, record->details.priority);
  if (record->kind == TML_EVENT_SWITCH)
    tml_put_format(out, " from %" PRIu64 " at %" PRId32 " state %#x", record->details.outgoing_tid,
                   record->details.outgoing_priority, record->details.outgoing_state);
  put_args(out, model, record->args);
  tml_put_char(out, '\n');
}

/* The events of some kinds that lie within two times, and frees the model. */
static inline const char *describe_part(tml_model *model, unsigned kinds, int64_t start,
                                        int64_t end) {
  tml_sink out = {0};
  for (size_t i = 0; i < model->event_count; i++) {
    const tml_model_event *event = &model->events[i];
    if (kinds & TML_WANT(event->kind) && event->start >= start &&
        event->start + event->duration <= end)
      put_event(&out, model, event);
  }
  for (size_t i = 0; i < model->scheduling_count; i++) {
    const tml_model_scheduling *record = &model->scheduling[i];
    if (kinds & TML_WANT(record->kind) && record->start >= start && record->start <= end)
      put_record(&out, model, record);
  }
  tml_model_free(model);
  return (const char *)keep_sink(&out).data;
}

static inline const char *describe(tml_model *model) {
  return describe_part(model, TML_WANT_TIMELINE, TML_EARLIEST, TML_LATEST);
}

/* What a cut must make of a model's spans: each that meets the window, clipped to it. */
static inline void clip_spans(tml_model *model, int64_t start, int64_t end) {
  for (tml_model_event *event = model->events; event < model->events + model->event_count;
       event++) {
    int64_t last = event->start + event->duration;
    if (event->start <= end && last >= start) {
      event->start = event->start < start ? start : event->start;
      event->duration = (last > end ? end : last) - event->start;
    }
  }
}

static inline int compare_lines(const void *a, const void *b) {
  const char *left = *(const char *const *)a, *right = *(const char *const *)b;
  return strncmp(left, right, strcspn(left, "\n") + 1);
}

static inline const char *sorted_lines(const char *text) {
  size_t count = 0;
  const char **lines = calloc(strlen(text) + 1, sizeof *lines);
  ck_assert_ptr_nonnull(lines);
  for (; *text; text += strcspn(text, "\n") + 1)
    lines[count++] = text;
  qsort(lines, count, sizeof *lines, compare_lines);
  tml_sink out = {0};
  for (size_t i = 0; i < count; i++)
    tml_put(&out, tml_bytes_of(lines[i], strcspn(lines[i], "\n") + 1));
  free(lines);
  return (const char *)keep_sink(&out).data;
}

/* For texts too long for ck_assert_str_eq to show. */
#define ASSERT_SAME_LINES(got, wanted)                                                             \
  ASSERT_BYTES(tml_text(sorted_lines(got)), tml_text(sorted_lines(wanted)))

/* Cuts a file to a seeded window, and holds the copy to the events of the whole. A flow that began
 * before the window has no start in it, so flows are left out of the comparison. */
static inline void assert_random_cut(const char *path, uint64_t seed) {
  tml_model *whole = load(path, NULL);
  uint64_t length = (uint64_t)(whole->timeline.end - whole->timeline.start) + 1;
  int64_t from = (int64_t)(next_random(&seed) % length);
  /* Half of the windows start and end just where events do. */
  if (seed % 2)
    from = whole->events[next_random(&seed) % whole->event_count].start - whole->timeline.start;
  int64_t until = from + (int64_t)(next_random(&seed) % (length / 3) / 1000 * 1000);
  shell_ok("tracemill cut %s --from %" PRId64 "ns --until %" PRId64 "ns -o $T/window && "
           "tracemill check $T/window",
           path, from, until);
  int64_t start = whole->timeline.start + from, end = whole->timeline.start + until;
  unsigned kinds = TML_WANT_TIMELINE & ~TML_WANT(TML_EVENT_FLOW);
  clip_spans(whole, start, end);
  ASSERT_SAME_LINES(describe_part(load(scratch("window"), NULL), kinds, TML_EARLIEST, TML_LATEST),
                    describe_part(whole, kinds, start, end));
}

#endif
