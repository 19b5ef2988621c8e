/* Serves the generated codecs of formats that come in either byte order. */
#ifndef TML_WIRE_ORDER_H
#define TML_WIRE_ORDER_H

#include "runtime/reader.h"
#include "runtime/writer.h"

TML_BEGIN_PUBLIC

/* The rest of this header serves generated code. */

static TML_HOT_INLINE uint64_t tml_in_order(uint64_t value, unsigned size, bool is_big) {
  return is_big ? tml_swap(value, size) : value;
}

static TML_HOT_INLINE uint64_t tml_read_ordered(tml_reader *in, const char *field, unsigned size,
                                                bool is_big) {
  return tml_in_order(tml_read_le(in, field, size), size, is_big);
}

static inline void tml_patch_ordered(tml_writer *out, const char *field, size_t position,
                                     uint64_t value, unsigned size, bool is_big) {
  tml_writer_limit(out, field, value, tml_mask(8 * size));
  tml_patch_le(out, field, position, tml_in_order(value, size, is_big), size);
}

static inline void tml_write_ordered(tml_writer *out, const char *field, uint64_t value,
                                     unsigned size, bool is_big) {
  tml_patch_ordered(out, field, tml_reserve(out, field, size), value, size, is_big);
}

/* Whether the number at `offset` has these bits, in as many of its bytes as the input holds. */
static TML_HOT_INLINE bool tml_may_hold(const tml_reader *in, size_t offset, unsigned size,
                                        bool is_big, uint64_t mask, uint64_t bits) {
  mask = tml_in_order(mask, size, is_big);
  bits = tml_in_order(bits, size, is_big);
  if (TML_LIKELY(tml_left(in) >= offset + size))
    return (tml_load_le(in->at + offset, size) & mask) == bits;
  for (size_t i = offset; i < tml_left(in); i++, mask >>= 8, bits >>= 8)
    if ((in->at[i] & mask) != (bits & 0xff))
      return false;
  return true;
}

/* 1 if the constants in a record's first `size` bytes are those of big-endian alone. */
static inline uint8_t tml_tell_order(tml_reader *in, size_t size, bool fits_little, bool fits_big) {
  if (!fits_little && !fits_big)
    tml_reader_reject(in, NULL, "its magic is wrong in both byte orders", 0);
  else if (tml_left(in) < size)
    tml_reader_starve(in, NULL, size);
  return fits_big && !fits_little;
}

TML_END_PUBLIC
#endif
