/* Which format some bytes are. */
#ifndef TML_IO_DETECT_H
#define TML_IO_DETECT_H

#include "runtime/source.h"

TML_BEGIN_PUBLIC

typedef enum tml_trace_kind {
  TML_TRACE_GO1,
  TML_TRACE_GO2,
  TML_TRACE_PERF,
  TML_TRACE_FXT,
  TML_TRACE_JSON,
  TML_TRACE_SPEC /* Any format that is nothing but its spec. */
} tml_trace_kind;

/* Looks at the first bytes, and consumes none. What is no trace is named, where it can be. */
TML_MUST_USE tml_status tml_detect(tml_source *source, tml_trace_kind *kind, tml_error *error);

TML_END_PUBLIC
#endif
