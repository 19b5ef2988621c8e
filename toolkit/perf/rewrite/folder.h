/* Internal: recordings that are folders, as `perf record --threads` and `--kcore` make. */
#ifndef TML_PERF_REWRITE_FOLDER_H
#define TML_PERF_REWRITE_FOLDER_H

#include "toolkit/engine/streams.h"

/* Joins the files of a folder into `streams->joined`. The first of its streams is the file "data",
 * and is the only one that is open yet. */
TML_MUST_USE tml_status tml_perf_join_folder(tml_streams *streams, tml_error *error);

#endif
