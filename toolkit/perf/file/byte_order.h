/* Internal: recordings from big-endian machines.
 *
 * Only the reader and the writer know of them. The one turns each record and section into what a
 * little-endian machine would have written, and the other turns it back. Bytes whose layout the
 * spec does not give stay as they are. */
#ifndef TML_PERF_FILE_BYTE_ORDER_H
#define TML_PERF_FILE_BYTE_ORDER_H

#include "generated/perf/perf.h"
#include "runtime/sink.h"

/* The same params, for bytes of either order. */
static inline tml_perf_params tml_perf_in_order(const tml_perf_params *params, bool is_big_endian) {
  tml_perf_params ordered = *params;
  ordered.version = is_big_endian;
  return ordered;
}

/* Appends `bytes`, which are one `type` in the order of `params`, to `out` in the other order. What
 * does not decode is copied. A lack of memory shows as the sink's failure. */
void tml_perf_put_swapped(tml_sink *out, const tml_type *type, tml_perf_params params,
                          tml_bytes bytes);

#endif
