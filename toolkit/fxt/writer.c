/* Names and threads go through the tables. Values stand in line, unless they are so long that the
 * arguments might not fit in a record. */
#include "toolkit/fxt/writer.h"

#include "toolkit/model/marks.h"

enum {
  MAX_STRINGS = 0x7fff,
  MAX_THREADS = 0xff,
  MAX_INLINE = 2048,
  NANOSECOND_RATE = 1000000000,
  STRINGS_PER_RECORD = 2 + 2 * TML_FXT_MAX_ARGS
};

typedef struct arguments {
  size_t count;
  tml_fxt_arg items[TML_FXT_MAX_ARGS];
} arguments;

tml_status tml_fxt_put_magic(tml_sink *out, bool is_big_endian, tml_error *error) {
  tml_fxt_record magic = {.which = TML_FXT_MAGIC, .magic = {is_big_endian}};
  return tml_put_record(out, &tml_fxt_record_type, &(tml_fxt_params){0}, &magic, error);
}

static void put(tml_fxt_writer *writer, const tml_fxt_record *record) {
  tml_fxt_params params = {writer->is_big_endian};
  if (writer->failure.status == TML_OK)
    writer->failure.status =
        tml_put_record(writer->out, &tml_fxt_record_type, &params, record, &writer->failure);
}

static tml_status report(const tml_fxt_writer *writer, tml_error *error) {
  if (writer->failure.status != TML_OK)
    *error = writer->failure;
  return writer->failure.status;
}

static uint32_t index_of(tml_fxt_writer *writer, tml_strings *table, tml_bytes value,
                         bool *is_new) {
  uint32_t count = table->count, index = 0;
  if (tml_strings_intern(table, value, &index) != TML_OK)
    tml_fail_no_memory(&writer->failure);
  *is_new = index > count;
  return index;
}

static tml_bytes shorten(tml_fxt_writer *writer, tml_bytes value, size_t most) {
  tml_losses_add(writer->losses, "strings and blobs too long for FXT, cut short",
                 value.size > most);
  return tml_bytes_of(value.data, value.size > most ? most : value.size);
}

static uint16_t string_ref(tml_fxt_writer *writer, tml_bytes text) {
  bool is_new;
  text = shorten(writer, text, TML_FXT_MAX_TEXT);
  uint16_t index = (uint16_t)index_of(writer, &writer->strings, text, &is_new);
  if (is_new)
    put(writer, &(tml_fxt_record){.which = TML_FXT_STRING, .string = {index, text}});
  return index;
}

static uint8_t thread_ref(tml_fxt_writer *writer, const tml_event *event) {
  uint64_t owner[] = {event->pid, event->tid};
  tml_bytes value = tml_bytes_of(owner, sizeof owner);
  if (writer->threads.count == MAX_THREADS && !tml_strings_find(&writer->threads, value))
    tml_strings_clear(&writer->threads);
  bool is_new;
  uint8_t index = (uint8_t)index_of(writer, &writer->threads, value, &is_new);
  if (is_new)
    put(writer,
        &(tml_fxt_record){.which = TML_FXT_THREAD, .thread = {index, event->pid, event->tid}});
  return index;
}

static tml_fxt_arg lower_text(tml_fxt_writer *writer, tml_bytes text) {
  tml_fxt_arg arg = {.which = TML_FXT_STRING_ARG};
  if (text.size > MAX_INLINE)
    arg.string_arg.value_ref = string_ref(writer, text);
  else
    arg.string_arg = (tml_fxt_string_arg){.value_inline = text.size > 0, .value = text};
  return arg;
}

static tml_fxt_arg lower_value(tml_fxt_writer *writer, const tml_arg *arg) {
  int64_t integer = arg->as.integer;
  uint64_t number = arg->as.number;
  switch (arg->type) {
  case TML_ARG_BOOL:
    return (tml_fxt_arg){TML_FXT_BOOL_ARG, .bool_arg = {number != 0}};
  case TML_ARG_INT:
    return integer >= INT32_MIN && integer <= INT32_MAX
               ? (tml_fxt_arg){TML_FXT_INT32_ARG, .int32_arg = {(int32_t)integer}}
               : (tml_fxt_arg){TML_FXT_INT64_ARG, .int64_arg = {integer}};
  case TML_ARG_UINT:
    return number <= UINT32_MAX
               ? (tml_fxt_arg){TML_FXT_UINT32_ARG, .uint32_arg = {(uint32_t)number}}
               : (tml_fxt_arg){TML_FXT_UINT64_ARG, .uint64_arg = {number}};
  case TML_ARG_POINTER:
    return (tml_fxt_arg){TML_FXT_POINTER_ARG, .pointer_arg = {number}};
  case TML_ARG_KOID:
    return (tml_fxt_arg){TML_FXT_KOID_ARG, .koid_arg = {number}};
  case TML_ARG_DOUBLE:
    return (tml_fxt_arg){TML_FXT_DOUBLE_ARG, .double_arg = {arg->as.real}};
  case TML_ARG_STRING:
  case TML_ARG_JSON:
    return lower_text(writer, arg->as.text);
  case TML_ARG_BLOB:
    return (tml_fxt_arg){TML_FXT_BLOB_ARG, .blob_arg = {shorten(writer, arg->as.text, MAX_INLINE)}};
  default:
    return (tml_fxt_arg){.which = TML_FXT_NULL_ARG};
  }
}

static void add_args(tml_fxt_writer *writer, arguments *list, const tml_arg *args, size_t count) {
  size_t i = 0;
  for (; i < count && list->count < TML_FXT_MAX_ARGS; i++) {
    list->items[list->count] = lower_value(writer, &args[i]);
    list->items[list->count++].name_ref = string_ref(writer, args[i].name);
  }
  tml_losses_add(writer->losses, "arguments past the 15 that FXT allows, dropped", count - i);
}

static tml_fxt_arg_list list_of(const arguments *list) {
  return (tml_fxt_arg_list){.count = list->count, .items = list->items};
}

/* No index may be given twice within one record, so the table makes room before it. */
static void start_record(tml_fxt_writer *writer, arguments *list) {
  if (writer->strings.count > MAX_STRINGS - STRINGS_PER_RECORD)
    tml_strings_clear(&writer->strings);
  list->count = 0;
}

tml_status tml_fxt_writer_select(tml_fxt_writer *writer, tml_error *error) {
  tml_fxt_record info = {TML_FXT_PROVIDER_INFO,
                         .provider_info = {writer->provider, TML_TEXT("tracemill")}};
  put(writer, &info);
  /* It is the default, but some readers keep one rate for all providers. */
  put(writer, &(tml_fxt_record){TML_FXT_INITIALIZATION, .initialization = {NANOSECOND_RATE}});
  return report(writer, error);
}

tml_status tml_fxt_write_event(tml_fxt_writer *writer, const tml_event *event, uint8_t phase,
                               tml_error *error) {
  arguments args;
  tml_arg mark;
  start_record(writer, &args);
  add_args(writer, &args, &mark, tml_incomplete_mark(event, &mark));
  add_args(writer, &args, event->args, event->arg_count);
  tml_fxt_record record = {TML_FXT_EVENT,
                           .event = {.phase = phase,
                                     .ticks = (uint64_t)event->start,
                                     .end_ticks = (uint64_t)(event->start + event->duration),
                                     .args = list_of(&args),
                                     .id = event->id}};
  record.event.thread = thread_ref(writer, event);
  record.event.category_ref = string_ref(writer, event->category);
  record.event.name_ref = string_ref(writer, event->name);
  if (phase == TML_FXT_PHASE_INSTANT && event->scope != TML_SCOPE_THREAD) {
    record.event.extensions = 1;
    record.event.scope =
        event->scope == TML_SCOPE_PROCESS ? TML_FXT_SCOPE_PROCESS : TML_FXT_SCOPE_GLOBAL;
  }
  put(writer, &record);
  return report(writer, error);
}

static void add_weight(tml_fxt_writer *writer, arguments *list, const char *name, int32_t weight) {
  tml_arg arg = {tml_text(name), TML_ARG_INT, {.integer = weight}};
  add_args(writer, list, &arg, weight != TML_PRIORITY_UNKNOWN);
}

static uint8_t lower_state(tml_fxt_writer *writer, tml_thread_state state) {
  static const uint8_t states[] = {
      [TML_THREAD_NEW] = TML_FXT_STATE_NEW,     [TML_THREAD_RUNNING] = TML_FXT_STATE_RUNNING,
      [TML_THREAD_DEAD] = TML_FXT_STATE_DEAD,   [TML_THREAD_SUSPENDED] = TML_FXT_STATE_SUSPENDED,
      [TML_THREAD_DYING] = TML_FXT_STATE_DYING, [TML_THREAD_BLOCKED] = TML_FXT_STATE_BLOCKED};
  if (state < TML_COUNT(states))
    return states[state];
  tml_losses_add(writer->losses, "reasons why a thread blocked, which FXT cannot carry", 1);
  return TML_FXT_STATE_BLOCKED;
}

static tml_fxt_record lower_scheduling(tml_fxt_writer *writer, const tml_event *event,
                                       arguments *args) {
  const tml_scheduling *details = &event->scheduling;
  bool is_switch = event->kind == TML_EVENT_SWITCH;
  add_weight(writer, args, is_switch ? "incoming_weight" : "weight", details->priority);
  if (is_switch)
    add_weight(writer, args, "outgoing_weight", details->outgoing_priority);
  add_args(writer, args, event->args, event->arg_count);
  if (!is_switch)
    return (tml_fxt_record){TML_FXT_WAKEUP, .wakeup = {.cpu = (uint16_t)event->cpu,
                                                       .ticks = (uint64_t)event->start,
                                                       .tid = event->tid,
                                                       .args = list_of(args)}};
  return (tml_fxt_record){
      TML_FXT_CONTEXT_SWITCH,
      .context_switch = {.cpu = (uint16_t)event->cpu,
                         .outgoing_state = lower_state(writer, details->outgoing_state),
                         .ticks = (uint64_t)event->start,
                         .outgoing_tid = details->outgoing_tid,
                         .incoming_tid = event->tid,
                         .args = list_of(args)}};
}

static tml_fxt_record lower_name(tml_fxt_writer *writer, const tml_event *event, arguments *args) {
  bool is_thread = event->kind == TML_EVENT_THREAD_NAME;
  tml_arg process = {TML_TEXT("process"), TML_ARG_KOID, {.number = event->pid}};
  add_args(writer, args, &process, is_thread);
  return (tml_fxt_record){
      TML_FXT_KERNEL_OBJECT,
      .kernel_object = {.object = is_thread ? TML_FXT_OBJECT_THREAD : TML_FXT_OBJECT_PROCESS,
                        .name_ref = string_ref(writer, event->name),
                        .koid = is_thread ? event->tid : event->pid,
                        .args = list_of(args)}};
}

tml_status tml_fxt_write_system(tml_fxt_writer *writer, const tml_event *event, tml_error *error) {
  bool is_name = event->kind == TML_EVENT_PROCESS_NAME || event->kind == TML_EVENT_THREAD_NAME;
  if (!is_name && event->cpu > UINT16_MAX) {
    tml_losses_add(writer->losses, "scheduling records of a CPU that FXT cannot number, dropped",
                   1);
    return TML_OK;
  }
  arguments args;
  start_record(writer, &args);
  tml_fxt_record record =
      is_name ? lower_name(writer, event, &args) : lower_scheduling(writer, event, &args);
  put(writer, &record);
  return report(writer, error);
}

tml_status tml_fxt_write_sample(tml_fxt_writer *writer, const tml_event *event, tml_stack stack,
                                tml_error *error) {
  uint64_t addresses[UINT8_MAX];
  size_t count = 0;
  bool is_bare = event->weight == 1 && !event->arg_count && stack.count <= TML_COUNT(addresses);
  for (; count < stack.count && count < TML_COUNT(addresses); count++) {
    addresses[count] = stack.frames[count].pc;
    is_bare &= !stack.frames[count].function;
  }
  tml_losses_add(writer->losses, "samples of which FXT keeps only the time and addresses",
                 !is_bare);
  put(writer, &(tml_fxt_record){TML_FXT_BACKTRACE,
                                .backtrace = {.thread = thread_ref(writer, event),
                                              .ticks = (uint64_t)event->start,
                                              .frames = {.count = count, .items = addresses}}});
  return report(writer, error);
}

void tml_fxt_writer_free(tml_fxt_writer *writer) {
  tml_strings_free(&writer->strings);
  tml_strings_free(&writer->threads);
}
