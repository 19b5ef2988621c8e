/* The answer of `check`, which is alike for every format. */
#include "toolkit/cli/job.h"

#include "toolkit/base/escape.h"

#include <inttypes.h>

/* Reads the input to its end, as far as that is possible, to learn its size. */
static uint64_t count_unread(const cli_job *job) {
  tml_source *source = job->input ? job->input->source : NULL;
  tml_error ignored;
  if (!source)
    return 0;
  uint64_t size = tml_source_skip(source, UINT64_MAX, &ignored) == TML_OK
                      ? tml_source_offset(source)
                      : source->end_offset;
  uint64_t read = job->bytes_read ? job->bytes_read : job->error.offset;
  return size > read ? size - read : 0;
}

static void put_json_error(tml_sink *out, const tml_error *error) {
  tml_put_format(out, "{\"offset\":%" PRIu64 ",\"record\":", error->offset);
  if (error->record)
    tml_put_json_string(out, tml_text(error->record));
  else
    tml_put_text(out, "null");
  char message[sizeof error->message + 128];
  snprintf(message, sizeof message, "%s%s%s%s", error->field ? "field " : "",
           error->field ? error->field : "", error->field ? ": " : "", error->message);
  tml_put_text(out, ",\"message\":");
  tml_put_json_string(out, tml_text(message));
  tml_put_char(out, '}');
}

tml_status cli_report_check(cli_job *job, tml_status status) {
  if (status != TML_OK && status != TML_TRUNCATED && status != TML_INVALID)
    return status;
  const char *verdict = status == TML_OK ? "ok" : status == TML_TRUNCATED ? "truncated" : "invalid";
  uint64_t unread = status == TML_OK ? 0 : count_unread(job);
  tml_sink *out = job->report;

  if (job->options->value[CLI_JSON]) {
    tml_put_format(
        out, "{\"status\":\"%s\",\"events\":%" PRIu64 ",\"bytes_unread\":%" PRIu64 ",\"error\":",
        verdict, job->events, unread);
    if (status == TML_OK)
      tml_put_text(out, "null");
    else
      put_json_error(out, &job->error);
    tml_put_text(out, "}\n");
  } else if (status == TML_OK) {
    tml_put_format(out, "ok: %" PRIu64 " events\n", job->events);
  } else {
    tml_put_format(out, "%s: %" PRIu64 " events read, %" PRIu64 " bytes unread\n", verdict,
                   job->events, unread);
  }

  const cli_input *input = job->input;
  bool is_repairable =
      input && input->format && input->kind != TML_TRACE_GO1 && (job->error.offset || job->events);
  if (status != TML_OK && is_repairable) {
    size_t size = strlen(job->error.message);
    snprintf(job->error.message + size, sizeof job->error.message - size,
             "; `tracemill repair` saves what it can");
  }
  return status;
}
