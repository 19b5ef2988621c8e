/* Makes one Go trace from another: in another version, of a window of time, or without its damage.
 *
 * Each call streams, writes a trace that stands alone, and flushes `out`. What it drops or changes
 * is counted in `losses`, which may be NULL. Traces from before Go 1.22 are refused. */
#ifndef TML_GO_REWRITE_H
#define TML_GO_REWRITE_H

#include "runtime/sink.h"
#include "toolkit/go/reader.h"
#include "toolkit/io/losses.h"

TML_BEGIN_PUBLIC

/* Writes all the events of a reader that has given none yet as a trace of `version` (22 for Go
 * 1.22). After TML_TRUNCATED, `out` holds a valid trace of the whole generations, or nothing. */
TML_MUST_USE tml_status tml_go_convert(tml_go_reader *reader, uint32_t version, tml_sink *out,
                                       tml_losses *losses, tml_error *error);

/* The same for the events from `from` until `until`, in nanoseconds after the first and both
 * included. The state that earlier events left is restated just before them. A window that holds no
 * event is TML_INVALID. */
TML_MUST_USE tml_status tml_go_cut(tml_go_reader *reader, int64_t from, int64_t until,
                                   uint32_t version, tml_sink *out, tml_losses *losses,
                                   tml_error *error);

typedef struct tml_go_repair_report {
  uint64_t events;     /* Of the input, that were saved. Syncs do not count. */
  uint64_t bytes;      /* Of the input. */
  uint64_t lost_bytes; /* That could not be decoded, or whose events could not be ordered. */
  uint64_t saved_nanoseconds;
  uint64_t lost_nanoseconds; /* That the input shows to have passed, and no saved event covers. */
} tml_go_repair_report;

/* Saves what it can of a cut or damaged trace, in the same version. TML_INVALID if that is nothing.
 * `assumed_version` is as for tml_go_reader_open. */
TML_MUST_USE tml_status tml_go_repair(tml_source *source, uint32_t assumed_version, tml_sink *out,
                                      tml_go_repair_report *report, tml_losses *losses,
                                      tml_error *error);

TML_END_PUBLIC
#endif
