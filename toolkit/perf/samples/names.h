/* Internal: the names of a recording's events. */
#ifndef TML_PERF_SAMPLES_NAMES_H
#define TML_PERF_SAMPLES_NAMES_H

#include "toolkit/perf/reader.h"
#include "toolkit/perf/samples/tracepoints.h"

/* Zeroed, it is empty. The maps lead to ids in `texts`. */
typedef struct tml_perf_names {
  tml_strings texts;
  tml_map by_id, by_index, by_kind;
  tml_map chosen; /* By an event's index. Forgotten when a name is added. */
  tml_tracepoints tracepoints;
} tml_perf_names;

/* Each of these takes what its argument says of names, if anything. False without memory. */
TML_MUST_USE bool tml_perf_names_read_feature(tml_perf_names *names,
                                              const tml_perf_feature_section *section);
TML_MUST_USE bool tml_perf_names_read_record(tml_perf_names *names, const tml_perf_record *record);
TML_MUST_USE bool tml_perf_names_read_list(tml_perf_names *names, tml_perf_event_name_list list);

/* The recorded name of an event, or else one made from its attr. False without memory. */
TML_MUST_USE bool tml_perf_names_get(tml_perf_names *names, const tml_perf_event *event,
                                     tml_bytes *name);

/* Whether the name of an event or a group is made of words that perf has on every machine. Any
 * other may be one that the user chose. */
bool tml_perf_is_stock_name(tml_bytes name);

/* The format of an event's raw data, or NULL. */
const tml_tracepoint *tml_perf_names_tracepoint(const tml_perf_names *names,
                                                const tml_perf_event *event);

void tml_perf_names_free(tml_perf_names *names);

#endif
