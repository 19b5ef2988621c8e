/* Internal: what must hold of a codec, whatever bytes it is given. Tests and fuzzers share this. */
#ifndef TML_TESTING_LAWS_H
#define TML_TESTING_LAWS_H

#include "runtime/reflect.h"

/* Decodes the first record of `bytes`, and returns the law that the codec breaks on it, or NULL.
 * Sets `*size` to the record's size, or to 0 if it is refused. */
const char *tml_broken_law(const tml_type *type, const tml_any *given, tml_bytes bytes,
                           size_t *size);

/* Does that for each record of a run, and aborts with a message if a law is broken. */
void tml_require_laws(const tml_type *type, const tml_any *params, tml_bytes run);

/* Whether `decode_many` takes this record, when it is spelt as usual. */
bool tml_comes_in_runs(const tml_type *type, const void *record);

/* A block of exactly this size, so that a sanitizer sees any use past its end. Aborts if it must.
 */
void *tml_exact_block(size_t size);

#endif
