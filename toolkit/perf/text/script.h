/* Internal: samples as text, in the layout of `perf script --ns`. */
#ifndef TML_PERF_TEXT_SCRIPT_H
#define TML_PERF_TEXT_SCRIPT_H

#include "runtime/sink.h"
#include "toolkit/perf/session.h"

/* Zeroed, it asks for the fields that perf shows by default. */
typedef struct tml_perf_script_options {
  bool is_whole_list;      /* The default fields are left out, unless they are added. */
  unsigned added, removed; /* Sets of fields. */
  bool hides_call_graph;
} tml_perf_script_options;

/* Applies a list such as "tid,time,ip" or "+pid,-period". TML_INVALID if it is none. */
TML_MUST_USE tml_status tml_perf_script_choose(tml_perf_script_options *options, const char *list,
                                               tml_error *error);

/* Prints every sample of a session that was opened on `reader`. */
TML_MUST_USE tml_status tml_perf_script(const tml_perf_reader *reader, tml_perf_session *session,
                                        const tml_perf_script_options *options, tml_sink *out,
                                        tml_error *error);

#endif
