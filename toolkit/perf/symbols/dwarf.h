/* Internal: what a program's DWARF says of an address: its functions, their lines, and its frame.
 */
#ifndef TML_PERF_SYMBOLS_DWARF_H
#define TML_PERF_SYMBOLS_DWARF_H

#include "toolkit/perf/symbols/program.h"
#include "toolkit/perf/symbols/table.h"

#include <elfutils/libdw.h>

/* Functions that are inlined deeper than this are taken for a part of their caller. */
#define TML_MAX_INLINE_DEPTH 256

/* A function that runs at an address. Its text ends with a NUL, and lives as long as the DWARF. */
typedef struct tml_source_frame {
  tml_bytes function; /* Mangled. Empty if the symbol has the better name. */
  tml_bytes file;     /* Empty if it is not known. */
  uint32_t line;
} tml_source_frame;

/* Innermost first: each but the last was inlined into the next. */
typedef struct tml_source_frames {
  size_t count;
  tml_source_frame items[];
} tml_source_frames;

/* Zeroed but for `program`, it is ready. Each part is read when it is first needed. */
typedef struct tml_dwarf {
  const tml_program *program;
  struct tml_dwarf_index *index;
  Dwarf *debug;
  Dwarf_CFI *eh_frame;
  bool has_sought_debug, has_sought_eh_frame;
} tml_dwarf;

/* The functions at an offset in the program's file. There are none if it has no DWARF for it. NULL
 * without memory. Answers are remembered, so `wants_lines` must always be the same. */
const tml_source_frames *tml_dwarf_frames(tml_dwarf *dwarf, uint64_t offset, bool wants_lines);

/* How to find the caller of the code at an offset, or NULL. Free it. */
Dwarf_Frame *tml_dwarf_call_frame(tml_dwarf *dwarf, uint64_t offset);

void tml_dwarf_free(tml_dwarf *dwarf);

#endif
