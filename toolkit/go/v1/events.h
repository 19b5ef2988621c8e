/* Internal: how the reader gets the events of a trace from Go 1.21 or earlier.
 * The reader itself links tasks and regions, and gives a task's end its parent and type. */
#ifndef TML_GO_V1_EVENTS_H
#define TML_GO_V1_EVENTS_H

#include "runtime/file.h"
#include "toolkit/go/event.h"

typedef struct tml_go_v1 tml_go_v1;

/* `file` is open as tml_go1_format, and outlives `*v1`. After a failure `*v1` is NULL. */
TML_MUST_USE tml_status tml_go_v1_open(tml_go_v1 **v1, tml_file *file, tml_error *error);

/* Fills `event` with the next one, Syncs included, and `offset` with where its record starts.
 * Not called again once it has returned anything but TML_OK. */
TML_MUST_USE tml_status tml_go_v1_next(tml_go_v1 *v1, tml_go_event *event, uint64_t *offset,
                                       tml_error *error);

/* Accepts NULL. */
void tml_go_v1_close(tml_go_v1 *v1);

#endif
