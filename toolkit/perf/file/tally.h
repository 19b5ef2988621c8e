/* Internal: the work of `stats` and `roundtrip`. Both count wrappers, and the records in them. */
#ifndef TML_PERF_FILE_TALLY_H
#define TML_PERF_FILE_TALLY_H

#include "runtime/tool/tally.h"
#include "toolkit/perf/reader.h"

TML_MUST_USE tml_status tml_perf_stats(tml_perf_reader *reader, tml_tally *tally, tml_error *error);

/* Encodes every record and section again, and compares. Compressed bytes are kept, since zstd need
 * not give the same ones twice. The new file goes to `copy`, unless that is NULL. */
TML_MUST_USE tml_status tml_perf_roundtrip(tml_perf_reader *reader, tml_tally *tally,
                                           tml_sink *copy, tml_error *error);

#endif
