/* Reads a Perfetto trace as its processor would, into one line for each packet that has a time:
 *
 *   10 B 1/2 category:name [outer inner] key=value >flow <last_flow
 *
 * A track is shown as its pid, as pid/tid, or as its parent and name#ordinal. An id or a track that
 * is used before it is defined fails the test. */
#ifndef TESTS_EXPORT_PERFETTO_READER_H
#define TESTS_EXPORT_PERFETTO_READER_H

#include "tests/export/message.h"

typedef struct perfetto_text {
  const char *events; /* In the order of the file. */
  const char *titles; /* "track=name" lines. */
  size_t track_count, clearings;
} perfetto_text;

perfetto_text read_perfetto(tml_bytes trace);

#endif
