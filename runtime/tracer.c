/* The careful path of emit calls. A tracer that is not open has no room for a short cut. */
#include "runtime/tracer.h"

static void set_fault(tml_fault *fault, tml_status status, const char *record, const char *cause,
                      uint64_t value) {
  if (fault->status != TML_OK)
    return;
  fault->status = status;
  fault->record = record;
  fault->field = NULL;
  fault->cause = cause;
  fault->value = value;
}

void tml_tracer_fail(tml_tracer *tracer, tml_status status, const char *record, const char *cause,
                     uint64_t value) {
  set_fault(&tracer->pending, status, record, cause, value);
}

uint32_t tml_tracer_reject(tml_tracer *tracer, const char *record, const char *field,
                           uint64_t limit) {
  if (tml_tracer_ok(tracer)) {
    tml_tracer_fail(tracer, TML_INVALID, record, "it has more than # items", limit);
    tracer->pending.field = field;
  }
  return 0;
}

tml_status tml_tracer_refuse(tml_tracer *tracer, tml_status status, const char *cause,
                             uint64_t value) {
  set_fault(&tracer->fault, status, NULL, cause, value);
  tracer->is_open = tracer->has_packets = false;
  tracer->out.size = tracer->out.capacity = 0;
  return status;
}

/* On a small processor, the compiler's own division would be a fifth of the tracer. */
static size_t divide(size_t size, size_t parts) {
  size_t part = 0;
  for (size_t bit = SIZE_MAX / (2 * TML_TRACER_MAX_TABLES) + 1; bit; bit >>= 1)
    if ((part + bit) * parts <= size)
      part += bit;
  return part;
}

/* False if the tables want more than there is. */
static bool share_memory(tml_tracer *tracer, const tml_tracer_setup *setup, const size_t *sizes,
                         size_t table_count) {
  uint8_t *memory = (uint8_t *)setup->table_memory;
  size_t rest = setup->table_memory_size, sharers = table_count;
  for (size_t i = 0; sizes && i < table_count; i++) {
    if (sizes[i] > rest)
      return false;
    rest -= sizes[i];
    sharers -= sizes[i] != 0;
  }
  for (size_t i = 0; memory && i < table_count; i++) {
    size_t size = sizes && sizes[i] ? sizes[i] : divide(rest, sharers);
    tracer->tables[i].arena = tml_arena_of(memory, size);
    memory += size;
  }
  return true;
}

tml_status tml_tracer_start(tml_tracer *tracer, const tml_tracer_setup *setup,
                            const tml_tracer_options *options, size_t table_count,
                            tml_bytes magic) {
  if (!setup->buffer || setup->buffer_size < magic.size)
    return tml_tracer_refuse(tracer, TML_FULL, "the output buffer is full", 0);
  if (!share_memory(tracer, setup, options ? options->table_sizes : NULL, table_count))
    return tml_tracer_refuse(tracer, TML_NO_MEMORY, "table_sizes pass table_memory_size", 0);
  tracer->out.data = (uint8_t *)memcpy(setup->buffer, magic.data, magic.size);
  tracer->out.size = magic.size;
  tracer->out.capacity = setup->buffer_size;
  tracer->flush = setup->flush;
  tracer->context = setup->context;
  tracer->is_open = true;
  if (options) {
    tml_annex_of(tracer)->hooks = options->hooks;
    tracer->has_hooks = options->hooks.enter && options->hooks.leave;
  }
  return TML_OK;
}

tml_status tml_tracer_add_to_header(tml_tracer *tracer, tml_encoder *encode, const void *params) {
  if (encode(&tracer->out, params, params) == TML_OK)
    return TML_OK;
  tracer->fault = tracer->out.fault;
  return tml_tracer_refuse(tracer, tracer->fault.status, NULL, 0);
}

static uintptr_t call_enter_hook(tml_tracer *tracer) {
  const tml_tracer_hooks *hooks = &tml_annex_of(tracer)->hooks;
  return tracer->has_hooks ? hooks->enter(hooks->context) : 0;
}

static void call_leave_hook(tml_tracer *tracer, uintptr_t entered) {
  const tml_tracer_hooks *hooks = &tml_annex_of(tracer)->hooks;
  if (tracer->has_hooks)
    hooks->leave(hooks->context, entered);
}

/* False if the call interrupts another. */
static bool begin_call(tml_tracer *tracer) {
  uintptr_t entered = call_enter_hook(tracer);
  if (tracer->is_busy) {
    call_leave_hook(tracer, entered);
    return false;
  }
  tracer->is_busy = true;
  TML_SIGNAL_FENCE();
  if (tracer->has_hooks)
    tml_annex_of(tracer)->entered = entered;
  return true;
}

/* Returns how the call went, and keeps its failure if that is the first. */
static tml_status end_call(tml_tracer *tracer) {
  tml_status status = tracer->pending.status;
  if (status != TML_OK && tracer->fault.status == TML_OK)
    tracer->fault = tracer->pending;
  tracer->pending.status = TML_OK;
  tracer->retried = 0;
  uintptr_t entered = tracer->has_hooks ? tml_annex_of(tracer)->entered : 0;
  tml_tracer_release(tracer);
  call_leave_hook(tracer, entered);
  return status;
}

/* An interrupt may come between the load and the store, unless the processor does both at once. */
static void count_drop(tml_tracer *tracer) {
#if defined(__GCC_ATOMIC_LLONG_LOCK_FREE) && __GCC_ATOMIC_LLONG_LOCK_FREE == 2
  __atomic_fetch_add(&tracer->dropped, 1, __ATOMIC_RELAXED);
#else
  tracer->dropped++;
#endif
}

bool tml_tracer_enter(tml_tracer *tracer) {
  if (TML_LIKELY(begin_call(tracer)))
    return true;
  tracer->was_interrupted = true;
  count_drop(tracer);
  return false;
}

tml_status tml_tracer_leave(tml_tracer *tracer) {
  if (TML_UNLIKELY(!tml_tracer_ok(tracer)))
    count_drop(tracer);
  return end_call(tracer);
}

bool tml_tracer_hand_over(tml_tracer *tracer) {
  if (tracer->flush && tracer->out.size &&
      !tracer->flush(tracer->context, tml_written(&tracer->out))) {
    tml_tracer_fail(tracer, TML_IO, NULL, "the flush hook failed", 0);
    return false;
  }
  if (tracer->flush)
    tracer->out.size = 0;
  return true;
}

static void flush_all(tml_tracer *tracer) {
  if (tracer->has_packets)
    tml_annex_of(tracer)->end_packet(tracer, true);
  else
    tml_tracer_hand_over(tracer);
}

tml_status tml_tracer_flush(tml_tracer *tracer) {
  if (!begin_call(tracer))
    return TML_INVALID;
  flush_all(tracer);
  return end_call(tracer);
}

tml_status tml_tracer_close(tml_tracer *tracer) {
  if (!begin_call(tracer))
    return TML_INVALID;
  flush_all(tracer);
  if (tracer->was_interrupted)
    tml_tracer_fail(tracer, TML_INVALID, NULL, "a call interrupted another, and was dropped", 0);
  for (size_t i = 0; i < TML_TRACER_MAX_TABLES; i++)
    tml_strings_free(&tracer->tables[i]);
  tracer->is_open = false;
  tracer->out.capacity = tracer->out.size;
  end_call(tracer);
  return tracer->fault.status;
}

/* A full packet is not handed over here, since the record's ids would be those of the old one. */
void tml_tracer_write(tml_tracer *tracer, const char *name, tml_encoder *encode, const void *params,
                      const void *record) {
  tml_writer *out = &tracer->out;
  if (TML_UNLIKELY(!tracer->is_open))
    tml_tracer_fail(tracer, TML_INVALID, NULL, "the tracer is not open", 0);
  bool may_flush = tracer->flush && !tracer->has_packets;
  for (; tml_tracer_ok(tracer); may_flush = false) {
    size_t start = out->size;
    out->fault.status = TML_OK;
    out->fault.record = NULL;
    if (TML_LIKELY(encode(out, params, record) == TML_OK))
      return;
    out->size = start;
    if (name)
      out->fault.record = name;
    if (out->fault.status == TML_FULL && may_flush)
      tml_tracer_hand_over(tracer);
    else
      tracer->pending = out->fault;
  }
}

static tml_status copy_bytes(tml_writer *out, const void *bytes, const void *end) {
  size_t size = (size_t)((const uint8_t *)end - (const uint8_t *)bytes);
  tml_write_bytes(out, NULL, tml_bytes_of(bytes, size));
  return out->fault.status;
}

void tml_tracer_write_bytes(tml_tracer *tracer, const char *name, const uint8_t *bytes,
                            const uint8_t *end) {
  tml_tracer_write(tracer, name, copy_bytes, bytes, end);
}

/* The record goes first: one that no table remembers is harmless, and the reverse is not. */
uint32_t tml_tracer_remember(tml_tracer *tracer, tml_strings *table, tml_bytes key,
                             uint32_t max_id) {
  uint32_t id = 0;
  if (tml_tracer_ok(tracer) && table->count < max_id &&
      tml_strings_intern(table, key, &id) == TML_OK)
    return id;
  tml_tracer_fail(tracer, TML_NO_MEMORY, NULL, "the tables cannot hold one record's entries", 0);
  return 0;
}

/* Entries of one table hold ids of another, so all are emptied together. */
void tml_tracer_clear_tables(tml_tracer *tracer) {
  for (size_t i = 0; i < TML_TRACER_MAX_TABLES; i++)
    if (tracer->tables[i].arena.used)
      tml_strings_clear(&tracer->tables[i]);
}

bool tml_tracer_start_afresh(tml_tracer *tracer) {
  tml_status status = tracer->pending.status;
  bool is_packet_full = status == TML_FULL && tracer->has_packets;
  if (TML_LIKELY(status != TML_NO_MEMORY && !is_packet_full) || tracer->retried & 1U << status)
    return false;
  tracer->retried |= (uint8_t)(1U << status);
  tracer->pending.status = TML_OK;
  if (is_packet_full)
    tml_annex_of(tracer)->end_packet(tracer, false);
  else
    tml_tracer_clear_tables(tracer);
  return tml_tracer_ok(tracer);
}

#if __STDC_HOSTED__
#include <stdio.h>

bool tml_flush_to_file(void *file, tml_bytes bytes) {
  FILE *stream = (FILE *)file;
  return stream && !ferror(stream) && fwrite(bytes.data, 1, bytes.size, stream) == bytes.size &&
         fflush(stream) == 0;
}
#endif

tml_status tml_tracer_open(tml_tracer *tracer, const tml_format *format,
                           const tml_tracer_setup *setup, size_t table_count, uint32_t *version) {
  *version = setup->version || !format->version_count ? setup->version
                                                      : format->versions[format->version_count - 1];
  if (!tml_has_version(format, *version))
    return tml_tracer_refuse(tracer, TML_INVALID, "the format has no version #", *version);
  tracer->out = tml_writer_of(setup->buffer, setup->buffer ? setup->buffer_size : 0);
  if (tml_header_encode(format, &tracer->out, *version) != TML_OK)
    return tml_tracer_refuse(tracer, TML_FULL, tracer->out.fault.cause, 0);
  for (size_t i = 0; setup->table_memory && i < table_count; i++) {
    size_t share = setup->table_memory_size / table_count;
    tracer->tables[i].arena = tml_arena_of((uint8_t *)setup->table_memory + i * share, share);
  }
  tracer->type = format->file;
  tracer->flush = setup->flush;
  tracer->context = setup->context;
  tracer->is_open = true;
  return TML_OK;
}

/* NULL if it never opened, and then nothing is written. */
static tml_encoder *encoder_of(const tml_tracer *tracer) {
  return tracer->type ? ((const tml_type *)tracer->type)->encode : NULL;
}

uint32_t tml_tracer_define(tml_tracer *tracer, tml_strings *table, tml_bytes key, uint32_t max_id,
                           const void *params, const void *record) {
  if (table->count < max_id)
    tml_tracer_write(tracer, NULL, encoder_of(tracer), params, record);
  return tml_tracer_remember(tracer, table, key, max_id);
}

tml_status tml_tracer_finish(tml_tracer *tracer, const void *params, const void *record) {
  tml_tracer_write(tracer, NULL, encoder_of(tracer), params, record);
  return tml_tracer_leave(tracer);
}
