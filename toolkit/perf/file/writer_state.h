/* Internal: the writer, for code that cares how records are stored. */
#ifndef TML_PERF_FILE_WRITER_STATE_H
#define TML_PERF_FILE_WRITER_STATE_H

#include "toolkit/base/spool.h"
#include "toolkit/perf/file/aux_index.h"
#include "toolkit/perf/file/description.h"
#include "toolkit/perf/file/layout.h"
#include "toolkit/perf/writer.h"

struct tml_perf_writer {
  tml_sink *out;
  tml_perf_description description;
  /* Borrowed, and followed as far as it fits what is written. A pipe's must be set at once. */
  const tml_perf_layout *layout;
  bool has_header; /* A pipe's header is out. */
  tml_spool records;
  tml_perf_aux_index aux_index;
  bool derives_aux_index;
  tml_sink scratch, swapped;
};

/* Opens a writer of a reader's form and byte order, with no events or features yet. */
TML_MUST_USE tml_status tml_perf_writer_open_for(const tml_perf_reader *reader, tml_sink *out,
                                                 tml_perf_writer **writer, tml_error *error);

/* Little-endian `bytes` in the file's order. They last until the next call. Without memory, the
 * sink `swapped` fails. */
tml_bytes tml_perf_writer_ordered(tml_perf_writer *writer, const tml_type *type,
                                  const tml_perf_params *params, tml_bytes bytes);

/* Appends a part of the container that holds nothing but numbers. */
TML_MUST_USE tml_status tml_perf_writer_encode(const tml_perf_writer *writer, tml_sink *out,
                                               const tml_type *type, const void *value,
                                               tml_error *error);

/* The magic that encodes to the right eight letters. */
uint64_t tml_perf_writer_magic(const tml_perf_writer *writer);

/* Appends a record whose encoding is `wire`, as it is. */
TML_MUST_USE tml_status tml_perf_writer_put_wire(tml_perf_writer *writer,
                                                 const tml_perf_record *record, tml_bytes wire,
                                                 tml_error *error);

/* Gives a writer in the file form the events, event names and features of a description. */
TML_MUST_USE tml_status tml_perf_writer_describe(tml_perf_writer *writer,
                                                 const tml_perf_description *description,
                                                 tml_error *error);

/* Encodes a feature section into `sink`, which it empties first. */
TML_MUST_USE tml_status tml_perf_encode_feature(tml_sink *sink, uint64_t id,
                                                const tml_perf_feature_section *section,
                                                tml_error *error);

/* Writes the whole of the file form. */
TML_MUST_USE tml_status tml_perf_write_file_form(tml_perf_writer *writer, tml_error *error);

#endif
