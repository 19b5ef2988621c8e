/* Internal: the importer, for a job. */
#ifndef TML_PERF_SAMPLES_IMPORT_H
#define TML_PERF_SAMPLES_IMPORT_H

#include "toolkit/engine/format.h"

/* Like tml_perf_importer_open, with those options of a job that tml_import_options has no room for.
 */
TML_MUST_USE tml_status tml_perf_import(const tml_job *job, const tml_import_options *options,
                                        tml_importer **importer);

#endif
