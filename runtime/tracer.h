/* What every generated tracer is built on: the caller's buffer, a flush hook, and tables of ids.
 *
 * A tracer is for one thread at a time, and for the signals and interrupts of that thread. It never
 * leaves half a record, or an id without its table entry: after any failure, what it has written
 * and will write is still a valid trace. */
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
  uint32_t stream;  /* With packets: tells this tracer's from those of others. */
} tml_tracer_setup;

/* Each hook is optional, and is given `context`. */
typedef struct tml_tracer_hooks {
  /* Called around each call on the tracer, to mask interrupts or take a lock. Give both or neither.
   * What `enter` returns is passed to `leave`. */
  uintptr_t (*enter)(void *context);
  void (*leave)(void *context, uintptr_t entered);
  uint64_t (*clock)(void *context); /* The time, if the spec says `clock_hook = true`. */
  void *context;
} tml_tracer_hooks;

/* What `_open_with` takes besides a setup. It is copied. A member that is 0 asks for nothing. */
typedef struct tml_tracer_options {
  tml_tracer_hooks hooks;
  size_t slot_size; /* With packets: the buffer is a ring of slots of this size. */
  /* Each table's part of `table_memory`. Those that have 0 share the rest equally. */
  size_t table_sizes[TML_TRACER_MAX_TABLES];
} tml_tracer_options;

typedef struct tml_tracer {
  tml_writer out;   /* tml_written(&out) is what the hook has not taken yet. */
  uint64_t dropped; /* Emit calls that failed. */
  tml_fault fault;  /* The first failure. Its status is TML_OK until then. */
  /* The rest is private. */
  const void *type; /* Only for tml_tracer_open. */
  tml_flush_hook *flush;
  void *context;
  tml_tracer_hooks hooks;
  uintptr_t entered;
  uint8_t pending; /* The status of the call under way. */
  uint8_t retried; /* A bit for each status after which that call has started over. */
  bool is_open, has_packets, is_careful;
  /* By `is_careful`, which hooks or a ring set. The first then stays true, to bar short cuts. */
  volatile bool is_busy[2], was_interrupted;
  tml_strings tables[TML_TRACER_MAX_TABLES];
} tml_tracer;

#if __STDC_HOSTED__
/* A flush hook whose context is a FILE *. Once a write has failed, it takes nothing more. */
bool tml_flush_to_file(void *file, tml_bytes bytes);
#endif

#if defined(__GNUC__) && defined(__ELF__)
/* The id of a string literal in an external table. The text goes into a section of its own, which
 * need not be loaded, and the id is its offset there plus 1. */
#define TML_EXTERNAL_ID(literal)                                                                   \
  __extension__({                                                                                  \
    static const char tml_text_[] __attribute__((section("trace_strings"))) = literal;             \
    extern const char tml_section_[] __asm__("__start_trace_strings");                             \
    (uint32_t)((uintptr_t)tml_text_ - (uintptr_t)tml_section_ + 1);                                \
  })
#endif

/* The rest of this header serves generated code. */

/* It follows the tml_tracer in a generated tracer, but for one of release 1.0. */
typedef struct tml_tracer_annex {
  uint8_t *table_memory;
  size_t table_memory_size, table_count;
  void (*end_packet)(tml_tracer *tracer, bool even_if_empty);
  size_t counts_at, records_at; /* In each packet. */
  uint8_t *memory;              /* The setup's buffer, which `out` may be one slot of. */
  size_t memory_size, slot_size;
} tml_tracer_annex;

static inline tml_tracer_annex *tml_annex_of(tml_tracer *tracer) {
  return (tml_tracer_annex *)(void *)(tracer + 1);
}

/* A signal handler sees what came before the fence before it sees what follows. */
#if defined(__GNUC__)
#define TML_SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#else
#include <stdatomic.h>
#define TML_SIGNAL_FENCE() atomic_signal_fence(memory_order_seq_cst)
#endif

typedef tml_status tml_encoder(tml_writer *out, const void *params, const void *record);

/* Opens a zeroed tracer, and writes the magic and the version. */
tml_status tml_tracer_start(tml_tracer *tracer, const tml_tracer_setup *setup, tml_bytes magic,
                            size_t table_count);

/* Comes last in opening. `options` may be NULL. */
tml_status tml_tracer_take_options(tml_tracer *tracer, const tml_tracer_options *options);

/* Writes the header's fields after them. */
tml_status tml_tracer_add_to_header(tml_tracer *tracer, tml_encoder *encode, const void *params);

/* Leaves the tracer not open, and returns the status. */
TML_COLD tml_status tml_tracer_refuse(tml_tracer *tracer, tml_status status, const char *cause,
                                      uint64_t value);

tml_status tml_tracer_flush(tml_tracer *tracer);
tml_status tml_tracer_close(tml_tracer *tracer);

/* An emit call enters, writes until it need not start over, and leaves. Its first failure sticks,
 * and makes the writes that follow do nothing. */

/* False if the call interrupts another. It is then counted as dropped, and must only return. */
bool tml_tracer_enter(tml_tracer *tracer);

void tml_tracer_write(tml_tracer *tracer, const char *name, tml_encoder *encode, const void *params,
                      const void *record);

/* Adds `size` bytes for a record, which the caller must fill. NULL after a failure. */
uint8_t *tml_tracer_reserve(tml_tracer *tracer, const char *name, size_t size);

/* Gives `key`, whose record was just written, the table's next id. Returns 0 after a failure. */
uint32_t tml_tracer_remember(tml_tracer *tracer, size_t table, tml_bytes key);

TML_COLD void tml_tracer_fail(tml_tracer *tracer, tml_status status, const char *record,
                              const char *cause, uint64_t value);

/* Fails the call for a field that is above its limit, and returns the id 0. */
TML_COLD uint32_t tml_tracer_exceed(tml_tracer *tracer, const char *record, const char *field,
                                    uint32_t limit);

/* Fails the call as a table has no more ids or memory, and returns the id 0. */
uint32_t tml_tracer_run_out(tml_tracer *tracer);

/* True if a table had run out and all are now empty, so that the call must start over. */
bool tml_tracer_start_afresh(tml_tracer *tracer);

void tml_tracer_clear_tables(tml_tracer *tracer);

/* Offers the buffer to the flush hook, if there is one. False if that fails the call. */
bool tml_tracer_hand_over(tml_tracer *tracer);

/* Counts a failed call as dropped. */
tml_status tml_tracer_leave(tml_tracer *tracer);

static inline bool tml_tracer_ok(const tml_tracer *tracer) {
  return tracer->pending == TML_OK;
}

/* Copies, which compilers can keep in registers while bytes are stored. */
typedef struct tml_short_cut {
  uint8_t *data;
  size_t size;
} tml_short_cut;

static TML_HOT_INLINE void tml_tracer_release(tml_tracer *tracer, bool is_careful) {
  TML_SIGNAL_FENCE();
  tracer->is_busy[is_careful] = false;
}

/* Enters, if `size` bytes can go straight into the buffer. A build for size takes no short cut. */
static TML_HOT_INLINE bool tml_tracer_take_short_cut(tml_tracer *tracer, size_t size,
                                                     tml_short_cut *cut, bool is_careful) {
#if defined(__OPTIMIZE_SIZE__)
  return false;
#endif
  if (TML_UNLIKELY(tracer->is_busy[is_careful]))
    return false;
  tracer->is_busy[is_careful] = true;
  TML_SIGNAL_FENCE();
  cut->data = tracer->out.data;
  cut->size = tracer->out.size;
  bool fits = cut->size + size <= tracer->out.capacity;
  if (TML_UNLIKELY(!fits))
    tml_tracer_release(tracer, is_careful);
  return fits;
}

static TML_HOT_INLINE tml_status tml_tracer_commit(tml_tracer *tracer, size_t size) {
  tracer->out.size = size;
  tml_tracer_release(tracer, false);
  return TML_OK;
}

/* A tracer that failed to open has no hook. */
static inline uint64_t tml_tracer_clock(tml_tracer *tracer) {
  return TML_LIKELY(tracer->hooks.clock) ? tracer->hooks.clock(tracer->hooks.context) : 0;
}

/* A reading of a counter that wraps after `mask` becomes the total that it implies. */
static inline uint64_t tml_unwrap(uint64_t total, uint64_t reading, uint64_t mask) {
  return reading > mask ? reading : total + ((reading - total) & mask);
}

static inline uint8_t *tml_append_le(uint8_t *to, uint64_t value, unsigned size) {
  tml_store_le(to, value, size);
  return to + size;
}

/* Stores numbers of `width` bytes each, which take `size` bytes in all. */
static TML_HOT_INLINE uint8_t *tml_append_numbers(uint8_t *to, const void *numbers, size_t size,
                                                  size_t width, bool as_big_endian) {
  const uint16_t one = 1;
  if (width == 1 || as_big_endian != *(const uint8_t *)&one)
    return tml_append_bytes(to, numbers, size);
  for (size_t i = 0; i < size; i++)
    *to++ = ((const uint8_t *)numbers)[i ^ (width - 1)];
  return to;
}

size_t tml_uleb_size(uint64_t value);

/* A sum that stops at a size which no buffer has, and to which a little can still be added. */
static TML_HOT_INLINE size_t tml_add_items(size_t size, size_t count, size_t item_size) {
  const size_t most = SIZE_MAX - UINT8_MAX;
  return count > (most - size) / item_size ? most : size + count * item_size;
}

static inline uint8_t *tml_append_be(uint8_t *to, uint64_t value, unsigned size) {
  return tml_append_le(to, tml_swap(value, size), size);
}

/* A tag and a usual change of time take one store. Returns where the rest goes. The size grows by
 * `rest` in the same addition, since the next call must wait for it. */
static TML_HOT_INLINE uint8_t *tml_store_head(tml_short_cut *cut, uint8_t tag, uint64_t change,
                                              size_t rest) {
  uint8_t *to = cut->data + cut->size;
  if (TML_LIKELY(change - 0x80 < 0x4000 - 0x80)) {
    tml_store_le(to, (change + (change & 0x3f80)) << 8 | 0x8000 | tag, 4);
    cut->size += 3 + rest;
  } else {
    cut->size = (size_t)(tml_store_uleb(tml_append_le(to, tag, 1), change) - cut->data) + rest;
  }
  return cut->data + cut->size - rest;
}

/* Any thread may switch topics while another emits. */
#if defined(__GNUC__)
#define TML_LOAD_TOPICS(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define TML_STORE_TOPICS(place, topics) __atomic_store_n(&(place), topics, __ATOMIC_RELAXED)
#else
#define TML_LOAD_TOPICS(place) (*(const volatile uint32_t *)&(place))
#define TML_STORE_TOPICS(place, topics) (*(volatile uint32_t *)&(place) = (topics))
#endif

/* Being a call, it keeps compilers from saying that an emit call which vanished has no effect. */
static inline tml_status tml_emitted(tml_status status) {
  return status;
}

/* Only the tracers that release 1.0 generated call these five. */
static inline uint8_t *tml_tracer_room(const tml_tracer *tracer, size_t size) {
  const tml_writer *out = &tracer->out;
  return TML_LIKELY(out->size + size <= out->capacity) ? out->data + out->size : NULL;
}

tml_status tml_tracer_open(tml_tracer *tracer, const tml_format *format,
                           const tml_tracer_setup *setup, size_t table_count, uint32_t *version);
uint32_t tml_tracer_define(tml_tracer *tracer, tml_strings *table, tml_bytes key, uint32_t max_id,
                           const void *params, const void *record);
TML_COLD uint32_t tml_tracer_reject(tml_tracer *tracer, const char *record, const char *field,
                                    uint64_t limit);
tml_status tml_tracer_finish(tml_tracer *tracer, const void *params, const void *record);

TML_END_PUBLIC
#endif
