/* Samples: those of Go's CPU profiler, and who runs on each thread. */
#include "toolkit/go/import/importer.h"

typedef struct thread {
  uint64_t id;
  tml_id goroutine;
  int64_t since;
} thread;

void tml_go_samples_init(go_importer *self) {
  self->threads = TML_KEYED(thread);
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
