/* Internal: which spans lie in which, and so each one's self time.
 *
 * Durations nest on their thread and lane, and async spans within their category and id. A stream
 * may give a span before or after those inside it, so all are noted, in about six bytes each, and
 * walked when the stream has ended. */
#ifndef TML_MODEL_NESTING_H
#define TML_MODEL_NESTING_H

#include "toolkit/base/named.h"
#include "toolkit/model/statistics.h"

/* Zeroed, it is empty. */
typedef struct tml_nesting {
  tml_named tracks;
  tml_strings categories;
  uint32_t recent[64]; /* By a thread's remainder: the id of the last such track. */
} tml_nesting;

typedef struct tml_nested_span {
  uint64_t pid, tid; /* An async span has no tid. */
  uint32_t key;      /* What it was added with. */
  bool is_clipped;
  uint64_t duration;
  uint64_t self; /* The time that no span inside it covers. Known when it is left. */
  uint64_t mark; /* The visitor's own. 0 when it is entered. */
} tml_nested_span;

/* Each span is entered, then come those inside it, and then it is left. False ends the walk. */
typedef struct tml_nesting_visitor {
  bool (*enter)(void *context, tml_nested_span *span, const tml_nested_span *parent); /* Or NULL. */
  bool (*leave)(void *context, const tml_nested_span *span);
  void *context;
} tml_nesting_visitor;

/* Notes a duration or an async span. False if there is no memory. */
TML_MUST_USE bool tml_nesting_add(tml_nesting *nesting, const tml_event *span, uint32_t key);

/* False if there is no memory, or the visitor said so. */
TML_MUST_USE bool tml_nesting_walk(const tml_nesting *nesting, tml_nesting_visitor visitor);

void tml_nesting_free(tml_nesting *nesting);

#endif
