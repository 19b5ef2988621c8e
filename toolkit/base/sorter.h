/* Internal: a stable sort of any number of records, in bounded memory. Records that do not fit go
 * to a temporary file in sorted runs, which are merged as they are read back. */
#ifndef TML_BASE_SORTER_H
#define TML_BASE_SORTER_H

#include "toolkit/base/sort.h"
#include "toolkit/base/spool.h"

/* How many bytes a sorter holds before it writes a run. */
#define TML_SORTER_MEMORY ((size_t)24 << 20)

typedef struct tml_sorted {
  int64_t rank;
  tml_bytes bytes; /* Not aligned. */
} tml_sorted;

/* Zeroed, it is empty. Add all records, and then read them as often as you like. */
typedef struct tml_sorter {
  tml_sink sink; /* Put a record here, and then call tml_sorter_add. */
  size_t memory; /* 0 stands for TML_SORTER_MEMORY. */
  uint64_t count;
  const tml_sorted *current; /* The record that is being read, or NULL after the last. */
  /* The rest is private. */
  tml_ranked *held; /* Each record of the sink: its offset, and its size in `thread`. */
  size_t held_count, held_capacity, added_size, next;
  tml_sorted record;
  tml_spool spool;
  struct tml_sorter_run *runs;
  size_t run_count, run_capacity;
  struct tml_sorter_run **heap;
  size_t heap_count;
} tml_sorter;

/* Makes a record of what was put since the last one, which is less than 2 GiB. */
TML_MUST_USE tml_status tml_sorter_add(tml_sorter *sorter, int64_t rank, tml_error *error);

/* These move `current` to the first record, and to the next. The one before becomes invalid. */
TML_MUST_USE tml_status tml_sorter_rewind(tml_sorter *sorter, tml_error *error);
TML_MUST_USE tml_status tml_sorter_advance(tml_sorter *sorter, tml_error *error);

/* Leaves it empty. */
void tml_sorter_free(tml_sorter *sorter);

#endif
