/* Internal: the build ids and the symbols that a recording carries. */
#ifndef TML_PERF_SYMBOLS_CARRIED_H
#define TML_PERF_SYMBOLS_CARRIED_H

#include "toolkit/perf/symbols/binaries.h"

/* Each takes what its argument says of binaries, if anything. False without memory. */
TML_MUST_USE bool tml_binaries_read_feature(tml_binaries *binaries,
                                            const tml_perf_feature_section *section);
TML_MUST_USE bool tml_binaries_read_record(tml_binaries *binaries, const tml_perf_record *record);

#endif
