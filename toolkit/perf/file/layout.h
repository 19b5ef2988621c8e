/* Internal: how a file is arranged, beyond what it says. An exact copy keeps all of this. */
#ifndef TML_PERF_FILE_LAYOUT_H
#define TML_PERF_FILE_LAYOUT_H

#include "runtime/tables.h"
#include "toolkit/perf/reader.h"

/* In their usual order. */
typedef enum tml_perf_part_kind {
  TML_PERF_PART_HEADER,
  TML_PERF_PART_IDS, /* Of the event `index`. */
  TML_PERF_PART_ATTRS,
  TML_PERF_PART_EVENT_NAMES,
  TML_PERF_PART_DATA,    /* With the table of feature sections, which always follows it. */
  TML_PERF_PART_FEATURE, /* With the id `index`. */
  TML_PERF_PART_GAP      /* Bytes that nothing points at. */
} tml_perf_part_kind;

typedef struct tml_perf_part {
  uint32_t kind, index;
  uint64_t offset, size;
  tml_bytes bytes;
  bool is_pinned; /* It is empty, and its offset is not between two other parts. */
} tml_perf_part;

/* An attr's entry can say a size that is not the entry's own. */
typedef struct tml_perf_stated_size {
  uint32_t event, size;
} tml_perf_stated_size;

/* Zeroed, it asks for the usual arrangement. */
typedef struct tml_perf_layout {
  bool has_old_magic;
  bool lacks_bitmap;
  bool has_narrow_bitmap; /* Big-endian, in words of 32 bits. */
  tml_bytes header_tail;
  uint64_t entry_size;  /* Counts only when there is no event. */
  tml_perf_part *parts; /* In the file's order. */
  size_t part_count, part_capacity;
  tml_perf_stated_size *stated_sizes;
  size_t stated_size_count, stated_size_capacity;
} tml_perf_layout;

/* The bytes of a gap are borrowed. */
TML_MUST_USE tml_status tml_perf_layout_add(tml_perf_layout *layout, tml_perf_part part,
                                            tml_error *error);
TML_MUST_USE tml_status tml_perf_layout_state_size(tml_perf_layout *layout,
                                                   tml_perf_stated_size stated, tml_error *error);
void tml_perf_layout_free(tml_perf_layout *layout);

/* The size of an encoded tml_perf_section. */
#define TML_PERF_SECTION_SIZE (2 * sizeof(uint64_t))

/* Makes an encoded attr say that it has `size` bytes. Returns what it said before. */
uint32_t tml_perf_restate_attr_size(uint8_t *attr, size_t length, uint32_t size,
                                    bool is_big_endian);

/* Turns a word of such a bitmap into a usual one, or back. */
static inline uint64_t tml_perf_exchange_halves(uint64_t word) {
  return word << 32 | word >> 32;
}

#endif
