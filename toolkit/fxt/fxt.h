/* Internal: checking, cutting and repairing FXT. Its importer and exporter are in model/formats.h.
 */
#ifndef TML_FXT_FXT_H
#define TML_FXT_FXT_H

#include "toolkit/model/formats.h"

/* Imports the whole file, and adds its events to `count`. An index that is not defined, or a time
 * that does not fit, is an error here, where an import only loses the record. */
TML_MUST_USE tml_status tml_fxt_check(tml_source *source, uint64_t *count, tml_losses *losses,
                                      tml_error *error);

/* Copies the window from `from` until `until` nanoseconds after the first event. See model/cut.h.
 */
TML_MUST_USE tml_status tml_fxt_cut(tml_input *input, int64_t from, int64_t until, tml_sink *out,
                                    tml_losses *losses, tml_error *error);

typedef struct tml_fxt_salvage {
  uint64_t records, bytes; /* Of the input's, those that were saved. */
  uint64_t bytes_lost;
  int64_t length;    /* From the first time that was saved to the last. */
  int64_t time_lost; /* Between the records on both sides of each damaged stretch. */
  bool lacks_end;    /* The input ends in damage, so nothing shows how much time is missing. */
} tml_fxt_salvage;

/* Copies every sound record, into a file that tml_fxt_check accepts. */
TML_MUST_USE tml_status tml_fxt_repair(tml_source *source, tml_sink *out, tml_fxt_salvage *salvage,
                                       tml_losses *losses, tml_error *error);

#endif
