/* Chooses the samples and their fields. script.c and json.c lay them out. */
#include "toolkit/perf/text/events.h"

#include "toolkit/model/times.h"
#include "toolkit/perf/file/times.h"
#include "toolkit/perf/scan.h"
#include "toolkit/perf/text/printer.h"

static const struct {
  const char *name;
  tml_perf_field field;
  uint64_t needs; /* A bit of sample_type, or 0. */
} field_table[] = {
    {"comm", TML_PERF_SHOW_COMM, 0},
    {"pid", TML_PERF_SHOW_PID, TML_PERF_SAMPLE_TYPE_TID},
    {"tid", TML_PERF_SHOW_TID, TML_PERF_SAMPLE_TYPE_TID},
    {"cpu", TML_PERF_SHOW_CPU, TML_PERF_SAMPLE_TYPE_CPU},
    {"time", TML_PERF_SHOW_TIME, TML_PERF_SAMPLE_TYPE_TIME},
    {"period", TML_PERF_SHOW_PERIOD, 0},
    {"event", TML_PERF_SHOW_EVENT, 0},
    {"trace", TML_PERF_SHOW_TRACE, 0},
    {"addr", TML_PERF_SHOW_ADDR, TML_PERF_SAMPLE_TYPE_ADDR},
    {"ip", TML_PERF_SHOW_IP, TML_PERF_SAMPLE_TYPE_IP},
    {"sym", TML_PERF_SHOW_SYM, 0},
    {"symoff", TML_PERF_SHOW_SYMOFF, 0},
    {"dso", TML_PERF_SHOW_DSO, 0},
    {"srcline", TML_PERF_SHOW_SRCLINE, 0},
};

typedef struct lister {
  tml_job *job;
  bool is_whole_list;      /* The default fields are left out, unless they are added. */
  unsigned added, removed; /* Sets of fields. */
  tml_perf_printer printer;
  const tml_perf_event *event; /* That the printer's fields were chosen for. */
  tml_timeline timeline;       /* Of the times so far. Its start is 0 until there is one. */
} lister;

/* 0 if there is none. */
static unsigned field_named(tml_bytes name) {
  for (size_t i = 0; i < TML_COUNT(field_table); i++)
    if (tml_bytes_equal(name, tml_text(field_table[i].name)))
      return field_table[i].field;
  return 0;
}

/* Applies a list such as "tid,time,ip" or "+pid,-period". */
static tml_status apply_list(lister *self, const char *list) {
  bool is_whole_list = list[0] != '+' && list[0] != '-';
  if (is_whole_list)
    *self = (lister){self->job, .is_whole_list = true};
  tml_bytes rest = tml_text(list);
  do {
    tml_bytes name = tml_scan_trim(tml_scan_until(&rest, ','));
    bool removes = tml_scan_prefix(&name, TML_TEXT("-"));
    if (is_whole_list == (removes || tml_scan_prefix(&name, TML_TEXT("+"))))
      return tml_job_misuse(self->job, "-F: give either all fields or none a + or a -");
    unsigned named = field_named(name);
    if (!named)
      return tml_job_misuse(self->job,
                            "-F: there is no field \"%.*s\"; there are comm, pid, tid, cpu, time, "
                            "period, event, trace, addr, ip, sym, symoff, dso and srcline",
                            (int)name.size, (const char *)name.data);
    *(removes ? &self->removed : &self->added) |= named;
    *(removes ? &self->added : &self->removed) &= ~named;
  } while (rest.size);
  return TML_OK;
}

/* In text, a tracepoint shows its data, and its address only as part of a call chain. */
static unsigned default_fields(const tml_perf_event_attr *attr, bool has_chain, bool as_json) {
  unsigned head = TML_PERF_SHOW_COMM | TML_PERF_SHOW_TID | TML_PERF_SHOW_CPU | TML_PERF_SHOW_TIME |
                  TML_PERF_SHOW_EVENT;
  unsigned place = TML_PERF_SHOW_IP | TML_PERF_SHOW_SYM | TML_PERF_SHOW_SYMOFF | TML_PERF_SHOW_DSO;
  if (as_json)
    return head | place | TML_PERF_SHOW_PID | TML_PERF_SHOW_PERIOD | TML_PERF_SHOW_TRACE |
           TML_PERF_SHOW_ADDR;
  if (attr->type == TML_PERF_EVENT_SOURCE_TRACEPOINT)
    return head | TML_PERF_SHOW_TRACE | (has_chain ? place : 0);
  return head | TML_PERF_SHOW_PERIOD | place;
}

static tml_status choose_fields(lister *self, const tml_perf_item *item) {
  const tml_job *job = self->job;
  const tml_perf_event_attr *attr = &item->event->attr;
  bool has_chain =
      (attr->sample_type & TML_PERF_SAMPLE_TYPE_CALLCHAIN || item->record.sample.ips.count) &&
      !job->hides_call_graph;
  unsigned fields = self->is_whole_list ? 0 : default_fields(attr, has_chain, job->json);
  fields = (fields | self->added) & ~self->removed;
  for (size_t i = 0; i < TML_COUNT(field_table); i++) {
    if (!(field_table[i].needs & ~attr->sample_type))
      continue;
    if (self->added & field_table[i].field)
      return tml_fail(job->error, TML_INVALID, item->offset, "this sample was recorded with no %s",
                      field_table[i].name);
    fields &= ~(unsigned)field_table[i].field;
  }
  self->event = item->event;
  self->printer.fields = fields;
  self->printer.shows_chain = has_chain && fields & TML_PERF_SHOW_IP;
  return TML_OK;
}

tml_status tml_perf_put_frames(tml_perf_printer *printer, const tml_perf_entry *entry,
                               tml_perf_frame_printer *put, tml_error *error) {
  bool wants_lines = tml_perf_shows(printer, TML_PERF_SHOW_SRCLINE);
  bool wants_names = wants_lines || tml_perf_shows(printer, TML_PERF_SHOW_SYM | TML_PERF_SHOW_DSO);
  unsigned for_callers;
  unsigned details = tml_perf_session_details(printer->session, wants_lines, &for_callers);
  tml_perf_chain chain = tml_perf_chain_of(entry);
  if (!printer->shows_chain) {
    chain.ips.count = 0;
    chain.starts_with_ip = true;
    details = wants_lines ? TML_PLACE_LINES : 0;
  }
  for (tml_perf_address address; tml_perf_chain_next(&chain, &address); details = for_callers) {
    tml_place place;
    place.count = 1;
    place.frame = (tml_perf_frame){0};
    place.functions[0] = (tml_source_frame){0};
    if (wants_names || (printer->shows_chain && address.mode != TML_PERF_CPU_MODE_KERNEL)) {
      if (tml_perf_session_find(printer->session, address, &place, error) != TML_OK)
        return error->status;
      if (!tml_perf_session_complete(printer->session, &place, details))
        return tml_fail_no_memory(error);
    }
    for (size_t i = 0; i < place.count; i++)
      put(printer, &place, i, address);
  }
  return TML_OK;
}

/* The window counts from the start of the timeline, as that of `convert` does. A sample with no
 * real time comes after the others. */
static bool is_in_window(lister *self, const tml_perf_entry *entry) {
  tml_timeline *timeline = &self->timeline;
  int64_t time = tml_perf_is_wild(entry->time) ? timeline->end : (int64_t)entry->time;
  timeline->start = timeline->start ? timeline->start : time;
  timeline->end = time > timeline->end ? time : timeline->end;
  return time >= tml_bound_at(timeline->start, self->job->from) &&
         time <= tml_bound_at(timeline->start, self->job->until);
}

static tml_status put_sample(lister *self, const tml_perf_entry *entry) {
  tml_job *job = self->job;
  tml_status status = entry->item.event == self->event ? TML_OK : choose_fields(self, &entry->item);
  if (status == TML_OK)
    status = job->json ? tml_perf_put_json_sample(&self->printer, entry, job->error)
                       : tml_perf_put_text_sample(&self->printer, entry, job->error);
  return status == TML_OK ? tml_sink_check(job->out, job->error) : status;
}

static tml_status list(lister *self) {
  const tml_job *job = self->job;
  tml_perf_entry entry;
  tml_status status;
  do {
    status = tml_perf_session_next_split(self->printer.session, &entry, job->error);
    if (status == TML_OK && tml_perf_is_on_timeline(&entry) && is_in_window(self, &entry) &&
        entry.item.record.which == TML_PERF_SAMPLE)
      status = put_sample(self, &entry);
  } while (status == TML_OK);
  if (status != TML_END)
    return status;
  const tml_timeline *timeline = &self->timeline;
  return tml_bound_at(timeline->start, job->from) > timeline->end ||
                 tml_bound_at(timeline->start, job->until) < timeline->start
             ? tml_fail_empty_window(timeline, job->error)
             : TML_OK;
}

tml_status tml_perf_events_job(tml_job *job) {
  lister self = {.job = job};
  for (const char *const *fields = job->fields; fields && *fields; fields++)
    if (apply_list(&self, *fields) != TML_OK)
      return job->error->status;

  tml_perf_reader *reader;
  tml_perf_printer *printer = &self.printer;
  tml_status status = tml_perf_reader_open(job->input, &reader, job->error);
  *printer = (tml_perf_printer){.reader = reader, .out = job->out};
  if (status == TML_OK)
    status = tml_perf_session_open_job(reader, job, &printer->session);
  if (status == TML_OK)
    status = list(&self);
  tml_sink_free(&printer->unnamed);
  tml_perf_session_close(printer->session);
  tml_perf_reader_close(reader);
  return status;
}
