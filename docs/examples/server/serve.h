/* The work that each example traces. */
#ifndef SERVE_H
#define SERVE_H

#include "acme.h"

#include <stdio.h>
#include <time.h>

static inline uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline void serve(acme_server_tracer *tracer, uint32_t request) {
  static const char *const routes[] = {"/cart", "/search", "/pay"};
  acme_server_emit_request(tracer, now(), acme_text(routes[request % 3]), request);
  acme_server_emit_allocate(tracer, now(), 1, 4096, (uintptr_t)tracer);
  acme_server_emit_reply(tracer, now(), 200);
}

#endif
