/* Internal: an event as a collector stores it, and as the few bytes that a sorter holds of it. */
#ifndef TML_MODEL_STORED_H
#define TML_MODEL_STORED_H

#include "toolkit/base/sorter.h"
#include "toolkit/model/stream.h"

/* Events refer to each other by ordinal: their place in the input, from 1. 0 is none. */
typedef struct tml_stored {
  tml_event event; /* Only switches and wakings keep `pid` and `tid`. The rest have `thread`. */
  unsigned notes;
  uint32_t thread; /* An id in the collector's table. */
  uint64_t ordinal;
  uint64_t end_ordinal;  /* A duration: of the end that closed it. */
  uint64_t parent;       /* A flow step, and a duration that has been nested. */
  uint64_t previous;     /* A flow step. */
  int64_t parent_rank;   /* A flow step that is sorted with its parent: its tml_duration_rank. */
  tml_bytes packed_args; /* The event's `arg_count` arguments, while `args` is NULL. */
} tml_stored;

/* Room for unpacked arguments. Zeroed, it is empty. */
typedef struct tml_arg_room {
  tml_arg *args;
  size_t capacity;
} tml_arg_room;

/* Adds the bytes of an event to a sink. `rank` is a time near its start. */
void tml_stored_pack(tml_sink *out, const tml_stored *stored, int64_t rank);

/* Adds only what `packed_args` would then be. */
void tml_stored_pack_args(tml_sink *out, const tml_stored *stored);

/* The event borrows the record's bytes. Each of its texts has a NUL after it. */
void tml_stored_unpack(const tml_sorted *record, tml_stored *stored);

/* Unpacks the arguments into `room`, after `kept` that are there. False if there is no memory. */
TML_MUST_USE bool tml_stored_unpack_args(tml_stored *stored, tml_arg_room *room, size_t kept);

TML_MUST_USE static inline tml_status tml_stored_sort(tml_sorter *sorter, const tml_stored *stored,
                                                      int64_t rank, tml_error *error) {
  tml_stored_pack(&sorter->sink, stored, rank);
  return tml_sorter_add(sorter, rank, error);
}

/* Orders durations that start together, the longest first. It is always negative. */
static inline int64_t tml_duration_rank(int64_t duration) {
  return -1 - duration;
}

static inline bool tml_is_scheduling(tml_event_kind kind) {
  return kind == TML_EVENT_SWITCH || kind == TML_EVENT_WAKING;
}

#endif
