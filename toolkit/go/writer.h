/* Writes events, constructed or read, as a Go trace of any version from 1.22 on.
 *
 *   tml_go_writer *writer;
 *   tml_status status = tml_go_writer_open(&writer, &sink, 26, &error);
 *   for (size_t i = 0; i < count && status == TML_OK; i++)
 *     status = tml_go_writer_add(writer, &events[i], &error);
 *   if (status == TML_OK)
 *     status = tml_go_writer_finish(writer, &error);
 *   tml_go_writer_close(writer);
 *
 * The writer supplies tables, batches, generations and sequence numbers, and the status of a
 * goroutine or proc that an event takes for granted. Every record passes the reader's own rules. */
#ifndef TML_GO_WRITER_H
#define TML_GO_WRITER_H

#include "runtime/sink.h"
#include "toolkit/go/event.h"

TML_BEGIN_PUBLIC

/* Go's reader accepts no more. */
#define TML_GO_WRITER_MAX_FRAMES 128
#define TML_GO_WRITER_MAX_STRING 1024
#define TML_GO_WRITER_MAX_BATCH 65536

/* Leaves room for the events that share a time to be moved apart. */
#define TML_GO_WRITER_MAX_TIME (INT64_C(1) << 62)

/* 26 for Go 1.26. */
static inline uint32_t tml_go_newest_version(void) {
  return tml_go2_format.versions[tml_go2_format.version_count - 1];
}

/* Whether a trace of `version` (26 for Go 1.26) could hold this event unchanged, given the right
 * events before it. TML_OK, or TML_INVALID with the reason. */
TML_MUST_USE tml_status tml_go_event_check(const tml_go_event *event, uint32_t version,
                                           tml_error *error);

typedef struct tml_go_writer tml_go_writer;

/* The writer borrows `out`. After a failure `*writer` is NULL. */
TML_MUST_USE tml_status tml_go_writer_open(tml_go_writer **writer, tml_sink *out, uint32_t version,
                                           tml_error *error);

/* Adds the next event, and borrows nothing from it. Times must not fall; an event whose time is
 * taken moves to the next free nanosecond. A Sync starts a generation. Until you give one, the
 * writer starts them itself.
 *
 * TML_INVALID refuses an event that cannot happen now, and you may go on with another; statuses
 * that were supplied for it stay. Any other failure is final, and every later call repeats it. */
TML_MUST_USE tml_status tml_go_writer_add(tml_go_writer *writer, const tml_go_event *event,
                                          tml_error *error);

/* Completes the trace and flushes the sink. No event may follow. */
TML_MUST_USE tml_status tml_go_writer_finish(tml_go_writer *writer, tml_error *error);

/* Writes nothing. Accepts NULL. */
void tml_go_writer_close(tml_go_writer *writer);

TML_END_PUBLIC
#endif
