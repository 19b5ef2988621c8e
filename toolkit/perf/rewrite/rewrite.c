/* From a reader to a writer. */
#include "toolkit/perf/rewrite/rewrite.h"

#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/times.h"
#include "toolkit/perf/file/writer_state.h"

static const char features_lost[] = "feature sections are missing or damaged, and were left out";

tml_status tml_perf_rewrite_start(const tml_perf_reader *reader, tml_sink *out,
                                  tml_perf_writer **writer, tml_losses *losses, tml_error *error) {
  tml_losses_add(losses, features_lost, reader->container.lost_features);
  return tml_perf_writer_open_like(reader, out, writer, error);
}

void tml_perf_rewrite_drop_feature(tml_perf_writer *writer, size_t id, tml_losses *losses) {
  writer->description.features[id] = (tml_bytes){0};
  tml_losses_add(losses, features_lost, 1);
}

tml_status tml_perf_rewrite_item(tml_perf_writer *writer, const tml_perf_item *item,
                                 tml_error *error) {
  const tml_perf_record *record = &item->record;
  if (record->which == TML_PERF_FEATURE && record->feature.id == TML_PERF_FEATURE_ID_COMPRESSED)
    return TML_OK;
  return tml_perf_writer_put(writer, record, error) == TML_OK ? TML_OK
                                                              : tml_perf_error_at(item, error);
}

tml_status tml_perf_rewrite_end(tml_perf_writer *writer, tml_status status, tml_error *error) {
  if (status == TML_END)
    status = TML_OK;
  if ((status == TML_OK || status == TML_TRUNCATED) &&
      tml_perf_writer_finish(writer, error) != TML_OK)
    status = error->status;
  tml_perf_writer_close(writer);
  return status;
}

void tml_perf_span_add(tml_perf_span *span, const tml_perf_record *record) {
  uint64_t time = record->which == TML_PERF_SAMPLE ? tml_perf_real_time(record) : 0;
  if (time && (!span->first || time < span->first))
    span->first = time;
  if (time > span->last)
    span->last = time;
}

tml_status tml_perf_rewrite_span(tml_perf_writer *writer, tml_perf_span span, tml_error *error) {
  const uint64_t id = TML_PERF_FEATURE_ID_SAMPLE_TIME;
  tml_perf_feature_section section = {.which = TML_PERF_FEATURE_SAMPLE_TIME,
                                      .feature_sample_time = {span.first, span.last}};
  return writer->description.is_pipe || !writer->description.features[id].data
             ? TML_OK
             : tml_perf_writer_set_feature(writer, id, &section, error);
}
