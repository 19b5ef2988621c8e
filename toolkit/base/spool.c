/* Output that is held back. */
#include "toolkit/base/spool.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 1 << 20, COPY_STEP = 64 << 10 };

const char *tml_temporary_folder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

FILE *tml_temporary_file(void) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/tracemill-XXXXXX", tml_temporary_folder());
  int descriptor = mkstemp(path);
  if (descriptor < 0)
    return NULL;
  unlink(path);
  FILE *file = fdopen(descriptor, "w+b");
  if (!file)
    close(descriptor);
  return file;
}

void tml_spool_free(tml_spool *spool) {
  tml_sink_free(&spool->sink);
  if (spool->file)
    fclose(spool->file);
}

static tml_status fail_to(tml_error *error, const char *verb) {
  return tml_fail(error, TML_IO, 0, "cannot %s a temporary file in %s: %s", verb,
                  tml_temporary_folder(), strerror(errno));
}

tml_status tml_spool_spill(tml_spool *spool, tml_error *error) {
  tml_sink *sink = &spool->sink;
  if (sink->size < MOST_IN_MEMORY || sink->failure)
    return tml_sink_check(sink, error);
  if (!spool->file)
    spool->file = tml_temporary_file();
  if (!spool->file)
    return fail_to(error, "make");
  if (fwrite(sink->data, 1, sink->size, spool->file) != sink->size || fflush(spool->file) != 0)
    return fail_to(error, "write");
  sink->flushed += sink->size;
  sink->size = 0;
  return TML_OK;
}

tml_status tml_spool_read(tml_spool *spool, uint64_t offset, size_t size, tml_sink *out,
                          tml_error *error) {
  uint64_t flushed = spool->sink.flushed, before = offset < flushed ? flushed - offset : 0;
  size_t in_file = before < size ? (size_t)before : size;
  uint8_t *room = tml_sink_room(out, size);
  if (!room)
    return tml_sink_check(out, error);
  if (in_file && (fseeko(spool->file, (off_t)offset, SEEK_SET) != 0 ||
                  fread(room, 1, in_file, spool->file) != in_file))
    return fail_to(error, "read");
  if (size > in_file)
    memcpy(room + in_file, spool->sink.data + (offset + in_file - flushed), size - in_file);
  out->size += size;
  return TML_OK;
}

tml_status tml_spool_copy(tml_spool *spool, tml_sink *out, tml_error *error) {
  for (uint64_t at = 0, end = spool->sink.flushed; at < end; at += COPY_STEP) {
    size_t size = end - at < COPY_STEP ? (size_t)(end - at) : COPY_STEP;
    if (tml_spool_read(spool, at, size, out, error) != TML_OK)
      return error->status;
  }
  tml_put(out, tml_sink_bytes(&spool->sink));
  return tml_sink_check(out, error);
}
