/* From records to events. A lack of memory sticks, in `has_failed`, until the event is given. */
#include "toolkit/engine/read/rows.h"

#include "toolkit/engine/read/quirks.h"
#include "toolkit/engine/read/show.h"

#include <stdlib.h>

const tml_row *tml_walk_find_row(const tml_walk *walk, const tml_row *previous) {
  static const tml_row instant = {.kind = TML_ROW_INSTANT};
  if (walk->state.meaning->has_rows)
    return tml_has_event_rows(walk->meaning)
               ? tml_state_next_row(&walk->state, walk->meaning, walk->record, previous)
               : NULL;
  bool is_event = walk->is_timed && walk->meaning->name && tml_walk_is_content(walk);
  return is_event && !previous ? &instant : NULL;
}

static bool is_integer(tml_datum value) {
  return value.kind == TML_DATUM_UNSIGNED || value.kind == TML_DATUM_SIGNED;
}

/* Most operands are a field that is always there, or a running value that has been set. This gives
 * the number of such a one, before any table is consulted. */
static TML_HOT_INLINE bool read_directly(const tml_state *state, const tml_operand *operand,
                                         const void *record, uint64_t *number) {
  const tml_field *field = operand->field;
  if (operand->when || (field && field->when))
    return false;
  if (operand->from == TML_FROM_RUNNING && state->running.known & TML_MEMBER(operand->number))
    *number = state->running.values[operand->number];
  else if (operand->from == TML_FROM_FIELD && field && field->kind == TML_FIELD_UNSIGNED)
    *number = tml_number_in(record, field);
  else
    return false;
  return true;
}

/* Leaves `number` alone unless the operand gives one. */
static bool read_number(const tml_state *state, const tml_operand *operand, const void *record,
                        uint64_t *number) {
  if (!operand)
    return false;
  tml_datum value = tml_state_value(state, operand, record);
  if (is_integer(value))
    *number = value.as.number;
  return is_integer(value);
}

static bool find_extent(const tml_walk *walk, const tml_row *row, int64_t *start, int64_t *end) {
  uint64_t first = tml_walk_ticks(walk), last = first, length = 0;
  bool has_start = read_number(&walk->state, row->start, walk->record, &first);
  bool has_end = read_number(&walk->state, row->end, walk->record, &last);
  bool has_length = read_number(&walk->state, row->duration, walk->record, &length);
  bool wraps = false;
  if (has_length && has_end && !has_start)
    wraps = __builtin_sub_overflow(last, length, &first);
  else if (has_length || (!has_end && row->kind != TML_ROW_SPAN))
    wraps = __builtin_add_overflow(first, length, &last);
  if ((wraps && !walk->scale.is_signed) || !tml_ticks_to_time(&walk->scale, first, start))
    return false;
  *end = *start;
  int64_t duration;
  return first == last || (tml_ticks_to_time(&walk->scale, last, end) &&
                           !__builtin_sub_overflow(*end, *start, &duration));
}

static bool has_extent(const tml_row *row) {
  return row->start || row->end || row->duration;
}

bool tml_row_times(const tml_walk *walk, const tml_row *row, int64_t *start, int64_t *end) {
  if (has_extent(row))
    return find_extent(walk, row, start, end);
  if (!tml_walk_time(walk, start))
    return false;
  *end = *start;
  return true;
}

bool tml_rows_are_timely(const tml_walk *walk) {
  int64_t start, end;
  for (const tml_row *row = NULL; (row = tml_walk_next_row(walk, row));)
    if (has_extent(row) && !find_extent(walk, row, &start, &end))
      return false;
  return true;
}

static tml_bytes keep_text(tml_interpreter *self, tml_bytes text) {
  bool is_kept = tml_arena_copy(&self->texts, &text);
  self->has_failed |= !is_kept;
  self->has_texts = true;
  return is_kept ? text : TML_TEXT("");
}

static tml_bytes keep_scratch(tml_interpreter *self) {
  self->has_failed |= self->scratch.failure != 0;
  tml_bytes text = keep_text(self, tml_sink_bytes(&self->scratch));
  self->scratch.size = 0;
  return text;
}

static tml_bytes as_json(tml_interpreter *self, tml_datum value) {
  tml_show_value((tml_shower){&self->scratch, &self->walk->state, true, 0}, value);
  return keep_scratch(self);
}

static tml_bytes as_text(tml_interpreter *self, tml_datum value) {
  if (value.kind == TML_DATUM_ABSENT)
    return TML_TEXT("");
  self->borrows |= value.kind == TML_DATUM_BYTES;
  if (value.kind == TML_DATUM_BYTES)
    return tml_text_of(value);
  const char *name = is_integer(value) ? tml_enum_name(value) : NULL;
  if (name)
    return tml_text(name);
  tml_show_value((tml_shower){&self->scratch, &self->walk->state, false, 0}, value);
  return keep_scratch(self);
}

static tml_bytes text_of(tml_interpreter *self, const tml_operand *operand, const void *record) {
  return operand ? as_text(self, tml_state_value(&self->walk->state, operand, record))
                 : TML_TEXT("");
}

static bool is_shown_in_decimal(const tml_operand *operand) {
  const tml_field *field = operand->field;
  return field && field->kind == TML_FIELD_UNSIGNED && !field->names &&
         field->show != TML_SHOW_HEX && operand->as == TML_AS_NUMBER && !operand->of_entry;
}

/* An id in a table that only --table fills stands for its text there, or else for itself. */
static tml_bytes name_of(tml_interpreter *self, const tml_operand *operand) {
  const tml_walk *walk = self->walk;
  const tml_state *state = &walk->state;
  uint64_t id;
  if (!operand)
    return tml_text(walk->meaning->name);
  if (!operand->table || !state->meaning->tables[operand->table - 1].is_external ||
      !is_shown_in_decimal(operand) || !read_directly(state, operand, walk->record, &id))
    return text_of(self, operand, walk->record);
  const tml_entry *entry = tml_state_entry(state, operand->table, id);
  if (entry)
    return entry->text;
  self->digits.size = 0;
  tml_put_unsigned(&self->digits, id);
  self->has_failed |= self->digits.failure != 0;
  return tml_sink_bytes(&self->digits);
}

static tml_arg_type type_of_number(tml_datum value) {
  const tml_field *field = value.source->field;
  if (value.source->as != TML_AS_NUMBER)
    return value.source->as == TML_AS_BOOL ? TML_ARG_BOOL : TML_ARG_KOID;
  if (value.kind == TML_DATUM_SIGNED)
    return TML_ARG_INT;
  return field && field->holds == TML_HOLDS_ADDRESS ? TML_ARG_POINTER : TML_ARG_UINT;
}

static tml_arg as_argument(tml_interpreter *self, tml_bytes name, tml_datum value) {
  switch (value.kind) {
  case TML_DATUM_ABSENT:
    break;
  case TML_DATUM_UNSIGNED:
  case TML_DATUM_SIGNED:
    if (self->event.kind != TML_EVENT_COUNTER && tml_enum_name(value))
      return (tml_arg){name, TML_ARG_STRING, {.text = as_text(self, value)}};
    return (tml_arg){name, type_of_number(value), {.number = value.as.number}};
  case TML_DATUM_FLOAT:
    return (tml_arg){name, TML_ARG_DOUBLE, {.real = value.as.real}};
  case TML_DATUM_BYTES:
    self->borrows = true;
    if (tml_is_blob(value))
      return (tml_arg){name, TML_ARG_BLOB, {.text = value.as.bytes}};
    return (tml_arg){name, TML_ARG_STRING, {.text = tml_text_of(value)}};
  case TML_DATUM_LIST:
  case TML_DATUM_ENTRY:
    return (tml_arg){name, TML_ARG_JSON, {.text = as_json(self, value)}};
  }
  return (tml_arg){.name = name, .type = TML_ARG_NULL};
}

static void add_argument(tml_interpreter *self, tml_arg arg) {
  if (TML_RESERVE(self->args, self->arg_capacity, self->event.arg_count + 1))
    self->args[self->event.arg_count++] = arg;
  else
    self->has_failed = true;
}

static const tml_row *find_row(const tml_state *state, const tml_record_meaning *meaning,
                               const void *item, tml_row_kind kind) {
  const tml_row *row = NULL;
  do
    row = tml_state_next_row(state, meaning, item, row);
  while (row && row->kind != kind);
  return row;
}

static bool is_argument_list(tml_datum value) {
  if (value.kind != TML_DATUM_LIST || !value.source->items)
    return false;
  const tml_record_meaning *items = value.source->items;
  for (size_t i = 0; i < value.source->field->item->layout_count; i++)
    if (items[i].row_count && items[i].rows->kind == TML_ROW_ARGUMENT)
      return true;
  return false;
}

static void add_listed_arguments(tml_interpreter *self, const tml_operand *source, tml_list list) {
  const tml_state *state = &self->walk->state;
  const tml_type *type = source->field->item;
  tml_any item;
  while (list.count && type->next(&list, state->params, &item)) {
    const tml_record_meaning *meaning = &source->items[tml_which(type, &item)];
    const tml_row *row = find_row(state, meaning, &item, TML_ROW_ARGUMENT);
    if (!row || !meaning->name)
      tml_losses_add(self->walk->losses,
                     row ? "events with an argument of an unknown type, kept as null"
                         : "arguments of an unknown type, dropped",
                     1);
    if (row)
      add_argument(self, as_argument(self, text_of(self, row->name, &item),
                                     tml_state_value(state, row->value, &item)));
  }
}

static void add_arguments(tml_interpreter *self, const tml_member *members, size_t count) {
  for (size_t i = 0; i < count; i++) {
    tml_datum value = tml_state_value(&self->walk->state, &members[i].value, self->walk->record);
    if (is_argument_list(value))
      add_listed_arguments(self, value.source, value.as.list);
    else if (value.kind != TML_DATUM_ABSENT)
      add_argument(self, as_argument(self, tml_text(members[i].name), value));
  }
}

static bool take_argument(tml_interpreter *self, const char *name, uint64_t *number) {
  tml_arg *args = self->args;
  for (size_t i = 0; i < self->event.arg_count; i++) {
    if (args[i].type < TML_ARG_INT || args[i].type > TML_ARG_KOID ||
        !tml_bytes_equal(args[i].name, tml_text(name)))
      continue;
    *number = args[i].as.number;
    memmove(&args[i], &args[i + 1], (--self->event.arg_count - i) * sizeof *args);
    return true;
  }
  return false;
}

static bool take_or_evaluate(tml_interpreter *self, const tml_operand *operand, uint64_t *number) {
  const tml_walk *walk = self->walk;
  for (; operand && operand->from == TML_FROM_ARGUMENT; operand = operand->otherwise)
    if (tml_state_holds(&walk->state, operand->when, walk->record) &&
        take_argument(self, operand->text, number))
      return true;
  return read_number(&walk->state, operand, walk->record, number);
}

/* As read_number, but the number may be taken out of the event's arguments. */
static TML_HOT_INLINE bool take_number(tml_interpreter *self, const tml_operand *operand,
                                       uint64_t *number) {
  return operand && ((!operand->table &&
                      read_directly(&self->walk->state, operand, self->walk->record, number)) ||
                     take_or_evaluate(self, operand, number));
}

static TML_HOT_INLINE uint64_t number_or(tml_interpreter *self, const tml_operand *operand,
                                         uint64_t fallback) {
  take_number(self, operand, &fallback);
  return fallback;
}

/* An item is a group or an id whose record has a row for it; or else an address, or a name. */
static tml_frame frame_of(tml_interpreter *self, const tml_operand *source, const void *item) {
  const tml_state *state = &self->walk->state;
  const tml_type *type = source->field->item;
  const tml_record_meaning *meaning = source->items ? &source->items[tml_which(type, item)] : NULL;
  const tml_entry *entry =
      source->table && !meaning
          ? tml_state_entry(state, source->table, tml_number_in(item, type->layouts->fields))
          : NULL;
  const void *record = entry ? entry->record : item;
  meaning = entry ? entry->meaning : meaning;
  const tml_row *row = meaning ? find_row(state, meaning, record, TML_ROW_FRAME) : NULL;
  tml_frame frame = {0};
  tml_bytes function = TML_TEXT(""), file = TML_TEXT("");
  if (row) {
    read_number(state, row->address, record, &frame.pc);
    read_number(state, row->line, record, &frame.line);
    function = text_of(self, row->name, record);
    file = text_of(self, row->file, record);
  } else if (!source->items) {
    tml_datum value = tml_state_item(state, source, item);
    if (is_integer(value))
      frame.pc = value.as.number;
    else
      function = as_text(self, value);
  }
  tml_strings *strings = &self->collector->model.symbols.strings;
  self->has_failed |= tml_strings_intern(strings, function, &frame.function) != TML_OK ||
                      tml_strings_intern(strings, file, &frame.file) != TML_OK;
  return frame;
}

static uint32_t stack_of(tml_interpreter *self, const tml_operand *operand) {
  const tml_state *state = &self->walk->state;
  tml_datum value = tml_state_value(state, operand, self->walk->record);
  if (value.kind != TML_DATUM_LIST)
    return 0;
  size_t count = 0;
  uint32_t id = 0;
  tml_any item;
  bool has_room = TML_RESERVE(self->frames, self->frame_capacity, value.as.list.count);
  while (has_room && value.source->field->item->next(&value.as.list, state->params, &item))
    self->frames[count++] = frame_of(self, value.source, &item);
  self->has_failed |=
      !has_room || tml_stacks_intern(&self->collector->model.symbols.stacks,
                                     (tml_stack){self->frames, count}, &id) != TML_OK;
  return id;
}

/* Without a word for it, a thread is a stream, or else a file. */
static void set_owner(tml_interpreter *self, const tml_row *row) {
  const tml_walk *walk = self->walk;
  tml_event *event = &self->event;
  unsigned stream = walk->state.meaning->stream;
  event->tid = number_or(self, row->thread,
                         stream ? walk->state.running.values[stream]
                                : (uint64_t)(walk->origin - walk->trace->files) + 1);
  if (take_number(self, row->process, &event->pid) || event->kind == TML_EVENT_SWITCH ||
      event->kind == TML_EVENT_WAKING)
    return;
  if (!walk->traits.has_processes) {
    event->pid = TML_ONLY_PROCESS;
  } else {
    event->pid = event->tid;
    self->notes |= TML_NOTE_NO_PID;
  }
}

static void set_scheduling(tml_interpreter *self, const tml_row *row) {
  tml_scheduling *scheduling = &self->event.scheduling;
  self->event.cpu = (uint32_t)number_or(self, row->cpu, 0);
  scheduling->priority = (int32_t)number_or(self, row->priority, TML_PRIORITY_UNKNOWN);
  if (row->kind == TML_ROW_WAKING)
    return;
  scheduling->outgoing_tid = number_or(self, row->outgoing, 0);
  scheduling->outgoing_priority =
      (int32_t)number_or(self, row->outgoing_priority, TML_PRIORITY_UNKNOWN);
  scheduling->outgoing_state =
      (tml_thread_state)number_or(self, row->outgoing_state, TML_THREAD_BLOCKED);
}

static void set_particulars(tml_interpreter *self, const tml_row *row) {
  tml_event *event = &self->event;
  bool has_id = take_number(self, row->id, &event->id);
  if (event->kind == TML_EVENT_INSTANT) {
    uint64_t scope = number_or(self, row->scope, TML_SCOPE_THREAD);
    event->scope = scope <= TML_SCOPE_ASYNC ? (tml_scope)scope : TML_SCOPE_THREAD;
  } else if (event->kind == TML_EVENT_COUNTER) {
    event->flags |= has_id && event->id ? TML_HAS_ID : 0;
  } else if (event->kind == TML_EVENT_SAMPLE) {
    event->weight = number_or(self, row->weight, 1);
    event->cpu = (uint32_t)number_or(self, row->cpu, TML_NO_CPU);
    event->category = row->category ? event->category : TML_TEXT("count");
  } else if (event->kind == TML_EVENT_SWITCH || event->kind == TML_EVENT_WAKING) {
    set_scheduling(self, row);
  }
}

static const struct {
  tml_event_kind kind;
  unsigned notes;
  tml_flow_phase phase;
} targets[] = {
    [TML_ROW_BEGIN] = {TML_EVENT_DURATION, .notes = TML_NOTE_BEGIN},
    [TML_ROW_END] = {TML_EVENT_DURATION, .notes = TML_NOTE_END},
    [TML_ROW_SPAN] = {.kind = TML_EVENT_DURATION},
    [TML_ROW_ASYNC_BEGIN] = {TML_EVENT_ASYNC, .notes = TML_NOTE_BEGIN},
    [TML_ROW_ASYNC_END] = {TML_EVENT_ASYNC, .notes = TML_NOTE_END},
    [TML_ROW_INSTANT] = {.kind = TML_EVENT_INSTANT},
    [TML_ROW_COUNTER] = {.kind = TML_EVENT_COUNTER},
    [TML_ROW_FLOW_BEGIN] = {TML_EVENT_FLOW, .phase = TML_FLOW_START},
    [TML_ROW_FLOW_STEP] = {TML_EVENT_FLOW, .phase = TML_FLOW_STEP},
    [TML_ROW_FLOW_END] = {TML_EVENT_FLOW, .phase = TML_FLOW_END},
    [TML_ROW_SAMPLE] = {.kind = TML_EVENT_SAMPLE},
    [TML_ROW_SWITCH] = {.kind = TML_EVENT_SWITCH},
    [TML_ROW_WAKING] = {.kind = TML_EVENT_WAKING},
    [TML_ROW_THREAD_NAME] = {.kind = TML_EVENT_THREAD_NAME},
    [TML_ROW_PROCESS_NAME] = {.kind = TML_EVENT_PROCESS_NAME},
};

/* Returns why the event cannot be made, or NULL. */
static const char *make_event(tml_interpreter *self, const tml_row *row) {
  const tml_walk *walk = self->walk;
  tml_event *event = &self->event;
  static const tml_event empty; /* Copying this is quicker than what compilers make of zeroing. */
  *event = empty;
  event->kind = targets[row->kind].kind;
  event->phase = targets[row->kind].phase;
  self->notes = targets[row->kind].notes;
  self->borrows = false;
  if (self->has_texts)
    tml_arena_clear(&self->texts);
  self->has_texts = false;
  int64_t end = 0;
  if (!tml_row_is_name(row) && !tml_row_times(walk, row, &event->start, &end))
    return TML_UNTIMELY_LOSS;
  if (end < event->start)
    return "spans that end before they start, dropped";
  event->duration = row->kind == TML_ROW_SPAN ? end - event->start : 0;
  event->name = name_of(self, row->name);
  event->category = text_of(self, row->category, walk->record);
  if (row->value)
    add_argument(self, as_argument(self, TML_TEXT("value"),
                                   tml_state_value(&walk->state, row->value, walk->record)));
  if (!walk->state.meaning->has_rows)
    add_arguments(self, walk->meaning->fields, walk->meaning->field_count);
  else if (row->arg_count)
    add_arguments(self, row->args, row->arg_count);
  if (walk->is_doubtful && event->kind != TML_EVENT_COUNTER)
    add_argument(self, (tml_arg){TML_TEXT("doubtful_time"), TML_ARG_BOOL, {.number = 1}});
  set_owner(self, row);
  set_particulars(self, row);
  if (self->is_for_cut)
    event->stack = (uint32_t)walk->state.stamp;
  else if (row->stack)
    event->stack = stack_of(self, row->stack);
  return NULL;
}

static tml_status give_event(tml_interpreter *self) {
  tml_error *error = self->walk->error;
  self->is_waiting = false;
  self->event.args = self->args;
  tml_status status = self->has_failed
                          ? tml_fail_no_memory(error)
                          : tml_collector_add(self->collector, &self->event, self->notes, error);
  if (status == TML_INVALID)
    error->offset = tml_walk_offset(self->walk);
  return status;
}

/* Makes the arguments from `first` on outlive the record that they came from. */
static void keep_arguments(tml_interpreter *self, size_t first) {
  for (size_t i = first; i < self->event.arg_count; i++) {
    tml_arg *arg = &self->args[i];
    arg->name = keep_text(self, arg->name);
    if (arg->type >= TML_ARG_STRING)
      arg->as.text = keep_text(self, arg->as.text);
  }
}

static void hold_event(tml_interpreter *self) {
  if (self->borrows) {
    self->event.name = keep_text(self, self->event.name);
    self->event.category = keep_text(self, self->event.category);
    keep_arguments(self, 0);
  }
  self->is_waiting = true;
  self->continuations = 0;
}

/* The arguments of a second continuation are NAME_2, and so on. */
static void continue_event(tml_interpreter *self) {
  size_t first = self->event.arg_count;
  add_arguments(self, self->walk->meaning->fields, self->walk->meaning->field_count);
  self->continuations++;
  for (size_t i = first; self->continuations > 1 && i < self->event.arg_count; i++) {
    tml_put(&self->scratch, self->args[i].name);
    tml_put_char(&self->scratch, '_');
    tml_put_unsigned(&self->scratch, self->continuations);
    self->args[i].name = keep_scratch(self);
  }
  if (self->borrows)
    keep_arguments(self, first);
}

/* A record that sets a running value other than the time has done its work for later ones. */
static void count_unused(const tml_walk *walk) {
  const tml_record_meaning *meaning = walk->meaning;
  const tml_engine_quirks *quirks = tml_quirks_of(walk->trace);
  if (!walk->losses || !tml_walk_is_content(walk) || meaning->defines ||
      walk->state.changed & ~walk->own_time || (meaning->effect_count && !meaning->field_count))
    return;
  const char *reason = quirks->name_loss ? quirks->name_loss(walk) : NULL;
  if (!reason)
    reason = meaning->name ? "records that no timeline row takes, left out"
                           : "records of an unknown type, dropped";
  tml_losses_add(walk->losses, reason, 1);
}

/* False if the record is to be left out for them. */
static bool review_ids(const tml_walk *walk) {
  tml_missing missing;
  if (tml_walk_resolves(walk, &missing))
    return true;
  const char *fatal = tml_quirks_of(walk->trace)->unresolved_loss;
  tml_losses_add(walk->losses, fatal ? fatal : TML_UNRESOLVED_LOSS, 1);
  return !fatal;
}

static tml_status follow_row(tml_interpreter *self, const tml_row *row) {
  const tml_walk *walk = self->walk;
  const tml_engine_quirks *quirks = tml_quirks_of(walk->trace);
  if (self->is_waiting && give_event(self) != TML_OK)
    return walk->error->status;
  const char *loss = make_event(self, row);
  if (loss) {
    tml_losses_add(walk->losses, loss, 1);
    return TML_OK;
  }
  if (quirks->amend)
    quirks->amend(walk, &self->event, &self->notes);
  if (self->is_for_cut || !walk->traits.has_continuations)
    return give_event(self);
  hold_event(self);
  return TML_OK;
}

tml_status tml_interpret(tml_interpreter *self, const tml_walk *walk) {
  self->walk = walk;
  if (self->is_waiting && walk->meaning->continues) {
    continue_event(self);
    return TML_OK;
  }
  tml_status status = self->is_waiting ? give_event(self) : TML_OK;
  const tml_row *row = tml_walk_next_row(walk, NULL);
  if (!row)
    count_unused(walk);
  if (!row || !review_ids(walk))
    return status;
  for (; row && status == TML_OK; row = tml_walk_next_row(walk, row))
    status = row->kind < TML_COUNT(targets) ? follow_row(self, row) : TML_OK;
  return status;
}

tml_status tml_interpret_file(tml_walk *walk, void *interpreter) {
  tml_interpreter *self = interpreter;
  tml_status status;
  while ((status = tml_walk_next(walk)) == TML_OK && (status = tml_interpret(self, walk)) == TML_OK)
    continue;
  if (self->is_waiting && (status == TML_END || status == TML_TRUNCATED) &&
      give_event(self) != TML_OK)
    return walk->error->status;
  return status;
}

void tml_interpreter_free(tml_interpreter *self) {
  free(self->args);
  free(self->frames);
  tml_arena_free(&self->texts);
  tml_sink_free(&self->scratch);
  tml_sink_free(&self->digits);
}
