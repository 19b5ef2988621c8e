/* Internal: what the toolkit itself asks of a session. */
#ifndef TML_PERF_SAMPLES_SESSION_PRIVATE_H
#define TML_PERF_SAMPLES_SESSION_PRIVATE_H

#include "toolkit/engine/format.h"
#include "toolkit/perf/samples/tracepoints.h"
#include "toolkit/perf/session.h"
#include "toolkit/perf/symbols/place.h"

/* Like tml_perf_session_open, with a job's options for symbols. When the session is closed, a note
 * names the binaries that had none. It does not borrow the job itself. */
TML_MUST_USE tml_status tml_perf_session_open_job(tml_perf_reader *reader, const tml_job *job,
                                                  tml_perf_session **session);

/* Like tml_perf_session_next, but a sample that reads counters comes once for each that rose, as a
 * sample of that counter's event whose period is the rise. Always give the same entry. */
TML_MUST_USE tml_status tml_perf_session_next_split(tml_perf_session *session,
                                                    tml_perf_entry *entry, tml_error *error);

/* Whether an entry happens at a moment, and does not just describe a thread or a file. */
static inline bool tml_perf_is_on_timeline(const tml_perf_entry *entry) {
  uint32_t which = entry->item.record.which;
  return which == TML_PERF_SAMPLE || which == TML_PERF_SWITCH || which == TML_PERF_SWITCH_CPU_WIDE;
}

/* What to look up for the first address of the last sample, and for its callers: sets of
 * TML_PLACE_*. */
unsigned tml_perf_session_details(const tml_perf_session *session, bool wants_lines,
                                  unsigned *for_callers);

/* Looks up the mapping and the symbol of an address of the last sample. */
TML_MUST_USE tml_status tml_perf_session_find(tml_perf_session *session, tml_perf_address address,
                                              tml_place *place, tml_error *error);

/* Adds the functions to such a place. False without memory. */
TML_MUST_USE bool tml_perf_session_complete(tml_perf_session *session, tml_place *place,
                                            unsigned details);

/* The format of an event's raw data, or NULL. */
const tml_tracepoint *tml_perf_session_tracepoint(const tml_perf_session *session,
                                                  const tml_perf_event *event);

/* The address of a sample that is about to come, or 0. It is a hint, for prefetching. */
uint64_t tml_perf_session_upcoming_ip(const tml_perf_session *session);

#endif
