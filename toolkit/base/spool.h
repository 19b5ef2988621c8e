/* Internal: bytes that must wait: in memory while they are few, then in an unnamed temporary file.
 */
#ifndef TML_BASE_SPOOL_H
#define TML_BASE_SPOOL_H

#include "runtime/sink.h"

/* Zeroed, it is empty. */
typedef struct tml_perf_spool {
  tml_sink sink; /* Put bytes here, and then settle. */
  FILE *file;
} tml_perf_spool;

void tml_perf_spool_free(tml_perf_spool *spool);

/* Reports a failure of the sink, and keeps the memory in use bounded. */
TML_MUST_USE tml_status tml_perf_spool_settle(tml_perf_spool *spool, tml_error *error);

/* Copies all the bytes to `out`. */
TML_MUST_USE tml_status tml_perf_spool_pour(tml_perf_spool *spool, tml_sink *out, tml_error *error);

#endif
