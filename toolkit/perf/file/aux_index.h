/* Internal: the feature section that says where each AUXTRACE record lies in the file. */
#ifndef TML_PERF_FILE_AUX_INDEX_H
#define TML_PERF_FILE_AUX_INDEX_H

#include "toolkit/perf/reader.h"

/* Zeroed, it is empty. */
typedef struct tml_perf_aux_index {
  uint64_t *words; /* A count, and then an offset and a size for each record. */
  size_t count, capacity;
} tml_perf_aux_index;

void tml_perf_aux_index_free(tml_perf_aux_index *index);

/* Adds `record` if it is an AUXTRACE. It takes `size` bytes from `offset` on, with its data. */
TML_MUST_USE tml_status tml_perf_aux_index_note(tml_perf_aux_index *index,
                                                const tml_perf_record *record, uint64_t offset,
                                                size_t size, tml_error *error);

/* Adds to every offset. */
void tml_perf_aux_index_shift(tml_perf_aux_index *index, uint64_t distance);

/* The section, which borrows the index, in the style of `model`: with a count or without. */
tml_perf_feature_section tml_perf_aux_index_section(const tml_perf_aux_index *index,
                                                    const tml_perf_feature_section *model);

/* Whether a TML_PERF_FEATURE_AUXTRACE says what the index does. */
bool tml_perf_aux_index_matches(const tml_perf_aux_index *index,
                                const tml_perf_feature_section *section);

#endif
