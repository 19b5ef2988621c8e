/* Internal: the lines of a script of Go events. Each ends in a line feed, which bounds the lexer.
 */
#ifndef TML_GO_TEXT_SCRIPT_LINE_H
#define TML_GO_TEXT_SCRIPT_LINE_H

#include "runtime/memory.h"
#include "toolkit/go/event.h"

/* Reads an event's own line. Its strings go into `arena`. An error has a column, and no line. */
tml_status tml_go_parse_event(const uint8_t *line, tml_arena *arena, tml_go_event *event,
                              tml_error *error);

/* Reads "2006-01-02T15:04:05.999999999+07:00", whose zone may be Z. False if it is no such time. */
bool tml_go_parse_wall_time(tml_bytes text, int64_t *seconds, uint64_t *nanoseconds);

/* Reads digits of base 10 or 16. False if there are none, or others, or too many. */
bool tml_go_parse_digits(tml_bytes text, unsigned base, uint64_t *value);

#endif
