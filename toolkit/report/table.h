/* Internal: rows that are found by a group and a name. */
#ifndef TML_REPORT_TABLE_H
#define TML_REPORT_TABLE_H

#include "runtime/sink.h"
#include "toolkit/base/named.h"

/* The first member of every kind of row. */
typedef struct tml_report_row {
  tml_bytes group, name;
  uint64_t group_rank, rank; /* Higher ones are listed first. */
} tml_report_row;

/* NULL stands for any. */
typedef struct tml_row_filter {
  const char *group, *name;
} tml_row_filter;

static inline bool tml_row_passes(const tml_row_filter *filter, tml_bytes group, tml_bytes name) {
  return (!filter->group || tml_bytes_equal(group, tml_text(filter->group))) &&
         (!filter->name || tml_bytes_equal(name, tml_text(filter->name)));
}

typedef struct tml_table {
  size_t count;
  /* The rest is private. */
  tml_named rows;
  tml_sink key;
  uint32_t recent[64]; /* By a few bytes of a name: the index of the last such row. */
} tml_table;

#define TML_TABLE(row_type) ((tml_table){.rows = TML_NAMED(row_type)})

static inline void *tml_table_at(const tml_table *table, size_t index) {
  return tml_named_at(&table->rows, index + 1);
}

static inline uint32_t tml_table_index(const tml_table *table, const void *row) {
  return (uint32_t)((size_t)((const uint8_t *)row - table->rows.items) / table->rows.item_size - 1);
}

/* Finds a row, or adds a zeroed one. It stays where it is until the next call. NULL without memory.
 */
void *tml_table_row(tml_table *table, tml_bytes group, tml_bytes name);

/* Orders the rows by group and then by rank. After that, they are reached by index only. */
void tml_table_sort(tml_table *table);

/* How many rows from `first` on are of its group. */
size_t tml_table_group_size(const tml_table *table, size_t first);

/* The index of the next row that is among the first `top` of its group, or the table's count. */
size_t tml_table_next(const tml_table *table, size_t index, size_t top);

void tml_table_free(tml_table *table);

#endif
