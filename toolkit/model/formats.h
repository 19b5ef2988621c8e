/* The importers and exporters of each format.
 *
 * Each call here makes one, which you close whatever the status is. It copies the options, and
 * borrows what they point at and its input or sink. What it cannot carry, it counts in `losses`. */
#ifndef TML_MODEL_FORMATS_H
#define TML_MODEL_FORMATS_H

#include "runtime/sink.h"
#include "toolkit/io/input.h"
#include "toolkit/io/losses.h"
#include "toolkit/model/stream.h"

TML_BEGIN_PUBLIC

typedef enum tml_view { TML_VIEW_PROC, TML_VIEW_THREAD, TML_VIEW_GOROUTINE } tml_view;

/* What the samples of a Go trace measure: time on a CPU, or one of four kinds of delay. */
typedef enum tml_profile {
  TML_PROFILE_CPU,
  TML_PROFILE_SCHED,
  TML_PROFILE_SYNC,
  TML_PROFILE_NET,
  TML_PROFILE_SYSCALL
} tml_profile;

/* Zeroed, these are the defaults. */
typedef struct tml_import_options {
  tml_losses *losses; /* May be NULL. */
  bool keep_open;     /* JSON and FXT: clip and mark unfinished spans, and do not drop them. */
  uint32_t assumed_version; /* Go: read an unknown version as this one. */
  tml_view view;            /* Go: what each track stands for. */
  tml_profile profile;      /* Go. */
  uint64_t goroutine, task; /* Go: show this one only, unless it is 0. */
  const char *symfs;        /* perf: the folder to look for binaries under, or NULL. */
  const char *kallsyms;     /* perf: the file of the kernel's symbols, or NULL. */
} tml_import_options;

typedef tml_status tml_importer_opener(tml_input *input, const tml_import_options *options,
                                       tml_importer **importer, tml_error *error);

/* Any format, recognised by its content. */
TML_MUST_USE tml_importer_opener tml_importer_open;

/* These stream. */
TML_MUST_USE tml_importer_opener tml_go_importer_open;
TML_MUST_USE tml_importer_opener tml_perf_importer_open;

/* These formats keep no order, so opening one reads it all into a model. */
TML_MUST_USE tml_importer_opener tml_json_importer_open;
TML_MUST_USE tml_importer_opener tml_fxt_importer_open;

/* Puts open importers on the timeline of the first, and borrows them. `offsets[i]` is added to the
 * times of `importers[i + 1]`. Those past `offset_count` are aligned by their clocks, and it is an
 * error if they cannot be. */
TML_MUST_USE tml_status tml_merge_open(tml_importer *const *importers, size_t count,
                                       const int64_t *offsets, size_t offset_count,
                                       tml_losses *losses, tml_importer **merged, tml_error *error);

typedef struct tml_export_options {
  tml_losses *losses;  /* May be NULL. */
  tml_profile profile; /* What the importer was asked for. */
} tml_export_options;

/* The caller flushes `out` when the stream has run. */
typedef tml_status tml_exporter_opener(tml_sink *out, const tml_export_options *options,
                                       tml_consumer **exporter, tml_error *error);

TML_MUST_USE tml_exporter_opener tml_json_exporter_open;
TML_MUST_USE tml_exporter_opener tml_perfetto_exporter_open;
TML_MUST_USE tml_exporter_opener tml_fxt_exporter_open;
TML_MUST_USE tml_exporter_opener tml_folded_exporter_open;
TML_MUST_USE tml_exporter_opener tml_pprof_exporter_open;

/* A flame graph, by the weights of samples, or if there are none by the self time of spans. */
TML_MUST_USE tml_exporter_opener tml_svg_exporter_open;

TML_END_PUBLIC
#endif
