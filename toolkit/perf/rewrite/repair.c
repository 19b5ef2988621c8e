/* Records have no marker between them. So after damage the search goes on byte by byte, to the next
 * place where several sound records follow one another.
 *
 * Damage seldom starts where a record does, so the record before it may decode and still be wrong.
 * One that looks odd, or that perf would trust blindly, is kept only if another follows it. */
#include "toolkit/perf/surgery.h"

#include "toolkit/io/resync.h"
#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/times.h"
#include "toolkit/perf/file/writer_state.h"
#include "toolkit/perf/rewrite/features.h"
#include "toolkit/perf/rewrite/rewrite.h"
#include "toolkit/perf/samples/counters.h"
#include "toolkit/perf/samples/tracepoints.h"

#include <inttypes.h>

/* More bytes than a run of records can take. */
enum { LOOK_AHEAD = (TML_RUN_LENGTH + 1) * (UINT16_MAX + 1) };

/* Nanoseconds. It is odd for a record to be further in time from the one before it. */
#define LONG_PAUSE UINT64_C(60000000000)

/* Bytes. A header that promises more is damaged itself. */
#define LARGEST_RECORDING (UINT64_C(1) << 44)

typedef struct repairer {
  tml_perf_reader *reader;
  tml_perf_writer *writer;
  tml_perf_repair_report *report;
  tml_losses *losses;
  tml_perf_span span;
  uint64_t last_time; /* Of the last saved record that had one. */
  bool has_lost_features;
  bool is_in_hole;        /* No sample has followed the last damage yet. */
  size_t compressed_size; /* Of the last compressed record. */
} repairer;

static void note_fault(repairer *self, const tml_error *fault) {
  if (self->report->fault.status == TML_OK)
    self->report->fault = *fault;
}

static void count_lost(repairer *self, uint64_t bytes) {
  self->report->lost_bytes += bytes;
  self->is_in_hole |= bytes != 0;
}

/* The part of the source's window that lies in the data section. */
static tml_bytes data_window(const tml_perf_container *container) {
  tml_bytes window = tml_source_window(container->source);
  uint64_t offset = tml_source_offset(container->source);
  uint64_t left = offset < container->data_end ? container->data_end - offset : 0;
  return tml_bytes_of(window.data, left < window.size ? (size_t)left : window.size);
}

/* perf numbers its records from 1 and from 64, and simpleperf from 32768. Later versions will go on
 * from where they are. */
static bool may_be_newer(const tml_perf_record *record) {
  return record->unknown.type - 1 < 127 || record->unknown.type - 32768 < 128;
}

/* A record that the end of the input cuts short is sound too. */
static tml_evidence judge(const tml_perf_description *description, tml_reader *in,
                          bool allows_newer) {
  tml_perf_item item;
  if (!tml_left(in))
    return TML_RECORDS_END;
  tml_status status = tml_perf_item_type.decode(in, description, &item);
  bool is_known = item.record.which != TML_PERF_UNKNOWN_RECORD;
  if (status == TML_TRUNCATED && (is_known || in->fault.value <= UINT16_MAX))
    return TML_RECORDS_END;
  return status == TML_OK && (is_known || (allows_newer && may_be_newer(&item.record)))
             ? TML_RECORD_SOUND
             : TML_RECORD_UNSOUND;
}

static tml_evidence judge_successor(const void *description, tml_reader *in, int seen) {
  (void)seen;
  return judge(description, in, true);
}

/* The records after damage must be of known types. The first must be whole, and have nothing odd
 * about it. */
static tml_evidence judge_candidate(const void *description, tml_reader *in, int seen) {
  tml_perf_item item;
  if (seen)
    return judge(description, in, false);
  return tml_perf_item_type.decode(in, description, &item) == TML_OK &&
                 item.record.which != TML_PERF_UNKNOWN_RECORD && !item.record.tail.size &&
                 !item.has_unknown_id
             ? TML_RECORD_SOUND
             : TML_RECORD_UNSOUND;
}

static tml_status look_ahead(tml_source *source, size_t size, tml_error *error) {
  tml_status status = tml_source_need(source, size, error);
  return status == TML_IO || status == TML_NO_MEMORY ? status : TML_OK;
}

/* Moves past the damage that the source is at. TML_END if nothing sound follows. */
static tml_status skip_damage(repairer *self, tml_error *error) {
  tml_perf_container *container = &self->reader->container;
  tml_source *source = container->source;
  bool is_another = tml_perf_refuse_concatenation(source, error) != TML_OK;
  for (bool is_first = true, has_more = true;; is_first = false) {
    if (has_more && look_ahead(source, LOOK_AHEAD, error) != TML_OK)
      return error->status;
    has_more = has_more && tml_source_window(source).size >= LOOK_AHEAD;
    tml_bytes window = data_window(container);
    if (!window.size)
      return TML_END;
    if (!is_first && !is_another &&
        tml_starts_run(judge_candidate, &container->description, window))
      return TML_OK;
    size_t step = is_another ? window.size : 1;
    source->at += step;
    count_lost(self, step);
  }
}

/* Forgets the pieces and the compressed stream, which cannot be continued after a hole. */
static void drop_unfinished(repairer *self) {
  tml_perf_reader *reader = self->reader;
  count_lost(self, reader->pieces.size);
  self->is_in_hole |= tml_perf_inflater_window(&reader->inflater).size != 0;
  reader->pieces.size = 0;
  tml_perf_inflater_free(&reader->inflater);
}

/* Goes on after the reader has failed. TML_END if there is nothing to go on to. */
static tml_status recover(repairer *self, tml_error *error) {
  tml_perf_reader *reader = self->reader;
  uint64_t offset = tml_source_offset(reader->container.source);
  note_fault(self, error);
  if (reader->origin == TML_PERF_JOINED) {
    tml_losses_add(self->losses, "split records are damaged, and were dropped", 1);
    return TML_OK;
  }
  drop_unfinished(self);
  if (reader->origin == TML_PERF_EXPANDED) {
    count_lost(self, self->compressed_size);
    return TML_OK;
  }
  if (offset == reader->offset)
    return skip_damage(self, error);
  count_lost(self, offset - reader->offset);
  return TML_OK;
}

static bool is_trusted_blindly(const tml_perf_record *record) {
  switch (record->which) {
  case TML_PERF_ATTR:
  case TML_PERF_FEATURE:
  case TML_PERF_ID_INDEX:
  case TML_PERF_THREAD_MAP:
  case TML_PERF_CPU_MAP:
  case TML_PERF_EVENT_UPDATE:
  case TML_PERF_TIME_CONV:
  case TML_PERF_AUXTRACE_INFO:
  case TML_PERF_LOST:
  case TML_PERF_LOST_SAMPLES:
    return true;
  default:
    return false;
  }
}

static bool looks_odd(const repairer *self, const tml_perf_item *item) {
  const tml_perf_record *record = &item->record;
  uint64_t time = record->which == TML_PERF_SAMPLE ? record->sample.time : record->sample_id.time;
  uint64_t pause = time > self->last_time ? time - self->last_time : self->last_time - time;
  bool should_have_time =
      record->which == TML_PERF_SAMPLE && item->params->sample_type & TML_PERF_SAMPLE_TYPE_TIME;
  return record->which == TML_PERF_UNKNOWN_RECORD || record->tail.size ||
         ((time || should_have_time) && pause > LONG_PAUSE && (self->last_time || !time)) ||
         tml_perf_is_wild(time);
}

/* Damage can look like one record of an unknown type, so such a record needs a whole run after it.
 * For another, it is enough that the next one starts as a record does. */
static bool is_followed(const tml_perf_description *description, const tml_perf_item *item,
                        tml_bytes rest) {
  tml_perf_item next = {0};
  tml_reader in = tml_reader_of(rest);
  if (item->record.which == TML_PERF_UNKNOWN_RECORD)
    return may_be_newer(&item->record) && tml_starts_run(judge_successor, description, rest);
  tml_perf_item_type.decode(&in, description, &next);
  return next.record.which != TML_PERF_UNKNOWN_RECORD ||
         tml_starts_run(judge_successor, description, rest);
}

/* Looking ahead may move the item's bytes, so it is decoded again. A failure leaves the source at
 * the item's start, as the reader's own does. */
static tml_status verify(repairer *self, tml_perf_item *item, tml_error *error) {
  tml_perf_reader *reader = self->reader;
  const tml_perf_description *description = &reader->container.description;
  tml_source *source = reader->container.source;
  if (reader->origin == TML_PERF_JOINED ||
      (reader->origin == TML_PERF_EXPANDED &&
       is_followed(description, item, tml_perf_inflater_window(&reader->inflater))))
    return TML_OK;
  if (reader->origin == TML_PERF_STORED) {
    size_t size = (size_t)(tml_source_offset(source) - item->offset);
    source->at -= size;
    if (look_ahead(source, size + LOOK_AHEAD, error) != TML_OK)
      return error->status;
    tml_reader in = tml_reader_of(data_window(&reader->container));
    if (tml_perf_item_type.decode(&in, description, item) == TML_OK &&
        is_followed(description, item, tml_bytes_of(in.at, tml_left(&in)))) {
      item->wire = tml_bytes_since(&in, source->at);
      source->at = in.at;
      return description->is_big_endian ? tml_perf_reader_swap(reader, item, error) : TML_OK;
    }
  }
  return tml_fail(error, TML_INVALID, item->offset, "these bytes are no whole record");
}

static bool knows_ids(const tml_perf_reader *reader, const tml_perf_item *item) {
  const tml_perf_record *record = &item->record;
  bool knows = !item->has_unknown_id || tml_perf_reader_is_simpleperf(reader);
  tml_perf_id_entry_list entries =
      record->which == TML_PERF_ID_INDEX ? record->id_index.entries : (tml_perf_id_entry_list){0};
  for (tml_perf_id_entry entry; knows && tml_perf_id_entry_next(&entries, item->params, &entry);)
    knows = tml_perf_reader_find_event(reader, entry.id);
  tml_perf_counter_list counters =
      tml_perf_reads_counters(item) ? record->sample.read.counters : (tml_perf_counter_list){0};
  for (tml_perf_counter counter; knows && tml_perf_counter_next(&counters, item->params, &counter);)
    knows = tml_perf_reader_find_event(reader, counter.id);
  return knows;
}

static bool overstates_build_id(const tml_perf_record *record) {
  if (record->which == TML_PERF_MMAP2)
    return record->mmap2.build_id_size > record->mmap2.build_id.size;
  return record->which == TML_PERF_BUILD_ID && record->misc & TML_PERF_MISC_BUILD_ID_SIZE &&
         record->build_id.build_id_size > record->build_id.build_id.size;
}

/* What perf asks of a record, beyond what `check` does. NULL if it has no fault. */
static const char *fault_for_perf(const repairer *self, const tml_perf_item *item) {
  const tml_perf_record *record = &item->record;
  if (!knows_ids(self->reader, item))
    return "it has an id that no event has";
  if (overstates_build_id(record))
    return "its build id is longer than its field";
  if (record->which == TML_PERF_FEATURE &&
      !tml_perf_feature_is_sound(&self->writer->description, record->feature.id,
                                 record->feature.data))
    return "its feature section is damaged";
  if (record->which == TML_PERF_TRACING_DATA &&
      !tml_tracing_data_is_whole(record->tracing_data.data))
    return "its formats are damaged";
  return NULL;
}

static tml_status check_for_perf(const repairer *self, const tml_perf_item *item,
                                 tml_error *error) {
  const char *fault = fault_for_perf(self, item);
  if (!fault)
    return TML_OK;
  tml_fail(error, TML_INVALID, 0, "%s", fault);
  return tml_perf_error_at(item, error);
}

static tml_status save(repairer *self, const tml_perf_item *item, tml_error *error) {
  const tml_perf_record *record = &item->record;
  if (record->which == TML_PERF_COMPRESSED || record->which == TML_PERF_COMPRESSED2)
    self->compressed_size = item->wire.size;
  if (tml_perf_is_wrapper(record))
    return TML_OK;
  tml_status status = tml_perf_check_item(self->reader, item, NULL, error);
  if (status == TML_OK)
    status = check_for_perf(self, item, error);
  if (status == TML_OK)
    status = tml_perf_rewrite_item(self->writer, item, error);
  if (status == TML_INVALID) {
    note_fault(self, error);
    count_lost(self, item->wire.size);
    return TML_OK;
  }

  self->report->records++;
  self->last_time = tml_perf_real_time(record) ? tml_perf_real_time(record) : self->last_time;
  if (record->which != TML_PERF_SAMPLE)
    return status;
  uint64_t before = self->span.last;
  tml_perf_span_add(&self->span, record);
  self->report->samples++;
  self->report->lost_time += self->is_in_hole && before ? self->span.last - before : 0;
  self->is_in_hole = false;
  return status;
}

static tml_status save_records(repairer *self, tml_error *error) {
  tml_status status = TML_OK;
  while (status == TML_OK) {
    tml_perf_item item;
    status = tml_perf_reader_step(self->reader, &item, error);
    if (status == TML_OK && !tml_perf_is_wrapper(&item.record) &&
        (looks_odd(self, &item) || is_trusted_blindly(&item.record)))
      status = verify(self, &item, error);
    if (status == TML_OK)
      status = save(self, &item, error);
    else if (status == TML_INVALID || status == TML_TRUNCATED)
      status = recover(self, error);
  }
  return status == TML_END ? TML_OK : status;
}

/* Completes the report: the bytes lost outside the records, and the time lost at the end. */
static void finish_report(repairer *self) {
  const tml_perf_container *container = &self->reader->container;
  tml_perf_repair_report *report = self->report;
  bool is_data_whole = container->data_end <= container->size;
  if (container->late_fault.status != TML_OK) {
    note_fault(self, &container->late_fault);
    uint64_t used = 0;
    for (size_t i = 0; i < container->layout.part_count; i++)
      used += container->layout.parts[i].size;
    report->lost_bytes += container->size - used;
  }
  if (container->full_size > container->size && container->full_size < LARGEST_RECORDING)
    report->missing_bytes = container->full_size - container->size;
  report->saved_time = self->span.last - self->span.first;
  report->has_lost_end =
      self->is_in_hole || (!is_data_whole && report->fault.status == TML_TRUNCATED);

  tml_perf_feature_section times;
  if (report->has_lost_end && self->span.last &&
      self->writer->description.features[TML_PERF_FEATURE_ID_SAMPLE_TIME].data &&
      tml_perf_reader_feature(self->reader, TML_PERF_FEATURE_ID_SAMPLE_TIME, &times) &&
      times.which == TML_PERF_FEATURE_SAMPLE_TIME &&
      times.feature_sample_time.last >= self->span.last) {
    report->lost_time += times.feature_sample_time.last - self->span.last;
    report->has_lost_end = false;
  }
}

/* perf refuses a file that has a tracepoint and lacks the formats, which are stored last. */
static void make_tracepoints_raw(repairer *self) {
  const tml_perf_description *description = &self->writer->description;
  if (!self->has_lost_features || tml_perf_reader_is_simpleperf(self->reader) ||
      description->features[TML_PERF_FEATURE_ID_TRACING_DATA].data)
    return;
  for (size_t i = 0; i < description->event_count; i++) {
    tml_perf_event_attr *attr = &description->events[i]->attr;
    if (attr->type != TML_PERF_EVENT_SOURCE_TRACEPOINT)
      continue;
    attr->type = TML_PERF_EVENT_SOURCE_RAW;
    tml_losses_add(self->losses, "tracepoints have lost their formats, and are now raw events", 1);
  }
}

static void drop_damaged_features(repairer *self, const bool *is_damaged) {
  const tml_perf_layout *layout = &self->reader->container.layout;
  self->has_lost_features = self->reader->container.lost_features;
  for (size_t i = 0; i < layout->part_count; i++) {
    const tml_perf_part *part = &layout->parts[i];
    if (part->kind != TML_PERF_PART_FEATURE || !is_damaged[part->index])
      continue;
    tml_error fault;
    tml_fail(&fault, TML_INVALID, part->offset, "the section of feature %" PRIu32 " is damaged",
             part->index);
    note_fault(self, &fault);
    tml_perf_rewrite_drop_feature(self->writer, part->index, self->losses);
    self->report->lost_bytes += part->size;
    self->has_lost_features = true;
  }
}

static bool has_lost_ids(const tml_perf_event *event, const tml_perf_event_desc *copy) {
  bool has_lost = event->ids.count < copy->ids.count;
  for (size_t i = 0; i < event->ids.count; i++)
    has_lost |= !tml_perf_u64_at(&event->ids, i);
  return has_lost;
}

/* Zeros over the attrs or their ids still read as events. EVENT_DESC has a copy of both. */
static tml_status restore_events(repairer *self, tml_error *error) {
  tml_perf_description *description = &self->reader->container.description;
  tml_perf_feature_section section;
  if (!tml_perf_reader_feature(self->reader, TML_PERF_FEATURE_ID_EVENT_DESC, &section) ||
      section.which != TML_PERF_FEATURE_EVENT_DESC ||
      section.feature_event_desc.events.count != description->event_count)
    return TML_OK;
  const tml_perf_params params = {0};
  tml_perf_event_desc_list copies = section.feature_event_desc.events, rest = copies;
  tml_perf_event_desc copy;
  bool is_needed = false;
  for (size_t i = 0; tml_perf_event_desc_next(&rest, &params, &copy); i++)
    is_needed |= has_lost_ids(description->events[i], &copy);
  if (!is_needed)
    return TML_OK;
  tml_fail(error, TML_INVALID, 0, "the attrs are damaged, and were restored from EVENT_DESC");
  note_fault(self, error);
  tml_perf_description_forget_events(description);
  tml_status status = TML_OK;
  while (status == TML_OK && tml_perf_event_desc_next(&copies, &params, &copy))
    status = tml_perf_description_add_event(description, &copy.attr, copy.ids, error);
  return status;
}

/* No recorder opens an event with no period, fields or flags, so zeros have been over such an attr.
 */
static tml_status refuse_blank_attrs(const tml_perf_description *description, tml_error *error) {
  for (size_t i = 0; i < description->event_count; i++) {
    const tml_perf_event_attr *attr = &description->events[i]->attr;
    if (!attr->period && !attr->sample_type && !attr->flags)
      return tml_fail(error, TML_INVALID, 0,
                      "nothing can be saved, since the attr of event %zu is all zeros", i);
  }
  return TML_OK;
}

/* perf on another machine finds the order of a big-endian bitmap by the bit of the host name. */
static tml_status restore_host_name(tml_perf_writer *writer, tml_error *error) {
  const tml_perf_description *description = &writer->description;
  const tml_perf_feature_section empty = {.which = TML_PERF_FEATURE_HOSTNAME};
  return description->is_big_endian && !description->is_pipe &&
                 !description->features[TML_PERF_FEATURE_ID_HOSTNAME].data
             ? tml_perf_writer_set_feature(writer, TML_PERF_FEATURE_ID_HOSTNAME, &empty, error)
             : TML_OK;
}

static tml_status repair_all(repairer *self, const bool *is_damaged, tml_error *error) {
  tml_perf_repair_report *report = self->report;
  /* Records are judged as the output's reader will, which tells the recorder by the features. */
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT; id++)
    if (is_damaged[id])
      self->reader->container.description.features[id] = (tml_bytes){0};
  if (save_records(self, error) != TML_OK)
    return error->status;
  drop_damaged_features(self, is_damaged);
  finish_report(self);
  if (report->fault.status == TML_OK)
    return TML_OK;
  if (!report->records || !tml_perf_reader_event_count(self->reader))
    return tml_fail(error, TML_INVALID, report->fault.offset,
                    "nothing can be saved, since no %s is whole: %s",
                    report->records ? "attr" : "record", report->fault.message);
  make_tracepoints_raw(self);
  if (restore_host_name(self->writer, error) != TML_OK)
    return error->status;
  return tml_perf_rewrite_span(self->writer, self->span, error);
}

tml_status tml_perf_repair(tml_perf_reader *reader, tml_sink *out, tml_perf_repair_report *report,
                           tml_losses *losses, tml_error *error) {
  repairer self = {.reader = reader, .report = report, .losses = losses};
  *report = (tml_perf_repair_report){0};
  bool is_damaged[TML_PERF_FEATURE_COUNT];
  tml_perf_find_damaged_features(&reader->container, is_damaged);
  tml_status status =
      is_damaged[TML_PERF_FEATURE_ID_EVENT_DESC] ? TML_OK : restore_events(&self, error);
  if (status == TML_OK)
    status = refuse_blank_attrs(&reader->container.description, error);
  if (status == TML_OK)
    status = tml_perf_rewrite_start(reader, out, &self.writer, losses, error);
  if (status == TML_OK)
    status = repair_all(&self, is_damaged, error);
  return tml_perf_rewrite_end(self.writer, status, error);
}
