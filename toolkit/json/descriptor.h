/* Internal: Chrome JSON as a format of the toolkit. */
#ifndef TML_JSON_DESCRIPTOR_H
#define TML_JSON_DESCRIPTOR_H

#include "toolkit/engine/format.h"

extern const tml_descriptor tml_json_descriptor;

#endif
