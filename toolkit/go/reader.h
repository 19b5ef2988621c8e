/* Reads a Go trace of any version, from 1.11 on, as validated events in time order.
 *
 *   tml_go_reader *reader;
 *   const tml_go_event *event;
 *   tml_status status = tml_go_reader_open(&reader, &source, 0, &error);
 *   while (status == TML_OK && (status = tml_go_reader_next(reader, &event, &error)) == TML_OK)
 *     use(event);
 *   tml_go_reader_close(reader);
 *
 * A Sync event starts each generation, and another ends the trace. Strings and stacks live until
 * the next Sync is read, and their ids mean the same for as long, so empty your caches at each
 * Sync. The exception is the type of a task's end: it has no id, and lives as long as its event. */
#ifndef TML_GO_READER_H
#define TML_GO_READER_H

#include "runtime/source.h"
#include "toolkit/go/event.h"

TML_BEGIN_PUBLIC

typedef struct tml_go_reader tml_go_reader;

/* Reads the header. An unknown version is an error, unless `assumed_version` (26 for Go 1.26) is
 * not 0. The reader borrows `source`. After a failure `*reader` is NULL. */
TML_MUST_USE tml_status tml_go_reader_open(tml_go_reader **reader, tml_source *source,
                                           uint32_t assumed_version, tml_error *error);

/* Accepts NULL. */
void tml_go_reader_close(tml_go_reader *reader);

/* The version that the trace is read as: 11, 19 or 21, or 22 and above. */
uint32_t tml_go_reader_version(const tml_go_reader *reader);

/* Points `event` at the next event, which lives until the next call. TML_END after the last one.
 * A cut file gives its whole generations, a last Sync, and then TML_TRUNCATED.
 * Every call after a failure gives that failure again. */
TML_MUST_USE tml_status tml_go_reader_next(tml_go_reader *reader, const tml_go_event **event,
                                           tml_error *error);

/* Reads to the end, and checks all that tml_go_reader_next does, but faster. TML_OK if the
 * trace ends well. Whatever the status, `*count` is the number of events that the reader has read.
 */
TML_MUST_USE tml_status tml_go_reader_check(tml_go_reader *reader, uint64_t *count,
                                            tml_error *error);

/* How many bytes of the input the events so far account for: all up to the end of the last
 * generation that was read to its end. */
uint64_t tml_go_reader_progress(const tml_go_reader *reader);

/* The event that began a task or a region. */
typedef struct tml_go_begin {
  uint64_t index; /* How many events came before it. */
  int64_t time;
  tml_id goroutine;
  uint64_t task;   /* The task itself, or the region's. */
  uint64_t parent; /* Of a task. */
  tml_bytes type;
  const struct tml_go_begin *outer; /* The next region that the same event ends, or NULL. */
} tml_go_begin;

/* What the last event ended, or NULL; it lives as long as the event. The end of a task or a region
 * ends its begin, unless that came before the trace did. A goroutine's end ends all its open
 * regions, from the innermost out. */
const tml_go_begin *tml_go_reader_ended(const tml_go_reader *reader);

TML_END_PUBLIC
#endif
