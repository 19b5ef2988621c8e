/* Internal: the cut of one task. */
#ifndef TML_GO_REWRITE_CUT_H
#define TML_GO_REWRITE_CUT_H

#include "toolkit/go/rewrite.h"

/* As tml_go_cut, for the window from a task's begin to its end, or else to that of the trace. */
TML_MUST_USE tml_status tml_go_cut_task(tml_go_reader *reader, uint64_t task, tml_sink *out,
                                        tml_losses *losses, tml_error *error);

#endif
