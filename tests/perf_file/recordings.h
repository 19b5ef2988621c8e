/* Recordings for the tests of this folder, and plain views of them. */
#ifndef TESTS_PERF_FILE_RECORDINGS_H
#define TESTS_PERF_FILE_RECORDINGS_H

#include "tests/support/support.h"
#include "toolkit/perf/reader.h"

/* The compressed ones come last. */
enum { PLAIN_FIXTURE_COUNT = 7, FIXTURE_COUNT = 9 };
extern const char *const fixtures[FIXTURE_COUNT];

/* The path of a fixture's file with this ending. */
const char *fixture_path(const char *name, const char *ending);
tml_bytes fixture(const char *name);

/* Pieces of dumps. ATTR is an event whose samples have an ip, a pid, a tid and a time.
 */
#define ATTR_WITH(sample_type, ids)                                                                \
  "ATTR misc=0 attr.type=SOFTWARE attr.config=0 attr.period=1 attr.sample_type=" sample_type       \
  " attr.read_format=0 attr.flags=0x40000 attr.wakeup=0 attr.bp_type=0 attr.config1=0 ids=" ids    \
  "\n"
#define ATTR ATTR_WITH("0x7", "[7,8]")
#define FILE_START "Trace perf\nHEADER form=FILE magic=PERFILE2\n"
#define PIPE_START "Trace perf\nHEADER form=PIPE magic=PERFILE2\n"
#define SAMPLE(pid, time) "SAMPLE misc=2 ip=0x1000 pid=" #pid " tid=" #pid " time=" #time "\n"
#define TRAILER(pid, time)                                                                         \
  " sample_id.pid=" #pid " sample_id.tid=" #pid " sample_id.time=" #time "\n"

/* These fail the test unless they succeed. */
tml_bytes assembled(const char *text);
const char *dumped(tml_bytes recording);

/* Opens and checks a recording. */
tml_status checked(tml_bytes recording, tml_error *error);

/* Checks that a recording comes back the same through structs and through text. */
void assert_exact(tml_bytes recording);

/* A copy that may be changed, with `extra` zeros after it. */
uint8_t *copy_of(tml_bytes bytes, size_t extra);

typedef struct sample_view {
  uint64_t time, ip;
  uint32_t tid;
  uint64_t end; /* The offset after the record, if it is not compressed. */
} sample_view;

typedef struct sample_views {
  sample_view at[512];
  size_t count;
} sample_views;

/* The samples in stored order, up to the first fault. */
sample_views samples_of(tml_bytes recording);

size_t count_of(const char *text, const char *part);

#endif
