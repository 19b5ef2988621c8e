/* Counting the records of a file. */
#include "runtime/tool/tally.h"

#include <stdlib.h>

tml_status tml_tally_add_row(tml_tally *tally, const char *name, tml_error *error) {
  if (!TML_RESERVE(tally->rows, tally->row_capacity, tally->row_count + 1))
    return tml_fail_no_memory(error);
  tally->rows[tally->row_count++] = (tml_tally_row){.name = name};
  return TML_OK;
}

tml_status tml_tally_add_type(tml_tally *tally, const tml_type *type, tml_error *error) {
  tml_status status = TML_OK;
  for (size_t i = 0; i < type->layout_count && status == TML_OK; i++)
    if ((status = tml_tally_add_row(tally, type->layouts[i].name, error)) == TML_OK)
      tally->rows[tally->row_count - 1].type = type;
  return status;
}

void tml_tally_free(tml_tally *tally) {
  free(tally->rows);
  *tally = (tml_tally){0};
}

void tml_tally_compare(tml_tally *tally, const char *record, uint64_t offset, tml_bytes original,
                       tml_bytes encoded) {
  if (tally->differs || tml_bytes_equal(original, encoded))
    return;
  size_t same = 0;
  while (same < original.size && same < encoded.size && original.data[same] == encoded.data[same])
    same++;
  tally->differs = true;
  tml_fail(&tally->difference, TML_INVALID, offset,
           "encoding it again differs from byte %zu on, and gives %zu bytes for %zu", same,
           encoded.size, original.size);
  tally->difference.record = record;
}

static tml_status start_tally(tml_tally *tally, const tml_file *file, tml_error *error) {
  tally->format = file->format->name;
  tally->version = file->version;
  return tml_tally_add_type(tally, file->format->file, error);
}

/* The row of a type's first layout, or the number of rows if it has none. */
static size_t first_row_of(const tml_tally *tally, const tml_type *type) {
  size_t row = 0;
  while (row < tally->row_count && tally->rows[row].type != type)
    row += tally->rows[row].type->layout_count;
  return row;
}

/* Adds rows for the records that those of each row may hold. */
static tml_status add_nested_types(tml_tally *tally, bool *has_any, tml_error *error) {
  tml_status status = TML_OK;
  for (size_t row = 0; row < tally->row_count; row += tally->rows[row].type->layout_count) {
    const tml_type *type = tally->rows[row].type;
    for (const tml_layout *at = type->layouts; at < type->layouts + type->layout_count; at++) {
      for (size_t i = 0; i < at->field_count; i++) {
        const tml_field *field = &at->fields[i];
        *has_any |= field->has_records;
        if (field->has_records && first_row_of(tally, field->item) == tally->row_count &&
            (status = tml_tally_add_type(tally, field->item, error)) != TML_OK)
          return status;
      }
    }
  }
  return status;
}

/* Counts the records within one that is counted in `row`, and moves their bytes to their rows. */
static void count_nested(tml_tally *tally, size_t row, const tml_layout *layout, const void *params,
                         const void *record) {
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (!field->has_records)
      continue;
    size_t first_row = first_row_of(tally, field->item);
    tml_list list = tml_get_list(record, field->slot);
    tally->rows[row].bytes -= list.wire.size;
    tml_any item;
    for (size_t left = list.wire.size; field->item->next(&list, params, &item);
         left = list.wire.size) {
      tml_tally_count(tally, first_row, field->item, &item, left - list.wire.size);
      count_nested(tally, first_row + tml_which(field->item, &item),
                   tml_layout_of(field->item, &item), params, &item);
    }
  }
}

/* Does less than tml_tally_count, as stats has no use for spellings. */
static void count_many(tml_tally *tally, const tml_type *type, const uint8_t *records,
                       const size_t *sizes, size_t count) {
  tml_tally_row *rows = tally->rows;
  size_t stride = type->size;
  for (size_t i = 0; i < count; i++) {
    uint32_t which;
    memcpy(&which, records + i * stride, sizeof which);
    rows[which].count++;
    rows[which].bytes += sizes[i];
  }
  for (size_t i = 0; i < count && type->tail.size; i++)
    tally->trailing_bytes += tml_get_bytes(records + i * stride, type->tail).size;
}

tml_status tml_tally_stats(tml_tally *tally, tml_file *file, tml_error *error) {
  const tml_type *type = file->format->file;
  tml_any room[4]; /* Small enough to stay in the first cache. */
  size_t sizes[128], count, capacity = sizeof room / type->size;
  if (capacity > TML_COUNT(sizes))
    capacity = TML_COUNT(sizes);
  bool has_nested = false;
  tml_status status = start_tally(tally, file, error);
  if (status == TML_OK)
    status = add_nested_types(tally, &has_nested, error);
  while (status == TML_OK &&
         (status = tml_file_next_many(file, room, sizes, capacity, &count, error)) == TML_OK) {
    count_many(tally, type, (const uint8_t *)room, sizes, count);
    for (size_t i = 0; has_nested && i < count; i++) {
      const void *record = (const uint8_t *)room + i * type->size;
      count_nested(tally, tml_which(type, record), tml_layout_of(type, record), &file->params,
                   record);
    }
  }
  return status == TML_END ? TML_OK : status;
}

tml_status tml_tally_roundtrip(tml_tally *tally, tml_file *file, tml_sink *copy, tml_error *error) {
  const tml_type *type = file->format->file;
  tml_any record;
  tml_sink encoded = {0};
  bool has_nested = false;
  tml_status status = start_tally(tally, file, error);
  if (status == TML_OK)
    status = add_nested_types(tally, &has_nested, error);
  if (status == TML_OK && copy)
    status = tml_put_whole_header(copy, file->format, file->version, &file->params, error);
  while (status == TML_OK && (status = tml_file_next(file, &record, error)) == TML_OK) {
    uint64_t offset = tml_source_offset(file->source) - file->wire.size;
    encoded.size = 0;
    status = tml_put_record(&encoded, type, &file->params, &record, error);
    error->offset = offset;
    if (status != TML_OK)
      break;
    tml_tally_count(tally, 0, type, &record, file->wire.size);
    if (has_nested)
      count_nested(tally, tml_which(type, &record), tml_layout_of(type, &record), &file->params,
                   &record);
    tml_tally_compare(tally, tml_layout_of(type, &record)->name, offset, file->wire,
                      tml_sink_bytes(&encoded));
    if (copy)
      tml_put(copy, tml_sink_bytes(&encoded));
  }
  tml_sink_free(&encoded);
  return status == TML_END ? TML_OK : status;
}
