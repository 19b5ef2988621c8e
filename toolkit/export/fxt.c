/* Writes FXT, as events come. Flow steps follow all else. */
#include "toolkit/export/deferred.h"
#include "toolkit/fxt/writer.h"
#include "toolkit/model/formats.h"
#include "toolkit/model/times.h"

#include <stdlib.h>

typedef struct fxt_exporter {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_fxt_writer writer;
  tml_deferred steps;
} fxt_exporter;

static tml_status write_async(tml_fxt_writer *writer, const tml_event *span, tml_error *error) {
  tml_event end = {.start = span->start + span->duration,
                   .pid = span->pid,
                   .tid = span->tid,
                   .id = span->id,
                   .category = span->category,
                   .name = span->name};
  tml_status status = tml_fxt_write_event(writer, span, TML_FXT_PHASE_ASYNC_BEGIN, error);
  return status == TML_OK ? tml_fxt_write_event(writer, &end, TML_FXT_PHASE_ASYNC_END, error)
                          : status;
}

/* FXT binds a step to the duration around it, so one that points ahead moves into its duration. */
static tml_status write_step(void *context, const tml_event *event, tml_error *error) {
  tml_fxt_writer *writer = context;
  static const uint8_t phases[] = {[TML_FLOW_START] = TML_FXT_PHASE_FLOW_BEGIN,
                                   [TML_FLOW_STEP] = TML_FXT_PHASE_FLOW_STEP,
                                   [TML_FLOW_END] = TML_FXT_PHASE_FLOW_END};
  tml_event step = *event;
  step.start += step.delay;
  tml_losses_add(writer->losses, "flow steps moved to the start of their duration", step.delay > 0);
  return tml_fxt_write_event(writer, &step, phases[step.phase], error);
}

static tml_status write_timed(fxt_exporter *self, const tml_event *event, tml_error *error) {
  tml_fxt_writer *writer = &self->writer;
  uint8_t instant =
      event->scope == TML_SCOPE_ASYNC ? TML_FXT_PHASE_ASYNC_INSTANT : TML_FXT_PHASE_INSTANT;
  switch (event->kind) {
  case TML_EVENT_DURATION:
    return tml_fxt_write_event(writer, event, TML_FXT_PHASE_COMPLETE, error);
  case TML_EVENT_ASYNC:
    return write_async(writer, event, error);
  case TML_EVENT_INSTANT:
    return tml_fxt_write_event(writer, event, instant, error);
  case TML_EVENT_COUNTER:
    return tml_fxt_write_event(writer, event, TML_FXT_PHASE_COUNTER, error);
  case TML_EVENT_FLOW:
    return tml_defer(&self->steps, event, error);
  case TML_EVENT_SAMPLE:
    tml_losses_add(writer->losses,
                   "samples, which Perfetto does not show in FXT (use --to perfetto)", 1);
    return tml_fxt_write_sample(writer, event, tml_stacks_get(&self->symbols.stacks, event->stack),
                                error);
  default:
    return tml_fxt_write_system(writer, event, error);
  }
}

static tml_status take_event(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  fxt_exporter *self = (fxt_exporter *)consumer;
  tml_losses *losses = self->writer.losses;
  if (event->kind == TML_EVENT_PROCESS_NAME || event->kind == TML_EVENT_THREAD_NAME) {
    tml_losses_add(losses, "sort indexes, which FXT cannot carry", event->flags & TML_HAS_ID);
    return event->name.size ? tml_fxt_write_system(&self->writer, event, error) : TML_OK;
  }
  if (event->start < 0) {
    tml_losses_add(losses, "events before time 0, which FXT cannot carry", 1);
    return TML_OK;
  }
  if (event->kind != TML_EVENT_SAMPLE)
    tml_losses_add(losses, "stacks of events, which FXT cannot carry",
                   (uint64_t)(event->stack != 0) + (event->end_stack != 0));
  return write_timed(self, event, error);
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  fxt_exporter *self = (fxt_exporter *)consumer;
  tml_count_shift(self->writer.losses, timeline);
  return tml_deferred_write(&self->steps, write_step, &self->writer, error);
}

static void close_exporter(tml_consumer *consumer) {
  fxt_exporter *self = (fxt_exporter *)consumer;
  tml_symbols_free(&self->symbols);
  tml_deferred_free(&self->steps);
  tml_fxt_writer_free(&self->writer);
  free(self);
}

tml_status tml_fxt_exporter_open(tml_sink *out, const tml_export_options *options,
                                 tml_consumer **exporter, tml_error *error) {
  fxt_exporter *self = malloc(sizeof *self);
  *exporter = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  *self = (fxt_exporter){.consumer = {TML_WANT_TIMELINE | TML_WANT_NO_NEGATIVE_TIMES,
                                      &self->symbols, take_event, finish, close_exporter},
                         .writer = {.out = out, .losses = options->losses, .provider = 1}};
  tml_status status = tml_fxt_put_magic(out, false, error);
  return status == TML_OK ? tml_fxt_writer_select(&self->writer, error) : status;
}
