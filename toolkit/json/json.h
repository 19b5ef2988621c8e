/* Internal: checking and cutting Chrome JSON. Its importer and exporter are in model/formats.h. */
#ifndef TML_JSON_JSON_H
#define TML_JSON_JSON_H

#include "toolkit/engine/format.h"
#include "toolkit/model/formats.h"

/* As tml_json_importer_open, but it stores only what the job `wants`. */
TML_MUST_USE tml_status tml_json_import(const tml_job *job, const tml_import_options *options,
                                        tml_importer **importer);

/* Imports the whole file strictly, and adds its events, samples and system events to `count`. */
TML_MUST_USE tml_status tml_json_check(tml_source *source, uint64_t *count, tml_losses *losses,
                                       tml_error *error);

/* Copies the window from `from` until `until` nanoseconds after the first event. See model/cut.h.
 */
TML_MUST_USE tml_status tml_json_cut(tml_input *input, int64_t from, int64_t until, tml_sink *out,
                                     tml_losses *losses, tml_error *error);

#endif
