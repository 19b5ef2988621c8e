/* Internal: rows that are found by a group and a name. */
#ifndef TML_REPORT_TABLE_H
#define TML_REPORT_TABLE_H

#include "runtime/sink.h"
#include "runtime/tables.h"

/* The first member of every kind of row. */
typedef struct tml_row {
  tml_bytes group, name;
  uint64_t group_rank, rank; /* Higher ones are listed first. */
} tml_row;

/* Zeroed but for `row_size`, it is empty. */
typedef struct tml_table {
  size_t row_size, count;
  /* The rest is private. */
  void *rows;
  size_t capacity;
  tml_strings keys;
  tml_sink key;
} tml_table;

static inline void *tml_table_at(const tml_table *table, size_t index) {
  return (uint8_t *)table->rows + index * table->row_size;
}

/* Finds a row, or adds a zeroed one. It stays where it is until the next call. NULL without memory.
 */
void *tml_table_row(tml_table *table, tml_bytes group, tml_bytes name);

/* Orders the rows by group and then by rank. After that, they are reached by index only. */
void tml_table_sort(tml_table *table);

/* How many rows from `first` on are of its group. */
size_t tml_table_group_size(const tml_table *table, size_t first);

void tml_table_free(tml_table *table);

#endif
