/* The careful path of emit calls. A tracer that is not open has no room for a short cut. */
#include "runtime/tracer.h"

/* Only the first failure of a call counts, and only the tracer's first is described. Its status
 * waits for the end of the call, which may yet start over. True if this one is described. */
static TML_COLD bool fail(tml_tracer *tracer, tml_status status, const char *record,
                          const char *cause) {
  if (!tml_tracer_ok(tracer))
    return false;
  tracer->pending = (uint8_t)status;
  if (tracer->fault.status != TML_OK)
    return false;
  tracer->fault.record = record;
  tracer->fault.cause = cause;
  return true;
}

void tml_tracer_fail(tml_tracer *tracer, tml_status status, const char *record, const char *cause,
                     uint64_t value) {
  if (fail(tracer, status, record, cause))
    tracer->fault.value = value;
}

static void fail_with(tml_tracer *tracer, const tml_fault *fault) {
  if (fail(tracer, fault->status, fault->record, fault->cause)) {
    tracer->fault.field = fault->field;
    tracer->fault.value = fault->value;
  }
}

uint32_t tml_tracer_exceed(tml_tracer *tracer, const char *record, const char *field,
                           uint32_t limit) {
  if (fail(tracer, TML_INVALID, record, "it passes the limit of #")) {
    tracer->fault.field = field;
    tracer->fault.value = limit;
  }
  return 0;
}

tml_status tml_tracer_refuse(tml_tracer *tracer, tml_status status, const char *cause,
                             uint64_t value) {
  tracer->fault.status = status;
  tracer->fault.cause = cause;
  tracer->fault.value = value;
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

tml_status tml_tracer_start(tml_tracer *tracer, const tml_tracer_setup *setup, tml_bytes magic,
                            size_t table_count) {
  if (!setup->buffer || setup->buffer_size < magic.size)
    return tml_tracer_refuse(tracer, TML_FULL, "the output buffer is full", 0);
  tml_tracer_annex *annex = tml_annex_of(tracer);
  annex->table_memory = (uint8_t *)setup->table_memory;
  annex->table_memory_size = setup->table_memory_size;
  annex->table_count = table_count;
  tracer->out.data = (uint8_t *)setup->buffer;
  tracer->out.size = magic.size;
  tracer->out.capacity = setup->buffer_size;
  tracer->flush = setup->flush;
  tracer->context = setup->context;
  tracer->is_open = true;
  tml_append_bytes(tracer->out.data, magic.data, magic.size);
  return TML_OK;
}

tml_status tml_tracer_take_options(tml_tracer *tracer, const tml_tracer_options *options) {
  if (!options)
    return TML_OK;
  tml_tracer_annex *annex = tml_annex_of(tracer);
  size_t rest = annex->table_memory_size, sharers = annex->table_count;
  for (size_t i = 0; i < annex->table_count; i++) {
    if (options->table_sizes[i] > rest)
      return tml_tracer_refuse(tracer, TML_NO_MEMORY, "table_sizes pass table_memory_size", 0);
    rest -= options->table_sizes[i];
    sharers -= options->table_sizes[i] != 0;
  }
  if (!options->hooks.enter != !options->hooks.leave)
    return tml_tracer_refuse(tracer, TML_INVALID, "give both enter and leave, or neither", 0);
  if (options->slot_size && !tracer->has_packets)
    return tml_tracer_refuse(tracer, TML_INVALID, "only a tracer with packets has a ring", 0);
  uint8_t *memory = annex->table_memory;
  for (size_t i = 0; memory && i < annex->table_count; i++) {
    size_t size = options->table_sizes[i] ? options->table_sizes[i] : divide(rest, sharers);
    tracer->tables[i].arena = tml_arena_of(memory, size);
    memory += size;
  }
  tracer->hooks = options->hooks;
  tracer->is_busy[0] = tracer->is_careful = options->hooks.enter || options->slot_size;
  return TML_OK;
}

tml_status tml_tracer_add_to_header(tml_tracer *tracer, tml_encoder *encode, const void *params) {
  if (encode(&tracer->out, params, params) == TML_OK)
    return TML_OK;
  tracer->fault = tracer->out.fault;
  return tml_tracer_refuse(tracer, tracer->fault.status, tracer->fault.cause, tracer->fault.value);
}

/* False if the call interrupts another. */
static bool begin_call(tml_tracer *tracer) {
  const tml_tracer_hooks *hooks = &tracer->hooks;
  uintptr_t entered = hooks->enter ? hooks->enter(hooks->context) : 0;
  volatile bool *is_busy = &tracer->is_busy[tracer->is_careful];
  if (*is_busy) {
    if (hooks->leave)
      hooks->leave(hooks->context, entered);
    return false;
  }
  *is_busy = true;
  TML_SIGNAL_FENCE();
  tracer->entered = entered;
  return true;
}

/* Returns how the call went, and keeps its failure if that is the first. */
static tml_status end_call(tml_tracer *tracer) {
  tml_status status = (tml_status)tracer->pending;
  if (tracer->fault.status == TML_OK)
    tracer->fault.status = status;
  tracer->pending = TML_OK;
  tracer->retried = 0;
  uintptr_t entered = tracer->entered;
  tml_tracer_release(tracer, tracer->is_careful);
  if (tracer->hooks.leave)
    tracer->hooks.leave(tracer->hooks.context, entered);
  return status;
}

/* An interrupt may come between the load and the store, unless the processor does both at once. */
static TML_COLD void count_drop(tml_tracer *tracer) {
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
  if (!tracer->flush || !tracer->out.size)
    return true;
  bool is_taken = tracer->flush(tracer->context, tml_written(&tracer->out));
  if (is_taken)
    tracer->out.size = 0;
  else
    fail(tracer, TML_IO, NULL, "the flush hook failed");
  return is_taken;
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
    fail(tracer, TML_INVALID, NULL, "a call interrupted another, and was dropped");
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
    fail(tracer, TML_INVALID, NULL, "the tracer is not open");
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
      fail_with(tracer, &out->fault);
  }
}

size_t tml_uleb_size(uint64_t value) {
  size_t size = 1;
  while (value >>= 7)
    size++;
  return size;
}

uint8_t *tml_tracer_reserve(tml_tracer *tracer, const char *name, size_t size) {
  tml_writer *out = &tracer->out;
  if (TML_UNLIKELY(!tracer->is_open))
    fail(tracer, TML_INVALID, NULL, "the tracer is not open");
  if (size > out->capacity - out->size && tml_tracer_ok(tracer) && !tracer->has_packets)
    tml_tracer_hand_over(tracer);
  if (size > out->capacity - out->size)
    fail(tracer, TML_FULL, name, "the output buffer is full");
  if (!tml_tracer_ok(tracer))
    return NULL;
  out->size += size;
  return out->data + out->size - size;
}

uint32_t tml_tracer_run_out(tml_tracer *tracer) {
  fail(tracer, TML_NO_MEMORY, NULL, "the tables cannot hold one record's entries");
  return 0;
}

/* The record goes first: one that no table remembers is harmless, and the reverse is not. */
static uint32_t add_entry(tml_tracer *tracer, tml_strings *table, tml_bytes key) {
  uint32_t id;
  bool is_added = tml_tracer_ok(tracer) && tml_strings_intern(table, key, &id) == TML_OK;
  return is_added ? id : tml_tracer_run_out(tracer);
}

/* Without options, a table gets its share of memory only now. A program that makes no entry then
 * links nothing of the tables. */
uint32_t tml_tracer_remember(tml_tracer *tracer, size_t table, tml_bytes key) {
  const tml_tracer_annex *annex = tml_annex_of(tracer);
  tml_strings *entries = &tracer->tables[table];
  if (annex->table_memory && !entries->arena.fixed) {
    size_t share = divide(annex->table_memory_size, annex->table_count);
    entries->arena = tml_arena_of(annex->table_memory + table * share, share);
  }
  return add_entry(tracer, entries, key);
}

/* Entries of one table hold ids of another, so all are emptied together. */
void tml_tracer_clear_tables(tml_tracer *tracer) {
  for (size_t i = 0; i < TML_TRACER_MAX_TABLES; i++)
    tml_strings_clear(&tracer->tables[i]);
}

bool tml_tracer_start_afresh(tml_tracer *tracer) {
  if (TML_LIKELY(tracer->pending != TML_NO_MEMORY) || tracer->retried & 1 << TML_NO_MEMORY)
    return false;
  tracer->retried |= 1 << TML_NO_MEMORY;
  tracer->pending = TML_OK;
  tml_tracer_clear_tables(tracer);
  return true;
}

#if __STDC_HOSTED__
#include <stdio.h>

bool tml_flush_to_file(void *file, tml_bytes bytes) {
  FILE *stream = (FILE *)file;
  return stream && !ferror(stream) && fwrite(bytes.data, 1, bytes.size, stream) == bytes.size &&
         fflush(stream) == 0;
}
#endif

/* The tracers that call the functions from here on have no annex, so none of these may touch it. */
tml_status tml_tracer_open(tml_tracer *tracer, const tml_format *format,
                           const tml_tracer_setup *setup, size_t table_count, uint32_t *version) {
  memset(tracer, 0, sizeof *tracer);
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
  if (table->count >= max_id)
    return tml_tracer_run_out(tracer);
  tml_tracer_write(tracer, NULL, encoder_of(tracer), params, record);
  return add_entry(tracer, table, key);
}

uint32_t tml_tracer_reject(tml_tracer *tracer, const char *record, const char *field,
                           uint64_t limit) {
  tml_fault fault = {TML_INVALID, record, field, "it has more than # items", limit};
  fail_with(tracer, &fault);
  return 0;
}

tml_status tml_tracer_finish(tml_tracer *tracer, const void *params, const void *record) {
  tml_tracer_write(tracer, NULL, encoder_of(tracer), params, record);
  return tml_tracer_leave(tracer);
}
