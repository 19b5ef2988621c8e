/* Internal: keeps out of a builder all that a cut does not need, which is nearly everything.
 *
 * A cut needs the spans that cross a bound of its window. Which those are depends on how begins and
 * ends pair in the order of time, and neither FXT nor JSON promises that order. Files mostly have
 * it on each thread, though. So one pass surveys the events, and pairs those that come in order;
 * the next admits the pairs that cross, and every begin and end of a track that is out of order. */
#ifndef TML_MODEL_CUT_FILTER_H
#define TML_MODEL_CUT_FILTER_H

#include "toolkit/model/cut.h"

typedef struct tml_cut_filter tml_cut_filter;

/* `from` and `until` are as in a tml_cut_request. NULL if there is no memory. */
tml_cut_filter *tml_cut_filter_new(int64_t from, int64_t until);
void tml_cut_filter_free(tml_cut_filter *filter);

/* Takes the next event that has a time. During the survey, it admits none. */
bool tml_cut_filter_admits(tml_cut_filter *filter, const tml_event *event, unsigned notes);

/* What the first pass found. */
typedef struct tml_cut_survey {
  bool must_repeat; /* The first event was not the earliest, so the window was misplaced. */
  tml_cut window;
  bool holds_any; /* An event starts in the window. */
} tml_cut_survey;

/* Ends a survey of a trace that starts at `start`. False if memory ran out. */
TML_MUST_USE bool tml_cut_filter_end_survey(tml_cut_filter *filter, int64_t start,
                                            tml_cut_survey *survey);

/* Readies the filter for one more pass after the survey. */
void tml_cut_filter_rewind(tml_cut_filter *filter);

#endif
