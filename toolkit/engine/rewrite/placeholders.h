/* Internal: stand-ins for the table entries that damage has taken. */
#ifndef TML_ENGINE_REWRITE_PLACEHOLDERS_H
#define TML_ENGINE_REWRITE_PLACEHOLDERS_H

#include "toolkit/engine/rewrite/copy.h"

/* Defines each id that the walk's record lacks, in the walk and in the copy. False if the format
 * has no record that can do so here, or if the copy has failed. */
TML_MUST_USE bool tml_define_lost_ids(tml_walk *walk, tml_copy *copy);

#endif
