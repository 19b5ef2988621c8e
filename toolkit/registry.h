/* Internal: finds the descriptor of an input's format. */
#ifndef TML_REGISTRY_H
#define TML_REGISTRY_H

#include "toolkit/engine/module/module.h"

/* Looks at the first bytes, and consumes none. What is no trace is named, where it can be.
 * `assumed_version` is 0, or the version to read the input as. */
TML_MUST_USE tml_status tml_recognise(tml_source *source, uint32_t assumed_version,
                                      const tml_descriptor **format, tml_error *error);

/* The same for a dump, whose first line the parser is at. */
TML_MUST_USE tml_status tml_recognise_dump(const tml_parser *parser, uint32_t assumed_version,
                                           const tml_descriptor **format, tml_error *error);

/* Says why a folder is no trace. */
tml_status tml_refuse_folder(const char *path, tml_error *error);

/* The format of a shipped spec's name, of a module, or of a spec's file or folder. It may lie in
 * `module`. */
TML_MUST_USE tml_status tml_find_spec(const char *name, tml_module *module,
                                      const tml_listener *listener, const tml_descriptor **format,
                                      tml_error *error);

/* For an input among several, of which only some are of a spec: the format that it is of. */
const tml_descriptor *tml_recognise_beside(const tml_descriptor *spec, tml_source *source,
                                           uint32_t assumed_version);

#endif
