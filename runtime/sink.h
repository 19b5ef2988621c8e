/* Buffered output, to a hook or into memory.
 * The first failure sticks and later output is discarded, so check once, with tml_sink_flush. */
#ifndef TML_SINK_H
#define TML_SINK_H

#include "runtime/reflect.h"

#if __STDC_HOSTED__
#include <stdio.h>

TML_BEGIN_PUBLIC

/* Takes all of `bytes`. Returns 0, or an errno value. */
typedef int tml_write_hook(void *context, tml_bytes bytes);

/* A zeroed sink has no hook, and gathers everything in `data`. */
typedef struct tml_sink {
  uint8_t *data;
  size_t size, capacity;
  uint64_t flushed; /* Bytes that the hook has taken. */
  tml_write_hook *write;
  void *context;
  int failure; /* An errno value, or 0. */
} tml_sink;

tml_sink tml_sink_of_hook(tml_write_hook *write, void *context);
tml_sink tml_sink_of_file(FILE *file); /* The caller closes the file. */
void tml_sink_free(tml_sink *sink);    /* Does not flush. */

/* Reports the first failure so far. */
TML_MUST_USE tml_status tml_sink_check(const tml_sink *sink, tml_error *error);

/* Hands the buffer to the hook, if there is one, and then checks. */
TML_MUST_USE tml_status tml_sink_flush(tml_sink *sink, tml_error *error);

/* What has not gone to the hook yet. */
static inline tml_bytes tml_sink_bytes(const tml_sink *sink) {
  return tml_bytes_of(sink->data, sink->size);
}

/* The slow path of tml_sink_room. */
uint8_t *tml_sink_make_room(tml_sink *sink, size_t size);

/* Room for `size` bytes, or NULL after a failure. Add to `sink->size` what you use of it. */
static inline uint8_t *tml_sink_room(tml_sink *sink, size_t size) {
  return TML_LIKELY(size < sink->capacity - sink->size) ? sink->data + sink->size
                                                        : tml_sink_make_room(sink, size);
}

static inline void tml_put(tml_sink *sink, tml_bytes bytes) {
  uint8_t *room = bytes.size ? tml_sink_room(sink, bytes.size) : NULL;
  if (room) {
    memcpy(room, bytes.data, bytes.size);
    sink->size += bytes.size;
  }
}

static inline void tml_put_char(tml_sink *sink, char character) {
  tml_put(sink, tml_bytes_of(&character, 1));
}

static inline void tml_put_text(tml_sink *sink, const char *text) {
  tml_put(sink, tml_bytes_of(text, strlen(text)));
}

void tml_put_unsigned(tml_sink *sink, uint64_t value);
void tml_put_signed(tml_sink *sink, int64_t value);
void tml_put_hex(tml_sink *sink, uint64_t value); /* Lower case, without a prefix. */
void tml_put_format(tml_sink *sink, const char *format, ...) TML_PRINTF(2, 3);

/* In double quotes, with backslash escapes for all but the printable characters of Unicode 15.0.
 * Any bytes come out as text that is safe on a terminal and reads back to the same bytes. */
void tml_put_quoted(tml_sink *sink, tml_bytes text);

/* Encodes one record. A failure writes nothing. */
TML_MUST_USE tml_status tml_put_record(tml_sink *sink, const tml_type *type, const void *params,
                                       const void *record, tml_error *error);
TML_MUST_USE tml_status tml_put_header(tml_sink *sink, const tml_format *format, uint32_t version,
                                       tml_error *error);

/* The same, and then the header's fields from `params`. */
TML_MUST_USE tml_status tml_put_whole_header(tml_sink *sink, const tml_format *format,
                                             uint32_t version, const void *params,
                                             tml_error *error);

TML_END_PUBLIC
#endif
#endif
