/* Internal: the steps that editing, cutting and repairing share. */
#ifndef TML_PERF_REWRITE_REWRITE_H
#define TML_PERF_REWRITE_REWRITE_H

#include "toolkit/io/losses.h"
#include "toolkit/perf/writer.h"

/* Opens a writer like the reader, and counts what it cannot take along. */
TML_MUST_USE tml_status tml_perf_rewrite_start(const tml_perf_reader *reader, tml_sink *out,
                                               tml_perf_writer **writer, tml_losses *losses,
                                               tml_error *error);

/* Leaves a damaged section out of a file, and counts it. */
void tml_perf_rewrite_drop_feature(tml_perf_writer *writer, size_t id, tml_losses *losses);

/* Puts a record, unless it is the one that says that a pipe's records are compressed. */
TML_MUST_USE tml_status tml_perf_rewrite_item(tml_perf_writer *writer, const tml_perf_item *item,
                                              tml_error *error);

/* Closes the writer, after finishing it if the reading ended or was cut short. Returns the status
 * of the whole work. */
TML_MUST_USE tml_status tml_perf_rewrite_end(tml_perf_writer *writer, tml_status status,
                                             tml_error *error);

/* The times of the earliest and the latest of some samples. Zeroed, it is that of none. */
typedef struct tml_perf_span {
  uint64_t first, last;
} tml_perf_span;

/* Widens the span if the record is a sample with a time. */
void tml_perf_span_add(tml_perf_span *span, const tml_perf_record *record);

/* Corrects a file's SAMPLE_TIME feature, if it has one. */
TML_MUST_USE tml_status tml_perf_rewrite_span(tml_perf_writer *writer, tml_perf_span span,
                                              tml_error *error);

#endif
