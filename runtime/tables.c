/* Open addressing with linear probing. No table is more than half full, so every probe ends. */
#include "runtime/tables.h"

#include "runtime/bits.h"

#if __STDC_HOSTED__
static uint64_t mix_hash(uint64_t value) {
  value = (value ^ value >> 32) * TML_GOLDEN_RATIO;
  return value ^ value >> 29;
}

/* All of a text of 8 bytes or fewer, and otherwise its last 8. Loads that overlap need no loop. */
static inline uint64_t last_word_of(tml_bytes text) {
  const uint8_t *end = text.data + text.size;
  if (text.size >= 8)
    return tml_load_le(end - 8, 8);
  if (text.size >= 4)
    return tml_load_le(text.data, 4) << 32 | tml_load_le(end - 4, 4);
  return (uint64_t)text.data[0] << 16 | (uint64_t)text.data[text.size / 2] << 8 | end[-1];
}

/* The text is not empty. */
static inline uint32_t hash_text(tml_bytes text) {
  uint64_t hash = text.size * UINT64_C(0xd6e8feb86659fd93);
  for (size_t i = 0; i + 8 < text.size; i += 8)
    hash = mix_hash(hash ^ tml_load_le(text.data + i, 8));
  return (uint32_t)(mix_hash(hash ^ last_word_of(text)) >> 32);
}

static inline bool is_same_text(tml_bytes a, tml_bytes b) {
  return a.size == b.size && last_word_of(a) == last_word_of(b) &&
         (a.size <= 8 || memcmp(a.data, b.data, a.size - 8) == 0);
}
#else
/* FNV-1a. On a small processor, the products above would be calls. */
static uint32_t hash_text(tml_bytes text) {
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < text.size; i++)
    hash = (hash ^ text.data[i]) * 16777619U;
  return hash ^ hash >> 16;
}
#define is_same_text tml_bytes_equal
#endif

/* The slot that holds `text`, or the free one where it belongs. */
static inline uint64_t *find_slot(const tml_strings *table, tml_bytes text, uint32_t hash) {
  for (uint32_t i = hash;; i++) {
    uint64_t *slot = &table->slots[i & (table->slot_count - 1)];
    if (!*slot || (*slot >> 32 == hash && is_same_text(table->entries[(uint32_t)*slot - 1], text)))
      return slot;
  }
}

static bool grow_strings(tml_strings *table) {
  uint32_t slot_count = table->slot_count ? 2 * table->slot_count : 16;
  size_t slot_size = sizeof(uint64_t) + sizeof(tml_bytes) / 2;
  uint64_t *slots =
      slot_count ? (uint64_t *)tml_arena_take(&table->arena, slot_count * slot_size) : NULL;
  if (!slots)
    return false;
  tml_bytes *entries = (tml_bytes *)(void *)(slots + slot_count);
  memset(slots, 0, slot_count * sizeof *slots);
  for (uint32_t i = 0; i < table->slot_count; i++) {
    if (!table->slots[i])
      continue;
    uint32_t at = (uint32_t)(table->slots[i] >> 32);
    while (slots[at & (slot_count - 1)])
      at++;
    slots[at & (slot_count - 1)] = table->slots[i];
  }
  tml_append_bytes((uint8_t *)entries, table->entries, table->count * sizeof *entries);
  table->slots = slots;
  table->entries = entries;
  table->slot_count = slot_count;
  return true;
}

uint32_t tml_strings_find(const tml_strings *table, tml_bytes text) {
  return table->count && text.size ? (uint32_t)*find_slot(table, text, hash_text(text)) : 0;
}

tml_status tml_strings_intern(tml_strings *table, tml_bytes text, uint32_t *id) {
  *id = tml_strings_find(table, text);
  if (*id || !text.size)
    return TML_OK;
  if (table->count == table->slot_count / 2 && !grow_strings(table))
    return TML_NO_MEMORY;
  if (!tml_arena_copy(&table->arena, &text))
    return TML_NO_MEMORY;
  table->entries[table->count] = text;
  *id = ++table->count;
  uint32_t hash = hash_text(text);
  *find_slot(table, text, hash) = (uint64_t)hash << 32 | *id;
  return TML_OK;
}

void tml_strings_clear(tml_strings *table) {
  tml_arena_clear(&table->arena);
  table->count = table->slot_count = 0;
}

void tml_strings_free(tml_strings *table) {
  tml_arena_free(&table->arena);
  memset(table, 0, sizeof *table);
}

/* A frame has no padding and the arena aligns its copies, so a stack can be stored as a string. */
TML_STATIC_ASSERT(sizeof(tml_frame) == 24, "a frame has no padding");

tml_status tml_stacks_intern(tml_stacks *table, tml_stack stack, uint32_t *id) {
  return tml_strings_intern(&table->frames,
                            tml_bytes_of(stack.frames, stack.count * sizeof(tml_frame)), id);
}

tml_stack tml_stacks_get(const tml_stacks *table, uint64_t id) {
  tml_bytes bytes = tml_strings_get(&table->frames, id);
  return (tml_stack){bytes.size ? (const tml_frame *)(const void *)bytes.data : NULL,
                     bytes.size / sizeof(tml_frame)};
}

void tml_stacks_clear(tml_stacks *table) {
  tml_strings_clear(&table->frames);
}

void tml_stacks_free(tml_stacks *table) {
  tml_strings_free(&table->frames);
}

#if __STDC_HOSTED__
#include <stdlib.h>

static size_t home_of(const tml_map *map, uint64_t key) {
  return (size_t)mix_hash(key) & (map->capacity - 1);
}

static inline tml_map_entry *find_entry(const tml_map *map, uint64_t key) {
  size_t i = home_of(map, key);
  while (map->entries[i].value && map->entries[i].key != key)
    i = (i + 1) & (map->capacity - 1);
  return &map->entries[i];
}

/* A small map is kept sparse, as a second probe costs a mispredicted branch and room costs little.
 */
static bool is_map_full(const tml_map *map) {
  return map->count >= map->capacity / (map->capacity < 1024 ? 8 : 2);
}

static TML_COLD bool grow_map(tml_map *map) {
  tml_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
  grown.entries = (tml_map_entry *)calloc(grown.capacity, sizeof *grown.entries);
  if (!grown.entries)
    return false;
  for (size_t i = 0; i < map->capacity; i++)
    if (map->entries[i].value)
      *find_entry(&grown, map->entries[i].key) = map->entries[i];
  free(map->entries);
  *map = grown;
  return true;
}

uint64_t tml_map_get(const tml_map *map, uint64_t key) {
  return map->capacity ? find_entry(map, key)->value : 0;
}

tml_status tml_map_put(tml_map *map, uint64_t key, uint64_t value) {
  if (is_map_full(map) && !grow_map(map))
    return TML_NO_MEMORY;
  tml_map_entry *entry = find_entry(map, key);
  map->count += entry->value == 0;
  *entry = (tml_map_entry){key, value};
  return TML_OK;
}

void tml_map_remove(tml_map *map, uint64_t key) {
  const tml_map_entry *entry = map->capacity ? find_entry(map, key) : NULL;
  if (!entry || !entry->value)
    return;
  /* Each later entry of the run moves into the hole, unless its home lies after the hole. */
  size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries);
  for (size_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
    if (((i - home_of(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
      map->entries[hole] = map->entries[i];
      hole = i;
    }
  }
  map->entries[hole].value = 0;
  map->count--;
}

void tml_map_free(tml_map *map) {
  free(map->entries);
  *map = (tml_map){0};
}
#endif
