/* A redactor, and what surrounds the redaction of any format. */
#include "toolkit/engine/redact/scrubber.h"

#include "toolkit/engine/jobs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

tml_status tml_redactor_open(tml_redactor **redactor, const tml_redaction *redaction,
                             tml_error *error) {
  *redactor = NULL;
  tml_siphash_key secret;
  if (getentropy(&secret, sizeof secret) != 0)
    return tml_fail(error, TML_IO, 0, "the system gave no random secret: %s", strerror(errno));
  tml_redactor *made = calloc(1, sizeof *made);
  if (!made)
    return tml_fail_no_memory(error);
  made->redaction = *redaction;
  made->redaction.keep |= TML_DATA(TML_HOLDS_LABEL);
  made->pseudonyms.makes_map = redaction->makes_map;
  tml_pseudonyms_set_secret(&made->pseudonyms, secret);
  *redactor = made;
  return TML_OK;
}

void tml_redactor_close(tml_redactor *redactor) {
  if (redactor)
    tml_pseudonyms_free(&redactor->pseudonyms);
  free(redactor);
}

tml_status tml_redactor_read_map(tml_redactor *redactor, tml_source *map, tml_error *error) {
  return tml_pseudonyms_read_map(&redactor->pseudonyms, map, error);
}

void tml_redactor_write_map(const tml_redactor *redactor, tml_sink *out) {
  tml_pseudonyms_write_map(&redactor->pseudonyms, out);
}

uint32_t tml_redactor_hidden(const tml_redactor *redactor) {
  return redactor->hidden;
}

uint32_t tml_redactor_remaining(const tml_redactor *redactor) {
  return redactor->remaining;
}

static tml_status redact_by_spec(tml_job *job, tml_redactor *redactor) {
  tml_engine_trace trace;
  tml_status status = tml_job_start_trace(job, &trace);
  if (status == TML_OK)
    status = tml_engine_redact(&trace, redactor, job->error);
  return tml_job_complete_folder(job, tml_job_end_trace(job, &trace, status), redactor);
}

tml_status tml_job_redact(tml_job *job, tml_redactor *redactor) {
  if (!job->format->redact)
    return tml_has_meaning(job->format) ? redact_by_spec(job, redactor)
                                        : tml_refuse_job(job->format, "redact", job->error);
  tml_scrubber scrubber = {.redactor = redactor,
                           .job = job,
                           .input = job->input,
                           .out = job->out,
                           .losses = job->losses,
                           .error = job->error,
                           .addresses = {.pseudonyms = &redactor->pseudonyms}};
  tml_status status = job->format->redact(&scrubber);
  if (status == TML_OK || status == TML_TRUNCATED) {
    tml_status failure = tml_scrubber_check(&scrubber);
    if (failure == TML_OK)
      failure = tml_sink_check(job->out, job->error);
    status = failure == TML_OK ? status : failure;
  }
  tml_addresses_free(&scrubber.addresses);
  tml_arena_free(&scrubber.arena);
  return status;
}
