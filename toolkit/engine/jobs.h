/* Internal: the engine's way of doing each job, for the table in format.c. */
#ifndef TML_ENGINE_JOBS_H
#define TML_ENGINE_JOBS_H

#include "toolkit/engine/engine.h"
#include "toolkit/engine/format.h"

/* These need a spec that has a `file`. */
tml_job_hook tml_stats_job, tml_dump_job, tml_assemble_job, tml_roundtrip_job, tml_upgrade_job;

/* These need its meaning too. */
tml_job_hook tml_check_job, tml_events_job, tml_cut_job, tml_repair_job;
TML_MUST_USE tml_status tml_import_job(tml_job *job, bool keep_open, tml_importer **importer);

/* Whether the engine knows what the records of a format mean. */
static inline bool tml_has_meaning(const tml_descriptor *format) {
  return format->meaning || format->open_folder;
}

/* The job's files as the engine takes them, with their copies if it writes a folder. End the trace
 * whatever the status is. That notes the culprit, and returns the status. */
TML_MUST_USE tml_status tml_job_start_trace(tml_job *job, tml_engine_trace *trace);
TML_MUST_USE tml_status tml_job_end_trace(tml_job *job, tml_engine_trace *trace, tml_status status);

/* For a job that writes a folder: starts the copy of one stream; and adds what is no stream, if the
 * job's status allows. That returns the job's new status. `redactor` may be NULL. */
TML_MUST_USE tml_status tml_job_start_copy(tml_job *job, const tml_stream_file *file,
                                           tml_sink **out);
TML_MUST_USE tml_status tml_job_complete_folder(tml_job *job, tml_status status,
                                                struct tml_redactor *redactor);

#endif
