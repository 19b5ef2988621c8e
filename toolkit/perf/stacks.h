/* Internal: the call chains of samples, as stacks in a consumer's symbols. */
#ifndef TML_PERF_STACKS_H
#define TML_PERF_STACKS_H

#include "runtime/sink.h"
#include "toolkit/model/stream.h"
#include "toolkit/perf/session.h"

#define TML_PERF_CACHE_BITS 15

typedef struct tml_perf_cached_frame {
  uint64_t address;
  uint32_t tag; /* Of the epoch and the mode. */
  uint32_t frame;
} tml_perf_cached_frame;

/* Zeroed, it is empty. */
typedef struct tml_perf_stacks {
  tml_strings frames;        /* Each is the bytes of a tml_frame. */
  tml_map frame_of_function; /* By the place of its name, to a frame with no pc. */
  /* A path is a depth, the id of a stack, and the ids of its frames. They lie end to end. */
  uint32_t *paths;
  size_t used, capacity;
  tml_map path_of_hash; /* To where its frames start. */
  tml_sink scratch;
  uint64_t era; /* The bits that all tags lack. */
  tml_perf_cached_frame cache[1 << TML_PERF_CACHE_BITS];
} tml_perf_stacks;

/* The stack of the session's last sample. Always give the same consumer. */
TML_MUST_USE tml_status tml_perf_stacks_intern(tml_perf_stacks *stacks, tml_perf_session *session,
                                               const tml_perf_entry *entry, tml_consumer *consumer,
                                               uint32_t *stack, tml_error *error);

void tml_perf_stacks_free(tml_perf_stacks *stacks);

#endif
