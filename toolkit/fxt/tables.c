/* Refs are resolved in the file's order, as a later definition replaces an earlier one. */
#include "toolkit/fxt/tables.h"

#include <stdlib.h>

static const tml_fxt_params no_params;

/* A provider that was never announced is created, as Fuchsia's own reader does. */
static bool select_provider(tml_fxt_tables *tables, uint32_t id) {
  size_t number = (size_t)tml_map_get(&tables->provider_of_id, id);
  if (!number) {
    number = tables->count + 1;
    if (!TML_RESERVE(tables->providers, tables->capacity, number) ||
        tml_map_put(&tables->provider_of_id, id, number) != TML_OK)
      return false;
    tables->providers[tables->count++] =
        (tml_fxt_provider){.id = id, .ticks_per_second = TML_FXT_NANOSECOND_RATE};
  }
  tables->current = number - 1;
  return true;
}

static bool announce(tml_fxt_tables *tables, const tml_fxt_provider_info *info) {
  if (!select_provider(tables, info->id))
    return false;
  tml_fxt_provider *provider = &tables->providers[tables->current];
  tml_map_free(&provider->entries);
  provider->ticks_per_second = TML_FXT_NANOSECOND_RATE;
  return tml_strings_intern(&tables->values, info->name, &provider->name) == TML_OK;
}

static bool define(tml_fxt_tables *tables, tml_fxt_ref ref, tml_bytes value) {
  uint32_t id;
  return tml_strings_intern(&tables->values, value, &id) == TML_OK &&
         tml_map_put(&tables->providers[tables->current].entries, ref, (uint64_t)id + 1) == TML_OK;
}

tml_status tml_fxt_tables_apply(tml_fxt_tables *tables, const tml_fxt_record *record,
                                uint64_t offset, tml_error *error) {
  bool ok = tables->count || select_provider(tables, 0);
  if (ok && record->which == TML_FXT_PROVIDER_INFO) {
    ok = announce(tables, &record->provider_info);
  } else if (ok && record->which == TML_FXT_PROVIDER_SECTION) {
    ok = select_provider(tables, record->provider_section.id);
  } else if (ok && record->which == TML_FXT_STRING) {
    ok = define(tables, record->string.index, record->string.text);
  } else if (ok && record->which == TML_FXT_THREAD) {
    tml_fxt_owner owner = {record->thread.pid, record->thread.tid};
    ok = define(tables, TML_FXT_THREAD_REF + record->thread.index,
                tml_bytes_of(&owner, sizeof owner));
  } else if (ok && record->which == TML_FXT_INITIALIZATION) {
    if (!record->initialization.ticks_per_second) {
      tml_fault fault = {TML_INVALID, tml_layout_of(&tml_fxt_record_type, record)->name,
                         "ticks_per_second", "a clock cannot stand still", 0};
      return tml_fail_with(error, &fault, offset);
    }
    tables->providers[tables->current].ticks_per_second = record->initialization.ticks_per_second;
  }
  return ok ? TML_OK : tml_fail_no_memory(error);
}

void tml_fxt_tables_free(tml_fxt_tables *tables) {
  for (size_t i = 0; i < tables->count; i++)
    tml_map_free(&tables->providers[i].entries);
  free(tables->providers);
  tml_strings_free(&tables->values);
  tml_map_free(&tables->provider_of_id);
  *tables = (tml_fxt_tables){0};
}

bool tml_fxt_nanoseconds(const tml_fxt_tables *tables, uint64_t ticks, int64_t *time) {
  __extension__ typedef unsigned __int128 wide;
  uint64_t rate = tables->providers[tables->current].ticks_per_second;
  wide exact =
      rate == TML_FXT_NANOSECOND_RATE ? ticks : (wide)ticks * TML_FXT_NANOSECOND_RATE / rate;
  *time = exact <= INT64_MAX ? (int64_t)exact : 0;
  return exact <= INT64_MAX;
}

/* The spec says which fields are indexes. One that is absent is 0, as is one that needs no table.
 */
static void add_refs(const tml_type *type, const void *record, tml_fxt_refs *refs) {
  const tml_layout *layout = tml_layout_of(type, record);
  for (const tml_field *field = layout->fields; field < layout->fields + layout->field_count;
       field++) {
    tml_fxt_ref index = field->table ? (tml_fxt_ref)tml_get(record, field->slot) : 0;
    if (index && refs->count < TML_COUNT(refs->refs))
      refs->refs[refs->count++] =
          index + (strcmp(field->table, "threads") == 0 ? TML_FXT_THREAD_REF : 0);
    if (field->item != &tml_fxt_arg_type)
      continue;
    tml_fxt_arg arg;
    for (tml_list args = tml_get_list(record, field->slot);
         field->item->next(&args, &no_params, &arg);)
      add_refs(field->item, &arg, refs);
  }
}

void tml_fxt_list_refs(const tml_fxt_record *record, tml_fxt_refs *refs) {
  refs->count = 0;
  add_refs(&tml_fxt_record_type, record, refs);
}

tml_fxt_record tml_fxt_definition(tml_fxt_ref ref, tml_bytes value) {
  if (ref < TML_FXT_THREAD_REF)
    return (tml_fxt_record){.which = TML_FXT_STRING, .string = {(uint16_t)ref, value}};
  tml_fxt_owner owner;
  memcpy(&owner, value.data, sizeof owner);
  return (tml_fxt_record){.which = TML_FXT_THREAD, .thread = {(uint8_t)ref, owner.pid, owner.tid}};
}

tml_status tml_fxt_put(tml_sink *out, const tml_fxt_record *record, tml_error *error) {
  return tml_put_record(out, &tml_fxt_record_type, &no_params, record, error);
}
