/* Events to Perfetto's packets, as they come. Perfetto sorts by time, and keeps ties in order. */
#include "toolkit/export/perfetto/tracks.h"
#include "toolkit/model/formats.h"
#include "toolkit/model/marks.h"

#include <stdlib.h>

/* Further flow steps that wait on one thread become instants. */
enum { MAX_WAITING_STEPS = 256 };

typedef struct exporter {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_losses *losses;
  tml_packets packets;
  tml_tracks tracks;
  tml_strings step_names;
} exporter;

static uint64_t stamp_of(exporter *self, int64_t time) {
  if (TML_LIKELY(time >= 0))
    return (uint64_t)time;
  tml_losses_add(self->losses, "negative times, which Perfetto shows as 0", 1);
  return 0;
}

/* Returns what end_message takes. */
static size_t begin_message(exporter *self, unsigned field, int64_t time) {
  tml_packet_begin(&self->packets);
  tml_proto_unsigned(&self->packets.body, PACKET_TIME, stamp_of(self, time));
  return tml_proto_open(&self->packets.body, field);
}

static void end_message(exporter *self, size_t message) {
  tml_proto_close(&self->packets.body, message);
  tml_packet_end(&self->packets);
}

static size_t begin_event(exporter *self, event_type type, uint64_t track, int64_t time) {
  size_t message = begin_message(self, PACKET_EVENT, time);
  tml_proto_unsigned(&self->packets.body, EVENT_TYPE, type);
  tml_proto_unsigned(&self->packets.body, EVENT_TRACK, track);
  return message;
}

static void put_details(exporter *self, const tml_event *event) {
  tml_packets *packets = &self->packets;
  tml_packet_put_interned(packets, EVENT_CATEGORY, INTERNED_CATEGORY, event->category);
  tml_packet_put_interned(packets, EVENT_NAME, INTERNED_EVENT_NAME, event->name);
  tml_packet_put_stack(packets, EVENT_STACK, event->stack);
  for (size_t i = 0; i < event->arg_count; i++)
    tml_packet_put_annotation(packets, &event->args[i]);
  tml_arg mark;
  if (tml_incomplete_mark(event, &mark))
    tml_packet_put_annotation(packets, &mark);
}

static void put_instant(exporter *self, const tml_event *event, uint64_t track) {
  size_t message = begin_event(self, TYPE_INSTANT, track, event->start);
  put_details(self, event);
  if (event->kind == TML_EVENT_FLOW)
    tml_proto_fixed64(&self->packets.body,
                      event->phase == TML_FLOW_END ? EVENT_LAST_FLOW : EVENT_FLOW, event->id);
  end_message(self, message);
}

static void release_steps(exporter *self, tml_thread_track *thread) {
  for (size_t i = 0; i < thread->step_count; i++) {
    const tml_waiting_step *step = &thread->steps[i];
    put_instant(self,
                &(tml_event){TML_EVENT_FLOW, .start = step->time, .id = step->id,
                             .category = tml_strings_get(&self->step_names, step->category),
                             .name = tml_strings_get(&self->step_names, step->name),
                             .phase = step->phase},
                thread->uuid);
  }
  thread->step_count = 0;
}

/* In Perfetto a flow step is only an id on a slice. One with a stack or arguments is an instant. */
static void take_flow(exporter *self, const tml_event *event, tml_thread_track *thread) {
  if (event->flags & TML_UNBOUND || event->stack || event->arg_count) {
    put_instant(self, event, thread->uuid);
    return;
  }
  if (thread->step_count == MAX_WAITING_STEPS)
    release_steps(self, thread);
  tml_waiting_step step = {event->id, event->start, .phase = event->phase,
                           .binds_next = event->flags & TML_BINDS_NEXT};
  bool has_room =
      TML_RESERVE(thread->steps, thread->step_capacity, thread->step_count + 1) &&
      tml_strings_intern(&self->step_names, event->category, &step.category) == TML_OK &&
      tml_strings_intern(&self->step_names, event->name, &step.name) == TML_OK;
  if (tml_packets_check(&self->packets, has_room))
    thread->steps[thread->step_count++] = step;
}

static bool is_bound_to(const tml_waiting_step *step, const tml_event *duration) {
  return step->time <= duration->start + duration->duration &&
         (step->time >= duration->start || step->binds_next);
}

static bool has_earlier_step(const tml_thread_track *thread, size_t index) {
  for (size_t i = 0; i < index; i++)
    if (thread->steps[i].id == thread->steps[index].id)
      return true;
  return false;
}

/* Perfetto drops a flow that is ended before it is begun, and it goes by the starts of slices. So a
 * last step is marked as such only if no other slice of its flow can start later than its own. */
static void put_bound_steps(exporter *self, tml_thread_track *thread, const tml_event *duration) {
  for (size_t i = 0; i < thread->step_count; i++) {
    const tml_waiting_step *step = &thread->steps[i];
    if (!is_bound_to(step, duration) || has_earlier_step(thread, i))
      continue;
    bool is_last = step->phase == TML_FLOW_END && step->time <= duration->start;
    tml_proto_fixed64(&self->packets.body, is_last ? EVENT_LAST_FLOW : EVENT_FLOW, step->id);
    if (step->phase == TML_FLOW_START &&
        !tml_bytes_equal(tml_strings_get(&self->step_names, step->name), duration->name))
      tml_losses_add(self->losses, "names of flows, which Perfetto has no place for", 1);
  }
  size_t kept = 0;
  for (size_t i = 0; i < thread->step_count; i++)
    if (!is_bound_to(&thread->steps[i], duration))
      thread->steps[kept++] = thread->steps[i];
  thread->step_count = kept;
}

/* `thread` is NULL for an async span. */
static void put_span(exporter *self, const tml_event *span, uint64_t track,
                     tml_thread_track *thread) {
  size_t message = begin_event(self, TYPE_BEGIN, track, span->start);
  put_details(self, span);
  if (thread)
    put_bound_steps(self, thread, span);
  end_message(self, message);
  message = begin_event(self, TYPE_END, track, span->start + span->duration);
  tml_packet_put_stack(&self->packets, EVENT_STACK, span->end_stack);
  end_message(self, message);
}

/* A perf sample makes flame graphs, and has no room for labels. An instant beside it has. */
static void put_sample(exporter *self, const tml_event *sample, const tml_thread_track *thread) {
  if (sample->arg_count || !sample->stack) {
    tml_event instant = *sample;
    instant.category = TML_TEXT("sample");
    put_instant(self, &instant, thread->uuid);
  }
  if (!sample->stack)
    return;
  tml_sink *body = &self->packets.body;
  size_t message = begin_message(self, PACKET_SAMPLE, sample->start);
  if (sample->cpu != TML_NO_CPU)
    tml_proto_unsigned(body, SAMPLE_CPU, sample->cpu);
  tml_proto_unsigned(body, SAMPLE_PID, tml_tracks_number(&self->tracks, sample->pid));
  tml_proto_unsigned(body, SAMPLE_TID, tml_tracks_tid(&self->tracks, sample));
  tml_packet_put_stack(&self->packets, SAMPLE_STACK, sample->stack);
  end_message(self, message);
}

static void put_series(exporter *self, const tml_event *counter, const tml_arg *series) {
  tml_named_track *track = tml_tracks_series(&self->tracks, counter, series->name);
  /* A track holds its value, so a series need not be repeated because another has changed. */
  if (!track || (counter->arg_count > 1 && track->has_value && track->type == series->type &&
                 track->value == series->as.number))
    return;
  *track = (tml_named_track){track->uuid, true, series->type, .value = series->as.number};
  size_t message = begin_event(self, TYPE_COUNTER, track->uuid, counter->start);
  if (series->type == TML_ARG_DOUBLE)
    tml_proto_fixed64(&self->packets.body, EVENT_REAL, tml_f64_bits(series->as.real));
  else if (series->type == TML_ARG_UINT && series->as.number > INT64_MAX)
    tml_proto_fixed64(&self->packets.body, EVENT_REAL, tml_f64_bits((double)series->as.number));
  else
    tml_proto_signed(&self->packets.body, EVENT_INTEGER, series->as.integer);
  end_message(self, message);
}

static void put_counter(exporter *self, const tml_event *counter) {
  for (size_t i = 0; i < counter->arg_count; i++) {
    tml_arg_type type = counter->args[i].type;
    if (type == TML_ARG_INT || type == TML_ARG_UINT || type == TML_ARG_DOUBLE)
      put_series(self, counter, &counter->args[i]);
    else
      tml_losses_add(self->losses, "values of counters that are not numbers", 1);
  }
}

static unsigned linux_state_of(tml_thread_state state) {
  switch (state & UINT8_MAX) {
  case TML_THREAD_BLOCKED:
    return LINUX_SLEEPING;
  case TML_THREAD_SUSPENDED:
    return LINUX_STOPPED;
  case TML_THREAD_DYING:
  case TML_THREAD_DEAD:
    return LINUX_DEAD;
  default:
    return LINUX_RUNNABLE;
  }
}

/* A CPU that idles runs thread 0. */
static void put_scheduled(exporter *self, unsigned tid_field, unsigned priority_field, uint64_t tid,
                          int32_t priority) {
  bool is_idle = priority == TML_PRIORITY_IDLE;
  tml_proto_unsigned(&self->packets.body, tid_field,
                     is_idle ? 0 : tml_tracks_number(&self->tracks, tid));
  if (!is_idle && priority != TML_PRIORITY_UNKNOWN)
    tml_proto_signed(&self->packets.body, priority_field, priority);
}

static void put_scheduling_details(exporter *self, const tml_event *event) {
  const tml_scheduling *facts = &event->scheduling;
  tml_sink *body = &self->packets.body;
  bool is_switch = event->kind == TML_EVENT_SWITCH;
  size_t details = tml_proto_open(body, is_switch ? FTRACE_SWITCH : FTRACE_WAKING);
  if (is_switch) {
    put_scheduled(self, SWITCH_OLD_PID, SWITCH_OLD_PRIORITY, facts->outgoing_tid,
                  facts->outgoing_priority);
    tml_proto_unsigned(body, SWITCH_OLD_STATE, linux_state_of(facts->outgoing_state));
    put_scheduled(self, SWITCH_NEW_PID, SWITCH_NEW_PRIORITY, event->tid, facts->priority);
  } else {
    put_scheduled(self, WAKING_PID, WAKING_PRIORITY, event->tid, facts->priority);
    tml_proto_unsigned(body, WAKING_SUCCESS, true);
    tml_proto_unsigned(body, WAKING_CPU, event->cpu);
  }
  tml_proto_close(body, details);
}

/* Perfetto knows scheduling as Linux's ftrace reports it. */
static void put_scheduling(exporter *self, const tml_event *event) {
  if (event->cpu == TML_NO_CPU) {
    tml_losses_add(self->losses, "context switches and wakings that name no CPU", 1);
    return;
  }
  tml_losses_add(self->losses, "arguments of context switches and wakings", event->arg_count);
  tml_sink *body = &self->packets.body;
  size_t bundle = begin_message(self, PACKET_FTRACE, event->start);
  tml_proto_unsigned(body, BUNDLE_CPU, event->cpu);
  size_t record = tml_proto_open(body, BUNDLE_EVENT);
  tml_proto_unsigned(body, FTRACE_TIME, event->start > 0 ? (uint64_t)event->start : 0);
  tml_proto_unsigned(body, FTRACE_PID, 0);
  put_scheduling_details(self, event);
  tml_proto_close(body, record);
  end_message(self, bundle);
}

static void put_wide_instant(exporter *self, const tml_event *event) {
  const tml_process_track *process = NULL;
  if (event->scope == TML_SCOPE_ASYNC)
    put_instant(self, event, tml_tracks_async(&self->tracks, event));
  else if (event->scope == TML_SCOPE_GLOBAL)
    put_instant(self, event, tml_tracks_global(&self->tracks));
  else if ((process = tml_tracks_process(&self->tracks, event)))
    put_instant(self, event, process->uuid);
}

/* A thread that is first met at its end had nothing in the window, and gets no track. */
static void take_on_thread(exporter *self, const tml_event *event) {
  bool has_exited = event->kind == TML_EVENT_THREAD_NAME && event->flags & TML_LAST_WORD;
  if (has_exited && !tml_tracks_find_thread(&self->tracks, event))
    return;
  tml_thread_track *thread = tml_tracks_thread(&self->tracks, event);
  if (!thread)
    return;
  if (event->kind == TML_EVENT_DURATION) {
    put_span(self, event,
             event->lane ? tml_tracks_overflow(&self->tracks, thread->uuid, event->lane)
                         : thread->uuid,
             thread);
  } else if (event->kind == TML_EVENT_INSTANT) {
    put_instant(self, event, thread->uuid);
  } else if (event->kind == TML_EVENT_FLOW) {
    take_flow(self, event, thread);
  } else if (event->kind == TML_EVENT_SAMPLE) {
    put_sample(self, event, thread);
  } else if (has_exited) {
    release_steps(self, thread);
    tml_tracks_forget_thread(&self->tracks, event);
  }
}

static tml_status check_output(const exporter *self, tml_error *error) {
  if (TML_LIKELY(!self->packets.body.failure && !self->packets.out->failure))
    return TML_OK;
  return tml_sink_check(self->packets.body.failure ? &self->packets.body : self->packets.out,
                        error);
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  exporter *self = (exporter *)consumer;
  if (event->kind == TML_EVENT_COUNTER)
    put_counter(self, event);
  else if (event->kind == TML_EVENT_ASYNC)
    put_span(self, event, tml_tracks_async(&self->tracks, event), NULL);
  else if (event->kind == TML_EVENT_INSTANT && event->scope != TML_SCOPE_THREAD)
    put_wide_instant(self, event);
  else if (event->kind == TML_EVENT_SWITCH || event->kind == TML_EVENT_WAKING)
    put_scheduling(self, event);
  else if (event->kind == TML_EVENT_PROCESS_NAME)
    tml_tracks_process(&self->tracks, event);
  else
    take_on_thread(self, event);
  return check_output(self, error);
}

/* Steps still wait if a window has left out their durations. */
static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  (void)timeline;
  exporter *self = (exporter *)consumer;
  for (size_t i = 0; i < self->tracks.processes.count; i++) {
    const tml_process_track *process = tml_keyed_at(&self->tracks.processes, i);
    for (size_t k = 0; k < process->threads.count; k++)
      release_steps(self, tml_keyed_at(&process->threads, k));
  }
  return check_output(self, error);
}

static void close_exporter(tml_consumer *consumer) {
  exporter *self = (exporter *)consumer;
  tml_tracks_free(&self->tracks);
  tml_packets_free(&self->packets);
  tml_strings_free(&self->step_names);
  tml_symbols_free(&self->symbols);
  free(self);
}

tml_status tml_perfetto_exporter_open(tml_sink *out, const tml_export_options *options,
                                      tml_consumer **consumer, tml_error *error) {
  exporter *self = calloc(1, sizeof *self);
  *consumer = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  self->consumer = (tml_consumer){TML_WANT_TIMELINE, &self->symbols, take, finish, close_exporter};
  self->losses = options->losses;
  self->packets.out = out;
  self->packets.symbols = &self->symbols;
  self->tracks = tml_tracks_of(&self->packets);
  return TML_OK;
}
