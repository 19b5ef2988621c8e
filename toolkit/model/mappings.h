/* Internal: where the machine code of a frame lies, for the consumers that set TML_WANT_MAPPINGS.
 *
 * A tml_frame is public and cannot grow, so for those consumers its `line` also holds a mapping and
 * a flag. `file` is then the source file, or 0: the mapping names the binary. */
#ifndef TML_MODEL_MAPPINGS_H
#define TML_MODEL_MAPPINGS_H

#include "toolkit/model/stream.h"

/* A flag of tml_consumer's `wants`. */
#define TML_WANT_MAPPINGS (1U << 30)

/* It has no padding, because it is interned as bytes. */
typedef struct tml_mapping {
  uint64_t start, end; /* The addresses that it covers. */
  uint64_t offset;     /* Of `start` in the binary. */
  uint32_t path;       /* An id in the symbols' strings, as is the next. */
  uint32_t build_id;   /* Its bytes, not its digits. 0 if it is unknown. */
} tml_mapping;

/* Gives a mapping an id, which is never 0. TML_OK or TML_NO_MEMORY. */
TML_MUST_USE static inline tml_status tml_mapping_intern(tml_symbols *symbols, tml_mapping mapping,
                                                         uint32_t *id) {
  return tml_strings_intern(&symbols->strings, tml_bytes_of(&mapping, sizeof mapping), id);
}

/* Zeroed for the id 0. */
static inline tml_mapping tml_mapping_get(const tml_symbols *symbols, uint32_t id) {
  tml_bytes bytes = tml_strings_get(&symbols->strings, id);
  tml_mapping mapping = {0};
  if (bytes.size == sizeof mapping)
    memcpy(&mapping, bytes.data, sizeof mapping);
  return mapping;
}

/* Marks the `line` of a frame that has a mapping. No source file has 2^63 lines. */
#define TML_LINE_IS_MAPPED (UINT64_C(1) << 63)
#define TML_LINE_IS_INLINED (UINT64_C(1) << 62)

/* The `line` of a frame in a mapping. An inlined frame has the pc of the frame after it. */
static inline uint64_t tml_mapped_line(uint32_t mapping, uint32_t line, bool is_inlined) {
  return TML_LINE_IS_MAPPED | (is_inlined ? TML_LINE_IS_INLINED : 0) |
         (uint64_t)(line % (1U << 30)) << 32 | mapping;
}

/* These three take any frame. */
static inline uint32_t tml_frame_mapping(const tml_frame *frame) {
  return frame->line & TML_LINE_IS_MAPPED ? (uint32_t)frame->line : 0;
}

static inline uint64_t tml_frame_line(const tml_frame *frame) {
  return frame->line & TML_LINE_IS_MAPPED ? (frame->line >> 32) % (1U << 30) : frame->line;
}

static inline bool tml_frame_is_inlined(const tml_frame *frame) {
  return frame->line & TML_LINE_IS_MAPPED && frame->line & TML_LINE_IS_INLINED;
}

#endif
