/* From a tree of frames to stacks. */
#include "toolkit/json/frames.h"

#include <inttypes.h>
#include <stdlib.h>

static tml_status make_stack(tml_json_frames *tree, uint32_t leaf, uint64_t most,
                             tml_symbols *symbols, tml_losses *losses, tml_error *error) {
  size_t count = 0;
  uint32_t number = leaf;
  for (; number && tml_json_frame_at(tree, number)->is_defined;
       number = tml_json_frame_at(tree, number)->parent) {
    if (count == tree->table.keys.count)
      return tml_fail(error, TML_INVALID, 0,
                      "in stackFrames, the parents of \"%.100s\" go in a circle",
                      (const char *)tml_strings_get(&tree->table.keys, leaf).data);
    if (++tree->frames_made > most)
      return tml_fail(error, TML_INVALID, 0,
                      "the stacks pass the limit for a file of this size, %" PRIu64 " frames",
                      most);
    if (!TML_RESERVE(tree->stack, tree->stack_capacity, count + 1))
      return tml_fail_no_memory(error);
    tree->stack[count++] = (tml_frame){.function = tml_json_frame_at(tree, number)->name,
                                       .file = tml_json_frame_at(tree, number)->category};
  }
  tml_losses_add(losses, "stacks that end at a frame which stackFrames lacks", number != 0);
  tml_stack stack = {tree->stack, count};
  return tml_stacks_intern(&symbols->stacks, stack, &tml_json_frame_at(tree, leaf)->stack) == TML_OK
             ? TML_OK
             : tml_fail_no_memory(error);
}

tml_status tml_json_frames_resolve(tml_json_frames *tree, uint64_t file_size, tml_symbols *symbols,
                                   uint32_t *number, tml_losses *losses, tml_error *error) {
  if (!*number)
    return TML_OK;
  uint64_t most = TML_JSON_FRAME_ALLOWANCE + TML_JSON_FRAMES_PER_BYTE * file_size;
  tml_status status = tml_json_frame_at(tree, *number)->stack
                          ? TML_OK
                          : make_stack(tree, *number, most, symbols, losses, error);
  *number = tml_json_frame_at(tree, *number)->stack;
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
