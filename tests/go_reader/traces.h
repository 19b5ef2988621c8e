/* Small traces from text, and what reading one gives. */
#ifndef TESTS_GO_READER_TRACES_H
#define TESTS_GO_READER_TRACES_H

#include "tests/support/support.h"
#include "toolkit/go/reader.h"

#define NOBODY "18446744073709551615"
#define BATCH(gen, m) "EventBatch gen=" #gen " m=" #m " time=" #gen "000 size=0\n"
#define BARE_BATCH(gen) "EventBatch gen=" #gen " m=" NOBODY " time=" #gen "000 size=0\n"

/* Thread 1 runs goroutine 1 on proc 0. */
#define RUNNING(gen)                                                                               \
  BATCH(gen, 1) "ProcStatus dt=1 p=0 pstatus=1\nGoStatus dt=1 g=1 m=1 gstatus=2\n"

/* One nanosecond a tick. */
#define TABLES(gen, one, two)                                                                      \
  BARE_BATCH(gen)                                                                                  \
  "Frequency freq=1000000000\n" BARE_BATCH(gen) "Stacks\n" BARE_BATCH(                             \
      gen) "Strings\nString id=1\n data=\"" one "\"\nString id=2\n data=\"" two "\"\n"

/* The bytes of a dump. */
tml_bytes assemble(const char *text);

typedef struct verdict {
  tml_status status; /* TML_OK if the trace ends well. */
  uint64_t events, syncs, progress;
  tml_go_kind last_kind;
  tml_error error;
} verdict;

verdict read_all(tml_bytes trace);  /* With tml_go_reader_next. */
verdict check_all(tml_bytes trace); /* With tml_go_reader_check, which counts only `events`. */

#endif
