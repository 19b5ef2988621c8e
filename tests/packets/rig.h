/* The server example's tracer, with a hook that keeps its packets, and its reader. */
#ifndef TESTS_PACKETS_RIG_H
#define TESTS_PACKETS_RIG_H

#include "generated/server/server_tracer.h"
#include "tests/support/support.h"

typedef struct rig {
  tml_server_tracer tracer;
  uint8_t buffer[1024], tables[2048];
  tml_sink taken;
  size_t count, ends[2000]; /* Where each packet ends in `taken`. */
  bool refuses;
} rig;

bool take_packet(void *any_rig, tml_bytes packet);

/* A tracer with a ring has no hook. */
tml_server_tracer *open_rig(rig *r, size_t buffer_size, uint32_t stream,
                            tml_tracer_options options);

/* Closes the tracer, and gives all that was taken. */
tml_bytes close_rig(rig *r, tml_status first_failure);

/* Request `id` is at the time 10 * `id`, and has a route that follows from it too. */
tml_status emit_request(tml_server_tracer *tracer, uint32_t id);

typedef struct requests {
  tml_status status; /* How reading ended. */
  uint32_t count, first, last;
  uint64_t dropped, missing_packets;
} requests;

/* Fails the test unless each request is as emit_request made it, and they come in order. */
requests read_requests(tml_bytes trace);

#endif
