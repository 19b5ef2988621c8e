/* Adds events to a collector. */
#include "toolkit/model/collector.h"

#include "toolkit/model/arrays.h"
#include "toolkit/model/statistics.h"

#include <stdlib.h>

tml_collector tml_collector_of(tml_losses *losses, bool keep_open) {
  return (tml_collector){losses, keep_open, .processes = TML_KEYED(tml_model_process),
                         .threads = TML_NAMED(tml_collected_thread)};
}

/* False if the trace would be so long that a difference of two times might not fit. */
static bool extend_timeline(tml_collector *collector, const tml_event *event) {
  tml_timeline *timeline = &collector->model.timeline;
  int64_t start = event->start, end = start + event->duration, length;
  if (collector->has_times) {
    start = start < timeline->start ? start : timeline->start;
    end = end > timeline->end ? end : timeline->end;
  }
  if (__builtin_sub_overflow(end, start, &length))
    return false;
  timeline->start = start;
  timeline->end = end;
  return collector->has_times = true;
}

/* No other event depends on an instant or a counter. */
static bool is_only_counted(const tml_collector *collector, tml_event_kind kind) {
  return (kind == TML_EVENT_INSTANT || kind == TML_EVENT_COUNTER) && collector->wants &&
         (collector->wants & TML_WANT_TOTALS || !(collector->wants & TML_WANT(kind)));
}

tml_status tml_collector_add(tml_collector *collector, const tml_event *event, unsigned notes,
                             tml_error *error) {
  if (event->kind == TML_EVENT_PROCESS_NAME || event->kind == TML_EVENT_THREAD_NAME)
    return tml_collector_name(collector, event, notes) ? TML_OK : tml_fail_no_memory(error);
  if (!extend_timeline(collector, event))
    return tml_fail(error, TML_INVALID, 0, "this time is more than 292 years from another");
  uint32_t thread = 0;
  if (!tml_is_scheduling(event->kind) &&
      !tml_collector_find_thread(collector, event, notes, &thread))
    return tml_fail_no_memory(error);
  collector->ordinal++;
  if (is_only_counted(collector, event->kind)) {
    tml_collector_thread(collector, thread)->tallies[event->kind]++;
    return TML_OK;
  }
  tml_stored stored = {*event, notes, thread, .ordinal = collector->ordinal};
  if (collector->wants & TML_WANT_NO_ARGS)
    stored.event.arg_count = 0;
  if (collector->pairs_on_arrival && notes & TML_NOTE_EDGE && event->kind == TML_EVENT_DURATION)
    return tml_collector_pair_now(collector, &stored, error);
  tml_sorter *sorter = notes & (TML_NOTE_EDGE | TML_NOTE_UNFINISHED) ? &collector->edges
                       : event->kind == TML_EVENT_FLOW               ? &collector->steps
                                                                     : &collector->events;
  return tml_stored_sort(sorter, &stored, event->start, error);
}

void tml_collector_free(tml_collector *collector) {
  tml_model_clear(&collector->model);
  free(collector->stack_ids);
  tml_collector_free_arrivals(collector);
  tml_sorter_free(&collector->edges);
  tml_sorter_free(&collector->steps);
  tml_sorter_free(&collector->events);
  tml_keyed_free(&collector->processes);
  tml_named_free(&collector->threads);
  tml_map_free(&collector->thread_of_tid);
  *collector = tml_collector_of(NULL, false);
}
