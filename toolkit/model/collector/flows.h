/* Internal: binds flow steps to durations, and joins them into chains. */
#ifndef TML_MODEL_COLLECTOR_FLOWS_H
#define TML_MODEL_COLLECTOR_FLOWS_H

#include "toolkit/model/collector/moment.h"

/* An ended flow may fan out until this many others have ended. */
#define TML_MAX_ENDED_FLOWS 16384

/* So many flows keep their ids. Later ones get new ids, as a flow does whose id is taken. */
#define TML_MAX_KEPT_FLOW_IDS 262144

/* What becomes of a step that is linked. */
typedef enum tml_step_use {
  TML_STEP_AT_ITS_TIME,
  TML_STEP_BEFORE_PARENT, /* It is sorted just before its duration, as a stream needs. */
  TML_STEP_COUNTED        /* It adds to the tallies of its thread. */
} tml_step_use;

/* In a pass over the collector, replaces its `steps` with those that are bound and chained. */
TML_MUST_USE tml_status tml_link_flows(tml_collector *collector, tml_step_use use,
                                       tml_error *error);

/* Counting steps needs no pass of its own: give a linker each moment, and last the empty one. */
typedef struct tml_linker tml_linker;

/* NULL if there is no memory. */
tml_linker *tml_linker_new(tml_collector *collector, tml_step_use use);
TML_MUST_USE tml_status tml_linker_take(tml_linker *linker, tml_moment *moment, tml_error *error);
void tml_linker_free(tml_linker *linker);

#endif
