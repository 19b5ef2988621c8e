/* Internal: the tree of a file's frames, which it may define before or after it uses them. */
#ifndef TML_JSON_FRAMES_H
#define TML_JSON_FRAMES_H

#include "toolkit/base/named.h"
#include "toolkit/io/losses.h"
#include "toolkit/model/stream.h"

/* A tree is much smaller than its stacks. All distinct stacks together may have this many frames,
 * and TML_JSON_FRAMES_PER_BYTE more for each byte of the file. */
#define TML_JSON_FRAME_ALLOWANCE (UINT64_C(4) << 20)
#define TML_JSON_FRAMES_PER_BYTE 2

typedef struct tml_json_frame {
  uint32_t parent, name, category, line;
  bool is_defined;
  bool is_hidden; /* It is in the tree, and in no stack. */
  bool is_leaf;   /* An event has it as its stack. */
  uint32_t walk;  /* The last leaf whose stack passed through it. */
  bool is_used;   /* A cut keeps it. */
} tml_json_frame;

/* Frames are numbered from 1, and 0 is none. */
typedef struct tml_json_frames {
  tml_named table; /* By the text of a key, so 7 and "7" are the same. */
  tml_frame *stack;
  size_t stack_capacity;
  uint64_t frames_made;
} tml_json_frames;

static inline tml_json_frame *tml_json_frame_at(const tml_json_frames *tree, uint32_t number) {
  return tml_named_at(&tree->table, number);
}

/* Keeps what was known of the frame before: that it is a leaf, and any parent. */
void tml_json_frames_define(tml_json_frames *tree, uint32_t number, tml_json_frame frame);

/* Makes the stack of each frame that `is_leaf`, and an array of their ids by number, which the
 * caller frees. Names are ids in `symbols` already. */
TML_MUST_USE tml_status tml_json_frames_resolve(tml_json_frames *tree, uint64_t file_size,
                                                tml_symbols *symbols, uint32_t **stacks,
                                                tml_losses *losses, tml_error *error);

/* Marks a frame and its callers as used. */
void tml_json_frames_use(tml_json_frames *tree, uint32_t number);

void tml_json_frames_free(tml_json_frames *tree);

#endif
