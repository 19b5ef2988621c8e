/* Tables that give equal strings, and equal stacks, one small id; and a map for other people's ids.
 * A zeroed table is empty. To keep one off the heap, first set its arena with tml_arena_of. */
#ifndef TML_TABLES_H
#define TML_TABLES_H

#include "runtime/memory.h"

TML_BEGIN_PUBLIC

/* Ids count up from 1 in the order of first use. The empty string is always 0. */
typedef struct tml_strings {
  tml_arena arena;
  uint32_t count; /* The newest id. It rises exactly when a string is new. */
  uint32_t slot_count;
  uint64_t *slots;    /* The hash's upper half, then the id; 0 when free. */
  tml_bytes *entries; /* By id - 1. */
} tml_strings;

/* Copies `text` if it is new. TML_OK or TML_NO_MEMORY. */
TML_MUST_USE tml_status tml_strings_intern(tml_strings *table, tml_bytes text, uint32_t *id);

/* The id of `text`, or 0. */
uint32_t tml_strings_find(const tml_strings *table, tml_bytes text);

/* A string with a NUL after it, until the table is cleared. An unknown id gives the empty one. */
static inline tml_bytes tml_strings_get(const tml_strings *table, uint64_t id) {
  return id - 1 < table->count ? table->entries[id - 1] : TML_TEXT("");
}

void tml_strings_clear(tml_strings *table);
void tml_strings_free(tml_strings *table);

/* Two frames are the same only if all four members are. */
typedef struct tml_frame {
  uint64_t pc;
  uint32_t function, file; /* Ids in a string table. */
  uint64_t line;
} tml_frame;

/* Borrowed frames, innermost first. */
typedef struct tml_stack {
  const tml_frame *frames;
  size_t count;
} tml_stack;

/* Ids work as they do for strings: the empty stack is 0, and `frames.count` is the newest. */
typedef struct tml_stacks {
  tml_strings frames;
} tml_stacks;

TML_MUST_USE tml_status tml_stacks_intern(tml_stacks *table, tml_stack stack, uint32_t *id);
tml_stack tml_stacks_get(const tml_stacks *table, uint64_t id);
void tml_stacks_clear(tml_stacks *table);
void tml_stacks_free(tml_stacks *table);

#if __STDC_HOSTED__
typedef struct tml_map_entry {
  uint64_t key, value; /* Free when the value is 0. */
} tml_map_entry;

/* From any number to a number other than 0, in memory that follows the count and not the keys. */
typedef struct tml_map {
  tml_map_entry *entries;
  size_t count, capacity;
} tml_map;

/* The value of `key`, or 0. */
uint64_t tml_map_get(const tml_map *map, uint64_t key);

/* Adds or replaces. `value` must not be 0. TML_OK or TML_NO_MEMORY. */
TML_MUST_USE tml_status tml_map_put(tml_map *map, uint64_t key, uint64_t value);
void tml_map_remove(tml_map *map, uint64_t key);
void tml_map_free(tml_map *map);
#endif

TML_END_PUBLIC
#endif
