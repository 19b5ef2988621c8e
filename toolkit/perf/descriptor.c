/* How perf.data is recognised, and its jobs. It is a container, so the engine does none of them. */
#include "toolkit/perf/descriptor.h"

#include "runtime/text/plural.h"
#include "runtime/tool/commands.h"
#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/perf/check.h"
#include "toolkit/perf/file/tally.h"
#include "toolkit/perf/rewrite/folder.h"
#include "toolkit/perf/samples/import.h"
#include "toolkit/perf/surgery.h"
#include "toolkit/perf/text/events.h"
#include "toolkit/perf/text/text.h"

#include <inttypes.h>

static bool recognises(tml_bytes start) {
  tml_reader in = tml_reader_of(start);
  uint64_t magic = tml_read_u64(&in, NULL);
  return magic == TML_PERF_MAGIC_V2 || magic == TML_PERF_MAGIC_V1 ||
         magic == TML_PERF_MAGIC_V2_SWAPPED;
}

static tml_status open_folder(tml_streams *streams, const tml_descriptor *spec,
                              const tml_listener *listener, tml_error *error) {
  (void)listener;
  if ((spec && spec != &tml_perf_descriptor) || !tml_folder_has(&streams->listing, "data") ||
      tml_folder_has(&streams->listing, "metadata"))
    return TML_END;
  tml_status status = tml_streams_add(streams, "data", NULL, error);
  return status == TML_OK ? tml_perf_join_folder(streams, error) : status;
}

static tml_status stats(tml_job *job) {
  tml_perf_reader *reader;
  tml_tally tally = {0};
  tml_status status = tml_perf_reader_open(job->input, &reader, job->error);
  if (status == TML_OK)
    status = tml_perf_stats(reader, &tally, job->error);
  tml_perf_reader_close(reader);
  return tml_tool_report_stats(&tally, status, job->report, job->json);
}

static tml_status roundtrip(tml_job *job) {
  tml_perf_reader *reader;
  tml_tally tally = {0};
  tml_status status = tml_perf_reader_open(job->input, &reader, job->error);
  if (status == TML_OK)
    status = tml_perf_roundtrip(reader, &tally, job->out, job->error);
  tml_perf_reader_close(reader);
  return tml_tool_report_roundtrip(&tally, status, job->report, job->json, job->error);
}

static tml_status dump(tml_job *job) {
  tml_perf_reader *reader;
  tml_status status = tml_perf_reader_open(job->input, &reader, job->error);
  if (status == TML_OK)
    status = tml_perf_dump(reader, job->out, job->error);
  tml_perf_reader_close(reader);
  return status;
}

static tml_status assemble(tml_job *job) {
  return tml_perf_assemble(job->parser, job->out, job->error);
}

static tml_status check(tml_job *job) {
  tml_perf_reader *reader;
  tml_status status = tml_perf_reader_open(job->input, &reader, job->error);
  if (status == TML_OK)
    status = tml_perf_check(reader, &job->events, job->losses, job->error);
  tml_perf_reader_close(reader);
  return status;
}

static tml_status cut(tml_job *job) {
  return tml_perf_cut(job->input, job->from == TML_EARLIEST ? 0 : job->from, job->until, job->out,
                      job->losses, job->error);
}

static void note_repair(const tml_job *job, const tml_perf_repair_report *report) {
  char fault[1024];
  if (report->fault.status == TML_OK) {
    tml_job_note(job, "nothing needed repair: " TML_COUNTED " copied",
                 TML_COUNT_AS(report->records, "record was", "records were"));
    return;
  }
  tml_error_describe(&report->fault, job->name, fault, sizeof fault);
  tml_job_note(job, "%s", fault);
  tml_job_note(job, "saved " TML_COUNTED ", with " TML_COUNTED " over %.6fs",
               TML_COUNT_OF(report->records, "record"), TML_COUNT_OF(report->samples, "sample"),
               (double)report->saved_time / 1e9);
  tml_job_note(job, "lost " TML_COUNTED " of the file, %" PRIu64 " more that it lacks, and %.6fs%s",
               TML_COUNT_OF(report->lost_bytes, "byte"), report->missing_bytes,
               (double)report->lost_time / 1e9,
               report->has_lost_end ? " besides an unknown time after the last sample" : "");
}

static tml_status repair(tml_job *job) {
  tml_perf_reader *reader;
  tml_perf_repair_report report;
  tml_status status = tml_perf_reader_open(job->input, &reader, job->error);
  if (status == TML_OK)
    status = tml_perf_repair(reader, job->out, &report, job->losses, job->error);
  else if (status == TML_INVALID || status == TML_TRUNCATED)
    tml_fail(job->error, status, job->error->offset,
             "nothing can be saved, since records cannot be read without the header and the "
             "attrs: %s",
             job->error->message);
  if (status == TML_OK)
    note_repair(job, &report);
  tml_perf_reader_close(reader);
  return status;
}

const tml_descriptor tml_perf_descriptor = {
    .plural = "perf files",
    .kind = TML_TRACE_PERF,
    .spec = &tml_perf_format,
    .recognises = recognises,
    .open_folder = open_folder,
    .jobs = {[TML_JOB_STATS] = stats,
             [TML_JOB_DUMP] = dump,
             [TML_JOB_ASSEMBLE] = assemble,
             [TML_JOB_ROUNDTRIP] = roundtrip,
             [TML_JOB_CHECK] = check,
             [TML_JOB_EVENTS] = tml_perf_events_job,
             [TML_JOB_CUT] = cut,
             [TML_JOB_REPAIR] = repair},
    .import_for_job = tml_perf_import,
    .redact = tml_redact_perf,
};
