/* Internal: what the stats and roundtrip commands count, and their reports. */
#ifndef TML_TALLY_H
#define TML_TALLY_H

#include "runtime/file.h"

typedef struct tml_tally_row {
  const char *name;     /* Static, and safe in JSON as it is. */
  const tml_type *type; /* If it is the row of a layout. */
  uint64_t count, bytes;
  uint64_t verbatim; /* Records that were copied, not encoded. */
} tml_tally_row;

/* A zeroed tally is empty. */
typedef struct tml_tally {
  const char *format;
  uint32_t version; /* 0 if the format has none. */
  tml_tally_row *rows;
  size_t row_count, row_capacity;
  uint64_t trailing_bytes; /* Kept, though no field explains them. */
  bool differs;
  tml_error difference; /* The first one. */
} tml_tally;

/* Adds a row at the end. */
TML_MUST_USE tml_status tml_tally_add_row(tml_tally *tally, const char *name, tml_error *error);

/* Adds a row for each of a type's layouts, in order. */
TML_MUST_USE tml_status tml_tally_add_type(tml_tally *tally, const tml_type *type,
                                           tml_error *error);
void tml_tally_free(tml_tally *tally);

/* Counts a record of a type whose rows start at `first_row`. */
static inline void tml_tally_count(tml_tally *tally, size_t first_row, const tml_type *type,
                                   const void *record, size_t size) {
  tml_tally_row *row = &tally->rows[first_row + tml_which(type, record)];
  row->count++;
  row->bytes += size;
  row->verbatim += tml_get_bytes(record, type->verbatim).size != 0;
  tally->trailing_bytes += tml_get_bytes(record, type->tail).size;
}

/* Notes the first byte at which `encoded` departs from `original`, which lay at `offset`. */
void tml_tally_compare(tml_tally *tally, const char *record, uint64_t offset, tml_bytes original,
                       tml_bytes encoded);

/* Decodes every record that is left. Those within others count too, and their bytes only once. */
TML_MUST_USE tml_status tml_tally_stats(tml_tally *tally, tml_file *file, tml_error *error);

/* Also encodes each one again and compares. The new bytes go to `copy`, unless that is NULL. */
TML_MUST_USE tml_status tml_tally_roundtrip(tml_tally *tally, tml_file *file, tml_sink *copy,
                                            tml_error *error);

void tml_tally_print_stats(const tml_tally *tally, tml_sink *out, bool json);
void tml_tally_print_roundtrip(const tml_tally *tally, tml_sink *out, bool json);

#endif
