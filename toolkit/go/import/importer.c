/* Turns the events of a Go trace into a stream, in one pass. It remembers only what is alive: the
 * goroutines, their open slices and regions, and the open tasks. */
#include "toolkit/go/import/importer.h"

#include "toolkit/go/import/fast_path.h"

#include <stdlib.h>

enum { EVENTS_PER_STEP = 1024, NANOSECONDS_PER_SECOND = 1000000000 };

#define DRAWN_KINDS                                                                                \
  (TML_WANT(TML_EVENT_DURATION) | TML_WANT(TML_EVENT_ASYNC) | TML_WANT(TML_EVENT_INSTANT) |        \
   TML_WANT(TML_EVENT_COUNTER) | TML_WANT(TML_EVENT_FLOW))

static bool follows_delays(const go_importer *self) {
  return self->options.profile != TML_PROFILE_CPU && tml_wants(self->consumer, TML_EVENT_SAMPLE);
}

/* Emits all that waits for the goroutine's end, or for that of the trace. */
static void conclude_goroutine(go_importer *self, go_goroutine *goroutine, bool is_clipped) {
  tml_go_release_states(self, goroutine);
  if (is_clipped && tml_wants(self->consumer, TML_EVENT_STATE))
    tml_go_end_state(self, goroutine, true);
  if (self->adds_up)
    tml_go_send_totals(self, goroutine);
  tml_go_regions_end(self, goroutine, is_clipped);
  if (follows_delays(self))
    tml_go_settle_delay(self, goroutine);
  if (self->draws)
    tml_go_tracks_retire(self, goroutine);
}

static void follow_goroutine(go_importer *self) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  go_goroutine *goroutine = tml_keyed_obtain(&self->goroutines, tml_id_number(change->goroutine));
  if (!tml_go_import_check(self, goroutine))
    return;
  bool needs_words = self->draws || tml_wants(self->consumer, TML_EVENT_STATE);
  if (needs_words && !goroutine->function && change->stack.count) {
    goroutine->function =
        tml_go_import_symbol(self, change->stack.frames[change->stack.count - 1].function.text);
    tml_go_release_states(self, goroutine);
  }
  if (change->from == change->to && goroutine->state)
    return;

  if (self->focus.is_set)
    tml_go_focus_on_transition(self, goroutine);
  if (tml_wants(self->consumer, TML_EVENT_STATE))
    tml_go_end_state(self, goroutine, false);
  if (self->measures)
    tml_go_measure_syscall(self, goroutine);
  if (follows_delays(self))
    tml_go_follow_delay(self, goroutine);
  if (self->expects_samples)
    tml_go_follow_thread(self, goroutine);
  if (self->draws) {
    tml_go_draw_goroutine(self, goroutine);
    tml_go_count_goroutine(self, goroutine);
  }

  goroutine->state = change->to;
  goroutine->since = change->from == TML_GO_GOROUTINE_UNDETERMINED
                         ? self->base.importer.timeline.start
                         : self->now;
  if (needs_words && change->to == TML_GO_GOROUTINE_WAITING)
    goroutine->reason = tml_go_import_word(self, change->reason);
  if (change->to == TML_GO_GOROUTINE_NOT_EXIST) {
    conclude_goroutine(self, goroutine, false);
    tml_keyed_remove(&self->goroutines, goroutine);
  }
}

static void follow_label(go_importer *self) {
  go_goroutine *goroutine = go_find_goroutine(self, self->event->label.goroutine);
  if (goroutine)
    goroutine->label = tml_go_import_word(self, self->event->label.label);
}

/* The events that matter only on a timeline. */
static void draw_event(go_importer *self) {
  const tml_go_event *event = self->event;
  switch (event->kind) {
  case TML_GO_PROC_TRANSITION:
    if (event->proc_transition.from != event->proc_transition.to) {
      tml_go_draw_proc(self);
      tml_go_count_proc(self);
    }
    break;
  case TML_GO_METRIC:
    tml_go_count_metric(self);
    break;
  case TML_GO_LABEL:
    follow_label(self);
    break;
  case TML_GO_EXPERIMENTAL:
    tml_losses_add(self->options.losses, "experimental Go events, which have no place here", 1);
    break;
  default:
    if (self->measures)
      tml_go_measure_range(self);
    tml_go_draw_range(self);
  }
}

static void follow_event(go_importer *self) {
  switch (self->event->kind) {
  case TML_GO_SYNC:
    self->stack_ids.count = self->word_ids.count = self->symbol_ids.count = 0;
    break;
  case TML_GO_GOROUTINE_TRANSITION:
    follow_goroutine(self);
    break;
  case TML_GO_STACK_SAMPLE:
    tml_go_take_sample(self);
    break;
  case TML_GO_TASK_BEGIN:
  case TML_GO_TASK_END:
  case TML_GO_REGION_BEGIN:
  case TML_GO_REGION_END:
  case TML_GO_LOG:
    if (self->draws || self->labels_samples || self->expects_samples || self->options.task)
      tml_go_annotate(self);
    break;
  default:
    if (self->draws)
      draw_event(self);
  }
}

static void read_ahead(go_importer *self) {
  self->stop.status = tml_go_reader_next_many(self->reader, &self->ahead, &self->stop);
  self->event = self->stop.status == TML_OK ? self->ahead.first : NULL;
}

/* Follows at most `count` events, none of them later than `until`. */
static tml_status advance(go_importer *self, tml_consumer *consumer, int64_t until, uint64_t count,
                          tml_error *error) {
  self->consumer = consumer;
  self->error = error;
  self->draws = consumer->wants & DRAWN_KINDS;
  self->measures = self->draws && consumer->wants & TML_WANT_WHOLE_SPANS;
  self->adds_up = self->measures && consumer->wants & TML_WANT_TOTALS && !self->focus.is_set;
  self->sums_delays = !self->draws && consumer->wants & TML_WANT_TOTALS;
  self->labels_samples = tml_wants(consumer, TML_EVENT_SAMPLE);
  bool has_fast_path = self->adds_up && self->options.view == TML_VIEW_PROC &&
                       !self->expects_samples && !follows_delays(self);
  for (; count && self->event && self->event->time <= until && self->status == TML_OK; count--) {
    if (self->event->time > self->now)
      self->now = self->event->time;
    if (!has_fast_path || !go_take_quickly(self))
      follow_event(self);
    if (++self->event == self->ahead.end)
      read_ahead(self);
  }
  self->base.importer.timeline.end = self->now;
  return self->status;
}

static void finish(go_importer *self) {
  self->is_finished = true;
  if (self->counters.tally)
    tml_go_tally(self, go_place_of(GO_SECTION_RUNTIME, GO_ROW_GC), TML_EVENT_COUNTER,
                 self->counters.tally);
  tml_go_tracks_clip(self);
  tml_go_whole_spans_clip(self);
  for (size_t i = 0; i < self->goroutines.count; i++)
    conclude_goroutine(self, tml_keyed_at(&self->goroutines, i), true);
  tml_go_send_delay_totals(self);
  tml_go_tasks_finish(self);
  if (self->focus.is_set)
    tml_go_focus_finish(self);
}

static tml_status step(tml_importer *importer, tml_consumer *consumer, tml_error *error) {
  go_importer *self = (go_importer *)importer;
  if (advance(self, consumer, TML_LATEST, EVENTS_PER_STEP, error) != TML_OK || self->event)
    return self->status;
  if (!self->is_finished && (self->stop.status == TML_END || self->stop.status == TML_TRUNCATED))
    finish(self);
  if (self->status != TML_OK)
    return self->status;
  *error = self->stop;
  return self->stop.status;
}

static tml_status attribute(tml_importer *importer, tml_consumer *consumer, uint64_t thread,
                            int64_t time, tml_attribution *attribution, tml_error *error) {
  go_importer *self = (go_importer *)importer;
  tml_status status = advance(self, consumer, time, UINT64_MAX, error);
  if (status == TML_OK)
    tml_go_look_up_thread(self, thread, time, attribution);
  return status;
}

static void expect_samples(tml_importer *importer) {
  ((go_importer *)importer)->expects_samples = true;
}

static void close_importer(tml_importer *importer) {
  go_importer *self = (go_importer *)importer;
  tml_go_reader_close(self->reader);
  tml_go_tracks_free(self);
  tml_go_annotations_free(self);
  for (size_t i = 0; i < self->goroutines.count; i++)
    free(((go_goroutine *)tml_keyed_at(&self->goroutines, i))->held);
  tml_keyed_free(&self->goroutines);
  tml_keyed_free(&self->whole_spans);
  tml_map_free(&self->state_names);
  tml_keyed_free(&self->threads);
  tml_keyed_free(&self->delay_totals);
  tml_strings_free(&self->label_sets);
  tml_map_free(&self->sweep_of_proc);
  tml_map_free(&self->focus.tasks);
  tml_strings_free(&self->words);
  tml_sink_free(&self->text);
  free(self->stack_ids.ids);
  free(self->word_ids.ids);
  free(self->symbol_ids.ids);
  free(self->frames);
  free(self);
}

static const tml_importer_traits traits = {
    .close = close_importer,
    .has_made_up_pids = true,
    .why_no_clock = "a Go trace has a clock snapshot only from Go 1.25 on",
    .expect_samples = expect_samples,
    .attribute = attribute,
};

/* From Go 1.25 on, a generation starts with one moment as three clocks saw it. A trace that
 * was converted or assembled has zeros there. */
static void relate_clocks(tml_timeline *timeline, const tml_go_sync *sync) {
  int64_t wall;
  timeline->knows_monotonic =
      sync->mono && !__builtin_sub_overflow(sync->mono, sync->trace_time, &timeline->to_monotonic);
  timeline->knows_wall =
      !__builtin_mul_overflow(sync->wall_seconds, NANOSECONDS_PER_SECOND, &wall) &&
      !__builtin_add_overflow(wall, sync->wall_nanoseconds, &wall) && wall > 0 &&
      !__builtin_sub_overflow(wall, sync->trace_time, &timeline->to_wall);
}

static tml_status read_start(go_importer *self, tml_error *error) {
  read_ahead(self);
  if (!self->event) {
    *error = self->stop;
    return self->stop.status == TML_END ? TML_OK : self->stop.status;
  }
  tml_timeline *timeline = &self->base.importer.timeline;
  timeline->start = timeline->end = self->now = self->event->time > 0 ? self->event->time : 0;
  if (self->event->kind == TML_GO_SYNC && self->event->sync.has_clocks)
    relate_clocks(timeline, &self->event->sync);
  return TML_OK;
}

tml_status tml_go_importer_open(tml_input *input, const tml_import_options *options,
                                tml_importer **importer, tml_error *error) {
  go_importer *self = calloc(1, sizeof *self);
  *importer = (tml_importer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  self->base =
      (tml_own_importer){{TML_TRACE_GO2, .step = step, .close = tml_close_by_traits}, &traits};
  self->options = *options;
  self->focus = (go_focus){
      .is_set = options->goroutine || options->task, .end = TML_LATEST, .task_end = TML_LATEST};
  self->goroutines = TML_KEYED(go_goroutine);
  tml_go_tracks_init(self);
  tml_go_annotations_init(self);
  tml_go_samples_init(self);
  tml_go_delays_init(self);
  tml_go_whole_spans_init(self);

  tml_status status =
      tml_go_reader_open(&self->reader, tml_input_source(input), options->assumed_version, error);
  if (status != TML_OK)
    return status;
  if (tml_go_reader_version(self->reader) < tml_go2_format.versions[0])
    self->base.importer.kind = TML_TRACE_GO1;
  return read_start(self, error);
}
