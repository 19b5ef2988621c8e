/* Flame-graph scripts read this text, so its columns and spaces are exactly perf's. */
#include "toolkit/perf/text/script.h"

#include "toolkit/base/escape.h"
#include "toolkit/perf/samples/session_private.h"
#include "toolkit/perf/scan.h"

#include <inttypes.h>

typedef enum field {
  COMM,
  PID,
  TID,
  CPU,
  TIME,
  PERIOD,
  EVENT,
  TRACE,
  ADDR,
  IP,
  SYM,
  SYMOFF,
  DSO,
  SRCLINE,
  FIELD_COUNT
} field;

#define ONLY(field) (1U << (field))

static const struct {
  const char *name;
  uint64_t needs; /* A bit of sample_type, or 0. */
} field_table[FIELD_COUNT] = {
    [COMM] = {"comm", 0},
    [PID] = {"pid", TML_PERF_SAMPLE_TYPE_TID},
    [TID] = {"tid", TML_PERF_SAMPLE_TYPE_TID},
    [CPU] = {"cpu", TML_PERF_SAMPLE_TYPE_CPU},
    [TIME] = {"time", TML_PERF_SAMPLE_TYPE_TIME},
    [PERIOD] = {"period", 0},
    [EVENT] = {"event", 0},
    [TRACE] = {"trace", 0},
    [ADDR] = {"addr", TML_PERF_SAMPLE_TYPE_ADDR},
    [IP] = {"ip", TML_PERF_SAMPLE_TYPE_IP},
    [SYM] = {"sym", 0},
    [SYMOFF] = {"symoff", 0},
    [DSO] = {"dso", 0},
    [SRCLINE] = {"srcline", 0},
};

typedef struct printer {
  const tml_perf_reader *reader;
  tml_perf_session *session;
  const tml_perf_script_options *options;
  tml_sink *out;
  tml_sink unnamed;
  size_t events_measured, event_width;
  const tml_perf_event *event; /* Of the last sample. The next two follow from it. */
  unsigned fields;
  bool shows_chain;
} printer;

static field field_named(tml_bytes name) {
  field found = 0;
  while (found < FIELD_COUNT && !tml_bytes_equal(name, tml_text(field_table[found].name)))
    found++;
  return found;
}

tml_status tml_perf_script_choose(tml_perf_script_options *options, const char *list,
                                  tml_error *error) {
  bool is_whole_list = list[0] != '+' && list[0] != '-';
  if (is_whole_list)
    *options = (tml_perf_script_options){true, 0, 0, options->hides_call_graph};
  tml_bytes rest = tml_text(list);
  do {
    tml_bytes name = tml_scan_trim(tml_scan_until(&rest, ','));
    bool removes = tml_scan_prefix(&name, TML_TEXT("-"));
    if (is_whole_list == (removes || tml_scan_prefix(&name, TML_TEXT("+"))))
      return tml_fail(error, TML_INVALID, 0, "give either all fields or none a + or a -");
    field named = field_named(name);
    if (named == FIELD_COUNT)
      return tml_fail(error, TML_INVALID, 0,
                      "there is no field \"%.*s\"; there are comm, pid, tid, cpu, time, period, "
                      "event, trace, addr, ip, sym, symoff, dso and srcline",
                      (int)name.size, (const char *)name.data);
    *(removes ? &options->removed : &options->added) |= ONLY(named);
    *(removes ? &options->added : &options->removed) &= ~ONLY(named);
  } while (rest.size);
  return TML_OK;
}

/* A tracepoint shows its data, and its address only as part of a call chain. */
static unsigned default_fields(const tml_perf_event_attr *attr, bool has_chain) {
  unsigned head = ONLY(COMM) | ONLY(TID) | ONLY(CPU) | ONLY(TIME) | ONLY(EVENT);
  unsigned place = ONLY(IP) | ONLY(SYM) | ONLY(SYMOFF) | ONLY(DSO);
  if (attr->type == TML_PERF_EVENT_SOURCE_TRACEPOINT)
    return head | ONLY(TRACE) | (has_chain ? place : 0);
  return head | ONLY(PERIOD) | place;
}

static tml_status choose_fields(printer *self, const tml_perf_item *item, tml_error *error) {
  const tml_perf_script_options *options = self->options;
  const tml_perf_event_attr *attr = &item->event->attr;
  bool has_chain = attr->sample_type & TML_PERF_SAMPLE_TYPE_CALLCHAIN && !options->hides_call_graph;
  unsigned fields = options->is_whole_list ? 0 : default_fields(attr, has_chain);
  fields = (fields | options->added) & ~options->removed;
  for (field i = 0; i < FIELD_COUNT; i++) {
    if (!(field_table[i].needs & ~attr->sample_type))
      continue;
    if (options->added & ONLY(i))
      return tml_fail(error, TML_INVALID, item->offset, "this sample was recorded with no %s",
                      field_table[i].name);
    fields &= ~ONLY(i);
  }
  self->event = item->event;
  self->fields = fields;
  self->shows_chain = has_chain && fields & ONLY(IP);
  return TML_OK;
}

/* The names of events line up at their ends. A pipe can bring more of them at any time. */
static tml_status measure_events(printer *self, tml_error *error) {
  for (const tml_perf_event *event;
       (event = tml_perf_reader_event(self->reader, self->events_measured));
       self->events_measured++) {
    tml_bytes name;
    tml_status status = tml_perf_session_event_name(self->session, event, &name, error);
    if (status != TML_OK)
      return status;
    self->event_width = name.size > self->event_width ? name.size : self->event_width;
  }
  return TML_OK;
}

static bool shows(const printer *self, field which) {
  return self->fields & ONLY(which);
}

static void put_spaces(tml_sink *out, size_t width, size_t used) {
  enum { WIDEST = 256 };
  uint8_t *room = tml_sink_room(out, WIDEST);
  width = width < WIDEST ? width : WIDEST;
  if (room && used < width) {
    memset(room, ' ', width - used);
    out->size += width - used;
  }
}

/* At the right of `width` columns, which are at most 20. */
static inline void put_number(tml_sink *out, uint64_t value, unsigned base, size_t width,
                              char filler) {
  char digits[20], *end = digits + sizeof digits, *start = end;
  do
    *--start = "0123456789abcdef"[value % base];
  while (value /= base);
  while (start > end - width)
    *--start = filler;
  tml_put(out, tml_bytes_of(start, (size_t)(end - start)));
}

static void put_comm(const printer *self, const tml_perf_thread *thread) {
  char number[16];
  tml_bytes name = thread->name;
  if (!name.size) {
    snprintf(number, sizeof number, ":%" PRId32, (int32_t)thread->tid);
    name = tml_text(number);
  }
  put_spaces(self->out, self->shows_chain ? 0 : 16, name.size);
  tml_put_printable(self->out, name);
  tml_put_char(self->out, ' ');
}

static void put_ids(const printer *self, const tml_perf_thread *thread) {
  int32_t pid = (int32_t)thread->pid, tid = (int32_t)thread->tid;
  if (shows(self, PID) && shows(self, TID))
    tml_put_format(self->out, "%5" PRId32 "/%-5" PRId32 " ", pid, tid);
  else if (shows(self, PID) || shows(self, TID))
    tml_put_format(self->out, "%5" PRId32 " ", shows(self, PID) ? pid : tid);
}

static void put_head(const printer *self, const tml_perf_entry *entry) {
  enum { SECOND = 1000000000 };
  tml_sink *out = self->out;
  if (shows(self, COMM))
    put_comm(self, &entry->thread);
  put_ids(self, &entry->thread);
  if (shows(self, CPU))
    tml_put_format(out, "[%03" PRId32 "] ", (int32_t)entry->cpu);
  if (shows(self, TIME)) {
    put_number(out, entry->time / SECOND, 10, 5, ' ');
    tml_put_char(out, '.');
    put_number(out, entry->time % SECOND, 10, 9, '0');
    tml_put_text(out, ": ");
  }
  if (shows(self, PERIOD)) {
    put_number(out, entry->period, 10, 10, ' ');
    tml_put_char(out, ' ');
  }
  if (shows(self, EVENT)) {
    put_spaces(out, self->event_width, entry->event_name.size);
    tml_put_printable(out, entry->event_name);
    tml_put_text(out, ": ");
  }
}

static void put_trace_value(tml_sink *out, const tml_tracepoint_field *member, tml_bytes raw) {
  tml_bytes value = tml_tracepoint_value(member, raw);
  uint64_t number;
  if (member->is_text) {
    tml_put_printable(out, value);
  } else if (!tml_tracepoint_number(member, raw, &number)) {
    for (size_t i = 0; i < value.size; i++)
      put_number(out, value.data[i], 16, 2, '0');
  } else if (member->is_pointer) {
    tml_put_format(out, "0x%" PRIx64, number);
  } else if (member->is_signed) {
    tml_put_signed(out, (int64_t)number);
  } else {
    tml_put_unsigned(out, number);
  }
}

static void put_trace(const printer *self, const tml_perf_item *item) {
  const tml_tracepoint *tracepoint = tml_perf_session_tracepoint(self->session, item->event);
  for (size_t i = 0; tracepoint && item->record.sample.raw.size && i < tracepoint->field_count;
       i++) {
    tml_put_text(self->out, i ? " " : "");
    tml_put_printable(self->out, tracepoint->fields[i].name);
    tml_put_char(self->out, '=');
    put_trace_value(self->out, &tracepoint->fields[i], item->record.sample.raw);
  }
}

static void put_function(printer *self, const tml_place *place, tml_bytes name) {
  tml_put_char(self->out, ' ');
  if (!name.size) {
    self->unnamed.size = 0;
    tml_put_unnamed(&self->unnamed, &place->frame);
    tml_put_printable(self->out, tml_sink_bytes(&self->unnamed));
    return;
  }
  tml_put_printable(self->out, name);
  if (shows(self, SYMOFF) && place->frame.function.size) {
    tml_put_text(self->out, "+0x");
    tml_put_hex(self->out, place->frame.function_offset);
  }
}

static void put_frame(printer *self, const tml_place *place, size_t index, uint64_t address) {
  tml_source_frame source = place->functions[index];
  tml_put_char(self->out, self->shows_chain ? '\t' : ' ');
  put_number(self->out, address, 16, 16, ' ');
  if (shows(self, SYM))
    put_function(self, place, source.function);
  if (index + 1 < place->count) {
    tml_put_text(self->out, " (inlined)");
  } else if (shows(self, DSO)) {
    tml_bytes binary = place->frame.binary;
    tml_put_text(self->out, " (");
    tml_put_printable(self->out, binary.size ? binary : TML_TEXT("[unknown]"));
    tml_put_char(self->out, ')');
  }
  if (shows(self, SRCLINE) && source.file.size) {
    tml_put_text(self->out, "\n  ");
    tml_put_printable(self->out, tml_scan_last(&source.file, '/'));
    tml_put_format(self->out, ":%" PRIu32, source.line);
  }
  if (self->shows_chain)
    tml_put_char(self->out, '\n');
}

/* In a call chain, perf shows an address of a program as its offset in the file. */
static tml_status put_place(printer *self, tml_perf_address address, unsigned details,
                            tml_error *error) {
  tml_place place;
  bool shows_offset = self->shows_chain && address.mode != TML_PERF_CPU_MODE_KERNEL;
  if (shows_offset || self->fields & (ONLY(SYM) | ONLY(DSO) | ONLY(SRCLINE))) {
    tml_status status = tml_perf_session_resolve(self->session, address, details, &place, error);
    if (status != TML_OK)
      return status;
  } else {
    place.count = 1;
    place.functions[0] = (tml_source_frame){0};
  }
  for (size_t i = 0; i < place.count; i++)
    put_frame(self, &place, i, shows_offset ? place.frame.binary_offset : address.value);
  return TML_OK;
}

static tml_status put_chain(printer *self, const tml_perf_entry *entry, tml_error *error) {
  tml_perf_chain chain = tml_perf_chain_of(entry);
  unsigned for_callers;
  unsigned details = tml_perf_session_details(self->session, shows(self, SRCLINE), &for_callers);
  tml_status status = TML_OK;
  tml_put_char(self->out, '\n');
  for (tml_perf_address address; status == TML_OK && tml_perf_chain_next(&chain, &address);
       details = for_callers)
    status = put_place(self, address, details, error);
  return status;
}

static tml_status put_sample(printer *self, const tml_perf_entry *entry, tml_error *error) {
  const tml_perf_record *record = &entry->item.record;
  tml_status status = measure_events(self, error);
  if (status == TML_OK && entry->item.event != self->event)
    status = choose_fields(self, &entry->item, error);
  if (status != TML_OK)
    return status;

  put_head(self, entry);
  if (shows(self, TRACE))
    put_trace(self, &entry->item);
  if (shows(self, ADDR))
    put_number(self->out, record->sample.addr, 16, 16, ' ');
  if (self->shows_chain)
    status = put_chain(self, entry, error);
  else if (shows(self, IP))
    status = put_place(self,
                       (tml_perf_address){record->sample.ip, record->misc & TML_PERF_CPU_MODE_MASK},
                       shows(self, SRCLINE) ? TML_PLACE_LINES : 0, error);
  tml_put_char(self->out, '\n');
  if (status == TML_OK)
    status = tml_sink_check(&self->unnamed, error);
  return status == TML_OK ? tml_sink_check(self->out, error) : status;
}

tml_status tml_perf_script(const tml_perf_reader *reader, tml_perf_session *session,
                           const tml_perf_script_options *options, tml_sink *out,
                           tml_error *error) {
  printer self = {.reader = reader, .session = session, .options = options, .out = out};
  tml_perf_entry entry;
  tml_status status;
  do {
    status = tml_perf_session_next_split(session, &entry, error);
    if (status == TML_OK && entry.item.record.which == TML_PERF_SAMPLE)
      status = put_sample(&self, &entry, error);
  } while (status == TML_OK);
  tml_sink_free(&self.unnamed);
  return status == TML_END ? TML_OK : status;
}
