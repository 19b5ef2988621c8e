/* Entries by id. */
#include "runtime/timeline/id_table.h"

#if __STDC_HOSTED__
#include <stdlib.h>

/* How far above twice the count of entries an id may be, and still be found by its index. */
enum { DENSE_SLACK = 64 };

static bool make_dense(tml_id_table *table, uint64_t id) {
  size_t old_count = table->dense_count;
  if (!TML_RESERVE(table->dense, table->dense_count, (size_t)id + 1))
    return false;
  while (old_count < table->dense_count)
    table->dense[old_count++] = NULL;
  return true;
}

static bool place_entry(tml_id_table *table, uint64_t id, void *entry) {
  if (id >= 2 * table->count + DENSE_SLACK || tml_map_get(&table->sparse, id))
    return tml_map_put(&table->sparse, id, (uintptr_t)entry) == TML_OK;
  if (!make_dense(table, id))
    return false;
  table->dense[id] = entry;
  return true;
}

bool tml_id_table_put(tml_id_table *table, uint64_t id, void *entry) {
  void *old = tml_id_table_find(table, id);
  bool is_placed = entry && place_entry(table, id, entry);
  table->count += is_placed && !old;
  free(is_placed ? old : entry);
  return is_placed;
}

void tml_id_table_free(tml_id_table *table) {
  for (size_t id = 0; id < table->dense_count; id++)
    free(table->dense[id]);
  for (size_t i = 0; i < table->sparse.capacity; i++)
    free((void *)(uintptr_t)table->sparse.entries[i].value);
  free((void *)table->dense);
  tml_map_free(&table->sparse);
  *table = (tml_id_table){0};
}

/* Where a field keeps bytes that it borrows. The slot has no size if it keeps none. */
static tml_slot borrowed_by(const tml_field *field) {
  if (field->kind == TML_FIELD_LIST)
    return (tml_slot){(uint16_t)(field->slot.offset + offsetof(tml_list, wire)), sizeof(tml_bytes)};
  bool is_bytes = field->kind == TML_FIELD_BYTES || field->kind == TML_FIELD_TAIL ||
                  field->kind == TML_FIELD_VERBATIM;
  return is_bytes ? field->slot : (tml_slot){0, 0};
}

void *tml_record_copy(size_t before, const tml_type *type, const void *record) {
  const tml_layout *layout = tml_layout_of(type, record);
  size_t size = before + type->size;
  for (size_t i = 0; i < layout->field_count; i++)
    size += tml_get_bytes(record, borrowed_by(&layout->fields[i])).size + 1;
  uint8_t *block = (uint8_t *)malloc(size);
  if (!block)
    return NULL;
  uint8_t *copy = block + before, *room = copy + type->size;
  memcpy(copy, record, type->size);
  for (size_t i = 0; i < layout->field_count; i++) {
    tml_slot slot = borrowed_by(&layout->fields[i]);
    tml_bytes bytes = tml_get_bytes(record, slot);
    if (bytes.size)
      memcpy(room, bytes.data, bytes.size);
    room[bytes.size] = 0;
    tml_set_bytes(copy, slot, tml_bytes_of(room, bytes.size));
    room += bytes.size + 1;
  }
  return block;
}
#endif
