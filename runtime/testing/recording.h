/* Internal: a tracer under test, from its opening until its trace is read back. */
#ifndef TML_TESTING_RECORDING_H
#define TML_TESTING_RECORDING_H

#include "runtime/sink.h"
#include "runtime/testing/emission.h"

typedef enum tml_hook_kind {
  TML_HOOK_TAKES_ALL,
  TML_HOOK_FAILS_AT_TIMES,
  TML_HOOK_IS_MISSING,
  TML_HOOK_KINDS
} tml_hook_kind;

/* Set the first members, and leave the others zero. */
typedef struct tml_recording {
  tml_emitter emitter;
  size_t buffer_size;       /* 0 for one that any record fits in. */
  size_t table_memory_size; /* 0 for tables that grow. */
  size_t slot_size;         /* 0, or the buffer is a ring. */
  tml_hook_kind hook;
  const tml_emission *interrupts; /* The hook makes this call, which must be dropped. */

  tml_tracer *tracer; /* The start of the generated one. */
  tml_sink trace;
  uint8_t *buffer;
  tml_emission *written;
  size_t written_count, written_capacity, read_count;
  uint64_t calls, failures, flushes;
  tml_status first_failure;
  uint64_t now; /* What the clock hook says. */
} tml_recording;

/* Asserts that a failure is for a header that the codec refuses, or for want of room. */
bool tml_recording_open(tml_recording *recording);

/* Makes the call, and notes what the trace must then hold. */
tml_status tml_recording_emit(tml_recording *recording, const tml_emission *emission,
                              bool through_macro);

/* Closes the tracer, and asserts that the reader gives back just the calls that succeeded. */
void tml_recording_read_back(tml_recording *recording);

/* Reads a trace, whatever it holds. Returns the status that ends it. */
tml_status tml_recording_read(tml_recording *recording, tml_bytes trace, size_t *count);

void tml_recording_free(tml_recording *recording);

#endif
