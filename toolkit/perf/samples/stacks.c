/* Nearly every address and every stack has been seen before. So a cache turns an address into the
 * id of its frame, and only the short list of those ids is hashed for each sample. What remains is
 * cache misses, so those lists are looked up in batches, whose misses overlap. */
#include "toolkit/perf/samples/stacks.h"

#include "toolkit/perf/samples/session_private.h"

#include <stdlib.h>

enum { DEPTH, STACK, FRAMES };

static bool intern_frame(tml_perf_stacks *stacks, tml_frame frame, uint32_t *id) {
  return tml_strings_intern(&stacks->frames, tml_bytes_of(&frame, sizeof frame), id) == TML_OK;
}

/* Each symbol's name is stored once, so its pointer is a key, and a quicker one than its text. */
static bool intern_function(tml_perf_stacks *stacks, const tml_perf_frame *found,
                            tml_strings *strings, uint32_t *id) {
  uintptr_t place = found->function.size ? (uintptr_t)found->function.data : 0;
  *id = (uint32_t)tml_map_get(&stacks->frame_of_function, place);
  if (*id)
    return true;
  stacks->scratch.size = 0;
  if (!place)
    tml_perf_put_unnamed(&stacks->scratch, found);
  tml_bytes name = place ? found->function : tml_sink_bytes(&stacks->scratch);
  tml_frame frame = {0};
  return !stacks->scratch.failure && tml_strings_intern(strings, name, &frame.function) == TML_OK &&
         tml_strings_intern(strings, found->binary, &frame.file) == TML_OK &&
         intern_frame(stacks, frame, id) &&
         (!place || tml_map_put(&stacks->frame_of_function, place, *id) == TML_OK);
}

static tml_status find_frame(tml_perf_stacks *stacks, tml_perf_session *session,
                             tml_perf_address address, tml_consumer *consumer, uint32_t *id,
                             tml_error *error) {
  tml_perf_frame found;
  tml_status status = tml_perf_session_locate(session, address, &found, error);
  if (status != TML_OK)
    return status;
  if (!intern_function(stacks, &found, &consumer->symbols->strings, id))
    return tml_fail_no_memory(error);
  if (consumer->wants & TML_WANT_NO_ADDRESSES)
    return TML_OK;
  tml_frame frame;
  memcpy(&frame, tml_strings_get(&stacks->frames, *id).data, sizeof frame);
  frame.pc = address.value;
  return intern_frame(stacks, frame, id) ? TML_OK : tml_fail_no_memory(error);
}

/* Never 0, which marks an empty slot of the cache. */
static uint32_t tag_of(tml_perf_stacks *stacks, uint64_t epoch) {
  enum { EPOCH_BITS = 28 };
  if (epoch >> EPOCH_BITS != stacks->epoch_high_bits)
    memset(stacks->cache, 0, sizeof stacks->cache);
  stacks->epoch_high_bits = epoch >> EPOCH_BITS;
  return ((uint32_t)epoch << 1 | 1) * (TML_PERF_CPU_MODE_MASK + 1);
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
  __builtin_prefetch(slot_of(stacks, tml_perf_session_upcoming_ip(session), epoch_tag));
  tml_perf_chain chain = tml_perf_chain_of(entry);
  for (tml_perf_address address; tml_perf_chain_next(&chain, &address);) {
    uint32_t tag = epoch_tag + address.mode;
    tml_perf_cached_frame *slot = slot_of(stacks, address.value, epoch_tag);
    if (TML_UNLIKELY(slot->address != address.value || slot->tag != tag)) {
      uint32_t frame;
      tml_status status = find_frame(stacks, session, address, consumer, &frame, error);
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
  tml_stack stack = {(const void *)stacks->scratch.data, path->depth};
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
  tml_map_free(&stacks->frame_of_function);
  free(stacks->waiting_frames.items);
  free(stacks->known.items);
  tml_map_free(&stacks->known_by_hash);
  tml_sink_free(&stacks->scratch);
}
