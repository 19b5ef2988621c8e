/* Internal: what a module exports. `tracemill-gen --module` builds one, and `--spec` loads it. */
#ifndef TML_TOOL_MODULE_H
#define TML_TOOL_MODULE_H

#include "runtime/reflect.h"

/* A module and a program agree on the layout of all that they share if they agree on this. */
#define TML_MODULE_RELEASE TML_VERSION

#define TML_MODULE_SYMBOL "tml_module_exports"

typedef struct tml_exports {
  const char *release; /* The first member in every release. */
  const tml_format *format;
} tml_exports;

#endif
