/* Internal: the writer, for a job that rewrites a trace. The job passes the trace's events on, and
 * synthesizes its own between them. The first failure sticks, so check `status` after many calls.
 */
#ifndef TML_GO_REWRITE_REWRITER_H
#define TML_GO_REWRITE_REWRITER_H

#include "toolkit/go/rewrite.h"
#include "toolkit/go/write/writer_state.h"

typedef struct tml_go_rewriter {
  tml_go_writer *writer;
  const tml_go_reader *reader; /* Whose last event is passed on, or NULL. */
  tml_losses *losses;
  tml_error *error;
  tml_status status;
  int64_t time; /* Synthesized events take the free nanoseconds from this one on. */
} tml_go_rewriter;

/* With no sink, the writer only follows the events. Close the rewriter whatever its status is. */
tml_go_rewriter tml_go_rewriter_open(tml_sink *out, uint32_t version, tml_losses *losses,
                                     tml_error *error);

/* Finishes the trace if the input's status, TML_END or TML_TRUNCATED, and the rewriter's allow it.
 * Returns the status of the whole job. */
tml_status tml_go_rewriter_close(tml_go_rewriter *rewriter, tml_status input);

/* Writes an event as it is, or as near to that as the version allows. */
void tml_go_rewriter_pass(tml_go_rewriter *rewriter, const tml_go_event *event);

/* Each of these writes an event on `thread`, in the context that the thread has now. */
void tml_go_synthesize(tml_go_rewriter *rewriter, tml_id thread, tml_go_event event);
void tml_go_synthesize_goroutine(tml_go_rewriter *rewriter, tml_id thread, tml_id goroutine,
                                 tml_go_goroutine_state from, tml_go_goroutine_state to);
void tml_go_synthesize_proc(tml_go_rewriter *rewriter, tml_id thread, tml_id proc,
                            tml_go_proc_state from, tml_go_proc_state to);

/* The same for a goroutine's change with a reason, or with a stack that is also the event's. */
void tml_go_synthesize_change(tml_go_rewriter *rewriter, tml_id thread,
                              tml_go_goroutine_transition change);

tml_go_goroutine_state tml_go_state_of(const tml_go_goroutine *goroutine);

/* The keys of a map, rising, to be freed. NULL fails the rewriter. */
uint64_t *tml_go_sorted_keys(tml_go_rewriter *rewriter, const tml_map *map);

/* Refuses a trace from before Go 1.22, and says what to do instead. */
tml_status tml_go_refuse_old(uint32_t version, const char *action, const char *advice,
                             tml_error *error);

#endif
