/* A bounded cursor over bytes, which generated decoders read through.
 *
 * The first fault sticks. It leaves the reader empty, so every later read gives 0 or no bytes, and
 * a decoder checks once, at the end of the record. No read touches a byte outside [at, end). */
#ifndef TML_READER_H
#define TML_READER_H

#include "runtime/bits.h"

TML_BEGIN_PUBLIC

typedef struct tml_reader {
  const uint8_t *at, *end;
  unsigned depth; /* Regions entered. Inside one, running out of bytes is damage, not truncation. */
  bool odd;       /* The record was spelt in a way that the encoder would not choose. */
  tml_fault fault; /* When truncated, its value is the number of bytes that the read wanted. */
} tml_reader;

static inline tml_reader tml_reader_of(tml_bytes bytes) {
  const uint8_t *at = bytes.data ? bytes.data : (const uint8_t *)"";
  tml_reader in = {at, at + bytes.size, 0, false, {TML_OK, NULL, NULL, NULL, 0}};
  return in;
}

static inline size_t tml_left(const tml_reader *in) {
  return (size_t)(in->end - in->at);
}

/* The rest of this header serves generated code. */

TML_COLD void tml_reader_reject(tml_reader *in, const char *field, const char *cause,
                                uint64_t value);
TML_COLD void tml_reader_starve(tml_reader *in, const char *field, uint64_t wanted);

static inline bool tml_reader_ok(const tml_reader *in) {
  return in->fault.status == TML_OK;
}

static inline tml_bytes tml_bytes_since(const tml_reader *in, const uint8_t *start) {
  return tml_bytes_of(start, (size_t)(in->at - start));
}

static inline void tml_reader_limit(tml_reader *in, const char *field, uint64_t value,
                                    uint64_t max) {
  if (TML_UNLIKELY(value > max))
    tml_reader_reject(in, field, "it is above the limit of #", max);
}

static inline void tml_reader_expect(tml_reader *in, const char *field, uint64_t value,
                                     uint64_t constant) {
  if (TML_UNLIKELY(value != constant))
    tml_reader_reject(in, field, "it must be #", constant);
}

static inline void tml_reader_expect_repeat(tml_reader *in, const char *field, uint64_t value,
                                            uint64_t first) {
  if (TML_UNLIKELY(value != first))
    tml_reader_reject(in, field, "it must repeat the # before it", first);
}

static TML_HOT_INLINE uint64_t tml_read_le(tml_reader *in, const char *field, unsigned size) {
  if (TML_UNLIKELY(tml_left(in) < size)) {
    tml_reader_starve(in, field, size);
    return 0;
  }
  in->at += size;
  return tml_load_le(in->at - size, size);
}

static TML_HOT_INLINE uint8_t tml_read_u8(tml_reader *in, const char *field) {
  return (uint8_t)tml_read_le(in, field, 1);
}

static TML_HOT_INLINE uint16_t tml_read_u16(tml_reader *in, const char *field) {
  return (uint16_t)tml_read_le(in, field, 2);
}

static TML_HOT_INLINE uint32_t tml_read_u32(tml_reader *in, const char *field) {
  return (uint32_t)tml_read_le(in, field, 4);
}

static TML_HOT_INLINE uint64_t tml_read_u64(tml_reader *in, const char *field) {
  return tml_read_le(in, field, 8);
}

static inline uint16_t tml_read_u16be(tml_reader *in, const char *field) {
  return (uint16_t)tml_swap(tml_read_le(in, field, 2), 2);
}

static inline uint32_t tml_read_u32be(tml_reader *in, const char *field) {
  return (uint32_t)tml_swap(tml_read_le(in, field, 4), 4);
}

static inline uint64_t tml_read_u64be(tml_reader *in, const char *field) {
  return tml_swap(tml_read_le(in, field, 8), 8);
}

/* LEB128 that is normally padded to `width` bytes, or as short as can be when `width` is 0. */
uint64_t tml_read_padded_uleb(tml_reader *in, const char *field, unsigned width);

/* LEB128 that writers either pad to `width` bytes or do not pad. `*padded` says which. */
uint64_t tml_read_either_uleb(tml_reader *in, const char *field, unsigned width, uint8_t *padded);

/* Whether a byte is the last of a varint in its shortest spelling, the first byte aside. */
static inline bool tml_ends_uleb(uint8_t byte) {
  return (int8_t)byte > 0;
}

/* Branches beat bit tricks here: a predicted length lets the next field's load start at once. */
static TML_HOT_INLINE uint64_t tml_read_uleb(tml_reader *in, const char *field) {
  const uint8_t *at = in->at;
  if (TML_LIKELY(in->end - at >= 3)) {
    if (TML_LIKELY(at[0] < 0x80)) {
      in->at = at + 1;
      return at[0];
    }
    if (TML_LIKELY(tml_ends_uleb(at[1]))) {
      in->at = at + 2;
      return (at[0] & 0x7fU) | (uint64_t)at[1] << 7;
    }
    if (TML_LIKELY(at[1] != 0 && tml_ends_uleb(at[2]))) {
      in->at = at + 3;
      return (at[0] & 0x7fU) | (at[1] & 0x7fU) << 7 | (uint64_t)at[2] << 14;
    }
  }
  return tml_read_padded_uleb(in, field, 0);
}

/* For a caller that knows of nine bytes at `*at`. False if the varint is longer, or oddly spelt. */
static TML_HOT_INLINE bool tml_take_uleb(const uint8_t **at, uint64_t *value) {
  const uint8_t *bytes = *at;
  if (TML_LIKELY(bytes[0] < 0x80)) {
    *value = bytes[0];
    *at = bytes + 1;
    return true;
  }
  /* Subtracting 1 from each later byte cancels the continuation bit of the one before. */
  uint64_t sum = bytes[0] + (((uint64_t)bytes[1] - 1) << 7);
  if (TML_LIKELY(tml_ends_uleb(bytes[1]))) {
    *value = sum;
    *at = bytes + 2;
    return true;
  }
  for (unsigned i = 2; i < 9 && bytes[i - 1] != 0; i++) {
    sum += ((uint64_t)bytes[i] - 1) << 7 * i;
    if (tml_ends_uleb(bytes[i])) {
      *value = sum;
      *at = bytes + i + 1;
      return true;
    }
  }
  return false;
}

static inline tml_bytes tml_read_bytes(tml_reader *in, const char *field, uint64_t size) {
  if (TML_UNLIKELY(size > tml_left(in))) {
    tml_reader_starve(in, field, size);
    size = 0;
  }
  in->at += size;
  return tml_bytes_of(in->at - size, (size_t)size);
}

/* The bytes of `count` items of one size. */
static inline tml_bytes tml_read_items(tml_reader *in, const char *field, uint64_t count,
                                       size_t size) {
  return tml_read_bytes(in, field, count > UINT64_MAX / size ? UINT64_MAX : count * size);
}

/* Skips the zeros that bring `size` to a multiple of `align`. */
void tml_read_padding(tml_reader *in, const char *field, size_t size, size_t align);

/* A string that ends at its NUL, then padding. */
tml_bytes tml_read_string(tml_reader *in, const char *field, size_t align);

/* A string in a slot of `size` bytes. The usual slot is the string, a NUL and padding to `align`;
 * when `align` is 0 the slot's size is fixed, and a string may fill it. */
tml_bytes tml_read_slot(tml_reader *in, const char *field, uint64_t size, size_t align);

/* Narrows the reader to `length` units from `start`. Returns the old end, for tml_leave_region. */
static inline const uint8_t *tml_enter_region(tml_reader *in, const char *field,
                                              const uint8_t *start, uint64_t length, size_t unit) {
  const uint8_t *outer_end = in->end;
  uint64_t size = length > UINT64_MAX / unit ? UINT64_MAX : length * unit;
  if (TML_UNLIKELY(size < (size_t)(in->at - start)))
    tml_reader_reject(in, field, "a size of # bytes is less than the header takes", size);
  else if (TML_UNLIKELY(size > (size_t)(in->end - start)))
    tml_reader_starve(in, field, size);
  else
    in->end = start + size;
  in->depth++;
  return outer_end;
}

/* Moves to the region's end, and returns the bytes that no field took. */
static inline tml_bytes tml_leave_region(tml_reader *in, const uint8_t *outer_end) {
  tml_bytes tail = tml_bytes_of(in->at, tml_left(in));
  in->at = in->end;
  in->depth--;
  if (TML_LIKELY(tml_reader_ok(in)))
    in->end = outer_end;
  return tail;
}

/* Hides a region's last `size` bytes. Returns the region's end, so that leaving reveals them. */
static inline const uint8_t *tml_hide_trailer(tml_reader *in, const char *field, size_t size) {
  const uint8_t *region_end = in->end;
  if (TML_UNLIKELY(size > tml_left(in)))
    tml_reader_starve(in, field, size);
  else
    in->end -= size;
  in->depth++;
  return region_end;
}

TML_END_PUBLIC
#endif
