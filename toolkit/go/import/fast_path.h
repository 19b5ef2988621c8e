/* Internal: a goroutine starts or stops on a proc that does nothing else, and the consumer only
 * adds up. That is most of a trace, and it comes down to a few sums.
 *
 * At anything else the fast path changes nothing, and the event takes the general way. */
#ifndef TML_GO_IMPORT_FAST_PATH_H
#define TML_GO_IMPORT_FAST_PATH_H

#include "toolkit/go/import/tracks.h"

static inline bool go_quick_start(go_importer *self, go_goroutine *goroutine) {
  tml_id proc = self->event->proc;
  go_track *row = tml_keyed_guess(&self->tracks, go_place_of_proc(proc));
  if (!row || row->depth || goroutine->place || !go_is_real_proc(proc))
    return false;
  row->open[row->depth++] = (go_slice){GO_SLICE_RUN, .goroutine = goroutine->id, self->now};
  row->floor = self->now;
  row->tallies[TML_EVENT_FLOW] += goroutine->arrow != 0;
  go_add_time(&goroutine->totals[GO_TOTAL_RUNNABLE], self->now - goroutine->since);
  goroutine->place = row->place;
  goroutine->arrow = 0;
  goroutine->counted_as = GO_CLASS_RUNNING;
  return true;
}

static inline bool go_quick_stop(go_importer *self, go_goroutine *goroutine) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  go_track *row = goroutine->place ? tml_keyed_guess(&self->tracks, goroutine->place) : NULL;
  if (!row || row->depth != 1 || row->open[0].kind != GO_SLICE_RUN)
    return false;
  row->depth = 0;
  row->floor = self->now;
  row->tallies[TML_EVENT_DURATION]++;
  go_add_time(&goroutine->totals[GO_TOTAL_RUNNING], self->now - goroutine->since);
  goroutine->place = 0;
  goroutine->counted_as = GO_CLASS_RUNNABLE;
  if (change->to == TML_GO_GOROUTINE_WAITING) {
    goroutine->counted_as = GO_CLASS_OTHER;
    goroutine->reason = tml_go_import_word(self, change->reason);
  }
  return true;
}

/* Whether it took the event at hand. */
static inline bool go_take_quickly(go_importer *self) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  if (self->event->kind != TML_GO_GOROUTINE_TRANSITION)
    return false;
  go_goroutine *goroutine = tml_keyed_find(&self->goroutines, tml_id_number(change->goroutine));
  if (!goroutine || !goroutine->function || goroutine->is_assisting ||
      goroutine->state != change->from)
    return false;
  bool starts = change->from == TML_GO_GOROUTINE_RUNNABLE && change->to == TML_GO_GOROUTINE_RUNNING;
  bool stops = change->from == TML_GO_GOROUTINE_RUNNING &&
               (change->to == TML_GO_GOROUTINE_RUNNABLE || change->to == TML_GO_GOROUTINE_WAITING);
  if (!(starts ? go_quick_start(self, goroutine) : stops && go_quick_stop(self, goroutine)))
    return false;
  goroutine->state = change->to;
  goroutine->since = self->now;
  self->counters.tally++;
  return true;
}

#endif
