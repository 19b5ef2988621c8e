/* Internal: events that an exporter writes after all others, held in bounded memory.
 *
 * Readers of JSON and FXT sort by time, and keep the file's order where times tie. A flow step must
 * then follow the duration that starts with it, and the earlier steps of its flow. So all starts
 * come back first, then the middle steps, then the ends. Last come events of any other kind. */
#ifndef TML_EXPORT_DEFERRED_H
#define TML_EXPORT_DEFERRED_H

#include "toolkit/model/stored.h"

/* Zeroed, it is empty. */
typedef struct tml_deferred {
  tml_sorter events;
} tml_deferred;

TML_MUST_USE tml_status tml_defer(tml_deferred *deferred, const tml_event *event, tml_error *error);

typedef tml_status tml_event_writer(void *context, const tml_event *event, tml_error *error);

TML_MUST_USE tml_status tml_deferred_write(tml_deferred *deferred, tml_event_writer *write,
                                           void *context, tml_error *error);

static inline void tml_deferred_free(tml_deferred *deferred) {
  tml_sorter_free(&deferred->events);
}

#endif
