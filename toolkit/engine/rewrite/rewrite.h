/* Internal: the jobs that copy parts of a trace. Each writes to the `out` of each file. */
#ifndef TML_ENGINE_REWRITE_REWRITE_H
#define TML_ENGINE_REWRITE_REWRITE_H

#include "toolkit/engine/read/trace.h"
#include "toolkit/model/cut.h"

/* The most records of a trace that is cut. Each takes one bit of memory. */
#define TML_MAX_CUT_RECORDS UINT32_MAX

/* Copies the records of a window, both ends of each span that reaches into it, and the earlier
 * records that those need. */
TML_MUST_USE tml_status tml_engine_cut(tml_engine_trace *trace, tml_engine_window window,
                                       tml_error *error);

/* The two halves of that, for a format that writes the spans which cross a bound by itself: the
 * second leaves those out. Free the plan whatever the status is. */
TML_MUST_USE tml_status tml_engine_plan_cut(tml_engine_trace *trace, tml_engine_window window,
                                            tml_losses *losses, tml_cut_plan *plan,
                                            tml_error *error);
TML_MUST_USE tml_status tml_engine_copy_window(tml_engine_trace *trace, tml_cut window,
                                               tml_error *error);

typedef struct tml_engine_salvage {
  uint64_t records, bytes; /* Of the input's, those that were saved. */
  uint64_t bytes_lost;
  int64_t length;    /* From the first time that was saved to the last. */
  int64_t time_lost; /* Between the records on both sides of each damaged stretch. */
  bool lacks_end;    /* A file ends in damage, so nothing shows how much time is missing. */
} tml_engine_salvage;

/* Copies every sound record, into files that tml_engine_check accepts. */
TML_MUST_USE tml_status tml_engine_repair(tml_engine_trace *trace, tml_engine_salvage *salvage,
                                          tml_error *error);

#endif
