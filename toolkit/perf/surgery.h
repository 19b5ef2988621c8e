/* Makes one recording from another: edited, cut to a window, or repaired.
 *
 * The new recording has the form of the old one, and is not compressed. What is dropped or changed
 * unasked is counted in `losses`, which may be NULL. If the input is cut short, an edit or a cut
 * still writes a valid recording, and then returns TML_TRUNCATED. */
#ifndef TML_PERF_SURGERY_H
#define TML_PERF_SURGERY_H

#include "runtime/sink.h"
#include "toolkit/io/losses.h"
#include "toolkit/perf/reader.h"

TML_BEGIN_PUBLIC

typedef struct tml_perf_rename {
  tml_bytes from, to;
  uint64_t count; /* The edit adds the number of records that it renamed. */
} tml_perf_rename;

typedef struct tml_perf_edits {
  /* Moves each sample of the kernel to the user code that called it, or drops it if none did. */
  bool exclude_kernel;
  /* As tml_perf_adjust_chain. An error for simpleperf's files, whose chains are adjusted already.
   */
  bool adjust_chains;
  tml_perf_rename *renames; /* The first that matches a thread's name applies. */
  size_t rename_count;
} tml_perf_edits;

/* Reads a fresh reader to its end. */
TML_MUST_USE tml_status tml_perf_edit(tml_perf_reader *reader, const tml_perf_edits *edits,
                                      tml_sink *out, tml_losses *losses, tml_error *error);

/* Keeps what happened from `from` to `until` nanoseconds after the first sample, both included, and
 * the earlier names and mappings of the processes that it concerns. A window with no sample is an
 * error. `input` must be at its start; it is made seekable, and read three times. */
TML_MUST_USE tml_status tml_perf_cut(tml_input *input, int64_t from, int64_t until, tml_sink *out,
                                     tml_losses *losses, tml_error *error);

typedef struct tml_perf_repair_report {
  uint64_t records, samples; /* Those that were saved. */
  uint64_t saved_time;       /* Nanoseconds from the first saved sample to the last. */
  uint64_t lost_bytes;       /* Bytes that are in the input, and were of no use. */
  uint64_t missing_bytes;    /* Bytes that the header promises, and that the input lacks. */
  uint64_t lost_time;        /* Nanoseconds between the samples around each damaged stretch. */
  bool has_lost_end; /* Samples after the last saved one may be lost, for an unknown time. */
  tml_error fault;   /* The first. Its status is TML_OK if the input was sound. */
} tml_perf_repair_report;

/* Reads a fresh reader past any damage, and writes every sound record. Fails if there is none. */
TML_MUST_USE tml_status tml_perf_repair(tml_perf_reader *reader, tml_sink *out,
                                        tml_perf_repair_report *report, tml_losses *losses,
                                        tml_error *error);

TML_END_PUBLIC
#endif
