/* The engine's jobs on bytes, in the test's own process. */
#ifndef TESTS_ENGINE_TRACES_H
#define TESTS_ENGINE_TRACES_H

#include "tests/support/support.h"
#include "toolkit/engine/engine.h"
#include "toolkit/engine/format.h"

typedef struct one_file {
  tml_engine_file file;
  tml_engine_trace trace;
} one_file;

static inline void open_bytes(one_file *self, const tml_descriptor *format, tml_bytes bytes,
                              tml_sink *out) {
  tml_error error;
  self->file = (tml_engine_file){format->meaning, NULL, out};
  self->trace = (tml_engine_trace){&self->file, 1, .quirks = format->quirks};
  ASSERT_OK(tml_input_open(write_scratch("bytes", bytes), &self->file.input, &error), &error);
}

static inline tml_status check_bytes(const tml_descriptor *format, tml_bytes bytes,
                                     uint64_t *events, tml_error *error) {
  one_file in;
  open_bytes(&in, format, bytes, NULL);
  tml_status status = tml_engine_check(&in.trace, events, error);
  tml_input_close(in.file.input);
  return status;
}

/* Returns the events of the repaired file, which must be sound: 0 after a refusal. */
static inline uint64_t repair_and_check(const tml_descriptor *format, tml_bytes bytes,
                                        tml_engine_salvage *salvage) {
  one_file in;
  tml_sink out = {0};
  tml_error error;
  uint64_t events = 0;
  open_bytes(&in, format, bytes, &out);
  tml_status status = tml_engine_repair(&in.trace, salvage, &error);
  tml_input_close(in.file.input);
  if (status == TML_OK) {
    /* Zeros between a tracer's packets are neither saved nor lost. */
    uint64_t counted = salvage->bytes + salvage->bytes_lost;
    ck_assert(format->spec->has_packets ? counted <= bytes.size : counted == bytes.size);
    ASSERT_OK(check_bytes(format, tml_sink_bytes(&out), &events, &error), &error);
  } else {
    ASSERT_CONTAINS(error.message, "nothing can be saved");
  }
  tml_sink_free(&out);
  return events;
}

#endif
