/* Internal: the one zstd stream that all the compressed records of a recording continue. */
#ifndef TML_PERF_FILE_INFLATE_H
#define TML_PERF_FILE_INFLATE_H

#include "runtime/base.h"

/* Zeroed, it is ready. */
typedef struct tml_perf_inflater {
  struct ZSTD_DCtx_s *zstd;
  tml_bytes payload; /* What is left of the last one. */
  bool has_more;     /* The payload may expand further. */
  uint8_t *buffer;
  size_t start, end, capacity; /* The window in the buffer. Consume bytes by moving `start`. */
  uint64_t bytes_in, bytes_out;
} tml_perf_inflater;

void tml_perf_inflater_free(tml_perf_inflater *inflater);

/* Borrows the next piece of the stream, for as long as `has_more` is true. */
void tml_perf_inflater_feed(tml_perf_inflater *inflater, tml_bytes payload);

/* Expands some more of the payload into the window, which may move. */
TML_MUST_USE tml_status tml_perf_inflater_expand(tml_perf_inflater *inflater, tml_error *error);

static inline tml_bytes tml_perf_inflater_window(const tml_perf_inflater *inflater) {
  return tml_bytes_of(inflater->buffer ? inflater->buffer + inflater->start : NULL,
                      inflater->end - inflater->start);
}

#endif
