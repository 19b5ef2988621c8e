/* Internal: Go traces as formats of the toolkit. */
#ifndef TML_GO_DESCRIPTOR_H
#define TML_GO_DESCRIPTOR_H

#include "toolkit/engine/format.h"

/* From before Go 1.22, and from then on. */
extern const tml_descriptor tml_go1_descriptor, tml_go2_descriptor;

static inline bool tml_is_go(const tml_descriptor *format) {
  return format == &tml_go1_descriptor || format == &tml_go2_descriptor;
}

#endif
