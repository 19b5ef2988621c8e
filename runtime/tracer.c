/* The careful path of emit calls. A tracer that is not open has no type, and no room either. */
#include "runtime/tracer.h"

static tml_fault tracer_fault(tml_status status, const char *cause, uint64_t value) {
  return (tml_fault){status, NULL, NULL, cause, value};
}

static tml_status remember_fault(tml_tracer *tracer, tml_fault fault) {
  if (tracer->fault.status == TML_OK)
    tracer->fault = fault;
  return fault.status;
}

tml_status tml_tracer_open(tml_tracer *tracer, const tml_format *format,
                           const tml_tracer_setup *setup, size_t table_count, uint32_t *version) {
  *tracer = (tml_tracer){.flush = setup->flush, .context = setup->context};
  *version = setup->version || !format->version_count ? setup->version
                                                      : format->versions[format->version_count - 1];
  if (!tml_has_version(format, *version))
    return remember_fault(tracer,
                          tracer_fault(TML_INVALID, "the format has no version #", *version));
  tml_writer out = tml_writer_of(setup->buffer, setup->buffer ? setup->buffer_size : 0);
  if (tml_header_encode(format, &out, *version) != TML_OK)
    return remember_fault(tracer, out.fault);
  for (size_t i = 0; setup->table_memory && i < table_count; i++) {
    size_t share = setup->table_memory_size / table_count;
    tracer->tables[i].arena = tml_arena_of((uint8_t *)setup->table_memory + i * share, share);
  }
  tracer->out = out;
  tracer->type = format->file;
  return TML_OK;
}

static tml_fault hand_over(tml_tracer *tracer) {
  if (tracer->flush && tracer->out.size) {
    if (!tracer->flush(tracer->context, tml_written(&tracer->out)))
      return tracer_fault(TML_IO, "the flush hook failed", 0);
    tracer->out.size = 0;
  }
  return tracer_fault(TML_OK, NULL, 0);
}

tml_status tml_tracer_flush(tml_tracer *tracer) {
  return remember_fault(tracer, hand_over(tracer));
}

tml_status tml_tracer_close(tml_tracer *tracer) {
  tml_tracer_flush(tracer);
  for (size_t i = 0; i < TML_TRACER_MAX_TABLES; i++)
    tml_strings_free(&tracer->tables[i]);
  tracer->type = NULL;
  tracer->out.capacity = tracer->out.size;
  return tracer->fault.status;
}

/* Does nothing once the emit call has failed. */
static bool write_record(tml_tracer *tracer, const void *params, const void *record) {
  if (!tracer->type)
    tracer->pending = tracer_fault(TML_INVALID, "the tracer is not open", 0);
  if (!tracer->type || tracer->pending.status != TML_OK)
    return false;
  tml_status status = tracer->type->encode(&tracer->out, params, record);
  if (status == TML_FULL && tracer->flush) {
    tracer->pending = hand_over(tracer);
    if (tracer->pending.status != TML_OK)
      return false;
    status = tracer->type->encode(&tracer->out, params, record);
  }
  if (status != TML_OK)
    tracer->pending = tracer->out.fault;
  return status == TML_OK;
}

/* The record goes first: one that no table remembers is harmless, and the reverse is not. */
uint32_t tml_tracer_define(tml_tracer *tracer, tml_strings *table, tml_bytes key, uint32_t max_id,
                           const void *params, const void *record) {
  uint32_t id = 0;
  if (table->count < max_id && write_record(tracer, params, record) &&
      tml_strings_intern(table, key, &id) == TML_OK)
    return id;
  if (tracer->pending.status == TML_OK)
    tracer->pending = tracer_fault(TML_NO_MEMORY, "the tables cannot hold one record's entries", 0);
  return 0;
}

uint32_t tml_tracer_reject(tml_tracer *tracer, const char *record, const char *field,
                           uint64_t limit) {
  if (tracer->pending.status == TML_OK)
    tracer->pending = (tml_fault){TML_INVALID, record, field, "it has more than # items", limit};
  return 0;
}

/* Entries of one table hold ids of another, so all are emptied together. */
bool tml_tracer_start_afresh(tml_tracer *tracer) {
  if (TML_LIKELY(tracer->pending.status != TML_NO_MEMORY) || tracer->is_second_try)
    return false;
  for (size_t i = 0; i < TML_TRACER_MAX_TABLES; i++)
    tml_strings_clear(&tracer->tables[i]);
  tracer->pending.status = TML_OK;
  tracer->is_second_try = true;
  return true;
}

tml_status tml_tracer_finish(tml_tracer *tracer, const void *params, const void *record) {
  tracer->is_second_try = false;
  if (TML_LIKELY(write_record(tracer, params, record)))
    return TML_OK;
  tml_status status = remember_fault(tracer, tracer->pending);
  tracer->pending.status = TML_OK;
  tracer->dropped++;
  return status;
}

#if __STDC_HOSTED__
#include <stdio.h>

bool tml_flush_to_file(void *file, tml_bytes bytes) {
  FILE *stream = file;
  return stream && !ferror(stream) && fwrite(bytes.data, 1, bytes.size, stream) == bytes.size &&
         fflush(stream) == 0;
}
#endif
