/* Internal: the exporters that add samples up: folded stacks, flame graphs and pprof. */
#ifndef TML_EXPORT_PROFILE_PROFILE_H
#define TML_EXPORT_PROFILE_PROFILE_H

#include "toolkit/model/formats.h"
#include "toolkit/model/nesting.h"

/* Spans that nest deeper than this are folded as if they were at this depth. */
#define TML_MAX_SPAN_DEPTH 512

/* What a tml_export_options, which is public and cannot grow, does not say. */
typedef struct tml_profile_options {
  tml_export_options common;
  bool folds_spans;    /* A trace with no samples gives the self time of its spans. */
  bool counts_samples; /* Folded stacks and flame graphs: each sample is 1, whatever it weighs. */
  bool labels_threads; /* pprof: each sample gets the labels pid, tid and comm. */
  bool takes_totals; /* pprof: no consumer that a user wrote stands between it and the importer. */
} tml_profile_options;

typedef tml_status tml_profile_opener(tml_sink *out, const tml_profile_options *options,
                                      tml_consumer **exporter, tml_error *error);

TML_MUST_USE tml_profile_opener tml_folded_open;
TML_MUST_USE tml_profile_opener tml_flame_graph_open;
TML_MUST_USE tml_profile_opener tml_pprof_open;

/* The rest serves the files of this folder. */

/* The tid of an async span. */
#define TML_NO_THREAD UINT64_MAX

/* A thread, under the name that it had when it was sampled. It has no padding. */
typedef struct tml_sampled_thread {
  uint64_t pid, tid;
  uint32_t name, process_name; /* Ids in the profiler's names, or 0. */
} tml_sampled_thread;

/* The first member of each exporter's own struct. */
typedef struct tml_profiler tml_profiler;
typedef struct tml_profiler_hooks {
  size_t size; /* Of that struct. */
  unsigned wants;
  /* `thread` is an id for tml_profiler_thread. */
  tml_status (*add)(tml_profiler *self, const tml_event *sample, uint32_t thread, tml_error *error);
  tml_status (*write)(tml_profiler *self, const tml_timeline *timeline, tml_error *error);
  void (*free)(tml_profiler *self);
} tml_profiler_hooks;

struct tml_profiler {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_profile_options options;
  tml_sink *out;
  tml_strings names;
  bool is_of_spans; /* Each sample is a span, and weighs its self time. */
  /* The rest is private. */
  const tml_profiler_hooks *hooks;
  tml_named threads;   /* By pid and tid. */
  tml_map of_process;  /* From a pid to its name. */
  tml_strings sampled; /* Each tml_sampled_thread. */
  uint32_t last_thread;
  bool has_samples;
  tml_nesting spans;
};

/* Makes an exporter's struct, zeroed but for its profiler. */
TML_MUST_USE tml_status tml_profiler_open(const tml_profiler_hooks *hooks, tml_sink *out,
                                          const tml_profile_options *options,
                                          tml_consumer **exporter, tml_error *error);

static inline const tml_sampled_thread *tml_profiler_thread(const tml_profiler *self, uint32_t id) {
  return (const void *)tml_strings_get(&self->sampled, id).data;
}

#endif
