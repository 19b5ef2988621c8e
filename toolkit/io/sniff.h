/* Internal: what the first bytes of a file show, apart from any format that we read. */
#ifndef TML_IO_SNIFF_H
#define TML_IO_SNIFF_H

#include "runtime/base.h"

/* How many bytes are looked at, unless the file has fewer. */
#define TML_SNIFF_SIZE 4096

bool tml_sniff_is_text(tml_bytes start);

/* What follows a byte-order mark and white space. */
tml_bytes tml_sniff_skip_space(tml_bytes text);

/* A sentence on a file that is often taken for a trace, or NULL. */
const char *tml_sniff_stranger(tml_bytes start);

#endif
