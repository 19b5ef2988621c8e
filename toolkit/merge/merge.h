/* Internal: what the tool asks of a merge, beyond tml_merge_open. */
#ifndef TML_MERGE_MERGE_H
#define TML_MERGE_MERGE_H

#include "toolkit/model/formats.h"

/* Reasons of losses, which suggest that the files are of different runs. */
#define TML_LOSS_NO_SHARED_MOMENT "files that share no moment with the first"
#define TML_LOSS_NO_SHARED_CLOCK "files that share no clock with the first"

/* When one of its inputs starts, on the merged timeline. */
int64_t tml_merge_start_of(const tml_importer *merged, size_t index);

#endif
