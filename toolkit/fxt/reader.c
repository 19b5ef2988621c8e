/* From records to events. */
#include "toolkit/fxt/reader.h"

static const tml_fxt_params no_params;

tml_status tml_fxt_decode(tml_fxt_reader *reader, tml_error *error) {
  reader->offset = tml_source_offset(reader->source);
  return tml_source_decode(reader->source, &tml_fxt_record_type, &no_params, &reader->record,
                           &reader->wire, error);
}

tml_status tml_fxt_next(tml_fxt_reader *reader, tml_error *error) {
  tml_status status = tml_fxt_decode(reader, error);
  return status == TML_OK
             ? tml_fxt_tables_apply(&reader->tables, &reader->record, reader->offset, error)
             : status;
}

typedef struct resolver {
  const tml_fxt_tables *tables;
  tml_fxt_reading *meaning;
  tml_event *event;
  const char *failure; /* Why the whole record is lost. */
} resolver;

static tml_bytes value_of(resolver *self, tml_fxt_ref ref) {
  uint64_t number = tml_fxt_look_up(self->tables, ref);
  if (!number)
    self->failure = TML_FXT_UNDEFINED_LOSS;
  return tml_strings_get(&self->tables->values, number - 1);
}

/* Of a ref and its inline text, the one that is absent is 0 or empty. */
static tml_bytes text_of(resolver *self, uint16_t ref, tml_bytes text) {
  return ref ? value_of(self, ref) : text;
}

static tml_fxt_owner owner_of(resolver *self, uint8_t ref, uint64_t pid, uint64_t tid) {
  tml_fxt_owner owner = {pid, tid};
  tml_bytes value = ref ? value_of(self, TML_FXT_THREAD_REF + ref) : TML_TEXT("");
  if (value.size)
    memcpy(&owner, value.data, sizeof owner);
  return owner;
}

static int64_t time_of(resolver *self, uint64_t ticks) {
  int64_t time;
  if (!tml_fxt_nanoseconds(self->tables, ticks, &time)) {
    self->meaning->is_untimely = true;
    self->failure = "records with a time past 292 years, dropped";
  }
  return time;
}

static void read_time(resolver *self, uint64_t ticks) {
  self->event->start = time_of(self, ticks);
  self->meaning->has_time = true;
}

static void begin_event(resolver *self, tml_event_kind kind, uint64_t ticks, tml_fxt_owner owner) {
  read_time(self, ticks);
  self->meaning->is_event = true;
  self->event->kind = kind;
  self->event->pid = owner.pid;
  self->event->tid = owner.tid;
}

static tml_arg value_in(resolver *self, const tml_fxt_arg *arg) {
  switch (arg->which) {
  case TML_FXT_INT32_ARG:
    return (tml_arg){.type = TML_ARG_INT, .as.integer = arg->int32_arg.value};
  case TML_FXT_INT64_ARG:
    return (tml_arg){.type = TML_ARG_INT, .as.integer = arg->int64_arg.value};
  case TML_FXT_UINT32_ARG:
    return (tml_arg){.type = TML_ARG_UINT, .as.number = arg->uint32_arg.value};
  case TML_FXT_UINT64_ARG:
    return (tml_arg){.type = TML_ARG_UINT, .as.number = arg->uint64_arg.value};
  case TML_FXT_DOUBLE_ARG:
    return (tml_arg){.type = TML_ARG_DOUBLE, .as.real = arg->double_arg.value};
  case TML_FXT_POINTER_ARG:
    return (tml_arg){.type = TML_ARG_POINTER, .as.number = arg->pointer_arg.value};
  case TML_FXT_KOID_ARG:
    return (tml_arg){.type = TML_ARG_KOID, .as.number = arg->koid_arg.value};
  case TML_FXT_BOOL_ARG:
    return (tml_arg){.type = TML_ARG_BOOL, .as.number = arg->bool_arg.value};
  case TML_FXT_BLOB_ARG:
    return (tml_arg){.type = TML_ARG_BLOB, .as.text = arg->blob_arg.value};
  case TML_FXT_STRING_ARG:
    return (tml_arg){.type = TML_ARG_STRING,
                     .as.text = text_of(self, arg->string_arg.value_ref, arg->string_arg.value)};
  case TML_FXT_NULL_ARG:
    break;
  default:
    self->meaning->loss = "events with an argument of an unknown type, kept as null";
  }
  return (tml_arg){.type = TML_ARG_NULL};
}

static void read_args(resolver *self, tml_fxt_arg_list list) {
  tml_fxt_arg arg;
  while (self->event->arg_count < TML_FXT_MAX_ARGS && tml_fxt_arg_next(&list, &no_params, &arg)) {
    tml_arg *next = &self->meaning->args[self->event->arg_count++];
    *next = value_in(self, &arg);
    next->name = text_of(self, arg.name_ref, arg.name);
  }
}

/* Takes a number out of the arguments, where the model has a field for it. */
static bool take_arg(resolver *self, const char *name, uint64_t *value) {
  tml_arg *args = self->meaning->args;
  for (size_t i = 0; i < self->event->arg_count; i++) {
    if (args[i].type < TML_ARG_INT || args[i].type > TML_ARG_KOID ||
        !tml_bytes_equal(args[i].name, tml_text(name)))
      continue;
    *value = args[i].as.number;
    memmove(&args[i], &args[i + 1], (--self->event->arg_count - i) * sizeof *args);
    return true;
  }
  return false;
}

static void read_event(resolver *self, const tml_fxt_event *record) {
  static const struct {
    tml_event_kind kind;
    unsigned notes;
    tml_flow_phase flow;
  } phases[] = {
      [TML_FXT_PHASE_INSTANT] = {.kind = TML_EVENT_INSTANT},
      [TML_FXT_PHASE_COUNTER] = {.kind = TML_EVENT_COUNTER},
      [TML_FXT_PHASE_BEGIN] = {TML_EVENT_DURATION, .notes = TML_NOTE_BEGIN},
      [TML_FXT_PHASE_END] = {TML_EVENT_DURATION, .notes = TML_NOTE_END},
      [TML_FXT_PHASE_COMPLETE] = {.kind = TML_EVENT_DURATION},
      [TML_FXT_PHASE_ASYNC_BEGIN] = {TML_EVENT_ASYNC, .notes = TML_NOTE_BEGIN},
      [TML_FXT_PHASE_ASYNC_INSTANT] = {.kind = TML_EVENT_INSTANT},
      [TML_FXT_PHASE_ASYNC_END] = {TML_EVENT_ASYNC, .notes = TML_NOTE_END},
      [TML_FXT_PHASE_FLOW_BEGIN] = {TML_EVENT_FLOW, .flow = TML_FLOW_START},
      [TML_FXT_PHASE_FLOW_STEP] = {TML_EVENT_FLOW, .flow = TML_FLOW_STEP},
      [TML_FXT_PHASE_FLOW_END] = {TML_EVENT_FLOW, .flow = TML_FLOW_END},
  };
  if (record->phase >= TML_COUNT(phases)) {
    read_time(self, record->ticks);
    self->meaning->loss = "events of a phase that the model lacks, dropped";
    return;
  }
  tml_event *event = self->event;
  begin_event(self, phases[record->phase].kind, record->ticks,
              owner_of(self, record->thread, record->pid, record->tid));
  self->meaning->notes = phases[record->phase].notes;
  event->phase = phases[record->phase].flow;
  event->category = text_of(self, record->category_ref, record->category);
  event->name = text_of(self, record->name_ref, record->name);
  event->id = record->id;
  event->flags = event->kind == TML_EVENT_COUNTER && record->id ? TML_HAS_ID : 0;
  event->scope = record->phase == TML_FXT_PHASE_ASYNC_INSTANT ? TML_SCOPE_ASYNC
                 : record->scope == TML_FXT_SCOPE_PROCESS     ? TML_SCOPE_PROCESS
                 : record->scope == TML_FXT_SCOPE_GLOBAL      ? TML_SCOPE_GLOBAL
                                                              : TML_SCOPE_THREAD;
  read_args(self, record->args);
  if (record->phase == TML_FXT_PHASE_COMPLETE)
    event->duration = time_of(self, record->end_ticks) - event->start;
  if (event->duration < 0 && !self->failure)
    self->failure = "spans that end before they start, dropped";
}

static void read_log(resolver *self, const tml_fxt_log *log) {
  begin_event(self, TML_EVENT_INSTANT, log->ticks, owner_of(self, log->thread, log->pid, log->tid));
  self->event->name = TML_TEXT("log");
  self->event->scope = TML_SCOPE_GLOBAL;
  self->meaning->args[self->event->arg_count++] =
      (tml_arg){TML_TEXT("message"), TML_ARG_STRING, {.text = log->message}};
}

/* The kernel cuts names short, so the longest that an object has is the best. */
static void read_name(resolver *self, const tml_fxt_kernel_object *object) {
  bool is_thread = object->object == TML_FXT_OBJECT_THREAD;
  if (!is_thread && object->object != TML_FXT_OBJECT_PROCESS) {
    self->meaning->loss = "objects other than processes and threads, dropped";
    return;
  }
  tml_event *event = self->event;
  self->meaning->is_event = true;
  self->meaning->notes = TML_NOTE_LONGEST_NAME;
  event->kind = is_thread ? TML_EVENT_THREAD_NAME : TML_EVENT_PROCESS_NAME;
  event->name = text_of(self, object->name_ref, object->name);
  event->pid = event->tid = object->koid;
  read_args(self, object->args);
  if (is_thread && !take_arg(self, "process", &event->pid))
    self->meaning->notes |= TML_NOTE_NO_PID;
}

static tml_thread_state state_of(resolver *self, uint8_t state) {
  static const tml_thread_state states[] = {
      [TML_FXT_STATE_NEW] = TML_THREAD_NEW,     [TML_FXT_STATE_RUNNING] = TML_THREAD_RUNNING,
      [TML_FXT_STATE_DEAD] = TML_THREAD_DEAD,   [TML_FXT_STATE_SUSPENDED] = TML_THREAD_SUSPENDED,
      [TML_FXT_STATE_DYING] = TML_THREAD_DYING, [TML_FXT_STATE_BLOCKED] = TML_THREAD_BLOCKED};
  if (state < TML_COUNT(states))
    return states[state];
  self->meaning->loss = "unknown thread states, taken as blocked";
  return TML_THREAD_BLOCKED;
}

static int32_t take_weight(resolver *self, const char *name) {
  uint64_t weight;
  return take_arg(self, name, &weight) ? (int32_t)weight : TML_PRIORITY_UNKNOWN;
}

/* The older layout has no word for idle: that is the kernel's thread of the lowest priority. */
static int32_t legacy_priority(tml_fxt_owner owner, uint8_t priority) {
  return owner.pid || priority ? priority : TML_PRIORITY_IDLE;
}

static void read_legacy_switch(resolver *self, const tml_fxt_legacy_context_switch *record) {
  tml_fxt_owner in =
      owner_of(self, record->incoming_thread, record->incoming_pid, record->incoming_tid);
  tml_fxt_owner out =
      owner_of(self, record->outgoing_thread, record->outgoing_pid, record->outgoing_tid);
  begin_event(self, TML_EVENT_SWITCH, record->ticks, in);
  self->event->cpu = record->cpu;
  self->event->scheduling = (tml_scheduling){
      out.tid, legacy_priority(in, record->incoming_priority),
      legacy_priority(out, record->outgoing_priority), state_of(self, record->outgoing_state)};
}

static void read_switch(resolver *self, const tml_fxt_context_switch *record) {
  tml_scheduling *scheduling = &self->event->scheduling;
  begin_event(self, TML_EVENT_SWITCH, record->ticks, (tml_fxt_owner){0, record->incoming_tid});
  read_args(self, record->args);
  self->event->cpu = record->cpu;
  scheduling->outgoing_tid = record->outgoing_tid;
  scheduling->outgoing_state = state_of(self, record->outgoing_state);
  scheduling->priority = take_weight(self, "incoming_weight");
  scheduling->outgoing_priority = take_weight(self, "outgoing_weight");
}

static void read_wakeup(resolver *self, const tml_fxt_wakeup *record) {
  begin_event(self, TML_EVENT_WAKING, record->ticks, (tml_fxt_owner){0, record->tid});
  read_args(self, record->args);
  self->event->cpu = record->cpu;
  self->event->scheduling.priority = take_weight(self, "weight");
}

static void read_backtrace(resolver *self, const tml_fxt_backtrace *record) {
  begin_event(self, TML_EVENT_SAMPLE, record->ticks,
              owner_of(self, record->thread, record->pid, record->tid));
  self->event->name = TML_TEXT("samples");
  self->event->category = TML_TEXT("count");
  self->event->weight = 1;
  self->event->cpu = TML_NO_CPU;
}

static const char *loss_of(resolver *self, const tml_fxt_record *record) {
  static const char profiler[] = "modules and mappings of the profiler, dropped";
  switch (record->which) {
  case TML_FXT_MODULE:
    read_time(self, record->module.ticks);
    return profiler;
  case TML_FXT_MAPPING:
    read_time(self, record->mapping.ticks);
    return profiler;
  case TML_FXT_LARGE_BLOB:
    read_time(self, record->large_blob.ticks);
    return "blobs, dropped";
  case TML_FXT_LARGE_ATTACHMENT:
  case TML_FXT_BLOB:
    return "blobs, dropped";
  case TML_FXT_USERSPACE_OBJECT:
    return "objects other than processes and threads, dropped";
  case TML_FXT_PROVIDER_EVENT:
    return "notices that a provider's buffer was full";
  case TML_FXT_UNKNOWN_RECORD:
    return "records of an unknown type, dropped";
  default:
    return NULL;
  }
}

void tml_fxt_interpret(const tml_fxt_reader *reader, tml_fxt_reading *meaning) {
  const tml_fxt_record *record = &reader->record;
  resolver self = {&reader->tables, meaning, &meaning->event, NULL};
  memset(meaning, 0, offsetof(tml_fxt_reading, args));
  meaning->event.args = meaning->args;
  switch (record->which) {
  case TML_FXT_EVENT:
    read_event(&self, &record->event);
    break;
  case TML_FXT_LOG:
    read_log(&self, &record->log);
    break;
  case TML_FXT_KERNEL_OBJECT:
    read_name(&self, &record->kernel_object);
    break;
  case TML_FXT_LEGACY_CONTEXT_SWITCH:
    read_legacy_switch(&self, &record->legacy_context_switch);
    break;
  case TML_FXT_CONTEXT_SWITCH:
    read_switch(&self, &record->context_switch);
    break;
  case TML_FXT_WAKEUP:
    read_wakeup(&self, &record->wakeup);
    break;
  case TML_FXT_BACKTRACE:
    read_backtrace(&self, &record->backtrace);
    break;
  default:
    meaning->loss = loss_of(&self, record);
  }
  if (self.failure) {
    meaning->is_event = false;
    meaning->event.duration = 0;
    meaning->loss = self.failure;
  }
}
