/* Internal: all that is shown of an address: its function, and those that were inlined there. */
#ifndef TML_PERF_SYMBOLS_PLACE_H
#define TML_PERF_SYMBOLS_PLACE_H

#include "toolkit/perf/symbols/binaries.h"

/* What to look up besides the symbol. Either of the first two takes the binary's DWARF. */
enum {
  TML_PLACE_INLINED = 1,
  TML_PLACE_LINES = 2,
  TML_PLACE_IS_RETURN = 4 /* The address is just after a call, whose line is the one to show. */
};

typedef struct tml_place {
  tml_perf_frame frame;    /* The symbol. */
  const tml_area *mapping; /* Or NULL. */
  /* At least one, innermost first. Their names are demangled, and empty only if unknown. */
  size_t count;
  tml_source_frame functions[TML_MAX_INLINE_DEPTH + 1];
} tml_place;

/* Fills in the functions of a place whose `frame` and `mapping` are set. False without memory. */
TML_MUST_USE bool tml_place_complete(tml_place *place, tml_demangler *demangler, unsigned details);

/* Writes what stands for a function that has no symbol: "libc.so.6+0x27d8a", or "[unknown]". */
void tml_put_unnamed(tml_sink *out, const tml_perf_frame *frame);

#endif
