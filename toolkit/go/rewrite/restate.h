/* Internal: what the events before a window leave behind, and its restatement as events. */
#ifndef TML_GO_REWRITE_RESTATE_H
#define TML_GO_REWRITE_RESTATE_H

#include "toolkit/go/rewrite/rewriter.h"

typedef struct tml_go_past {
  tml_go_rewriter follower; /* Its writer has no sink, and holds the state, tasks and regions. */
  tml_go_interned tables;
  tml_map last_stops; /* From a goroutine to the ids of its last reason and stack, if it has any. */
  tml_value metrics[TML_GO_METRIC_HEAP_GOAL + 1]; /* By name. */
} tml_go_past;

/* Opens a zeroed past. These two leave a failure in the follower's status. */
void tml_go_past_open(tml_go_past *past, const tml_go_reader *reader, tml_error *error);
void tml_go_past_follow(tml_go_past *past, const tml_go_event *event);

/* Synthesizes the events that bring a new rewriter to that state. */
void tml_go_past_restate(const tml_go_past *past, tml_go_rewriter *rewriter);

void tml_go_past_free(tml_go_past *past);

#endif
