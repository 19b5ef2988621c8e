/* Internal: why a goroutine waited, from the states of all goroutines at the time. */
#ifndef TML_REPORT_SPANS_CAUSES_H
#define TML_REPORT_SPANS_CAUSES_H

#include "toolkit/base/sort.h"
#include "toolkit/model/stream.h"

typedef struct tml_past_state {
  uint64_t goroutine;
  uint64_t waker; /* The goroutine that ended it, or 0. */
  int64_t start, end;
  uint32_t name, function; /* Ids of strings. */
  uint32_t stack, waker_stack;
} tml_past_state;

/* Zeroed, it is empty. */
typedef struct tml_history {
  tml_past_state *states; /* As they came. */
  size_t count, capacity;
  tml_ranked *order; /* By goroutine, and then by time. */
} tml_history;

/* Each of these is false if there is no memory. */
TML_MUST_USE bool tml_history_add(tml_history *history, const tml_event *state,
                                  tml_strings *strings);
TML_MUST_USE bool tml_history_finish(tml_history *history);
void tml_history_free(tml_history *history);

/* The time that one goroutine spent in one state with one stack, and its longest stretch there. */
typedef struct tml_activity {
  uint64_t time;
  const tml_past_state *longest;
} tml_activity;

enum { TML_MAX_ACTIVITIES = 3 };

typedef struct tml_cause {
  /* What the waker mostly did during the wait, the longest first. Unused ones are zeroed. */
  tml_activity meanwhile[TML_MAX_ACTIVITIES];
  /* If the waker mostly waited for a third goroutine, and so on: what the last of them did. */
  tml_activity root;
} tml_cause;

/* Explains a state that has a waker. The history is finished. */
TML_MUST_USE bool tml_explain_wait(const tml_history *history, const tml_past_state *wait,
                                   tml_cause *cause);

#endif
