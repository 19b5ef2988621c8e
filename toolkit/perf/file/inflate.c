/* perf never closes its zstd frame, so the stream may stop anywhere between two records. */
#include "toolkit/perf/file/inflate.h"

#include "runtime/memory.h"
#include "toolkit/perf/reader.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { STEP = 128 << 10 };

void tml_perf_inflater_free(tml_perf_inflater *inflater) {
  ZSTD_freeDCtx(inflater->zstd);
  free(inflater->buffer);
  *inflater = (tml_perf_inflater){0};
}

void tml_perf_inflater_feed(tml_perf_inflater *inflater, tml_bytes payload) {
  inflater->payload = payload;
  inflater->has_more = true;
  inflater->bytes_in += payload.size;
}

tml_status tml_perf_inflater_expand(tml_perf_inflater *inflater, tml_error *error) {
  if (inflater->start) {
    inflater->end -= inflater->start;
    memmove(inflater->buffer, inflater->buffer + inflater->start, inflater->end);
    inflater->start = 0;
  }
  if (!inflater->zstd)
    inflater->zstd = ZSTD_createDCtx();
  if (!inflater->zstd || !TML_RESERVE(inflater->buffer, inflater->capacity, inflater->end + STEP))
    return tml_fail_no_memory(error);

  ZSTD_inBuffer from = {inflater->payload.data, inflater->payload.size, 0};
  ZSTD_outBuffer to = {inflater->buffer + inflater->end, STEP, 0};
  size_t result = ZSTD_decompressStream(inflater->zstd, &to, &from);
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
    return tml_fail_no_memory(error);
  if (ZSTD_isError(result))
    return tml_fail(error, TML_INVALID, 0, "the zstd stream of records is damaged: %s",
                    ZSTD_getErrorName(result));
  inflater->payload = tml_bytes_of(inflater->payload.data + from.pos, from.size - from.pos);
  inflater->has_more = inflater->payload.size || to.pos == to.size;
  inflater->end += to.pos;
  inflater->bytes_out += to.pos;
  if (inflater->bytes_out > TML_EXPANSION_ALLOWANCE + TML_PERF_MAX_EXPANSION * inflater->bytes_in)
    return tml_fail(error, TML_INVALID, 0,
                    "the compressed records expand past the limit of %d times their size",
                    TML_PERF_MAX_EXPANSION);
  return TML_OK;
}
