/* Events to Perfetto's packets, as they come. Perfetto sorts by time, and keeps ties in order. */
#include "toolkit/export/perfetto/counters.h"
#include "toolkit/export/perfetto/samples.h"
#include "toolkit/export/perfetto/scheduling.h"
#include "toolkit/model/formats.h"
#include "toolkit/model/mappings.h"
#include "toolkit/model/marks.h"
#include "toolkit/model/shapes.h"
#include "toolkit/model/times.h"

#include <stdlib.h>

/* Further flow steps that wait on one thread become instants. */
enum { MAX_WAITING_STEPS = 256 };

enum { RECENT_STEP_BITS = 6 };

typedef struct exporter {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_losses *losses;
  tml_packets packets;
  tml_tracks tracks;
  tml_sample_streams samples;
  tml_counter_stream counters;
  tml_cpu_threads cpus;
  tml_strings step_names;
  tml_recent_text recent_step_names[1 << RECENT_STEP_BITS];
} exporter;

/* Adds to the fields that are in the body already. */
static void put_start(exporter *self, unsigned kind, uint64_t track, const tml_event *event) {
  tml_packets *packets = &self->packets;
  uint32_t category = tml_packet_text(packets, FIELD(INTERNED_CATEGORY), event->category);
  uint32_t name = tml_packet_text(packets, FIELD(INTERNED_EVENT_NAME), event->name);
  tml_packet_stack(packets, event->stack);
  for (size_t i = 0; i < event->arg_count; i++)
    tml_packet_put_annotation(packets, &event->args[i]);
  tml_arg mark;
  if (tml_incomplete_mark(event, &mark))
    tml_packet_put_annotation(packets, &mark);
  tml_packet packet = tml_packet_open(packets, FIELD(PACKET_EVENT), tml_packet_time(event->start));
  tml_packet_store(&packet, FIELD(EVENT_KIND), kind);
  tml_packet_store(&packet, FIELD(EVENT_TRACK), track);
  tml_packet_store_id(&packet, FIELD(EVENT_CATEGORY), category);
  tml_packet_store_id(&packet, FIELD(EVENT_NAME), name);
  tml_packet_store_id(&packet, FIELD(EVENT_STACK), event->stack);
  if (event->kind == TML_EVENT_FLOW)
    tml_packet_store_fixed(
        &packet, event->phase == TML_FLOW_END ? FIELD(EVENT_LAST_FLOW) : FIELD(EVENT_FLOW),
        event->id);
  tml_packet_close(packets, packet);
}

static void put_instant(exporter *self, const tml_event *event, uint64_t track) {
  tml_packet_begin(&self->packets);
  put_start(self, TML_PERFETTO_KIND_INSTANT, track, event);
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

static uint32_t keep_step_name(exporter *self, tml_bytes text) {
  if (!text.size)
    return 0;
  tml_recent_text *recent = tml_recent_slot(self->recent_step_names, RECENT_STEP_BITS, text);
  if (TML_UNLIKELY(!tml_same_name(recent->text, text))) {
    tml_packets_check(&self->packets,
                      tml_strings_intern(&self->step_names, text, &recent->id) == TML_OK);
    recent->text = tml_strings_get(&self->step_names, recent->id);
  }
  return recent->id;
}

/* In Perfetto a flow step is only an id on a slice. One with a stack or arguments is an instant. */
static void take_flow(exporter *self, const tml_event *event, tml_thread_track *thread) {
  if (event->flags & TML_UNBOUND || event->stack || event->arg_count) {
    put_instant(self, event, thread->uuid);
    return;
  }
  if (thread->step_count == MAX_WAITING_STEPS)
    release_steps(self, thread);
  tml_waiting_step step = {event->id,
                           event->start,
                           keep_step_name(self, event->category),
                           keep_step_name(self, event->name),
                           event->phase,
                           event->flags & TML_BINDS_NEXT};
  if (tml_packets_check(&self->packets,
                        TML_RESERVE(thread->steps, thread->step_capacity, thread->step_count + 1)))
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
    tml_proto_fixed64(&self->packets.body, is_last ? FIELD(EVENT_LAST_FLOW) : FIELD(EVENT_FLOW),
                      step->id);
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
  tml_packets *packets = &self->packets;
  tml_packet_begin(packets);
  if (thread && thread->step_count)
    put_bound_steps(self, thread, span);
  put_start(self, TML_PERFETTO_KIND_BEGIN, track, span);
  tml_packet_stack(packets, span->end_stack);
  tml_packet packet =
      tml_packet_open(packets, FIELD(PACKET_EVENT), tml_packet_time(span->start + span->duration));
  tml_packet_store(&packet, FIELD(EVENT_KIND), TML_PERFETTO_KIND_END);
  tml_packet_store(&packet, FIELD(EVENT_TRACK), track);
  tml_packet_store_id(&packet, FIELD(EVENT_STACK), span->end_stack);
  tml_packet_close(packets, packet);
}

/* A perf sample makes flame graphs, and has no room for labels. An instant beside it has. */
static void put_sample(exporter *self, const tml_event *sample, const tml_thread_track *thread) {
  if (sample->arg_count || !sample->stack) {
    tml_event instant = *sample;
    instant.category = TML_TEXT("sample");
    put_instant(self, &instant, thread->uuid);
  }
  tml_put_perf_sample(&self->samples, &self->tracks, sample, self->losses);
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
  if (event->kind == TML_EVENT_INSTANT) {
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
  if (TML_UNLIKELY(tml_packets_lack_memory(&self->packets)))
    return tml_fail_no_memory(error);
  return TML_LIKELY(!self->packets.out->failure) ? TML_OK
                                                 : tml_sink_check(self->packets.out, error);
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  exporter *self = (exporter *)consumer;
  if (TML_UNLIKELY(event->start < 0) && event->kind < TML_EVENT_PROCESS_NAME)
    tml_losses_add(self->losses, "negative times, which Perfetto shows as 0", 1);
  tml_thread_track *thread;
  if (event->kind == TML_EVENT_COUNTER)
    tml_put_counter(&self->counters, &self->tracks, event, self->losses);
  else if (event->kind == TML_EVENT_DURATION && (thread = tml_tracks_thread(&self->tracks, event)))
    put_span(self, event,
             event->lane ? tml_tracks_overflow(&self->tracks, thread->uuid, event->lane)
                         : thread->uuid,
             thread);
  else if (event->kind == TML_EVENT_ASYNC)
    put_span(self, event, tml_tracks_async(&self->tracks, event), NULL);
  else if (event->kind == TML_EVENT_INSTANT && event->scope != TML_SCOPE_THREAD)
    put_wide_instant(self, event);
  else if (event->kind == TML_EVENT_SWITCH || event->kind == TML_EVENT_WAKING)
    tml_put_scheduling(&self->cpus, &self->tracks, event, self->losses);
  else if (event->kind == TML_EVENT_PROCESS_NAME)
    tml_tracks_process(&self->tracks, event);
  else
    take_on_thread(self, event);
  return check_output(self, error);
}

/* Steps still wait if a window has left out their durations. */
static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  exporter *self = (exporter *)consumer;
  tml_packet_begin(&self->packets); /* A file with no packet is no trace. */
  tml_count_shift(self->losses, timeline);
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
  tml_sample_streams_free(&self->samples);
  tml_counter_stream_free(&self->counters);
  tml_map_free(&self->cpus.running);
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
  self->consumer = (tml_consumer){TML_WANT_TIMELINE | TML_WANT_MAPPINGS |
                                      TML_WANT_NO_NEGATIVE_TIMES | TML_WANT_SHAPES,
                                  &self->symbols, take, finish, close_exporter};
  self->losses = options->losses;
  self->packets = (tml_packets){out, &self->symbols, .sequence = SEQUENCE_OF_TRACKS};
  self->tracks = tml_tracks_of(&self->packets);
  return TML_OK;
}
