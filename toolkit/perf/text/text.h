/* Internal: a recording as text, and back. docs/reference/perf-files.md describes the statements.
 */
#ifndef TML_PERF_TEXT_TEXT_H
#define TML_PERF_TEXT_TEXT_H

#include "runtime/text.h"
#include "toolkit/perf/reader.h"

/* Writes the line "Trace perf" and then the whole recording, without its wrappers. */
TML_MUST_USE tml_status tml_perf_dump(tml_perf_reader *reader, tml_sink *out, tml_error *error);

/* Turns a dump into bytes. The parser is at the line "Trace perf". */
TML_MUST_USE tml_status tml_perf_assemble(tml_parser *parser, tml_sink *out, tml_error *error);

#endif
