/* The one resolver of ids: a table's entries as a reader has them. Memory follows the entries that
 * are in force, as one that is defined again replaces the old. */
#ifndef TML_TIMELINE_ID_TABLE_H
#define TML_TIMELINE_ID_TABLE_H

#include "runtime/reflect.h"
#include "runtime/tables.h"

#if __STDC_HOSTED__

/* Each entry is one block from malloc, which the table owns. Zeroed, a table is empty. */
typedef struct tml_id_table {
  void **dense; /* By id, for the ids that are not far above `count`. */
  size_t dense_count, count;
  tml_map sparse; /* From any other id to its entry's address. */
} tml_id_table;

/* The entry of an id, or NULL. */
static inline void *tml_id_table_find(const tml_id_table *table, uint64_t id) {
  if (TML_LIKELY(id < table->dense_count && table->dense[id]))
    return table->dense[id];
  return (void *)(uintptr_t)tml_map_get(&table->sparse, id);
}

/* Takes `entry` over, even if it fails. False if `entry` is NULL, or there is no memory. */
TML_MUST_USE bool tml_id_table_put(tml_id_table *table, uint64_t id, void *entry);

/* Leaves the table empty, and fit for use. */
void tml_id_table_free(tml_id_table *table);

/* A block from malloc: `before` bytes for the caller, a multiple of 8, and then a copy of a decoded
 * record that borrows nothing. Each of its strings has a NUL after it. NULL if there is no memory.
 */
void *tml_record_copy(size_t before, const tml_type *type, const void *record);

#endif
#endif
