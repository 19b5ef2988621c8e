/* With O_APPEND, the kernel keeps each write whole among those of other threads and processes. */
#include "runtime/tracer/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct tml_shared_file {
  int descriptor;
  int failure;      /* The first errno. Atomic. */
  uint32_t streams; /* How many were given out. Atomic. */
};

tml_shared_file *tml_shared_file_open(const char *path) {
  tml_shared_file *file = (tml_shared_file *)calloc(1, sizeof *file);
  if (!file)
    return NULL;
  file->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  if (file->descriptor >= 0)
    return file;
  free(file);
  return NULL;
}

void tml_shared_file_join(tml_shared_file *file, tml_tracer_setup *setup) {
  setup->flush = tml_flush_to_shared_file;
  setup->context = file;
  if (!setup->stream)
    setup->stream = __atomic_add_fetch(&file->streams, 1, __ATOMIC_RELAXED);
}

/* After a failure nothing more is written, so half a packet can only be at the end. */
bool tml_flush_to_shared_file(void *context, tml_bytes packet) {
  tml_shared_file *file = (tml_shared_file *)context;
  int callers_errno = errno, none = 0;
  if (__atomic_load_n(&file->failure, __ATOMIC_RELAXED))
    return false;
  ssize_t written;
  do
    written = write(file->descriptor, packet.data, packet.size);
  while (written < 0 && errno == EINTR);
  bool is_whole = written == (ssize_t)packet.size;
  if (!is_whole)
    __atomic_compare_exchange_n(&file->failure, &none, written < 0 ? errno : ENOSPC, false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  errno = callers_errno;
  return is_whole;
}

bool tml_shared_file_close(tml_shared_file *file) {
  int failure = file->failure;
  if (close(file->descriptor) != 0 && !failure)
    failure = errno;
  free(file);
  errno = failure ? failure : errno;
  return !failure;
}

void *tml_map_ring_file(const char *path, size_t size) {
  int descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return NULL;
  int failure = posix_fallocate(descriptor, 0, (off_t)size);
  void *memory =
      failure ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  failure = failure ? failure : errno;
  close(descriptor);
  errno = failure;
  return memory == MAP_FAILED ? NULL : memory;
}
