/* What every generated tracer is built on: the caller's buffer, a flush hook, and tables of ids.
 *
 * A tracer is for one thread at a time. It never leaves half a record, or an id without its table
 * entry: after any failure, what it has written and will write is still a valid trace. */
#ifndef TML_TRACER_H
#define TML_TRACER_H

#include "runtime/reflect.h"
#include "runtime/tables.h"

TML_BEGIN_PUBLIC

#define TML_TRACER_MAX_TABLES 8

/* Takes whole records. Returns false if it took none of them; they are then offered again later. */
typedef bool tml_flush_hook(void *context, tml_bytes bytes);

/* The tracer borrows both buffers until it is closed. Neither needs any alignment. */
typedef struct tml_tracer_setup {
  void *buffer;
  size_t buffer_size;    /* No record can be larger. */
  tml_flush_hook *flush; /* If NULL, records gather in the buffer until it is full. */
  void *context;         /* For the hook. */
  /* Where the tables live. When it is used up they start afresh, and entries are written again as
   * they are needed. If NULL, a hosted program's tables grow by malloc. */
  void *table_memory;
  size_t table_memory_size;
  uint32_t version; /* To write. 0 means the newest. */
} tml_tracer_setup;

typedef struct tml_tracer {
  tml_writer out;   /* tml_written(&out) is what the hook has not taken yet. */
  uint64_t dropped; /* Emit calls that failed. */
  tml_fault fault;  /* The first failure. Its status is TML_OK until then. */
  /* The rest is private. */
  const tml_type *type;
  tml_flush_hook *flush;
  void *context;
  tml_fault pending; /* Of the emit call under way. */
  bool is_second_try;
  tml_strings tables[TML_TRACER_MAX_TABLES];
} tml_tracer;

#if __STDC_HOSTED__
/* A flush hook whose context is a FILE *. Once a write has failed, it takes nothing more. */
bool tml_flush_to_file(void *file, tml_bytes bytes);
#endif

/* The rest of this header serves generated code. */

tml_status tml_tracer_open(tml_tracer *tracer, const tml_format *format,
                           const tml_tracer_setup *setup, size_t table_count, uint32_t *version);
tml_status tml_tracer_flush(tml_tracer *tracer);
tml_status tml_tracer_close(tml_tracer *tracer);

/* Writes `record`, which gives `key` the table's next id, and returns that id; 0 after a failure.
 */
uint32_t tml_tracer_define(tml_tracer *tracer, tml_strings *table, tml_bytes key, uint32_t max_id,
                           const void *params, const void *record);

/* Fails the emit call under way, and returns the id 0. */
TML_COLD uint32_t tml_tracer_reject(tml_tracer *tracer, const char *record, const char *field,
                                    uint64_t limit);

/* True if the tables were full and are now empty, so that the call must find its ids again. */
bool tml_tracer_start_afresh(tml_tracer *tracer);

/* Ends an emit call: writes its record, or counts it as dropped. */
tml_status tml_tracer_finish(tml_tracer *tracer, const void *params, const void *record);

/* Where `size` bytes can go at once, or NULL. */
static inline uint8_t *tml_tracer_room(const tml_tracer *tracer, size_t size) {
  const tml_writer *out = &tracer->out;
  return TML_LIKELY(out->capacity - out->size >= size) ? out->data + out->size : NULL;
}

static inline uint8_t *tml_append_le(uint8_t *to, uint64_t value, unsigned size) {
  tml_store_le(to, value, size);
  return to + size;
}

static inline uint8_t *tml_append_be(uint8_t *to, uint64_t value, unsigned size) {
  return tml_append_le(to, tml_swap(value, size), size);
}

TML_END_PUBLIC
#endif
