/* Traces all the time into 64 KiB, and writes what that holds only when something goes wrong. */
#include "serve.h"

static bool save_snapshot(acme_server_tracer *tracer, const char *path) {
  FILE *file = fopen(path, "wb");
  bool is_saved = file && acme_ring_snapshot(&tracer->base, acme_flush_to_file, file);
  return file && fclose(file) == 0 && is_saved;
}

int main(void) {
  static uint8_t ring[64 << 10];
  acme_tracer_setup setup = {.buffer = ring, .buffer_size = sizeof ring};
  acme_tracer_options options = {.slot_size = 4 << 10};
  acme_server_tracer tracer;
  if (acme_server_tracer_open_with(&tracer, &setup, &options) != ACME_OK)
    return 1;
  for (uint32_t request = 0; request < 100000; request++) {
    serve(&tracer, request);
    if (request != 77777)
      continue;
    acme_server_emit_log(&tracer, now(), ACME_TEXT("too slow"));
    if (!save_snapshot(&tracer, "snapshot.trace"))
      perror("snapshot.trace");
  }
  return acme_server_tracer_close(&tracer) != ACME_OK;
}
