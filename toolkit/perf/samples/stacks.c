/* Nearly every address and every stack has been seen before. So a cache turns an address into the
 * id of its frames, and only the short list of those ids is hashed for each sample. What remains is
 * cache misses, so those lists are looked up in batches, whose misses overlap. */
#include "toolkit/perf/samples/stacks.h"

#include "toolkit/model/mappings.h"
#include "toolkit/perf/samples/session_private.h"

#include <stdlib.h>

enum { DEPTH, STACK, FRAMES };

/* The session stores each name once, so its pointer is a key, and a quicker one than its text. */
static bool intern_name(tml_perf_stacks *stacks, tml_strings *strings, tml_bytes name,
                        uint32_t *id) {
  *id = name.size ? (uint32_t)tml_map_get(&stacks->string_ids, (uintptr_t)name.data) : 0;
  return *id || !name.size ||
         (tml_strings_intern(strings, name, id) == TML_OK &&
          tml_map_put(&stacks->string_ids, (uintptr_t)name.data, *id) == TML_OK);
}

static bool intern_function(tml_perf_stacks *stacks, tml_strings *strings, const tml_place *place,
                            size_t index, uint32_t *id) {
  if (place->functions[index].function.size)
    return intern_name(stacks, strings, place->functions[index].function, id);
  stacks->scratch.size = 0;
  tml_put_unnamed(&stacks->scratch, &place->frame);
  return !stacks->scratch.failure &&
         tml_strings_intern(strings, tml_sink_bytes(&stacks->scratch), id) == TML_OK;
}

static bool intern_mapping(tml_perf_stacks *stacks, tml_symbols *symbols, const tml_place *place,
                           uint32_t *id) {
  const tml_area *area = place->mapping;
  const tml_binary *binary = area->binary;
  tml_bytes build_id =
      binary->program ? binary->program->build_id : tml_build_id_bytes(&binary->build_id);
  tml_mapping mapping = {area->start, area->end, area->offset, 0, 0};
  return intern_name(stacks, &symbols->strings, place->frame.binary, &mapping.path) &&
         tml_strings_intern(&symbols->strings, build_id, &mapping.build_id) == TML_OK &&
         tml_mapping_intern(symbols, mapping, id) == TML_OK;
}

static bool intern_place(tml_perf_stacks *stacks, tml_consumer *consumer, const tml_place *place,
                         uint64_t pc, uint32_t *id) {
  tml_strings *strings = &consumer->symbols->strings;
  uint32_t mapping = 0;
  if (consumer->wants & TML_WANT_MAPPINGS && place->mapping &&
      !intern_mapping(stacks, consumer->symbols, place, &mapping))
    return false;
  tml_frame frames[TML_COUNT(place->functions)];
  for (size_t i = 0; i < place->count; i++) {
    const tml_source_frame *source = &place->functions[i];
    frames[i] = (tml_frame){
        .pc = consumer->wants & TML_WANT_NO_ADDRESSES ? 0 : pc,
        .line = mapping ? tml_mapped_line(mapping, source->line, i + 1 < place->count) : 0};
    if (!intern_function(stacks, strings, place, i, &frames[i].function) ||
        !intern_name(stacks, strings, mapping ? source->file : place->frame.binary,
                     &frames[i].file))
      return false;
  }
  return tml_strings_intern(&stacks->frames, tml_bytes_of(frames, place->count * sizeof *frames),
                            id) == TML_OK;
}

/* From its lowest bit, a tag holds the CPU mode, the details to look up, a 1 and the epoch. */
enum { DETAIL_SHIFT = 3, DETAIL_MASK = 7, EPOCH_SHIFT = 6, EPOCH_BITS = 25 };

/* Where nothing else tells frames apart, all the addresses of a function have the same one. */
static bool find_frames(tml_perf_stacks *stacks, tml_perf_session *session, tml_consumer *consumer,
                        tml_place *place, uint64_t pc, unsigned details, uint32_t *id) {
  uintptr_t symbol = (uintptr_t)place->frame.function.data;
  bool is_shared =
      !details && consumer->wants & TML_WANT_NO_ADDRESSES && place->frame.function.size;
  *id = is_shared ? (uint32_t)tml_map_get(&stacks->frames_by_symbol, symbol) : 0;
  return *id || (tml_perf_session_complete(session, place, details) &&
                 intern_place(stacks, consumer, place, pc, id) &&
                 (!is_shared || tml_map_put(&stacks->frames_by_symbol, symbol, *id) == TML_OK));
}

static bool holds(const tml_perf_cached_frame *slot, uint64_t address, uint32_t tag) {
  return slot->address == address && slot->tag == tag;
}

/* Brings an address into the first slot of a pair. What was there moves to the second. */
static tml_status fill_slot(tml_perf_stacks *stacks, tml_perf_session *session,
                            tml_perf_address address, uint32_t tag, tml_consumer *consumer,
                            tml_perf_cached_frame *pair, tml_error *error) {
  tml_perf_cached_frame found = pair[1];
  if (!holds(&found, address.value, tag)) {
    tml_place place;
    found = (tml_perf_cached_frame){address.value, tag, 0};
    if (tml_perf_session_find(session, address, &place, error) != TML_OK)
      return error->status;
    if (!find_frames(stacks, session, consumer, &place, address.value,
                     tag >> DETAIL_SHIFT & DETAIL_MASK, &found.frame))
      return tml_fail_no_memory(error);
  }
  pair[1] = pair[0];
  pair[0] = found;
  return TML_OK;
}

/* Never 0, which marks an empty slot of the cache. */
static uint32_t tag_of(tml_perf_stacks *stacks, uint64_t epoch) {
  if (epoch >> EPOCH_BITS != stacks->epoch_high_bits)
    memset(stacks->cache, 0, sizeof stacks->cache);
  stacks->epoch_high_bits = epoch >> EPOCH_BITS;
  return ((uint32_t)epoch << 1 | 1) << EPOCH_SHIFT;
}

static tml_perf_cached_frame *slot_of(tml_perf_stacks *stacks, uint64_t address, uint32_t tag) {
  return stacks
      ->cache[(address + (tag >> EPOCH_SHIFT)) * TML_GOLDEN_RATIO >> (64 - TML_PERF_CACHE_BITS)];
}

/* Takes addresses off the chain for as long as the cache has them, and lists their frames. */
static uint32_t *take_cached(tml_perf_stacks *stacks, tml_perf_chain *chain, uint32_t tag,
                             uint32_t *frames) {
  const tml_perf_u64_list ips = chain->ips;
  size_t next = chain->next;
  for (tag += chain->mode; next < ips.count; next++) {
    uint64_t address = tml_perf_u64_at(&ips, next);
    const tml_perf_cached_frame *slot = slot_of(stacks, address, tag);
    if (!holds(slot, address, tag) || address >= TML_PERF_CONTEXT_MAX)
      break;
    *frames++ = slot->frame;
  }
  chain->next = next;
  return frames;
}

static uint64_t hash_of(const uint32_t *frames, size_t depth) {
  uint64_t hash = depth % 2 ? frames[depth - 1] : 0;
  for (size_t i = 0; i + 1 < depth; i += 2) {
    hash = (hash + (frames[i] | (uint64_t)frames[i + 1] << 32)) * TML_GOLDEN_RATIO;
    hash ^= hash >> 32;
  }
  return hash;
}

tml_status tml_perf_stacks_add(tml_perf_stacks *stacks, tml_perf_session *session,
                               const tml_perf_entry *entry, tml_consumer *consumer, uint32_t *stack,
                               tml_error *error) {
  size_t most = entry->item.record.sample.ips.count + 1;
  tml_perf_ids *ids = &stacks->waiting_frames;
  if (!TML_RESERVE(ids->items, ids->capacity, ids->count + most))
    return tml_fail_no_memory(error);
  uint32_t epoch_tag = tag_of(stacks, entry->epoch);
  uint32_t *frames = ids->items + ids->count, *end = frames;
  unsigned for_callers;
  unsigned details =
      tml_perf_session_details(session, consumer->wants & TML_WANT_MAPPINGS, &for_callers);
  __builtin_prefetch(slot_of(stacks, tml_perf_session_upcoming_ip(session), epoch_tag));
  tml_perf_chain chain = tml_perf_chain_of(entry);
  for (tml_perf_address address; tml_perf_chain_next(&chain, &address); details = for_callers) {
    uint32_t tag = epoch_tag + (details << DETAIL_SHIFT) + address.mode;
    tml_perf_cached_frame *slot = slot_of(stacks, address.value, tag);
    if (TML_UNLIKELY(!holds(slot, address.value, tag)) &&
        fill_slot(stacks, session, address, tag, consumer, slot, error) != TML_OK)
      return error->status;
    *end++ = slot->frame;
    end = take_cached(stacks, &chain, epoch_tag + (for_callers << DETAIL_SHIFT), end);
  }
  size_t depth = (size_t)(end - frames);
  stacks->waiting[stacks->waiting_count++] =
      (tml_perf_path){ids->count, depth, hash_of(frames, depth), stack};
  ids->count += depth;
  return TML_OK;
}

static bool intern_path(tml_perf_stacks *stacks, const tml_perf_path *path, tml_stacks *table) {
  const uint32_t *frames = stacks->waiting_frames.items + path->start;
  tml_perf_ids *known = &stacks->known;
  stacks->scratch.size = 0;
  for (size_t i = 0; i < path->depth; i++)
    tml_put(&stacks->scratch, tml_strings_get(&stacks->frames, frames[i]));
  tml_stack stack = {(const void *)stacks->scratch.data, stacks->scratch.size / sizeof(tml_frame)};
  if (stacks->scratch.failure || tml_stacks_intern(table, stack, path->stack) != TML_OK ||
      !TML_RESERVE(known->items, known->capacity, known->count + FRAMES + path->depth) ||
      tml_map_put(&stacks->known_by_hash, path->hash, known->count + FRAMES) != TML_OK)
    return false;
  uint32_t *kept = known->items + known->count;
  kept[DEPTH] = (uint32_t)path->depth;
  kept[STACK] = *path->stack;
  memcpy(kept + FRAMES, frames, path->depth * sizeof *frames);
  known->count += FRAMES + path->depth;
  return true;
}

static bool find_path(const tml_perf_stacks *stacks, const tml_perf_path *path, uint64_t place) {
  const uint32_t *kept = place ? stacks->known.items + place - FRAMES : NULL;
  if (!kept || kept[DEPTH] != path->depth ||
      memcmp(kept + FRAMES, stacks->waiting_frames.items + path->start,
             path->depth * sizeof *kept) != 0)
    return false;
  *path->stack = kept[STACK];
  return true;
}

bool tml_perf_stacks_flush(tml_perf_stacks *stacks, tml_consumer *consumer) {
  uint64_t places[TML_PERF_STACK_BATCH];
  size_t count = stacks->waiting_count;
  for (size_t i = 0; i < count; i++)
    places[i] = tml_map_get(&stacks->known_by_hash, stacks->waiting[i].hash);
  for (size_t i = 0; i < count; i++)
    if (places[i])
      __builtin_prefetch(stacks->known.items + places[i]);
  for (size_t i = 0; i < count; i++)
    if (!find_path(stacks, &stacks->waiting[i], places[i]) &&
        !intern_path(stacks, &stacks->waiting[i], &consumer->symbols->stacks))
      return false;
  stacks->waiting_count = stacks->waiting_frames.count = 0;
  return true;
}

void tml_perf_stacks_free(tml_perf_stacks *stacks) {
  tml_strings_free(&stacks->frames);
  tml_map_free(&stacks->string_ids);
  tml_map_free(&stacks->frames_by_symbol);
  free(stacks->waiting_frames.items);
  free(stacks->known.items);
  tml_map_free(&stacks->known_by_hash);
  tml_sink_free(&stacks->scratch);
}
