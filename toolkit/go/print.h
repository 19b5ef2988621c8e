/* Go events as text, in the form of `go tool trace -d=parsed`.
 *
 * It differs in one way. Go prints the function and file of a frame as they are, and here what is
 * not printable in them is escaped, so that a trace cannot forge lines or drive a terminal. */
#ifndef TML_GO_PRINT_H
#define TML_GO_PRINT_H

#include "runtime/sink.h"
#include "toolkit/go/reader.h"

TML_BEGIN_PUBLIC

/* Writes one event, with its stacks and its last newline. A wall clock is shown in local time. */
void tml_go_event_print(tml_sink *out, const tml_go_event *event);

/* Writes all the events that a reader has left. TML_OK if the trace ends well. Does not flush. */
TML_MUST_USE tml_status tml_go_reader_print(tml_go_reader *reader, tml_sink *out, tml_error *error);

TML_END_PUBLIC
#endif
