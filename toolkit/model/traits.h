/* Internal: what the toolkit's own importers can tell beyond tml_importer, which is public and so
 * cannot grow. A user's importer has the zeroed traits, whatever its `kind` says. */
#ifndef TML_MODEL_TRAITS_H
#define TML_MODEL_TRAITS_H

#include "toolkit/model/stream.h"

#define TML_MAX_ATTRIBUTION_LABELS 4

/* What a program was doing on a thread, for a sample that another tool took. */
typedef struct tml_attribution {
  bool is_late;   /* The importer had moved on, and no longer knows. */
  bool is_hidden; /* The view is narrowed to a goroutine or a task, and this was not it. */
  size_t count;   /* 0 if nothing ran there. */
  tml_arg labels[TML_MAX_ATTRIBUTION_LABELS]; /* They live until the next call. */
} tml_attribution;

typedef struct tml_importer_traits {
  void (*close)(tml_importer *self);
  bool has_made_up_pids;    /* They number the sections of a view, and are no processes. */
  const char *why_no_clock; /* When such a trace cannot be aligned with another. May be NULL. */

  /* These two are both set, or both NULL. `expect_samples` comes before the first step. The trace's
   * own CPU samples then count as a loss if the consumer only adds samples up. `attribute` steps up
   * to `time`, and no further. If the input ends or fails before, the next ordinary step says so.
   */
  void (*expect_samples)(tml_importer *self);
  tml_status (*attribute)(tml_importer *self, tml_consumer *consumer, uint64_t thread, int64_t time,
                          tml_attribution *attribution, tml_error *error);
} tml_importer_traits;

/* Make this the first member of the importer's struct, and tml_close_by_traits its `close`. */
typedef struct tml_own_importer {
  tml_importer importer;
  const tml_importer_traits *traits;
} tml_own_importer;

void tml_close_by_traits(tml_importer *importer);

const tml_importer_traits *tml_traits_of(const tml_importer *importer);

#endif
