/* Internal: tells damaged feature sections from sound ones. perf trusts what they say, and so may
 * crash on one that is damaged. */
#ifndef TML_PERF_REWRITE_FEATURES_H
#define TML_PERF_REWRITE_FEATURES_H

#include "toolkit/perf/file/container.h"

/* Whether a section is sound by itself, and may stand beside the events and features of `kept`. */
bool tml_perf_feature_is_sound(const tml_perf_description *kept, uint64_t id, tml_bytes bytes);

/* Marks the sections of a file that are damaged, or that the damage beside them may reach into. */
void tml_perf_find_damaged_features(const tml_perf_container *container,
                                    bool is_damaged[TML_PERF_FEATURE_COUNT]);

#endif
