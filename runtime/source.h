/* Buffered input: a window over a file, a pipe or memory that holds at least one whole record. */
#ifndef TML_SOURCE_H
#define TML_SOURCE_H

#include "runtime/reflect.h"

#if __STDC_HOSTED__
#include <stdio.h>

TML_BEGIN_PUBLIC

/* The most bytes that one record may take. */
#define TML_MAX_RECORD ((size_t)256 << 20)

/* Gives up to `*size` bytes, and sets `*size` to how many; they count whatever the status is.
 * Returns TML_OK if more may come, TML_END if not, or a failure. */
typedef tml_status tml_read_hook(void *context, uint8_t *buffer, size_t *size, tml_error *error);

typedef struct tml_source {
  const uint8_t *at, *end; /* The window. Consume bytes by moving `at`. */
  /* The rest is private. */
  uint64_t end_offset;
  tml_read_hook *read;
  void *context;
  uint8_t *buffer;
  size_t capacity;
  tml_error stop; /* Why no more will come. Its status is TML_OK until then. */
} tml_source;

tml_source tml_source_of_hook(tml_read_hook *read, void *context);
tml_source tml_source_of_file(FILE *file);       /* The caller closes the file. */
tml_source tml_source_of_bytes(tml_bytes bytes); /* Borrows them. */
void tml_source_free(tml_source *source);

static inline tml_bytes tml_source_window(const tml_source *source) {
  return tml_bytes_of(source->at, (size_t)(source->end - source->at));
}

/* How many bytes were consumed. */
static inline uint64_t tml_source_offset(const tml_source *source) {
  return source->end_offset - (uint64_t)(source->end - source->at);
}

/* Widens the window to `size` bytes or more, which may move it. Memory grows only as bytes arrive.
 * TML_END if the input is used up, and TML_TRUNCATED if it has fewer; those are in the window. */
TML_MUST_USE tml_status tml_source_need(tml_source *source, size_t size, tml_error *error);

/* Consumes `size` bytes, or with UINT64_MAX all that are left. */
TML_MUST_USE tml_status tml_source_skip(tml_source *source, uint64_t size, tml_error *error);

/* Decodes and consumes one record, whose bytes are then `wire`. Both borrow from the window, until
 * the next call. TML_END if the input is used up. A failure consumes nothing. */
TML_MUST_USE tml_status tml_source_decode(tml_source *source, const tml_type *type,
                                          const void *params, void *record, tml_bytes *wire,
                                          tml_error *error);

TML_END_PUBLIC
#endif
#endif
