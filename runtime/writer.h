/* A bounded cursor over a caller's buffer, which generated encoders write through.
 *
 * The first fault of a record sticks, and the encoder then takes the whole record back: the buffer
 * holds whole records only. After TML_FULL, empty the buffer (set `size` to 0) and encode again. */
#ifndef TML_WRITER_H
#define TML_WRITER_H

#include "runtime/bits.h"

TML_BEGIN_PUBLIC

typedef struct tml_writer {
  uint8_t *data;
  size_t size, capacity;
  tml_fault fault;
} tml_writer;

static inline tml_writer tml_writer_of(void *buffer, size_t capacity) {
  tml_writer out = {(uint8_t *)buffer, 0, capacity, {TML_OK, NULL, NULL, NULL, 0}};
  return out;
}

static inline tml_bytes tml_written(const tml_writer *out) {
  return tml_bytes_of(out->data, out->size);
}

/* The rest of this header serves generated code. */

TML_COLD void tml_writer_reject(tml_writer *out, const char *field, const char *cause,
                                uint64_t value);
TML_COLD void tml_writer_overflow(tml_writer *out, const char *field);

static inline bool tml_writer_ok(const tml_writer *out) {
  return out->fault.status == TML_OK;
}

static inline void tml_writer_limit(tml_writer *out, const char *field, uint64_t value,
                                    uint64_t max) {
  if (TML_UNLIKELY(value > max))
    tml_writer_reject(out, field, "it is above the limit of #", max);
}

static inline void tml_writer_expect_length(tml_writer *out, const char *field, uint64_t length,
                                            uint64_t wanted) {
  if (TML_UNLIKELY(length != wanted))
    tml_writer_reject(out, field, "its length must be #", wanted);
}

/* Adds `size` bytes, which the caller fills. False if they do not fit. */
static inline bool tml_writer_claim(tml_writer *out, const char *field, size_t size) {
  if (TML_UNLIKELY(size > out->capacity - out->size)) {
    tml_writer_overflow(out, field);
    return false;
  }
  out->size += size;
  return true;
}

/* Leaves room for a number that is known later. Returns its position. */
static inline size_t tml_reserve(tml_writer *out, const char *field, unsigned size) {
  size_t position = out->size;
  (void)tml_writer_claim(out, field, size);
  return position;
}

static inline void tml_patch_le(tml_writer *out, const char *field, size_t position, uint64_t value,
                                unsigned size) {
  tml_writer_limit(out, field, value, tml_mask(8 * size));
  if (TML_LIKELY(tml_writer_ok(out)))
    tml_store_le(out->data + position, value, size);
}

static inline void tml_patch_be(tml_writer *out, const char *field, size_t position, uint64_t value,
                                unsigned size) {
  tml_writer_limit(out, field, value, tml_mask(8 * size));
  tml_patch_le(out, field, position, tml_swap(value, size), size);
}

/* Fills `width` reserved bytes with padded LEB128. */
void tml_patch_uleb(tml_writer *out, const char *field, size_t position, uint64_t value,
                    unsigned width);

/* Puts LEB128 before bytes that are already written, moving them up. A `width` of 0 pads nothing.
 */
void tml_insert_uleb(tml_writer *out, const char *field, size_t position, uint64_t value,
                     unsigned width);

static inline void tml_write_le(tml_writer *out, const char *field, uint64_t value, unsigned size) {
  tml_patch_le(out, field, tml_reserve(out, field, size), value, size);
}

static inline void tml_write_be(tml_writer *out, const char *field, uint64_t value, unsigned size) {
  tml_patch_be(out, field, tml_reserve(out, field, size), value, size);
}

static inline void tml_write_uleb(tml_writer *out, const char *field, uint64_t value) {
  if (TML_LIKELY(out->capacity - out->size >= TML_MAX_ULEB))
    out->size = (size_t)(tml_store_uleb(out->data + out->size, value) - out->data);
  else
    tml_insert_uleb(out, field, out->size, value, 0);
}

static inline void tml_write_padded_uleb(tml_writer *out, const char *field, uint64_t value,
                                         unsigned width) {
  tml_patch_uleb(out, field, tml_reserve(out, field, width), value, width);
}

/* Returns `value` in its place in a word. */
static inline uint64_t tml_pack(tml_writer *out, const char *field, uint64_t value, unsigned offset,
                                unsigned width) {
  tml_writer_limit(out, field, value, tml_mask(width));
  return value << offset;
}

static inline uint64_t tml_pack_signed(tml_writer *out, const char *field, int64_t value,
                                       unsigned offset, unsigned width) {
  uint64_t bits = (uint64_t)value & tml_mask(width);
  if (TML_UNLIKELY(tml_sign_extend(bits, width) != value))
    tml_writer_reject(out, field, "it does not fit in # bits", width);
  return bits << offset;
}

static inline void tml_write_bytes(tml_writer *out, const char *field, tml_bytes bytes) {
  if (bytes.size && tml_writer_claim(out, field, bytes.size))
    memcpy(out->data + out->size - bytes.size, bytes.data, bytes.size);
}

void tml_write_zeros(tml_writer *out, const char *field, size_t size);

/* A string that holds no NUL, then zeros to the end of a slot of `size` bytes. */
void tml_write_slot(tml_writer *out, const char *field, tml_bytes text, size_t size);

/* The length, in units, of what was written from `start` on. */
static inline uint64_t tml_region_length(tml_writer *out, const char *field, size_t start,
                                         size_t unit) {
  if (TML_UNLIKELY((out->size - start) % unit))
    tml_writer_reject(out, field, "the contents are not a multiple of # bytes", unit);
  return (out->size - start) / unit;
}

TML_END_PUBLIC
#endif
