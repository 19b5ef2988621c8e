/* Internal: asks a Go importer what ran on a thread, for samples that another tool took. */
#ifndef TML_GO_IMPORT_ATTRIBUTION_H
#define TML_GO_IMPORT_ATTRIBUTION_H

#include "toolkit/model/stream.h"

#define TML_GO_MAX_LABELS 4

typedef struct tml_go_attribution {
  bool is_late;   /* The importer had moved on, and no longer knows. */
  bool is_hidden; /* The view is narrowed to a goroutine or a task, and this was not it. */
  size_t count;   /* 0 if no goroutine ran there. */
  tml_arg labels[TML_GO_MAX_LABELS]; /* The goroutine, region and task; until the next call. */
} tml_go_attribution;

/* Steps the importer up to `time`, and no further. If its input ends or fails before that, the next
 * ordinary step says so. `importer` must come from tml_go_importer_open. */
TML_MUST_USE tml_status tml_go_attribute(tml_importer *importer, tml_consumer *consumer,
                                         uint64_t thread, int64_t time,
                                         tml_go_attribution *attribution, tml_error *error);

/* Call this before the first step, if you mean to ask. The trace's own CPU samples are then counted
 * as a loss if the consumer only adds samples up, as it would count the same time twice. */
void tml_go_expect_samples(tml_importer *importer);

#endif
