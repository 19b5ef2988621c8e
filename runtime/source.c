/* Buffered input. */
#include "runtime/source.h"

#if __STDC_HOSTED__
#include "runtime/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* Small enough to stay in the cache between the kernel's copy and the decoder's pass. */
enum { SOURCE_BUFFER = 128 << 10 };

tml_source tml_source_of_bytes(tml_bytes bytes) {
  tml_reader in = tml_reader_of(bytes);
  return (tml_source){
      .at = in.at, .end = in.end, .end_offset = bytes.size, .stop = {.status = TML_END}};
}

tml_source tml_source_of_hook(tml_read_hook *read, void *context) {
  tml_reader in = tml_reader_of(TML_TEXT(""));
  return (tml_source){.at = in.at, .end = in.end, .read = read, .context = context};
}

static tml_status read_stdio(void *context, uint8_t *buffer, size_t *size, tml_error *error) {
  FILE *file = (FILE *)context;
  *size = fread(buffer, 1, *size, file);
  if (ferror(file))
    return tml_fail(error, TML_IO, 0, "cannot read: %s", strerror(errno));
  return feof(file) ? TML_END : TML_OK;
}

tml_source tml_source_of_file(FILE *file) {
  return tml_source_of_hook(read_stdio, file);
}

void tml_source_free(tml_source *source) {
  free(source->buffer);
  *source = tml_source_of_bytes(TML_TEXT(""));
}

/* Fills the buffer behind the window. It doubles when the window takes half of it, so each call
 * doubles the window at least, and trying a long record again after each one is linear in all. */
static bool refill(tml_source *source) {
  size_t size = tml_source_window(source).size;
  if (size)
    memmove(source->buffer, source->at, size);
  size_t wanted = 2 * size < SOURCE_BUFFER ? (size_t)SOURCE_BUFFER : 2 * size;
  bool has_room = TML_RESERVE(source->buffer, source->capacity, wanted);
  while (has_room && size < source->capacity && source->stop.status == TML_OK) {
    size_t got = source->capacity - size;
    source->stop.status = source->read(source->context, source->buffer + size, &got, &source->stop);
    size += got;
    source->end_offset += got;
  }
  if (source->buffer) {
    source->at = source->buffer;
    source->end = source->buffer + size;
  }
  return has_room;
}

tml_status tml_source_need(tml_source *source, size_t size, tml_error *error) {
  while (tml_source_window(source).size < size && source->stop.status == TML_OK)
    if (!refill(source))
      return tml_fail_no_memory(error);
  size_t left = tml_source_window(source).size;
  if (left >= size)
    return TML_OK;
  if (source->stop.status != TML_END) {
    *error = source->stop;
    error->offset = tml_source_offset(source);
    return error->status;
  }
  if (left == 0)
    return TML_END;
  return tml_fail(error, TML_TRUNCATED, tml_source_offset(source),
                  "the input is truncated: it ends after %zu of %zu bytes", left, size);
}

tml_status tml_source_skip(tml_source *source, uint64_t size, tml_error *error) {
  bool all = size == UINT64_MAX;
  while (size > tml_source_window(source).size) {
    size -= tml_source_window(source).size;
    source->at = source->end;
    tml_status status = tml_source_need(source, 1, error);
    if (status == TML_END)
      return all ? TML_OK
                 : tml_fail(error, TML_TRUNCATED, source->end_offset,
                            "the input is truncated: %" PRIu64 " %s missing", size,
                            size == 1 ? "byte is" : "bytes are");
    if (status != TML_OK)
      return status;
  }
  source->at += size;
  return TML_OK;
}

/* After a failed decode: TML_OK if the window is now wider and the record is worth another try. */
static TML_COLD tml_status widen_for(tml_source *source, tml_fault fault, tml_error *error) {
  size_t left = tml_source_window(source).size;
  if (fault.status == TML_TRUNCATED && (fault.value > TML_MAX_RECORD || left > TML_MAX_RECORD))
    fault = (tml_fault){TML_INVALID, fault.record, fault.field,
                        "the record is longer than the limit of # bytes", TML_MAX_RECORD};
  if (fault.status == TML_TRUNCATED) {
    tml_status status = tml_source_need(source, left + 1, error);
    if (status != TML_TRUNCATED || left == 0)
      return status;
  }
  return tml_fail_with(error, &fault, tml_source_offset(source));
}

/* Brings all the rest of the input into the window, for a record that takes it. */
static TML_COLD tml_status need_the_rest(tml_source *source, tml_error *error) {
  tml_status status = tml_source_need(source, TML_MAX_RECORD + 1, error);
  if (status == TML_OK)
    return tml_fail(error, TML_INVALID, tml_source_offset(source),
                    "the record is longer than the limit of %zu bytes", TML_MAX_RECORD);
  return status == TML_TRUNCATED ? TML_OK : status;
}

tml_status tml_source_decode(tml_source *source, const tml_type *type, const void *params,
                             void *record, tml_bytes *wire, tml_error *error) {
  tml_status status = type->takes_all ? need_the_rest(source, error) : TML_OK;
  while (status == TML_OK) {
    tml_reader in = {.at = source->at, .end = source->end};
    if (TML_LIKELY(type->decode(&in, params, record) == TML_OK)) {
      *wire = tml_bytes_since(&in, source->at);
      source->at = in.at;
      return TML_OK;
    }
    /* A fault that names a record within this one leaves the reader at that record's start. */
    if (in.fault.status == TML_INVALID && type->layouts &&
        in.fault.record != tml_layout_of(type, record)->name)
      return tml_fail_with(error, &in.fault,
                           tml_source_offset(source) + (uint64_t)(in.at - source->at));
    status = widen_for(source, in.fault, error);
  }
  return status;
}
#endif
