/* How FXT is recognised, and the jobs that it does its own way. */
#include "toolkit/fxt/descriptor.h"

#include "toolkit/engine/jobs.h"
#include "toolkit/fxt/quirks.h"
#include "toolkit/fxt/writer.h"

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

tml_fxt_record tml_fxt_peek_magic(tml_source *source) {
  tml_error ignored;
  tml_fxt_record first;
  if (tml_source_need(source, sizeof(uint64_t), &ignored) == TML_OK) {
    tml_reader in = tml_reader_of(tml_source_window(source));
    if (tml_fxt_record_decode(&in, &(tml_fxt_params){0}, &first) == TML_OK &&
        first.which == TML_FXT_MAGIC)
      return first;
  }
  return (tml_fxt_record){0};
}

/* The copy starts with the magic, even if the file has lost its own. */
static tml_status repair(tml_job *job) {
  bool has_magic = tml_fxt_peek_magic(job->source).which == TML_FXT_MAGIC;
  tml_status status = has_magic ? TML_OK : tml_fxt_put_magic(job->out, false, job->error);
  return status == TML_OK ? tml_repair_job(job) : status;
}

tml_status tml_fxt_importer_open(tml_input *input, const tml_import_options *options,
                                 tml_importer **importer, tml_error *error) {
  tml_job job = {
      .format = &tml_fxt_descriptor, .input = input, .losses = options->losses, .error = error};
  return tml_job_import(&job, options, importer);
}

const tml_descriptor tml_fxt_descriptor = {
    .plural = "FXT traces",
    .kind = TML_TRACE_FXT,
    .spec = &tml_fxt_format,
    .recognises = recognises,
    .meaning = &tml_fxt_meaning,
    .quirks = &tml_fxt_quirks,
    .jobs = {[TML_JOB_CUT] = tml_fxt_cut, [TML_JOB_REPAIR] = repair},
};
