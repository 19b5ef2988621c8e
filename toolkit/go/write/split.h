/* Internal: splits a batch that an edit of its dump has overfilled. */
#ifndef TML_GO_WRITE_SPLIT_H
#define TML_GO_WRITE_SPLIT_H

#include "runtime/text/file.h"

/* For the go2 format. */
tml_split_hook tml_go_split_batch;

#endif
