/* stats, dump, assemble and roundtrip, for a file that is a header and a run of records. */
#include "runtime/tool/commands.h"

#include <inttypes.h>
#include <stdlib.h>

static bool has_tally(const tml_tally *tally, tml_status status) {
  return tally->format && (status == TML_OK || status == TML_TRUNCATED);
}

tml_status tml_tool_report_stats(tml_tally *tally, tml_status status, tml_sink *report, bool json) {
  if (has_tally(tally, status))
    tml_tally_print_stats(tally, report, json);
  tml_tally_free(tally);
  return status;
}

tml_status tml_tool_report_roundtrip(tml_tally *tally, tml_status status, tml_sink *report,
                                     bool json, tml_error *error) {
  if (has_tally(tally, status))
    tml_tally_print_roundtrip(tally, report, json);
  if (tally->differs) {
    *error = tally->difference;
    status = TML_INVALID;
  }
  tml_tally_free(tally);
  return status;
}

void tml_tool_report_assembled(const tml_format *format, const tml_sink *out, tml_sink *report) {
  tml_put_format(report, "{\"format\":\"%s\",\"bytes\":%" PRIu64 "}\n", format->name,
                 out->flushed + out->size);
}

static tml_status open_records(const tml_tool_job *job, tml_file *file) {
  return tml_file_open(file, job->format, job->source, job->assumed_version, job->error);
}

tml_status tml_tool_stats(const tml_tool_job *job) {
  tml_file file;
  tml_tally tally = {0};
  tml_status status = open_records(job, &file);
  if (status == TML_OK)
    status = tml_tally_stats(&tally, &file, job->error);
  return tml_tool_report_stats(&tally, status, job->report, job->json);
}

tml_status tml_tool_roundtrip(const tml_tool_job *job) {
  tml_file file;
  tml_tally tally = {0};
  tml_status status = open_records(job, &file);
  if (status == TML_OK)
    status = tml_tally_roundtrip(&tally, &file, job->out, job->error);
  return tml_tool_report_roundtrip(&tally, status, job->report, job->json, job->error);
}

tml_status tml_tool_dump(const tml_tool_job *job) {
  tml_file file;
  tml_status status = open_records(job, &file);
  return status == TML_OK ? tml_file_dump(&file, job->out, job->error) : status;
}

tml_status tml_tool_assemble(const tml_tool_job *job) {
  return tml_file_assemble_splitting(job->format, job->parser, job->assumed_version, job->split,
                                     job->out, job->error);
}

tml_status tml_tool_find_dump(tml_parser *parser, tml_error *error) {
  tml_status status = tml_parser_next(parser, error);
  if (status == TML_OK && tml_starts_with(parser->first_line, TML_TEXT("-- "))) {
    while (status == TML_OK && !tml_bytes_equal(parser->first_line, TML_TEXT("-- trace --")))
      status = tml_parser_next(parser, error);
    if (status == TML_OK)
      status = tml_parser_next(parser, error);
  }
  if (status != TML_END)
    return status;
  tml_fail(error, TML_INVALID, 0, "the text holds no trace");
  return tml_parser_blame(parser, error);
}

uint32_t tml_tool_parse_version(const char *text) {
  const char *dot = strrchr(text, '.'), *digits = dot ? dot + 1 : text;
  size_t size = strspn(digits, "0123456789");
  return size <= 9 && !digits[size] ? (uint32_t)strtoul(digits, NULL, 10) : 0;
}
