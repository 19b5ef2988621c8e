/* Internal: a format that is loaded at run time, from a module or from what compiles to one. */
#ifndef TML_ENGINE_MODULE_MODULE_H
#define TML_ENGINE_MODULE_MODULE_H

#include "toolkit/engine/format.h"

typedef struct tml_module {
  tml_descriptor descriptor; /* Points into this struct, which must therefore stay where it is. */
  char plural[80];
} tml_module;

/* What a module is made from. */
typedef struct tml_module_source {
  const char *path;
  const char *verb; /* NULL for a spec, or the command of tracemill-gen that turns it into one. */
} tml_module_source;

/* Makes one of a format that is in memory already. */
void tml_module_describe(tml_module *module, const struct tml_meaning *meaning);

/* Loads a module. Its code and its strings stay until the program ends. */
TML_MUST_USE tml_status tml_module_load(tml_module *module, const char *path, tml_error *error);

/* Loads the source's module from the cache, where the generator first builds it if need be. */
TML_MUST_USE tml_status tml_module_obtain(tml_module *module, tml_module_source source,
                                          const tml_listener *listener, tml_error *error);

/* Whether a file starts as a module does. */
bool tml_is_module(const char *path);

#endif
