/* Internal: output that is held back, in memory while it is small, then in a temporary file. */
#ifndef TML_BASE_SPOOL_H
#define TML_BASE_SPOOL_H

#include "runtime/sink.h"

/* TMPDIR, or else /tmp. */
const char *tml_temporary_folder(void);

/* As tmpfile, but in that folder. */
FILE *tml_temporary_file(void);

/* Zeroed, it is empty. */
typedef struct tml_spool {
  tml_sink sink; /* Put bytes here, and then call tml_spool_spill. */
  FILE *file;
} tml_spool;

void tml_spool_free(tml_spool *spool);

/* Reports a failure of the sink, and keeps the memory in use bounded. */
TML_MUST_USE tml_status tml_spool_spill(tml_spool *spool, tml_error *error);

/* Appends `size` of the bytes, from `offset`, to `out`. Add no more bytes afterwards. */
TML_MUST_USE tml_status tml_spool_read(tml_spool *spool, uint64_t offset, size_t size,
                                       tml_sink *out, tml_error *error);

/* Copies all the bytes to `out`. */
TML_MUST_USE tml_status tml_spool_copy(tml_spool *spool, tml_sink *out, tml_error *error);

#endif
