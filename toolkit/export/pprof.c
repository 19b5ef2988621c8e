/* Samples to a pprof profile. */
#include "toolkit/export/pprof_builder.h"
#include "toolkit/model/formats.h"

#include <stdlib.h>

typedef struct pprof_exporter {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_export_options options;
  tml_sink *out;
  tml_pprof profile;
  tml_sink digits;
} pprof_exporter;

/* Numbers are ids here, so they become text: pprof scales a numeric label, and leaves out a 0. */
static void add_label(pprof_exporter *self, const tml_arg *arg) {
  self->digits.size = 0;
  switch (arg->type) {
  case TML_ARG_STRING:
  case TML_ARG_JSON:
    tml_pprof_label(&self->profile, arg->name, arg->as.text);
    return;
  case TML_ARG_INT:
    tml_put_signed(&self->digits, arg->as.integer);
    break;
  case TML_ARG_BOOL:
  case TML_ARG_UINT:
  case TML_ARG_POINTER:
  case TML_ARG_KOID:
    tml_put_unsigned(&self->digits, arg->as.number);
    break;
  default:
    tml_losses_add(self->options.losses, "labels of a type that pprof does not have", 1);
    return;
  }
  tml_pprof_label(&self->profile, arg->name, tml_sink_bytes(&self->digits));
}

static tml_status take(tml_consumer *consumer, const tml_event *sample, tml_error *error) {
  pprof_exporter *self = (pprof_exporter *)consumer;
  uint32_t measure;
  if (!tml_pprof_measure_of(&self->profile, sample->name.size ? sample->name : TML_TEXT("events"),
                            sample->category.size ? sample->category : TML_TEXT("count"), &measure))
    return tml_fail(error, TML_INVALID, 0, "a profile has at most %d kinds of sample",
                    TML_PPROF_MAX_MEASURES);
  for (size_t i = 0; i < sample->arg_count; i++)
    add_label(self, &sample->args[i]);
  return self->digits.failure
             ? tml_fail_no_memory(error)
             : tml_pprof_add(&self->profile, measure, sample->stack, sample->weight, error);
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  pprof_exporter *self = (pprof_exporter *)consumer;
  bool is_delay = self->options.profile != TML_PROFILE_CPU;
  uint32_t measure;
  /* Even with no delays, the profile has the columns that let pprof compare it with another. */
  if (is_delay)
    tml_pprof_measure_of(&self->profile, TML_TEXT("delay"), TML_TEXT("nanoseconds"), &measure);
  tml_losses_add(self->options.losses, "empty profile: there are no samples to put in it",
                 self->profile.rows.keys.count == 0);
  return tml_pprof_write(&self->profile, is_delay, &self->symbols, timeline, self->out, error);
}

static void close_exporter(tml_consumer *consumer) {
  pprof_exporter *self = (pprof_exporter *)consumer;
  tml_symbols_free(&self->symbols);
  tml_pprof_free(&self->profile);
  tml_sink_free(&self->digits);
  free(self);
}

tml_status tml_pprof_exporter_open(tml_sink *out, const tml_export_options *options,
                                   tml_consumer **exporter, tml_error *error) {
  pprof_exporter *self = calloc(1, sizeof *self);
  *exporter = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  self->consumer =
      (tml_consumer){TML_WANT(TML_EVENT_SAMPLE), &self->symbols, take, finish, close_exporter};
  self->options = *options;
  self->out = out;
  self->profile.rows = TML_NAMED(tml_pprof_sums);
  return TML_OK;
}
