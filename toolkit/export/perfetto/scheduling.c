/* Each record is a bundle of one event. */
#include "toolkit/export/perfetto/scheduling.h"

#include "toolkit/model/sched.h"

/* With no word on the kernel's version, Perfetto reads states as Linux 4.4 has them. */
static unsigned bits_of_state(tml_bytes letters) {
  static const char known[] = "SDTtXZxKWPN+";
  enum { IDLE = 0x402 };
  unsigned bits = 0;
  for (size_t i = 0; i < letters.size; i++) {
    const char *found = memchr(known, letters.data[i], sizeof known - 1);
    bits |= found ? 1U << (found - known) : letters.data[i] == 'I' ? IDLE : 0;
  }
  return bits;
}

static tml_bytes text_of(const tml_event *event, const char *name) {
  const tml_arg *arg = tml_sched_arg(event, name);
  return arg && arg->type == TML_ARG_STRING ? arg->as.text : TML_TEXT("");
}

static unsigned state_of(const tml_event *event) {
  static const char letters[] = {
      [TML_THREAD_NEW] = 'R',     [TML_THREAD_RUNNING] = 'R', [TML_THREAD_SUSPENDED] = 'T',
      [TML_THREAD_BLOCKED] = 'S', [TML_THREAD_DYING] = 'X',   [TML_THREAD_DEAD] = 'X'};
  tml_bytes recorded = text_of(event, TML_SCHED_STATE);
  size_t state = event->scheduling.outgoing_state & UINT8_MAX;
  return bits_of_state(recorded.size || state >= sizeof letters ? recorded
                                                                : tml_bytes_of(&letters[state], 1));
}

/* A CPU that idles runs thread 0. */
static uint64_t number_of(tml_tracks *tracks, uint64_t tid, int32_t priority) {
  return priority == TML_PRIORITY_IDLE ? 0 : tml_tracks_number(tracks, tid);
}

/* A thread is three fields in a row: its name, its number and its priority. */
static void put_thread(tml_sink *body, unsigned name_field, tml_bytes name, uint64_t number,
                       int32_t priority) {
  if (name.size)
    tml_proto_string(body, name_field, name);
  tml_proto_unsigned(body, name_field + 1, number);
  if (priority != TML_PRIORITY_IDLE && priority != TML_PRIORITY_UNKNOWN)
    tml_proto_signed(body, name_field + 2, priority);
}

/* `actor` is the thread that the event happens in. */
static void put_record(tml_tracks *tracks, const tml_event *event, uint64_t actor) {
  const tml_scheduling *facts = &event->scheduling;
  tml_sink *body = &tracks->packets->body;
  bool is_switch = event->kind == TML_EVENT_SWITCH;
  uint64_t subject = number_of(tracks, event->tid, facts->priority);
  tml_packet_begin(tracks->packets);
  tml_proto_unsigned(body, FIELD(BUNDLE_CPU), event->cpu);
  size_t record = tml_proto_open(body, FIELD(BUNDLE_EVENT));
  tml_proto_unsigned(body, FIELD(FTRACE_TIME), tml_packet_time(event->start));
  tml_proto_unsigned(body, FIELD(FTRACE_PID), actor);
  size_t details = tml_proto_open(body, is_switch ? FIELD(FTRACE_SWITCH) : FIELD(FTRACE_WAKING));
  if (is_switch) {
    put_thread(body, FIELD(SWITCH_OLD_NAME), text_of(event, TML_SCHED_OUTGOING_NAME), actor,
               facts->outgoing_priority);
    tml_proto_unsigned(body, FIELD(SWITCH_OLD_STATE), state_of(event));
    put_thread(body, FIELD(SWITCH_NEW_NAME), text_of(event, TML_SCHED_INCOMING_NAME), subject,
               facts->priority);
  } else {
    put_thread(body, FIELD(WAKING_NAME), text_of(event, TML_SCHED_WOKEN_NAME), subject,
               facts->priority);
    tml_proto_unsigned(body, FIELD(WAKING_SUCCESS), true);
    tml_proto_unsigned(body, FIELD(WAKING_CPU), event->cpu);
  }
  tml_proto_close(body, details);
  tml_proto_close(body, record);
  tml_packet_put(tracks->packets, FIELD(PACKET_FTRACE), tml_packet_time(event->start));
}

/* Perfetto drops a switch from a thread that it does not have on that CPU. A recording of one
 * process lacks most switches to its threads, so one is made up for the same moment. */
static void put_switch(tml_cpu_threads *cpus, tml_tracks *tracks, const tml_event *event,
                       tml_losses *losses) {
  const tml_scheduling *facts = &event->scheduling;
  uint64_t outgoing = number_of(tracks, facts->outgoing_tid, facts->outgoing_priority);
  uint64_t running = tml_map_get(&cpus->running, event->cpu);
  if (running && running - 1 != outgoing) {
    tml_event missing = {
        TML_EVENT_SWITCH, .start = event->start, .tid = facts->outgoing_tid, .cpu = event->cpu,
        .scheduling = {0, facts->outgoing_priority, TML_PRIORITY_UNKNOWN, TML_THREAD_BLOCKED}};
    put_record(tracks, &missing, running - 1);
    tml_losses_add(losses, "missing context switches, each put just before the next one on its CPU",
                   1);
  }
  put_record(tracks, event, outgoing);
  uint64_t incoming = number_of(tracks, event->tid, facts->priority);
  tml_packets_check(tracks->packets,
                    tml_map_put(&cpus->running, event->cpu, incoming + 1) == TML_OK);
}

static size_t count_known_args(const tml_event *event) {
  static const char *const names[] = {TML_SCHED_STATE, TML_SCHED_OUTGOING_NAME,
                                      TML_SCHED_INCOMING_NAME, TML_SCHED_WAKER,
                                      TML_SCHED_WOKEN_NAME};
  size_t count = 0;
  for (size_t i = 0; event->arg_count && i < TML_COUNT(names); i++)
    count += tml_sched_arg(event, names[i]) != NULL;
  return count;
}

void tml_put_scheduling(tml_cpu_threads *cpus, tml_tracks *tracks, const tml_event *event,
                        tml_losses *losses) {
  if (event->cpu >= MAX_CPUS) {
    tml_losses_add(losses, "context switches and wakings with no CPU that Perfetto can number", 1);
    return;
  }
  tml_losses_add(losses, "arguments of context switches and wakings",
                 event->arg_count - count_known_args(event));
  const tml_arg *waker = tml_sched_arg(event, TML_SCHED_WAKER);
  bool has_waker = waker && waker->type >= TML_ARG_INT && waker->type <= TML_ARG_KOID;
  if (event->kind == TML_EVENT_SWITCH)
    put_switch(cpus, tracks, event, losses);
  else
    put_record(tracks, event, has_waker ? tml_tracks_number(tracks, waker->as.number) : 0);
}
