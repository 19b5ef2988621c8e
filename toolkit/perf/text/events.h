/* Internal: `events`, which lists samples as `perf script --ns` does, or as JSON. */
#ifndef TML_PERF_TEXT_EVENTS_H
#define TML_PERF_TEXT_EVENTS_H

#include "toolkit/engine/format.h"

TML_MUST_USE tml_status tml_perf_events_job(tml_job *job);

#endif
