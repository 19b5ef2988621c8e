/* Internal: the names of C++ and Rust functions as perf shows them, without their parameters. */
#ifndef TML_PERF_SYMBOLS_DEMANGLE_H
#define TML_PERF_SYMBOLS_DEMANGLE_H

#include "runtime/tables.h"

/* Zeroed, it is ready. */
typedef struct tml_demangler {
  bool is_off;
  tml_strings names;
  tml_map by_pointer; /* From a mangled name to its id in `names`. */
} tml_demangler;

/* Replaces a name if it is mangled. It must end with a NUL, and outlive the demangler, as the
 * result is remembered by its pointer. False without memory. */
TML_MUST_USE bool tml_demangle(tml_demangler *demangler, tml_bytes *name);

void tml_demangler_free(tml_demangler *demangler);

#endif
