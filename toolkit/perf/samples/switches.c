/* One switch can be recorded three times: by the tracepoint sched_switch, by the thread that leaves
 * and by the thread that comes. Knowing what each CPU runs tells which record is the first. */
#include "toolkit/perf/samples/switches.h"

#include "toolkit/model/sched.h"
#include "toolkit/perf/samples/session_private.h"
#include "toolkit/perf/scan.h"

#include <stdlib.h>

enum { LONGEST_STATE = 32 };

static tml_status note_switch(tml_perf_switches *switches, const tml_event *event,
                              tml_error *error) {
  return tml_map_put(&switches->running, event->cpu, event->tid + 1) == TML_OK
             ? TML_OK
             : tml_fail_no_memory(error);
}

static int32_t priority_of(uint32_t tid, uint64_t priority) {
  return tid ? (int32_t)priority : TML_PRIORITY_IDLE;
}

/* What the bits of a state mean has changed between kernels, so the letters come from the table in
 * the tracepoint's own format. A bit above those marks a preemption. */
static void spell_state(tml_bytes table, uint64_t state, char text[LONGEST_STATE]) {
  if (!table.size || !memchr(table.data, '{', table.size))
    table =
        TML_TEXT("{1,\"S\"}{2,\"D\"}{4,\"T\"}{8,\"t\"}{16,\"X\"}{32,\"Z\"}{64,\"P\"}{128,\"I\"}");
  size_t size = 0;
  for (tml_scan_until(&table, '{'); table.size && size + 3 < LONGEST_STATE;
       tml_scan_until(&table, '{')) {
    tml_bytes number = tml_scan_trim(tml_scan_until(&table, ','));
    unsigned base = tml_scan_prefix(&number, TML_TEXT("0x")) ? 16 : 10;
    uint64_t bit;
    tml_scan_until(&table, '"');
    if (!table.size || !tml_scan_number(number, base, &bit) || !(state & bit))
      continue;
    if (size)
      text[size++] = '|';
    text[size++] = (char)table.data[0];
  }
  snprintf(text + size, LONGEST_STATE - size, "%s", size ? "" : state ? "R+" : "R");
}

static tml_thread_state state_of(const char *letters) {
  return strpbrk(letters, "XZx")  ? TML_THREAD_DEAD
         : strpbrk(letters, "Tt") ? TML_THREAD_SUSPENDED
         : letters[0] == 'R'      ? TML_THREAD_RUNNING
                                  : TML_THREAD_BLOCKED;
}

static tml_arg text_arg(const char *name, tml_bytes text) {
  return (tml_arg){tml_text(name), TML_ARG_STRING, {.text = text}};
}

/* Gives an event copies of those arguments that are not empty. */
static tml_status keep_args(tml_perf_switches *switches, const tml_arg *args, size_t count,
                            tml_event *event, tml_error *error) {
  tml_arg *copies = tml_arena_alloc(&switches->arguments, count, sizeof *copies);
  event->args = copies;
  for (size_t i = 0; copies && i < count; i++) {
    tml_arg *copy = &copies[event->arg_count];
    *copy = args[i];
    if (copy->type == TML_ARG_STRING && !tml_arena_copy(&switches->arguments, &copy->as.text))
      return tml_fail_no_memory(error);
    event->arg_count += copy->type != TML_ARG_STRING || copy->as.text.size;
  }
  return copies ? TML_OK : tml_fail_no_memory(error);
}

static tml_status take_switch(tml_perf_switches *switches, const tml_tracepoint *format,
                              const tml_perf_entry *entry, tml_event *event, tml_error *error) {
  tml_bytes raw = entry->item.record.sample.raw;
  uint64_t from, from_priority, state, to, to_priority;
  if (!tml_tracepoint_get(format, "prev_pid", raw, &from) ||
      !tml_tracepoint_get(format, "prev_prio", raw, &from_priority) ||
      !tml_tracepoint_get(format, "prev_state", raw, &state) ||
      !tml_tracepoint_get(format, "next_pid", raw, &to) ||
      !tml_tracepoint_get(format, "next_prio", raw, &to_priority) || entry->cpu == TML_PERF_NO_ID)
    return TML_END;
  char letters[LONGEST_STATE];
  spell_state(format->print_format, state, letters);
  *event =
      (tml_event){.kind = TML_EVENT_SWITCH,
                  .tid = (uint32_t)to,
                  .cpu = entry->cpu,
                  .scheduling = {(uint32_t)from, priority_of((uint32_t)to, to_priority),
                                 priority_of((uint32_t)from, from_priority), state_of(letters)}};
  tml_arg args[] = {
      text_arg(TML_SCHED_STATE, tml_text(letters)),
      text_arg(TML_SCHED_OUTGOING_NAME, tml_tracepoint_text(format, "prev_comm", raw)),
      text_arg(TML_SCHED_INCOMING_NAME, tml_tracepoint_text(format, "next_comm", raw))};
  tml_status status = keep_args(switches, args, TML_COUNT(args), event, error);
  return status == TML_OK ? note_switch(switches, event, error) : status;
}

static tml_status take_waking(tml_perf_switches *switches, const tml_tracepoint *format,
                              const tml_perf_entry *entry, tml_event *event, tml_error *error) {
  tml_bytes raw = entry->item.record.sample.raw;
  uint64_t tid, priority, cpu;
  if (!tml_tracepoint_get(format, "pid", raw, &tid) ||
      !tml_tracepoint_get(format, "prio", raw, &priority) ||
      !tml_tracepoint_get(format, "target_cpu", raw, &cpu))
    return TML_END;
  *event = (tml_event){.kind = TML_EVENT_WAKING,
                       .tid = (uint32_t)tid,
                       .cpu = (uint32_t)cpu,
                       .scheduling = {.priority = (int32_t)priority}};
  tml_arg args[] = {text_arg(TML_SCHED_WOKEN_NAME, tml_tracepoint_text(format, "comm", raw)),
                    {TML_TEXT(TML_SCHED_WAKER), TML_ARG_KOID, {.number = entry->thread.tid}}};
  return keep_args(switches, args, entry->thread.tid == TML_PERF_NO_ID ? 1 : 2, event, error);
}

static tml_status take_tracepoint(tml_perf_switches *switches, const tml_tracepoint *format,
                                  const tml_perf_entry *entry, tml_event *event, tml_error *error) {
  if (!format || !tml_bytes_equal(format->system, TML_TEXT("sched")))
    return TML_END;
  if (tml_bytes_equal(format->name, TML_TEXT("sched_switch")))
    return take_switch(switches, format, entry, event, error);
  /* sched_wakeup is the end of what sched_waking begins. */
  bool is_waking = tml_bytes_equal(format->name, TML_TEXT("sched_waking"));
  switches->has_wakings |= is_waking;
  is_waking |= tml_bytes_equal(format->name, TML_TEXT("sched_wakeup_new")) ||
               (tml_bytes_equal(format->name, TML_TEXT("sched_wakeup")) && !switches->has_wakings);
  return is_waking ? take_waking(switches, format, entry, event, error) : TML_END;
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
  tml_arena_free(&switches->arguments);
  tml_map_free(&switches->running);
  tml_map_free(&switches->assigned);
  free(switches->free_cpus);
}
