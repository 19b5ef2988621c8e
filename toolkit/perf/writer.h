/* Writes perf.data. Sizes, offsets, the feature table and the index of AUX data are all derived.
 *
 * The pipe form streams. The file form starts with the size of its records, so they wait in memory,
 * or in an unnamed temporary file when they are many, until `tml_perf_writer_finish`.
 * Every call copies what it is given. Records are never compressed. */
#ifndef TML_PERF_WRITER_H
#define TML_PERF_WRITER_H

#include "runtime/sink.h"
#include "toolkit/perf/reader.h"

TML_BEGIN_PUBLIC

typedef enum tml_perf_form { TML_PERF_FILE_FORM, TML_PERF_PIPE_FORM } tml_perf_form;

typedef struct tml_perf_writer tml_perf_writer;

/* The writer borrows `out`. Close `*writer` whatever the status is. */
TML_MUST_USE tml_status tml_perf_writer_open(tml_perf_form form, tml_sink *out,
                                             tml_perf_writer **writer, tml_error *error);

/* Opens a writer of the reader's form, ready for the reader's records. In the file form it has the
 * reader's events, event names and features, less the one that says that records are compressed.
 * In the pipe form those are among the records. */
TML_MUST_USE tml_status tml_perf_writer_open_like(const tml_perf_reader *reader, tml_sink *out,
                                                  tml_perf_writer **writer, tml_error *error);
void tml_perf_writer_close(tml_perf_writer *writer);

/* Adds an event, before any of its records. In the pipe form, this puts an ATTR record. */
TML_MUST_USE tml_status tml_perf_writer_add_event(tml_perf_writer *writer,
                                                  const tml_perf_event_attr *attr,
                                                  tml_perf_u64_list ids, tml_error *error);

/* Adds or replaces a feature section, at any time. In the pipe form, this puts a FEATURE record.
 * A TML_PERF_UNKNOWN_FEATURE_SECTION is its tail, whatever the id. Of a TML_PERF_FEATURE_AUXTRACE,
 * only the style counts: perf's has an odd number of words, and simpleperf's an even number. */
TML_MUST_USE tml_status tml_perf_writer_set_feature(tml_perf_writer *writer, uint64_t id,
                                                    const tml_perf_feature_section *section,
                                                    tml_error *error);

/* Appends a record, encoded for the event that its id names. One that is too long is an error,
 * unless it is of simpleperf's own types, which are split. A failure writes nothing. */
TML_MUST_USE tml_status tml_perf_writer_put(tml_perf_writer *writer, const tml_perf_record *record,
                                            tml_error *error);

/* Writes all that is still waiting, and does not flush `out`. Only closing may follow. */
TML_MUST_USE tml_status tml_perf_writer_finish(tml_perf_writer *writer, tml_error *error);

TML_END_PUBLIC
#endif
