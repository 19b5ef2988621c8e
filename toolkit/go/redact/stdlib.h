/* Internal: which frames are in Go's standard library.
 * A module may have any path, even one without a dot, so only the exact list can tell. */
#ifndef TML_GO_REDACT_STDLIB_H
#define TML_GO_REDACT_STDLIB_H

#include "runtime/base.h"

/* False too for an instance of a generic function whose name spells out its types. */
bool tml_go_is_stdlib_function(tml_bytes name);

/* The part of a path after GOROOT/src/, or nothing if it is not in a standard package. */
tml_bytes tml_go_stdlib_file(tml_bytes path);

#endif
