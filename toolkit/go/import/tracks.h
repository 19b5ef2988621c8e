/* Internal: a row of the timeline, which tracks.c keeps and fast_path.h also changes. */
#ifndef TML_GO_IMPORT_TRACKS_H
#define TML_GO_IMPORT_TRACKS_H

#include "toolkit/go/import/importer.h"

/* A row holds at most one slice of each kind: a run, and a syscall, an assist and a sweep in it. */
enum { GO_MAX_DEPTH = 4 };

typedef struct go_closed_slice {
  go_slice slice;
  go_edge end;
} go_closed_slice;

typedef struct go_track {
  go_place place;
  int64_t floor; /* The latest edge of any slice. Nothing is dated back past it. */
  bool is_used;
  uint8_t depth, held_count;
  uint64_t tallies[TML_EVENT_FLOW + 1]; /* By kind: the events that are yet to be sent as one. */
  go_slice open[GO_MAX_DEPTH];
  go_closed_slice *held; /* NULL, or GO_MAX_DEPTH that may wait for an outer one of their start. */
} go_track;

#endif
