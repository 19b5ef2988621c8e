/* Serves the generated codecs of formats with bit fields, alignment or recursion: what they must
 * know of their place in a record, beyond the byte that the reader or the writer is at.
 *
 * A byte counts as read or written from its first bit on, so the cursor stands after it while
 * `spare` of its bits are left. The generator knows where `spare` may not be 0, and aligns before
 * anything there that takes whole bytes. */
#ifndef TML_WIRE_PLACE_H
#define TML_WIRE_PLACE_H

#include "runtime/wire/order.h"

TML_BEGIN_PUBLIC

/* The rest of this header serves generated code. */

/* The greatest alignment, in bytes. */
#define TML_MAX_ALIGN 64

/* Room for the decoded items of one list, and for where each starts. Those past `capacity` are
 * not kept. A decoder that takes the room sets `type`. */
typedef struct tml_unpacked {
  const struct tml_type *type;
  size_t capacity;
  void *items;
  const uint8_t **starts;
} tml_unpacked;

typedef struct tml_place {
  uintptr_t origin; /* Where alignment counts from: a reader's address, or a writer's size. */
  unsigned spare;
  bool has_stray_bits; /* Some of the spare bits that were read are set. */
  unsigned nesting;    /* Of lists whose items may hold their own kind. */
  tml_unpacked *room;  /* NULL once a list has taken it. */
} tml_place;

static inline tml_place tml_place_at(uintptr_t origin) {
  tml_place place = {origin, 0, false, 0, NULL};
  return place;
}

static inline tml_unpacked tml_take_room(tml_place *place, const struct tml_type *type) {
  tml_unpacked none = {NULL, 0, NULL, NULL}, *room = place->room;
  if (!room)
    return none;
  place->room = NULL;
  room->type = type;
  return *room;
}

/* Little-endian fields fill a byte from its low bit, and big-endian ones from its high bit. */
static inline unsigned tml_shift_in_byte(uint64_t position, bool is_big) {
  return (unsigned)(is_big ? 7 - position % 8 : position % 8);
}

static inline uint64_t tml_load_bit_by_bit(const uint8_t *from, unsigned skip, unsigned width,
                                           bool is_big) {
  uint64_t value = 0;
  for (unsigned i = 0; i < width; i++)
    value |= tml_bits(from[(skip + i) / 8], tml_shift_in_byte(skip + i, is_big), 1)
             << (is_big ? width - 1 - i : i);
  return value;
}

static TML_HOT_INLINE uint64_t tml_read_bits(tml_reader *in, tml_place *place, const char *field,
                                             unsigned width, bool is_big) {
  unsigned spare = place->spare, skip = (8 - spare) % 8, size = (width + 7 - spare) / 8;
  if (TML_UNLIKELY(tml_left(in) < size || !tml_reader_ok(in))) {
    tml_reader_starve(in, field, size);
    return 0;
  }
  const uint8_t *first = in->at - (spare != 0);
  in->at += size;
  place->spare = spare = spare + 8 * size - width;
  place->has_stray_bits = (in->at[-1] & (is_big ? (1U << spare) - 1 : 0xff00U >> spare)) != 0;
  if (TML_UNLIKELY(in->end - first < 8 || skip + width > 64))
    return tml_load_bit_by_bit(first, skip, width, is_big);
  return tml_bits(tml_in_order(tml_load_le(first, 8), 8, is_big), is_big ? 64 - skip - width : skip,
                  width);
}

/* Skips to a multiple of `align` bytes, a power of two. A gap that is not zero is an odd spelling.
 */
static TML_HOT_INLINE void tml_read_gap(tml_reader *in, tml_place *place, size_t align) {
  size_t size = (place->origin - (uintptr_t)in->at) & (align - 1);
  in->odd |= place->has_stray_bits;
  place->spare = 0;
  place->has_stray_bits = false;
  if (align == 1)
    return;
  if (TML_LIKELY(size < 8 && tml_left(in) >= 8)) {
    in->odd |= (tml_load_le(in->at, 8) & ((UINT64_C(1) << 8 * size) - 1)) != 0;
    in->at += size;
  } else {
    tml_read_padding(in, "alignment", (uintptr_t)in->at - place->origin, align);
  }
}

static inline void tml_write_gap(tml_writer *out, tml_place *place, size_t align) {
  place->spare = 0;
  if (align > 1)
    tml_write_zeros(out, "alignment", (place->origin - out->size) & (align - 1));
}

/* Leaves room for a number that is known later. Returns its position, in bits. */
static inline uint64_t tml_reserve_bits(tml_writer *out, tml_place *place, const char *field,
                                        unsigned width) {
  uint64_t position = 8 * (uint64_t)out->size - place->spare;
  unsigned size = (width + 7 - place->spare) / 8;
  tml_write_zeros(out, field, size);
  place->spare += 8 * size - width;
  return position;
}

static inline void tml_patch_bits(tml_writer *out, const char *field, uint64_t position,
                                  uint64_t value, unsigned width, bool is_big) {
  tml_writer_limit(out, field, value, tml_mask(width));
  for (unsigned left = width, count; left && tml_writer_ok(out); left -= count, position += count) {
    unsigned room = 8 - (unsigned)(position % 8);
    count = left < room ? left : room;
    out->data[position / 8] |=
        (uint8_t)(is_big ? tml_bits(value, left - count, count) << (room - count)
                         : tml_bits(value, width - left, count) << (8 - room));
  }
}

static inline void tml_write_bits(tml_writer *out, tml_place *place, const char *field,
                                  uint64_t value, unsigned width, bool is_big) {
  tml_patch_bits(out, field, tml_reserve_bits(out, place, field, width), value, width, is_big);
}

/* The bytes of a region whose length is given in bits. */
static inline uint64_t tml_whole_bytes(tml_reader *in, const char *field, uint64_t bits) {
  if (TML_UNLIKELY(bits % 8))
    tml_reader_reject(in, field, "# bits are not a whole number of bytes", bits);
  return bits / 8;
}

/* Narrows the reader to the used part of a region: `length` units of `unit` bits. */
static inline const uint8_t *tml_enter_used(tml_reader *in, const char *field, const uint8_t *start,
                                            uint64_t length, uint64_t unit) {
  uint64_t size = length > UINT64_MAX / unit ? UINT64_MAX : tml_capped_sum(length * unit, 7) / 8;
  if (TML_UNLIKELY(size > (size_t)(in->end - start)))
    tml_reader_reject(in, field, "# is more than the whole length", length);
  return tml_enter_region(in, field, start, size, 1);
}

/* Widens the reader again, but leaves it where the fields ended, so that the tail starts there. */
static inline void tml_leave_used(tml_reader *in, tml_place *place, const char *field,
                                  const uint8_t *start, uint64_t bits, const uint8_t *padded_end) {
  uint64_t taken = 8 * (uint64_t)(in->at - start) - place->spare;
  if (TML_UNLIKELY(taken > bits))
    tml_reader_reject(in, field, "the contents take # bits, which is more", taken);
  in->odd |= taken != bits;
  tml_read_gap(in, place, 1);
  in->depth--;
  if (TML_LIKELY(tml_reader_ok(in)))
    in->end = padded_end;
}

/* The length, in units of `unit` bits, of what was written from `start` on. Ends its last byte. */
static inline uint64_t tml_used_length(tml_writer *out, tml_place *place, const char *field,
                                       size_t start, uint64_t unit) {
  uint64_t bits = 8 * (uint64_t)(out->size - start) - place->spare;
  if (TML_UNLIKELY(bits % unit))
    tml_writer_reject(out, field, "the contents are not a multiple of # bits", unit);
  tml_write_gap(out, place, 1);
  return bits / unit;
}

/* A decoded list must remember how far its next item lies from the origin, and a tml_list has no
 * member for that. So its `items`, which it does not need, points at that bit's entry here. */
static inline const uint64_t *tml_place_marks(void) {
  static const uint64_t marks[8 * TML_MAX_ALIGN] = {0};
  return marks;
}

static inline const void *tml_mark_place(const tml_reader *in, const tml_place *place) {
  return tml_place_marks() +
         (8 * ((uintptr_t)in->at - place->origin) - place->spare) % ((size_t)8 * TML_MAX_ALIGN);
}

static inline size_t tml_marked_bit(const void *items) {
  return ((uintptr_t)items - (uintptr_t)tml_place_marks()) / sizeof(uint64_t);
}

/* Whether a list's `items` is an array, rather than such a mark or NULL. */
static inline bool tml_is_array(const void *items) {
  return items && tml_marked_bit(items) >= (size_t)8 * TML_MAX_ALIGN;
}

/* The byte that holds the reader's next bit. */
static inline const uint8_t *tml_next_bit(const tml_reader *in, const tml_place *place) {
  return in->at - (place->spare != 0 && tml_reader_ok(in));
}

/* The place that a mark stands for, in a reader that is at tml_next_bit. */
static inline tml_place tml_resume_place(tml_reader *in, const void *mark) {
  size_t bit = mark ? tml_marked_bit(mark) : 0;
  tml_place place = tml_place_at((uintptr_t)in->at - bit / 8);
  if (bit % 8)
    tml_read_bits(in, &place, NULL, bit % 8, false);
  return place;
}

TML_END_PUBLIC
#endif
