/* Internal: every job on a trace, written once over what its spec says.
 *
 * read/ walks a trace, and checks, lists and imports it. rewrite/ copies parts of it, and redact/
 * takes out what is private. */
#ifndef TML_ENGINE_ENGINE_H
#define TML_ENGINE_ENGINE_H

#include "toolkit/engine/read/trace.h"
#include "toolkit/engine/rewrite/rewrite.h"

/* Copies each file without what its fields hold that is private, the header's too. */
struct tml_redactor;
TML_MUST_USE tml_status tml_engine_redact(tml_engine_trace *trace, struct tml_redactor *redactor,
                                          tml_error *error);

#endif
