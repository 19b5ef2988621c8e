/* Calls that interrupt others on the same tracer. */
#include "tests/packets/rig.h"

#include <signal.h>
#include <time.h>

static tml_server_tracer tracer;
static uint8_t trace[16 << 20];
static size_t trace_size;
static volatile sig_atomic_t alarms;

/* It is safe in a handler, as a tracer never calls it twice at once. */
static bool append(void *context, tml_bytes packet) {
  (void)context;
  if (packet.size > sizeof trace - trace_size)
    return false;
  memcpy(trace + trace_size, packet.data, packet.size);
  trace_size += packet.size;
  return true;
}

static void open_tracer(tml_flush_hook *flush, tml_tracer_hooks hooks) {
  static uint8_t buffer[256], tables[2048];
  tml_tracer_setup setup = {buffer, sizeof buffer, flush, NULL, tables, sizeof tables, 0, 1};
  tml_tracer_options options = {.hooks = hooks};
  trace_size = 0;
  ck_assert_int_eq(tml_server_tracer_open_with(&tracer, &setup, &options), TML_OK);
}

static void on_alarm(int number) {
  (void)number;
  alarms++;
  tml_server_emit_reply(&tracer, 0, 503);
}

static size_t count_replies(void) {
  tml_source source = tml_source_of_bytes(tml_bytes_of(trace, trace_size));
  tml_file file;
  tml_server_record record;
  tml_error error;
  size_t count = 0;
  ASSERT_OK(tml_file_open(&file, &tml_server_format, &source, 0, &error), &error);
  while (tml_file_next(&file, &record, &error) == TML_OK)
    count += record.which == TML_SERVER_REPLY && record.reply.code == 503;
  return count;
}

static void mask_alarms(int how, sigset_t *before) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGPROF);
  sigprocmask(how, &alarm, before);
}

static uintptr_t block(void *context) {
  (void)context;
  sigset_t before;
  mask_alarms(SIG_BLOCK, &before);
  return (uintptr_t)sigismember(&before, SIGPROF);
}

static void unblock(void *context, uintptr_t was_blocked) {
  (void)context;
  if (!was_blocked)
    mask_alarms(SIG_UNBLOCK, NULL);
}

static bool append_and_raise(void *context, tml_bytes packet) {
  return append(context, packet) && (alarms >= 5 || raise(SIGPROF) == 0);
}

LOOP_TEST(an_interrupting_call_is_dropped_and_counted_unless_hooks_defer_it, 2) {
  open_tracer(append_and_raise, _i ? (tml_tracer_hooks){.enter = block, .leave = unblock}
                                   : (tml_tracer_hooks){.enter = NULL});
  alarms = 0;
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_alarm}, NULL);
  for (uint32_t id = 1; id <= 500; id++)
    emit_request(&tracer, id);
  ck_assert_int_eq(tml_server_tracer_close(&tracer), _i ? TML_OK : TML_INVALID);
  requests found = read_requests(tml_bytes_of(trace, trace_size));
  ck_assert_uint_eq(found.count, 500);
  ck_assert_uint_eq(found.dropped, _i ? 0 : 5);
  ck_assert_uint_eq(count_replies(), _i ? 5 : 0);
}

TEST(signals_at_any_instruction_leave_the_trace_whole) {
  open_tracer(append, (tml_tracer_hooks){.enter = NULL});
  alarms = 0;
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_alarm}, NULL);
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
  const struct timespec period = {.tv_nsec = 50000};
  ck_assert_int_eq(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
  timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
  uint32_t calls = 0;
  while (calls < 500000 && alarms < 2000)
    emit_request(&tracer, ++calls);
  timer_delete(timer);
  signal(SIGPROF, SIG_IGN);
  ck_assert_int_eq(tml_server_tracer_close(&tracer), tracer.base.dropped ? TML_INVALID : TML_OK);
  ck_assert_int_gt(alarms, 0);
  ck_assert_uint_eq(count_replies() + tracer.base.dropped, (size_t)alarms);

  tml_source source = tml_source_of_bytes(tml_bytes_of(trace, trace_size));
  tml_server_reader reader;
  tml_server_resolved got;
  tml_error error;
  ASSERT_OK(tml_server_reader_open(&reader, &source, 0, &error), &error);
  while (tml_server_reader_next(&reader, &got, &error) == TML_OK)
    calls -= got.which == TML_SERVER_REQUEST && got.time == UINT64_C(10) * got.request.id;
  tml_server_reader_close(&reader);
  ck_assert_uint_eq(calls, 0);
}
