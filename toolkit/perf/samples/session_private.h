/* Internal: what the toolkit itself asks of a session. */
#ifndef TML_PERF_SAMPLES_SESSION_PRIVATE_H
#define TML_PERF_SAMPLES_SESSION_PRIVATE_H

#include "runtime/sink.h"
#include "toolkit/perf/samples/tracepoints.h"
#include "toolkit/perf/session.h"

/* The format of an event's raw data, or NULL. */
const tml_tracepoint *tml_perf_session_tracepoint(const tml_perf_session *session,
                                                  const tml_perf_event *event);

/* The address of a sample that is about to come, or 0. It is a hint, for prefetching. */
uint64_t tml_perf_session_upcoming_ip(const tml_perf_session *session);

/* Writes what stands for a function that has no symbol: "libc.so.6+0x27d8a", or "[unknown]". */
void tml_perf_put_unnamed(tml_sink *out, const tml_perf_frame *frame);

#endif
