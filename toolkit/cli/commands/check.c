/* check. Its answer is alike for every format. */
#include "toolkit/cli/job.h"

#include "runtime/text/plural.h"
#include "toolkit/base/escape.h"

/* Reads the input to its end, as far as that is possible, to learn its size. */
static uint64_t count_unread(const tml_job *work, const tml_error *error) {
  tml_source *source = work->source;
  tml_error ignored;
  if (!source)
    return 0;
  uint64_t size = tml_source_skip(source, UINT64_MAX, &ignored) == TML_OK
                      ? tml_source_offset(source)
                      : source->end_offset;
  uint64_t read = work->bytes_read ? work->bytes_read : error->offset;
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

static tml_status report(cli_job *job, const tml_job *work, tml_status status) {
  if (status != TML_OK && status != TML_TRUNCATED && status != TML_INVALID)
    return status;
  const char *verdict = status == TML_OK ? "ok" : status == TML_TRUNCATED ? "truncated" : "invalid";
  uint64_t unread = status == TML_OK ? 0 : count_unread(work, &job->error);
  tml_sink *out = job->report;

  if (job->options->value[CLI_JSON]) {
    tml_put_format(
        out, "{\"status\":\"%s\",\"events\":%" PRIu64 ",\"bytes_unread\":%" PRIu64 ",\"error\":",
        verdict, work->events, unread);
    if (status == TML_OK)
      tml_put_text(out, "null");
    else
      put_json_error(out, &job->error);
    tml_put_text(out, "}\n");
  } else if (status == TML_OK) {
    tml_put_format(out, "ok: " TML_COUNTED "\n", TML_COUNT_OF(work->events, "event"));
  } else {
    tml_put_format(out, "%s: " TML_COUNTED " read, " TML_COUNTED " unread\n", verdict,
                   TML_COUNT_OF(work->events, "event"), TML_COUNT_OF(unread, "byte"));
  }

  bool is_repairable = work->format && tml_find_job(work->format, TML_JOB_REPAIR) &&
                       !work->format->is_beyond_repair && (job->error.offset || work->events);
  if (status != TML_OK && is_repairable) {
    size_t size = strlen(job->error.message);
    snprintf(job->error.message + size, sizeof job->error.message - size,
             "; `tracemill repair` saves what it can");
  }
  return status;
}

static tml_status run_check(cli_job *job) {
  tml_job work = cli_library_job(job);
  tml_status status = cli_delegate(job, &work, TML_JOB_CHECK);
  return job->is_misused ? status : report(job, &work, status);
}

static tml_status report_unread(cli_job *job, tml_status status) {
  tml_input *input = job->input ? job->input->input : NULL;
  return report(job, &(tml_job){.source = input ? tml_input_source(input) : NULL}, status);
}

const cli_command cli_check_command = {
    .name = "check",
    .operands = "FILE...",
    .summary = "read, order and validate everything",
    .run = run_check,
    .takes = CLI_TAKES(JSON),
    .report_unread = report_unread,
    .takes_many_files = true,
    .reads_one_trace = true,
};
