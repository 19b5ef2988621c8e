/* Internal: the `events` command, for Go. */
#ifndef TML_GO_TEXT_LISTING_H
#define TML_GO_TEXT_LISTING_H

#include "toolkit/go/print.h"
#include "toolkit/model/stream.h"

/* Set the first three, and zero the rest. */
typedef struct tml_go_listing {
  tml_go_reader *reader;
  int64_t from, until; /* After the first event; or TML_EARLIEST and TML_LATEST. */
  bool has_read;
  tml_timeline read; /* The times of the events so far. */
} tml_go_listing;

/* As tml_go_reader_next, for the events of the window. One that lies outside the trace is an error.
 */
TML_MUST_USE tml_status tml_go_listing_next(tml_go_listing *listing, const tml_go_event **event,
                                            tml_error *error);

/* As tml_go_reader_print; and the same as JSON lines. */
TML_MUST_USE tml_status tml_go_list_text(tml_go_listing *listing, tml_sink *out, tml_error *error);
TML_MUST_USE tml_status tml_go_list_json(tml_go_listing *listing, tml_sink *out, tml_error *error);

#endif
