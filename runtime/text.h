/* The text form of records, for any format.
 *
 * A statement is a line with a record's name and `field=value` pairs, and the lines indented below
 * it, which hold the items of its lists. Blank lines, and lines that start with #, mean nothing. */
#ifndef TML_TEXT_H
#define TML_TEXT_H

#include "runtime/memory.h"
#include "runtime/sink.h"
#include "runtime/source.h"

#if __STDC_HOSTED__
TML_BEGIN_PUBLIC

/* Writes one statement. Lengths are left out, since the encoder derives them. */
void tml_print(tml_sink *sink, const tml_type *type, const void *params, const void *record);

typedef struct tml_parser {
  tml_bytes first_line; /* Of the current statement, without the space around it. */
  tml_bytes name;       /* Its first word. */
  uint64_t line;        /* Its number. */
  bool has_more_lines;  /* Indented lines follow it. */
  tml_sink statement; /* All its lines, each with a line feed. Comments are left as empty lines. */
  /* The rest is private. */
  tml_source *source;
  uint64_t lines_read;
  tml_arena arena;
} tml_parser;

/* Borrows `source`. A byte-order mark and CRLF line ends are accepted. */
tml_parser tml_parser_of(tml_source *source);
void tml_parser_free(tml_parser *parser);

/* Moves to the next statement, or returns TML_END. */
TML_MUST_USE tml_status tml_parser_next(tml_parser *parser, tml_error *error);

/* Fills `record` from the current statement. Its strings and lists live until the next one.
 * With params, the numbers given must be exactly those that are present. Without (NULL), any may be
 * given: that serves a caller who needs a field to choose the params, and then reads again. */
TML_MUST_USE tml_status tml_parser_read(tml_parser *parser, const tml_type *type,
                                        const void *params, void *record, tml_error *error);

/* Places an error at the current statement, and returns its status. */
tml_status tml_parser_blame(const tml_parser *parser, tml_error *error);

/* The layout of this name, or NULL. */
const tml_layout *tml_find_layout(const tml_type *type, tml_bytes name);

TML_END_PUBLIC
#endif
#endif
