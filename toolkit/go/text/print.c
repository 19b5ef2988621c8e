/* Prints events. Stacks are most of the text, so each is formatted once in a generation. */
#include "runtime/memory.h"
#include "toolkit/base/escape.h"
#include "toolkit/go/text/listing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

/* A stack's text can be a thousand times its size in the trace. Past this much, none is kept. */
#define MAX_STACK_TEXT ((size_t)16 << 20)

typedef struct stack_text {
  size_t start, size;
} stack_text;

typedef struct event_printer {
  tml_sink *out;
  bool is_caching;
  bool is_parent_plain; /* A parent of 0 is shown as 0, and not as Go's "no task". */
  tml_sink texts;
  stack_text *stacks; /* By id. */
  size_t stack_count, stack_capacity;
} event_printer;

static void put_frames(tml_sink *out, tml_calls stack) {
  for (uint32_t i = 0; i < stack.count; i++) {
    const tml_call *call = &stack.frames[i];
    tml_put_char(out, '\t');
    tml_put_printable(out, call->function.text);
    tml_put_text(out, " @ 0x");
    tml_put_hex(out, call->pc);
    tml_put_text(out, "\n\t\t");
    tml_put_printable(out, call->file.text);
    tml_put_char(out, ':');
    tml_put_unsigned(out, call->line);
    tml_put_char(out, '\n');
  }
}

/* The kept text of a stack, or none. Running out of memory here costs only time. */
static tml_bytes recall_stack(event_printer *printer, tml_calls stack) {
  if (!printer->is_caching || !stack.id ||
      !TML_RESERVE(printer->stacks, printer->stack_capacity, (size_t)stack.id + 1))
    return TML_TEXT("");
  while (printer->stack_count <= stack.id)
    printer->stacks[printer->stack_count++] = (stack_text){0, 0};
  stack_text *text = &printer->stacks[stack.id];
  tml_sink *texts = &printer->texts;
  if (!text->size && texts->size < MAX_STACK_TEXT) {
    text->start = texts->size;
    put_frames(texts, stack);
    text->size = texts->size - text->start;
  }
  return text->size && !texts->failure ? tml_bytes_of(texts->data + text->start, text->size)
                                       : TML_TEXT("");
}

static void put_stack(event_printer *printer, tml_bytes heading, tml_calls stack) {
  tml_bytes text = recall_stack(printer, stack);
  tml_put(printer->out, heading);
  if (text.size)
    tml_put(printer->out, text);
  else
    put_frames(printer->out, stack);
}

static inline void put_number_field(tml_sink *out, const char *key, uint64_t value) {
  tml_put_text(out, key);
  tml_put_unsigned(out, value);
}

static inline void put_id_field(tml_sink *out, const char *key, tml_id id) {
  tml_put_text(out, key);
  tml_put_signed(out, (int64_t)tml_id_number(id));
}

static inline void put_text_field(tml_sink *out, const char *key, tml_bytes text) {
  tml_put_text(out, key);
  tml_put_quoted(out, text);
}

/* A constructed event may hold a value that has no label. */
static const char *or_bad(const char *label) {
  return label ? label : "Bad";
}

static void put_event_value(tml_sink *out, tml_value value) {
  if (value.type == TML_VALUE_TEXT) {
    tml_put_printable(out, value.text);
  } else if (value.type == TML_VALUE_NUMBER) {
    put_number_field(out, "Value{Uint64(", value.number);
    tml_put_text(out, ")}");
  } else {
    tml_put_text(out, "Value{Bad}");
  }
}

static void put_scope(tml_sink *out, const char *key, tml_id goroutine, tml_id proc) {
  tml_put_text(out, key);
  if (tml_id_is_none(goroutine) && tml_id_is_none(proc)) {
    tml_put_text(out, "None");
    return;
  }
  if (tml_id_is_none(goroutine))
    put_id_field(out, "Proc(", proc);
  else
    put_id_field(out, "Goroutine(", goroutine);
  tml_put_char(out, ')');
}

/* Go quotes the names of a range's attributes, and puts commas between an experiment's. */
static void put_attributes(tml_sink *out, const tml_attribute *attributes, bool of_range) {
  tml_put_text(out, of_range ? " Attributes=[" : " Args=[");
  for (size_t i = 0; i < TML_MAX_ATTRIBUTES && attributes[i].name; i++) {
    tml_put_text(out, i == 0 ? "" : of_range ? " " : ", ");
    (of_range ? tml_put_quoted : tml_put_printable)(out, tml_text(attributes[i].name));
    tml_put_char(out, '=');
    put_event_value(out, attributes[i].value);
  }
  tml_put_char(out, ']');
}

static void put_range(tml_sink *out, const tml_go_event *event) {
  const tml_go_range *range = &event->range;
  tml_sink name = {0};
  tml_put_text(&name, or_bad(tml_go_range_name_label(range->name)));
  if (range->name == TML_GO_RANGE_STOP_THE_WORLD) {
    tml_put_text(&name, " (");
    tml_put(&name, range->reason.text);
    tml_put_char(&name, ')');
  }
  put_text_field(out, " Name=", tml_sink_bytes(&name));
  out->failure = out->failure ? out->failure : name.failure;
  tml_sink_free(&name);
  put_scope(out, " Scope=", range->goroutine, range->proc);
  if (event->kind == TML_GO_RANGE_END)
    put_attributes(out, range->attributes, true);
}

/* Minutes by which local time is ahead, given one instant both ways. */
static int zone_minutes(const struct tm *local, const struct tm *universal) {
  int days = local->tm_year != universal->tm_year ? local->tm_year - universal->tm_year
                                                  : local->tm_yday - universal->tm_yday;
  return (days * 24 + local->tm_hour - universal->tm_hour) * 60 + local->tm_min - universal->tm_min;
}

/* RFC 3339, without the fraction's trailing zeros. A time that no calendar has is shown as seconds.
 */
static void put_wall_clock(tml_sink *out, const tml_go_sync *sync) {
  enum { BILLION = 1000000000, FRACTION_DIGITS = 9, FIRST_YEAR = 1900 };
  time_t seconds = (time_t)((uint64_t)sync->wall_seconds + sync->wall_nanoseconds / BILLION);
  unsigned fraction = (unsigned)(sync->wall_nanoseconds % BILLION);
  struct tm local, universal;
  tzset();
  if (!localtime_r(&seconds, &local) || !gmtime_r(&seconds, &universal)) {
    tml_put_format(out, "%" PRId64 ".%09u", (int64_t)seconds, fraction);
    return;
  }
  tml_put_format(out, "%.4" PRId64 "-%02d-%02dT%02d:%02d:%02d", (int64_t)local.tm_year + FIRST_YEAR,
                 local.tm_mon + 1, local.tm_mday, local.tm_hour, local.tm_min, local.tm_sec);
  int digits = FRACTION_DIGITS;
  for (; fraction && fraction % 10 == 0; fraction /= 10)
    digits--;
  if (fraction)
    tml_put_format(out, ".%0*u", digits, fraction);
  int zone = zone_minutes(&local, &universal);
  if (zone)
    tml_put_format(out, "%c%02d:%02d", zone < 0 ? '-' : '+', abs(zone) / 60, abs(zone) % 60);
  else
    tml_put_char(out, 'Z');
}

static void put_sync(tml_sink *out, const tml_go_sync *sync) {
  put_number_field(out, " N=", sync->n);
  if (sync->has_clocks) {
    tml_put_format(out, " Trace=%" PRId64 " Mono=%" PRIu64 " Wall=", sync->trace_time, sync->mono);
    put_wall_clock(out, sync);
  }
}

static void put_change(tml_sink *out, const char *from, const char *to, tml_bytes reason) {
  tml_put_char(out, ' ');
  tml_put_text(out, or_bad(from));
  tml_put_text(out, "->");
  tml_put_text(out, or_bad(to));
  put_text_field(out, " Reason=", reason);
}

static void put_goroutine_change(event_printer *printer,
                                 const tml_go_goroutine_transition *change) {
  put_id_field(printer->out, " GoID=", change->goroutine);
  put_change(printer->out, tml_go_goroutine_state_label(change->from),
             tml_go_goroutine_state_label(change->to), change->reason.text);
  /* Go gives a created goroutine a stack even when it has no frames. */
  bool is_created =
      change->from == TML_GO_GOROUTINE_NOT_EXIST && change->to != TML_GO_GOROUTINE_SYSCALL;
  if (change->stack.count || change->stack.id || is_created)
    put_stack(printer, TML_TEXT("\nTransitionStack=\n"), change->stack);
}

static void put_task(const event_printer *printer, const tml_go_task *task) {
  put_number_field(printer->out, " ID=", task->id);
  put_number_field(printer->out, " Parent=",
                   task->parent || printer->is_parent_plain ? task->parent : UINT64_MAX);
  put_text_field(printer->out, " Type=", task->type.text);
}

static void put_details(event_printer *printer, const tml_go_event *event) {
  tml_sink *out = printer->out;
  switch (event->kind) {
  case TML_GO_SYNC:
    put_sync(out, &event->sync);
    break;
  case TML_GO_METRIC:
    put_text_field(out, " Name=", tml_text(or_bad(tml_go_metric_name_label(event->metric.name))));
    tml_put_text(out, " Value=");
    put_event_value(out, event->metric.value);
    break;
  case TML_GO_LABEL:
    put_text_field(out, " Label=", event->label.label.text);
    put_scope(out, " Resource=", event->label.goroutine, (tml_id){0});
    break;
  case TML_GO_STACK_SAMPLE:
    break;
  case TML_GO_RANGE_BEGIN:
  case TML_GO_RANGE_ACTIVE:
  case TML_GO_RANGE_END:
    put_range(out, event);
    break;
  case TML_GO_TASK_BEGIN:
  case TML_GO_TASK_END:
    put_task(printer, &event->task);
    break;
  case TML_GO_REGION_BEGIN:
  case TML_GO_REGION_END:
    put_number_field(out, " Task=", event->region.task);
    put_text_field(out, " Type=", event->region.type.text);
    break;
  case TML_GO_LOG:
    put_number_field(out, " Task=", event->log.task);
    put_text_field(out, " Category=", event->log.category.text);
    put_text_field(out, " Message=", event->log.message.text);
    break;
  case TML_GO_GOROUTINE_TRANSITION:
    put_goroutine_change(printer, &event->goroutine_transition);
    break;
  case TML_GO_PROC_TRANSITION:
    put_id_field(out, " ProcID=", event->proc_transition.proc);
    put_change(out, tml_go_proc_state_label(event->proc_transition.from),
               tml_go_proc_state_label(event->proc_transition.to), TML_TEXT(""));
    break;
  case TML_GO_EXPERIMENTAL:
    tml_put_text(out, " Name=");
    tml_put_text(out, or_bad(tml_go_experimental_name_label(event->experimental.name)));
    put_attributes(out, event->experimental.arguments, false);
    break;
  }
}

static void put_go_event(event_printer *printer, const tml_go_event *event) {
  tml_sink *out = printer->out;
  put_id_field(out, "M=", event->thread);
  put_id_field(out, " P=", event->proc);
  put_id_field(out, " G=", event->goroutine);
  tml_put_char(out, ' ');
  tml_put_text(out, or_bad(tml_go_kind_label(event->kind)));
  tml_put_text(out, " Time=");
  tml_put_signed(out, event->time);
  put_details(printer, event);
  if (event->stack.count || event->stack.id || event->kind == TML_GO_STACK_SAMPLE)
    put_stack(printer, TML_TEXT("\nStack=\n"), event->stack);
  tml_put_char(out, '\n');
}

void tml_go_event_print(tml_sink *out, const tml_go_event *event) {
  put_go_event(&(event_printer){.out = out}, event);
}

tml_status tml_go_list_text(tml_go_listing *listing, tml_sink *out, tml_error *error) {
  const tml_go_reader *reader = listing->reader;
  event_printer printer = {.out = out, .is_caching = true};
  bool is_v1 = tml_go_reader_version(reader) < tml_go2_format.versions[0];
  const tml_go_event *event;
  tml_status status = TML_OK;
  while (!out->failure && (status = tml_go_listing_next(listing, &event, error)) == TML_OK) {
    if (event->kind == TML_GO_SYNC)
      printer.stack_count = printer.texts.size = 0;
    /* In a v1 trace, Go shows the end of a task that it saw begin in this other way. */
    printer.is_parent_plain = is_v1 && tml_go_reader_ended(reader);
    put_go_event(&printer, event);
  }
  free(printer.stacks);
  tml_sink_free(&printer.texts);
  return status == TML_OK || status == TML_END ? tml_sink_check(out, error) : status;
}

tml_status tml_go_reader_print(tml_go_reader *reader, tml_sink *out, tml_error *error) {
  return tml_go_list_text(&(tml_go_listing){reader, TML_EARLIEST, .until = TML_LATEST}, out, error);
}
