/* The traces that are cut and damaged, and a walk over their events. */
#ifndef TESTS_GO_SURGERY_TRACES_H
#define TESTS_GO_SURGERY_TRACES_H

#include "tests/support/support.h"
#include "toolkit/go/rewrite.h"

#define FIXTURES "tests/fixtures/go/"

enum { RECORDING_COUNT = 7 };
tml_bytes recording(int index);

/* Assembles a script into the scratch file "trace". */
tml_bytes trace_of_script(const char *script);

/* The events of a scratch file as text, without Syncs. */
const char *events_in(const char *name);

typedef struct walk {
  tml_source source;
  tml_go_reader *reader;
} walk;

void walk_open(walk *trace, tml_bytes bytes);

/* The next event that is no Sync, or NULL at the end. Fails the test if the trace is not valid. */
const tml_go_event *walk_next(walk *trace);

/* Reads the rest, so as to validate it. Returns how many events that was. */
size_t walk_close(walk *trace);

#endif
