#include "generated/go2/go2.h"
#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/io/detect.h"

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

static tml_status redact_kind(tml_scrubber *scrubber, tml_trace_kind kind) {
  uint32_t assumed = scrubber->redactor->redaction.assumed_version;
  switch (kind) {
  case TML_TRACE_GO1:
  case TML_TRACE_GO2:
    return (assumed ? assumed < tml_go2_format.versions[0] : kind == TML_TRACE_GO1)
               ? tml_redact_go1(scrubber)
               : tml_redact_go2(scrubber);
  case TML_TRACE_PERF:
    return tml_redact_perf(scrubber);
  case TML_TRACE_FXT:
    return tml_redact_fxt(scrubber);
  case TML_TRACE_JSON:
    break;
  }
  return tml_fail(scrubber->error, TML_INVALID, 0,
                  "Chrome JSON does not say what its fields hold; convert it to FXT, and redact "
                  "that");
}

tml_status tml_redact(tml_redactor *redactor, tml_input *input, tml_sink *out, tml_losses *losses,
                      tml_error *error) {
  tml_trace_kind kind;
  tml_status status = tml_detect(tml_input_source(input), &kind, error);
  if (status != TML_OK)
    return status;
  tml_scrubber scrubber = {.redactor = redactor,
                           .input = input,
                           .out = out,
                           .losses = losses,
                           .error = error,
                           .addresses = {.pseudonyms = &redactor->pseudonyms}};
  status = redact_kind(&scrubber, kind);
  if (status == TML_OK || status == TML_TRUNCATED) {
    tml_status failure = tml_scrubber_check(&scrubber);
    if (failure == TML_OK)
      failure = tml_sink_check(out, error);
    status = failure == TML_OK ? status : failure;
  }
  tml_addresses_free(&scrubber.addresses);
  tml_arena_free(&scrubber.arena);
  return status;
}
