/* One switch can be recorded three times: by the tracepoint sched_switch, by the thread that leaves
 * and by the thread that comes. Knowing what each CPU runs tells which record is the first. */
#include "toolkit/perf/samples/switches.h"

#include "toolkit/perf/samples/session_private.h"

#include <stdlib.h>

/* Linux's task states, in sched_switch. A higher bit only marks a preemption. */
enum { TASK_STOPPED = 0x04 | 0x08, TASK_DEAD = 0x10 | 0x20, TASK_ANY_STATE = 0xff };

static tml_status note_switch(tml_perf_switches *switches, const tml_event *event,
                              tml_error *error) {
  return tml_map_put(&switches->running, event->cpu, event->tid + 1) == TML_OK
             ? TML_OK
             : tml_fail_no_memory(error);
}

static int32_t priority_of(uint32_t tid, uint64_t priority) {
  return tid ? (int32_t)priority : TML_PRIORITY_IDLE;
}

static tml_thread_state state_of(uint64_t task_state) {
  return task_state & TASK_DEAD        ? TML_THREAD_DEAD
         : task_state & TASK_STOPPED   ? TML_THREAD_SUSPENDED
         : task_state & TASK_ANY_STATE ? TML_THREAD_BLOCKED
                                       : TML_THREAD_RUNNING;
}

static bool read_switch(const tml_tracepoint *format, const tml_perf_entry *entry,
                        tml_event *event) {
  tml_bytes raw = entry->item.record.sample.raw;
  uint64_t from, from_priority, state, to, to_priority;
  if (!tml_tracepoint_get(format, "prev_pid", raw, &from) ||
      !tml_tracepoint_get(format, "prev_prio", raw, &from_priority) ||
      !tml_tracepoint_get(format, "prev_state", raw, &state) ||
      !tml_tracepoint_get(format, "next_pid", raw, &to) ||
      !tml_tracepoint_get(format, "next_prio", raw, &to_priority))
    return false;
  *event = (tml_event){.kind = TML_EVENT_SWITCH,
                       .tid = (uint32_t)to,
                       .cpu = entry->cpu,
                       .scheduling = {(uint32_t)from, priority_of((uint32_t)to, to_priority),
                                      priority_of((uint32_t)from, from_priority), state_of(state)}};
  return entry->cpu != TML_PERF_NO_ID;
}

static bool read_waking(const tml_tracepoint *format, tml_bytes raw, tml_event *event) {
  uint64_t tid, priority, cpu;
  if (!tml_tracepoint_get(format, "pid", raw, &tid) ||
      !tml_tracepoint_get(format, "prio", raw, &priority) ||
      !tml_tracepoint_get(format, "target_cpu", raw, &cpu))
    return false;
  *event = (tml_event){.kind = TML_EVENT_WAKING,
                       .tid = (uint32_t)tid,
                       .cpu = (uint32_t)cpu,
                       .scheduling = {.priority = (int32_t)priority}};
  return true;
}

static tml_status take_tracepoint(tml_perf_switches *switches, const tml_tracepoint *format,
                                  const tml_perf_entry *entry, tml_event *event, tml_error *error) {
  if (!format || !tml_bytes_equal(format->system, TML_TEXT("sched")))
    return TML_END;
  if (tml_bytes_equal(format->name, TML_TEXT("sched_switch")))
    return read_switch(format, entry, event) ? note_switch(switches, event, error) : TML_END;
  /* sched_wakeup is the end of what sched_waking begins. */
  bool is_waking = tml_bytes_equal(format->name, TML_TEXT("sched_waking"));
  switches->has_wakings |= is_waking;
  is_waking |= tml_bytes_equal(format->name, TML_TEXT("sched_wakeup_new")) ||
               (tml_bytes_equal(format->name, TML_TEXT("sched_wakeup")) && !switches->has_wakings);
  return is_waking && read_waking(format, entry->item.record.sample.raw, event) ? TML_OK : TML_END;
}

/* Gives a thread a CPU that no other has, from when it comes until it leaves. */
static bool assign_cpu(tml_perf_switches *switches, uint32_t tid, bool leaves, uint32_t *cpu) {
  tml_losses_add(switches->losses, "context switches put on made-up CPUs; record with --sample-cpu",
                 1);
  uint64_t assigned = tml_map_get(&switches->assigned, tid);
  *cpu = assigned               ? (uint32_t)(assigned - 1)
         : switches->free_count ? switches->free_cpus[--switches->free_count]
                                : (uint32_t)switches->assigned.count;
  if (!leaves)
    return tml_map_put(&switches->assigned, tid, (uint64_t)*cpu + 1) == TML_OK;
  tml_map_remove(&switches->assigned, tid);
  if (!TML_RESERVE(switches->free_cpus, switches->free_capacity, switches->free_count + 1))
    return false;
  switches->free_cpus[switches->free_count++] = *cpu;
  return true;
}

/* A recording of some threads does not say what else ran. That is thread 0, but it is not idle. */
static tml_status take_record(tml_perf_switches *switches, const tml_perf_entry *entry,
                              tml_event *event, tml_error *error) {
  const tml_perf_record *record = &entry->item.record;
  bool is_wide = record->which == TML_PERF_SWITCH_CPU_WIDE;
  bool leaves = record->misc & TML_PERF_MISC_SWITCH_OUT;
  uint32_t own = entry->thread.tid, other = is_wide ? record->switch_cpu_wide.tid : 0;
  uint32_t from = leaves ? own : other, to = leaves ? other : own, cpu = entry->cpu;
  if (!entry->time) {
    tml_losses_add(switches->losses, "context switches with no time", 1);
    return TML_END;
  }
  if (cpu == TML_PERF_NO_ID && !assign_cpu(switches, own, leaves, &cpu))
    return tml_fail_no_memory(error);

  uint64_t running = tml_map_get(&switches->running, cpu);
  bool is_known = !is_wide && leaves ? running > 1 && running - 1 != own : running - 1 == to;
  if (is_known)
    return TML_END;
  bool blocks = leaves && !(record->misc & TML_PERF_MISC_SWITCH_OUT_PREEMPT) && from;
  *event =
      (tml_event){.kind = TML_EVENT_SWITCH,
                  .tid = to,
                  .cpu = cpu,
                  .scheduling = {from, is_wide && !to ? TML_PRIORITY_IDLE : TML_PRIORITY_UNKNOWN,
                                 is_wide && !from ? TML_PRIORITY_IDLE : TML_PRIORITY_UNKNOWN,
                                 blocks ? TML_THREAD_BLOCKED : TML_THREAD_RUNNING}};
  return note_switch(switches, event, error);
}

tml_status tml_perf_switches_take(tml_perf_switches *switches, const tml_perf_session *session,
                                  const tml_perf_entry *entry, tml_event *event, tml_error *error) {
  if (entry->item.record.which != TML_PERF_SAMPLE)
    return take_record(switches, entry, event, error);
  const tml_tracepoint *format = tml_perf_session_tracepoint(session, entry->item.event);
  return take_tracepoint(switches, format, entry, event, error);
}

void tml_perf_switches_free(tml_perf_switches *switches) {
  tml_map_free(&switches->running);
  tml_map_free(&switches->assigned);
  free(switches->free_cpus);
}
