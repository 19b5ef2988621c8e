/* Internal: perf.data as a format of the toolkit. */
#ifndef TML_PERF_DESCRIPTOR_H
#define TML_PERF_DESCRIPTOR_H

#include "toolkit/engine/format.h"

extern const tml_descriptor tml_perf_descriptor;

#endif
