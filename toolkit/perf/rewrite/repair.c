/* Records have no marker between them. So after damage the search goes on byte by byte, to the
 * next place where several sound records follow one another. */
#include "toolkit/perf/surgery.h"

#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/writer_state.h"
#include "toolkit/perf/rewrite/rewrite.h"

/* How many records in a row show that a place is the start of one, and the bytes they can take. */
enum { RUN = 3, LOOK_AHEAD = (RUN + 1) * (UINT16_MAX + 1) };

typedef struct mender {
  tml_perf_reader *reader;
  tml_perf_writer *writer;
  tml_perf_repair_report *report;
  tml_losses *losses;
  tml_perf_span span;
  bool is_in_hole;        /* No sample has followed the last damage yet. */
  size_t compressed_size; /* Of the last compressed record. */
} mender;

static void note_fault(mender *m, const tml_error *fault) {
  if (m->report->fault.status == TML_OK)
    m->report->fault = *fault;
}

static void lose(mender *m, uint64_t bytes) {
  m->report->lost_bytes += bytes;
  m->is_in_hole |= bytes != 0;
}

/* The part of the source's window that lies in the data section. */
static tml_bytes data_window(const tml_perf_container *container) {
  tml_bytes window = tml_source_window(container->source);
  uint64_t offset = tml_source_offset(container->source);
  uint64_t left = offset < container->data_end ? container->data_end - offset : 0;
  return tml_bytes_of(window.data, left < window.size ? (size_t)left : window.size);
}

/* Whether records follow one another from the start of `bytes`, for a run or until those end. */
static bool starts_run(const tml_perf_description *description, tml_bytes bytes, bool is_search) {
  tml_reader in = tml_reader_of(bytes);
  for (int i = 0; i < RUN && tml_left(&in); i++) {
    tml_perf_item item;
    tml_status status = tml_perf_item_type.decode(&in, description, &item);
    bool is_known = item.record.which != TML_PERF_UNKNOWN_RECORD;
    if (status != TML_OK)
      return status == TML_TRUNCATED && (i > 0 || !is_search) &&
             (is_known || in.fault.value <= UINT16_MAX);
    if (is_search && i == 0 && (!is_known || item.record.tail.size || item.has_unknown_id))
      return false;
  }
  return true;
}

static tml_status look_ahead(tml_source *source, size_t size, tml_error *error) {
  tml_status status = tml_source_need(source, size, error);
  return status == TML_IO || status == TML_NO_MEMORY ? status : TML_OK;
}

/* Moves past the damage that the source is at. TML_END if nothing sound follows. */
static tml_status search(mender *m, tml_error *error) {
  tml_perf_container *container = &m->reader->container;
  tml_source *source = container->source;
  bool is_another = tml_perf_refuse_concatenation(source, error) != TML_OK;
  for (bool is_first = true, has_more = true;; is_first = false) {
    if (has_more && look_ahead(source, LOOK_AHEAD, error) != TML_OK)
      return error->status;
    has_more = has_more && tml_source_window(source).size >= LOOK_AHEAD;
    tml_bytes window = data_window(container);
    if (!window.size)
      return TML_END;
    if (!is_first && !is_another && starts_run(&container->description, window, true))
      return TML_OK;
    size_t step = is_another ? window.size : 1;
    source->at += step;
    lose(m, step);
  }
}

/* Forgets the pieces and the compressed stream, which cannot be continued after a hole. */
static void drop_unfinished(mender *m) {
  tml_perf_reader *reader = m->reader;
  lose(m, reader->pieces.size);
  m->is_in_hole |= tml_perf_inflater_window(&reader->inflater).size != 0;
  reader->pieces.size = 0;
  tml_perf_inflater_free(&reader->inflater);
}

/* Goes on after the reader has failed. TML_END if there is nothing to go on to. */
static tml_status recover(mender *m, tml_error *error) {
  tml_perf_reader *reader = m->reader;
  uint64_t offset = tml_source_offset(reader->container.source);
  note_fault(m, error);
  if (reader->origin == TML_PERF_JOINED) {
    tml_losses_add(m->losses, "split records are damaged, and were dropped", 1);
    return TML_OK;
  }
  drop_unfinished(m);
  if (reader->origin == TML_PERF_EXPANDED) {
    lose(m, m->compressed_size);
    return TML_OK;
  }
  if (offset == reader->offset)
    return search(m, error);
  lose(m, offset - reader->offset);
  return TML_OK;
}

/* Damage can look like a record of an unknown type. A true one has others after it. */
static tml_status doubt_unknown(mender *m, tml_perf_item *item, tml_error *error) {
  tml_perf_container *container = &m->reader->container;
  tml_source *source = container->source;
  size_t size = item->wire.size;
  source->at = item->wire.data;
  if (look_ahead(source, size + LOOK_AHEAD, error) != TML_OK)
    return error->status;
  tml_reader in = tml_reader_of(data_window(container));
  if (tml_perf_item_type.decode(&in, &container->description, item) != TML_OK ||
      !starts_run(&container->description, tml_bytes_of(in.at, tml_left(&in)), false))
    return tml_fail(error, TML_INVALID, item->offset, "these bytes are no record");
  source->at = in.at;
  return TML_OK;
}

static tml_status save(mender *m, const tml_perf_item *item, tml_error *error) {
  const tml_perf_record *record = &item->record;
  if (record->which == TML_PERF_COMPRESSED || record->which == TML_PERF_COMPRESSED2)
    m->compressed_size = item->wire.size;
  if (tml_perf_is_wrapper(record))
    return TML_OK;
  tml_status status = tml_perf_check_item(m->reader, item, NULL, error);
  if (status == TML_OK)
    status = tml_perf_rewrite_item(m->writer, item, error);
  if (status == TML_INVALID) {
    note_fault(m, error);
    lose(m, item->wire.size);
    return TML_OK;
  }

  m->report->records++;
  if (record->which != TML_PERF_SAMPLE)
    return status;
  uint64_t before = m->span.last;
  tml_perf_span_add(&m->span, record);
  m->report->samples++;
  m->report->lost_time += m->is_in_hole && before ? m->span.last - before : 0;
  m->is_in_hole = false;
  return status;
}

static tml_status save_records(mender *m, tml_error *error) {
  tml_status status = TML_OK;
  while (status == TML_OK) {
    tml_perf_item item;
    status = tml_perf_reader_step(m->reader, &item, error);
    if (status == TML_OK && item.record.which == TML_PERF_UNKNOWN_RECORD &&
        m->reader->origin == TML_PERF_STORED)
      status = doubt_unknown(m, &item, error);
    if (status == TML_OK)
      status = save(m, &item, error);
    else if (status == TML_INVALID || status == TML_TRUNCATED)
      status = recover(m, error);
  }
  return status == TML_END ? TML_OK : status;
}

/* Adds what the container lost around the records, and what is known of the time at the end. */
static void account(mender *m) {
  const tml_perf_container *container = &m->reader->container;
  tml_perf_repair_report *report = m->report;
  bool is_data_whole = container->data_end <= container->size;
  if (container->late_fault.status != TML_OK) {
    note_fault(m, &container->late_fault);
    uint64_t used = 0;
    for (size_t i = 0; i < container->layout.part_count; i++)
      used += container->layout.parts[i].size;
    report->lost_bytes += container->size - used;
  }
  if (container->full_size > container->size)
    report->missing_bytes = container->full_size - container->size;
  report->saved_time = m->span.last - m->span.first;
  report->has_lost_end = m->is_in_hole || (!is_data_whole && report->fault.status == TML_TRUNCATED);

  tml_perf_feature_section times;
  if (report->has_lost_end && m->span.last &&
      tml_perf_reader_feature(m->reader, TML_PERF_FEATURE_ID_SAMPLE_TIME, &times) &&
      times.which == TML_PERF_FEATURE_SAMPLE_TIME &&
      times.feature_sample_time.last >= m->span.last) {
    report->lost_time += times.feature_sample_time.last - m->span.last;
    report->has_lost_end = false;
  }
}

/* perf refuses a file that has a tracepoint and lacks the formats, which are stored last. */
static void disown_tracepoints(mender *m) {
  const tml_perf_description *description = &m->writer->description;
  if (!m->reader->container.lost_features || tml_perf_reader_is_simpleperf(m->reader) ||
      description->features[TML_PERF_FEATURE_ID_TRACING_DATA].data)
    return;
  for (size_t i = 0; i < description->event_count; i++) {
    tml_perf_event_attr *attr = &description->events[i]->attr;
    if (attr->type != TML_PERF_EVENT_SOURCE_TRACEPOINT)
      continue;
    attr->type = TML_PERF_EVENT_SOURCE_RAW;
    tml_losses_add(m->losses, "tracepoints have lost their formats, and are now raw events", 1);
  }
}

static tml_status mend(mender *m, tml_error *error) {
  tml_perf_repair_report *report = m->report;
  if (save_records(m, error) != TML_OK)
    return error->status;
  account(m);
  if (report->fault.status == TML_OK)
    return TML_OK;
  if (!report->records || !tml_perf_reader_event_count(m->reader))
    return tml_fail(error, TML_INVALID, report->fault.offset,
                    "nothing can be saved, since no %s is whole: %s",
                    report->records ? "attr" : "record", report->fault.message);
  disown_tracepoints(m);
  return tml_perf_rewrite_span(m->writer, m->span, error);
}

tml_status tml_perf_repair(tml_perf_reader *reader, tml_sink *out, tml_perf_repair_report *report,
                           tml_losses *losses, tml_error *error) {
  mender m = {.reader = reader, .report = report, .losses = losses};
  *report = (tml_perf_repair_report){0};
  tml_status status = tml_perf_rewrite_start(reader, out, &m.writer, losses, error);
  if (status == TML_OK)
    status = mend(&m, error);
  return tml_perf_rewrite_end(m.writer, status, error);
}
