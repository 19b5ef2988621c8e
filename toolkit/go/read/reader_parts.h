/* Internal: what a reader is made of, for the parts of the toolkit that need more than events. */
#ifndef TML_GO_READ_READER_PARTS_H
#define TML_GO_READ_READER_PARTS_H

#include "toolkit/go/read/links.h"
#include "toolkit/go/read/v2.h"
#include "toolkit/go/v1/events.h"

struct tml_go_reader {
  tml_go_event event;
  uint64_t count; /* Of the events so far. */
  tml_go_v1 *v1;  /* NULL from Go 1.22 on. */
  uint64_t v1_offset;
  tml_go_v2 v2; /* Its state is that after the last event's record, whatever else that gives. */
  tml_go_links links;
  tml_error stop;
  tml_file file;
};

typedef struct tml_go_lookahead {
  const tml_go_event *first, *end;
  tml_go_event room[32];
} tml_go_lookahead;

/* As tml_go_reader_next, but gives at least one event, which is quicker. The reader is then ahead
 * of all but the last, so the type that a task's end borrows from its begin must not be read. */
TML_MUST_USE tml_status tml_go_reader_next_many(tml_go_reader *reader, tml_go_lookahead *ahead,
                                                tml_error *error);

/* As tml_go_reader_next, but the events before the next Sync are only checked, which is quicker. */
TML_MUST_USE tml_status tml_go_reader_next_sync(tml_go_reader *reader, const tml_go_event **event,
                                                tml_error *error);

#endif
