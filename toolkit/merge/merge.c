/* Several importers as one.
 *
 * 1. Each input gets an offset to the first one's clock: the one given, or else from a clock that
 *    both know.
 * 2. The input that is furthest behind takes the next step. Its events pass through `relay`, which
 *    moves their times and keeps their processes and flows apart from the other inputs'.
 * 3. While there are perf samples to come, a Go trace takes no steps of its own. Each sample brings
 *    it up to the sample's time, and asks what ran on the sample's thread. */
#include "toolkit/merge/merge.h"

#include "toolkit/model/traits.h"

#include <stdlib.h>

/* A moved pid is a multiple of this plus a small number, which is above any that Linux gives. */
#define PID_STRIDE UINT64_C(10000000)

/* Monotonic clocks count from different boots if the wall clocks say that they are this far apart.
 */
#define MOST_DISAGREEMENT INT64_C(60000000000)

typedef struct merge merge;

typedef struct input {
  tml_consumer relay;
  merge *owner;
  tml_importer *importer;
  const tml_importer_traits *traits;
  int64_t offset;
  tml_map pids; /* From its own to the merged one, plus one. */
  bool is_done;
} input;

struct merge {
  tml_importer importer;
  tml_losses *losses;
  tml_consumer *consumer;
  tml_map claimed_pids;
  size_t perf_count;                      /* Of those that are not done. */
  uint64_t asked_count, attributed_count; /* Samples that a Go trace was asked about, and knew. */
  tml_arg *labels;
  size_t label_capacity;
  tml_error cut; /* The first truncation, if its status says so. */
  size_t cut_input;
  size_t count;
  input inputs[];
};

static bool is_perf(const input *source) {
  return source->importer->kind == TML_TRACE_PERF;
}

static size_t index_of(const input *source) {
  return (size_t)(source - source->owner->inputs);
}

static tml_status fail_out_of_range(tml_error *error) {
  return tml_fail(error, TML_INVALID, 0, "with its offset, a time does not fit in 64 bits");
}

static int64_t moved_time(const input *source, int64_t time) {
  int64_t moved;
  if (!__builtin_add_overflow(time, source->offset, &moved))
    return moved;
  return source->offset < 0 ? TML_EARLIEST : TML_LATEST;
}

/* The slices of two inputs cannot share a thread, so a pid that is taken is moved. Go's pids are
 * made up, and always move. perf's are real, and it has no slices, so they never do. */
static bool move_pid(input *source, uint64_t *pid) {
  uint64_t known = is_perf(source) ? *pid + 1 : tml_map_get(&source->pids, *pid);
  if (known || *pid == UINT64_MAX) {
    *pid = known - 1;
    return true;
  }
  tml_map *claimed = &source->owner->claimed_pids;
  uint64_t own = *pid, base = (index_of(source) + 1) * PID_STRIDE;
  if (source->traits->has_made_up_pids || tml_map_get(claimed, own))
    *pid = base + own % PID_STRIDE;
  while (tml_map_get(claimed, *pid))
    *pid += source->owner->count * PID_STRIDE;
  return tml_map_put(claimed, *pid, 1) == TML_OK &&
         tml_map_put(&source->pids, own, *pid + 1) == TML_OK;
}

/* Asks each Go trace, until one knows the thread. */
static tml_status find_goroutine(merge *self, const tml_event *sample, tml_attribution *found,
                                 tml_error *error) {
  bool was_asked = false;
  for (input *go = self->inputs; go < self->inputs + self->count && !found->count; go++) {
    int64_t time;
    if (!go->traits->attribute || __builtin_sub_overflow(sample->start, go->offset, &time))
      continue;
    tml_status status =
        go->traits->attribute(go->importer, &go->relay, sample->tid, time, found, error);
    if (status != TML_OK)
      return status;
    was_asked = true;
  }
  self->asked_count += was_asked;
  self->attributed_count += found->count > 0;
  return TML_OK;
}

static tml_status relay_sample(merge *self, tml_event *sample, tml_error *error) {
  tml_attribution found = {0};
  tml_status status = find_goroutine(self, sample, &found, error);
  if (status != TML_OK || found.is_hidden)
    return status;
  tml_losses_add(self->losses, "samples too far out of order to find their goroutine",
                 found.is_late);
  if (found.count) {
    if (!TML_RESERVE(self->labels, self->label_capacity, found.count + sample->arg_count))
      return tml_fail_no_memory(error);
    memcpy(self->labels, found.labels, found.count * sizeof(tml_arg));
    for (size_t i = 0; i < sample->arg_count; i++)
      self->labels[found.count + i] = sample->args[i];
    sample->args = self->labels;
    sample->arg_count += found.count;
    sample->flags |= TML_ATTRIBUTED;
  }
  return self->consumer->take(self->consumer, sample, error);
}

static tml_status relay(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  input *source = (input *)consumer;
  merge *self = source->owner;
  tml_event moved = *event;
  int64_t end;
  if (__builtin_add_overflow(event->start, source->offset, &moved.start) ||
      __builtin_add_overflow(moved.start, moved.duration, &end))
    return fail_out_of_range(error);
  if (!move_pid(source, &moved.pid))
    return tml_fail_no_memory(error);
  if (event->kind == TML_EVENT_FLOW || event->kind == TML_EVENT_STATE)
    moved.id = event->id * self->count + index_of(source);
  return event->kind == TML_EVENT_SAMPLE && is_perf(source)
             ? relay_sample(self, &moved, error)
             : self->consumer->take(self->consumer, &moved, error);
}

static int64_t reach_of(const input *source) {
  return moved_time(source, source->importer->timeline.end);
}

/* NULL when all are done. */
static input *next_to_step(merge *self) {
  bool go_waits = self->perf_count && tml_wants(self->consumer, TML_EVENT_SAMPLE);
  input *next = NULL;
  for (input *source = self->inputs; source < self->inputs + self->count; source++)
    if (!source->is_done && !(go_waits && source->traits->attribute) &&
        (!next || reach_of(source) < reach_of(next)))
      next = source;
  return next;
}

static void start_relaying(merge *self, tml_consumer *consumer) {
  self->consumer = consumer;
  for (size_t i = 0; i < self->count; i++)
    self->inputs[i].relay = (tml_consumer){consumer->wants, consumer->symbols, .take = relay};
}

/* Files of different runs, or a wrong offset, give a timeline on which they never meet. */
static void count_strangers(merge *self) {
  const tml_timeline *first = &self->inputs[0].importer->timeline;
  for (const input *source = self->inputs + 1; source < self->inputs + self->count; source++)
    tml_losses_add(self->losses, TML_LOSS_NO_SHARED_MOMENT,
                   reach_of(source) < first->start ||
                       moved_time(source, source->importer->timeline.start) > first->end);
}

static tml_status conclude(merge *self, tml_error *error) {
  count_strangers(self);
  if (!self->attributed_count)
    tml_losses_add(self->losses, "perf samples, of which none fell on a running goroutine",
                   self->asked_count);
  if (self->cut.status != TML_TRUNCATED)
    return TML_END;
  self->importer.input = self->cut_input;
  *error = self->cut;
  return TML_TRUNCATED;
}

static tml_status step(tml_importer *importer, tml_consumer *consumer, tml_error *error) {
  merge *self = (merge *)importer;
  if (!self->consumer)
    start_relaying(self, consumer);
  input *source = next_to_step(self);
  if (!source)
    return conclude(self, error);
  importer->input = index_of(source);
  tml_status status = source->importer->step(source->importer, &source->relay, error);
  if (reach_of(source) > importer->timeline.end)
    importer->timeline.end = reach_of(source);
  if (status != TML_END && status != TML_TRUNCATED)
    return status;
  source->is_done = true;
  self->perf_count -= is_perf(source);
  if (status == TML_TRUNCATED && self->cut.status != TML_TRUNCATED) {
    self->cut = *error;
    self->cut_input = importer->input;
  }
  return TML_OK;
}

static void close_merge(tml_importer *importer) {
  merge *self = (merge *)importer;
  for (size_t i = 0; i < self->count; i++)
    tml_map_free(&self->inputs[i].pids);
  tml_map_free(&self->claimed_pids);
  free(self->labels);
  free(self);
}

/* The monotonic clock is exact, but holds for one boot of one machine. The wall clock is the
 * reverse, so to rely on it is worth a word. */
static bool offset_by_clocks(merge *self, const tml_timeline *other, int64_t *offset) {
  const tml_timeline *first = &self->inputs[0].importer->timeline;
  int64_t by_wall = 0, gap;
  bool has_wall = first->knows_wall && other->knows_wall &&
                  !__builtin_sub_overflow(other->to_wall, first->to_wall, &by_wall);
  bool has_monotonic = first->knows_monotonic && other->knows_monotonic &&
                       !__builtin_sub_overflow(other->to_monotonic, first->to_monotonic, offset);
  if (has_wall && (!has_monotonic || __builtin_sub_overflow(by_wall, *offset, &gap) ||
                   gap > MOST_DISAGREEMENT || gap < -MOST_DISAGREEMENT)) {
    tml_losses_add(self->losses, "files aligned by the wall clock, which is not exact", 1);
    *offset = by_wall;
  }
  return has_wall || has_monotonic;
}

static const char *why_no_clock(const input *source) {
  return source->traits->why_no_clock ? source->traits->why_no_clock
         : is_perf(source) ? "a perf file shares the monotonic clock only if recorded with -k mono"
                           : "only Go and perf say which clock they use";
}

static tml_status align(merge *self, input *source, tml_error *error) {
  const input *first = self->inputs;
  const tml_timeline *timeline = &source->importer->timeline;
  if (offset_by_clocks(self, timeline, &source->offset))
    return TML_OK;
  self->importer.input = index_of(source);
  tml_losses_add(self->losses, TML_LOSS_NO_SHARED_CLOCK, 1);
  return tml_fail(error, TML_INVALID, 0,
                  "its clock cannot be related to the first file's: %s; give --offset, the time to "
                  "add to this file's times (0ns if both use one clock)",
                  why_no_clock(timeline->knows_monotonic ? first : source));
}

static tml_status place_inputs(merge *self, const int64_t *offsets, size_t offset_count,
                               tml_error *error) {
  tml_timeline *timeline = &self->importer.timeline;
  *timeline = self->inputs[0].importer->timeline;
  for (size_t i = 1; i < self->count; i++) {
    input *source = &self->inputs[i];
    if (i <= offset_count)
      source->offset = offsets[i - 1];
    else if (align(self, source, error) != TML_OK)
      return error->status;
    int64_t start = moved_time(source, source->importer->timeline.start);
    if (start < timeline->start)
      timeline->start = start;
  }
  return TML_OK;
}

tml_status tml_merge_open(tml_importer *const *importers, size_t count, const int64_t *offsets,
                          size_t offset_count, tml_losses *losses, tml_importer **merged,
                          tml_error *error) {
  *merged = NULL;
  if (!count)
    return tml_fail(error, TML_INVALID, 0, "there is nothing to merge");
  merge *self = calloc(1, sizeof *self + count * sizeof(input));
  if (!self)
    return tml_fail_no_memory(error);
  *merged = &self->importer;
  /* Like JSON, a merge may hold anything. */
  self->importer = (tml_importer){TML_TRACE_JSON, .step = step, .close = close_merge};
  self->losses = losses;
  self->count = count;
  for (size_t i = 0; i < count; i++) {
    self->inputs[i] =
        (input){.owner = self, .importer = importers[i], .traits = tml_traits_of(importers[i])};
    self->perf_count += is_perf(&self->inputs[i]);
  }
  for (size_t i = 0; i < count; i++)
    if (self->perf_count && self->inputs[i].traits->expect_samples)
      self->inputs[i].traits->expect_samples(importers[i]);
  return place_inputs(self, offsets, offset_count, error);
}

int64_t tml_merge_start_of(const tml_importer *merged, size_t index) {
  const input *source = &((const merge *)merged)->inputs[index];
  return moved_time(source, source->importer->timeline.start);
}
