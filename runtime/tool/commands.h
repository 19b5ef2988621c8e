/* Internal: the record commands, and the rules of the command line, which a format's own tool and
 * tracemill share. */
#ifndef TML_TOOL_COMMANDS_H
#define TML_TOOL_COMMANDS_H

#include "runtime/text/file.h"
#include "runtime/tool/tally.h"

typedef struct tml_tool_job {
  const tml_format *format;
  const struct tml_meaning *meaning; /* For `upgrade`. */
  tml_source *source;
  tml_parser *parser; /* For `assemble`: at the dump's first line. */
  uint32_t assumed_version;
  uint32_t target_version; /* For `upgrade`. 0 means the newest. */
  bool allows_loss;
  tml_split_hook *split; /* May be NULL. */
  tml_sink *out;         /* For `roundtrip` it may be NULL. */
  tml_sink *report;
  bool json;
  tml_error *error;
} tml_tool_job;

typedef tml_status tml_tool_command(const tml_tool_job *job);

TML_MUST_USE tml_tool_command tml_tool_stats;
TML_MUST_USE tml_tool_command tml_tool_dump;
TML_MUST_USE tml_tool_command tml_tool_assemble;
TML_MUST_USE tml_tool_command tml_tool_roundtrip;
TML_MUST_USE tml_tool_command tml_tool_upgrade;

/* Each takes the status of the work, prints the tally if there is one, frees it, and returns the
 * status of the command. */
tml_status tml_tool_report_stats(tml_tally *tally, tml_status status, tml_sink *report, bool json);
tml_status tml_tool_report_roundtrip(tml_tally *tally, tml_status status, tml_sink *report,
                                     bool json, tml_error *error);

/* The JSON report of `assemble`. */
void tml_tool_report_assembled(const tml_format *format, const tml_sink *out, tml_sink *report);

/* Moves a new parser to the first line of a dump. In an archive of parts under headings, the
 * dump is the part under "-- trace --". */
TML_MUST_USE tml_status tml_tool_find_dump(tml_parser *parser, tml_error *error);

/* A version as people write it: 26, 1.26 or v1.26. 0 if the text is none. */
uint32_t tml_tool_parse_version(const char *text);

/* Whether an output is to take its name. Of an input that was cut short it is, unless it is empty.
 */
static inline bool tml_tool_keeps(tml_status status, const tml_sink *out) {
  return status == TML_OK || (status == TML_TRUNCATED && (out->size || out->flushed));
}

enum { TML_EXIT_DONE, TML_EXIT_FAILED, TML_EXIT_MISUSED, TML_EXIT_CUT_SHORT };

/* Exit code 3 promises an output, so a job that was cut short of any has failed. */
static inline tml_status tml_tool_without_output(tml_status status, tml_error *error) {
  return status == TML_TRUNCATED ? error->status = TML_INVALID : status;
}

static inline int tml_tool_exit_code(tml_status status) {
  return status == TML_OK          ? TML_EXIT_DONE
         : status == TML_TRUNCATED ? TML_EXIT_CUT_SHORT
                                   : TML_EXIT_FAILED;
}

#endif
