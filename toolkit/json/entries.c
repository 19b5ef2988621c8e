/* The phases of Chrome JSON, one small function each. */
#include "toolkit/json/entries.h"

typedef void phase_reader(tml_json_object object, tml_json_entry *entry);

static void read_owner(tml_json_object object, tml_json_entry *entry) {
  tml_event *event = &entry->event;
  event->pid = tml_json_get_owner(object, TML_JSON_PID, &entry->process_name);
  event->tid = tml_json_has(object, TML_JSON_TID)
                   ? tml_json_get_owner(object, TML_JSON_TID, &entry->thread_name)
                   : event->pid;
}

static void read_moment(tml_json_object object, tml_json_entry *entry) {
  entry->event.start = tml_json_get_time(object, TML_JSON_TS);
  tml_json_get_args(object, &entry->event);
  if (!tml_json_has(object, TML_JSON_TS))
    entry->loss = "events with no time, dropped";
}

static void read_common(tml_json_object object, tml_json_entry *entry) {
  tml_event *event = &entry->event;
  read_owner(object, entry);
  read_moment(object, entry);
  event->category = tml_json_get_text(object, TML_JSON_CAT);
  event->name = tml_json_get_text(object, TML_JSON_NAME);
  if (tml_json_has(object, TML_JSON_SF))
    event->stack = tml_json_get_frame(object, TML_JSON_SF);
  else if (tml_json_has(object, TML_JSON_STACK))
    event->stack = tml_json_get_inline_stack(object, TML_JSON_STACK);
  if (tml_json_has(object, TML_JSON_BIND_ID)) {
    entry->bind_id = tml_json_get_id(object, TML_JSON_BIND_ID);
    entry->flows_in = tml_json_get_flag(object, TML_JSON_FLOW_IN);
    entry->flows_out = tml_json_get_flag(object, TML_JSON_FLOW_OUT);
  }
}

/* Returns the field that gave the id: "id", or "local" or "global" of "id2". */
static tml_json_field read_id(tml_json_object object, tml_event *event) {
  tml_json_fields room;
  tml_json_field field = TML_JSON_ID;
  if (!tml_json_has(object, field)) {
    object = tml_json_get_object(object, TML_JSON_ID2, &room);
    field = tml_json_has(object, TML_JSON_LOCAL) ? TML_JSON_LOCAL : TML_JSON_GLOBAL;
  }
  event->id = tml_json_get_id(object, field);
  return tml_json_has(object, field) ? field : TML_JSON_UNKNOWN_FIELD;
}

static void read_complete(tml_json_object object, tml_json_entry *entry) {
  tml_event *event = &entry->event;
  read_common(object, entry);
  event->duration = tml_json_get_time(object, TML_JSON_DUR);
  event->end_stack = tml_json_has(object, TML_JSON_ESTACK)
                         ? tml_json_get_inline_stack(object, TML_JSON_ESTACK)
                         : tml_json_get_frame(object, TML_JSON_ESF);
  int64_t end;
  if (event->duration < 0) {
    entry->loss = "spans that end before they start, dropped";
  } else if (__builtin_add_overflow(event->start, event->duration, &end)) {
    tml_json_refuse(object, TML_JSON_DUR, "short enough to end within 292 years");
    event->duration = 0;
  }
  if (!tml_json_has(object, TML_JSON_DUR))
    entry->notes = TML_NOTE_UNFINISHED;
}

static void read_async(tml_json_object object, tml_json_entry *entry) {
  read_common(object, entry);
  tml_json_field field = read_id(object, &entry->event);
  if (field == TML_JSON_UNKNOWN_FIELD)
    entry->loss = "async events with no id, dropped";
  entry->notes |= field == TML_JSON_ID ? TML_NOTE_ANY_PROCESS : 0;
  entry->event.flags = field == TML_JSON_GLOBAL ? TML_GLOBAL_ID : 0;
  entry->event.scope = entry->event.kind == TML_EVENT_INSTANT ? TML_SCOPE_ASYNC : TML_SCOPE_THREAD;
}

static void read_instant(tml_json_object object, tml_json_entry *entry) {
  read_common(object, entry);
  entry->is_v8_profile = tml_bytes_equal(entry->event.name, TML_TEXT("CpuProfile")) &&
                         entry->event.arg_count == 1 && entry->event.args->type == TML_ARG_JSON &&
                         tml_bytes_equal(entry->event.args->name, TML_TEXT("data"));
  entry->event.id = entry->is_v8_profile ? (uint64_t)entry->event.start : 0;
  tml_bytes scope = tml_json_get_text(object, TML_JSON_S);
  if (tml_bytes_equal(scope, TML_TEXT("p")))
    entry->event.scope = TML_SCOPE_PROCESS;
  else if (tml_bytes_equal(scope, TML_TEXT("g")))
    entry->event.scope = TML_SCOPE_GLOBAL;
  else if (scope.size && !tml_bytes_equal(scope, TML_TEXT("t")))
    tml_json_refuse(object, TML_JSON_S, "\"t\", \"p\" or \"g\"");
}

static void read_counter(tml_json_object object, tml_json_entry *entry) {
  read_common(object, entry);
  if (read_id(object, &entry->event) != TML_JSON_UNKNOWN_FIELD)
    entry->event.flags = TML_HAS_ID;
}

static void read_flow(tml_json_object object, tml_json_entry *entry) {
  read_common(object, entry);
  tml_json_field field = read_id(object, &entry->event);
  if (field == TML_JSON_UNKNOWN_FIELD)
    entry->loss = "flow steps with no id, dropped";
  entry->notes = TML_NOTE_FANS_OUT | (field == TML_JSON_LOCAL ? TML_NOTE_LOCAL : 0);
  bool is_enclosed = tml_bytes_equal(tml_json_get_text(object, TML_JSON_BP), TML_TEXT("e"));
  if (entry->event.phase == TML_FLOW_END && !is_enclosed)
    entry->event.flags = TML_BINDS_NEXT;
}

static void read_sample(tml_json_object object, tml_json_entry *entry) {
  tml_event *event = &entry->event;
  event->kind = TML_EVENT_SAMPLE;
  read_common(object, entry);
  event->weight = (uint64_t)tml_json_get_number(object, TML_JSON_WEIGHT, 0, INT64_MAX, 1);
  event->cpu = (uint32_t)tml_json_get_number(object, TML_JSON_CPU, -1, TML_NO_CPU, TML_NO_CPU);
  event->category = tml_json_has(object, TML_JSON_UNIT) ? tml_json_get_text(object, TML_JSON_UNIT)
                                                        : TML_TEXT("count");
  if (tml_json_has(object, TML_JSON_COMM))
    entry->thread_name = tml_json_get_text(object, TML_JSON_COMM);
  if (!tml_json_has(object, TML_JSON_PID))
    entry->notes = TML_NOTE_NO_PID;
  entry->is_v8_profile = tml_json_has(object, TML_JSON_ID);
  event->id = tml_json_get_id(object, TML_JSON_ID);
}

static void read_metadata(tml_json_object object, tml_json_entry *entry) {
  tml_event *event = &entry->event;
  tml_bytes what = tml_json_get_text(object, TML_JSON_NAME);
  bool is_name = tml_bytes_equal(what, TML_TEXT("process_name")) ||
                 tml_bytes_equal(what, TML_TEXT("thread_name"));
  if (!is_name && !tml_bytes_equal(what, TML_TEXT("process_sort_index")) &&
      !tml_bytes_equal(what, TML_TEXT("thread_sort_index"))) {
    entry->loss = "metadata events other than names and sort indexes, dropped";
    return;
  }
  event->kind = what.data[0] == 'p' ? TML_EVENT_PROCESS_NAME : TML_EVENT_THREAD_NAME;
  entry->notes = TML_NOTE_NAME_ONLY;
  read_owner(object, entry);
  tml_json_fields room;
  tml_json_object args = tml_json_get_object(object, TML_JSON_ARGS, &room);
  const tml_json_token *value = tml_json_get(&room, is_name ? TML_JSON_NAME : TML_JSON_SORT_INDEX);
  if (!value) {
    entry->loss = "metadata events with no value, dropped";
  } else if (is_name) {
    event->name =
        value->kind == TML_JSON_INTEGER ? value->text : tml_json_get_text(args, TML_JSON_NAME);
  } else {
    event->flags = TML_HAS_ID;
    event->id = (uint64_t)tml_json_get_number(args, TML_JSON_SORT_INDEX, -INT64_MAX, INT64_MAX, 0);
  }
}

static void read_system_name(tml_json_object object, tml_json_entry *entry) {
  read_owner(object, entry);
  entry->event.name = tml_json_get_text(object, TML_JSON_NAME);
  entry->notes = tml_json_has(object, TML_JSON_PID) ? 0 : TML_NOTE_NO_PID;
}

static int32_t read_priority(tml_json_object thread) {
  return (int32_t)tml_json_get_number(thread, TML_JSON_PRIO, INT32_MIN, INT32_MAX,
                                      TML_PRIORITY_UNKNOWN);
}

static void read_scheduling(tml_json_object object, tml_json_object thread, tml_json_entry *entry) {
  tml_event *event = &entry->event;
  tml_bytes name;
  read_moment(object, entry);
  event->cpu = (uint32_t)tml_json_get_number(object, TML_JSON_CPU, 0, UINT32_MAX, 0);
  event->pid = tml_json_get_owner(thread, TML_JSON_PID, &name);
  event->tid = tml_json_get_owner(thread, TML_JSON_TID, &name);
  event->scheduling.priority = read_priority(thread);
}

static void read_waking(tml_json_object object, tml_json_entry *entry) {
  read_scheduling(object, object, entry);
}

static void read_switch(tml_json_object object, tml_json_entry *entry) {
  tml_json_fields room;
  read_scheduling(object, tml_json_get_object(object, TML_JSON_IN, &room), entry);
  tml_json_object out = tml_json_get_object(object, TML_JSON_OUT, &room);
  tml_scheduling *scheduling = &entry->event.scheduling;
  tml_bytes name;
  scheduling->outgoing_tid = tml_json_get_owner(out, TML_JSON_TID, &name);
  scheduling->outgoing_priority = read_priority(out);
  int64_t state = tml_json_get_number(out, TML_JSON_STATE, 0, TML_THREAD_BLOCKED_PAGER, 0);
  if (state > TML_THREAD_DEAD && (state & 0xff) != TML_THREAD_BLOCKED) {
    tml_json_refuse(out, TML_JSON_STATE, "one of Zircon's thread states");
    state = TML_THREAD_NEW;
  }
  scheduling->outgoing_state = (tml_thread_state)state;
}

typedef struct phase {
  phase_reader *read;
  tml_event_kind kind;
  unsigned notes;
  tml_flow_phase flow;
} phase;

static const phase event_phases[128] = {
    ['B'] = {read_common, TML_EVENT_DURATION, .notes = TML_NOTE_BEGIN},
    ['E'] = {read_common, TML_EVENT_DURATION, .notes = TML_NOTE_END},
    ['X'] = {read_complete, .kind = TML_EVENT_DURATION},
    ['b'] = {read_async, TML_EVENT_ASYNC, .notes = TML_NOTE_BEGIN},
    ['e'] = {read_async, TML_EVENT_ASYNC, .notes = TML_NOTE_END},
    ['n'] = {read_async, .kind = TML_EVENT_INSTANT},
    ['S'] = {read_async, TML_EVENT_ASYNC, .notes = TML_NOTE_BEGIN},
    ['F'] = {read_async, TML_EVENT_ASYNC, .notes = TML_NOTE_END},
    ['T'] = {read_async, .kind = TML_EVENT_INSTANT},
    ['p'] = {read_async, .kind = TML_EVENT_INSTANT},
    ['i'] = {read_instant, .kind = TML_EVENT_INSTANT},
    ['I'] = {read_instant, .kind = TML_EVENT_INSTANT},
    ['R'] = {read_instant, .kind = TML_EVENT_INSTANT},
    ['C'] = {read_counter, .kind = TML_EVENT_COUNTER},
    ['s'] = {read_flow, TML_EVENT_FLOW, .flow = TML_FLOW_START},
    ['t'] = {read_flow, TML_EVENT_FLOW, .flow = TML_FLOW_STEP},
    ['f'] = {read_flow, TML_EVENT_FLOW, .flow = TML_FLOW_END},
    ['P'] = {read_sample, .kind = TML_EVENT_SAMPLE},
    ['M'] = {read_metadata, .kind = TML_EVENT_THREAD_NAME},
};

static const phase system_phases[128] = {
    ['p'] = {read_system_name, .kind = TML_EVENT_PROCESS_NAME},
    ['t'] = {read_system_name, .kind = TML_EVENT_THREAD_NAME},
    ['k'] = {read_switch, .kind = TML_EVENT_SWITCH},
    ['w'] = {read_waking, .kind = TML_EVENT_WAKING},
};

tml_status tml_json_read_entry(tml_json_parser *parser, tml_json_entry *entry) {
  static const tml_json_entry empty;
  tml_json_item *item = &parser->reader.item;
  tml_json_object object = {parser, &item->fields};
  tml_bytes letter =
      item->place == TML_JSON_IN_SAMPLES ? TML_TEXT("P") : tml_json_get_text(object, TML_JSON_PH);
  const phase *phases = item->place == TML_JSON_IN_SYSTEM_EVENTS ? system_phases : event_phases;
  const phase *found = &phases[letter.size == 1 && letter.data[0] < 128 ? letter.data[0] : 0];
  *entry = empty;
  entry->event.kind = found->kind;
  entry->event.phase = found->flow;
  entry->notes = found->notes;
  if (found->read)
    found->read(object, entry);
  else
    entry->loss = "events of a phase that the model lacks, dropped";
  return parser->status;
}
