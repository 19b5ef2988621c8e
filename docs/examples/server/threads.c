/* Four threads trace into one file. Each has a tracer of its own, so no emit call takes a lock. */
#include "serve.h"

#include <pthread.h>

enum { THREADS = 4, REQUESTS = 5000 };

/* Returns NULL if all went well. */
static void *work(void *file) {
  uint8_t buffer[16 << 10];
  acme_tracer_setup setup = {.buffer = buffer, .buffer_size = sizeof buffer};
  acme_shared_file_join(file, &setup);
  acme_server_tracer tracer;
  if (acme_server_tracer_open(&tracer, &setup) != ACME_OK)
    return file;
  for (uint32_t request = 0; request < REQUESTS; request++)
    serve(&tracer, request);
  return acme_server_tracer_close(&tracer) == ACME_OK ? NULL : file;
}

int main(void) {
  acme_shared_file *file = acme_shared_file_open("threads.trace");
  if (!file) {
    perror("threads.trace");
    return 1;
  }
  pthread_t threads[THREADS];
  size_t started = 0;
  while (started < THREADS && pthread_create(&threads[started], NULL, work, file) == 0)
    started++;
  bool is_whole = started == THREADS;
  while (started--) {
    void *failure;
    is_whole &= pthread_join(threads[started], &failure) == 0 && !failure;
  }
  if (!acme_shared_file_close(file)) {
    perror("threads.trace");
    return 1;
  }
  return !is_whole;
}
