/* A file that is a header and a run of records, as bytes and as text. */
#ifndef TML_FILE_H
#define TML_FILE_H

#include "runtime/text.h"

#if __STDC_HOSTED__
TML_BEGIN_PUBLIC

typedef struct tml_file {
  const tml_format *format;
  tml_source *source;
  uint32_t version; /* What the header says. With packets, it and the params are the last one's. */
  uint32_t slot_rest; /* Private. */
  tml_any params;     /* To decode and encode its records with. It holds the header's fields. */
  tml_bytes wire;     /* The bytes of the last record. */
  /* The rest is private. */
  uint64_t span_end;
} tml_file;

/* Reads the header. An unknown version is an error, unless `assumed_version` is not 0: records are
 * then read as that version's. The file borrows `source`, and needs no closing. */
TML_MUST_USE tml_status tml_file_open(tml_file *file, const tml_format *format, tml_source *source,
                                      uint32_t assumed_version, tml_error *error);

/* Decodes the next record into the struct of `format->file`, or returns TML_END.
 * The record borrows from the source until the next call. */
TML_MUST_USE tml_status tml_file_next(tml_file *file, void *record, tml_error *error);

/* The fast way: decodes one record or more into an array, and gives the size of each on the wire.
 * They borrow from the source until the next call. `file->wire` is the bytes of them all. */
TML_MUST_USE tml_status tml_file_next_many(tml_file *file, void *records, size_t *sizes,
                                           size_t capacity, size_t *count, tml_error *error);

/* Writes the line "Trace LABEL", and then a statement for each record that is left. */
TML_MUST_USE tml_status tml_file_dump(tml_file *file, tml_sink *out, tml_error *error);

/* Whether the parser's current statement is the first line of this format's dump, of any version.
 */
bool tml_is_dump_of(const tml_format *format, const tml_parser *parser, uint32_t *version);

/* Turns a dump into bytes, from the parser's current statement on. Spans are measured anew. */
TML_MUST_USE tml_status tml_file_assemble(const tml_format *format, tml_parser *parser,
                                          uint32_t assumed_version, tml_sink *out,
                                          tml_error *error);

/* What tml_file_open does, for bytes in memory. Strings and arrays among the header's fields are
 * copied into the end of `params`, and last while that stays where it is. */
TML_MUST_USE tml_status tml_header_read(const tml_format *format, tml_reader *in,
                                        uint32_t assumed_version, uint32_t *version,
                                        tml_any *params, tml_error *error);

/* Sets `params` for a file of this version, or explains why it cannot be read. */
TML_MUST_USE tml_status tml_choose_version(const tml_format *format, uint32_t version,
                                           uint32_t assumed_version, tml_any *params,
                                           tml_error *error);

TML_END_PUBLIC
#endif
#endif
