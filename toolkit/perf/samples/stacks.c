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

static tml_status find_frames(tml_perf_stacks *stacks, tml_perf_session *session,
                              tml_perf_address address, uint32_t tag, tml_consumer *consumer,
                              uint32_t *id, tml_error *error) {
  tml_place place;
  tml_status status =
      tml_perf_session_resolve(session, address, tag >> DETAIL_SHIFT & DETAIL_MASK, &place, error);
  return status != TML_OK || intern_place(stacks, consumer, &place, address.value, id)
             ? status
             : tml_fail_no_memory(error);
}

/* Never 0, which marks an empty slot of the cache. */
static uint32_t tag_of(tml_perf_stacks *stacks, uint64_t epoch) {
  if (epoch >> EPOCH_BITS != stacks->epoch_high_bits)
    memset(stacks->cache, 0, sizeof stacks->cache);
  stacks->epoch_high_bits = epoch >> EPOCH_BITS;
  return ((uint32_t)epoch << 1 | 1) << EPOCH_SHIFT;
}

static tml_perf_cached_frame *slot_of(tml_perf_stacks *stacks, uint64_t address,
                                      uint32_t epoch_tag) {
  return &stacks->cache[(address + epoch_tag) * TML_GOLDEN_RATIO >> (64 - TML_PERF_CACHE_BITS)];
}

tml_status tml_perf_stacks_add(tml_perf_stacks *stacks, tml_perf_session *session,
                               const tml_perf_entry *entry, tml_consumer *consumer, uint32_t *stack,
                               tml_error *error) {
  size_t most = entry->item.record.sample.ips.count + 1;
  tml_perf_ids *ids = &stacks->waiting_frames;
  if (!TML_RESERVE(ids->items, ids->capacity, ids->count + most))
    return tml_fail_no_memory(error);
  uint32_t epoch_tag = tag_of(stacks, entry->epoch), depth = 0;
  uint32_t *frames = ids->items + ids->count;
  uint64_t hash = 0;
  unsigned caller_details;
  __builtin_prefetch(slot_of(stacks, tml_perf_session_upcoming_ip(session), epoch_tag));
  unsigned details =
      tml_perf_session_details(session, consumer->wants & TML_WANT_MAPPINGS, &caller_details);
  uint32_t base_tag = epoch_tag + (details << DETAIL_SHIFT);
  tml_perf_chain chain = tml_perf_chain_of(entry);
  for (tml_perf_address address; tml_perf_chain_next(&chain, &address);) {
    uint32_t tag = base_tag + address.mode;
    base_tag = epoch_tag + (caller_details << DETAIL_SHIFT);
    tml_perf_cached_frame *slot = slot_of(stacks, address.value, epoch_tag);
    if (TML_UNLIKELY(slot->address != address.value || slot->tag != tag)) {
      uint32_t frame;
      tml_status status = find_frames(stacks, session, address, tag, consumer, &frame, error);
      if (status != TML_OK)
        return status;
      *slot = (tml_perf_cached_frame){address.value, tag, frame};
    }
    frames[depth++] = slot->frame;
    hash = (hash + slot->frame) * TML_GOLDEN_RATIO;
  }
  stacks->waiting[stacks->waiting_count++] = (tml_perf_path){ids->count, depth, hash, stack};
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
  free(stacks->waiting_frames.items);
  free(stacks->known.items);
  tml_map_free(&stacks->known_by_hash);
  tml_sink_free(&stacks->scratch);
}
