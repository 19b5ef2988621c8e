/* Writes Chrome JSON. Events go out as they come. Flow steps, scheduling records and stack frames
 * follow. */
#include "toolkit/base/escape.h"
#include "toolkit/export/deferred.h"
#include "toolkit/json/values.h"
#include "toolkit/model/args.h"
#include "toolkit/model/formats.h"
#include "toolkit/model/marks.h"

#include <stdlib.h>

#define PUT(sink, literal) tml_put(sink, TML_TEXT(literal))

/* A node of `stackFrames`. It has no padding, so that it can be interned as bytes. */
typedef struct node {
  uint64_t parent;
  tml_frame frame;
} node;

/* What put_owner last gave for a thread, since the same few have most events. */
typedef struct owner_text {
  uint64_t pid, tid;
  size_t size;
  uint8_t text[sizeof "\"pid\":-9223372036854775808,\"tid\":-9223372036854775808"];
} owner_text;

typedef struct json_exporter {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_sink *out;
  tml_losses *losses;
  bool has_events, has_scheduling, lacks_memory;
  tml_strings nodes;
  tml_map leaf_of_stack;
  tml_deferred deferred;
  tml_map pid_of_tid; /* Of the threads that were switched in, plus 1. */
  tml_sink scratch;
  owner_text owners[64]; /* By the low bits of the tid. */
} json_exporter;

/* A string, as a viewer's numbers hold only 53 bits. */
static void put_hex_string(tml_sink *out, uint64_t value) {
  PUT(out, "\"0x");
  tml_put_hex(out, value);
  PUT(out, "\"");
}

static void put_args(tml_sink *out, const tml_event *event) {
  tml_arg mark;
  size_t count = event->arg_count + tml_incomplete_mark(event, &mark);
  for (size_t i = 0; i < count; i++) {
    tml_put(out, i ? TML_TEXT(",") : TML_TEXT(",\"args\":{"));
    const tml_arg *arg = i < event->arg_count ? &event->args[i] : &mark;
    tml_put_json_string(out, arg->name);
    PUT(out, ":");
    tml_put_json_value(out, arg);
  }
  if (count)
    PUT(out, "}");
}

static uint32_t find_leaf(json_exporter *self, uint32_t id) {
  uint32_t leaf = (uint32_t)tml_map_get(&self->leaf_of_stack, id);
  if (leaf)
    return leaf;
  tml_stack stack = tml_stacks_get(&self->symbols.stacks, id);
  for (size_t i = stack.count; i-- > 0;) {
    node key = {leaf, stack.frames[i]};
    key.frame.pc = key.frame.function ? 0 : key.frame.pc;
    if (tml_strings_intern(&self->nodes, tml_bytes_of(&key, sizeof key), &leaf) != TML_OK)
      self->lacks_memory = true;
  }
  if (leaf && tml_map_put(&self->leaf_of_stack, id, leaf) != TML_OK)
    self->lacks_memory = true;
  return leaf;
}

static void put_stack(json_exporter *self, tml_bytes key, uint32_t id) {
  if (id) {
    tml_put(self->out, key);
    tml_put_unsigned(self->out, find_leaf(self, id));
  }
}

static void put_owner(tml_sink *out, uint64_t pid, uint64_t tid) {
  PUT(out, "\"pid\":");
  tml_put_signed(out, (int64_t)pid);
  PUT(out, ",\"tid\":");
  tml_put_signed(out, (int64_t)tid);
}

static void put_known_owner(json_exporter *self, uint64_t pid, uint64_t tid) {
  owner_text *known = &self->owners[tid % TML_COUNT(self->owners)];
  uint8_t *to = tml_sink_room(self->out, 2 * sizeof known->text);
  if (to && known->size && known->pid == pid && known->tid == tid) {
    memcpy(to, known->text, sizeof known->text);
    self->out->size += known->size;
  } else if (to) {
    put_owner(self->out, pid, tid); /* It has room, so the sink stays where it is. */
    *known = (owner_text){pid, tid, .size = (size_t)(self->out->data + self->out->size - to)};
    memcpy(known->text, to, known->size);
  }
}

static void open_event(json_exporter *self, char phase, const tml_event *event, tml_bytes name) {
  tml_sink *out = self->out;
  if (self->has_events)
    PUT(out, ",");
  self->has_events = true;
  PUT(out, "\n{\"ph\":\"");
  tml_put_char(out, phase);
  PUT(out, "\",");
  put_known_owner(self, event->pid, event->tid);
  PUT(out, ",\"name\":");
  tml_put_json_string(out, name);
}

static void open_timed(json_exporter *self, char phase, const tml_event *event, int64_t time) {
  open_event(self, phase, event, event->name);
  PUT(self->out, ",\"cat\":");
  tml_put_json_string(self->out,
                      event->kind == TML_EVENT_SAMPLE ? TML_TEXT("sample") : event->category);
  PUT(self->out, ",\"ts\":");
  tml_json_put_time(self->out, time);
}

static void put_id(tml_sink *out, uint64_t id) {
  PUT(out, ",\"id\":");
  put_hex_string(out, id);
}

/* Readers disagree on the scope of a plain "id", but not on that of "id2". */
static void put_async_id(tml_sink *out, const tml_event *event) {
  tml_put_text(out,
               event->flags & TML_GLOBAL_ID ? ",\"id2\":{\"global\":" : ",\"id2\":{\"local\":");
  put_hex_string(out, event->id);
  PUT(out, "}");
}

static char phase_of(const tml_event *event) {
  switch (event->kind) {
  case TML_EVENT_DURATION:
    return 'X';
  case TML_EVENT_ASYNC:
    return 'b';
  case TML_EVENT_INSTANT:
    return event->scope == TML_SCOPE_ASYNC ? 'n' : 'i';
  case TML_EVENT_COUNTER:
    return 'C';
  case TML_EVENT_FLOW:
    return "stf"[event->phase];
  default:
    return 'P';
  }
}

static void put_sample_fields(tml_sink *out, const tml_event *event) {
  PUT(out, ",\"weight\":");
  tml_put_unsigned(out, event->weight > INT64_MAX ? INT64_MAX : event->weight);
  PUT(out, ",\"unit\":");
  tml_put_json_string(out, event->category);
  if (event->cpu != TML_NO_CPU) {
    PUT(out, ",\"cpu\":");
    tml_put_unsigned(out, event->cpu);
  }
}

static void put_own_fields(json_exporter *self, char phase, const tml_event *event) {
  static const char *const scopes[] = {",\"s\":\"t\"", ",\"s\":\"p\"", ",\"s\":\"g\""};
  tml_sink *out = self->out;
  if (phase == 'X') {
    PUT(out, ",\"dur\":");
    tml_json_put_time(out, event->duration);
    put_stack(self, TML_TEXT(",\"esf\":"), event->end_stack);
  } else if (phase == 'b' || phase == 'n') {
    put_async_id(out, event);
  } else if (phase == 'i') {
    tml_put_text(out, scopes[event->scope]);
  } else if (phase == 'P') {
    put_sample_fields(out, event);
  } else if (phase != 'C' || event->flags & TML_HAS_ID) {
    put_id(out, event->id);
  }
  /* Perfetto looks for the next duration only among those that start later. */
  if (phase == 'f' &&
      !(event->flags & TML_BINDS_NEXT && (event->delay || event->flags & TML_UNBOUND)))
    PUT(out, ",\"bp\":\"e\"");
}

static void put_event(json_exporter *self, const tml_event *event) {
  char phase = phase_of(event);
  open_timed(self, phase, event, event->start);
  put_own_fields(self, phase, event);
  put_stack(self, TML_TEXT(",\"sf\":"), event->stack);
  put_args(self->out, event);
  PUT(self->out, "}");
  if (phase == 'b') {
    open_timed(self, 'e', event, event->start + event->duration);
    put_async_id(self->out, event);
    put_stack(self, TML_TEXT(",\"sf\":"), event->end_stack);
    PUT(self->out, "}");
  }
}

static void put_title(json_exporter *self, const tml_event *event) {
  bool is_thread = event->kind == TML_EVENT_THREAD_NAME;
  if (event->name.size) {
    open_event(self, 'M', event, tml_text(is_thread ? "thread_name" : "process_name"));
    PUT(self->out, ",\"args\":{\"name\":");
    tml_put_json_string(self->out, event->name);
    PUT(self->out, "}}");
  }
  if (event->flags & TML_HAS_ID) {
    open_event(self, 'M', event, tml_text(is_thread ? "thread_sort_index" : "process_sort_index"));
    PUT(self->out, ",\"args\":{\"sort_index\":");
    tml_put_signed(self->out, (int64_t)event->id);
    PUT(self->out, "}}");
  }
}

static void put_scheduled(tml_sink *out, uint64_t pid, uint64_t tid, int32_t priority) {
  put_owner(out, pid, tid);
  if (priority != TML_PRIORITY_UNKNOWN) {
    PUT(out, ",\"prio\":");
    tml_put_signed(out, priority);
  }
}

static void put_scheduling(json_exporter *self, const tml_event *event) {
  const tml_scheduling *details = &event->scheduling;
  bool is_switch = event->kind == TML_EVENT_SWITCH;
  tml_sink *out = self->out;
  tml_put_text(out, self->has_scheduling
                        ? ","
                        : "\n],\"systemTraceEvents\":{\"type\":\"fuchsia\",\"events\":[");
  self->has_scheduling = true;
  tml_put_text(out, is_switch ? "\n{\"ph\":\"k\",\"ts\":" : "\n{\"ph\":\"w\",\"ts\":");
  tml_json_put_time(out, event->start);
  PUT(out, ",\"cpu\":");
  tml_put_unsigned(out, event->cpu);
  if (is_switch) {
    uint64_t known = tml_map_get(&self->pid_of_tid, details->outgoing_tid);
    PUT(out, ",\"out\":{");
    put_scheduled(out, known ? known - 1 : 0, details->outgoing_tid, details->outgoing_priority);
    PUT(out, ",\"state\":");
    tml_put_unsigned(out, details->outgoing_state);
  }
  tml_put_text(out, is_switch ? "},\"in\":{" : ",");
  put_scheduled(out, event->pid, event->tid, details->priority);
  tml_put_text(out, is_switch ? "}" : "");
  put_args(out, event);
  PUT(out, "}");
  if (event->pid + 1 && tml_map_put(&self->pid_of_tid, event->tid, event->pid + 1) != TML_OK)
    self->lacks_memory = true;
}

static tml_status check_progress(const json_exporter *self, tml_error *error) {
  if (self->lacks_memory || self->scratch.failure)
    return tml_fail_no_memory(error);
  return self->out->failure ? tml_sink_check(self->out, error) : TML_OK;
}

static tml_status write_event(void *context, const tml_event *event, tml_error *error) {
  json_exporter *self = context;
  if (event->kind <= TML_EVENT_SAMPLE)
    put_event(self, event);
  else if (event->kind <= TML_EVENT_WAKING)
    put_scheduling(self, event);
  else
    put_title(self, event);
  return check_progress(self, error);
}

/* From here on, a double of microseconds no longer tells nanoseconds apart. */
#define FIRST_ROUNDED_TIME ((INT64_C(1) << 43) * 1000)

/* JSON keeps all of these, but its best-known reader does not. */
static const char *trouble_with(const tml_event *event) {
  if (event->kind == TML_EVENT_SAMPLE)
    return "samples, which Perfetto does not show in JSON (use --to perfetto)";
  if (tml_is_scheduling(event->kind))
    return "context switches and wakings, for which Perfetto refuses JSON (use --to perfetto)";
  if (event->start >= FIRST_ROUNDED_TIME && event->kind == TML_EVENT_DURATION &&
      event->start % 1000)
    return "durations whose times are too long for a viewer's doubles, and may not nest there (use "
           "--to perfetto)";
  return event->start < 0 && event->kind < TML_EVENT_SAMPLE
             ? "events before time 0, which Perfetto drops from JSON (use --to perfetto)"
             : NULL;
}

static tml_status take_event(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  json_exporter *self = (json_exporter *)consumer;
  const char *trouble = trouble_with(event);
  if (trouble)
    tml_losses_add(self->losses, trouble, 1);
  return event->kind == TML_EVENT_FLOW || tml_is_scheduling(event->kind)
             ? tml_defer(&self->deferred, event, error)
             : write_event(self, event, error);
}

/* A viewer shows a frame's name and no more, so the line goes there. */
static void put_node(json_exporter *self, uint32_t id) {
  const node *key = (const void *)tml_strings_get(&self->nodes, id).data;
  tml_sink *out = self->out, *name = &self->scratch;
  name->size = 0;
  tml_put(name, tml_strings_get(&self->symbols.strings, key->frame.function));
  if (key->frame.pc)
    tml_put_format(name, "%#llx", (unsigned long long)key->frame.pc);
  if (key->frame.line)
    tml_put_format(name, ":%llu", (unsigned long long)key->frame.line);
  tml_put_format(out, "%s\n\"%lu\":{\"name\":", id > 1 ? "," : "", (unsigned long)id);
  tml_put_json_string(out, tml_sink_bytes(name));
  PUT(out, ",\"category\":");
  tml_put_json_string(out, tml_strings_get(&self->symbols.strings, key->frame.file));
  if (key->parent) {
    PUT(out, ",\"parent\":");
    tml_put_unsigned(out, key->parent);
  }
  PUT(out, "}");
}

static tml_status finish_file(tml_consumer *consumer, const tml_timeline *timeline,
                              tml_error *error) {
  json_exporter *self = (json_exporter *)consumer;
  tml_sink *out = self->out;
  (void)timeline;
  if (tml_deferred_write(&self->deferred, write_event, self, error) != TML_OK)
    return error->status;
  tml_put_text(out, self->has_scheduling ? "\n]}" : "\n]");
  if (self->nodes.count) {
    PUT(out, ",\"stackFrames\":{");
    for (uint32_t i = 0; i < self->nodes.count; i++)
      put_node(self, i + 1);
    PUT(out, "\n}");
  }
  PUT(out, "}\n");
  return check_progress(self, error);
}

static void close_exporter(tml_consumer *consumer) {
  json_exporter *self = (json_exporter *)consumer;
  tml_symbols_free(&self->symbols);
  tml_strings_free(&self->nodes);
  tml_map_free(&self->leaf_of_stack);
  tml_map_free(&self->pid_of_tid);
  tml_deferred_free(&self->deferred);
  tml_sink_free(&self->scratch);
  free(self);
}

tml_status tml_json_exporter_open(tml_sink *out, const tml_export_options *options,
                                  tml_consumer **exporter, tml_error *error) {
  json_exporter *self = malloc(sizeof *self);
  *exporter = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  *self = (json_exporter){
      .consumer = {TML_WANT_TIMELINE, &self->symbols, take_event, finish_file, close_exporter},
      .out = out,
      .losses = options->losses};
  PUT(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
  return TML_OK;
}
