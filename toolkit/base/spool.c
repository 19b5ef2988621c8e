/* Output that is held back. */
#include "toolkit/base/spool.h"

#include <errno.h>

enum { MOST_IN_MEMORY = 1 << 20, COPY_STEP = 64 << 10 };

void tml_spool_free(tml_spool *spool) {
  tml_sink_free(&spool->sink);
  if (spool->file)
    fclose(spool->file);
}

static tml_status fail_to(tml_error *error, const char *verb) {
  return tml_fail(error, TML_IO, 0, "cannot %s a temporary file: %s", verb, strerror(errno));
}

tml_status tml_spool_spill(tml_spool *spool, tml_error *error) {
  tml_sink *sink = &spool->sink;
  if (sink->size < MOST_IN_MEMORY || sink->failure)
    return tml_sink_check(sink, error);
  if (!spool->file)
    spool->file = tmpfile();
  if (!spool->file)
    return fail_to(error, "make");
  if (fwrite(sink->data, 1, sink->size, spool->file) != sink->size || fflush(spool->file) != 0)
    return fail_to(error, "write");
  sink->flushed += sink->size;
  sink->size = 0;
  return TML_OK;
}

tml_status tml_spool_copy(tml_spool *spool, tml_sink *out, tml_error *error) {
  if (spool->file && fseek(spool->file, 0, SEEK_SET) != 0)
    return fail_to(error, "read");
  for (uint64_t left = spool->sink.flushed; left;) {
    size_t size = left < COPY_STEP ? (size_t)left : COPY_STEP;
    uint8_t *room = tml_sink_room(out, size);
    if (!room)
      break;
    if (fread(room, 1, size, spool->file) != size)
      return fail_to(error, "read");
    out->size += size;
    left -= size;
  }
  tml_put(out, tml_sink_bytes(&spool->sink));
  return tml_sink_check(out, error);
}
