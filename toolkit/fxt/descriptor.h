/* Internal: FXT as a format of the toolkit. */
#ifndef TML_FXT_DESCRIPTOR_H
#define TML_FXT_DESCRIPTOR_H

#include "toolkit/engine/format.h"

extern const tml_descriptor tml_fxt_descriptor;

#endif
