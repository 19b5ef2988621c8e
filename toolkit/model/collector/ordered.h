/* Internal: the importer that a collector becomes, which gives its events by time. */
#ifndef TML_MODEL_COLLECTOR_ORDERED_H
#define TML_MODEL_COLLECTOR_ORDERED_H

#include "toolkit/model/collector.h"

/* The collector within an importer that tml_collector_finish made, if it has taken no step.
 * Otherwise NULL. */
tml_collector *tml_ordered_collector(tml_importer *importer);

/* Takes an event with its arguments, its links and its stacks in the collector's symbols. `place`
 * is the index of its thread. */
typedef tml_status tml_ordered_visitor(void *context, const tml_stored *stored, uint32_t place,
                                       tml_error *error);

/* Runs such an importer, with each flow step at its own time. TML_OK, or how it ends otherwise. */
TML_MUST_USE tml_status tml_ordered_visit(tml_importer *importer, tml_ordered_visitor *visit,
                                          void *context, tml_error *error);

#endif
