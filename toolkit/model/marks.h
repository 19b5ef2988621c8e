/* Internal: how an exporter says that a span was clipped, in a format that has no flag for it. */
#ifndef TML_MODEL_MARKS_H
#define TML_MODEL_MARKS_H

#include "toolkit/model/stream.h"

/* Makes the argument "incomplete", and says whether the event needs it. */
static inline bool tml_incomplete_mark(const tml_event *event, tml_arg *mark) {
  unsigned open = event->flags & (TML_OPEN_START | TML_OPEN_END);
  if (!open)
    return false;
  const char *edge = open == TML_OPEN_START ? "start" : open == TML_OPEN_END ? "end" : "both";
  *mark = (tml_arg){TML_TEXT("incomplete"), TML_ARG_STRING, {.text = tml_text(edge)}};
  return true;
}

#endif
