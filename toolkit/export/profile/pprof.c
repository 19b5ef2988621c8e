/* Samples to a pprof profile. */
#include "toolkit/export/profile/pprof_builder.h"
#include "toolkit/model/mappings.h"

typedef struct pprof_exporter {
  tml_profiler profiler;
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
    tml_losses_add(self->profiler.options.common.losses,
                   "labels of a type that pprof does not have", 1);
    return;
  }
  tml_pprof_label(&self->profile, arg->name, tml_sink_bytes(&self->digits));
}

static tml_status add(tml_profiler *profiler, const tml_event *sample, uint32_t thread,
                      tml_error *error) {
  pprof_exporter *self = (pprof_exporter *)profiler;
  uint32_t measure;
  if (!tml_pprof_measure_of(&self->profile, sample->name.size ? sample->name : TML_TEXT("events"),
                            sample->category.size ? sample->category : TML_TEXT("count"), &measure))
    return tml_fail(error, TML_INVALID, 0, "a profile has at most %d kinds of sample",
                    TML_PPROF_MAX_MEASURES);
  for (size_t i = 0; i < sample->arg_count; i++)
    add_label(self, &sample->args[i]);
  return self->digits.failure
             ? tml_fail_no_memory(error)
             : tml_pprof_add(&self->profile,
                             (tml_pprof_key){sample->stack, measure,
                                             profiler->options.labels_threads ? thread : 0},
                             tml_tally_of(sample), sample->weight, error);
}

static tml_status write_profile(tml_profiler *profiler, const tml_timeline *timeline,
                                tml_error *error) {
  pprof_exporter *self = (pprof_exporter *)profiler;
  uint32_t measure;
  /* Even with no delays, the profile has the columns that let pprof compare it with another. */
  if (profiler->options.common.profile != TML_PROFILE_CPU)
    tml_pprof_measure_of(&self->profile, TML_TEXT("delay"), TML_TEXT("nanoseconds"), &measure);
  return tml_pprof_write(&self->profile, profiler, timeline, error);
}

static void free_exporter(tml_profiler *profiler) {
  pprof_exporter *self = (pprof_exporter *)profiler;
  tml_pprof_free(&self->profile);
  tml_sink_free(&self->digits);
}

tml_status tml_pprof_open(tml_sink *out, const tml_profile_options *options,
                          tml_consumer **exporter, tml_error *error) {
  static const tml_profiler_hooks hooks = {sizeof(pprof_exporter), TML_WANT_MAPPINGS, add,
                                           write_profile, free_exporter};
  tml_status status = tml_profiler_open(&hooks, out, options, exporter, error);
  if (status != TML_OK)
    return status;
  ((pprof_exporter *)*exporter)->profile.rows = TML_NAMED(tml_pprof_sums);
  if (options->takes_totals && !options->labels_threads)
    (*exporter)->wants |= TML_WANT_TOTALS;
  return TML_OK;
}

tml_status tml_pprof_exporter_open(tml_sink *out, const tml_export_options *options,
                                   tml_consumer **exporter, tml_error *error) {
  return tml_pprof_open(out, &(tml_profile_options){.common = *options}, exporter, error);
}
