/* Nearly every address and every stack has been seen before. So a cache turns an address into the
 * id of its frame, and only the short list of those ids is hashed for each sample. */
#include "toolkit/perf/stacks.h"

#include "toolkit/perf/session_private.h"

#include <stdlib.h>

static tml_status intern_frame(tml_perf_stacks *stacks, tml_perf_session *session,
                               tml_perf_address address, tml_consumer *consumer, uint32_t *id,
                               tml_error *error) {
  tml_perf_frame found;
  tml_status status = tml_perf_session_locate(session, address, &found, error);
  if (status != TML_OK)
    return status;
  if (!found.function.size) {
    stacks->scratch.size = 0;
    tml_perf_put_unnamed(&stacks->scratch, &found);
    found.function = tml_sink_bytes(&stacks->scratch);
  }
  tml_strings *strings = &consumer->symbols->strings;
  tml_frame frame = {.pc = consumer->wants & TML_WANT_NO_ADDRESSES ? 0 : address.value};
  if (stacks->scratch.failure ||
      tml_strings_intern(strings, found.function, &frame.function) != TML_OK ||
      tml_strings_intern(strings, found.binary, &frame.file) != TML_OK ||
      tml_strings_intern(&stacks->frames, tml_bytes_of(&frame, sizeof frame), id) != TML_OK)
    return tml_fail_no_memory(error);
  return TML_OK;
}

static bool intern_path(tml_perf_stacks *stacks, size_t depth, tml_stacks *table, uint32_t *stack) {
  uint32_t known = stacks->paths.count, id;
  tml_bytes path = tml_bytes_of(stacks->path, depth * sizeof *stacks->path);
  if (!TML_RESERVE(stacks->stack_of_path, stacks->stack_capacity, (size_t)known + 1) ||
      tml_strings_intern(&stacks->paths, path, &id) != TML_OK)
    return false;
  if (id > known) {
    stacks->scratch.size = 0;
    for (size_t i = 0; i < depth; i++)
      tml_put(&stacks->scratch, tml_strings_get(&stacks->frames, stacks->path[i]));
    tml_stack frames = {(const void *)stacks->scratch.data, depth};
    if (stacks->scratch.failure ||
        tml_stacks_intern(table, frames, &stacks->stack_of_path[id - 1]) != TML_OK)
      return false;
  }
  *stack = id ? stacks->stack_of_path[id - 1] : 0;
  return true;
}

tml_status tml_perf_stacks_intern(tml_perf_stacks *stacks, tml_perf_session *session,
                                  const tml_perf_entry *entry, tml_consumer *consumer,
                                  uint32_t *stack, tml_error *error) {
  if (!TML_RESERVE(stacks->path, stacks->path_capacity, entry->item.record.sample.ips.count + 1))
    return tml_fail_no_memory(error);
  uint64_t epoch = entry->epoch * (TML_PERF_CPU_MODE_MASK + 1);
  uint32_t *next = stacks->path;
  tml_perf_chain chain = tml_perf_chain_of(entry);
  for (tml_perf_address address; tml_perf_chain_next(&chain, &address);) {
    uint64_t tag = epoch + address.mode,
             hash = (address.value + tag) * UINT64_C(0x9e3779b97f4a7c15);
    tml_perf_cached_frame *slot = &stacks->cache[hash >> (64 - TML_PERF_CACHE_BITS)];
    if (TML_UNLIKELY(slot->address != address.value || slot->epoch_and_mode != tag)) {
      uint32_t frame;
      tml_status status = intern_frame(stacks, session, address, consumer, &frame, error);
      if (status != TML_OK)
        return status;
      *slot = (tml_perf_cached_frame){address.value, tag, frame};
    }
    *next++ = slot->frame;
  }
  return intern_path(stacks, (size_t)(next - stacks->path), &consumer->symbols->stacks, stack)
             ? TML_OK
             : tml_fail_no_memory(error);
}

void tml_perf_stacks_free(tml_perf_stacks *stacks) {
  tml_strings_free(&stacks->frames);
  tml_strings_free(&stacks->paths);
  free(stacks->stack_of_path);
  free(stacks->path);
  tml_sink_free(&stacks->scratch);
}
