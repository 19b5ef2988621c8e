/* Internal: a trace of any spec, and the jobs that only read it.
 *
 * A trace is one or more files, each read from its start: the files of a command line, or the
 * streams of a folder. Each has its own tables and running values, and they share one clock. A file
 * that is cut short does not stop the others: a job does all it can, and returns TML_TRUNCATED. */
#ifndef TML_ENGINE_READ_TRACE_H
#define TML_ENGINE_READ_TRACE_H

#include "runtime/timeline/state.h"
#include "toolkit/base/keyed.h"
#include "toolkit/model/formats.h"

/* A table that the trace does not hold, or not all of. Zeroed but for its name, it is empty. */
typedef struct tml_supplied_table {
  tml_bytes name;
  tml_id_table entries;
} tml_supplied_table;

/* Reads lines of an id, a tab and text. Free the table whatever the status is. */
TML_MUST_USE tml_status tml_supplied_table_read(tml_supplied_table *table, tml_source *source,
                                                tml_error *error);
void tml_supplied_table_free(tml_supplied_table *table);

/* The number of a format's table, or 0. */
size_t tml_find_table(const tml_meaning *meaning, tml_bytes name);

typedef struct tml_engine_file {
  const tml_meaning *meaning;
  tml_input *input;
  tml_sink *out; /* For cut, redact and repair: where this file's copy goes. It is not flushed. */
} tml_engine_file;

typedef struct tml_engine_trace {
  const tml_engine_file *files;
  size_t file_count;
  bool is_folder;                   /* Its files may then be empty. */
  const tml_supplied_table *tables; /* A file takes those that its format has. */
  size_t table_count;
  uint32_t assumed_version;               /* 0, or the version to read the files as. */
  tml_losses *losses;                     /* May be NULL. */
  const struct tml_engine_quirks *quirks; /* NULL, or what a shipped format's spec cannot say. */
  unsigned wants;                         /* For an import: as a job's. */
  size_t culprit;    /* Set by a job that fails: the file that the error is about. */
  tml_keyed tallies; /* Private. It is empty between jobs. */
} tml_engine_trace;

/* Inclusive bounds, in nanoseconds after the first event; or TML_EARLIEST and TML_LATEST. */
typedef struct tml_engine_window {
  int64_t from, until;
} tml_engine_window;

/* Decodes every record and resolves every id and time. Adds the events to `count`. */
TML_MUST_USE tml_status tml_engine_check(tml_engine_trace *trace, uint64_t *count,
                                         tml_error *error);

/* Writes a line for each record of the window, in the order of time. Does not flush `out`. */
TML_MUST_USE tml_status tml_engine_events(tml_engine_trace *trace, tml_engine_window window,
                                          bool as_json, tml_sink *out, tml_error *error);

/* Reads the whole trace, so the importer borrows only the losses and the meanings. */
TML_MUST_USE tml_status tml_engine_import(tml_engine_trace *trace, tml_trace_kind kind,
                                          bool keep_open, tml_importer **importer,
                                          tml_error *error);

#endif
