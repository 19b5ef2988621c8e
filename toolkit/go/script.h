/* Turns a script of Go events, in the form that `tracemill events` prints, into a trace. */
#ifndef TML_GO_SCRIPT_H
#define TML_GO_SCRIPT_H

#include "runtime/source.h"
#include "toolkit/go/writer.h"

TML_BEGIN_PUBLIC

/* Adds each event of the text to `writer`, which the caller then finishes. An error gives the line
 * and the column of what cannot be read, or the line of the event that the writer refused. */
TML_MUST_USE tml_status tml_go_script_write(tml_source *text, tml_go_writer *writer,
                                            tml_error *error);

TML_END_PUBLIC
#endif
