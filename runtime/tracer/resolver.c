/* The tables of a generated reader. */
#include "runtime/resolver.h"

#if __STDC_HOSTED__
#include <stdlib.h>

tml_status tml_resolver_open(tml_resolver *resolver, const tml_format *format, tml_source *source,
                             uint32_t assumed_version, tml_error *error) {
  memset(resolver, 0, sizeof *resolver);
  resolver->failure.status =
      tml_file_open(&resolver->file, format, source, assumed_version, &resolver->failure);
  return tml_resolver_check(resolver, error);
}

void tml_resolver_close(tml_resolver *resolver) {
  for (size_t i = 0; i < resolver->entry_count; i++)
    free(resolver->entries[i].items);
  for (size_t i = 0; i < TML_TRACER_MAX_TABLES; i++)
    tml_map_free(&resolver->places[i]);
  free(resolver->entries);
  memset(resolver, 0, sizeof *resolver);
  resolver->failure.status = TML_END;
}

bool tml_resolver_next(tml_resolver *resolver, void *record) {
  if (resolver->failure.status == TML_OK)
    resolver->failure.status = tml_file_next(&resolver->file, record, &resolver->failure);
  return resolver->failure.status == TML_OK;
}

tml_status tml_resolver_check(const tml_resolver *resolver, tml_error *error) {
  if (resolver->failure.status != TML_OK && resolver->failure.status != TML_END)
    *error = resolver->failure;
  return resolver->failure.status;
}

/* Places the error at the last record read, which is decoded again to get its name. */
static TML_COLD void refuse_record(tml_resolver *resolver, const char *field, const char *cause,
                                   uint64_t value) {
  const tml_file *file = &resolver->file;
  tml_fault fault = {TML_INVALID, NULL, field, cause, value};
  tml_reader in = tml_reader_of(file->wire);
  tml_any record;
  if (file->format->file->decode(&in, &file->params, &record) == TML_OK)
    tml_blame(&fault, file->format->file, &record);
  if (resolver->failure.status == TML_OK)
    tml_fail_with(&resolver->failure, &fault, tml_source_offset(file->source) - file->wire.size);
}

/* The entry of an id, which is added if it is new. NULL if there is no memory. */
static tml_resolver_entry *claim_entry(tml_resolver *resolver, tml_map *places, uint64_t id) {
  size_t place = (size_t)tml_map_get(places, id);
  if (!place) {
    place = resolver->entry_count + 1;
    if (!TML_RESERVE(resolver->entries, resolver->entry_capacity, place) ||
        tml_map_put(places, id, place) != TML_OK)
      return NULL;
    memset(&resolver->entries[resolver->entry_count++], 0, sizeof *resolver->entries);
  }
  return &resolver->entries[place - 1];
}

void tml_resolver_define(tml_resolver *resolver, size_t table, uint64_t id, tml_list value,
                         size_t max_count, size_t item_size) {
  if (value.count > max_count) {
    refuse_record(resolver, NULL, "it has more than the limit of # items", max_count);
    return;
  }
  size_t room = value.count * item_size;
  tml_resolver_entry *entry = claim_entry(resolver, &resolver->places[table], id);
  uint8_t *block = entry ? (uint8_t *)malloc(room + value.wire.size + 1) : NULL;
  if (!block) {
    tml_fail_no_memory(&resolver->failure);
    return;
  }
  if (value.wire.size)
    memcpy(block + room, value.wire.data, value.wire.size);
  block[room + value.wire.size] = 0;
  free(entry->items);
  *entry = (tml_resolver_entry){{block + room, value.wire.size}, value.count, block};
}

tml_resolver_entry tml_resolver_find(tml_resolver *resolver, size_t table, uint64_t id,
                                     const char *field) {
  uint64_t place = id ? tml_map_get(&resolver->places[table], id) : 0;
  if (place)
    return resolver->entries[place - 1];
  if (id)
    refuse_record(resolver, field, "no earlier record defines the id #", id);
  return (tml_resolver_entry){.value = TML_TEXT("")};
}
#endif
