/* Numbers as wire formats spell them. Every load and store is safe at any alignment. */
#ifndef TML_BITS_H
#define TML_BITS_H

#include "runtime/base.h"

/* Compilers make one load or store of a short memcpy, but not in freestanding code. */
#if __STDC_HOSTED__ && defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define TML_HOST_IS_LITTLE_ENDIAN 1
#else
#define TML_HOST_IS_LITTLE_ENDIAN 0
#endif

/* The longest LEB128 spelling of 64 bits. */
#define TML_MAX_ULEB 10

/* 2^64 over the golden ratio. A product with it spreads neighbouring keys over its high bits. */
#define TML_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* The low `width` bits set, for a width of 1 to 64. */
static inline uint64_t tml_mask(unsigned width) {
  return UINT64_MAX >> (64 - width);
}

static inline uint64_t tml_bits(uint64_t word, unsigned offset, unsigned width) {
  return word >> offset & tml_mask(width);
}

/* Also clears the bits, so that what stays in a word is what no field claimed. */
static inline uint64_t tml_take_bits(uint64_t *word, unsigned offset, unsigned width) {
  uint64_t value = tml_bits(*word, offset, width);
  *word ^= value << offset;
  return value;
}

static inline int64_t tml_sign_extend(uint64_t value, unsigned width) {
  uint64_t sign = UINT64_C(1) << (width - 1);
  return (int64_t)((value ^ sign) - sign);
}

static inline uint64_t tml_popcount(uint64_t word) {
  uint64_t count = 0;
  for (; word; word &= word - 1)
    count++;
  return count;
}

/* The word is not 0. */
static inline unsigned tml_trailing_zeros(uint64_t word) {
#if defined(__GNUC__)
  return (unsigned)__builtin_ctzll(word);
#else
  return (unsigned)tml_popcount(~word & (word - 1));
#endif
}

static inline uint64_t tml_zigzag(int64_t value) {
  return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t tml_unzigzag(uint64_t value) {
  return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

/* A sum that stops at UINT64_MAX. */
static inline uint64_t tml_capped_sum(uint64_t a, uint64_t b) {
  return b > UINT64_MAX - a ? UINT64_MAX : a + b;
}

/* How many bytes bring `size` to a multiple of `align`. */
static inline size_t tml_padding(size_t size, size_t align) {
  return (align - size % align) % align;
}

/* The room that a string takes with its NUL and padding. */
static inline size_t tml_padded_size(tml_bytes text, size_t align) {
  return text.size + 1 + tml_padding(text.size + 1, align);
}

static inline uint64_t tml_load_le(const uint8_t *from, unsigned size) {
  uint64_t value = 0;
  if (TML_HOST_IS_LITTLE_ENDIAN)
    memcpy(&value, from, size);
  else
    while (size--)
      value = value << 8 | from[size];
  return value;
}

static inline void tml_store_le(uint8_t *to, uint64_t value, unsigned size) {
  if (TML_HOST_IS_LITTLE_ENDIAN)
    memcpy(to, &value, size);
  else
    for (; size--; value >>= 8)
      *to++ = (uint8_t)value;
}

/* Reverses the low `size` bytes. */
static inline uint64_t tml_swap(uint64_t value, unsigned size) {
  value = value << 32 | value >> 32;
  value =
      (value & UINT64_C(0x0000ffff0000ffff)) << 16 | (value >> 16 & UINT64_C(0x0000ffff0000ffff));
  value = (value & UINT64_C(0x00ff00ff00ff00ff)) << 8 | (value >> 8 & UINT64_C(0x00ff00ff00ff00ff));
  return value >> (64 - 8 * size);
}

/* Needs room for TML_MAX_ULEB bytes. Returns the end of what it wrote. */
static inline uint8_t *tml_store_uleb(uint8_t *to, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *to++ = (uint8_t)(value | 0x80);
  *to++ = (uint8_t)value;
  return to;
}

/* Returns the end of the copy. In a freestanding program, memcpy may be ten times this size. */
static inline uint8_t *tml_append_bytes(uint8_t *to, const void *bytes, size_t size) {
  if (__STDC_HOSTED__ && size)
    return (uint8_t *)memcpy(to, bytes, size) + size;
  for (const uint8_t *from = (const uint8_t *)bytes; size--;)
    *to++ = *from++;
  return to;
}

static inline float tml_f32_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline double tml_f64_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t tml_f32_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline uint64_t tml_f64_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

#endif
