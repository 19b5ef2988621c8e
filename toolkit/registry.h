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

/* A file or a folder, open and not yet read. */
typedef struct tml_trace_input {
  const char *name; /* For messages. */
  const tml_descriptor *format;
  tml_input *input; /* NULL for a folder, which has streams. */
  tml_streams streams;
} tml_trace_input;

/* Opens `path`, which it borrows. A folder's format is found here, since it says what to open. That
 * of a file is `spec`, which may be NULL. Close the trace whatever the status is. */
TML_MUST_USE tml_status tml_trace_input_open(tml_trace_input *trace, const char *path,
                                             const tml_descriptor *spec,
                                             const tml_listener *listener, tml_error *error);
void tml_trace_input_close(tml_trace_input *trace);

/* The format of a shipped spec's name, of a module, or of a spec's file or folder. It may lie in
 * `module`. */
TML_MUST_USE tml_status tml_find_spec(const char *name, tml_module *module,
                                      const tml_listener *listener, const tml_descriptor **format,
                                      tml_error *error);

/* For an input among several, of which only some are of a spec: the format that it is of. */
const tml_descriptor *tml_recognise_beside(const tml_descriptor *spec, tml_source *source,
                                           uint32_t assumed_version);

#endif
