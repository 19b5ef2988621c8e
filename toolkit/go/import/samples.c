/* Samples: those of Go's CPU profiler, the delays of goroutines, and who runs on each thread. */
#include "toolkit/go/import/importer.h"

typedef struct thread {
  uint64_t id;
  tml_id goroutine;
  int64_t since;
} thread;

void tml_go_samples_init(go_importer *self) {
  self->threads = TML_KEYED(thread);
  self->delay_sample = (tml_event){TML_EVENT_SAMPLE, .category = TML_TEXT("nanoseconds"),
                                   .name = TML_TEXT("delay"), .cpu = TML_NO_CPU};
}

/* A trace does not say how often the profiler ran, so a sample weighs 1 and not a time. */
void tml_go_take_sample(go_importer *self) {
  const go_goroutine *goroutine = go_find_goroutine(self, self->event->goroutine);
  if (!self->labels_samples || self->options.profile != TML_PROFILE_CPU ||
      (self->focus.is_set && !goroutine) || !go_shows(self, goroutine, self->now))
    return;
  if (self->expects_samples && !self->draws) {
    tml_losses_add(self->options.losses, "CPU samples of the Go trace, which perf's replace", 1);
    return;
  }
  tml_arg labels[TML_MAX_ATTRIBUTION_LABELS];
  tml_go_emit(self, tml_go_place_of_event(self),
              &(tml_event){TML_EVENT_SAMPLE, .start = self->now, .category = TML_TEXT("count"),
                           .name = TML_TEXT("cpu"), .args = labels,
                           .arg_count = goroutine ? tml_go_labels_of(self, goroutine, labels) : 0,
                           .stack = tml_go_import_sampled_stack(self, self->event->stack),
                           .cpu = TML_NO_CPU, .weight = 1});
}

static bool mentions(tml_bytes text, tml_bytes word) {
  for (size_t i = 0; i + word.size <= text.size; i++)
    if (memcmp(text.data + i, word.data, word.size) == 0)
      return true;
  return false;
}

static bool is_delay(tml_profile profile, const tml_go_goroutine_transition *change) {
  tml_bytes reason = change->reason.text;
  if (change->to != TML_GO_GOROUTINE_WAITING)
    return profile == TML_PROFILE_SCHED
               ? change->to == TML_GO_GOROUTINE_RUNNABLE
               : profile == TML_PROFILE_SYSCALL && change->to == TML_GO_GOROUTINE_SYSCALL;
  if (profile == TML_PROFILE_NET)
    return tml_bytes_equal(reason, TML_TEXT("network"));
  return profile == TML_PROFILE_SYNC &&
         (mentions(reason, TML_TEXT("chan")) || mentions(reason, TML_TEXT("sync")) ||
          mentions(reason, TML_TEXT("select")));
}

static inline void emit_delay(go_importer *self, const go_goroutine *goroutine) {
  const go_delay *delay = &goroutine->delay;
  if (!delay->duration || !go_shows(self, goroutine, delay->start))
    return;
  tml_event *sample = &self->delay_sample;
  sample->start = delay->start;
  sample->stack = delay->stack;
  sample->weight = (uint64_t)delay->duration;
  /* The goroutine's own label is left out: it would give the profile a row for each. */
  sample->args = self->delay_labels + 1;
  sample->arg_count = tml_go_labels_of(self, goroutine, self->delay_labels) - 1;
  tml_go_emit(self, go_place_of_goroutine(goroutine->id, false), sample);
}

void tml_go_settle_delay(go_importer *self, const go_goroutine *goroutine) {
  emit_delay(self, goroutine);
  if (goroutine->delay.is_open && go_shows(self, goroutine, goroutine->delay.start))
    tml_losses_add(self->options.losses, "delays that had not ended when the trace did", 1);
}

/* Go's profiles count from a goroutine's first run, or from the start if it never runs. To give the
 * same totals, a delay that ends before that run waits in the goroutine for one or the other. */
void tml_go_follow_delay(go_importer *self, go_goroutine *goroutine) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  go_delay *delay = &goroutine->delay;
  if (delay->is_open)
    *delay = (go_delay){delay->start, self->now - delay->start, .stack = delay->stack};
  if (goroutine->has_run) {
    emit_delay(self, goroutine);
    delay->duration = 0;
  } else if (change->to == TML_GO_GOROUTINE_RUNNING) {
    tml_losses_add(self->options.losses,
                   "delays before a goroutine's first run, which Go's profiles leave out too",
                   delay->duration && go_shows(self, goroutine, delay->start));
    goroutine->has_run = true;
    delay->duration = 0;
  }
  if (is_delay(self->options.profile, change)) {
    emit_delay(self, goroutine);
    *delay = (go_delay){self->now, .stack = tml_go_import_sampled_stack(self, self->event->stack),
                        .is_open = true};
  }
}

static void occupy(go_importer *self, tml_id id, tml_id goroutine) {
  thread *host = tml_keyed_obtain(&self->threads, tml_id_number(id));
  if (tml_go_import_check(self, host))
    *host = (thread){host->id, goroutine, self->now};
}

void tml_go_follow_thread(go_importer *self, go_goroutine *goroutine) {
  const tml_go_event *event = self->event;
  tml_id id = go_is_executing(event->goroutine_transition.to) ? event->thread : (tml_id){0};
  if (tml_id_equal(id, goroutine->thread))
    return;
  if (!tml_id_is_none(goroutine->thread))
    occupy(self, goroutine->thread, (tml_id){0});
  if (!tml_id_is_none(id))
    occupy(self, id, tml_id_of(goroutine->id));
  goroutine->thread = id;
}

void tml_go_look_up_thread(const go_importer *self, uint64_t id, int64_t time,
                           tml_attribution *attribution) {
  const thread *host = self->event ? tml_keyed_find(&self->threads, id) : NULL;
  attribution->is_late = time >= self->base.importer.timeline.start && host && time < host->since;
  const go_goroutine *goroutine =
      host && time >= host->since ? go_find_goroutine(self, host->goroutine) : NULL;
  attribution->is_hidden = self->focus.is_set && !(goroutine && go_shows(self, goroutine, time));
  attribution->count = goroutine ? tml_go_labels_of(self, goroutine, attribution->labels) : 0;
}
