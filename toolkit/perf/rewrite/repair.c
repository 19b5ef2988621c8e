/* Records have no marker between them. So after damage the skip_damage goes on byte by byte, to the
 * next place where several sound records follow one another. */
#include "toolkit/perf/surgery.h"

#include "toolkit/io/resync.h"
#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/writer_state.h"
#include "toolkit/perf/rewrite/rewrite.h"

/* More bytes than a run of records can take. */
enum { LOOK_AHEAD = (TML_RUN_LENGTH + 1) * (UINT16_MAX + 1) };

typedef struct repairer {
  tml_perf_reader *reader;
  tml_perf_writer *writer;
  tml_perf_repair_report *report;
  tml_losses *losses;
  tml_perf_span span;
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

/* Any record that decodes is sound, and so is one that the end of the input cuts short. */
static tml_evidence judge_successor(const void *description, tml_reader *in, int seen) {
  (void)seen;
  tml_perf_item item;
  if (!tml_left(in))
    return TML_RECORDS_END;
  tml_status status = tml_perf_item_type.decode(in, description, &item);
  bool is_known = item.record.which != TML_PERF_UNKNOWN_RECORD;
  if (status == TML_TRUNCATED && (is_known || in->fault.value <= UINT16_MAX))
    return TML_RECORDS_END;
  return status == TML_OK ? TML_RECORD_SOUND : TML_RECORD_UNSOUND;
}

/* The first record after damage must be whole, and have nothing odd about it. */
static tml_evidence judge_candidate(const void *description, tml_reader *in, int seen) {
  tml_perf_item item;
  if (seen)
    return judge_successor(description, in, seen);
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

/* Damage can look like a record of an unknown type. A true one has others after it. */
static tml_status verify_unknown(repairer *self, tml_perf_item *item, tml_error *error) {
  tml_perf_container *container = &self->reader->container;
  tml_source *source = container->source;
  size_t size = item->wire.size;
  source->at = item->wire.data;
  if (look_ahead(source, size + LOOK_AHEAD, error) != TML_OK)
    return error->status;
  tml_reader in = tml_reader_of(data_window(container));
  if (tml_perf_item_type.decode(&in, &container->description, item) != TML_OK ||
      !tml_starts_run(judge_successor, &container->description, tml_bytes_of(in.at, tml_left(&in))))
    return tml_fail(error, TML_INVALID, item->offset, "these bytes are no record");
  source->at = in.at;
  return TML_OK;
}

static tml_status save(repairer *self, const tml_perf_item *item, tml_error *error) {
  const tml_perf_record *record = &item->record;
  if (record->which == TML_PERF_COMPRESSED || record->which == TML_PERF_COMPRESSED2)
    self->compressed_size = item->wire.size;
  if (tml_perf_is_wrapper(record))
    return TML_OK;
  tml_status status = tml_perf_check_item(self->reader, item, NULL, error);
  if (status == TML_OK)
    status = tml_perf_rewrite_item(self->writer, item, error);
  if (status == TML_INVALID) {
    note_fault(self, error);
    count_lost(self, item->wire.size);
    return TML_OK;
  }

  self->report->records++;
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
    if (status == TML_OK && item.record.which == TML_PERF_UNKNOWN_RECORD &&
        self->reader->origin == TML_PERF_STORED)
      status = verify_unknown(self, &item, error);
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
  if (container->full_size > container->size)
    report->missing_bytes = container->full_size - container->size;
  report->saved_time = self->span.last - self->span.first;
  report->has_lost_end =
      self->is_in_hole || (!is_data_whole && report->fault.status == TML_TRUNCATED);

  tml_perf_feature_section times;
  if (report->has_lost_end && self->span.last &&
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
  if (!self->reader->container.lost_features || tml_perf_reader_is_simpleperf(self->reader) ||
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

static tml_status repair_all(repairer *self, tml_error *error) {
  tml_perf_repair_report *report = self->report;
  if (save_records(self, error) != TML_OK)
    return error->status;
  finish_report(self);
  if (report->fault.status == TML_OK)
    return TML_OK;
  if (!report->records || !tml_perf_reader_event_count(self->reader))
    return tml_fail(error, TML_INVALID, report->fault.offset,
                    "nothing can be saved, since no %s is whole: %s",
                    report->records ? "attr" : "record", report->fault.message);
  make_tracepoints_raw(self);
  return tml_perf_rewrite_span(self->writer, self->span, error);
}

tml_status tml_perf_repair(tml_perf_reader *reader, tml_sink *out, tml_perf_repair_report *report,
                           tml_losses *losses, tml_error *error) {
  repairer self = {.reader = reader, .report = report, .losses = losses};
  *report = (tml_perf_repair_report){0};
  tml_status status = tml_perf_rewrite_start(reader, out, &self.writer, losses, error);
  if (status == TML_OK)
    status = repair_all(&self, error);
  return tml_perf_rewrite_end(self.writer, status, error);
}
