/* How Chrome JSON is recognised, and its jobs. It has no spec, so the engine does none of them. */
#include "toolkit/json/descriptor.h"

#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/io/sniff.h"
#include "toolkit/json/json.h"

static bool recognises(tml_bytes start) {
  tml_bytes text = tml_sniff_skip_space(start);
  return text.size && (text.data[0] == '[' || text.data[0] == '{') &&
         (text.data == start.data || tml_sniff_is_text(start));
}

static tml_status check(tml_job *job) {
  return tml_json_check(job->source, &job->events, job->losses, job->error);
}

static tml_status cut(tml_job *job) {
  return tml_json_cut(job->input, job->from, job->until, job->out, job->losses, job->error);
}

static tml_status refuse_redaction(tml_scrubber *scrubber) {
  return tml_fail(scrubber->error, TML_INVALID, 0,
                  "Chrome JSON does not say what its fields hold; convert it to FXT, and redact "
                  "that");
}

const tml_descriptor tml_json_descriptor = {
    .plural = "Chrome JSON, which has no binary records",
    .kind = TML_TRACE_JSON,
    .recognises = recognises,
    .jobs = {[TML_JOB_CHECK] = check, [TML_JOB_CUT] = cut},
    .import_for_job = tml_json_import,
    .redact = refuse_redaction,
};
