/* Internal: the tasks and regions that are open, which link each end to its begin.
 * It follows events, not records, so it serves every version and the writer too. */
#ifndef TML_GO_READ_LINKS_H
#define TML_GO_READ_LINKS_H

#include "runtime/tables.h"
#include "toolkit/go/reader.h"

/* Zeroed links are empty. */
typedef struct tml_go_links {
  tml_map tasks;   /* From a task's id to its tml_go_begin, as a pointer. */
  tml_map regions; /* From a goroutine's number to its innermost region; `outer` gives the rest. */
  const tml_go_begin *ended; /* By the last event that tml_go_links_follow was given. */
  bool lenient; /* The end of a region that is not the innermost ends nothing, and is no error. */
  tml_go_begin *spare;
  tml_arena arena;
} tml_go_links;

/* Whether following the event can change or refuse anything. */
static inline bool tml_go_links_concern(const tml_go_event *event) {
  if (event->kind == TML_GO_GOROUTINE_TRANSITION)
    return event->goroutine_transition.to == TML_GO_GOROUTINE_NOT_EXIST;
  return event->kind == TML_GO_TASK_BEGIN || event->kind == TML_GO_TASK_END ||
         event->kind == TML_GO_REGION_BEGIN || event->kind == TML_GO_REGION_END;
}

/* Opens or closes what the event says, and gives a task's end the parent and type of its begin.
 * Refuses a task that is open already and a misnested region, at offset 0, and changes nothing. */
TML_MUST_USE tml_status tml_go_links_follow(tml_go_links *links, tml_go_event *event,
                                            uint64_t index, tml_error *error);

void tml_go_links_free(tml_go_links *links);

#endif
