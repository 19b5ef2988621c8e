/* An arena is a chain of blocks, each of which starts with a pointer to the one before. */
#include "runtime/memory.h"

#include "runtime/bits.h"

#if __STDC_HOSTED__
#include <stdlib.h>
#endif

enum { ARENA_ALIGN = 8, ARENA_LINK = 8, ARENA_FIRST_BLOCK = 4096 };

tml_arena tml_arena_of(void *buffer, size_t size) {
  size_t skipped = tml_padding((size_t)(uintptr_t)buffer, ARENA_ALIGN);
  bool has_room = size > skipped;
  tml_arena arena = {has_room ? (uint8_t *)buffer + skipped : NULL, 0,
                     has_room ? size - skipped : 0, true};
  return arena;
}

#if __STDC_HOSTED__
static bool add_block(tml_arena *arena, size_t size) {
  size_t capacity = ARENA_LINK + size + arena->capacity + arena->capacity / 2;
  if (capacity < ARENA_FIRST_BLOCK)
    capacity = ARENA_FIRST_BLOCK;
  uint8_t *block = arena->fixed ? NULL : (uint8_t *)malloc(capacity);
  if (!block)
    return false;
  memcpy(block, &arena->block, sizeof arena->block);
  *arena = (tml_arena){.block = block, .used = ARENA_LINK, .capacity = capacity};
  return true;
}

static void free_blocks(uint8_t *block) {
  while (block) {
    uint8_t *older;
    memcpy(&older, block, sizeof older);
    free(block);
    block = older;
  }
}

bool tml_grow(void *pointer, size_t *capacity, size_t wanted, size_t item_size) {
  if (wanted > SIZE_MAX / 2 / item_size)
    return false;
  size_t count = *capacity < 4 ? 4 : 2 * *capacity;
  if (count < wanted)
    count = wanted;
  void *items;
  memcpy(&items, pointer, sizeof items);
  items = realloc(items, count * item_size);
  if (!items)
    return false;
  memcpy(pointer, &items, sizeof items);
  *capacity = count;
  return true;
}
#else
#define add_block(arena, size) false
#define free_blocks(block) ((void)(block))
#endif

void *tml_arena_take(tml_arena *arena, size_t size) {
  if (size > SIZE_MAX / 4)
    return NULL;
  size += tml_padding(size, ARENA_ALIGN);
  if ((!arena->block || size > arena->capacity - arena->used) && !add_block(arena, size))
    return NULL;
  arena->used += size;
  return arena->block + arena->used - size;
}

void *tml_arena_alloc(tml_arena *arena, size_t count, size_t size) {
  return size && count > SIZE_MAX / 4 / size ? NULL : tml_arena_take(arena, count * size);
}

bool tml_arena_copy(tml_arena *arena, tml_bytes *bytes) {
  uint8_t *copy = (uint8_t *)tml_arena_take(arena, bytes->size + 1);
  if (!copy)
    return false;
  *tml_append_bytes(copy, bytes->data, bytes->size) = 0;
  bytes->data = copy;
  return true;
}

void tml_arena_clear(tml_arena *arena) {
  arena->used = 0;
  if (!__STDC_HOSTED__ || arena->fixed || !arena->block)
    return;
  uint8_t *older, *none = NULL;
  memcpy(&older, arena->block, sizeof older);
  free_blocks(older);
  memcpy(arena->block, &none, sizeof none);
  arena->used = ARENA_LINK;
}

void tml_arena_free(tml_arena *arena) {
  if (!arena->fixed)
    free_blocks(arena->block);
  *arena = (tml_arena){0};
}
