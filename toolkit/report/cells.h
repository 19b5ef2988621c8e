/* Internal: the cells that the reports share, as text for a person, as JSON and as CSV. */
#ifndef TML_REPORT_CELLS_H
#define TML_REPORT_CELLS_H

#include "runtime/sink.h"

/* Text shows this many rows of a group, and this many groups, unless --top says otherwise. */
#define TML_TEXT_ROWS 20

/* Three significant digits, in a column of ten. */
void tml_put_time(tml_sink *out, uint64_t nanoseconds);

/* The same with no padding, for a sentence. */
void tml_put_bare_time(tml_sink *out, uint64_t nanoseconds);

/* A percentage, in a column of eight. */
void tml_put_share(tml_sink *out, uint64_t part, uint64_t whole);

/* A name from a trace, safe for a terminal, between two texts of our own. */
void tml_put_name(tml_sink *out, const char *before, tml_bytes name, const char *after);

/* A comma, a key and a number. */
void tml_put_json_number(tml_sink *out, const char *key, uint64_t value);

/* A cell that neither a spreadsheet nor a terminal takes for anything but text. */
void tml_put_csv_text(tml_sink *out, tml_bytes text);

#endif
