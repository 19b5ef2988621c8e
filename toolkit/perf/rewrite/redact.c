/* Redacts perf.data. A first pass finds the mappings, which need not precede their samples.
 *
 * The spec decides each field. This file adds what takes more than one record: mappings move with
 * their addresses, and what would be of no use as zeros is removed with all that depends on it. */
#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/perf/file/times.h"
#include "toolkit/perf/file/writer_state.h"
#include "toolkit/perf/samples/names.h"
#include "toolkit/perf/scan.h"

/* Linux's ids of the clocks that tell the date. */
enum { REALTIME_CLOCK = 0, COARSE_REALTIME_CLOCK = 5, ATOMIC_CLOCK = 11 };

/* Where times that told the date start instead. 0 would mean that a record has no time. */
enum { FIRST_NANOSECOND = 1000000000 };

typedef struct perf_redaction {
  tml_scrubber *scrubber;
  tml_perf_reader *reader;
  tml_perf_writer *writer;
  tml_perf_item item;
  bool hides_probes; /* Some event's name is private. */
  bool hides_dates;  /* The records' times are of the wall clock, and that is private. */
  uint64_t first_date;
} perf_redaction;

static tml_mapping_fields mapping_of(tml_perf_record *r) {
  if (r->which == TML_PERF_MMAP)
    return (tml_mapping_fields){&r->mmap.addr, &r->mmap.len, &r->mmap.pgoff};
  if (r->which == TML_PERF_MMAP2)
    return (tml_mapping_fields){&r->mmap2.addr, &r->mmap2.len, &r->mmap2.pgoff};
  return (tml_mapping_fields){0};
}

/* 0 unless the field holds a time that could be a date. One in 1970 is of some other clock, and a
 * wild one is a constant: had either been shifted, it would give the shift away. */
static uint64_t date_in(const tml_perf_record *record, const tml_field *field) {
  const uint64_t year = UINT64_C(365) * 24 * 3600 * 1000000000;
  uint64_t time = field->means == TML_MEANS_TIME ? tml_get(record, field->slot) : 0;
  return time >= year && !tml_perf_is_wild(time) ? time : 0;
}

/* Events */

/* Such an event may be named after the function or the address that it watches. */
static bool is_probe(const tml_perf_event_attr *attr) {
  return attr->type == TML_PERF_EVENT_SOURCE_TRACEPOINT ||
         attr->type == TML_PERF_EVENT_SOURCE_BREAKPOINT;
}

static bool tells_dates(const tml_perf_event_attr *attr) {
  return attr->flags & TML_PERF_ATTR_FLAG_USE_CLOCKID &&
         (attr->clockid == REALTIME_CLOCK || attr->clockid == COARSE_REALTIME_CLOCK ||
          attr->clockid == ATOMIC_CLOCK);
}

/* perf refuses a file that has tracepoints without their formats, which go with the payloads. */
static void make_tracepoint_raw(const tml_scrubber *scrubber, tml_perf_event_attr *attr) {
  if (attr->type == TML_PERF_EVENT_SOURCE_TRACEPOINT &&
      tml_scrubber_would_hide(scrubber, TML_HOLDS_PAYLOAD))
    attr->type = TML_PERF_EVENT_SOURCE_RAW;
}

/* Most of simpleperf's facts are about the device, and its own version can name whoever built it.
 * These say how to read the records. */
static bool is_setting(const perf_redaction *perf, tml_bytes key) {
  static const struct {
    const char *key;
    bool names_events;
  } settings[] = {
      {"clockid", false},
      {"system_wide_collection", false},
      {"kernel_symbols_available", false},
      {"trace_offcpu", true},
      {"event_type_info", true},
  };
  for (size_t i = 0; i < TML_COUNT(settings); i++)
    if (tml_bytes_equal(key, tml_text(settings[i].key)))
      return !(settings[i].names_events && perf->hides_probes);
  return false;
}

/* `-e cycles/name=NAME/` and `-e NAME{a,b}` leave no mark that tells NAME from one of perf's. */
static bool hides_name(tml_scrubber *scrubber, tml_bytes name) {
  return !tml_perf_is_stock_name(name) && tml_scrubber_hides(scrubber, TML_HOLDS_USER, 0);
}

static uint32_t see_item(tml_scrubber *scrubber, const tml_type *type, void *item) {
  const perf_redaction *perf = scrubber->context;
  if (type == &tml_perf_event_desc_type) {
    tml_perf_event_desc *event = item;
    if (is_probe(&event->attr) && tml_scrubber_hides(scrubber, TML_HOLDS_SYMBOL, 0))
      event->text = tml_scrubber_text(scrubber, TML_HOLDS_SYMBOL, event->text);
    else if (!is_probe(&event->attr) && hides_name(scrubber, event->text))
      event->text = tml_scrubber_text(scrubber, TML_HOLDS_USER, event->text);
    make_tracepoint_raw(scrubber, &event->attr);
  }
  tml_perf_event_group *group = item;
  if (type == &tml_perf_event_group_type && hides_name(scrubber, group->text))
    group->text = tml_scrubber_text(scrubber, TML_HOLDS_USER, group->text);
  if (type == &tml_perf_meta_entry_type && is_setting(perf, ((tml_perf_meta_entry *)item)->key))
    return TML_DATA(TML_HOLDS_HOST);
  return 0;
}

/* What is removed */

static bool removes(perf_redaction *perf, tml_holds holds, const char *reason) {
  bool hides = tml_scrubber_hides(perf->scrubber, holds, 0);
  tml_losses_add(perf->scrubber->losses, reason, hides);
  return hides;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the spec's lists nest, whatever the input is. */
static bool has_payload(const tml_layout *layout) {
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (field->holds == TML_HOLDS_PAYLOAD || (field->item && has_payload(field->item->layouts)))
      return true;
  }
  return false;
}

/* Tools would try to parse zeros. */
static bool removes_opaque(perf_redaction *perf, const tml_type *type, const void *record) {
  if (has_payload(tml_layout_of(type, record)))
    return removes(perf, TML_HOLDS_PAYLOAD,
                   "payloads such as tracepoint formats, symbol tables and AUX data were removed");
  return tml_scrubber_drops(perf->scrubber, type, record);
}

static const char dates_removed[] = "records that relate the clocks were removed";
static const char names_removed[] = "names of events were removed";

static bool removes_name(perf_redaction *perf, tml_bytes name) {
  bool hides = perf->hides_probes || hides_name(perf->scrubber, tml_scan_until(&name, '\0'));
  tml_losses_add(perf->scrubber->losses, names_removed, hides);
  return hides;
}

static bool removes_record(perf_redaction *perf, const tml_perf_record *record) {
  switch (record->which) {
  case TML_PERF_SAMPLE:
    return false;
  case TML_PERF_TIME_CONV:
    return perf->hides_dates && removes(perf, TML_HOLDS_CLOCK, dates_removed);
  case TML_PERF_EVENT_TYPE:
    return removes_name(perf, record->event_type.name);
  case TML_PERF_EVENT_UPDATE:
    return record->event_update.kind == TML_PERF_UPDATE_NAME &&
           removes_name(perf, record->event_update.data);
  default:
    return removes_opaque(perf, &tml_perf_record_type, record);
  }
}

static bool removes_feature(perf_redaction *perf, const tml_perf_feature_section *section) {
  switch (section->which) {
  case TML_PERF_FEATURE_COMPRESSED:
    return true; /* The writer does not compress. */
  case TML_PERF_FEATURE_AUXTRACE:
    return tml_scrubber_would_hide(perf->scrubber, TML_HOLDS_PAYLOAD);
  case TML_PERF_FEATURE_SAMPLE_TIME:
  case TML_PERF_FEATURE_CLOCK_DATA:
    return perf->hides_dates && removes(perf, TML_HOLDS_CLOCK, dates_removed);
  default:
    /* An empty section of an unknown kind ends the features of a pipe. */
    return (section->which != TML_PERF_UNKNOWN_FEATURE_SECTION || section->tail.size) &&
           removes_opaque(perf, &tml_perf_feature_section_type, section);
  }
}

/* The second pass */

static tml_status redact_feature(perf_redaction *perf, uint64_t id,
                                 tml_perf_feature_section *section) {
  if (removes_feature(perf, section))
    return TML_OK;
  tml_perf_params params = {.feature = id};
  tml_status status = tml_scrub(perf->scrubber, &tml_perf_feature_section_type, &params, section);
  return status == TML_OK
             ? tml_perf_writer_set_feature(perf->writer, id, section, perf->scrubber->error)
             : status;
}

static void shift_dates(const perf_redaction *perf, tml_perf_record *record) {
  const tml_layout *layout = tml_layout_of(&tml_perf_record_type, record);
  for (size_t i = 0; i < layout->field_count; i++) {
    uint64_t date = date_in(record, &layout->fields[i]);
    if (date)
      tml_set(record, layout->fields[i].slot, date - perf->first_date + FIRST_NANOSECOND);
  }
}

static tml_status redact_record(perf_redaction *perf) {
  tml_scrubber *scrubber = perf->scrubber;
  tml_perf_record *record = &perf->item.record;
  if (record->which == TML_PERF_FEATURE) {
    tml_perf_feature_section section;
    tml_perf_feature_of(record->feature.id, record->feature.data, &section);
    return redact_feature(perf, record->feature.id, &section);
  }
  if (removes_record(perf, record))
    return TML_OK;
  tml_status status = tml_scrub_mapping(scrubber, &tml_perf_record_type, perf->item.params, record,
                                        mapping_of(record));
  if (record->which == TML_PERF_ATTR)
    make_tracepoint_raw(scrubber, &record->attr.attr);
  if (perf->hides_dates)
    shift_dates(perf, record);
  return status == TML_OK ? tml_perf_writer_put(perf->writer, record, scrubber->error) : status;
}

/* In the pipe form, events and features are records. */
static tml_status redact_description(perf_redaction *perf) {
  tml_scrubber *scrubber = perf->scrubber;
  tml_status status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < tml_perf_reader_event_count(perf->reader); i++) {
    const tml_perf_event *event = tml_perf_reader_event(perf->reader, i);
    tml_perf_event_attr attr = event->attr;
    make_tracepoint_raw(scrubber, &attr);
    status = tml_scrub(scrubber, &tml_perf_event_attr_type, &event->params, &attr);
    if (status == TML_OK)
      status = tml_perf_writer_add_event(perf->writer, &attr, event->ids, scrubber->error);
  }
  for (uint64_t id = 0; status == TML_OK && id < TML_PERF_FEATURE_COUNT; id++) {
    tml_perf_feature_section section;
    if (tml_perf_reader_feature(perf->reader, id, &section))
      status = redact_feature(perf, id, &section);
  }
  tml_losses_add(scrubber->losses, names_removed, tml_perf_reader_event_names(perf->reader).count);
  return status;
}

static tml_status reopen(perf_redaction *perf) {
  tml_perf_reader_close(perf->reader);
  tml_input_seek(perf->scrubber->input, 0);
  return tml_perf_reader_open(perf->scrubber->input, &perf->reader, perf->scrubber->error);
}

static tml_status each_record(perf_redaction *perf, tml_status (*visit)(perf_redaction *)) {
  tml_status status;
  while ((status = tml_perf_reader_next(perf->reader, &perf->item, perf->scrubber->error)) ==
             TML_OK &&
         (status = visit(perf)) == TML_OK) {
  }
  return status == TML_END ? TML_OK : status;
}

static tml_status rewrite(perf_redaction *perf) {
  tml_error *error = perf->scrubber->error;
  tml_status status = reopen(perf);
  if (status != TML_OK)
    return status;
  status = tml_perf_writer_open_for(perf->reader, perf->scrubber->out, &perf->writer, error);
  if (status == TML_OK && !tml_perf_reader_is_pipe(perf->reader))
    status = redact_description(perf);
  if (status == TML_OK)
    status = each_record(perf, redact_record);
  if (status != TML_OK && status != TML_TRUNCATED)
    return status;
  tml_status finished = tml_perf_writer_finish(perf->writer, error);
  return finished == TML_OK ? status : finished;
}

/* The first pass */

static tml_status survey_record(perf_redaction *perf) {
  const tml_layout *layout = tml_layout_of(&tml_perf_record_type, &perf->item.record);
  for (size_t i = 0; i < layout->field_count; i++) {
    uint64_t date = date_in(&perf->item.record, &layout->fields[i]);
    if (date && date < perf->first_date)
      perf->first_date = date;
  }
  tml_mapping_fields mapping = mapping_of(&perf->item.record);
  return mapping.start ? tml_addresses_declare(&perf->scrubber->addresses, *mapping.start,
                                               *mapping.size, perf->scrubber->error)
                       : TML_OK;
}

static tml_status survey(perf_redaction *perf) {
  tml_scrubber *scrubber = perf->scrubber;
  tml_status status = reopen(perf);
  if (status != TML_OK)
    return status;
  status = each_record(perf, survey_record);
  tml_addresses_settle(&scrubber->addresses);
  for (size_t i = 0; i < tml_perf_reader_event_count(perf->reader); i++) {
    const tml_perf_event_attr *attr = &tml_perf_reader_event(perf->reader, i)->attr;
    perf->hides_probes |= is_probe(attr) && tml_scrubber_hides(scrubber, TML_HOLDS_SYMBOL, 0);
    perf->hides_dates |= tells_dates(attr) && tml_scrubber_hides(scrubber, TML_HOLDS_CLOCK, 0);
  }
  return status == TML_TRUNCATED ? TML_OK : status;
}

tml_status tml_redact_perf(tml_scrubber *scrubber) {
  perf_redaction perf = {.scrubber = scrubber, .first_date = UINT64_MAX};
  scrubber->context = &perf;
  scrubber->see_item = see_item;
  scrubber->keeps_sizes = true;
  uint64_t size;
  tml_status status = tml_input_make_seekable(scrubber->input, &size, scrubber->error);
  if (status == TML_OK)
    status = survey(&perf);
  if (status == TML_OK)
    status = rewrite(&perf);
  tml_perf_writer_close(perf.writer);
  tml_perf_reader_close(perf.reader);
  return status;
}
