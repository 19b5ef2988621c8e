/* Internal: FXT's records in the file's order, and what each means once its refs and ticks are
 * resolved. */
#ifndef TML_FXT_READER_H
#define TML_FXT_READER_H

#include "runtime/source.h"
#include "toolkit/fxt/tables.h"
#include "toolkit/model/collector.h"

#define TML_FXT_UNDEFINED_LOSS "records that use an undefined string or thread, dropped"

/* Set `source`, and zero the rest. */
typedef struct tml_fxt_reader {
  tml_source *source;
  tml_fxt_tables tables;
  tml_fxt_record record; /* These two borrow from the source until the next call. */
  tml_bytes wire;
  uint64_t offset; /* Of the record. */
} tml_fxt_reader;

/* Decodes the next record, and leaves the tables alone. TML_END if there is none. */
TML_MUST_USE tml_status tml_fxt_decode(tml_fxt_reader *reader, tml_error *error);

/* The same, but applies the record to the tables. */
TML_MUST_USE tml_status tml_fxt_next(tml_fxt_reader *reader, tml_error *error);

typedef struct tml_fxt_reading {
  bool is_event;    /* Otherwise, only the `start` of `event` may be set. */
  bool has_time;    /* Then `start` is set. */
  bool is_untimely; /* Its ticks are too many to count in nanoseconds. */
  const char *loss; /* What the model loses of the record, or NULL. */
  tml_event event;  /* A sample's stack is still in the record. */
  unsigned notes;   /* For a collector. */
  tml_arg args[TML_FXT_MAX_ARGS];
} tml_fxt_reading;

/* Resolves the reader's record. The meaning borrows from the reader. */
void tml_fxt_interpret(const tml_fxt_reader *reader, tml_fxt_reading *meaning);

/* Reads all that is left into a collector. With `checked`, counts the events there, and makes an
 * error of a record that cannot be resolved, which is otherwise a loss. */
TML_MUST_USE tml_status tml_fxt_read_events(tml_fxt_reader *reader, tml_collector *collector,
                                            uint64_t *checked, tml_error *error);

#endif
