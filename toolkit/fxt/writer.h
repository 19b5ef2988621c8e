/* Internal: events as the records of one provider, which counts in nanoseconds. */
#ifndef TML_FXT_WRITER_H
#define TML_FXT_WRITER_H

#include "generated/fxt/fxt.h"
#include "runtime/sink.h"
#include "toolkit/io/losses.h"
#include "toolkit/model/stream.h"

/* What the four bits of an argument count allow. */
#define TML_FXT_MAX_ARGS 15

/* Longer text is cut short. Fuchsia recommends this limit. */
#define TML_FXT_MAX_TEXT 32000

/* Set `out`, `losses`, `provider` and `is_big_endian`, and zero the rest. */
typedef struct tml_fxt_writer {
  tml_sink *out;
  tml_losses *losses;
  uint32_t provider;
  bool is_big_endian;
  /* The rest is private. */
  tml_strings strings, threads; /* An id is the index. A table that is full starts again. */
  tml_error failure;            /* The first one sticks. */
} tml_fxt_writer;

/* Writes the record that starts a file. What follows it must have its byte order. */
TML_MUST_USE tml_status tml_fxt_put_magic(tml_sink *out, bool is_big_endian, tml_error *error);

/* Announces its provider. Call it first. */
TML_MUST_USE tml_status tml_fxt_writer_select(tml_fxt_writer *writer, tml_error *error);

/* Writes one record for a duration, async span, instant, counter or flow step, with one of the
 * TML_FXT_PHASE_* values. The record's time is the event's start, which must not be negative. */
TML_MUST_USE tml_status tml_fxt_write_event(tml_fxt_writer *writer, const tml_event *event,
                                            uint8_t phase, tml_error *error);

/* The same for a name, a switch or a waking. */
TML_MUST_USE tml_status tml_fxt_write_system(tml_fxt_writer *writer, const tml_event *event,
                                             tml_error *error);

/* The same for a sample, of which only the addresses fit. */
TML_MUST_USE tml_status tml_fxt_write_sample(tml_fxt_writer *writer, const tml_event *event,
                                             tml_stack stack, tml_error *error);

void tml_fxt_writer_free(tml_fxt_writer *writer);

#endif
