/* Internal: one generation of a trace from Go 1.22 on, held in memory with its tables.
 *
 * A generation's batches come in any order, and its tables last, so none of its events can be read
 * before all of it has. */
#ifndef TML_GO_READ_GENERATION_H
#define TML_GO_READ_GENERATION_H

#include "runtime/file.h"
#include "toolkit/base/keyed.h"
#include "toolkit/go/event.h"

/* Go's own limits: its runtime cuts strings and stacks to them, and its reader refuses more. */
#define TML_GO_MAX_STRING 1024
#define TML_GO_MAX_FRAMES 128

/* Nanoseconds: 285 years. It leaves room to part events that have one time. */
#define TML_GO_MAX_TIME INT64_C(9000000000000000000)

typedef struct tml_go_chunk {
  uint64_t thread, ticks; /* From its EventBatch. */
  uint64_t offset;        /* Of `records` in the input. */
  tml_bytes records;
  struct tml_go_chunk *next;
} tml_go_chunk;

typedef struct tml_go_chain {
  uint64_t thread;
  tml_go_chunk *first, *last;
  size_t size; /* Of all their records. */
} tml_go_chain;

typedef struct tml_go_sample {
  int64_t time;
  uint64_t offset;
  tml_go2_cpu_sample record;
} tml_go_sample;

/* Ids below `direct` are their own index. The runtime writes no others; those get indexes after. */
typedef struct tml_go_numbering {
  size_t direct, count, capacity;
  tml_map others;
} tml_go_numbering;

/* A zeroed one is empty. */
typedef struct tml_go_generation {
  uint64_t number;
  uint64_t offset, end_offset;
  uint64_t first_ticks;
  double tick;         /* Nanoseconds. */
  uint64_t whole_tick; /* The same, if it is a small whole number; or 0. */
  tml_go_sync sync;    /* All but `n`. */
  tml_entries entries;
  bool is_renumbered; /* Its records need tml_go_generation_renumber. */

  tml_keyed threads;      /* The chains of batches of events, in the order of each one's first. */
  tml_go_sample *samples; /* In time order. */
  size_t sample_count, sample_capacity;

  /* The rest is private. */
  tml_go2_params params;
  tml_go_chain string_chunks, stack_chunks, sample_chunks, sync_chunks;
  bool ends_with_strings;
  tml_go_batch *batches;
  size_t batch_capacity;
  tml_string *strings;
  tml_calls *stacks;
  tml_go_numbering string_ids, stack_ids;
  tml_arena arena;
  struct tml_go_slab *slabs, *slab; /* The first, and the one being filled. */
} tml_go_generation;

static inline const tml_go_chunk *tml_go_first_chunk(const tml_go_generation *generation,
                                                     size_t thread_index) {
  return ((const tml_go_chain *)tml_keyed_at(&generation->threads, thread_index))->first;
}

/* Where generations come from. Set `file`, and zero the rest. */
typedef struct tml_go_loader {
  tml_file *file;
  uint64_t last_number;
  /* Before Go 1.26, only the next generation's first batch shows that one has ended. */
  tml_go2_record held;
  uint64_t held_offset;
  tml_error stop; /* Why no generation follows. Its status is TML_OK until that is known. */
} tml_go_loader;

/* Replaces `generation` with the next whole one, or returns TML_END. */
TML_MUST_USE tml_status tml_go_generation_load(tml_go_generation *generation, tml_go_loader *loader,
                                               tml_error *error);
void tml_go_generation_free(tml_go_generation *generation);

/* Reads the clocks, tables and samples of the loaded batches. What is absent but needed gives
 * `if_absent`, since that may mean a cut. */
TML_MUST_USE tml_status tml_go_generation_index(tml_go_generation *generation, tml_status if_absent,
                                                tml_error *error);

/* Turns a record's table ids into indexes of `entries`. One that is absent gives `if_absent`. */
TML_MUST_USE tml_status tml_go_generation_renumber(const tml_go_generation *generation,
                                                   tml_go2_record *record, uint64_t offset,
                                                   tml_status if_absent, tml_error *error);

/* Explains a fault in a batch. The batch is whole, so running out of bytes is damage. */
TML_COLD tml_status tml_go_chunk_fail(const tml_fault *fault, uint64_t offset, tml_error *error);
TML_COLD tml_status tml_go_fail_late(uint64_t offset, tml_error *error);

/* Adds ticks to a time of 0 or more, rounding as Go does. False if that passes TML_GO_MAX_TIME. */
static inline bool tml_go_add_ticks(const tml_go_generation *generation, int64_t *time,
                                    uint64_t ticks) {
  uint64_t nanoseconds = ticks * generation->whole_tick;
  if (TML_UNLIKELY(ticks > UINT32_MAX || !generation->whole_tick)) {
    double product = (double)ticks * generation->tick;
    if (product > (double)TML_GO_MAX_TIME)
      return false;
    nanoseconds = (uint64_t)(int64_t)product;
  }
  nanoseconds += (uint64_t)*time;
  if (TML_UNLIKELY(nanoseconds > (uint64_t)TML_GO_MAX_TIME))
    return false;
  *time = (int64_t)nanoseconds;
  return true;
}

#endif
