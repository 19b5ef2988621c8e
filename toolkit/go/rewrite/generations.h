/* Internal: whole generations, copied from a reader to a writer as they stand. That is several
 * times quicker than writing their events again. */
#ifndef TML_GO_REWRITE_GENERATIONS_H
#define TML_GO_REWRITE_GENERATIONS_H

#include "toolkit/go/rewrite/rewriter.h"

/* For as long as they end by `end`, copies the generation that `*event` starts and those after it,
 * and checks them. It may copy none. `*event` is a Sync before and after, which is yet to be passed
 * on. Returns the reader's status. The writer forgets which tasks and regions are open. */
TML_MUST_USE tml_status tml_go_copy_generations(tml_go_rewriter *rewriter, tml_go_reader *reader,
                                                const tml_go_event **event, int64_t end);

#endif
