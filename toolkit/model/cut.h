/* Internal: what a cut does with each event, for the formats that are read through a builder.
 *
 * An event within the window is copied as it is. A span that crosses a bound is clipped to it: a
 * begin is restated at the window's start, and an end is brought forward to the window's end. */
#ifndef TML_MODEL_CUT_H
#define TML_MODEL_CUT_H

#include "toolkit/model/builder.h"

typedef struct tml_cut {
  int64_t start, end; /* Inclusive. */
} tml_cut;

/* Reads the input into the builder, from its start. */
typedef tml_status tml_cut_pass(void *context);

typedef struct tml_cut_request {
  int64_t from, until; /* From the first event. They may be TML_EARLIEST and TML_LATEST. */
  tml_cut_pass *read;
  void *context;
  tml_losses *losses;
} tml_cut_request;

/* Finds the window, and leaves in a zeroed builder the spans that cross its bounds, paired, and
 * perhaps others. An empty window is an error that gives the trace's length. */
TML_MUST_USE tml_status tml_cut_plan(const tml_cut_request *request, tml_builder *builder,
                                     tml_cut *cut, tml_error *error);

static inline bool tml_cut_holds(tml_cut cut, int64_t start, int64_t duration) {
  return start >= cut.start && start + duration <= cut.end;
}

/* Whether a whole span lies partly in the window. */
static inline bool tml_cut_crosses(tml_cut cut, int64_t start, int64_t duration) {
  return start <= cut.end && start + duration >= cut.start && !tml_cut_holds(cut, start, duration);
}

/* Whether one of the builder's events is a begin or an end that must be brought into the window. */
bool tml_cut_moves(tml_cut cut, const tml_builder *builder, uint32_t index);

void tml_cut_clip(tml_cut cut, tml_event *event);

#endif
