/* Internal: fits the events that a repair saves to those that it has written, across gaps and
 * misuse. */
#ifndef TML_GO_REWRITE_RECONCILE_H
#define TML_GO_REWRITE_RECONCILE_H

#include "toolkit/go/rewrite/rewriter.h"

typedef struct tml_go_reconciler {
  tml_go_rewriter rewriter;
  bool has_gap;                      /* Events were lost between some that were written. */
  uint64_t spare_thread, spare_proc; /* For what has to happen across a gap. */
  tml_map busy_threads;              /* Those with events since the last gap. */
  tml_map ended_early; /* From a goroutine to how many of its regions' ends are still to come. */
} tml_go_reconciler;

/* Writes the event, after whatever it needs. The rewriter's status is TML_INVALID if it cannot. */
void tml_go_reconcile_event(tml_go_reconciler *reconciler, const tml_go_event *event);

/* Takes every goroutine and proc off its thread, because the events that follow start afresh. */
void tml_go_reconcile_gap(tml_go_reconciler *reconciler);

/* Leaves the rewriter open. */
void tml_go_reconciler_free(tml_go_reconciler *reconciler);

#endif
