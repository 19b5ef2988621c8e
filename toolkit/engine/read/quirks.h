/* Internal: what a shipped format does that its spec has no words for. Any member may be NULL. */
#ifndef TML_ENGINE_READ_QUIRKS_H
#define TML_ENGINE_READ_QUIRKS_H

#include "toolkit/engine/read/walk.h"
#include "toolkit/model/cut.h"

struct tml_scrubber;

typedef struct tml_engine_quirks {
  /* Edits the event that a row has made. */
  void (*amend)(const tml_walk *walk, tml_event *event, unsigned *notes);
  /* What to call a record that no row takes, among the losses. */
  const char *(*name_loss)(const tml_walk *walk);
  /* With this reason, a record whose ids are not all defined is left off the timeline. */
  const char *unresolved_loss;

  /* Whether a cut keeps a record for its own sake, where the engine's answer is `is_wanted`. */
  bool (*wants)(const tml_walk *walk, tml_cut window, bool is_wanted);

  /* Edits the record that a repair has made up to define a lost id. */
  void (*amend_placeholder)(void *record);

  /* Before a redaction, sees each record. */
  tml_status (*survey)(const tml_walk *walk, struct tml_scrubber *scrubber);
  /* In place of tml_scrub. It edits the walk's record. */
  tml_status (*scrub)(const tml_walk *walk, struct tml_scrubber *scrubber);
} tml_engine_quirks;

static inline const tml_engine_quirks *tml_quirks_of(const tml_engine_trace *trace) {
  static const tml_engine_quirks none;
  return trace->quirks ? trace->quirks : &none;
}

#endif
