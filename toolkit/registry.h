/* Internal: finds the descriptor of an input's format. */
#ifndef TML_REGISTRY_H
#define TML_REGISTRY_H

#include "toolkit/engine/format.h"

/* Looks at the first bytes, and consumes none. What is no trace is named, where it can be.
 * `assumed_version` is 0, or the version to read the input as. */
TML_MUST_USE tml_status tml_recognise(tml_source *source, uint32_t assumed_version,
                                      const tml_descriptor **format, tml_error *error);

/* The same for a dump, whose first line the parser is at. */
TML_MUST_USE tml_status tml_recognise_dump(const tml_parser *parser, uint32_t assumed_version,
                                           const tml_descriptor **format, tml_error *error);

#endif
