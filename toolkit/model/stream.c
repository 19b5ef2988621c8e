/* Runs a stream through a window of time. */
#include "toolkit/model/stream.h"

#include "toolkit/model/statistics.h"
#include "toolkit/model/times.h"

#include <inttypes.h>

typedef struct window {
  tml_consumer consumer;
  tml_consumer *next;
  int64_t start, end;
  int64_t origin; /* The time that becomes 0. Never above 0. */
  uint64_t *straddlers;
} window;

static tml_status pass_on(const window *self, const tml_event *event, tml_error *error) {
  if (!self->origin)
    return self->next->take(self->next, event, error);
  tml_event moved = *event;
  int64_t end;
  if (__builtin_sub_overflow(event->start, self->origin, &moved.start) ||
      __builtin_add_overflow(moved.start, moved.duration, &end))
    return tml_fail(error, TML_INVALID, 0, "the trace is more than 292 years long");
  return self->next->take(self->next, &moved, error);
}

static tml_status take_inside(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  const window *self = (const window *)consumer;
  int64_t end = event->start + event->duration;
  if ((event->start >= self->start && end <= self->end) || event->kind == TML_EVENT_PROCESS_NAME ||
      event->kind == TML_EVENT_THREAD_NAME)
    return pass_on(self, event, error);
  bool straddles = end > self->start && event->start < self->end;
  if (!straddles || event->kind != TML_EVENT_STATE) {
    *self->straddlers += straddles && !(event->flags & TML_ONLY_DRAWN);
    return TML_OK;
  }
  tml_event clipped = *event;
  clipped.start = tml_time_within(event->start, self->start, self->end);
  clipped.duration = tml_time_within(end, self->start, self->end) - clipped.start;
  return pass_on(self, &clipped, error);
}

tml_status tml_stream_run(tml_importer *importer, tml_consumer *consumer, int64_t start,
                          int64_t end, tml_error *error) {
  int64_t origin = tml_time_within(importer->timeline.start, start, end);
  origin = origin < 0 && consumer->wants & TML_WANT_NO_NEGATIVE_TIMES ? origin : 0;
  window filter = {{consumer->wants & ~TML_WANT_TOTALS, consumer->symbols, take_inside, NULL, NULL},
                   consumer,
                   start,
                   end,
                   origin,
                   &importer->straddlers};
  tml_consumer *first =
      start == TML_EARLIEST && end == TML_LATEST && !origin ? consumer : &filter.consumer;
  tml_status status;
  do
    status = importer->step(importer, first, error);
  while (status == TML_OK);
  if (status != TML_END && status != TML_TRUNCATED)
    return status;

  tml_timeline timeline = tml_timeline_within(importer->timeline, start, end);
  tml_error failure;
  tml_status finished = consumer->finish ? consumer->finish(consumer, &timeline, &failure) : TML_OK;
  if (finished != TML_OK) {
    *error = failure;
    return finished;
  }
  return status == TML_END ? TML_OK : status;
}

tml_status tml_fail_empty_window(const tml_timeline *timeline, tml_error *error) {
  uint64_t length = (uint64_t)timeline->end - (uint64_t)timeline->start;
  return tml_fail(error, TML_INVALID, 0,
                  "the window holds no event; the trace is %" PRIu64 ".%09" PRIu64 "s long",
                  length / 1000000000, length % 1000000000);
}

void tml_importer_close(tml_importer *importer) {
  if (importer)
    importer->close(importer);
}

void tml_consumer_close(tml_consumer *consumer) {
  if (consumer && consumer->close)
    consumer->close(consumer);
}

void tml_symbols_free(tml_symbols *symbols) {
  tml_strings_free(&symbols->strings);
  tml_stacks_free(&symbols->stacks);
}
