/* Internal: the call chains of samples, as stacks in a consumer's symbols. */
#ifndef TML_PERF_STACKS_H
#define TML_PERF_STACKS_H

#include "runtime/sink.h"
#include "toolkit/model/stream.h"
#include "toolkit/perf/session.h"

#define TML_PERF_CACHE_BITS 14

typedef struct tml_perf_cached_frame {
  uint64_t address, epoch_and_mode;
  uint32_t frame;
} tml_perf_cached_frame;

/* Zeroed, it is empty. */
typedef struct tml_perf_stacks {
  tml_strings frames; /* Each is the bytes of a tml_frame. */
  tml_strings paths;  /* Each is the ids of a stack's frames. */
  uint32_t *stack_of_path, *path;
  size_t stack_capacity, path_capacity;
  tml_sink scratch;
  tml_perf_cached_frame cache[1 << TML_PERF_CACHE_BITS];
} tml_perf_stacks;

/* The stack of the session's last sample. Always give the same consumer. */
TML_MUST_USE tml_status tml_perf_stacks_intern(tml_perf_stacks *stacks, tml_perf_session *session,
                                               const tml_perf_entry *entry, tml_consumer *consumer,
                                               uint32_t *stack, tml_error *error);

void tml_perf_stacks_free(tml_perf_stacks *stacks);

#endif
