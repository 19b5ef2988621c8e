/* Flame-graph scripts read this text, so its columns and spaces are exactly perf's. */
#include "toolkit/base/escape.h"
#include "toolkit/perf/scan.h"
#include "toolkit/perf/text/printer.h"

#include <inttypes.h>

/* The names of events line up at their ends. A pipe can bring more of them at any time. */
static tml_status measure_events(tml_perf_printer *self, tml_error *error) {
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

static void put_comm(const tml_perf_printer *self, const tml_perf_thread *thread) {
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

static void put_ids(const tml_perf_printer *self, const tml_perf_thread *thread) {
  int32_t pid = (int32_t)thread->pid, tid = (int32_t)thread->tid;
  if (tml_perf_shows(self, TML_PERF_SHOW_PID) && tml_perf_shows(self, TML_PERF_SHOW_TID))
    tml_put_format(self->out, "%5" PRId32 "/%-5" PRId32 " ", pid, tid);
  else if (tml_perf_shows(self, TML_PERF_SHOW_PID) || tml_perf_shows(self, TML_PERF_SHOW_TID))
    tml_put_format(self->out, "%5" PRId32 " ", tml_perf_shows(self, TML_PERF_SHOW_PID) ? pid : tid);
}

static void put_head(const tml_perf_printer *self, const tml_perf_entry *entry) {
  enum { SECOND = 1000000000 };
  tml_sink *out = self->out;
  if (tml_perf_shows(self, TML_PERF_SHOW_COMM))
    put_comm(self, &entry->thread);
  put_ids(self, &entry->thread);
  if (tml_perf_shows(self, TML_PERF_SHOW_CPU))
    tml_put_format(out, "[%03" PRId32 "] ", (int32_t)entry->cpu);
  if (tml_perf_shows(self, TML_PERF_SHOW_TIME)) {
    put_number(out, entry->time / SECOND, 10, 5, ' ');
    tml_put_char(out, '.');
    put_number(out, entry->time % SECOND, 10, 9, '0');
    tml_put_text(out, ": ");
  }
  if (tml_perf_shows(self, TML_PERF_SHOW_PERIOD)) {
    put_number(out, entry->period, 10, 10, ' ');
    tml_put_char(out, ' ');
  }
  if (tml_perf_shows(self, TML_PERF_SHOW_EVENT)) {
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

static void put_trace(const tml_perf_printer *self, const tml_perf_item *item) {
  const tml_tracepoint *tracepoint = tml_perf_session_tracepoint(self->session, item->event);
  for (size_t i = 0; tracepoint && item->record.sample.raw.size && i < tracepoint->field_count;
       i++) {
    tml_put_text(self->out, i ? " " : "");
    tml_put_printable(self->out, tracepoint->fields[i].name);
    tml_put_char(self->out, '=');
    put_trace_value(self->out, &tracepoint->fields[i], item->record.sample.raw);
  }
}

static void put_function(tml_perf_printer *self, const tml_place *place, tml_bytes name) {
  tml_put_char(self->out, ' ');
  if (!name.size) {
    self->unnamed.size = 0;
    tml_put_unnamed(&self->unnamed, &place->frame);
    tml_put_printable(self->out, tml_sink_bytes(&self->unnamed));
    return;
  }
  tml_put_printable(self->out, name);
  if (tml_perf_shows(self, TML_PERF_SHOW_SYMOFF) && place->frame.function.size) {
    tml_put_text(self->out, "+0x");
    tml_put_hex(self->out, place->frame.function_offset);
  }
}

/* In a call chain, perf shows an address of a program as its offset in the file. */
static void put_frame(tml_perf_printer *self, const tml_place *place, size_t index,
                      tml_perf_address address) {
  bool shows_offset = self->shows_chain && address.mode != TML_PERF_CPU_MODE_KERNEL;
  tml_source_frame source = place->functions[index];
  tml_put_char(self->out, self->shows_chain ? '\t' : ' ');
  put_number(self->out, shows_offset ? place->frame.binary_offset : address.value, 16, 16, ' ');
  if (tml_perf_shows(self, TML_PERF_SHOW_SYM))
    put_function(self, place, source.function);
  if (index + 1 < place->count) {
    tml_put_text(self->out, " (inlined)");
  } else if (tml_perf_shows(self, TML_PERF_SHOW_DSO)) {
    tml_bytes binary = place->frame.binary;
    tml_put_text(self->out, " (");
    tml_put_printable(self->out, binary.size ? binary : TML_TEXT("[unknown]"));
    tml_put_char(self->out, ')');
  }
  if (tml_perf_shows(self, TML_PERF_SHOW_SRCLINE) && source.file.size) {
    tml_put_text(self->out, "\n  ");
    tml_put_printable(self->out, tml_scan_last(&source.file, '/'));
    tml_put_format(self->out, ":%" PRIu32, source.line);
  }
  if (self->shows_chain)
    tml_put_char(self->out, '\n');
}

tml_status tml_perf_put_text_sample(tml_perf_printer *self, const tml_perf_entry *entry,
                                    tml_error *error) {
  tml_status status = measure_events(self, error);
  if (status != TML_OK)
    return status;
  put_head(self, entry);
  if (tml_perf_shows(self, TML_PERF_SHOW_TRACE))
    put_trace(self, &entry->item);
  if (tml_perf_shows(self, TML_PERF_SHOW_ADDR))
    put_number(self->out, entry->item.record.sample.addr, 16, 16, ' ');
  if (self->shows_chain)
    tml_put_char(self->out, '\n');
  if (tml_perf_shows(self, TML_PERF_SHOW_IP))
    status = tml_perf_put_frames(self, entry, put_frame, error);
  tml_put_char(self->out, '\n');
  return status == TML_OK ? tml_sink_check(&self->unnamed, error) : status;
}
