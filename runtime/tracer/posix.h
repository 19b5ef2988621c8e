/* Back ends for tracers with packets, on POSIX systems: one file that many threads share, and a
 * ring in a file, which outlives the program. */
#ifndef TML_TRACER_POSIX_H
#define TML_TRACER_POSIX_H

#include "runtime/tracer.h"

TML_BEGIN_PUBLIC

typedef struct tml_shared_file tml_shared_file;

/* Creates or empties the file. NULL after a failure, with errno set. */
tml_shared_file *tml_shared_file_open(const char *path);

/* Sets `flush` and `context`, and `stream` to a new number if it is 0. Any thread may call it.
 * Each packet is then appended by one write, and tracers share nothing else. */
void tml_shared_file_join(tml_shared_file *file, tml_tracer_setup *setup);

/* The flush hook itself. A signal handler may call it, as through tml_ring_snapshot. */
bool tml_flush_to_shared_file(void *file, tml_bytes packet);

/* Close the tracers first. False if any write failed, with errno set to the first cause. */
bool tml_shared_file_close(tml_shared_file *file);

/* Creates or empties a file of `size` bytes, and maps it, to be the buffer of one ring or be split
 * among several. Its blocks are reserved, so a full disk fails now. NULL after a failure, with
 * errno set. Closing the tracers and calling munmap are optional. */
void *tml_map_ring_file(const char *path, size_t size);

TML_END_PUBLIC
#endif
