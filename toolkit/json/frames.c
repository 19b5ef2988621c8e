/* From a tree of frames to stacks. */
#include "toolkit/json/frames.h"

#include <inttypes.h>
#include <stdlib.h>

void tml_json_frames_define(tml_json_frames *tree, uint32_t number, tml_json_frame frame) {
  tml_json_frame *entry = tml_json_frame_at(tree, number);
  frame.is_leaf = entry->is_leaf;
  frame.parent = frame.parent ? frame.parent : entry->parent;
  *entry = frame;
}

static tml_status make_stack(tml_json_frames *tree, uint32_t leaf, uint64_t most,
                             tml_symbols *symbols, uint32_t *id, tml_losses *losses,
                             tml_error *error) {
  size_t count = 0;
  uint32_t number = leaf;
  for (tml_json_frame *frame; number && (frame = tml_json_frame_at(tree, number))->is_defined;
       number = frame->parent) {
    if (frame->walk == leaf) {
      tml_losses_add(losses, "stacks whose frames go in a circle, cut short", 1);
      number = 0;
      break;
    }
    frame->walk = leaf;
    if (++tree->frames_made > most)
      return tml_fail(error, TML_INVALID, 0,
                      "the stacks pass the limit for a file of this size, %" PRIu64 " frames",
                      most);
    if (!TML_RESERVE(tree->stack, tree->stack_capacity, count + 1))
      return tml_fail_no_memory(error);
    tree->stack[count] = (tml_frame){0, frame->name, frame->category, frame->line};
    count += !frame->is_hidden;
  }
  tml_losses_add(losses, "stacks that end at a frame which the file lacks", number != 0);
  tml_stack stack = {tree->stack, count};
  return tml_stacks_intern(&symbols->stacks, stack, id) == TML_OK ? TML_OK
                                                                  : tml_fail_no_memory(error);
}

tml_status tml_json_frames_resolve(tml_json_frames *tree, uint64_t file_size, tml_symbols *symbols,
                                   uint32_t **stacks, tml_losses *losses, tml_error *error) {
  uint64_t most = TML_JSON_FRAME_ALLOWANCE + TML_JSON_FRAMES_PER_BYTE * file_size;
  uint32_t end = tml_named_end(&tree->table);
  *stacks = calloc((size_t)end + 1, sizeof **stacks);
  tml_status status = *stacks ? TML_OK : tml_fail_no_memory(error);
  for (uint32_t i = 1; status == TML_OK && i < end; i++)
    if (tml_json_frame_at(tree, i)->is_leaf)
      status = make_stack(tree, i, most, symbols, &(*stacks)[i], losses, error);
  return status;
}

void tml_json_frames_use(tml_json_frames *tree, uint32_t number) {
  for (; number && !tml_json_frame_at(tree, number)->is_used;
       number = tml_json_frame_at(tree, number)->parent)
    tml_json_frame_at(tree, number)->is_used = true;
}

void tml_json_frames_free(tml_json_frames *tree) {
  tml_named_free(&tree->table);
  free(tree->stack);
}
