/* Internal: finds the callers of a sample in its copy of the stack (perf record --call-graph
 * dwarf). */
#ifndef TML_PERF_UNWIND_UNWIND_H
#define TML_PERF_UNWIND_UNWIND_H

#include "toolkit/perf/symbols/binaries.h"
#include "toolkit/perf/unwind/machine.h"

/* Callers past this many are left out. */
#define TML_MAX_UNWIND_DEPTH 1024

/* The mapping that holds an address of the sampled process, or NULL. */
typedef const tml_area *tml_area_finder(const void *context, uint64_t address);

/* Writes the pc, and then an address inside the call of each caller, to `addresses`, which has room
 * for TML_MAX_UNWIND_DEPTH. A stack that cannot be followed to its end is counted as a loss.
 * False without memory. */
TML_MUST_USE bool tml_unwind(tml_binaries *binaries, tml_area_finder *find, const void *context,
                             tml_machine *machine, uint64_t *addresses, size_t *count);

#endif
