/* Internal: the call chains of samples, as stacks in a consumer's symbols. */
#ifndef TML_PERF_SAMPLES_STACKS_H
#define TML_PERF_SAMPLES_STACKS_H

#include "runtime/sink.h"
#include "toolkit/model/stream.h"
#include "toolkit/perf/session.h"

#define TML_PERF_CACHE_BITS 15

typedef struct tml_perf_cached_frame {
  uint64_t address;
  uint32_t tag; /* Of the epoch and the mode. */
  uint32_t frame;
} tml_perf_cached_frame;

/* The most samples that may wait for their stacks. */
#define TML_PERF_STACK_BATCH 32

/* The ids of a sample's frames. */
typedef struct tml_perf_path {
  size_t start, depth;
  uint64_t hash;
  uint32_t *stack;
} tml_perf_path;

typedef struct tml_perf_ids {
  uint32_t *items;
  size_t count, capacity;
} tml_perf_ids;

/* Zeroed, it is empty. */
typedef struct tml_perf_stacks {
  tml_strings frames;       /* Each is the bytes of the tml_frames at one address. */
  tml_map string_ids;       /* From the pointer of a name to its id in the consumer's strings. */
  tml_map frames_by_symbol; /* From the pointer of a symbol's name to its id in `frames`. */
  tml_perf_path waiting[TML_PERF_STACK_BATCH];
  size_t waiting_count;
  tml_perf_ids waiting_frames;
  tml_perf_ids known;    /* For each path: its depth, its stack and its frames. */
  tml_map known_by_hash; /* To where the frames start. */
  tml_sink scratch;
  uint64_t epoch_high_bits; /* The bits of the epoch that all tags lack. */
  tml_perf_cached_frame cache[1 << TML_PERF_CACHE_BITS][2];
} tml_perf_stacks;

/* Looks up the frames of the session's last sample. The next tml_perf_stacks_flush sets `*stack`.
 * Always give the same consumer. */
TML_MUST_USE tml_status tml_perf_stacks_add(tml_perf_stacks *stacks, tml_perf_session *session,
                                            const tml_perf_entry *entry, tml_consumer *consumer,
                                            uint32_t *stack, tml_error *error);

/* False without memory. */
TML_MUST_USE bool tml_perf_stacks_flush(tml_perf_stacks *stacks, tml_consumer *consumer);

void tml_perf_stacks_free(tml_perf_stacks *stacks);

#endif
