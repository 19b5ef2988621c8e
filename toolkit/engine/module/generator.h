/* Internal: finds and runs tracemill-gen. */
#ifndef TML_ENGINE_MODULE_GENERATOR_H
#define TML_ENGINE_MODULE_GENERATOR_H

#include "toolkit/engine/module/module.h"

#include <limits.h>

typedef struct tml_generator {
  char program[PATH_MAX];
  char root[PATH_MAX]; /* The folder that holds gen/, runtime/ and spec/. */
} tml_generator;

/* Looks beside the running program, and then on the PATH. */
TML_MUST_USE tml_status tml_generator_find(tml_generator *generator, tml_error *error);

/* Builds a module. What the generator says goes to the listener, or else into the error. */
TML_MUST_USE tml_status tml_generator_build(const tml_generator *generator,
                                            tml_module_source source, const char *module,
                                            const tml_listener *listener, tml_error *error);

#endif
