/* Internal: keeps out of a draft all that a cut does not need, which is nearly everything.
 *
 * A cut needs the spans that cross a bound of its window. Which those are depends on how begins and
 * ends pair in the order of time, and neither FXT nor JSON promises that order. Files mostly have
 * it on each thread, though. So one pass watches the events, and pairs those that come in order;
 * the next admits the pairs that cross, and every begin and end of a track that is out of order. */
#ifndef TML_MODEL_CUT_FILTER_H
#define TML_MODEL_CUT_FILTER_H

#include "toolkit/model/cut.h"

typedef struct tml_sieve tml_sieve;

/* `from` and `until` are as in a tml_cut_request. NULL if there is no memory. */
tml_sieve *tml_sieve_new(int64_t from, int64_t until);
void tml_sieve_free(tml_sieve *sieve);

/* Takes the next event that has a time. While the sieve watches, it admits none. */
bool tml_sieve_admits(tml_sieve *sieve, const tml_event *event, unsigned notes);

/* What the sieve has learned by watching a whole trace. */
typedef struct tml_sieve_findings {
  bool must_watch_again; /* The first event was not the earliest, so the window was misplaced. */
  tml_cut window;
  bool holds_any; /* An event starts in the window. */
} tml_sieve_findings;

/* Ends a pass of watching, over a trace that starts at `start`. False if memory ran out. */
TML_MUST_USE bool tml_sieve_conclude(tml_sieve *sieve, int64_t start, tml_sieve_findings *findings);

/* Readies a sieve that admits for one more pass. */
void tml_sieve_rewind(tml_sieve *sieve);

#endif
