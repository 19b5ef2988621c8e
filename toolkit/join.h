/* Internal: makes one trace of several files or folders. */
#ifndef TML_JOIN_H
#define TML_JOIN_H

#include "toolkit/registry.h"

/* Whether two inputs can be streams of one trace: the engine reads both, by one descriptor. */
bool tml_trace_inputs_match(const tml_trace_input *a, const tml_trace_input *b);

/* Adds the files of `more` to `trace`, and closes `more` whatever the status is. */
TML_MUST_USE tml_status tml_trace_input_join(tml_trace_input *trace, tml_trace_input *more,
                                             tml_error *error);

#endif
