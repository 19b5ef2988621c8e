/* Internal: whether a file is of a format, by nothing but that format's spec. */
#ifndef TML_ENGINE_RECOGNISE_H
#define TML_ENGINE_RECOGNISE_H

#include "runtime/reflect.h"

/* `start` is the file's first TML_SNIFF_SIZE bytes or more, or else all of it. */
bool tml_spec_fits(const tml_format *spec, tml_bytes start);

#endif
