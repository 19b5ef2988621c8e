/* Internal: CTF as a format of the toolkit. */
#ifndef TML_CTF_DESCRIPTOR_H
#define TML_CTF_DESCRIPTOR_H

#include "toolkit/engine/format.h"

extern const tml_descriptor tml_ctf_descriptor;

#endif
