/* Internal: the events of a trace from Go 1.22 on, in order. */
#ifndef TML_GO_READ_V2_H
#define TML_GO_READ_V2_H

#include "toolkit/go/read/generation.h"
#include "toolkit/go/read/links.h"
#include "toolkit/go/read/state.h"
#include "toolkit/go/read/thread_heap.h"

/* While the earliest thread waits, each event costs a look at every thread. A generation may take
 * this many looks, and this many more for each of its bytes. */
#define TML_GO_MAX_LOOKS ((uint64_t)1 << 27)
#define TML_GO_MAX_LOOKS_PER_BYTE 256

/* A place in one thread's batches. */
typedef struct tml_go_cursor {
  tml_reader in;         /* What follows `record` in its batch. */
  tml_go2_record record; /* The thread's next. It is not yet decoded while `in` is at `start`. */
  int64_t time;
  const uint8_t *start; /* Of `record`. */
  const uint8_t
      *body; /* What follows its head, if fast_path.c has read that and found room for all. */
  uint8_t tag;
  const tml_go_chunk *chunk;
  tml_go_thread *thread;
} tml_go_cursor;

static inline uint64_t tml_go_cursor_offset(const tml_go_cursor *cursor) {
  return cursor->chunk->offset + (uint64_t)(cursor->start - cursor->chunk->records.data);
}

/* Set `loader.file`, and zero the rest. */
typedef struct tml_go_v2 {
  tml_go_heap heap;
  tml_go_cursor *cursors;
  size_t cursor_capacity;
  tml_go_cursor *spent; /* The one whose record gave `outcome`; it moves on once that is used up. */
  size_t spent_place;
  tml_go_outcome outcome;
  size_t steps_taken;
  size_t samples_taken;
  int64_t sample_time; /* The next sample's, or INT64_MAX. */
  int64_t last_time;
  uint64_t last_offset; /* Of the last record of a thread that a step took. */
  uint64_t looks_left;
  uint64_t syncs;
  uint64_t progress; /* Where the last generation ends that was read to its end. */
  tml_error stop;    /* What follows the last Sync, once that is out. */
  tml_go_state state;
  tml_go_generation generation;
  tml_go_loader loader;
} tml_go_v2;

/* The next event, not yet linked. Not to be called again once it has returned anything but TML_OK.
 */
TML_MUST_USE tml_status tml_go_v2_step(tml_go_v2 *v2, tml_go_event *event, tml_error *error);

/* Moves on the cursor whose record has given all its events, if there is one. */
TML_MUST_USE tml_status tml_go_v2_settle(tml_go_v2 *v2, tml_error *error);

/* The fast path: gives linked events until `capacity`, which is not 0, is reached, or up to one
 * that needs a step. That may be the first. `*count` is the index of the next event. */
TML_MUST_USE TML_NO_NULLS tml_status tml_go_v2_read(tml_go_v2 *v2, tml_go_links *links,
                                                    uint64_t *count, tml_go_event *events,
                                                    size_t capacity, tml_error *error);

/* The same with no bound, since it makes no events. */
TML_MUST_USE tml_status tml_go_v2_check(tml_go_v2 *v2, tml_go_links *links, uint64_t *count,
                                        tml_error *error);

/* The bytes of this generation's event records that have given no event yet. */
uint64_t tml_go_v2_unread(const tml_go_v2 *v2);

void tml_go_v2_free(tml_go_v2 *v2);

#endif
