/* A sample as one line of JSON. Its keys are the names that -F takes. Addresses are strings, since
 * many readers would round a number of 64 bits. */
#include "toolkit/base/escape.h"
#include "toolkit/perf/file/times.h"
#include "toolkit/perf/text/printer.h"

/* Puts a comma, unless this is the first thing in its object or list. */
static void separate(tml_sink *out, bool *is_first) {
  if (!*is_first)
    tml_put_char(out, ',');
  *is_first = false;
}

typedef struct object {
  tml_sink *out;
  bool is_empty;
} object;

static object open_object(tml_sink *out) {
  tml_put_char(out, '{');
  return (object){out, true};
}

/* Returns where to put the value. */
static tml_sink *key(object *in, const char *name) {
  separate(in->out, &in->is_empty);
  tml_put_char(in->out, '"');
  tml_put_text(in->out, name);
  tml_put_text(in->out, "\":");
  return in->out;
}

static void put_address(tml_sink *out, uint64_t address) {
  tml_put_text(out, "\"0x");
  tml_put_hex(out, address);
  tml_put_char(out, '"');
}

static void put_name(tml_sink *out, tml_bytes name) {
  if (name.size)
    tml_put_json_string(out, name);
  else
    tml_put_text(out, "null");
}

static void put_trace_value(tml_sink *out, const tml_tracepoint_field *member, tml_bytes raw) {
  tml_bytes value = tml_tracepoint_value(member, raw);
  uint64_t number;
  if (member->is_text) {
    tml_put_json_string(out, value);
  } else if (!tml_tracepoint_number(member, raw, &number)) {
    tml_put_char(out, '"');
    for (size_t i = 0; i < value.size; i++)
      tml_put_format(out, "%02x", value.data[i]);
    tml_put_char(out, '"');
  } else if (member->is_pointer) {
    put_address(out, number);
  } else if (member->is_signed) {
    tml_put_signed(out, (int64_t)number);
  } else {
    tml_put_unsigned(out, number);
  }
}

static void put_trace(tml_sink *out, const tml_tracepoint *tracepoint, tml_bytes raw) {
  object trace = open_object(out);
  for (size_t i = 0; i < tracepoint->field_count; i++) {
    separate(out, &trace.is_empty);
    tml_put_json_string(out, tracepoint->fields[i].name);
    tml_put_char(out, ':');
    put_trace_value(out, &tracepoint->fields[i], raw);
  }
  tml_put_char(out, '}');
}

static void put_frame(tml_perf_printer *self, const tml_place *place, size_t index,
                      tml_perf_address address) {
  const tml_source_frame *source = &place->functions[index];
  separate(self->out, &self->is_first_frame);
  object frame = open_object(self->out);
  put_address(key(&frame, "ip"), address.value);
  if (tml_perf_shows(self, TML_PERF_SHOW_SYM))
    put_name(key(&frame, "sym"), source->function);
  if (tml_perf_shows(self, TML_PERF_SHOW_SYMOFF) && place->frame.function.size)
    tml_put_unsigned(key(&frame, "symoff"), place->frame.function_offset);
  if (tml_perf_shows(self, TML_PERF_SHOW_DSO))
    put_name(key(&frame, "dso"), place->frame.binary);
  if (tml_perf_shows(self, TML_PERF_SHOW_DSO) && place->frame.binary.size)
    put_address(key(&frame, "dsoff"), place->frame.binary_offset);
  if (tml_perf_shows(self, TML_PERF_SHOW_SRCLINE) && source->file.size) {
    tml_put_json_string(key(&frame, "file"), source->file);
    tml_put_unsigned(key(&frame, "line"), source->line);
  }
  if (index + 1 < place->count)
    tml_put_text(key(&frame, "inlined"), "true");
  tml_put_char(self->out, '}');
}

static void put_plain_fields(const tml_perf_printer *self, const tml_perf_entry *entry,
                             object *fields) {
  const tml_perf_sample *sample = &entry->item.record.sample;
  const tml_tracepoint *tracepoint = tml_perf_session_tracepoint(self->session, entry->item.event);
  if (tml_perf_shows(self, TML_PERF_SHOW_COMM))
    put_name(key(fields, "comm"), entry->thread.name);
  if (tml_perf_shows(self, TML_PERF_SHOW_PID))
    tml_put_signed(key(fields, "pid"), (int32_t)entry->thread.pid);
  if (tml_perf_shows(self, TML_PERF_SHOW_TID))
    tml_put_signed(key(fields, "tid"), (int32_t)entry->thread.tid);
  if (tml_perf_shows(self, TML_PERF_SHOW_CPU))
    tml_put_signed(key(fields, "cpu"), (int32_t)entry->cpu);
  if (tml_perf_shows(self, TML_PERF_SHOW_PERIOD))
    tml_put_unsigned(key(fields, "period"), entry->period);
  if (tml_perf_shows(self, TML_PERF_SHOW_EVENT))
    put_name(key(fields, "event"), entry->event_name);
  if (tml_perf_shows(self, TML_PERF_SHOW_TRACE) && tracepoint && sample->raw.size)
    put_trace(key(fields, "trace"), tracepoint, sample->raw);
  if (tml_perf_shows(self, TML_PERF_SHOW_ADDR))
    put_address(key(fields, "addr"), sample->addr);
}

tml_status tml_perf_put_json_sample(tml_perf_printer *self, const tml_perf_entry *entry,
                                    tml_error *error) {
  tml_sink *out = self->out;
  tml_put_text(out, "{\"time_ns\":");
  if (entry->time && !tml_perf_is_wild(entry->time))
    tml_put_unsigned(out, entry->time);
  else
    tml_put_text(out, "null");
  tml_put_text(out, ",\"record\":\"SAMPLE\",\"fields\":");
  object fields = open_object(out);
  put_plain_fields(self, entry, &fields);
  if (tml_perf_shows(self, TML_PERF_SHOW_IP)) {
    tml_put_char(key(&fields, "stack"), '[');
    self->is_first_frame = true;
    if (tml_perf_put_frames(self, entry, put_frame, error) != TML_OK)
      return error->status;
    tml_put_char(out, ']');
  }
  tml_put_text(out, "}}\n");
  return TML_OK;
}
