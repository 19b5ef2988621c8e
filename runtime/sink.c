/* Buffered output. */
#include "runtime/sink.h"

#if __STDC_HOSTED__
#include "runtime/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

enum { SINK_BUFFER = 128 << 10 };

tml_sink tml_sink_of_hook(tml_write_hook *write, void *context) {
  return (tml_sink){.write = write, .context = context};
}

static int write_stdio(void *context, tml_bytes bytes) {
  FILE *file = (FILE *)context;
  errno = EIO;
  return fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fflush(file) == 0 ? 0 : errno;
}

tml_sink tml_sink_of_file(FILE *file) {
  return tml_sink_of_hook(write_stdio, file);
}

void tml_sink_free(tml_sink *sink) {
  free(sink->data);
  *sink = (tml_sink){0};
}

static void drain_sink(tml_sink *sink) {
  if (!sink->write)
    return;
  if (sink->size && !sink->failure)
    sink->failure = sink->write(sink->context, tml_sink_bytes(sink));
  sink->flushed += sink->size;
  sink->size = 0;
}

tml_status tml_sink_check(const tml_sink *sink, tml_error *error) {
  if (sink->failure == ENOMEM)
    return tml_fail_no_memory(error);
  return sink->failure ? tml_fail(error, TML_IO, 0, "cannot write: %s", strerror(sink->failure))
                       : TML_OK;
}

tml_status tml_sink_flush(tml_sink *sink, tml_error *error) {
  drain_sink(sink);
  return tml_sink_check(sink, error);
}

uint8_t *tml_sink_make_room(tml_sink *sink, size_t size) {
  drain_sink(sink);
  size_t wanted = sink->write && size < SINK_BUFFER ? (size_t)SINK_BUFFER : sink->size + size + 1;
  if (!sink->failure && (wanted <= size || !TML_RESERVE(sink->data, sink->capacity, wanted)))
    sink->failure = ENOMEM;
  return sink->failure ? NULL : sink->data + sink->size;
}

#define TEN_TO_THE_EIGHTH 100000000

/* One digit in each byte, the first in the lowest. Each step splits all the lanes of the last in
 * two, with a product and a shift that divide exactly over the lanes' range. */
static inline uint64_t eight_digits(uint32_t value) {
  uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
  uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
  uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
  return tens | (twos - 10 * tens) << 8;
}

/* Stores 8 bytes, of which the first `8 - skipped` count. */
static inline uint8_t *store_digits(uint8_t *to, uint64_t digits, unsigned skipped) {
  tml_store_le(to, digits >> 8 * skipped | UINT64_C(0x3030303030303030), 8);
  return to + 8 - skipped;
}

/* Lengths are hard to predict, so numbers of two to eight digits all take the same branches. */
void tml_put_unsigned(tml_sink *sink, uint64_t value) {
  uint8_t *to = tml_sink_room(sink, 20);
  if (!to)
    return;
  if (value < 10) {
    *to = (uint8_t)('0' + value);
    sink->size++;
    return;
  }
  uint32_t groups[2];
  size_t count = 0;
  for (; value >= TEN_TO_THE_EIGHTH; value /= TEN_TO_THE_EIGHTH)
    groups[count++] = (uint32_t)(value % TEN_TO_THE_EIGHTH);
  uint64_t first = eight_digits((uint32_t)value);
  to = store_digits(to, first, tml_trailing_zeros(first | UINT64_C(1) << 56) / 8);
  while (count)
    to = store_digits(to, eight_digits(groups[--count]), 0);
  sink->size = (size_t)(to - sink->data);
}

void tml_put_signed(tml_sink *sink, int64_t value) {
  if (value < 0)
    tml_put_char(sink, '-');
  tml_put_unsigned(sink, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void tml_put_hex(tml_sink *sink, uint64_t value) {
  char digits[16];
  size_t first = sizeof digits;
  do
    digits[--first] = "0123456789abcdef"[value & 15];
  while ((value >>= 4) != 0);
  tml_put(sink, tml_bytes_of(digits + first, sizeof digits - first));
}

void tml_put_format(tml_sink *sink, const char *format, ...) {
  size_t size = 127;
  for (char *room; (room = (char *)tml_sink_room(sink, size + 1)) != NULL;) {
    va_list arguments;
    va_start(arguments, format);
    int needed = vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
    if (needed < 0) {
      sink->failure = EOVERFLOW;
      return;
    }
    if ((size_t)needed <= size) {
      sink->size += (size_t)needed;
      return;
    }
    size = (size_t)needed;
  }
}

tml_status tml_put_record(tml_sink *sink, const tml_type *type, const void *params,
                          const void *record, tml_error *error) {
  for (size_t wanted = 256; tml_sink_room(sink, wanted);) {
    tml_writer out = tml_writer_of(sink->data + sink->size, sink->capacity - sink->size);
    tml_status status = type->encode(&out, params, record);
    sink->size += out.size;
    if (status == TML_OK)
      return TML_OK;
    if (status != TML_FULL)
      return tml_fail_with(error, &out.fault, sink->flushed + sink->size);
    wanted = 2 * out.capacity;
  }
  return tml_sink_check(sink, error);
}

tml_status tml_put_header(tml_sink *sink, const tml_format *format, uint32_t version,
                          tml_error *error) {
  size_t size = tml_header_size(&format->header);
  tml_writer out = tml_writer_of(tml_sink_room(sink, size), size);
  if (!out.data)
    return tml_sink_check(sink, error);
  if (tml_header_encode(format, &out, version) != TML_OK)
    return tml_fail_with(error, &out.fault, 0);
  sink->size += out.size;
  return TML_OK;
}

tml_status tml_put_whole_header(tml_sink *sink, const tml_format *format, uint32_t version,
                                const void *params, tml_error *error) {
  if (format->has_packets)
    return TML_OK;
  const tml_type *fields = tml_header_type(format);
  tml_status status = tml_put_header(sink, format, version, error);
  return status == TML_OK && fields ? tml_put_record(sink, fields, params, params, error) : status;
}
#endif
