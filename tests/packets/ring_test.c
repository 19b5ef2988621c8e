/* The flight recorder, in memory and in a file whose program is killed. */
#include "tests/packets/rig.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void assert_is_the_end_of(requests found, uint32_t last, uint32_t least) {
  ck_assert_int_eq(found.status, TML_END);
  ck_assert_uint_eq(found.last, last);
  ck_assert_uint_eq(found.count, last - found.first + 1);
  ck_assert_uint_ge(found.count, least < last ? least : last);
}

TEST(a_ring_and_its_snapshot_hold_the_newest_records_after_every_call) {
  rig r;
  tml_server_tracer *tracer = open_rig(&r, 500, 1, (tml_tracer_options){.slot_size = 120});
  for (uint32_t id = 1; id < 200; id++) {
    ck_assert_int_eq(emit_request(tracer, id), TML_OK);
    assert_is_the_end_of(read_requests(tml_bytes_of(r.buffer + 1, 500)), id, 12);
    r.taken.size = r.count = 0;
    ck_assert(tml_ring_snapshot(&tracer->base, take_packet, &r));
    assert_is_the_end_of(read_requests(tml_sink_bytes(&r.taken)), id, 12);
  }
  r.refuses = true;
  ck_assert(!tml_ring_snapshot(&tracer->base, take_packet, &r));
  close_rig(&r, TML_OK);
  assert_is_the_end_of(read_requests(tml_bytes_of(r.buffer + 1, 500)), 199, 12);
}

TEST(only_a_ring_has_snapshots) {
  rig r;
  tml_server_tracer *tracer = open_rig(&r, 500, 1, (tml_tracer_options){.slot_size = 0});
  ck_assert(!tml_ring_snapshot(&tracer->base, take_packet, &r));
  close_rig(&r, TML_OK);
}

TEST(a_ring_file_that_cannot_be_made_says_why) {
  ck_assert_ptr_null(tml_map_ring_file(scratch("no/folder"), 4096));
  ck_assert_int_eq(errno, ENOENT);
}

enum { RING_SIZE = 4096, SLOT_SIZE = 128, KILLS = 150 };

/* Stores the id of each request once its call has returned. */
static void trace_for_ever(void *ring, volatile uint32_t *finished) {
  tml_server_tracer tracer;
  tml_tracer_setup setup = {.buffer = ring, .buffer_size = RING_SIZE};
  tml_tracer_options options = {.slot_size = SLOT_SIZE};
  if (tml_server_tracer_open_with(&tracer, &setup, &options) == TML_OK)
    for (uint32_t id = 1; emit_request(&tracer, id) == TML_OK; id++)
      *finished = id;
  _exit(1);
}

/* Slots are small, so that many kills come while one is being overwritten. The program has a timer
 * kill it: a parent would wait its turn on a busy machine, and not choose the moment. */
static void run_until_killed(const char *path, volatile uint32_t *finished, long nanoseconds) {
  void *ring = tml_map_ring_file(path, RING_SIZE);
  ck_assert_ptr_nonnull(ring);
  *finished = 0;
  pid_t child = fork();
  ck_assert_int_ge(child, 0);
  if (!child) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec soon = {.it_value = {.tv_nsec = nanoseconds}};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) || timer_settime(timer, 0, &soon, NULL))
      _exit(1);
    trace_for_ever(ring, finished);
  }
  int status;
  ck_assert_int_eq(waitpid(child, &status, 0), child);
  ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  munmap(ring, RING_SIZE);
}

TEST(a_mapped_ring_killed_at_any_moment_has_every_finished_record) {
  uint32_t *finished = tml_map_ring_file(scratch("finished"), sizeof *finished);
  uint64_t seed = 1;
  for (int kills = 0; kills < KILLS; kills += *finished != 0) {
    run_until_killed(scratch("ring"), finished, 1 + (long)(next_random(&seed) % 2000000));
    if (!*finished)
      continue;
    requests found = read_requests(read_file(scratch("ring")));
    /* The call under way may have written its record, and not yet returned. */
    ck_assert_uint_le(found.last - *finished, 1);
    assert_is_the_end_of(found, found.last, 4 * (RING_SIZE / SLOT_SIZE - 2));
    ck_assert_uint_eq(found.missing_packets, 0);
  }
  munmap(finished, sizeof *finished);
}
