/* How FXT is recognised, and the jobs that it does its own way. */
#include "toolkit/fxt/descriptor.h"

#include "generated/fxt/fxt.h"
#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/fxt/fxt.h"

#include <inttypes.h>

/* Older writers leave the magic out. Another record that describes the trace is then enough, and
 * so is a run of any records that are exactly as the format has them. */
static bool recognises(tml_bytes start) {
  enum { CONVINCING_RUN = 4 };
  tml_reader in = tml_reader_of(start);
  for (int i = 0; i < CONVINCING_RUN; i++) {
    tml_fxt_record record;
    if (tml_fxt_record_decode(&in, &(tml_fxt_params){0}, &record) != TML_OK || record.tail.size ||
        record.verbatim.size || record.which == TML_FXT_UNKNOWN_RECORD ||
        record.which == TML_FXT_PADDING)
      return false;
    if (record.which == TML_FXT_MAGIC || record.which == TML_FXT_PROVIDER_INFO ||
        record.which == TML_FXT_PROVIDER_SECTION || record.which == TML_FXT_INITIALIZATION)
      return true;
  }
  return true;
}

static const char *name_relative(tml_bytes start) {
  return tml_starts_with(start, TML_TEXT("\x00\x16\x54\x78\x46\x04\x00\x10"))
             ? "this is a big-endian FXT trace, which is not supported"
             : NULL;
}

static tml_status check(tml_job *job) {
  return tml_fxt_check(job->source, &job->events, job->losses, job->error);
}

static tml_status cut(tml_job *job) {
  return tml_fxt_cut(job->input, job->from, job->until, job->out, job->losses, job->error);
}

static tml_status repair(tml_job *job) {
  tml_fxt_salvage salvage;
  tml_status status = tml_fxt_repair(job->source, job->out, &salvage, job->losses, job->error);
  if (status == TML_OK)
    tml_job_note(job,
                 "saved %" PRIu64 " records over %.6fs; lost %" PRIu64 " of %" PRIu64
                 " bytes, and %.6fs that the file shows%s",
                 salvage.records, (double)salvage.length / 1e9, salvage.bytes_lost,
                 salvage.bytes + salvage.bytes_lost, (double)salvage.time_lost / 1e9,
                 salvage.lacks_end ? "; nothing shows how much time is missing from its end" : "");
  return status;
}

const tml_descriptor tml_fxt_descriptor = {
    .plural = "FXT traces",
    .kind = TML_TRACE_FXT,
    .spec = &tml_fxt_format,
    .recognises = recognises,
    .name_relative = name_relative,
    .jobs = {[TML_JOB_CHECK] = check, [TML_JOB_CUT] = cut, [TML_JOB_REPAIR] = repair},
    .import = tml_fxt_importer_open,
    .redact = tml_redact_fxt,
};
