/* Internal: copies a CTF trace's metadata. */
#ifndef TML_CTF_METADATA_H
#define TML_CTF_METADATA_H

#include "runtime/sink.h"

struct tml_redactor;

/* Whether a file starts with a packet of metadata. */
bool tml_ctf_is_packed(tml_bytes start);

/* With a redactor, the copy is plain text, without comments or the text that describes the machine
 * and the session, and its clocks start at zero. */
TML_MUST_USE tml_status tml_ctf_copy_metadata(const char *path, struct tml_redactor *redactor,
                                              tml_sink *out, tml_error *error);

#endif
