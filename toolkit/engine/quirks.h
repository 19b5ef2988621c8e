/* Internal: what a shipped format does that its spec has no words for. Any member may be NULL. */
#ifndef TML_ENGINE_QUIRKS_H
#define TML_ENGINE_QUIRKS_H

#include "toolkit/engine/walk.h"

typedef struct tml_engine_quirks {
  /* Edits the event that a row has made. */
  void (*amend)(const tml_walk *walk, tml_event *event, unsigned *notes);
  /* What to call a record that no row takes, among the losses. */
  const char *(*name_loss)(const tml_walk *walk);
  /* With this reason, a record whose ids are not all defined is left off the timeline. */
  const char *unresolved_loss;
} tml_engine_quirks;

static inline const tml_engine_quirks *tml_quirks_of(const tml_engine_trace *trace) {
  static const tml_engine_quirks none;
  return trace->quirks ? trace->quirks : &none;
}

#endif
