/* Internal: the files that a recording maps, and their symbols. */
#ifndef TML_PERF_SYMBOLS_BINARIES_H
#define TML_PERF_SYMBOLS_BINARIES_H

#include "generated/perf/perf.h"
#include "runtime/sink.h"
#include "runtime/tables.h"
#include "toolkit/perf/frame.h"
#include "toolkit/perf/symbols/demangle.h"
#include "toolkit/perf/symbols/dwarf.h"
#include "toolkit/perf/symbols/spaces.h"

#include <sys/utsname.h>

/* What a symbol's address is relative to, before the bias is added. */
typedef enum tml_origin { TML_FROM_FILE, TML_FROM_MAPPING, TML_FROM_ZERO } tml_origin;

typedef struct tml_binary {
  tml_bytes path; /* With a NUL after it. */
  tml_build_id build_id;
  tml_symtab carried; /* The symbols that are stored in the recording. */
  tml_origin carried_origin;
  uint64_t carried_bias;
  tml_symtab local;     /* Those found on this machine. */
  tml_program *program; /* NULL until it is needed, and if it is not on this machine. */
  tml_dwarf dwarf;
  tml_map unwind_rules; /* By offset in the file. */
  const char *problem;  /* Why it has no symbols, or NULL. */
  bool is_jit_map, was_hit, was_loaded;
} tml_binary;

/* Zeroed but for `options`, it is empty. */
typedef struct tml_binaries {
  tml_perf_session_options options;
  tml_strings keys;
  tml_map by_key, by_dso_id, jit_maps; /* To binaries in the arena. The last is by pid. */
  tml_arena arena;
  tml_demangler demangler;
  tml_bytes architecture; /* This machine's, unless the recording names its own. */
  struct utsname running;
  /* The kernel that was recorded. */
  tml_binary kernel;
  tml_bytes release;
  tml_bytes anchor; /* The name of a symbol, whose address is `anchor_address`. */
  uint64_t anchor_address, kernel_end;
  uint64_t kernel_shift; /* Add it to a recorded address to get that of the local symbols. */
} tml_binaries;

#define TML_KERNEL_PATH "[kernel.kallsyms]"

/* Checks the options, and reads the kernel's symbols if they name a file. */
TML_MUST_USE tml_status tml_binaries_start(tml_binaries *binaries, tml_error *error);
void tml_binaries_free(tml_binaries *binaries);

/* Finds or adds a binary, which stays where it is. NULL without memory. */
tml_binary *tml_binaries_named(tml_binaries *binaries, tml_bytes path);

/* The same for what a mapping holds. `build_id` is empty if the record has none. */
tml_binary *tml_binaries_mapped(tml_binaries *binaries, const tml_perf_mmap *mmap,
                                tml_bytes build_id, uint16_t misc);

/* Looks for the file of a mapping on this machine, and reads its symbols, unless that is done.
 * False without memory. */
TML_MUST_USE bool tml_binaries_load(tml_binaries *binaries, const tml_area *mapping);

/* Lists the binaries that samples hit and that have no symbols, with the reasons, on one line. */
void tml_binaries_put_problems(const tml_binaries *binaries, tml_sink *out);

/* `mapping` is NULL if none holds the address. */
TML_MUST_USE tml_status tml_binaries_locate(tml_binaries *binaries, uint32_t pid,
                                            const tml_area *mapping, tml_perf_address address,
                                            tml_perf_frame *frame, tml_error *error);

#endif
