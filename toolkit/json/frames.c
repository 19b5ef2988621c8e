/* From a tree of frames to stacks. */
#include "toolkit/json/frames.h"

#include "toolkit/json/values.h"

#include <inttypes.h>
#include <stdlib.h>

bool tml_json_frames_find(tml_json_frames *tree, const tml_json_token *key, uint32_t *number) {
  uint32_t count = tree->keys.count;
  if (!TML_RESERVE(tree->frames, tree->capacity, (size_t)count + 2) ||
      tml_strings_intern(&tree->keys, tml_json_body(key), number) != TML_OK)
    return false;
  if (*number > count)
    tree->frames[*number] = (tml_json_frame){0};
  return true;
}

static tml_status make_stack(tml_json_frames *tree, uint32_t leaf, uint64_t most,
                             tml_symbols *symbols, tml_losses *losses, tml_error *error) {
  size_t count = 0;
  uint32_t number = leaf;
  for (; number && tree->frames[number].is_defined; number = tree->frames[number].parent) {
    if (count == tree->keys.count)
      return tml_fail(error, TML_INVALID, 0,
                      "in stackFrames, the parents of \"%.100s\" go in a circle",
                      (const char *)tml_strings_get(&tree->keys, leaf).data);
    if (++tree->frames_made > most)
      return tml_fail(error, TML_INVALID, 0,
                      "the stacks pass the limit for a file of this size, %" PRIu64 " frames",
                      most);
    if (!TML_RESERVE(tree->stack, tree->stack_capacity, count + 1))
      return tml_fail_no_memory(error);
    tree->stack[count++] =
        (tml_frame){.function = tree->frames[number].name, .file = tree->frames[number].category};
  }
  tml_losses_add(losses, "stacks that end at a frame which stackFrames lacks", number != 0);
  tml_stack stack = {tree->stack, count};
  return tml_stacks_intern(&symbols->stacks, stack, &tree->frames[leaf].stack) == TML_OK
             ? TML_OK
             : tml_fail_no_memory(error);
}

tml_status tml_json_frames_resolve(tml_json_frames *tree, uint64_t file_size, tml_symbols *symbols,
                                   uint32_t *number, tml_losses *losses, tml_error *error) {
  if (!*number)
    return TML_OK;
  uint64_t most = TML_JSON_FRAME_ALLOWANCE + TML_JSON_FRAMES_PER_BYTE * file_size;
  tml_status status = tree->frames[*number].stack
                          ? TML_OK
                          : make_stack(tree, *number, most, symbols, losses, error);
  *number = tree->frames[*number].stack;
  return status;
}

void tml_json_frames_use(tml_json_frames *tree, uint32_t number) {
  for (; number && !tree->frames[number].is_used; number = tree->frames[number].parent)
    tree->frames[number].is_used = true;
}

void tml_json_frames_free(tml_json_frames *tree) {
  tml_strings_free(&tree->keys);
  free(tree->frames);
  free(tree->stack);
  *tree = (tml_json_frames){0};
}
