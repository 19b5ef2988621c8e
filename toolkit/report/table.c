/* A row's key is the size of its group, the group and the name. */
#include "toolkit/report/table.h"

#include <stdlib.h>

static void *obtain_row(tml_table *table, tml_bytes group, tml_bytes name) {
  table->key.size = 0;
  tml_put(&table->key, tml_bytes_of(&group.size, sizeof group.size));
  tml_put(&table->key, group);
  tml_put(&table->key, name);
  uint32_t id;
  tml_report_row *row =
      table->key.failure ? NULL : tml_named_obtain(&table->rows, tml_sink_bytes(&table->key), &id);
  if (row && id > table->count) {
    const uint8_t *text = tml_strings_get(&table->rows.keys, id).data + sizeof group.size;
    row->group = tml_bytes_of(text, group.size);
    row->name = tml_bytes_of(text + group.size, name.size);
    table->count++;
  }
  return row;
}

void *tml_table_row(tml_table *table, tml_bytes group, tml_bytes name) {
  size_t hint =
      name.size ? name.size + 3U * name.data[0] + 7U * name.data[name.size - 1] : group.size;
  uint32_t *recent = &table->recent[hint % TML_COUNT(table->recent)];
  tml_report_row *row = *recent < table->count ? tml_table_at(table, *recent) : NULL;
  if (row && tml_same_name(row->name, name) && tml_same_name(row->group, group))
    return row;
  row = obtain_row(table, group, name);
  *recent = row ? tml_table_index(table, row) : 0;
  return row;
}

static int compare_numbers(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int compare_text(tml_bytes a, tml_bytes b) {
  int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
  return order ? order : compare_numbers(a.size, b.size);
}

static int compare_rows(const void *left, const void *right) {
  const tml_report_row *a = left, *b = right;
  int order = compare_numbers(b->group_rank, a->group_rank);
  order = order ? order : compare_text(a->group, b->group);
  order = order ? order : compare_numbers(b->rank, a->rank);
  return order ? order : compare_text(a->name, b->name);
}

void tml_table_sort(tml_table *table) {
  if (table->count)
    qsort(tml_table_at(table, 0), table->count, table->rows.item_size, compare_rows);
}

size_t tml_table_group_size(const tml_table *table, size_t first) {
  const tml_report_row *row = tml_table_at(table, first);
  size_t end = first + 1;
  while (end < table->count &&
         tml_bytes_equal(row->group, ((const tml_report_row *)tml_table_at(table, end))->group))
    end++;
  return end - first;
}

size_t tml_table_next(const tml_table *table, size_t index, size_t top) {
  while (++index < table->count && index >= top &&
         tml_bytes_equal(((const tml_report_row *)tml_table_at(table, index))->group,
                         ((const tml_report_row *)tml_table_at(table, index - top))->group))
    continue;
  return index;
}

void tml_table_free(tml_table *table) {
  tml_named_free(&table->rows);
  tml_sink_free(&table->key);
}
