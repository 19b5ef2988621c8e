/* The index of AUX data. */
#include "toolkit/perf/file/aux_index.h"

#include "runtime/memory.h"

#include <stdlib.h>

void tml_perf_aux_index_free(tml_perf_aux_index *index) {
  free(index->words);
}

tml_status tml_perf_aux_index_note(tml_perf_aux_index *index, const tml_perf_record *record,
                                   uint64_t offset, size_t size, tml_error *error) {
  if (record->which != TML_PERF_AUXTRACE)
    return TML_OK;
  size_t next = 1 + 2 * index->count;
  if (!TML_RESERVE(index->words, index->capacity, next + 2))
    return tml_fail_no_memory(error);
  index->words[0] = ++index->count;
  index->words[next] = offset;
  index->words[next + 1] = size - record->auxtrace.data.size;
  return TML_OK;
}

void tml_perf_aux_index_shift(tml_perf_aux_index *index, uint64_t distance) {
  for (size_t i = 0; i < index->count; i++)
    index->words[1 + 2 * i] += distance;
}

tml_perf_feature_section tml_perf_aux_index_section(const tml_perf_aux_index *index,
                                                    const tml_perf_feature_section *model) {
  static const uint64_t none[] = {0};
  const uint64_t *words = index->count ? index->words : none;
  size_t has_count = model->feature_auxtrace.words.count % 2;
  return (tml_perf_feature_section){
      .which = TML_PERF_FEATURE_AUXTRACE,
      .feature_auxtrace.words = {has_count + 2 * index->count, words + !has_count, {0}}};
}

bool tml_perf_aux_index_matches(const tml_perf_aux_index *index,
                                const tml_perf_feature_section *section) {
  tml_perf_feature_section own = tml_perf_aux_index_section(index, section);
  return tml_equal(&tml_perf_feature_section_type,
                   &(tml_perf_params){.feature = TML_PERF_FEATURE_ID_AUXTRACE}, &own, section);
}
