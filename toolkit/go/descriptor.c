/* How Go traces are recognised, and the jobs that they do their own way. */
#include "toolkit/go/descriptor.h"

#include "generated/go1/go1.h"
#include "runtime/text/plural.h"
#include "toolkit/go/redact/tables.h"
#include "toolkit/go/rewrite/cut.h"
#include "toolkit/go/text/listing.h"
#include "toolkit/go/write/split.h"

#include <inttypes.h>

static const tml_descriptor *for_version(uint32_t version) {
  return version < tml_go2_format.versions[0] ? &tml_go1_descriptor : &tml_go2_descriptor;
}

/* A header that is cut short counts, so that its reader can say so. */
static bool is_go1(tml_bytes start) {
  tml_reader in = tml_reader_of(start);
  uint32_t version = 0;
  return tml_header_decode(&tml_go2_format, &in, &version) != TML_INVALID &&
         for_version(version) == &tml_go1_descriptor;
}

static bool is_go2(tml_bytes start) {
  tml_reader in = tml_reader_of(start);
  uint32_t version;
  return tml_header_decode(&tml_go2_format, &in, &version) != TML_INVALID && !is_go1(start);
}

static const char *name_relative(tml_bytes start) {
  return tml_starts_with(start, tml_go2_format.header.prefix)
             ? "this is a Go trace from before Go 1.10, which is not supported, or its header is "
               "damaged"
             : NULL;
}

static tml_status open_reader(const tml_job *job, tml_go_reader **reader) {
  return tml_go_reader_open(reader, job->source, job->assumed_version, job->error);
}

static tml_status check(tml_job *job) {
  tml_go_reader *reader;
  tml_status status = open_reader(job, &reader);
  if (status == TML_OK)
    status = tml_go_reader_check(reader, &job->events, job->error);
  job->bytes_read =
      reader ? tml_go_reader_progress(reader) : tml_header_size(&tml_go2_format.header);
  tml_go_reader_close(reader);
  return status;
}

static tml_status events(tml_job *job) {
  tml_go_reader *reader;
  tml_status status = open_reader(job, &reader);
  tml_go_listing listing = {reader, job->from, .until = job->until};
  if (status == TML_OK)
    status = (job->json ? tml_go_list_json : tml_go_list_text)(&listing, job->out, job->error);
  tml_go_reader_close(reader);
  return status;
}

static tml_status cut(tml_job *job) {
  tml_go_reader *reader;
  tml_status status = open_reader(job, &reader);
  if (status == TML_OK && job->task)
    status = tml_go_cut_task(reader, job->task, job->out, job->losses, job->error);
  else if (status == TML_OK)
    status = tml_go_cut(reader, job->from == TML_EARLIEST ? 0 : job->from, job->until,
                        tml_go_reader_version(reader), job->out, job->losses, job->error);
  tml_go_reader_close(reader);
  return status;
}

static tml_status repair(tml_job *job) {
  tml_go_repair_report report;
  tml_status status =
      tml_go_repair(job->source, job->assumed_version, job->out, &report, job->losses, job->error);
  if (status == TML_OK)
    tml_job_note(job,
                 "saved " TML_COUNTED " over %.6fs; lost %" PRIu64 " of " TML_COUNTED
                 ", and %.6fs that the file shows",
                 TML_COUNT_OF(report.events, "event"), (double)report.saved_nanoseconds / 1e9,
                 report.lost_bytes, TML_COUNT_OF(report.bytes, "byte"),
                 (double)report.lost_nanoseconds / 1e9);
  return status;
}

static void report_upgrade(const tml_job *job, uint32_t from, uint32_t to, const tml_losses *lost) {
  tml_put_format(job->report,
                 "{\"format\":\"%s\",\"from\":%" PRIu32 ",\"to\":%" PRIu32
                 ",\"records\":null,\"lost\":[",
                 job->format->spec->name, from, to);
  for (size_t i = 0; to < from && i < lost->count; i++)
    tml_put_format(job->report,
                   "%s{\"what\":\"%s\",\"record\":null,\"field\":null,\"count\":%" PRIu64 "}",
                   i ? "," : "", lost->entries[i].reason, lost->entries[i].count);
  tml_put_text(job->report, "]}\n");
}

/* Events are written anew. On the way up nothing is lost, and the counts are of what was added. */
static tml_status upgrade(tml_job *job) {
  const tml_format *format = &tml_go2_format;
  uint32_t to =
      job->target_version ? job->target_version : format->versions[format->version_count - 1];
  tml_go_reader *reader;
  tml_status status = open_reader(job, &reader);
  if (status != TML_OK)
    return status;
  uint32_t from = tml_go_reader_version(reader);
  tml_losses lost = {0};
  status = tml_go_convert(reader, to, job->out, &lost, job->error);
  tml_go_reader_close(reader);
  if (status != TML_OK && status != TML_TRUNCATED)
    return status;
  if (to < from && lost.count && !job->allows_loss)
    return tml_fail(job->error, TML_INVALID, 0,
                    "Go 1.%" PRIu32 " cannot hold all of it (%" PRIu64
                    " %s); --allow-loss accepts that",
                    to, lost.entries[0].count, lost.entries[0].reason);
  for (size_t i = 0; i < lost.count; i++)
    tml_losses_add(job->losses, lost.entries[i].reason, lost.entries[i].count);
  if (job->json)
    report_upgrade(job, from, to, &lost);
  return status;
}

#define GO_JOBS                                                                                    \
  {                                                                                                \
    [TML_JOB_CHECK] = check, [TML_JOB_EVENTS] = events, [TML_JOB_CUT] = cut,                       \
    [TML_JOB_REPAIR] = repair, [TML_JOB_UPGRADE] = upgrade                                         \
  }

const tml_descriptor tml_go1_descriptor = {
    .plural = "traces from before Go 1.22",
    .kind = TML_TRACE_GO1,
    .spec = &tml_go1_format,
    .recognises = is_go1,
    .name_relative = name_relative,
    .for_version = for_version,
    .jobs = GO_JOBS,
    .import = tml_go_importer_open,
    .redact = tml_redact_go1,
    .is_beyond_repair = true,
};

const tml_descriptor tml_go2_descriptor = {
    .plural = "Go traces",
    .kind = TML_TRACE_GO2,
    .spec = &tml_go2_format,
    .recognises = is_go2,
    .for_version = for_version,
    .jobs = GO_JOBS,
    .import = tml_go_importer_open,
    .redact = tml_redact_go2,
    .split = tml_go_split_batch,
};
