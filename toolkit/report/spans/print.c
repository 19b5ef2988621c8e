/* A list of spans as text, JSON or CSV. */
#include "toolkit/base/escape.h"
#include "toolkit/report/cells.h"
#include "toolkit/report/spans/spans.h"

#include <inttypes.h>

/* The width of the columns that stand before a name in the text. */
#define MARGIN "                                    "

typedef struct printer {
  const tml_spans *list;
  int64_t origin;
  tml_sink *out;
} printer;

static tml_bytes text_of(const printer *self, uint32_t id) {
  return tml_strings_get(&self->list->symbols.strings, id);
}

static int64_t start_of(const printer *self, const tml_listed_span *span) {
  return (int64_t)((uint64_t)span->start - (uint64_t)self->origin);
}

/* The wait, if another goroutine ended it. */
static const tml_past_state *ended_wait(const printer *self, const tml_listed_span *span) {
  const tml_past_state *wait = span->state ? &self->list->history.states[span->state - 1] : NULL;
  return wait && wait->waker ? wait : NULL;
}

/* Text */

static void print_stack(const printer *self, const char *indent, uint32_t id) {
  tml_stack stack = tml_stacks_get(&self->list->symbols.stacks, id);
  for (const tml_frame *frame = stack.frames; stack.count--; frame++) {
    tml_put_text(self->out, indent);
    tml_put_name(self->out, frame == stack.frames ? "at " : "   ", text_of(self, frame->function),
                 " ");
    tml_put_printable(self->out, text_of(self, frame->file));
    tml_put_format(self->out, ":%" PRIu64 "\n", frame->line);
  }
}

static void print_activity(const printer *self, const char *opening, tml_activity activity) {
  const tml_past_state *state = activity.longest;
  if (!state)
    return;
  tml_put_format(self->out, MARGIN "  %s goroutine %" PRIu64, opening, state->goroutine);
  tml_put_name(self->out, " (", text_of(self, state->function), ") spent ");
  tml_put_bare_time(self->out, activity.time);
  tml_put_name(self->out, " ", text_of(self, state->name), "\n");
  print_stack(self, MARGIN "    ", state->stack);
}

static bool print_cause(const printer *self, const tml_past_state *wait) {
  tml_cause cause;
  if (!tml_explain_wait(&self->list->history, wait, &cause))
    return false;
  tml_put_format(self->out, MARGIN "  ended by goroutine %" PRIu64 "\n", wait->waker);
  print_stack(self, MARGIN "    ", wait->waker_stack);
  for (size_t i = 0; i < TML_MAX_ACTIVITIES; i++)
    if (cause.meanwhile[i].time >= cause.meanwhile[0].time / 100)
      print_activity(self, "meanwhile", cause.meanwhile[i]);
  print_activity(self, "at the end of that chain of waits,", cause.root);
  return true;
}

/* The start is exact, so that --from can take it. */
static void print_line(const printer *self, const tml_listed_span *span) {
  int64_t start = start_of(self, span);
  uint64_t size = start < 0 ? -(uint64_t)start : (uint64_t)start;
  char text[32];
  snprintf(text, sizeof text, "%s%" PRIu64 ".%09" PRIu64 "s", start < 0 ? "-" : "",
           size / 1000000000, size % 1000000000);
  tml_put_format(self->out, "%14s", text);
  tml_put_time(self->out, span->duration);
  tml_put_time(self->out, span->self);
  tml_put_text(self->out, "  ");
  if (span->category && !span->state)
    tml_put_name(self->out, "", text_of(self, span->category), " ");
  tml_put_name(self->out, "", text_of(self, span->name), span->is_clipped ? " (incomplete)" : "");
  if (span->args.size > strlen("{}"))
    tml_put_name(self->out, "  ", span->args, "");
  tml_put_char(self->out, '\n');
}

static bool print_text(const printer *self) {
  const tml_spans *list = self->list;
  tml_put_text(self->out, "         start    length      self  span\n");
  for (size_t i = 0; i < list->count; i++) {
    const tml_listed_span *span = &list->spans[i];
    print_line(self, span);
    bool is_runnable = tml_bytes_equal(text_of(self, span->name), TML_TEXT("runnable"));
    bool is_syscall = tml_bytes_equal(text_of(self, span->category), TML_TEXT("syscall"));
    if (list->query.is_story && (is_syscall || (span->state && !is_runnable)))
      print_stack(self, MARGIN "  ", span->stack);
    if (ended_wait(self, span) && !print_cause(self, ended_wait(self, span)))
      return false;
  }
  if (list->match_count > list->count)
    tml_put_format(self->out, "and %" PRIu64 " more, which --slowest shows\n",
                   list->match_count - list->count);
  return true;
}

/* JSON */

static void put_text_member(const printer *self, const char *opening, uint32_t id) {
  tml_put_text(self->out, opening);
  tml_put_json_string(self->out, text_of(self, id));
}

static void put_stack(const printer *self, uint32_t id) {
  tml_stack stack = tml_stacks_get(&self->list->symbols.stacks, id);
  tml_put_text(self->out, ",\"stack\":[");
  for (size_t i = 0; i < stack.count; i++) {
    put_text_member(self, i ? ",{\"function\":" : "{\"function\":", stack.frames[i].function);
    put_text_member(self, ",\"file\":", stack.frames[i].file);
    tml_put_json_number(self->out, "line", stack.frames[i].line);
    tml_put_char(self->out, '}');
  }
  tml_put_char(self->out, ']');
}

static void put_activity(const printer *self, tml_activity activity) {
  put_text_member(self, "{\"state\":", activity.longest->name);
  tml_put_json_number(self->out, "goroutine", activity.longest->goroutine);
  put_text_member(self, ",\"group\":", activity.longest->function);
  tml_put_json_number(self->out, "total_ns", activity.time);
  put_stack(self, activity.longest->stack);
  tml_put_char(self->out, '}');
}

static bool put_cause(const printer *self, const tml_past_state *wait) {
  tml_cause cause;
  if (!tml_explain_wait(&self->list->history, wait, &cause))
    return false;
  tml_put_format(self->out, ",\"ended_by\":{\"goroutine\":%" PRIu64, wait->waker);
  put_stack(self, wait->waker_stack);
  tml_put_text(self->out, ",\"meanwhile\":[");
  for (size_t i = 0; i < TML_MAX_ACTIVITIES && cause.meanwhile[i].longest; i++) {
    tml_put_text(self->out, i ? "," : "");
    put_activity(self, cause.meanwhile[i]);
  }
  tml_put_text(self->out, cause.root.longest ? "],\"root\":" : "],\"root\":null");
  if (cause.root.longest)
    put_activity(self, cause.root);
  tml_put_char(self->out, '}');
  return true;
}

static bool put_span(const printer *self, const tml_listed_span *span) {
  put_text_member(self, "{\"name\":", span->name);
  put_text_member(self, ",\"category\":", span->category);
  tml_put_format(self->out, ",\"start_ns\":%" PRId64, start_of(self, span));
  tml_put_json_number(self->out, "duration_ns", span->duration);
  tml_put_json_number(self->out, "self_ns", span->self);
  tml_put_format(self->out, ",\"pid\":%" PRId64 ",\"tid\":%" PRId64, (int64_t)span->pid,
                 (int64_t)span->tid);
  if (span->has_id)
    tml_put_json_number(self->out, "id", span->id);
  else
    tml_put_text(self->out, ",\"id\":null");
  tml_put_text(self->out, ",\"args\":");
  tml_put(self->out, span->args);
  tml_put_text(self->out, span->is_clipped ? ",\"incomplete\":true" : ",\"incomplete\":false");
  if (self->list->query.is_story)
    put_stack(self, span->stack);
  if (ended_wait(self, span) && !put_cause(self, ended_wait(self, span)))
    return false;
  tml_put_char(self->out, '}');
  return true;
}

static bool print_json(const printer *self) {
  tml_put_text(self->out, "{\"spans\":[");
  for (size_t i = 0; i < self->list->count; i++) {
    tml_put_text(self->out, i ? "," : "");
    if (!put_span(self, &self->list->spans[i]))
      return false;
  }
  tml_put_text(self->out, "]}\n");
  return true;
}

/* CSV */

static bool print_csv(const printer *self) {
  const tml_spans *list = self->list;
  tml_put_text(self->out,
               "name,category,start_ns,duration_ns,self_ns,pid,tid,id,args,incomplete\n");
  for (size_t i = 0; i < list->count; i++) {
    const tml_listed_span *span = &list->spans[i];
    tml_put_csv_text(self->out, text_of(self, span->name));
    tml_put_char(self->out, ',');
    tml_put_csv_text(self->out, text_of(self, span->category));
    tml_put_format(self->out, ",%" PRId64 ",%" PRIu64 ",%" PRIu64 ",%" PRId64 ",%" PRId64 ",",
                   start_of(self, span), span->duration, span->self, (int64_t)span->pid,
                   (int64_t)span->tid);
    if (span->has_id)
      tml_put_unsigned(self->out, span->id);
    tml_put_char(self->out, ',');
    tml_put_csv_text(self->out, span->args);
    tml_put_text(self->out, span->is_clipped ? ",1\n" : ",0\n");
  }
  return true;
}

tml_status tml_spans_print(const tml_spans *spans, tml_spans_form form, int64_t origin,
                           tml_sink *out, tml_error *error) {
  static bool (*const printers[])(const printer *) = {
      [TML_SPANS_TEXT] = print_text, [TML_SPANS_JSON] = print_json, [TML_SPANS_CSV] = print_csv};
  return printers[form](&(printer){spans, origin, out}) ? TML_OK : tml_fail_no_memory(error);
}
