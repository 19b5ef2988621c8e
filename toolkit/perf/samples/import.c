/* A perf recording as a stream of samples, names, context switches and wakings. */
#include "toolkit/perf/samples/import.h"

#include "toolkit/perf/file/times.h"
#include "toolkit/perf/samples/chains.h"
#include "toolkit/perf/samples/counters.h"
#include "toolkit/perf/samples/session_private.h"
#include "toolkit/perf/samples/stacks.h"
#include "toolkit/perf/samples/switches.h"

#include <stdlib.h>
#include <time.h>

/* A step queues the events of some entries, and emits them once their stacks are known. An entry
 * gives at most a sample and a switch, each after two names. */
enum { ENTRIES_PER_STEP = TML_PERF_STACK_BATCH, EVENTS_PER_ENTRY = 6 };

typedef struct perf_importer {
  tml_importer importer;
  tml_losses *losses;
  tml_perf_reader *reader;
  tml_perf_session *session;
  tml_perf_switches switches;
  tml_perf_entry entry; /* Read, but not yet queued. */
  tml_error stop;       /* Why there is no such entry. Its status is TML_OK while there is. */
  tml_map thread_names, process_names; /* To the text that was last emitted. */
  tml_perf_thread last_named;
  tml_event queue[ENTRIES_PER_STEP * EVENTS_PER_ENTRY];
  size_t queued;
  tml_perf_stacks stacks;
} perf_importer;

/* The session keeps one copy of each name, so the same name is the same pointer. */
static bool queue_name(perf_importer *self, tml_event_kind kind, const tml_perf_thread *thread) {
  bool is_thread = kind == TML_EVENT_THREAD_NAME;
  tml_map *emitted = is_thread ? &self->thread_names : &self->process_names;
  tml_bytes name = is_thread ? thread->name : thread->process_name;
  uint32_t tid = is_thread ? thread->tid : 0;
  uint64_t key = (uint64_t)thread->pid << 32 | tid;
  if (!name.size || tml_map_get(emitted, key) == (uintptr_t)name.data)
    return true;
  self->queue[self->queued++] =
      (tml_event){.kind = kind, .pid = thread->pid, .tid = tid, .name = name};
  return tml_map_put(emitted, key, (uintptr_t)name.data) == TML_OK;
}

static tml_status queue_names(perf_importer *self, const tml_perf_thread *thread,
                              tml_error *error) {
  tml_perf_thread *last = &self->last_named;
  if (thread->tid == last->tid && thread->pid == last->pid &&
      thread->name.data == last->name.data && thread->process_name.data == last->process_name.data)
    return TML_OK;
  *last = *thread;
  return queue_name(self, TML_EVENT_PROCESS_NAME, thread) &&
                 queue_name(self, TML_EVENT_THREAD_NAME, thread)
             ? TML_OK
             : tml_fail_no_memory(error);
}

static bool counts_time(const tml_perf_entry *entry) {
  const tml_perf_event_attr *attr = &entry->item.event->attr;
  return tml_perf_is_off_cpu(attr, entry->event_name) ||
         (attr->type == TML_PERF_EVENT_SOURCE_SOFTWARE &&
          (attr->config == TML_PERF_SOFTWARE_EVENT_CPU_CLOCK ||
           attr->config == TML_PERF_SOFTWARE_EVENT_TASK_CLOCK));
}

static void count_losses(tml_losses *losses, const tml_perf_item *item) {
  const tml_perf_sample *sample = &item->record.sample;
  if (sample->raw.size)
    tml_losses_add(losses, "samples whose raw data is left out", 1);
  if (sample->branches.count && !tml_perf_has_lbr_calls(item))
    tml_losses_add(losses, "samples whose branch stack is left out", 1);
  if (sample->addr || sample->weight ||
      (item->params->sample_type & TML_PERF_SAMPLE_TYPE_READ && !tml_perf_reads_counters(item)))
    tml_losses_add(losses, "samples whose counter values or memory access are left out", 1);
}

static tml_status queue_sample(perf_importer *self, tml_consumer *consumer, tml_error *error) {
  const tml_perf_entry *entry = &self->entry;
  tml_event *event = &self->queue[self->queued++];
  *event = (tml_event){.kind = TML_EVENT_SAMPLE,
                       .start = (int64_t)entry->time,
                       .pid = entry->thread.pid,
                       .tid = entry->thread.tid,
                       .category = counts_time(entry) ? TML_TEXT("nanoseconds") : TML_TEXT("count"),
                       .name = entry->event_name,
                       .cpu = entry->cpu == TML_PERF_NO_ID ? TML_NO_CPU : entry->cpu,
                       .weight = entry->period};
  count_losses(self->losses, &entry->item);
  return tml_perf_stacks_add(&self->stacks, self->session, entry, consumer, &event->stack, error);
}

static tml_status queue_scheduling(perf_importer *self, tml_error *error) {
  tml_event event;
  tml_status status =
      tml_perf_switches_take(&self->switches, self->session, &self->entry, &event, error);
  if (status != TML_OK)
    return status == TML_END ? TML_OK : status;
  tml_perf_thread thread = tml_perf_session_thread(self->session, (uint32_t)event.tid);
  event.start = (int64_t)self->entry.time;
  event.pid = thread.pid;
  status = thread.tid ? queue_names(self, &thread, error) : TML_OK;
  self->queue[self->queued++] = event;
  return status;
}

static tml_status queue_entry(perf_importer *self, tml_consumer *consumer, tml_error *error) {
  tml_status status = queue_names(self, &self->entry.thread, error);
  if (status != TML_OK || !tml_perf_is_on_timeline(&self->entry))
    return status;
  if ((int64_t)self->entry.time > self->importer.timeline.end)
    self->importer.timeline.end = (int64_t)self->entry.time;
  if (self->entry.item.record.which == TML_PERF_SAMPLE && tml_wants(consumer, TML_EVENT_SAMPLE))
    status = queue_sample(self, consumer, error);
  if (status == TML_OK &&
      (tml_wants(consumer, TML_EVENT_SWITCH) || tml_wants(consumer, TML_EVENT_WAKING)))
    status = queue_scheduling(self, error);
  return status;
}

static void read_ahead(perf_importer *self) {
  self->stop.status = tml_perf_session_next_split(self->session, &self->entry, &self->stop);
  if (self->stop.status != TML_OK || !tml_perf_is_wild(self->entry.time))
    return;
  self->entry.time = (uint64_t)self->importer.timeline.end;
  tml_losses_add(self->losses, "samples or switches with no real time, put after the others",
                 tml_perf_is_on_timeline(&self->entry));
}

static tml_status step(tml_importer *importer, tml_consumer *consumer, tml_error *error) {
  perf_importer *self = (perf_importer *)importer;
  for (int i = 0; i < ENTRIES_PER_STEP && self->stop.status == TML_OK; i++) {
    tml_status status = queue_entry(self, consumer, error);
    if (status != TML_OK)
      return status;
    read_ahead(self);
  }
  if (!tml_perf_stacks_flush(&self->stacks, consumer))
    return tml_fail_no_memory(error);
  for (size_t i = 0; i < self->queued; i++) {
    tml_status status = tml_emit(consumer, &self->queue[i], error);
    if (status != TML_OK)
      return status;
  }
  self->queued = 0;
  tml_arena_clear(&self->switches.arguments);
  if (self->stop.status != TML_OK)
    *error = self->stop;
  return self->stop.status;
}

static void close_importer(tml_importer *importer) {
  perf_importer *self = (perf_importer *)importer;
  tml_perf_session_close(self->session);
  tml_perf_reader_close(self->reader);
  tml_perf_switches_free(&self->switches);
  tml_map_free(&self->thread_names);
  tml_map_free(&self->process_names);
  tml_perf_stacks_free(&self->stacks);
  free(self);
}

/* Without `perf record -k`, times are of the scheduler's clock, which no program can read. */
static void relate_clocks(const tml_perf_reader *reader, tml_timeline *timeline) {
  const tml_perf_event *event = tml_perf_reader_event(reader, 0);
  if (!event || !(event->attr.flags & TML_PERF_ATTR_FLAG_USE_CLOCKID))
    return;
  timeline->knows_monotonic = event->attr.clockid == CLOCK_MONOTONIC;
  timeline->knows_wall = event->attr.clockid == CLOCK_REALTIME;
  tml_perf_feature_section section;
  if (timeline->knows_wall ||
      !tml_perf_reader_feature(reader, TML_PERF_FEATURE_ID_CLOCK_DATA, &section) ||
      section.which != TML_PERF_FEATURE_CLOCK_DATA)
    return;
  tml_perf_feature_clock_data moment = section.feature_clock_data;
  timeline->knows_wall = moment.wall_ns && (moment.wall_ns | moment.clock_ns) <= INT64_MAX;
  if (timeline->knows_wall)
    timeline->to_wall = (int64_t)moment.wall_ns - (int64_t)moment.clock_ns;
}

tml_status tml_perf_import(const tml_job *for_job, const tml_import_options *options,
                           tml_importer **importer) {
  tml_job job = *for_job;
  job.symfs = options->symfs;
  job.kallsyms = options->kallsyms;
  job.losses = options->losses;
  tml_error *error = job.error;
  perf_importer *self = calloc(1, sizeof *self);
  *importer = self ? &self->importer : NULL;
  if (!self)
    return tml_fail_no_memory(error);
  self->importer = (tml_importer){.kind = TML_TRACE_PERF, .step = step, .close = close_importer};
  self->losses = self->switches.losses = options->losses;
  tml_status status = tml_perf_reader_open(job.input, &self->reader, error);
  if (status == TML_OK)
    status = tml_perf_session_open_job(self->reader, &job, &self->session);
  if (status != TML_OK)
    return status;

  /* The session remembers the names that go by, and they are emitted when their threads run. */
  do
    read_ahead(self);
  while (self->stop.status == TML_OK && !tml_perf_is_on_timeline(&self->entry));
  tml_timeline *timeline = &self->importer.timeline;
  if (self->stop.status == TML_OK)
    timeline->start = timeline->end = (int64_t)self->entry.time;
  relate_clocks(self->reader, timeline);
  if (self->stop.status == TML_OK || self->stop.status == TML_END ||
      self->stop.status == TML_TRUNCATED)
    return TML_OK;
  *error = self->stop;
  return error->status;
}

tml_status tml_perf_importer_open(tml_input *input, const tml_import_options *options,
                                  tml_importer **importer, tml_error *error) {
  return tml_perf_import(&(tml_job){.input = input, .error = error}, options, importer);
}
