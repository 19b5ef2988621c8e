/* Internal: writing a file's records, with the size of each span measured anew. */
#ifndef TML_TEXT_SPANS_H
#define TML_TEXT_SPANS_H

#include "runtime/sink.h"

#if __STDC_HOSTED__
/* Writes the records of a span that is too long as several spans. `opener` is the record that
 * opened it. TML_INVALID, with no message, means that they cannot be split. */
typedef tml_status tml_split_hook(tml_sink *out, const void *params, const void *opener,
                                  tml_bytes records, tml_error *error);

/* Set the first four members, and zero the rest. */
typedef struct tml_span_writer {
  const tml_format *format;
  const void *params;
  tml_split_hook *split; /* May be NULL. */
  tml_sink *out;
  /* A span's size is known only after its records, so they wait here. */
  tml_sink opener; /* The record that opened the span, as given. Empty when none is open. */
  tml_sink body;
} tml_span_writer;

/* Gives the sink that a record of this layout goes to. Close the span before an outer record. */
TML_MUST_USE tml_status tml_span_sink(tml_span_writer *writer, const tml_layout *layout,
                                      tml_sink **sink, tml_error *error);

/* Writes the open span, if there is one. */
TML_MUST_USE tml_status tml_span_close(tml_span_writer *writer, tml_error *error);

void tml_span_writer_free(tml_span_writer *writer);
#endif
#endif
