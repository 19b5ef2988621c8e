/* The reader checks the structure. This adds the references: from records to events, and from the
 * index of AUX data to records. */
#include "toolkit/perf/check.h"

#include "toolkit/perf/file/aux_index.h"
#include "toolkit/perf/file/reader_state.h"

#include <inttypes.h>

static tml_status error_in_field(const tml_perf_item *item, const char *field, tml_error *error) {
  error->field = field;
  return tml_perf_error_at(item, error);
}

/* simpleperf gives a sample with an unknown id to the first event, and perf drops it. */
tml_status tml_perf_check_item(const tml_perf_reader *reader, const tml_perf_item *item,
                               tml_losses *oddities, tml_error *error) {
  const tml_perf_record *record = &item->record;
  bool is_sample = record->which == TML_PERF_SAMPLE;
  if (record->which == TML_PERF_UNKNOWN_RECORD)
    tml_losses_add(oddities, "records are of an unknown type", 1);
  if (item->has_unknown_id && is_sample && !tml_perf_reader_is_simpleperf(reader)) {
    tml_fail(error, TML_INVALID, 0, "no event has the id %" PRIu64,
             tml_perf_description_id(&reader->container.description, record));
    return error_in_field(item, "id", error);
  }
  if (item->has_unknown_id)
    tml_losses_add(oddities, "records have an id that no event has", 1);
  if (is_sample && record->sample.stack_used > record->sample.stack.size &&
      !tml_perf_reader_is_simpleperf(reader)) {
    tml_fail(error, TML_INVALID, 0, "it is %" PRIu64 ", but the stack has only %zu bytes",
             record->sample.stack_used, record->sample.stack.size);
    return error_in_field(item, "stack_used", error);
  }
  return TML_OK;
}

static tml_status check_features(const tml_perf_reader *reader, const tml_perf_aux_index *index,
                                 tml_losses *oddities, tml_error *error) {
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT; id++) {
    tml_perf_feature_section section;
    if (!tml_perf_reader_feature(reader, id, &section))
      continue;
    if (section.which == TML_PERF_UNKNOWN_FEATURE_SECTION && section.tail.size)
      tml_losses_add(oddities, "feature sections have no known layout", 1);
    if (section.which == TML_PERF_FEATURE_DIR_FORMAT)
      tml_losses_add(oddities, TML_PERF_FOLDER_LOSS, 1);
    if (section.which == TML_PERF_FEATURE_AUXTRACE && !tml_perf_reader_is_pipe(reader) &&
        !tml_perf_aux_index_matches(index, &section)) {
      tml_fail(error, TML_INVALID, reader->container.data_end,
               "the index of AUX data does not point at the %zu AUXTRACE records", index->count);
      error->record = tml_layout_of(&tml_perf_feature_section_type, &section)->name;
      return TML_INVALID;
    }
  }
  return TML_OK;
}

tml_status tml_perf_check(tml_perf_reader *reader, uint64_t *records, tml_losses *oddities,
                          tml_error *error) {
  tml_perf_aux_index index = {0};
  tml_perf_item item;
  tml_status status;
  *records = 0;
  while ((status = tml_perf_reader_next(reader, &item, error)) == TML_OK) {
    status = tml_perf_check_item(reader, &item, oddities, error);
    if (status == TML_OK && !tml_perf_reader_is_pipe(reader))
      status = tml_perf_aux_index_note(&index, &item.record, item.offset, item.wire.size, error);
    if (status != TML_OK)
      break;
    ++*records;
  }
  if (status == TML_END)
    status = check_features(reader, &index, oddities, error);
  tml_perf_aux_index_free(&index);
  return status;
}
