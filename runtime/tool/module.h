/* Internal: what a module exports. `tracemill-gen --module` builds one, and `--spec` loads it. */
#ifndef TML_TOOL_MODULE_H
#define TML_TOOL_MODULE_H

#include "runtime/timeline/meaning.h"

/* A module is loaded by its own release alone. The sizes tell apart most builds between releases.
 */
#define TML_MODULE_RELEASE TML_VERSION
#define TML_MODULE_SIZES                                                                           \
  (sizeof(tml_meaning) << 24 ^ sizeof(tml_record_meaning) << 16 ^ sizeof(tml_row) << 8 ^           \
   sizeof(tml_operand))

#define TML_MODULE_SYMBOL "tml_module_exports"

typedef struct tml_exports {
  const char *release; /* The first member in every release. */
  size_t sizes;
  const tml_meaning *meaning;
} tml_exports;

#endif
