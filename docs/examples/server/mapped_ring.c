/* Keeps its ring in a file, and is killed with no chance to flush. */
#include "serve.h"

#include <signal.h>

int main(void) {
  acme_tracer_setup setup = {.buffer_size = 64 << 10};
  setup.buffer = acme_map_ring_file("crash.trace", setup.buffer_size);
  if (!setup.buffer) {
    perror("crash.trace");
    return 1;
  }
  acme_tracer_options options = {.slot_size = 4 << 10};
  acme_server_tracer tracer;
  if (acme_server_tracer_open_with(&tracer, &setup, &options) != ACME_OK)
    return 1;
  for (uint32_t request = 0; request < 100000; request++)
    serve(&tracer, request);
  acme_server_emit_log(&tracer, now(), ACME_TEXT("last words"));
  return raise(SIGKILL);
}
