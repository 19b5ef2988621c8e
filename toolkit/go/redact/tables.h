/* Internal: the string and stack tables of a Go trace, or of one generation of it.
 *
 * An entry of the string table does not say what it is; each field that names it does. So the
 * tables wait until every use is known, and each string is then written once for each way in which
 * it was used: as it is for a label, say, and as a pseudonym for a region's name. Unused strings
 * go. */
#ifndef TML_GO_REDACT_TABLES_H
#define TML_GO_REDACT_TABLES_H

#include "runtime/file.h"
#include "toolkit/engine/redact/scrubber.h"

/* A role is a tml_holds, or this one for the file of a frame in the standard library. */
enum { TML_GO_STDLIB_FILE = TML_PSEUDONYM_DOMAINS, TML_GO_ROLE_COUNT };

typedef struct tml_go_string_use {
  uint64_t old_id, new_id;
  unsigned role;
} tml_go_string_use;

typedef struct tml_go_redaction {
  tml_scrubber *scrubber;
  tml_file file;
  tml_slot function_slot, file_slot; /* In a frame. */
  bool is_plain[256];                /* By `which`: the record has nothing to scrub. */

  tml_strings texts;
  tml_map text_ids; /* From a string's id to one in `texts`, plus one. */
  tml_sink stacks;  /* Their records. */
  tml_map new_ids[TML_GO_ROLE_COUNT], taken_ids;
  uint64_t highest_id;
  tml_go_string_use *uses;
  size_t use_count, use_capacity;
  size_t stack_bytes_given, uses_given;
  bool lacks_strings; /* One that was used was never defined. */
} tml_go_redaction;

/* Reads the header, and writes it. Zero `go`, and set its scrubber and its slots, first. */
TML_MUST_USE tml_status tml_go_redaction_open(tml_go_redaction *go, const tml_format *format,
                                              size_t string_record);

/* Empties the tables, and frees their memory. */
void tml_go_redaction_clear(tml_go_redaction *go);

/* Scrubs the record that was just read, which defines nothing, and appends it to `out`. */
TML_MUST_USE tml_status tml_go_redaction_put(tml_go_redaction *go, void *record, tml_sink *out);

/* These two hold back the record that was just read. */
TML_MUST_USE tml_status tml_go_redaction_hold_string(tml_go_redaction *go, uint64_t id,
                                                     tml_bytes text);
TML_MUST_USE tml_status tml_go_redaction_hold_stack(tml_go_redaction *go);

/* These two give the new tables, an entry at a time and then TML_END. Take the stacks first. */
TML_MUST_USE tml_status tml_go_redaction_next_stack(tml_go_redaction *go, void *record);
TML_MUST_USE tml_status tml_go_redaction_next_string(tml_go_redaction *go, uint64_t *id,
                                                     tml_bytes *text);

/* TML_TRUNCATED, for a trace that ends between two records but before it is complete. */
TML_COLD tml_status tml_go_redaction_cut_short(const tml_go_redaction *go);

/* Each of these redacts a whole input. */
TML_MUST_USE tml_status tml_redact_go1(tml_scrubber *scrubber);
TML_MUST_USE tml_status tml_redact_go2(tml_scrubber *scrubber);

#endif
